"""Walkable edges, sorted so that a frontier's edges are found without looking at the rest."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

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
        """All the edges of `parts`, sorted. An edge that several have is taken from the first."""
        if len(parts) == 1:
            return parts[0]
        return Edges(*map(np.concatenate, zip(*(part.columns for part in parts), strict=True))).distinct()

    @property
    def columns(self) -> tuple[NDArray[Any], ...]:
        return self.start, self.step, self.end, self.confidence, self.source, self.order

    def __len__(self) -> int:
        return len(self.start)

    def __getitem__(self, rows: NDArray[Any]) -> "Edges":
        return Edges(*(column[rows] for column in self.columns))

    @cached_property
    def _keys(self) -> Ints:
        return self.start << _STEP_BITS | self.step

    def distinct(self) -> "Edges":
        """Sort by start, step and end, and keep the first of equal rows."""
        rows = np.lexsort((self.end, self._keys))
        first = np.ones(len(rows), bool)
        first[1:] = (np.diff(self._keys[rows]) != 0) | (np.diff(self.end[rows]) != 0)
        return self[rows[first]]

    def leaving(self, nodes: Ints, steps: Ints | None = None) -> "Edges":
        """The edges that start at one of `nodes` and take one of `steps`, or any step."""
        if steps is None:
            return self[spans(self.start.searchsorted(nodes), self.start.searchsorted(nodes, "right"))]
        wanted = (nodes[:, None] << _STEP_BITS | steps).ravel()
        return self[spans(self._keys.searchsorted(wanted), self._keys.searchsorted(wanted, "right"))]


def spans(low: Ints, high: Ints) -> Ints:
    """The concatenation of `range(low[i], high[i])` for every i."""
    sizes = high - low
    return np.arange(sizes.sum()) + np.repeat(high - sizes.cumsum(), sizes)
