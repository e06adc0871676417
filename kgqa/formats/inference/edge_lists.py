"""Telling an edge list from a table of things, and finding its head, relation and tail."""

import re
from collections.abc import Sequence

from kgqa.errors import KgqaError
from kgqa.formats.inference import titles
from kgqa.formats.inference.headers import RELATION_LIKE, are_linked
from kgqa.formats.inference.plan import Column, Plan
from kgqa.formats.inference.titles import plain
from kgqa.formats.inference.value_types import YEAR, guess_type
from kgqa.formats.mapping import ColumnRole
from kgqa.formats.tabular.cells import positions

GIVE_COLUMNS = "Name them with --columns HEAD,RELATION,TAIL, by their titles or their numbers from 1."
_CLEAR_PAIRS = (
    "head tail", "subject object", "source target", "src dst", "src tgt", "src trg", "subj obj", "sub obj",
    "node1 node2", "entity1 entity2", "entitya entityb", "e1 e2", "startnode endnode", "sourcenode targetnode",
    "fromnode tonode",
)  # fmt: skip
_OTHER_PAIRS = ("from to", "source destination", "source dest", "src dest", "s o", "h t", "u v", "start end", "x y")
_HEADS = [pair.split()[0] for pair in _CLEAR_PAIRS + _OTHER_PAIRS] + ["entity"]
_TAILS = [pair.split()[1] for pair in _CLEAR_PAIRS + _OTHER_PAIRS] + ["value"]
_CLEAR_RELATIONS = ["relation", "predicate", "relationship", "rel", "pred", "edge", "verb", "attribute"]
_RELATIONS = [*_CLEAR_RELATIONS, "p", "r", "property", "link", "type", "label", "interaction"]
_ENDINGS = ("", "name", "label", "entity", "id")  # the likeliest first
_INDEX = re.compile(r"column1|unnamed\d*|index|indexlevel\d*|level0|row|no|n|id")


def is_index(column: Column) -> bool:
    """Whether a column only numbers the rows, as pandas and R write one."""
    return bool(_INDEX.fullmatch(plain(column.title))) and column.is_integer and column.distinct_share == 1


def given_ends(plan: Plan, given: Sequence[str]) -> Sequence[Column | None] | None:
    """The head, relation and tail that --columns names, if the table has them."""
    if all(map(str.isdecimal, given)):
        found = [plan.columns[int(number) - 1] for number in given if 1 <= int(number[:9]) <= len(plan.columns)]
    else:
        by_title = {plain(column.title): column for column in reversed(plan.columns)}
        found = [by_title[plain(title)] for title in given if plain(title) in by_title]
    if len(found) < len(given):
        return None
    return found if len(found) == 3 else (found[0], None, found[1])


def titled_ends(plan: Plan) -> Sequence[Column | None] | None:
    """The head, relation and tail, if the titles are those of an edge list and the cells bear that out."""
    columns = {plain(column.title): column for column in reversed(plan.having(None))}

    def titled(stems: Sequence[str], endings: Sequence[str] = _ENDINGS) -> Column | None:
        return next((columns[s + e] for e in endings for s in stems if s + e in columns), None)

    relation = titled(_RELATIONS, ("", "name", "label", "type", "id"))
    is_clear = relation is not None and relation is titled(_CLEAR_RELATIONS, ("", "name", "label", "type", "id"))
    data = [column for column in plan.having(None) if not is_index(column)]
    for pair in _CLEAR_PAIRS + _OTHER_PAIRS:
        head, tail = (titled([stem]) for stem in pair.split())
        if head is None or tail is None:
            continue
        spare = [column for column in data if column not in (head, relation, tail)]
        if is_clear or _are_ends(plan, head, tail, spare, pair in _CLEAR_PAIRS):
            if relation is None and len(spare) == 1 and _may_be_relation(spare[0]):
                relation = spare[0]
            return head, relation, tail
    if relation is None:
        return None
    head, tail = titled(_HEADS), titled(_TAILS)
    spare = [column for column in data if column not in (head, relation, tail)]
    if len(spare) != [head, tail].count(None):
        return (head, relation, tail) if is_clear and head is not None and tail is not None else None
    head, tail = spare[0] if head is None else head, spare[-1] if tail is None else tail
    row_for_each = head in spare and head.distinct_share == 1 and (not is_clear or plain(head.title) == "name")
    if relation.share(RELATION_LIKE) > 0.5 or not (row_for_each or (len(spare) == 2 and not is_clear)):
        return head, relation, tail
    return None


