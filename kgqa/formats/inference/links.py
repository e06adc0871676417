"""Finding the columns that point at rows: from a mapping, from declared foreign keys, or from titles and values."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kgqa.errors import KgqaError
from kgqa.formats.inference import titles
from kgqa.formats.inference.plan import Column, Link, Plan, fold
from kgqa.formats.inference.things import is_about, row_names
from kgqa.formats.inference.value_types import guess_type
from kgqa.formats.tabular.cells import mask, positions

# How much a column's title says that it points at a table.
_SILENT, _HINTS, _MENTIONS, _NAMES = range(4)
_SAMPLE = 2_000  # distinct texts of a column that are looked for in a target


class Target:
    """Something that tells the rows of a table apart: its key, its names, or another column without repeats."""

    def __init__(self, tables: tuple[Plan, ...], column: Column | None) -> None:
        """Without a column it is the names. Several tables are parts of one, with the same titles."""
        self.tables, self.plan, self.column = tables, tables[0], column
        self.is_key = column is not None and column.role == "key"
        self.is_main = column is None or self.is_key or column is self.plan.columns[0]
        self.columns = self.plan.having("name") if column is None else [column]

    @cached_property
    def texts(self) -> pa.Array:
        if self.column is None:
            return fold(pa.concat_arrays([row_names(plan) for plan in self.tables]).drop_null().unique())
        return pa.concat_arrays([plan[self.column.title].folded for plan in self.tables])

    @cached_property
    def is_sparse(self) -> bool:
        """Whether its ids are numbers so scattered that a column would not hit them by chance."""
        if self.column is None or not self.column.is_integer or not len(self.texts):
            return False
        numbers = np.asarray(self.texts.cast(pa.float64()))
        return bool(
            np.ptp(numbers) > 20 * len(numbers) or (numbers.min() >= 1_000 and not 1_800 < numbers.min() < 2_100)
        )

    def link(self) -> Link:
        return Link(self.tables, tuple(column.title for column in self.columns) if len(self.columns) == 1 else ())


def id_spaces(plans: list[Plan]) -> dict[str, tuple[Plan, ...]]:
    """The tables of things that each name stands for: one table, or all that share an id space."""
    spaces = defaultdict(list)
    for plan in plans:
        if plan.role == "things":
            spaces[plan.id_space].append(plan)
    return {plan.table.name: (plan,) for space in spaces.values() for plan in space} | {
        name: tuple(space) for name, space in spaces.items()
    }


def find_links(plans: list[Plan]) -> None:
    """Set `link` on every column that points at rows of a table of things."""
    spaces = id_spaces(plans)
    for plan in plans:
        _follow_declared(plan, spaces)
    whole = [tables for name, tables in spaces.items() if tables[0].id_space == name]
    targets = [target for tables in whole for target in _targets(tables)]
    for plan in plans:
        for column in plan.columns:
            may_link = column.role in (None, "link") or (column.role in ("key", "name") and not column.given.role)
            if column.link or not may_link or column.given.type or plan.role == "left out":
                continue
            if scored := [(score, t) for t in targets if (score := _score(plan, column, t))]:
                column.link = max(scored, key=lambda pair: pair[0])[1].link()
            elif column.role == "link":
                raise KgqaError(
                    f"{plan.table.source}: {column.title} is to be a link, but its cells match no table. "
                    'Say which in the mapping, as to = "TABLE".'
                )


def _follow_declared(plan: Plan, spaces: dict[str, tuple[Plan, ...]]) -> None:
    for key in sorted(plan.table.foreign_keys, key=lambda key: len(key.columns)):
        columns = [plan[title] for title in key.columns]
        free = [c for c in columns if not c.link and c.given.to in (None, key.table) and c.role != "value"]
        if key.table in spaces and (free := [c for c in free if c.role != "left out"]):
            holder = next((column for column in free if column.given.to), free[-1])
            order = sorted(range(len(columns)), key=lambda i: columns[i] is not holder)
            by, rest = tuple(key.targets[i] for i in order), tuple(columns[i] for i in order[1:])
            holder.link = Link(spaces[key.table], by, rest)
    for column in plan.having(None, "link", "key", "head", "tail"):
        to, by = column.given.to, column.given.by
        if to is None or (column.link and not by):
            continue
        if to not in spaces:
            if column.role in ("head", "tail") and not spaces:  # a file of edges that came without its nodes
                continue
            known = ", ".join(sorted(spaces)) or "none"
            raise KgqaError(
                f"{plan.table.source}: {column.title} points at {to}, which is no table of things ({known})."
            )
        if by and any(by not in target.table.titles for target in spaces[to]):
            raise KgqaError(f"{plan.table.source}: {column.title} is to match the column {by}, which {to} lacks.")
        column.link = Link(spaces[to], (by,) if by else ())


def _targets(tables: tuple[Plan, ...]) -> Iterator[Target]:
    plan = tables[0]
    if any(other.table.titles != plan.table.titles for other in tables):
        return
    if all(other.having("name") for other in tables):
        yield Target(tables, None)
    for column in plan.having("key", None):
        is_first = column is plan.columns[0] and not plan.having("key")
        is_unique = len(column.texts) == column.filled >= 0.9 * column.size and not column.has_lists
        if column.role == "key" or (is_unique and (is_first or titles.is_id(column.words) or _is_label(column))):
            yield Target(tables, column)


def _is_label(column: Column) -> bool:
    return bool({"email", "username", "login", "handle", "abbreviation", "slug", "iata", "iso"} & set(column.words))


def _score(plan: Plan, column: Column, target: Target) -> tuple[float, ...] | None:
    """How likely the column points at the target, to compare with other targets. None means that it does not."""
    is_own_table = plan in target.tables
    identifies = column.role in ("key", "name")
    if (is_own_table and (identifies or column in target.columns)) or _points_back(target, column):
        return None
    said = max(_title_evidence(plan, column, target), _HINTS * (column.role == "link"))
    if not column.filled or not len(target.texts):
        return (said, 0, target.is_main) if said == _NAMES and target.is_main and not column.size else None
    is_number = column.is_integer or column.share(r"\pL") < 0.5
    if is_number and said == _SILENT and not (target.is_sparse and target.is_key and not identifies):
        return None
    texts = column.folded
    if len(texts) > _SAMPLE:
        texts = texts.take(pc.bottom_k_unstable(pc.utf8_reverse(texts), _SAMPLE))
    found = len(target.texts.filter(pc.is_in(target.texts, texts)).unique())
    share = found / len(texts.unique())
    if is_own_table and _repeats_own_row(column, target):
        return None
    if identifies and not _is_second_table(plan, column, target, said, share):
        return None
    if said >= _MENTIONS:
        is_enough = share >= (0.5 if is_number else 0.3) or (said == _NAMES and target.is_key and found > 0)
    elif is_number:
        is_enough = share >= (0.75 if said else 0.95) and (said == _HINTS or found >= 3) and target.is_main
    elif said:
        is_enough = share >= 0.3
    else:
        is_distinctive = column.share(r"^.{3}") > 0.5 or found >= 5
        is_enough = target.is_main and is_distinctive and share >= 0.6 and (found > 1 or column.share(" ") == 1)
    if not is_enough or (said < _NAMES and guess_type(column) in ("date", "year", "boolean")):
        return None
    own_key = target.column is not None and is_about(target.column, target.plan)
    return said + 2 * share, own_key, target.is_main, _is_person(target), found / len(target.texts)


def _points_back(target: Target, column: Column) -> bool:
    links = [other.link for other in target.columns if other.link]
    return column.role in ("key", "name") and any(column in plan.columns for link in links for plan in link.tables)


def _is_second_table(plan: Plan, column: Column, target: Target, said: int, share: float) -> bool:
    """Whether a table's key or name is that of another table, which is then the one that holds the things."""
    if column.role == "name":
        if len(plan.having("name")) > 1 or target.column is not None or share < 0.8:
            return False
        if plan.has_guessed_names and not is_about(column, plan):
            return said >= _MENTIONS or not (target.plan.has_guessed_names and _outranks(plan, target.plan))
        return not plan.having("key") and not is_about(column, plan) and _outranks(target.plan, plan)
    if not target.is_key or target.column is None or share < 0.8 or not titles.stem_of(column.words):
        return False
    if is_about(column, target.plan) and not (is_about(column, plan) and _outranks(plan, target.plan)):
        return True
    return said == _NAMES and not is_about(column, plan) and _outranks(target.plan, plan)


