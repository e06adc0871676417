"""Builds a typed graph from whole columns of things, values and edges."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kgqa.graph.arrays import (
    as_array,
    as_bools,
    factorize,
    first_rows,
    flatten_lists,
    group_codes,
    inverse,
    lists_by_owner,
    sorted_codes,
)
from kgqa.graph.edges import EdgeValues, Ints, firsts, sorted_set
from kgqa.graph.graph import Entity, Graph
from kgqa.graph.namesakes import Links, unique_names
from kgqa.graph.nodes import Nodes
from kgqa.graph.values import TEXT, THING, plain_texts, stored_numbers, type_of

Strings: TypeAlias = Sequence[str | None] | pa.Array | pa.ChunkedArray
StringLists: TypeAlias = Sequence[str | Sequence[str] | None] | pa.Array | pa.ChunkedArray

_ADDED = pa.schema({"text": pa.string(), "source_id": pa.string(), "type": pa.int8(), "number": pa.float64()})


class _EdgeBatch(NamedTuple):
    """Edges of one relation. The arrays hold handles, until `build` replaces them with nodes."""

    relation: str
    heads: Ints
    tails: Ints
    orders: Ints
    values: dict[str, Ints]


class GraphBuilder:
    """Collects things, values and edges. Each `add_` method takes whole columns, so call it for many rows at once.

    Things and values are referred to by handles, which mean nothing outside the builder. The handle -1 means none.
    """

    def __init__(self) -> None:
        self._added: list[pa.RecordBatch] = []  # a row for each handle
        self._kinds: list[tuple[Ints, pa.Array]] = []  # handles, and a kind of each
        self._aliases: list[tuple[Ints, pa.Array]] = []
        self._edges: list[_EdgeBatch] = []
        self._size = 0

    def add_things(
        self, names: Strings, kinds: str | StringLists, ids: Strings | None = None, aliases: StringLists | None = None
    ) -> Ints:
        """Add a thing for each row, and return their handles. Rows are never merged, whatever their names and ids.

        `kinds` is one kind for all, or a kind or a list of kinds for each row. A row whose name is empty gets -1.
        """
        texts = as_array(names, pa.string())
        named = as_bools(pc.not_equal(texts, ""))
        source_ids = pa.nulls(len(texts), pa.string()) if ids is None else as_array(ids).cast(pa.string())
        handles = np.full(len(texts), -1)
        handles[named] = self._add(texts.filter(named), source_ids.filter(named), THING, np.zeros(named.sum()))
        for given, collected in ((kinds, self._kinds), (aliases, self._aliases)):
            if given is not None:
                rows, items = _flattened(given, len(texts))
                kept = named[rows] & as_bools(pc.not_equal(items, ""))
                collected.append((handles[rows[kept]], items.filter(kept)))
        return handles

    def add_values(self, values: pa.Array | pa.ChunkedArray, texts: Strings | None = None) -> Ints:
        """Add values, typed by their Arrow type, and return a handle for each. Null, "", NaN and infinity get -1.

        `texts` says how each is shown, such as "15%" for 0.15. Where it is missing or null, the plain form is used.
        """
        rows, distinct = factorize(values)
        if pa.types.is_null(distinct.type) or not len(distinct):
            return np.full(len(rows), -1)
        value_type, shown = type_of(distinct.type), None
        if texts is not None and value_type != TEXT:
            text_rows, shown = factorize(as_array(texts).cast(pa.string()))
            pairs, count = group_codes(rows, text_rows)
            first = first_rows(pairs, count)
            distinct, shown, rows = _take(distinct, rows[first]), _take(shown, text_rows[first]), pairs
        present, numbers = as_bools(distinct.is_valid()), stored_numbers(distinct)
        present = present & np.isfinite(numbers)
        numbers = np.where(present, numbers, 0)
        exact = value_type == TEXT or pa.types.is_integer(distinct.type)
        plain = distinct.cast(pa.string()) if exact else plain_texts(value_type, numbers)
        shown = plain if shown is None else pc.if_else(as_bools(pc.not_equal(shown, "")), shown, plain)
        present &= as_bools(pc.not_equal(shown, ""))
        handles, no_ids = np.full(len(distinct) + 1, -1), pa.nulls(present.sum(), pa.string())
        handles[:-1][present] = self._add(shown.filter(present), no_ids, value_type, numbers[present])
        return handles[rows]

    def add_edges(
        self,
        heads: Ints,
        relation: str | Strings,
        tails: Ints,
        values: Mapping[str, Ints] | None = None,
        orders: Ints | None = None,
    ) -> None:
        """Add an edge for each row, from a thing to a thing or a value. Rows with a -1 at either end are left out.

        `values` are handles of values on the edges, by label. `orders` gives each edge's `Triple.order`.
        """
        heads, tails = np.asarray(heads, np.int64), np.asarray(tails, np.int64)
        on_edges = {label: np.asarray(column, np.int64) for label, column in (values or {}).items()}
        if any(len(column) != len(heads) for column in (tails, *on_edges.values())):
            raise ValueError("The heads, the tails and the values on edges must be equally many.")
        rows = np.flatnonzero((heads >= 0) & (tails >= 0))
        if isinstance(relation, str):
            parts = [(relation, rows)]
        else:
            codes, labels = factorize(as_array(relation, pa.string()))
            rows = rows[codes[rows].argsort(kind="stable")]
            _, *split = np.split(rows, codes[rows].searchsorted(np.arange(len(labels))))
            parts = list(zip(labels.to_pylist(), split, strict=True))
        for label, part in parts:
            if label and len(part):
                kept = {name: column[part] for name, column in on_edges.items() if (column[part] >= 0).any()}
                order = np.zeros(len(part), np.int64) if orders is None else np.asarray(orders, np.int64)[part]
                self._edges.append(_EdgeBatch(label, heads[part], tails[part], order, kept))

    def build(self) -> Graph:
        """Return the graph, which does not depend on the order in which rows were added.

        Equal texts are one node. Equal numbers, dates or booleans are one node within a relation, and separate nodes
        in separate relations. Every thing is kept, and a value only if some edge uses it.
        """
        added = _concatenated(self._added)
        is_thing = np.asarray(added["type"]) == THING
        if not all(is_thing[batch.heads].all() for batch in self._edges):
            raise ValueError("An edge must start at a thing, and not at a value.")
        things, text_codes = np.flatnonzero(is_thing), factorize(added["text"])[0]
        node_of = np.append(np.cumsum(is_thing) - 1, -1)  # things are the first nodes, in the order of their handles
        values, value_kinds, edges = self._merge_values(added, text_codes, node_of)
        handles = np.concatenate([things, values])

        owners, kinds = _joined([(node_of[owners], kinds) for owners, kinds in self._kinds])
        kind, other_kinds = _ranked_kinds(*_joined([(owners, kinds), value_kinds]), len(handles))
        aliases = _joined([(node_of[owners], aliases) for owners, aliases in self._aliases])
        nodes = added.take(handles).append_column("kind", kind)
        described = nodes.append_column("aliases", pc.binary_join(_sorted_lists(*aliases, len(handles)), "|"))
        names, order = unique_names(described, text_codes[handles], lambda: _links(edges))

        place = np.append(inverse(order), -1)
        nodes, names = nodes.take(order), names.take(order)
        extended = pc.not_equal(names, nodes["text"])
        owners, texts = _joined(
            [(place[aliases[0]], aliases[1]), (np.flatnonzero(extended), nodes["text"].filter(extended))]
        )
        differs = as_bools(pc.not_equal(texts, names.take(owners)))
        relations = {label: i for i, label in enumerate(sorted({batch.relation for batch in edges}))}
        triples = _triples(edges, relations, place)
        table = pa.Table.from_batches([nodes])
        for name, column in {
            "name": names,
            "plain_name": pc.if_else(extended, nodes["text"], None),
            "aliases": _sorted_lists(owners[differs], texts.filter(differs), len(names)),
            "other_kinds": other_kinds.take(order),
            "prominence": sum(np.bincount(triples[:, end], minlength=len(names)) for end in (0, 2)),
        }.items():
            table = table.append_column(name, as_array(column))
        return Graph(Nodes(table), tuple(relations), triples, edge_values=_edge_values(edges, relations, place))

    def _add(self, texts: pa.Array, source_ids: pa.Array, node_type: int, numbers: Any) -> Ints:
        self._added.append(
            pa.record_batch([texts, source_ids, np.full(len(texts), node_type, np.int8), numbers], _ADDED)
        )
        self._size += len(texts)
        return np.arange(self._size - len(texts), self._size)

    def _merge_values(
        self, added: pa.RecordBatch, text_codes: Ints, node_of: Ints
    ) -> tuple[Ints, tuple[Ints, pa.Array], list[_EdgeBatch]]:
        """Decide which values are one node, and number those nodes after the things.

        Return a handle for each value node, the kinds of those nodes, and the edges with nodes in place of handles.
        """
        types, numbers = np.append(added["type"], THING), np.asarray(added["number"])
        columns = [use for batch in self._edges for use in ((batch.relation, batch.tails), *batch.values.items())]
        used = [sorted_set(column[types[column] != THING]) for _, column in columns]
        label_codes, labels = factorize(pa.array([label for label, _ in columns], pa.string()))
        handles, label_of = _concatenate(used), label_codes.repeat(list(map(len, used)))
        scope = np.where(types[handles] == TEXT, len(labels), label_of) * (TEXT + 1) + types[handles]
        merged, count = group_codes(text_codes[handles] * (len(labels) + 1) * (TEXT + 1) + scope, numbers[handles])
        nodes = merged + np.count_nonzero(types[:-1] == THING)

        lookup, renumbered, start = node_of.copy(), [], 0
        for (_, column), distinct in zip(columns, used, strict=True):
            lookup[distinct] = nodes[start : (start := start + len(distinct))]
            renumbered.append(lookup[column])
        pending = iter(renumbered)
        edges = [
            batch._replace(
                heads=node_of[batch.heads], tails=next(pending), values={k: next(pending) for k in batch.values}
            )
            for batch in self._edges
        ]
        thing_kinds = pa.concat_arrays([pa.array([Entity.kind]), *(kinds.unique() for _, kinds in self._kinds)])
        kinds = pc.if_else(pc.is_in(labels, thing_kinds), pc.binary_join_element_wise(labels, "value", " "), labels)
        return handles[first_rows(merged, count)], (nodes, kinds.take(label_of)), edges


def _take(values: pa.Array, rows: Ints) -> pa.Array:
    """Take rows of an array, with null for the row -1."""
    return values.take(pa.array(rows, mask=rows < 0))


def _concatenate(arrays: Sequence[Ints]) -> Ints:
    return np.concatenate([np.zeros(0, np.int64), *arrays])


def _concatenated(batches: list[pa.RecordBatch]) -> pa.RecordBatch:
    return pa.record_batch([as_array(column) for column in pa.Table.from_batches(batches, _ADDED).columns], _ADDED)


def _joined(parts: list[tuple[Ints, pa.Array]]) -> tuple[Ints, pa.Array]:
    """Concatenate several pairs of owners and their strings."""
    strings = pa.concat_arrays([pa.array([], pa.string()), *(strings for _, strings in parts)])
    return _concatenate([owners for owners, _ in parts]), strings


def _flattened(given: str | StringLists, size: int) -> tuple[Ints, pa.Array]:
    """Return the row of each string, and the strings, of one string for all rows or a string or a list for each."""
    if isinstance(given, str):
        return np.arange(size), pa.repeat(given, size)
    if not isinstance(given, pa.Array | pa.ChunkedArray):
        given = pa.array([[row] if isinstance(row, str) else list(row or ()) for row in given], pa.list_(pa.string()))
    column = as_array(given)
    rows, items = flatten_lists(column) if pa.types.is_nested(column.type) else (np.arange(size), column)
    return rows, items.cast(pa.string())


def _sorted_lists(owners: Ints, strings: pa.Array, size: int) -> pa.ListArray:
    """Gather each owner's distinct strings into a sorted list."""
    codes, distinct = sorted_codes(strings)
    owners, codes = divmod(sorted_set(owners * len(distinct) + codes), max(len(distinct), 1))
    return lists_by_owner(owners, distinct.take(codes), size)