def _are_ends(plan: Plan, head: Column, tail: Column, spare: list[Column], is_clear: bool) -> bool:
    """A project's start and end, a point's x and y, and a named flight's from and to are no ends of edges."""
    if guess_type(head) == "date" or head.share(r"^-?\d+\.\d*[1-9]\d*$|^\d+:\d\d") > 0.5:
        return False
    is_named = any(
        titles.NAME_WORDS.intersection(c.words) and c.distinct_share > 0.9 and len(c.words) == 1 for c in spare
    )
    if is_clear:
        return not (is_named and guess_type(head) != guess_type(tail))
    leads = bool(spare) and plan.columns.index(spare[0]) < plan.columns.index(head)
    is_measure = plain(head.title) in ("x", "start") and head.share(r"^-?[\d.]+$") > 0.9
    if is_measure and (spare or head.share(YEAR) == 1 or not (head.is_integer and tail.is_integer)):
        return False
    is_numbered = leads and spare[0].distinct_share == 1 and spare[0].share(RELATION_LIKE) < 0.5
    return not (is_named or is_numbered or (head.share(YEAR) == 1 and tail.share(YEAR) == 1 and leads))


def _may_be_relation(column: Column) -> bool:
    is_measure = {"weight", "count", "note", "date"}.intersection(column.words)
    return not is_measure and not (column.filled and guess_type(column) != "category")


def untitled_ends(plan: Plan) -> Sequence[Column | None] | None:
    """The three columns of a table whose titles are unknown, if its middle one plainly holds relations."""
    data = [column for column in plan.having(None) if not is_index(column)]
    if len(data) != 3 or data[1].share(RELATION_LIKE) < 0.6 or titles.is_common(data[1].title):
        return None
    return data if data[1].share("://") < 0.5 or data[0].share("://") > 0.5 else None


def headless_ends(plan: Plan) -> Sequence[Column | None]:
    """The columns of a table without titles, which must be two or three besides a row number."""
    columns = [column for column in plan.having(None) if column.filled]
    first = plan.columns[0]
    if len(columns) > 3 and first.is_integer and len(first.texts) == first.filled:
        columns, first.role = columns[1:], "left out"
    where = f"{plan.table.source}, line {plan.table.lines[0] if len(plan.table) else 1}"
    if len(columns) == 2:
        return columns[0], None, columns[1]
    if len(columns) != 3 or _are_attributes(*columns):
        raise KgqaError(
            f"{where}: there is no header, so it is unclear what its {len(columns)} columns hold. Add a row of titles. "
            f"Or, if some columns hold triples: {GIVE_COLUMNS}"
        )
    heads, middles, lasts = columns
    in_heads = [(positions(column.texts, heads.texts) >= 0).sum() for column in (middles, lasts)]
    if len(middles.texts) > 3 * len(lasts.texts) and in_heads[0] > in_heads[1] + 2:
        one, two, three = (plan.columns.index(column) + 1 for column in columns)
        raise KgqaError(
            f"{where}: the last column looks like the relations, and there is no header. If it is, give "
            f"--columns {one},{three},{two}; if not, --columns {one},{two},{three}."
        )
    return columns


def _are_attributes(first: Column, middle: Column, last: Column) -> bool:
    """Whether each row is a thing of its own with a name or a number in the middle, where a relation would be."""
    is_named = middle.share(r"^\p{Lu}\p{Ll}") == 1 or (middle.share(r"^[\d.,]+$") == 1 and not last.is_integer)
    if not is_named or first.size < 3 or len(middle.texts) < 2 or are_linked(first, last):
        return False
    return not middle.share(RELATION_LIKE) and not any(map(titles.is_common, middle.texts[:100].to_pylist()))


def assign_ends(plan: Plan, ends: Sequence[Column | None]) -> None:
    """Give the three their roles, and likewise the columns that hold the kinds and ids of the ends."""
    plan.role, plan.is_edge_list = "edges", True
    roles: tuple[ColumnRole, ...] = ("head", "relation", "tail")
    for role, column in zip(roles, ends, strict=True):
        if column is not None and not plan.having(role):
            column.role = role
    spare = {plain(column.title): column for column in plan.having(None)}
    details: tuple[tuple[ColumnRole, ColumnRole, str], ...] = (
        ("head", "head kind", "type kind class category"),
        ("tail", "tail kind", "type kind class category"),
        ("head", "head id", "index id"),
        ("tail", "tail id", "index id"),
    )
    for end, role, endings in details:
        stem = re.sub(r"(?<=.)(name|label|id)$", "", plain(plan.having(end)[0].title))
        found = [spare[stem + ending] for ending in endings.split() if stem + ending in spare]
        if found and not plan.having(role):
            found[0].role = role
    for column in plan.having(None):
        if is_index(column):
            column.role, column.why = "left out", "it only numbers the rows"
