"""Checks that a query is well formed and fits a graph, and says what is wrong where it does not."""

import sys
from collections.abc import Collection
from typing import get_args

from rapidfuzz import process, utils

from kgqa.errors import KgqaError
from kgqa.graph.graph import Graph
from kgqa.graph.values import BOOLEAN, DATE, NUMBER, TEXT, THING
from kgqa.query.scope import Scope, Types, compared_as, constant_type, node_types, period, result_types
from kgqa.query.tree import (
    Aggregate,
    Column,
    Compare,
    Condition,
    Date,
    Direction,
    Edge,
    Node,
    Not,
    Operand,
    Query,
)

MAX_PARTS = 100  # nodes, conditions and columns, with those of nested queries
MAX_NESTING = 2  # a query within a query within the outermost one
MAX_ROW_NUMBER = 10**9  # for a limit or an offset

_ORDERED = (NUMBER, DATE, TEXT)
_OPERAND_TYPES: dict[str, Types] = {
    **dict.fromkeys(("equal", "unequal"), (*_ORDERED, BOOLEAN)),
    **dict.fromkeys(("less", "at_most", "greater", "at_least", "between"), _ORDERED),
    **dict.fromkeys(("contains", "starts_with", "ends_with"), (TEXT,)),
    "in_month": (NUMBER,),
    "present": (),
    "absent": (),
}
_PLURALS = {THING: "things", NUMBER: "numbers", DATE: "dates", BOOLEAN: "yes or no", TEXT: "text"}
_AGGREGATES, _DIRECTIONS = get_args(Aggregate), get_args(Direction)


def validate(query: Query, graph: Graph) -> None:
    """Raise `KgqaError` unless the query can be run on the graph."""
    _Validator(graph).query(query, 0)


