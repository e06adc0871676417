"""Walkable edges, sorted so that a frontier's edges are found without looking at the rest."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from kgqa.graph.steps import are_reversed, relations_of

Ints = NDArray[np.int64]
Floats = NDArray[np.float32]

Source = Literal["stated", "learned", "predicted", "added"]
SOURCES: tuple[Source, ...] = ("stated", "learned", "predicted", "added")
STATED, LEARNED, PREDICTED, ADDED = range(4)

_STEP_BITS = 24


@dataclass(frozen=True, eq=False)
class Edges:
    """Parallel arrays, one row for each direction of each triple."""

    start: Ints
    step: Ints
    end: Ints
    confidence: Floats
    source: Ints  # an index into SOURCES
    order: Ints

    @staticmethod
    def join(parts: list["Edges"]) -> "Edges":
        """Return all the edges of `parts`, sorted. An edge that several have is taken from the first."""
        return Edges.concatenate(parts).distinct()

    @staticmethod
    def concatenate(parts: list["Edges"]) -> "Edges":
        return Edges(*map(np.concatenate, zip(*(part.columns for part in parts), strict=True)))

    @property
    def columns(self) -> tuple[NDArray[Any], ...]:
        return self.start, self.step, self.end, self.confidence, self.source, self.order

    def stacked(self) -> Ints:
        """Return start, step and end as one [3, edges] array."""
        return np.stack([self.start, self.step, self.end])

    def __len__(self) -> int:
        return len(self.start)

    def __getitem__(self, rows: NDArray[Any] | slice) -> "Edges":
        return Edges(*(column[rows] for column in self.columns))

    @cached_property
    def _keys(self) -> Ints:
        return self.start << _STEP_BITS | self.step

    def distinct(self) -> "Edges":
        """Sort by start, step and end, and keep the first of equal rows."""
        rows = np.lexsort((self.end, self._keys))
        return self[rows[firsts(self._keys[rows]) | firsts(self.end[rows])]]

    def find(self, nodes: Ints, steps: Ints | None = None) -> tuple[Ints, "Edges"]:
        """Find the edges that start at `nodes[i]` and take `steps[i]`, or any step. Return each one's i, and them."""
        low, high = self.bounds(nodes, steps)
        return np.arange(len(nodes)).repeat(high - low), self[spans(low, high)]

    def bounds(self, nodes: Ints, steps: Ints | None = None) -> tuple[Ints, Ints]:
        """Return the first row that `find` gives for each node, and the row after its last."""
        index, wanted = (self.start, nodes) if steps is None else (self._keys, nodes << _STEP_BITS | steps)
        return index.searchsorted(wanted), index.searchsorted(wanted, "right")

    def count(self, nodes: Ints, steps: Ints | None = None) -> Ints:
        low, high = self.bounds(nodes, steps)
        return high - low

    def leaving(self, nodes: Ints, steps: Ints | None = None) -> "Edges":
        """Return the edges that start at one of `nodes` and take one of `steps`, or any step."""
        if steps is None:
            return self.find(nodes)[1]
        return self.find(nodes.repeat(len(steps)), np.tile(steps, len(nodes)))[1]


@dataclass(frozen=True, eq=False)
class EdgeValues:
    """The values on the edges of one relation, such as a quantity or a role, with a row for each time it was stated.

    Every triple of the relation has at least one row. A customer who bought a product twice has one triple and two
    rows. The rows are sorted by head and then by tail.
    """

    head: Ints
    tail: Ints
    columns: Mapping[str, Ints]  # by label, the node that is each row's value, or -1


def as_triples(start: Ints, step: Ints | int, end: Ints) -> Ints:
    """Turn walked edges into [edges, 4] triples of head, relation, tail and an order of 0."""
    steps = np.broadcast_to(step, len(start))
    head, tail = np.where(are_reversed(steps), [end, start], [start, end])
    return np.stack([head, relations_of(steps), tail, np.zeros_like(head)], 1)


def firsts(values: Ints) -> NDArray[np.bool_]:
    """Return a mask that is true where each run of equal values begins."""
    first = np.empty(len(values), bool)
    first[:1] = True
    np.not_equal(values[1:], values[:-1], out=first[1:])
    return first


def sorted_set(values: Ints) -> Ints:
    """Return the distinct values, sorted. On a large array this is many times faster than `np.unique`."""
    ordered = np.sort(values)
    return ordered[firsts(ordered)]


def incidence(rows: Sequence[Sequence[int]], width: int) -> csr_array:
    """Return a sparse matrix in which row i is true at the columns that `rows[i]` lists."""
    columns = np.fromiter(chain.from_iterable(rows), np.int64)
    return csr_array((np.ones(len(columns), bool), columns, np.cumsum([0, *map(len, rows)])), (len(rows), width))


def spans(low: Ints, high: Ints) -> Ints:
    """Return the concatenation of `range(low[i], high[i])` for every i."""
    sizes = high - low
    places = (high - sizes.cumsum()).repeat(sizes)
    return places + np.arange(len(places))
