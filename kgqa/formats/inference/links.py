"""Finding the columns that point at rows: from a mapping, from declared foreign keys, or from titles and values."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import takewhile

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kgqa.errors import KgqaError
from kgqa.formats.inference import titles
from kgqa.formats.inference.link_titles import Evidence, aboutness, holds_people, title_evidence
from kgqa.formats.inference.plan import Column, Link, Plan, composite, fold, row_groups
from kgqa.formats.inference.things import row_names
from kgqa.formats.inference.value_types import guess_type
from kgqa.formats.tabular.cells import mask, pick, positions
from kgqa.formats.tabular.table import ForeignKey

_LONGEST_KEY = 4  # columns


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
        is_high = numbers.min() >= max(1_000, 10 * len(numbers)) and not 1_800 < numbers.min() < 2_100
        return bool(np.ptp(numbers) > 20 * len(numbers) or is_high)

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
        for column in _unlinked(plan):
            _link_best(plan, column, targets, Evidence.HINTS if column.role == "link" else Evidence.NONE)
            if column.role == "link" and not column.link:
                raise KgqaError(
                    f"{plan.table.source}: {column.title} is to be a link, but its cells match no table. "
                    'Say which in the mapping, as to = "TABLE".'
                )
    for plan in plans:
        # In prerequisites(course_id, prereq_id), the second column points where the first does.
        linked = {column.link.tables for column in plan.columns if column.link}
        for column in _unlinked(plan):
            if column.role is None and titles.HIERARCHY.intersection(column.words):
                _link_best(plan, column, [target for target in targets if target.tables in linked], Evidence.HINTS)
        _link_composite(plan, [other for other in plans if other.role == "things"])


def _unlinked(plan: Plan) -> list[Column]:
    """The columns that may yet turn out to be links."""
    guessed = [column for column in plan.having("key", "name") if not column.given.role]
    return [column for column in guessed + plan.having(None, "link") if not column.link and not column.given.type]


def _link_best(plan: Plan, column: Column, targets: list[Target], at_least: Evidence) -> None:
    if scored := [(score, target) for target in targets if (score := _score(plan, column, target, at_least))]:
        column.link = max(scored, key=lambda pair: pair[0])[1].link()


def _follow_declared(plan: Plan, spaces: dict[str, tuple[Plan, ...]]) -> None:
    for key in sorted(_whole_keys(plan, spaces), key=lambda key: len(key.columns)):
        columns = [plan[title] for title in key.columns]
        free = [c for c in columns if not c.link and c.given.to in (None, key.table) and c.role != "value"]
        if key.table in spaces and (free := [c for c in free if c.role != "left out"]):
            holder = next((column for column in free if column.given.to), free[-1])
            order = sorted(range(len(columns)), key=lambda i: columns[i] is not holder)
            targets, rest = tuple(key.targets[i] for i in order), tuple(columns[i] for i in order[1:])
            holder.link = Link(spaces[key.table], targets, rest)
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


def _whole_keys(plan: Plan, spaces: dict[str, tuple[Plan, ...]]) -> list[ForeignKey]:
    """The declared foreign keys. Some databases declare the parts of a composite key one by one."""
    keys = list(plan.table.foreign_keys)
    for name in {key.table for key in keys} & spaces.keys():
        target = spaces[name][0]
        parts = [key for key in keys if key.table == name and len(key.targets) == 1]
        parts = [key for key in parts if target[key.targets[0]].distinct_share < 1]
        if 1 < len(parts) == len({key.targets for key in parts}):
            columns, targets = zip(*((key.columns[0], key.targets[0]) for key in parts), strict=True)
            keys = [key for key in keys if key not in parts] + [ForeignKey(columns, name, targets)]
    return keys


def _targets(tables: tuple[Plan, ...]) -> Iterator[Target]:
    plan = tables[0]
    if any(other.table.titles != plan.table.titles for other in tables):
        for part in tables:
            yield from (target for target in _targets((part,)) if not target.is_key)
        return
    if all(other.having("name") for other in tables):
        yield Target(tables, None)
    for column in plan.having("key", None):
        is_first = column is plan.columns[0] and not plan.having("key") and "rank" not in column.words
        is_unique = len(column.texts) == column.filled >= 0.9 * column.size and not column.has_lists
        if column.role == "key" or (is_unique and (is_first or titles.is_id(column.words) or _is_label(column))):
            yield Target(tables, column)


def _is_label(column: Column) -> bool:
    return bool({"email", "username", "login", "handle", "abbreviation", "slug", "iata", "iso"} & set(column.words))


def _score(plan: Plan, column: Column, target: Target, at_least: Evidence) -> tuple[float, ...] | None:
    """How likely the column points at the target, to compare with other targets. None means that it does not."""
    is_own_table, identifies = plan in target.tables, column.role in ("key", "name")
    if (is_own_table and (identifies or column in target.columns or target.columns[0].link)) or _points_back(
        target, column
    ):
        return None
    said = at_least
    if len(target.columns) == 1 or not column.is_integer:
        said = max(said, title_evidence(plan, column, target.plan, target.columns[0], target.is_main))
    is_theirs = aboutness(target.columns[0], target.plan)
    if not column.filled or not len(target.texts):
        is_evident = said == Evidence.NAMES and target.is_key and not column.size and column.role != "name"
        return (said, is_theirs) if is_evident and aboutness(column, plan) < 2 else None
    is_number = column.is_integer or column.share(r"\pL") < 0.5
    if is_number and not said and not (target.is_key and target.is_sparse):
        return None
    if is_number and said < Evidence.NAMES and titles.MEASURES.intersection(column.words):
        return None
    texts = column.folded_sample
    found = int((positions(texts, target.texts.filter(pc.is_in(target.texts, texts))) >= 0).sum())
    share = found / len(texts)
    if said >= Evidence.MENTIONS:
        is_enough = share >= (0.5 if is_number else 0.3) or (said == Evidence.NAMES and target.is_key and found > 0)
    elif is_number:
        is_enough = share >= (0.75 if said else 0.95) and (said > 0 or found > 1) and target.is_main
    elif said:
        is_enough = share >= 0.3
    else:
        is_distinctive = column.share(r"^.{3}") > 0.5 or found >= 5
        is_enough = target.is_main and is_distinctive and share >= 0.6 and (found > 1 or column.share(" ") == 1)
    if not is_enough or (is_own_table and _repeats_own_row(column, target)):
        return None
    if identifies and not _is_second_table(plan, column, target, said, share):
        return None
    if said < Evidence.NAMES and guess_type(column) in ("date", "year", "boolean"):
        return None
    is_staff = bool(
        titles.STAFF_ROLES.intersection(column.words) and titles.STAFF.intersection(target.plan.kind.split())
    )
    ties = target.is_main, holds_people(target.plan), is_staff, found / len(target.texts)
    return said + 2 * share + is_theirs / 4, *ties


def _points_back(target: Target, column: Column) -> bool:
    links = [other.link for other in target.columns if other.link]
    return column.role in ("key", "name") and any(column in plan.columns for link in links for plan in link.tables)


def _is_second_table(plan: Plan, column: Column, target: Target, said: Evidence, share: float) -> bool:
    """Whether a table's key or name is that of another table, which is then the one that holds the things."""
    about_own, about_theirs = aboutness(column, plan), aboutness(column, target.plan)
    if column.role == "name":
        if len(plan.having("name")) > 1 or share < 0.8:
            return False
        if plan.has_guessed_names and about_own < 2:
            return said >= Evidence.MENTIONS or not (target.plan.has_guessed_names and _outranks(plan, target.plan))
        return target.column is None and not plan.having("key") and about_own < 2 and _outranks(target.plan, plan)
    if not target.is_key or share < 0.5 or not titles.stem_of(column.words):
        return False
    if about_own == 2 and about_theirs < 2:
        return False
    if said < Evidence.MENTIONS and column.is_integer and not target.is_sparse:  # any two tables count from 1
        return False
    if about_theirs != about_own or (said < Evidence.NAMES and not about_own):
        return about_theirs > about_own or said < Evidence.NAMES
    return _outranks(target.plan, plan)


