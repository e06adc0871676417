"""Turning the rows of tables into things, and finding the thing that a cell points at."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kgqa.errors import KgqaError
from kgqa.formats.assembly.collector import Collector
from kgqa.formats.inference.plan import SURNAME_FIRST, Column, Link, Plan, composite, fold, surname_last
from kgqa.formats.inference.things import row_names
from kgqa.formats.tabular.cells import TEXT, Mask, integers, look_up, nulled, positions
from kgqa.graph.arrays import factorize, first_rows, inverse
from kgqa.graph.edges import Ints


class RowThings:
    """The thing that each row of each table is. A table's things are made when they are first needed."""

    def __init__(self, collector: Collector) -> None:
        self._collector = collector
        self._things: dict[Plan, Ints | None] = {}

    def __getitem__(self, plan: Plan) -> Ints:
        if plan not in self._things:
            self._things[plan] = None
            self._things[plan] = self._add(plan)
        if (things := self._things[plan]) is None:
            raise KgqaError(
                f"{plan.table.source}: its key points at a table whose key points back. Keep one of the two."
            )
        return things

    def by_key(self, texts: pa.Array, plans: Sequence[Plan]) -> tuple[Ints, Mask]:
        """The thing whose key each text is, or -1; and whether that is because several things have it."""
        return self._find(texts, [(plan, key.row_texts) for plan in plans for key in plan.having("key")])

    def by_name(self, texts: pa.Array, plans: Sequence[Plan]) -> tuple[Ints, Mask]:
        return self._find(texts, [(plan, row_names(plan)) for plan in plans if plan.having("name")])

    def by_code(self, texts: pa.Array, plans: Sequence[Plan]) -> tuple[Ints, Mask]:
        """The thing whose code, such as LHR, each text is."""
        return self._find(texts, [(plan, c.row_texts) for plan in plans for c in plan.having("value") if c.is_code])

    def linked(self, column: Column, link: Link) -> tuple[Ints, Mask]:
        """For each cell or item of a linking column, its thing or -1; and whether several things fit it."""
        texts, codes = column.texts, column.codes
        if link.with_columns:
            codes, texts = factorize(composite([column, *link.with_columns]).take(column.rows))
        if link.by:
            keys = [(plan, composite([plan[title] for title in link.by])) for plan in link.tables]
            things, ambiguous = self._find(texts, keys)
        else:
            things, ambiguous = self.by_key(texts, link.tables)
            if (missing := (things == -1) & ~ambiguous).any():
                things[missing], ambiguous[missing] = self.by_name(texts.filter(missing), link.tables)
        return things[codes], ambiguous[codes]

    def _find(self, texts: pa.Array, keys: list[tuple[Plan, pa.Array]]) -> tuple[Ints, Mask]:
        """Match exactly, and then whatever is left without regard to case and leading zeros."""
        if not keys:
            return np.full(len(texts), -1), np.zeros(len(texts), bool)
        things = np.concatenate([self[plan] for plan, _ in keys])
        known = pa.concat_arrays([cells for _, cells in keys])
        found, ambiguous = _match(texts, known, things)
        if (missing := (found == -1) & ~ambiguous).any():
            found[missing], ambiguous[missing] = _match(fold(texts.filter(missing)), fold(known), things)
        return found, ambiguous

    def _add(self, plan: Plan) -> Ints:
        collector, key, size = self._collector, plan.first("key"), len(plan.table)
        things = np.full(size, -1)
        if key and key.link:
            things[key.rows] = self.linked(key, key.link)[0]
        elif key and plan.given.id_space:  # its keys may be those of another table in that space
            earlier = [
                (p, k) for p in self._things if p.id_space == plan.id_space for k in p.having("key") if p != plan
            ]
            if earlier:
                known, cells = np.concatenate([self[p] for p, _ in earlier]), [k.row_texts for _, k in earlier]
                things[key.rows] = _match(key.texts, pa.concat_arrays(cells), known)[0][key.codes]
        is_new = things == -1
        has_cells = np.zeros(size, bool)
        for column in plan.columns:
            has_cells[column.rows] |= column.role != "left out"
        new = np.flatnonzero(is_new & has_cells & (plan.things == np.arange(size)))
        ids = key.row_texts.take(new) if key else None
        things[new] = collector.add_rows(_names(plan, new, ids), ids)
        things = things[plan.things]
        lacks_kind = np.ones(size, bool)
        for column in plan.having("kind"):
            collector.add_kinds(things[column.rows], column.texts.take(column.codes))
            lacks_kind[column.rows] = False
        if key and key.link and size >= sum(len(target.table) for target in key.link.tables):
            lacks_kind &= is_new  # a table that only some of the things are in says what kind those are
        if plan.kind:
            collector.add_kinds(things[lacks_kind], plan.kind)
        if not is_new.all() and (names := row_names(plan)) is not None:
            collector.add_aliases(things, names)
        for column in plan.having("name"):
            if column.share(SURNAME_FIRST) > 0.8 and column.share(r", \p{Lu}\p{Lu}$") < 0.5:  # not "Austin, TX"
                collector.add_aliases(things[column.rows], surname_last(column.texts).take(column.codes))
        for column in plan.having("alias"):
            collector.add_aliases(things[column.rows], column.texts.take(column.codes))
        for column in plan.columns:
            if column.is_code:
                collector.add_aliases(things[column.rows], column.texts.take(column.codes))
        if key and key.type and key.is_integer and plan.having("name") and plan.kind:
            collector.add_aliases(things[key.rows], _numbered(plan.kind, key.texts.take(key.codes)))
        return things


