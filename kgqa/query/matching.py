"""Finds the nodes of a graph that match a node of a query.

A condition can be evaluated in two directions: `meets` tests given nodes by following their edges, and `_generate`
finds all the nodes that meet it by working back from its far end. Rough estimates of size choose between the two.
Neither ever joins, so the work for one edge of a query is bounded by the size of its relation.
"""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from kgqa.graph.arrays import Bools, distinct_rows
from kgqa.graph.edges import Ints, sorted_set
from kgqa.graph.graph import Graph
from kgqa.graph.relations import Adjacency, Relation
from kgqa.graph.values import NUMBER
from kgqa.query.cells import Cells
from kgqa.query.lookups import look_up
from kgqa.query.scope import incoming_edge, result_types
from kgqa.query.tree import OPPOSITE, AllOf, AnyOf, Column, Compare, Condition, Edge, Node, Not, Query

_FEW_NODES = 100  # testing these costs less than estimating whether to
_MASK_FROM = 200  # a mask over all nodes beats a search if they are fewer than this many times the nodes at hand
_UNKNOWN = float("inf")  # the estimate for a condition whose nodes cannot be generated


class Links(NamedTuple):
    """The edges that lead from some nodes to matching ones."""

    origins: Ints  # indices into the nodes that were given, in rising order
    ends: Ints
    rows: Ints  # of `EdgeValues`, if statements were asked for and the relation has any