def _outranks(plan: Plan, other: Plan) -> bool:
    def rank(table: Plan) -> tuple[object, ...]:
        has_names = bool(table.having("name")) and not table.has_guessed_names
        has_repeats = bool((table.things != np.arange(len(table.table))).any())
        sizes = len(table.table), len(table.columns), -len(table.kind)
        return has_names, not has_repeats, bool(table.having("key")), *sizes, table.table.name

    return rank(plan) > rank(other)


def _repeats_own_row(column: Column, target: Target) -> bool:
    """Whether a column mostly holds its own row's name or id, as a country's capital or a film's original title may."""
    own = row_names(target.plan) if target.column is None else target.column.row_texts
    if own is None or len(own) != column.size or column.has_lists or titles.HIERARCHY.intersection(column.words):
        return False
    own, cells = fold(own), pick(column.folded, column.row_codes)
    return bool(mask(pc.equal(own, cells)).sum() > 0.5 * (positions(cells, own) >= 0).sum())


def _link_composite(plan: Plan, others: list[Plan]) -> None:
    """Link to a table without a key whose first columns identify its rows together, as an order and a line do."""
    by_words = {column.words: column for column in plan.having(None) if column.filled and not column.has_lists}
    for other in others:
        if other is plan or other.having("key") or not len(other.table):
            continue
        theirs = list(takewhile(lambda column: column.words in by_words, other.columns[:_LONGEST_KEY]))
        ours = [by_words[column.words] for column in theirs]
        free = [column for column in ours if not column.link and not column.given.type and titles.is_id(column.words)]
        if len(ours) < 2 or not free or row_groups(theirs)[1] < len(other.table):
            continue
        is_second = row_groups(ours)[1] < len(plan.table) or plan.having("key")
        if is_second and (positions(composite(ours), composite(theirs)) >= 0).mean() >= 0.9:
            place = ours.index(free[-1])
            by = (theirs.pop(place).title, *(column.title for column in theirs))
            free[-1].link = Link((other,), by, tuple(column for column in ours if column is not free[-1]))
