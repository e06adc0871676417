"""Telling numbers and dates from other nodes, by their type or, in a graph without types, by a sample of names."""

import re

import numpy as np

from kgqa.graph.edges import Ints
from kgqa.graph.graph import Graph
from kgqa.graph.steps import Step
from kgqa.graph.values import DATE, NUMBER
from kgqa.text.phrasing.labels import Meaning, meaning_of

_NUMERIC = re.compile(r"[-+]?[\d.,]+(e[-+]?\d+)?")
_DATE = re.compile(r"(1\d|20)\d\d([-/]\d\d?([-/]\d\d?([T ][\d:.+Z-]+)?)?)?|\d\d?[./]\d\d?[./]\d{4}")
_SAMPLE = 24


def sample(nodes: Ints) -> Ints:
    """Return about two dozen of the nodes, at even steps."""
    return nodes[:: len(nodes) // _SAMPLE + 1]


def sample_names(graph: Graph, nodes: Ints) -> list[str]:
    return [graph.texts[node] for node in sample(nodes).tolist()]


def are_numbers(graph: Graph, nodes: Ints) -> bool:
    typed = (graph.entities.types[sample(nodes)] == NUMBER).all()
    return bool(typed) or all(map(_NUMERIC.fullmatch, sample_names(graph, nodes)))


def are_dates(graph: Graph, nodes: Ints) -> bool:
    """Return whether there are nodes, and they are dates or years."""
    typed = (graph.entities.types[sample(nodes)] == DATE).all()
    return len(nodes) > 0 and (bool(typed) or all(map(_DATE.fullmatch, sample_names(graph, nodes))))


def numeric_kinds(graph: Graph) -> set[int]:
    return {kind for kind in range(len(graph.kinds)) if are_numbers(graph, np.flatnonzero(graph.kind_of == kind))}


def meanings_of(graph: Graph) -> list[Meaning]:
    """Read each relation's label, in the light of whether the relation leads to dates."""
    return [
        meaning_of(label, are_dates(graph, graph.along[Step.of(relation)].end))
        for relation, label in enumerate(graph.relations)
    ]