def _outranks(plan: Plan, other: Plan) -> bool:
    def rank(table: Plan) -> tuple[object, ...]:
        has_names = bool(table.having("name")) and not table.has_guessed_names
        return has_names, len(table.table), len(table.columns), -len(table.kind), table.table.name

    return rank(plan) > rank(other)


def _repeats_own_row(column: Column, target: Target) -> bool:
    """Whether a column mostly holds its own row's name or id, as a country's capital or a film's original title may."""
    own = row_names(target.plan) if target.column is None else target.column.row_texts
    if len(own) != column.size or column.has_lists:
        return False
    same = mask(pc.equal(own, column.row_texts)).sum()
    return bool(same > 0.5 * (positions(column.row_texts, own) >= 0).sum() and not titles.HIERARCHY & set(column.words))


def _is_person(target: Target) -> bool:
    return bool(titles.PEOPLE.intersection(target.plan.kind.split())) or len(target.plan.having("name")) > 1


def _title_evidence(plan: Plan, column: Column, target: Target) -> int:
    words = tuple(word for word in column.words if not word.isdecimal())
    stem, kind = titles.stem_of(words), tuple(map(titles.singular, target.plan.kind.split()))
    is_id, is_own_table = titles.is_id(words), plan in target.tables
    their_words = target.columns[0].words
    their_stem = titles.stem_of(their_words)
    title, their_title = "".join(words), "".join(their_words)
    if not stem or {"count", "total", "of", "amount"}.intersection(words) or words[0] in ("num", "n", "no"):
        is_code = title == their_title and title not in ("id", "name", "title", "no", "number", "key", "label")
        return _MENTIONS if is_code and target.is_key and not is_own_table else _SILENT
    if is_own_table and titles.HIERARCHY.intersection(words) and target.is_main:
        return _MENTIONS
    is_their_own = target.is_main or is_about(target.columns[0], target.plan)
    if "".join(stem) == "".join(kind) and not is_own_table:
        return _NAMES if is_their_own or not their_stem else _SILENT
    if their_stem and (title == their_title or stem == their_stem) and not is_own_table:
        return _NAMES if is_their_own else _SILENT
    if not target.is_main:
        return _SILENT
    if (kind and stem[-len(kind) :] == kind) or (their_stem and words[-len(their_words) :] == their_words):
        return _MENTIONS if is_id or not is_own_table else _SILENT
    if is_own_table:
        return _HINTS if titles.ROLES.intersection(words) and _is_person(target) else _SILENT
    if kind and (is_id or len(stem) == 1) and (stem[-1] == kind[-1] or stem[-1:] == their_stem[-1:]):
        return _MENTIONS
    if is_id and kind and (stem[-1] in kind or any(_abbreviates(stem[-1], word) for word in (*kind, "".join(kind)))):
        return _HINTS
    return (
        _HINTS
        if _is_person(target) and (titles.ROLES | titles.PEOPLE).intersection(stem[-1:] + words[-1:])
        else _SILENT
    )


def _abbreviates(short: str, word: str) -> bool:
    """Whether the letters of `short` begin `word` and follow in order, as those of dept do in department."""
    letters = iter(word)
    return len(short) <= 5 and short[0] == word[0] and all(letter in letters for letter in short)
