"""Runs a query on a graph's own arrays. The result is exact: a query that would need too many rows is refused."""

import math
from collections.abc import Iterable, Mapping, Sequence
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kgqa.errors import KgqaError
from kgqa.graph.arrays import Bools, distinct_rows, ranked_groups
from kgqa.graph.edges import Ints, firsts, spans
from kgqa.graph.graph import Graph
from kgqa.graph.relations import Relation
from kgqa.graph.values import NUMBER
from kgqa.query.cells import MISSING, Cells
from kgqa.query.matching import Matcher
from kgqa.query.result import Result
from kgqa.query.scope import Scope, compared_as
from kgqa.query.tree import Column, Edge, Query
from kgqa.query.validation import validate

MAX_ROWS = 20_000_000  # of any table on the way to a result
_EDGE = -1  # at the end of a route, it stands for the edge that leads there
_SIGNIFICANT_DIGITS = 15  # of a sum or a mean, so that 0.1 + 0.2 is 0.3

NamedTriples = Iterable[tuple[str, str, str]]
Key = tuple[int, ...] | Column
Table = dict[Key, Ints]
"""Parallel arrays: the nodes at each `Place.route`, the edges that lead there, and the values of each source column."""


def run(query: Query, graph: Graph, cut: NamedTriples = (), added: NamedTriples = ()) -> Result:
    """Run a query on the stated facts, less the `cut` triples and with the `added` ones, both given by name."""
    validate(query, graph)
    return Result(graph, Executor.of(graph, cut, added).columns(query), query.yes_or_no)


def _edited(graph: Graph, cut: list[tuple[str, str, str]], added: list[tuple[str, str, str]]) -> dict[str, Relation]:
    for head, label, tail in (*cut, *added):
        if label not in graph.relation_ids or head not in graph.ids or tail not in graph.ids:
            raise KgqaError(f"The edge {head}|{label}|{tail} names something that the graph does not have.")

    def ends(triples: list[tuple[str, str, str]], label: str) -> Ints:
        pairs = [(graph.ids[head], graph.ids[tail]) for head, relation, tail in triples if relation == label]
        if graph.symmetric[graph.relation_ids[label]]:
            pairs += [(tail, head) for head, tail in pairs]
        return np.array(pairs, np.int64).reshape(-1, 2).T

    labels = {label for _, label, _ in (*cut, *added)}
    return {label: graph.relation(label).edited(ends(cut, label), ends(added, label)) for label in labels}