def _match(texts: pa.Array, known: pa.Array, things: Ints) -> tuple[Ints, Mask]:
    codes, distinct = factorize(known)
    things, codes = things[codes >= 0], codes[codes >= 0]
    first = things[first_rows(codes, len(distinct))]
    is_shared = np.append(np.bincount(codes, things != first[codes], len(distinct)) > 0, False)
    found = positions(texts, distinct)
    return np.where(is_shared[found], -1, look_up(first, found)), is_shared[found]


def _names(plan: Plan, rows: Ints, ids: pa.Array | None) -> pa.Array:
    """A row without a name goes by its key, as "order 1042" or "INV-7" does, or else by a number."""
    names = row_names(plan)
    names = pa.nulls(len(rows), TEXT) if names is None else names.take(rows)
    kinds = pa.repeat(pa.scalar(plan.kind or "row", TEXT), len(rows))
    for column in plan.having("kind")[:1]:
        kinds = pc.coalesce(column.row_texts.take(rows), kinds)
    if ids is not None and names.null_count:
        is_number = pc.match_substring_regex(ids, r"^[#\d][\d./ :-]*$")
        names = pc.coalesce(names, pc.utf8_slice_codeunits(pc.if_else(is_number, _numbered(kinds, ids), ids), 0, 200))
    if names.null_count:
        unnamed = np.flatnonzero(np.asarray(names.is_null()))
        numbers = np.full(len(rows), -1)
        numbers[unnamed] = _places_by_content(plan, rows[unnamed]) + 1
        prefix = _numbered("unnamed", kinds) if plan.having("name", "key") else kinds
        names = pc.coalesce(names, _numbered(prefix, nulled(pa.array(numbers).cast(TEXT), numbers < 0)))
    return names


def _numbered(kind: str | pa.Array, numbers: pa.Array) -> pa.Array:
    kinds = pa.scalar(kind, TEXT) if isinstance(kind, str) else kind
    return pc.binary_join_element_wise(kinds, numbers, pa.scalar(" ", TEXT))


def _places_by_content(plan: Plan, rows: Ints) -> Ints:
    """Number rows in the order of their cells, so that the order of the file's lines does not matter."""
    ranks = []
    for column in reversed(plan.columns):
        if column.role != "left out":
            by_text = inverse(integers(pc.sort_indices(column.texts).cast(pa.int64())))
            ranks.append(np.bincount(column.rows, by_text[column.codes] + 1, column.size)[rows])
    return inverse(np.lexsort(ranks))