class Matcher:
    def __init__(self, graph: Graph, edited: Mapping[str, Relation], run_nested: Callable[[Query], Cells]) -> None:
        self.graph, self._edited, self._run_nested = graph, edited, run_nested
        self._store, self._canonical = graph.entities, graph.entities.canonical
        self._nested: dict[int, tuple[Query, Cells]] = {}

    def relation(self, label: str) -> Relation:
        return self._edited.get(label) or self.graph.relation(label)

    def roots(self, node: Node) -> Ints:
        """Return the nodes that match the root of a query. Of equal values, one stands for all."""
        found = look_up(node, self.graph, self.relation)
        nodes = self._select(node) if found is None else np.array(sorted(found), np.int64)
        if node.names or node.kind is not None or incoming_edge(node):
            return nodes
        return nodes[~self.graph.is_value[nodes]]

    def kept(self, node: Node, nodes: Ints, known: object = None) -> Ints:
        """Return those of the distinct `nodes` that match. They are known to meet `known`, a part of `node`."""
        if node.names and known is not node.names:
            nodes = nodes[self._among(nodes, self._named(node.names))]
        if node.kind is not None and known is not node.kind:
            if node.kind in self.graph.things:
                nodes = nodes[self.graph.kind_mask(node.kind)[nodes]]
            else:
                nodes = nodes[self._among(nodes, self._of_kind(node.kind))]
        if node.excluded:
            nodes = nodes[~self._among(nodes, self._named(node.excluded))]
        for condition in node.conditions:
            if condition is not known and not (isinstance(condition, Edge) and condition.optional):
                nodes = nodes[self.meets(condition, nodes)]
        return nodes

    def meets(self, condition: Condition, nodes: Ints, edge: Edge | None = None) -> Bools:
        """Return whether each node meets a condition. With an `edge`, they are rows of its relation's `EdgeValues`."""
        if isinstance(condition, Not):
            return ~self.meets(condition.condition, nodes, edge)
        if isinstance(condition, AnyOf | AllOf):
            combine = np.logical_or if isinstance(condition, AnyOf) else np.logical_and
            return combine.reduce([self.meets(part, nodes, edge) for part in condition.conditions])
        if isinstance(condition, Compare):
            if edge is not None:
                return self.test(condition, Cells(self._store, self.edge_values(edge, str(condition.subject))[nodes]))
            if condition.subject is None:
                return self.test(condition, Cells(self._store, nodes))
        elif condition.is_required and condition.node.is_unconstrained and not condition.conditions:
            low, high = self.relation(condition.relation).adjacency(condition.direction).bounds(self._canonical[nodes])
            return low < high
        if len(nodes) > _FEW_NODES and self._estimate(condition) < len(nodes) / 4:
            return self._among(nodes, self._generate(condition))
        if isinstance(condition, Compare):
            return self._has_value(condition, nodes)
        of_statements = condition.counts_statements and self.relation(condition.relation).edge_values is not None
        origins, ends, _ = self.links(condition, nodes, of_statements)
        if condition.count is None:
            return _marked(origins, len(nodes))
        may_repeat = condition.conditions or condition.direction == "either"
        if not of_statements and (may_repeat or self.relation(condition.relation).has_equal_tails):
            origins = origins[distinct_rows([origins, self._canonical[ends]])]
        return self.test(condition.count, Cells(self._store, np.bincount(origins, minlength=len(nodes)).astype(float)))

    def links(self, edge: Edge, nodes: Ints, statements: bool = False) -> Links:
        """Follow an edge of the query from distinct `nodes` (-1 has no edges), to the nodes that match its far end."""
        adjacency = self.relation(edge.relation).adjacency(edge.direction, statements or bool(edge.conditions))
        origins, places = self._follow(adjacency, edge, nodes)
        ends, far = adjacency.end[places], edge.node
        if not far.is_unconstrained:
            kept = self._among(ends, self.kept(far, self._distinct(ends)))
            origins, places, ends = origins[kept], places[kept], ends[kept]
        return Links(origins, ends, adjacency.rows[places] if statements else places)

    def edge_values(self, edge: Edge, label: str) -> Ints:
        """Return the value under a label for each row of the relation's `EdgeValues`."""
        edge_values = self.relation(edge.relation).edge_values
        assert edge_values is not None
        return edge_values.columns[label]

    def test(self, test: Compare, cells: Cells, column: Callable[[Column], tuple[Cells, int]] | None = None) -> Bools:
        """Compare each cell. `column` gives the cells of another column of the same rows, and their main type."""
        name = test.operator
        if name in ("present", "absent"):
            return cells.present() == (name == "present")
        passes = cells.present() if name == "unequal" else None
        sides = (("at_least", test.value), ("at_most", test.upper)) if name == "between" else ((name, test.value),)
        for operator, operand in sides:
            positive = operator.removeprefix("un")
            if isinstance(operand, Query):
                result = self._against_query(positive, cells, operand)
            elif isinstance(operand, Column):
                assert column is not None
                other, main = column(operand)
                result = (
                    cells.equals(other)
                    if positive == "equal"
                    else cells.compare_numbers(positive, main, other.numbers(main))
                )
                result |= (name == "unequal") & ~other.present()
            else:
                assert operand is not None
                result = cells.compare(positive, operand)
            result = ~result if name == "unequal" else result
            passes = result if passes is None else passes & result
        assert passes is not None
        return passes

    def _against_query(self, operator: str, cells: Cells, query: Query) -> Bools:
        """Equal means equal to any result of the query; the other operators must hold against all of them."""
        if id(query) not in self._nested:  # by identity, because the queries for 1 and for true are equal as data
            self._nested[id(query)] = query, self._run_nested(query)
        results = self._nested[id(query)][1]
        if operator == "equal":
            return cells.among(results)
        main = (*result_types(query, self.graph), NUMBER)[0]
        extreme = np.fmax if operator in ("greater", "at_least") else np.fmin
        return cells.compare_numbers(operator, main, extreme.reduce(results.numbers(main), initial=np.nan))

    def _has_value(self, test: Compare, nodes: Ints) -> Bools:
        adjacency = self.relation(str(test.subject)).adjacency("forward")
        if test.operator in ("present", "absent"):
            low, high = adjacency.bounds(nodes)
            return (low < high) == (test.operator == "present")
        if adjacency.only_ends is not None:
            return self._test_values(test, adjacency.only_ends[nodes])
        origins, places = adjacency.find(nodes)
        passes = self._test_values(test, adjacency.end[places])
        if test.operator == "unequal":
            return _marked(origins, len(nodes)) & ~_marked(origins[~passes], len(nodes))
        return _marked(origins[passes], len(nodes))

    def _test_values(self, test: Compare, values: Ints) -> Bools:
        if isinstance(test.value, str):  # texts cost more to compare than to tell apart
            distinct = sorted_set(values)
            return self._among(values, distinct[self.test(test, Cells(self._store, distinct))])
        return self.test(test, Cells(self._store, values))

    def _follow(self, adjacency: Adjacency, edge: Edge, nodes: Ints) -> tuple[Ints, Ints]:
        origins, places = adjacency.find(self._canonical[nodes])
        for condition in edge.conditions:
            kept = self.meets(condition, adjacency.rows[places], edge)
            origins, places = origins[kept], places[kept]
        return origins, places

    def _select(self, node: Node) -> Ints:
        """Return the nodes that match, starting from whichever of its names, kind and conditions gives the fewest."""
        source: object
        if node.names:
            source, candidates = node.names, self._named(node.names)
        else:
            estimates = list(map(self._estimate, node.conditions))
            least = min(estimates, default=_UNKNOWN)
            if node.kind is not None and self._kind_size(node.kind) <= least:
                source, candidates = node.kind, self._of_kind(node.kind)
            elif least < _UNKNOWN:
                source = condition = node.conditions[estimates.index(least)]
                candidates = self._generate(condition)
            else:
                source, candidates = None, np.flatnonzero(~self.graph.is_value)
        return self.kept(node, candidates, source)

    def _generate(self, condition: Condition) -> Ints:
        """Return all the nodes that meet a condition whose estimate is known."""
        if isinstance(condition, AnyOf):
            return self._distinct(np.concatenate([self._generate(part) for part in condition.conditions]))
        if isinstance(condition, Compare):
            adjacency = self.relation(str(condition.subject)).adjacency("backward")
            if condition.operator == "equal" and isinstance(condition.value, str):
                values = np.array(self.graph.written_as(condition.value), np.int64)
            else:
                values = adjacency.distinct_starts
                values = values[self.test(condition, Cells(self._store, values))]
            return sorted_set(adjacency.end[adjacency.find(self._canonical[values])[1]])
        assert isinstance(condition, Edge)
        relation, far = self.relation(condition.relation), condition.node
        adjacency = relation.adjacency(OPPOSITE[condition.direction], bool(condition.conditions))
        if far.names or self._estimate_node(far) < len(adjacency.distinct_starts):
            starts = self._select(far)
        else:
            starts = self.kept(far, adjacency.distinct_starts)
        ends = adjacency.end[self._follow(adjacency, condition, starts)[1]]
        return sorted_set(ends) if adjacency.has_canonical_ends else self._distinct(ends)

    def _estimate(self, condition: Condition) -> float:
        """Guess how many nodes meet a condition."""
        if isinstance(condition, Edge) and condition.is_required:
            relation = self.relation(condition.relation)
            adjacency = relation.adjacency(OPPOSITE[condition.direction])
            return len(adjacency.end) * min(
                1, self._estimate_node(condition.node) / (len(adjacency.distinct_starts) or 1)
            )
        if (
            isinstance(condition, Compare)
            and condition.subject is not None
            and condition.operator not in ("unequal", "absent")
        ):
            adjacency = self.relation(str(condition.subject)).adjacency("backward")
            different = len(adjacency.distinct_starts) or 1
            return len(adjacency.end) / (different if condition.operator == "equal" else 2) + different / 8
        return sum(map(self._estimate, condition.conditions)) if isinstance(condition, AnyOf) else _UNKNOWN

    def _estimate_node(self, node: Node) -> float:
        if node.names:
            return len(node.names)
        size = _UNKNOWN if node.kind is None else self._kind_size(node.kind)
        return min([size, *map(self._estimate, node.conditions)])

    def _kind_size(self, kind: str) -> int:
        things = self.graph.things.get(kind)
        return len(self.relation(kind).adjacency("backward").distinct_starts if things is None else things)

    def _of_kind(self, kind: str) -> Ints:
        if kind in self.graph.things:
            return self.graph.things[kind]
        tails = self.relation(kind).adjacency("backward").distinct_starts
        return tails[self.graph.is_value[tails]]

    def _named(self, names: tuple[str, ...]) -> Ints:
        return self._distinct(np.array([self.graph.ids[name] for name in names]))

    def _distinct(self, nodes: Ints) -> Ints:
        return nodes if len(nodes) < 2 else nodes[distinct_rows([self._canonical[nodes]])]

    def _among(self, nodes: Ints, others: Ints) -> Bools:
        keys, wanted = self._canonical[nodes], self._canonical[others]
        if len(wanted) < 2:
            return keys == (wanted[0] if len(wanted) else -2)
        if len(self._canonical) < _MASK_FROM * (len(keys) + len(wanted)):
            return _marked(wanted, len(self._canonical))[keys]
        wanted.sort()
        return wanted.take(wanted.searchsorted(keys), mode="clip") == keys


def _marked(rows: Ints, size: int) -> Bools:
    marks = np.zeros(size, bool)
    marks[rows] = True
    return marks