class Executor:
    """Runs valid queries on a graph in which some relations may be replaced by edited ones."""

    def __init__(self, graph: Graph, edited: Mapping[str, Relation]) -> None:
        self._graph, self._store, self._canonical = graph, graph.entities, graph.entities.canonical
        self.matcher = Matcher(graph, edited, lambda query: Executor(graph, edited).columns(query)[0])

    @classmethod
    def of(cls, graph: Graph, cut: NamedTriples = (), added: NamedTriples = ()) -> "Executor":
        return cls(graph, _edited(graph, list(cut), list(added)) if cut or added else {})

    def columns(self, query: Query) -> list[Cells]:
        """Return the shown columns of the result."""
        roots, used, first = self.matcher.roots(query.root), query.all_columns, query.columns[0]
        if len(query.columns) == 1 and not (first.node or first.on_edge or query.having or query.order):
            if first.relation is None and first.aggregate is None:
                return [Cells(self._store, roots)]
            if first.relation is None and first.aggregate == "count":
                return [Cells(self._store, np.array([len(roots)], float))]
        scope, plain = Scope(query, self._graph), [column for column in used if not column.aggregate]
        if len(plain) < len(used):
            cells = self._aggregated(scope, roots, plain, [column for column in used if column.aggregate])
            if len(used) == len(query.columns) == 1 and not (query.having or query.order):
                return [total.take(total.present()) for total in cells.values()]
        else:
            table = self._table(scope, roots, plain)
            cells = {column: Cells(self._store, table[column]) for column in plain}
        deciding = plain or used
        kept = reduce(np.logical_or, (cells[column].present() for column in deciding))
        for test in query.having:
            assert isinstance(test.subject, Column)
            kept &= self.matcher.test(test, cells[test.subject], lambda c: (cells[c], _main_type(scope, c)))
        rows = kept.nonzero()[0]
        if query.order:
            rows = self._sorted(query, scope, cells, rows)
        shown = [cells[column].take(rows) for column in query.columns]
        if len(rows) < 2 or (len(plain) < len(used) and all(column in query.columns for column in plain)):
            return shown
        distinct = distinct_rows([column.keys() for column in shown])
        return [column.take(np.sort(distinct) if query.order else distinct) for column in shown]

    def _sorted(self, query: Query, scope: Scope, cells: Mapping[Column, Cells], rows: Ints) -> Ints:
        """Sort rows, and cut them to the query's limit. A row that has nothing to sort by goes last, or is cut."""
        keys = [cells[sort.column].take(rows).sort_keys(_main_type(scope, sort.column)) for sort in query.order]
        keys = [-key if sort.descending else key for key, sort in zip(keys, query.order, strict=True)]
        if not query.is_cut:
            return rows[np.lexsort(keys[::-1])]
        places = (~reduce(np.logical_or, map(np.isnan, keys))).nonzero()[0]
        stop = len(places) if query.limit is None else min(len(places), query.offset + query.limit)
        if query.offset >= stop:
            return rows[:0]
        leading = keys[0][places]
        places = places[leading <= np.partition(leading, stop - 1)[stop - 1]]
        places = places[np.lexsort([key[places] for key in reversed(keys)])]
        ranks = reduce(np.logical_or, (firsts(key[places]) for key in keys)).cumsum()
        return rows[places[(ranks >= ranks[query.offset]) & (ranks <= ranks[stop - 1])]]

    def _aggregated(
        self, scope: Scope, roots: Ints, plain: list[Column], measures: list[Column]
    ) -> dict[Column, Cells]:
        """Take each aggregate over a table of its own, so that joins for one never repeat the values of another.

        Every such table has the same groups, and numbers them alike.
        """
        cells: dict[Column, Cells] = {}
        for measure in measures:
            source = measure.source
            table = self._table(scope, roots, [*plain, source])
            if plain:
                groups, first = ranked_groups([self._canonical[table[column]] for column in plain])
                cells |= {column: Cells(self._store, table[column][first]) for column in plain}
            else:
                groups, first = np.zeros(len(table[source]), np.int64), np.zeros(1, np.int64)
            owner = _owner(scope, source)
            identity: list[Key]  # what makes two rows of a group count separately
            rows = (table[source] >= 0).nonzero()[0]
            if measure.aggregate != "count":
                identity = [owner, source] if plain else []  # without groups, the table has no repeats
            elif measure.relation is not None:
                identity = [source]
            else:
                identity = [owner] if any(column.relation is not None for column in plain) else []
            if identity:
                rows = rows[distinct_rows([groups[rows], *(self._keys(key, table[key][rows]) for key in identity)])]
            values = _aggregate(
                measure, _main_type(scope, measure), Cells(self._store, table[source][rows]), groups[rows], len(first)
            )
            cells[measure] = Cells(self._store, values)
        return cells

    def _table(self, scope: Scope, roots: Ints, columns: Sequence[Column]) -> Table:
        """Return a row for each distinct combination of the columns' nodes, edges and values."""
        table: Table = {(): roots}
        owners = {_owner(scope, column) for column in columns}
        steps = {
            place.route[: depth + 1]: edge
            for place in (scope.places[column.node] for column in columns)
            for depth, edge in enumerate(place.path)
        }
        while steps:
            route = next(iter(steps))
            edge = steps.pop(route)
            table = self._joined(table, route, edge, (*route, _EDGE) in owners)
            needed = owners | {pending[:-1] for pending in steps}
            unneeded = [key for key in table if key not in needed]
            table = {key: column for key, column in table.items() if key in needed}
            if unneeded or edge.conditions or edge.direction == "either" or self._has_equal_tails(edge.relation):
                table = _taken(table, distinct_rows([self._keys(key, column) for key, column in table.items()]))
        for column in dict.fromkeys(columns):
            owned = table[_owner(scope, column)]
            if column.relation is None:
                table[column] = owned
            elif column.on_edge:
                values = self.matcher.edge_values(scope.places[column.node].path[-1], column.relation)
                may_lack = scope.is_optional(column.node)
                table[column] = _taken_or_missing(values, owned, owned < 0) if may_lack else values[owned]
            else:
                adjacency = self.matcher.relation(column.relation).adjacency("forward")
                if adjacency.only_ends is not None:
                    table[column] = adjacency.only_ends[owned]
                    continue
                table = _expanded(table, *adjacency.bounds(owned), {column: adjacency.end})
                if self._has_equal_tails(column.relation):
                    table = _taken(table, distinct_rows([self._keys(key, nodes) for key, nodes in table.items()]))
        return table

    def _joined(self, table: Table, route: tuple[int, ...], edge: Edge, with_edges: bool) -> Table:
        """Add the nodes at the end of an edge, and if `with_edges` a number for each edge that leads to them."""
        starts = table[route[:-1]]
        if len(table) == 1 and len(route) == 1 and not edge.optional:  # the roots are distinct, and all have the edge
            origins, columns = self._far_ends(starts, route, edge, with_edges)
            return {(): starts[origins], **columns}
        groups, first = ranked_groups([self._canonical[starts]])
        distinct = starts[first]
        origins, columns = self._far_ends(distinct, route, edge, with_edges)
        offsets = np.concatenate([[0], np.bincount(origins, minlength=len(distinct)).cumsum()])
        # The edge is required of its own node, so only a row in which an optional edge is missing can lack it.
        return _expanded(table, offsets[groups], offsets[groups + 1], columns)

    def _far_ends(self, starts: Ints, route: tuple[int, ...], edge: Edge, with_edges: bool) -> tuple[Ints, Table]:
        origins, ends, rows = self.matcher.links(edge, starts, with_edges)
        if not with_edges:
            return origins, {route: ends}
        if self.matcher.relation(edge.relation).edge_values is None:
            rows = self._canonical[starts[origins]] * len(self._store) + self._canonical[ends]
        return origins, {route: ends, (*route, _EDGE): rows}

    def _has_equal_tails(self, label: str) -> bool:
        return self.matcher.relation(label).has_equal_tails

    def _keys(self, key: Key, column: Ints) -> Ints:
        """Return numbers that are equal where the nodes or edges of one of a table's columns are."""
        holds_edges = key.on_edge and key.relation is None if isinstance(key, Column) else _EDGE in key
        return column if holds_edges else self._canonical[column]