def _ranked_kinds(owners: Ints, kinds: pa.Array, size: int) -> tuple[pa.Array, pa.ListArray]:
    """Return each node's main kind and its others. The commonest is the main one, since rare ones are often tags."""
    codes, labels = sorted_codes(kinds)
    count = max(len(labels), 1)
    owners, codes = divmod(sorted_set(owners * count + codes), count)
    commonest = np.argsort(-np.bincount(codes, minlength=len(labels)), kind="stable")
    owners, ranks = divmod(np.sort(owners * count + inverse(commonest)[codes]), count)
    labels = pa.concat_arrays([labels.take(commonest), pa.array([Entity.kind])])
    is_main, main = firsts(owners), np.full(size, len(labels) - 1)
    main[owners[is_main]] = ranks[is_main]
    return labels.take(main), lists_by_owner(owners[~is_main], labels.take(ranks[~is_main]), size)


def _links(edges: list[_EdgeBatch]) -> Links:
    """List what each node is linked to, by an edge or by a value on one of its edges."""
    parts: list[tuple[tuple[str, ...], Ints, Ints]] = [((batch.relation,), batch.heads, batch.tails) for batch in edges]
    parts += [
        ((batch.relation, label, side), end[column >= 0], column[column >= 0])
        for batch in edges
        for label, column in batch.values.items()
        for side, end in (("head", batch.heads), ("tail", batch.tails))
    ]
    codes = {key: i for i, key in enumerate(sorted({key for key, _, _ in parts}))}
    starts, ends = _concatenate([part[1] for part in parts]), _concatenate([part[2] for part in parts])
    return starts, _concatenate([np.full(len(start), codes[key]) for key, start, _ in parts]), ends


def _triples(edges: list[_EdgeBatch], relations: Mapping[str, int], place: Ints) -> Ints:
    return Graph.distinct(
        _concatenate([place[batch.heads] for batch in edges]),
        _concatenate([np.full(len(batch.heads), relations[batch.relation]) for batch in edges]),
        _concatenate([place[batch.tails] for batch in edges]),
        _concatenate([batch.orders for batch in edges]),
    )


def _edge_values(edges: list[_EdgeBatch], relations: Mapping[str, int], place: Ints) -> dict[int, EdgeValues]:
    edge_values = {}
    for relation in sorted({batch.relation for batch in edges if batch.values}):
        batches = [batch for batch in edges if batch.relation == relation]
        labels = sorted({label for batch in batches for label in batch.values})
        parts = [
            [batch.heads, batch.tails, *(batch.values.get(label, np.full(len(batch.heads), -1)) for label in labels)]
            for batch in batches
        ]
        rows = place[np.concatenate(parts, axis=1)]
        head, tail, *columns = rows[:, np.lexsort(rows[::-1])]
        edge_values[relations[relation]] = EdgeValues(head, tail, dict(zip(labels, columns, strict=True)))
    return edge_values