class _Validator:
    def __init__(self, graph: Graph) -> None:
        self._graph, self._parts = graph, 0
        self._ids: set[str] = set()  # of the query being checked
        self._nesting = 0

    def query(self, query: Query, nesting: int) -> None:
        if nesting > MAX_NESTING:
            raise KgqaError(f"Queries can be nested {MAX_NESTING} deep at most.")
        outer, self._ids, self._nesting = (self._ids, self._nesting), set(), nesting
        if not query.columns:
            raise KgqaError("A query needs at least one column.")
        if nesting and (len(query.columns) > 1 or query.yes_or_no):
            raise KgqaError("A query that is compared with must have one column, and cannot be a yes or no.")
        if not (0 <= query.offset <= MAX_ROW_NUMBER and (query.limit is None or 1 <= query.limit <= MAX_ROW_NUMBER)):
            raise KgqaError(f"A limit is from 1, and an offset from 0, to {MAX_ROW_NUMBER:,}.")
        if query.is_cut and not query.order:
            raise KgqaError("A limit or an offset needs an order, which says which rows come first.")
        self._node(query.root, None, reachable=True)
        scope = Scope(query, self._graph)
        for column in query.all_columns:
            self._column(column, scope)
        for test in query.having:
            if not isinstance(test.subject, Column):
                raise KgqaError("The subject of a condition in `having` must be a column.")
            self._comparison(test, scope.types(test.subject), "The column", scope)
        self._ids, self._nesting = outer

    def _count_part(self) -> None:
        self._parts += 1
        if self._parts > MAX_PARTS:
            raise KgqaError(f"A query can have {MAX_PARTS} nodes, conditions and columns at most.")

    def _node(self, node: Node, edge: Edge | None, reachable: bool) -> None:
        graph = self._graph
        self._count_part()
        for name in (*node.names, *node.excluded):
            if name not in graph.ids:
                raise KgqaError(f"The graph has nothing named '{name}'.")
        if node.kind is not None and node.kind not in graph.things and not self._has_values(node.kind):
            raise _unknown(node.kind, "a kind in this graph", graph.things)
        if node.id in self._ids:
            raise KgqaError(f"Two nodes have the id '{node.id}'.")
        if node.id:
            self._ids.add(node.id)
        for condition in node.conditions:
            if isinstance(condition, Edge):
                self._relation(condition.relation)
        for condition in node.conditions:
            self._condition(condition, node, edge, reachable)

    def _condition(self, condition: Condition, node: Node | None, edge: Edge | None, reachable: bool) -> None:
        """Check a condition on `node`, to which `edge` leads; or, if there is no node, on the values on `edge`."""
        self._count_part()
        if isinstance(condition, Edge):
            if node is None:
                raise KgqaError("The conditions on an edge can only compare the values on it.")
            self._edge(condition, reachable)
        elif isinstance(condition, Compare):
            subject = condition.subject
            if isinstance(subject, Column):
                raise KgqaError("A column can be compared only in `having`.")
            if node is None:
                self._comparison(condition, self._edge_value(edge, subject), f"'{subject}'")
            elif subject is None:
                self._comparison(condition, node_types(self._graph, node, edge), "The node")
            else:
                self._comparison(condition, self._relation(subject), f"'{subject}'")
        else:
            inner = (condition.condition,) if isinstance(condition, Not) else condition.conditions
            if not inner:
                raise KgqaError("`AnyOf` and `AllOf` need at least one condition.")
            for part in inner:
                self._condition(part, node, edge, reachable=False)

    def _edge(self, edge: Edge, reachable: bool) -> None:
        self._relation(edge.relation)
        if edge.direction not in _DIRECTIONS:
            raise _unknown(edge.direction, "a direction", _DIRECTIONS)
        if edge.optional and (edge.count or not reachable):
            raise KgqaError("An optional edge cannot be counted, or stand inside a count, `Not`, `AnyOf` or `AllOf`.")
        if edge.counts_statements and (edge.count is None or edge.direction == "either"):
            raise KgqaError("Statements can be counted only along a counted edge that leads forward or backward.")
        if edge.count:
            if edge.count.subject is not None or edge.count.operator in ("present", "absent"):
                raise KgqaError("The count of an edge is compared with a number, and has None as its subject.")
            self._comparison(edge.count, (NUMBER,), "A count")
        for condition in edge.conditions:
            self._condition(condition, None, edge, reachable=False)
        self._node(edge.node, edge, reachable and not edge.count)

    def _has_values(self, label: str) -> bool:
        return label in self._graph.relation_ids and self._graph.relation(label).tail_types not in ((), (THING,))

    def _relation(self, label: str) -> Types:
        if label not in self._graph.relation_ids:
            raise _unknown(label, "a relation of this graph", self._graph.relations)
        return self._graph.relation(label).tail_types

    def _edge_value(self, edge: Edge | None, label: str | None) -> Types:
        _require_direction(edge)
        assert edge is not None
        types = self._graph.relation(edge.relation).edge_value_types
        if label not in types:
            raise _unknown(str(label), f"a value on the edges of '{edge.relation}'", types)
        return types[label]

    def _column(self, column: Column, scope: Scope) -> None:
        self._count_part()
        if column.node not in scope.places:
            if column.node in self._ids:
                raise KgqaError(
                    f"The node '{column.node}' is counted, negated or an alternative, so it has no columns."
                )
            raise KgqaError(f"No node has the id '{column.node}'.")
        if column.aggregate not in (None, *_AGGREGATES):
            raise _unknown(str(column.aggregate), "an aggregate", _AGGREGATES)
        if column.on_edge:
            edge = (None, *scope.places[column.node].path)[-1]
            _require_direction(edge)
            if column.relation is not None:
                self._edge_value(edge, column.relation)
            elif column.aggregate != "count":
                raise KgqaError("Edges themselves can only be counted. Name one of the values on them.")
        elif column.relation is not None:
            self._relation(column.relation)
        if column.aggregate not in (None, "count"):
            held = scope.source_types(column)
            if NUMBER not in held and (column.aggregate in ("sum", "mean") or DATE not in held):
                what = "The node" if column.relation is None else f"'{column.relation}'"
                raise KgqaError(f"{what} holds {_listed(held)}, so it has no {column.aggregate}.")

    def _comparison(self, test: Compare, held: Types, what: str, scope: Scope | None = None) -> None:
        if test.operator not in _OPERAND_TYPES:
            raise _unknown(test.operator, "an operator", _OPERAND_TYPES)
        wanted = 2 if test.operator == "between" else 1 if _OPERAND_TYPES[test.operator] else 0
        if (test.value is not None, test.upper is not None) != (wanted > 0, wanted > 1):
            raise KgqaError(f"'{test.operator}' takes {('no value', 'one value', 'a value and an upper one')[wanted]}.")
        if test.operator == "in_month":
            if DATE not in held or isinstance(test.value, bool) or test.value not in range(1, 13):
                raise KgqaError("'in_month' compares dates with the number of a month, from 1 to 12.")
            return
        for operand in (test.value, test.upper):
            if operand is None:
                continue
            given = self._operand(operand, test.operator, scope)
            if not {*map(compared_as, given)} & {*map(compared_as, held)}:
                raise KgqaError(f"{what} holds {_listed(held)}, and cannot be compared with {_listed(given)}.")

    def _operand(self, operand: Operand, operator: str, scope: Scope | None) -> Types:
        """Check the other side of a comparison, and return its types."""
        allowed = _OPERAND_TYPES[operator]
        if isinstance(operand, Query | Column):
            if isinstance(operand, Query):
                self.query(operand, self._nesting + 1)
                given = result_types(operand, self._graph)
            elif scope:
                given = scope.types(operand)
            else:
                raise KgqaError("A column can be compared with only in `having`.")
            if operator in ("equal", "unequal"):
                return given
            given, allowed = given[:1], tuple({NUMBER, DATE}.intersection(allowed))
        else:
            given = (constant_type(operand),)
            if isinstance(operand, Date):
                period(operand)
            elif isinstance(operand, str):
                if operand.encode(errors="replace").decode() != operand:
                    raise KgqaError("A text in a query is not valid Unicode.")
            elif not abs(operand) <= sys.float_info.max:
                raise KgqaError("A number in a query must be finite.")
        if not given or given[0] not in allowed:
            raise KgqaError(f"'{operator}' cannot compare with {_listed(given)} here.")
        return given


def _require_direction(edge: Edge | None) -> None:
    if edge is None or edge.direction == "either":
        raise KgqaError("Values on edges and counts of edges need an edge that leads forward or backward to the node.")


def _listed(types: Types) -> str:
    return " and ".join(_PLURALS[found] for found in types) or "nothing"


def _unknown(name: str, what: str, known: Collection[str]) -> KgqaError:
    nearest = [match for match, _, _ in process.extract(name[:200], list(known), processor=utils.default_process)]
    return KgqaError(f"'{name}' is not {what}." + (f" The nearest are: {', '.join(nearest)}." if nearest else ""))
