"""Resolves a query against a graph: which nodes its columns can refer to, and what types of value they hold."""

import re
from typing import NamedTuple

import numpy as np

from kgqa.errors import KgqaError
from kgqa.graph.graph import Graph
from kgqa.graph.values import BOOLEAN, DATE, NUMBER, TEXT, THING
from kgqa.query.tree import Column, Constant, Date, Edge, Node, Query

Types = tuple[int, ...]
"""The types that something can have, as indices in `TYPES`, the commonest first."""

_DATE = re.compile(r"-?[0-9]{4}(-[0-9]{2}(-[0-9]{2}([T ][0-9]{2}:[0-9]{2}(:[0-9]{2})?)?)?)?")


class Place(NamedTuple):
    """A node that columns can refer to, with the nodes and edges that lead to it from the root."""

    node: Node
    path: tuple[Edge, ...]
    route: tuple[int, ...]  # the index of each of those edges among its node's conditions


class Scope:
    """The nodes of one query that columns can refer to: those reached by edges that are not counted or negated."""

    def __init__(self, query: Query, graph: Graph) -> None:
        self.graph, self.places = graph, {"": Place(query.root, (), ())}
        self._add(self.places[""])

    def _add(self, place: Place) -> None:
        if place.node.id:
            self.places[place.node.id] = place
        for index, edge in enumerate(place.node.conditions):
            if isinstance(edge, Edge) and not edge.count:
                self._add(Place(edge.node, (*place.path, edge), (*place.route, index)))

    def is_optional(self, node: str) -> bool:
        """Return whether a row may lack the node with this id."""
        return any(edge.optional for edge in self.places[node].path)

    def source_types(self, column: Column) -> Types:
        """Return the types of a column's values before any aggregate is taken."""
        node, path, _ = self.places[column.node]
        if column.relation is None:
            return node_types(self.graph, node, path[-1] if path else None)
        if column.on_edge:
            return self.graph.relation(path[-1].relation).edge_value_types[column.relation]
        return self.graph.relation(column.relation).tail_types

    def types(self, column: Column) -> Types:
        """Return the types of a column's cells. The least or greatest is of numbers or dates, whichever is commoner."""
        if column.aggregate in ("least", "greatest"):
            return tuple(found for found in self.source_types(column) if found in (NUMBER, DATE))[:1]
        return (NUMBER,) if column.aggregate else self.source_types(column)


def node_types(graph: Graph, node: Node, edge: Edge | None) -> Types:
    """Return the types of what a node can match, given the edge that leads to it, or None for a root."""
    if node.names:
        return tuple(dict.fromkeys(graph.entities.types.item(graph.ids[name]) for name in node.names))
    if node.kind is not None:
        if node.kind in graph.things:
            return (THING,)
        return tuple(found for found in graph.relation(node.kind).tail_types if found != THING)
    if edge is None:
        edge = incoming_edge(node)
        return graph.relation(edge.relation).tail_types if edge else (THING,)
    tails = graph.relation(edge.relation).tail_types
    return {"forward": tails, "backward": (THING,), "either": tuple(dict.fromkeys((*tails, THING)))}[edge.direction]


def incoming_edge(node: Node) -> Edge | None:
    """Return the first required edge whose tail is the node. A root with no kind, name or such edge is a thing."""
    for edge in node.conditions:
        if isinstance(edge, Edge) and edge.is_required and edge.direction == "backward":
            return edge
    return None


def compared_as(node_type: int) -> int:
    """Return the type as which a node is compared and sorted. For a thing that is its text."""
    return TEXT if node_type == THING else node_type


def constant_type(constant: Constant) -> int:
    if isinstance(constant, bool):
        return BOOLEAN
    return DATE if isinstance(constant, Date) else TEXT if isinstance(constant, str) else NUMBER


def result_types(query: Query, graph: Graph) -> Types:
    """Return the types in the first column of a query's result."""
    return Scope(query, graph).types(query.columns[0])


def period(date: Date) -> tuple[int, int]:
    """Return the first second of a year, month, day or moment, and the first after it, counted from 1970."""
    try:
        if not _DATE.fullmatch(date.date):
            raise ValueError(date.date)
        start = np.datetime64(date.date)
    except ValueError:
        raise KgqaError(f"'{date.date}' is not a date. Write 1999, 1999-03, 1999-03-04 or 1999-03-04T09:30.") from None
    first, after = np.array([start, start + 1], "datetime64[s]").astype(np.int64).tolist()
    return first, after