def _owner(scope: Scope, column: Column) -> tuple[int, ...]:
    route = scope.places[column.node].route
    return (*route, _EDGE) if column.on_edge else route


def _main_type(scope: Scope, column: Column) -> int:
    return compared_as((*scope.types(column), NUMBER)[0])


def _taken(table: Table, rows: Ints) -> Table:
    return {key: column[rows] for key, column in table.items()}


def _expanded(table: Table, low: Ints, high: Ints, columns: Table) -> Table:
    """Repeat each row for its stretch of the new columns. A row whose stretch is empty stays, with -1 in them."""
    sizes = high - low
    is_empty = sizes == 0
    if sizes.max(initial=0) > 1:
        sizes += is_empty
        if sizes.sum() > MAX_ROWS:
            raise KgqaError(f"This query needs more than {MAX_ROWS:,} rows, which is the limit. Narrow it down.")
        rows = np.arange(len(low)).repeat(sizes)
        table, low, is_empty = _taken(table, rows), spans(low, low + sizes), is_empty[rows]
    return table | {key: _taken_or_missing(column, low, is_empty) for key, column in columns.items()}


def _taken_or_missing(nodes: Ints, rows: Ints, is_missing: Bools) -> Ints:
    return np.where(is_missing, MISSING, nodes.take(rows, mode="clip") if len(nodes) else MISSING)


def _aggregate(measure: Column, main_type: int, cells: Cells, groups: Ints, count: int) -> NDArray[Any]:
    """Aggregate cells that are sorted by group. The least and the greatest are nodes, and the others numbers."""
    if measure.aggregate == "count":
        return np.bincount(groups, minlength=count).astype(float)
    numbers = cells.numbers(main_type)
    usable = ~np.isnan(numbers)
    numbers, groups = numbers[usable], groups[usable]
    if count == 1 and len(numbers) and measure.aggregate in ("sum", "mean"):
        total = np.add.reduce(numbers).item()
        return np.array([_rounded(total / len(numbers) if measure.aggregate == "mean" else total)])
    results = np.full(count, MISSING if measure.aggregate in ("least", "greatest") else np.nan)
    if not len(numbers):
        return results
    starts = firsts(groups).nonzero()[0]
    filled = groups[starts]
    sizes = np.bincount(groups)[filled]
    if measure.aggregate in ("least", "greatest"):
        extremes = (np.minimum if measure.aggregate == "least" else np.maximum).reduceat(numbers, starts)
        is_extreme = numbers == extremes.repeat(sizes)
        results[groups[is_extreme]] = cells.values[usable][is_extreme]
        return results
    totals = np.add.reduceat(numbers, starts) / (sizes if measure.aggregate == "mean" else 1)
    results[filled] = list(map(_rounded, totals.tolist()))
    return results


def _rounded(total: float) -> float:
    if not math.isfinite(total):
        raise KgqaError("The sum is too large for a floating-point number.")
    return total if total.is_integer() else float(f"{total:.{_SIGNIFICANT_DIGITS}g}")
