"""Telling a row of titles from a first row of data."""

import re

import pyarrow as pa

from kgqa.formats.inference import titles
from kgqa.formats.inference.plan import Column, Plan
from kgqa.formats.tabular.cells import TEXT, clean, positions

RELATION_LIKE = (
    r"^[a-z]+[A-Z_:./]\S*$|^[A-Z]+_[A-Z_]+$|^/|^<?http|^P\d+$|(?i:^(is|has|was) | (of|in|at|to|by|on|for|with|from)$)"
)
"""Such as works_at, hasPart, P31 and "born in"."""
_VERB_LIKE = r"^[a-z]+(s|ed)$|^[a-z]+ [a-z]+|^[A-Z]{4,}$"
_NUMERIC = r"^[-+$]?\d[\d.,/:-]*$"
_UNCAPITALISED = r"^[^A-Z]|^[^a-z]{2,}$"  # in lower case, or all in capitals


def is_numbered_header(plan: Plan) -> bool:
    """Whether the titles are those that pandas gives to three columns without names."""
    return [title for title in plan.table.header if title] == ["0", "1", "2"]


def lacks_header(plan: Plan) -> bool:
    """Whether the first row is data like the others."""
    table, columns = plan.table, plan.columns
    if not any(table.header) or is_numbered_header(plan):
        return True
    if table.header_line is None or len(columns) == 1:
        return False
    cells = list(map(clean, table.header))
    recurs = [_holds(column, cell) for cell, column in zip(cells, columns, strict=True)]
    if len(columns) == 3 and recurs[1]:
        return True
    above_numbers = [cell for cell, column in zip(cells, columns, strict=True) if column.share(_NUMERIC) > 0.9]
    if not all(re.match(_NUMERIC, cell) for cell in above_numbers):
        return False
    if cells[0] in above_numbers:
        return True
    is_common = [titles.is_common(cell) for cell in (cells[0], cells[-1])]
    if all(is_common) or titles.words_of(cells[0])[-1:] in (("name",), ("id",), ("title",)):
        return False
    if len(columns) > 3:
        are_periods = len(above_numbers) > 1 and all(re.match(r"(19|20)\d\d", cell) for cell in above_numbers)
        is_evident = recurs[1] or bool(above_numbers and not are_periods)
        return sum(recurs) > 1 or (is_evident and not any(is_common))
    if any(_holds(column, cell) for cell in (cells[0], cells[-1]) for column in (columns[0], columns[-1])):
        return True
    return len(columns) == 3 and not any(is_common) and _is_first_triple(cells, columns)


def _is_first_triple(cells: list[str], columns: list[Column]) -> bool:
    """Judge three cells that recur nowhere by their spelling. Titles are spelled alike, and data like what is below."""
    heads, middle, tails = columns
    if not heads.size:
        return True
    is_plain = [bool(re.search(_UNCAPITALISED, cell)) for cell in cells]
    if middle.share(_NUMERIC) > 0.9 or heads.share(_UNCAPITALISED) == (not is_plain[0]):
        return False
    if re.search(RELATION_LIKE, cells[1]) and middle.share(RELATION_LIKE) > 0.3:
        return True
    if not is_plain[1] or middle.share(_UNCAPITALISED) < 0.5:
        return False
    return not is_plain[0] or are_linked(heads, tails) or middle.share(f"{_VERB_LIKE}|{RELATION_LIKE}") > 0.5


def are_linked(heads: Column, tails: Column) -> bool:
    """Whether some head occurs twice or is also a tail, as in most graphs and in few tables of things."""
    return heads.distinct_share < 1 or bool((positions(tails.texts, heads.texts) >= 0).any())


def _holds(column: Column, text: str) -> bool:
    return bool((positions(column.texts, pa.array([text], TEXT)) >= 0).any())
