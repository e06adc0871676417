"""What a graph holds, in outline: its kinds, the links between them, and the values that they have."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from kgqa.graph.edges import Ints, sorted_set
from kgqa.graph.graph import Graph
from kgqa.graph.values import TEXT, TYPES, NodeType

MIN_REPEATS = 1.25  # texts are a category when each is used this often on average


class Link(NamedTuple):
    """The edges of one relation from things of one main kind to things of another."""

    head: str
    relation: str
    tail: str
    edges: int


class Attribute(NamedTuple):
    """The values of one type that things of one main kind have under one relation."""

    kind: str
    relation: str
    type: NodeType
    edges: int
    distinct: int
    is_category: bool  # whether they are texts that repeat, as colours and departments do


class EdgeAttribute(NamedTuple):
    """The values of one type that the edges of one relation have under one label."""

    relation: str
    label: str
    type: NodeType
    edges: int
    distinct: int
    is_category: bool


@dataclass(frozen=True)
class Schema:
    kinds: dict[str, int]  # how many things have each kind, main or not; the commonest first
    links: tuple[Link, ...]
    attributes: tuple[Attribute, ...]
    edge_attributes: tuple[EdgeAttribute, ...]

    @classmethod
    def of(cls, graph: Graph) -> Self:
        """Count what the graph holds. This passes over every triple, so keep the result."""
        kinds = {kind: len(nodes) for kind, nodes in sorted(graph.things.items(), key=lambda item: -len(item[1]))}
        return cls(kinds, _links(graph), _attributes(graph), _edge_attributes(graph))

    @cached_property
    def categories(self) -> tuple[str, ...]:
        """The relations whose values are repeated texts, which a question can name, list and count like things."""
        return tuple(sorted({attribute.relation for attribute in self.attributes if attribute.is_category}))


def _links(graph: Graph) -> tuple[Link, ...]:
    head, relation, tail = graph.triples[~graph.is_value[graph.triples[:, 2]], :3].T
    shape = (len(graph.kinds), len(graph.relations), len(graph.kinds))
    codes = (graph.kind_of[head] * shape[1] + relation) * shape[2] + graph.kind_of[tail]
    codes, counts = np.unique(codes, return_counts=True)
    rows = zip(*np.unravel_index(codes, shape), counts.tolist(), strict=True) if len(codes) else ()
    return tuple(Link(graph.kinds[h], graph.relations[r], graph.kinds[t], count) for h, r, t, count in rows)


def _attributes(graph: Graph) -> tuple[Attribute, ...]:
    head, relation, tail = graph.triples[graph.is_value[graph.triples[:, 2]], :3].T
    count = len(graph.relations)
    return tuple(
        Attribute(graph.kinds[group // count], graph.relations[group % count], *summary)
        for group, summary in _summaries(graph, graph.kind_of[head] * count + relation, tail)
    )


def _edge_attributes(graph: Graph) -> tuple[EdgeAttribute, ...]:
    return tuple(
        EdgeAttribute(graph.relations[relation], label, *summary)
        for relation, edge_values in graph.edge_values.items()
        for label, column in edge_values.columns.items()
        for _, summary in _summaries(graph, np.zeros(np.count_nonzero(column >= 0), np.int64), column[column >= 0])
    )


def _summaries(graph: Graph, groups: Ints, nodes: Ints) -> list[tuple[int, tuple[NodeType, int, int, bool]]]:
    """For each group and type of node, give the type, the uses, the distinct nodes and whether they are a category."""
    typed = groups * len(TYPES) + graph.entities.types[nodes]
    codes, uses = np.unique(typed, return_counts=True)
    size = max(len(graph.entities), 1)
    distinct = np.unique(sorted_set(typed * size + nodes) // size, return_counts=True)[1]
    summaries = []
    for code, used, different in zip(codes.tolist(), uses.tolist(), distinct.tolist(), strict=True):
        group, node_type = divmod(code, len(TYPES))
        is_category = node_type == TEXT and used >= MIN_REPEATS * different
        summaries.append((group, (TYPES[node_type], used, different, is_category)))
    return summaries
