"""Holds back things and edges until every table is read, since one thing may be named in several tables."""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa

from kgqa.formats import limits
from kgqa.formats.tabular.cells import TEXT, pick
from kgqa.graph.arrays import factorize, first_rows, lists_by_owner
from kgqa.graph.builder import GraphBuilder
from kgqa.graph.edges import Ints


class Collector:
    """Gives handles like a `GraphBuilder`, to which values go at once. Its own handles, for things, are below -1."""

    def __init__(self, builder: GraphBuilder) -> None:
        self.builder, self.edge_count = builder, 0
        self._size = self._row_count = 0
        self._things: list[tuple[pa.Array, pa.Array, pa.Array]] = []  # names, ids, and what makes two of them one
        self._kinds: list[tuple[Ints, pa.Array]] = []
        self._aliases: list[tuple[Ints, pa.Array]] = []
        self._edges: list[tuple[Ints, str | pa.Array, Ints, Mapping[str, Ints]]] = []
        self._relations: set[str] = set()

    def add_rows(self, names: pa.Array, ids: pa.Array | None) -> Ints:
        """Add things that stay apart from all others, whatever their names."""
        self._row_count += len(names)
        return self._add(names, ids, pa.nulls(len(names), TEXT), self._row_count)

    def add_names(self, names: pa.Array, ids: pa.Array | None = None, identities: pa.Array | None = None) -> Ints:
        """Add things that are one wherever their identities are equal. By default those are their names."""
        return self._add(names, ids, names if identities is None else identities, len(names))

    def add_kinds(self, things: Ints, kinds: str | pa.Array) -> None:
        texts = pa.repeat(pa.scalar(kinds, TEXT), len(things)) if isinstance(kinds, str) else kinds
        self._kinds.append((things, texts))

    def add_aliases(self, things: Ints, aliases: pa.Array) -> None:
        self._aliases.append((things, aliases))

    def add_edges(self, heads: Ints, relation: str | pa.Array, tails: Ints, values: Mapping[str, Ints]) -> None:
        labels = pa.array([relation]) if isinstance(relation, str) else relation.unique().drop_null()
        self._relations.update(labels[: limits.MAX_RELATIONS + 1].to_pylist())
        if len(self._relations) > limits.MAX_RELATIONS:
            cure = "Check that the relation's column is the right one (--columns)."
            raise limits.too_many("relations", limits.MAX_RELATIONS, cure)
        self.edge_count += int(((heads != -1) & (tails != -1)).sum())
        if self.edge_count > limits.MAX_TRIPLES:
            raise limits.too_many("triples", limits.MAX_TRIPLES)
        self._edges.append((heads, relation, tails, values))

    def finish(self) -> None:
        """Pass everything on to the builder."""
        if not self._size:
            return
        names, ids, identities = (pa.concat_arrays(part) for part in zip(*self._things, strict=True))
        merged, distinct = factorize(identities)
        count = len(distinct) + self._row_count
        if count > limits.MAX_ENTITIES:
            raise limits.too_many("entities", limits.MAX_ENTITIES)
        merged = np.where(merged < 0, len(distinct) + np.cumsum(merged < 0) - 1, merged)
        first = first_rows(merged, count)
        kinds, aliases = (_lists(parts, merged, count) for parts in (self._kinds, self._aliases))
        handles = self.builder.add_things(names.take(first), kinds, ids.take(first), aliases)[merged]

        def final(nodes: Ints) -> Ints:
            return np.where(nodes < -1, handles[(-2 - nodes).clip(0)], nodes)

        while self._edges:
            heads, relation, tails, values = self._edges.pop()
            on_edges = {label: final(column) for label, column in values.items()}
            self.builder.add_edges(final(heads), relation, final(tails), on_edges)

    def _add(self, names: pa.Array, ids: pa.Array | None, identities: pa.Array, at_least: int) -> Ints:
        if at_least > limits.MAX_ENTITIES:
            raise limits.too_many("entities", limits.MAX_ENTITIES)
        self._things.append((names, pa.nulls(len(names), TEXT) if ids is None else ids, identities))
        self._size += len(names)
        return -2 - np.arange(self._size - len(names), self._size)


def _lists(parts: list[tuple[Ints, pa.Array]], merged: Ints, count: int) -> pa.Array:
    """Gather the texts of each thing into a list."""
    things = np.concatenate([np.zeros(0, np.int64), *(things for things, _ in parts)])
    texts = pa.concat_arrays([pa.array([], TEXT), *(texts for _, texts in parts)])
    kept = np.flatnonzero((things < -1) & np.asarray(texts.is_valid()))
    owners = merged[-2 - things[kept]]
    order = owners.argsort(kind="stable")
    return lists_by_owner(owners[order], pick(texts, kept[order]), count)
