"""The chains of stated edges that join two nodes, found quickly enough to be asked of every error."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from math import prod

import numpy as np

from kgqa.graph.edges import firsts
from kgqa.graph.graph import Chain, Graph
from kgqa.graph.steps import Step
from kgqa.text.words import short_label

_MAX_BRANCHES = 60  # neighbours of a node through which chains of three steps are tried


class Connections:
    """A search from both ends, over sets of neighbours that are made when a node is first met."""

    def __init__(self, graph: Graph) -> None:
        self._graph, edges = graph, graph.edges
        self._rows = edges.start.searchsorted(np.arange(len(graph.entities) + 1))
        self._opposite = [graph.opposite(step) for step in range(graph.num_steps)]
        starts = edges.step[firsts(edges.start) | firsts(edges.step)]
        counts = (np.bincount(steps, minlength=graph.num_steps) for steps in (edges.step, starts))
        self._fan_outs = (next(counts) / np.maximum(next(counts), 1)).tolist()
        self.ends, self._neighbours = cache(self._ends_by_step), cache(self._all_neighbours)

    def chains(self, start: int, end: int, length: int) -> set[Chain]:
        """Find the chains of exactly `length` steps, up to three, that lead from one node to another."""
        if length == 1:
            return {(step,) for step, ends in self.ends(start).items() if end in ends}
        if length == 2:
            return set(self._two_steps(start, end, start))
        if len(self._neighbours(start)) > len(self._neighbours(end)):
            return {self._reversed(chain) for chain in self.chains(end, start, length)}
        if len(self._neighbours(start)) > _MAX_BRANCHES:
            return set()
        return {
            (step, *rest)
            for step, middles in self.ends(start).items()
            for middle in middles - {end}
            for rest in self._two_steps(middle, end, start)
        }

    def fan_out(self, chain: Chain) -> float:
        """Estimate how many nodes a chain reaches from one start."""
        return prod(self._fan_outs[step] for step in chain)

    def _two_steps(self, start: int, end: int, avoided: int) -> Iterator[Chain]:
        if self._neighbours(start).isdisjoint(self._neighbours(end)):
            return
        for step, middles in self.ends(start).items():
            for back, others in self.ends(end).items():
                if not middles.isdisjoint(others) and (avoided not in others or middles & others != {avoided}):
                    yield step, self._opposite[back]

    def _reversed(self, chain: Chain) -> Chain:
        return tuple(self._opposite[step] for step in reversed(chain))

    def _ends_by_step(self, node: int) -> dict[int, frozenset[int]]:
        edges, rows, ends = self._graph.edges, slice(*self._rows[node : node + 2]), defaultdict(list)
        for step, end in zip(edges.step[rows].tolist(), edges.end[rows].tolist(), strict=True):
            ends[step].append(end)
        return {step: frozenset(nodes) for step, nodes in ends.items()}

    def _all_neighbours(self, node: int) -> frozenset[int]:
        return frozenset[int]().union(*self.ends(node).values())


def chain_text(hops: list[tuple[str, bool]]) -> str:
    """Write the relation of each hop, with ~ before one that is walked in reverse: "~language > capital"."""
    return " > ".join("~" * backwards + short_label(relation) for relation, backwards in hops)


def hops_of(graph: Graph, chain: Chain) -> list[tuple[str, bool]]:
    """List the relation of each step, and whether it is walked in reverse."""
    return [(graph.relations[step.relation], step.reversed) for step in map(Step, chain)]
