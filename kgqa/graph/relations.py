"""The stated edges of one relation, indexed from both ends. Queries run on these."""

from bisect import bisect_left, bisect_right
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from kgqa.graph.edges import EdgeValues, Ints, firsts, sorted_set, spans
from kgqa.graph.nodes import Nodes

_OFFSETS_FROM = 1 / 16  # edges per node of the graph; a sparser relation is searched instead, which saves memory


class Adjacency:
    """Edges sorted by their start. Equal values share their edges, as `Nodes.canonical` defines."""

    def __init__(self, nodes: Nodes, start: Ints, end: Ints) -> None:
        self._canonical, keys = nodes.canonical, nodes.canonical[start]
        self.rows = keys.argsort(kind="stable")  # the place of each edge in the arrays that were given
        self.keys, self.start, self.end = keys[self.rows], start[self.rows], end[self.rows]
        self._offsets = None
        if len(keys) >= _OFFSETS_FROM * len(nodes):
            self._offsets = np.concatenate([[0], np.bincount(keys, minlength=len(nodes)).cumsum(), [0]])

    @cached_property
    def distinct_starts(self) -> Ints:
        """The nodes that have an edge."""
        return self.start[firsts(self.keys)]

    @cached_property
    def has_canonical_ends(self) -> bool:
        """Whether the ends can be compared as they are. That is so for things and texts."""
        return bool((self._canonical[self.end] == self.end).all())

    @cached_property
    def only_ends(self) -> Ints | None:
        """The end of each canonical node's one edge, or -1. It is None if a node has two, or if few have any."""
        if self._offsets is None or len(self.distinct_starts) < len(self.end):
            return None
        ends = np.full(len(self._canonical), -1)
        ends[self.keys] = self.end
        return ends

    def _stretch(self, key: int) -> tuple[int, int]:
        if self._offsets is None:
            low = bisect_left(keys := self.keys.data, key)
            return low, bisect_right(keys, key, low)
        return self._offsets.item(key), self._offsets.item(key + 1)

    def neighbours(self, key: int) -> memoryview:
        """Return the ends of one canonical node's edges, as Python's integers."""
        low, high = self._stretch(key)
        return self._end_view[low:high]

    @cached_property
    def _end_view(self) -> memoryview:
        return self.end.data

    def bounds(self, keys: Ints) -> tuple[Ints, Ints]:
        """For each canonical node, return where its edges begin and where they end. The node -1 has none."""
        if self._offsets is None:
            return self.keys.searchsorted(keys), self.keys.searchsorted(keys, "right")
        return self._offsets[keys], self._offsets[keys + 1]

    def find(self, keys: Ints) -> tuple[Ints, Ints]:
        """Return the edges of some canonical nodes: for each, the index of its node in `keys`, and its own place."""
        if len(keys) == 1:
            places = np.arange(*self._stretch(keys.item()))
            return np.zeros(len(places), np.int64), places
        low, high = self.bounds(keys)
        return np.arange(len(keys)).repeat(high - low), spans(low, high)


class Relation:
    """The triples of one relation, and the values on them."""

    def __init__(self, nodes: Nodes, head: Ints, tail: Ints, edge_values: EdgeValues | None = None) -> None:
        self._nodes, self.head, self.tail, self.edge_values = nodes, head, tail, edge_values
        self._adjacencies: dict[tuple[str, bool], Adjacency] = {}

    def adjacency(self, direction: str, statements: bool = False) -> Adjacency:
        """Index the edges "forward", "backward" or in "either" direction.

        With `statements`, there is an edge for each row of `edge_values`, and `Adjacency.rows` are those rows.
        """
        if (direction, statements) not in self._adjacencies:
            rows = self.edge_values if statements and self.edge_values else self
            start, end = (rows.tail, rows.head) if direction == "backward" else (rows.head, rows.tail)
            if direction == "either":
                start, end = np.concatenate([start, end]), np.concatenate([end, start])
            self._adjacencies[direction, statements] = Adjacency(self._nodes, start, end)
        return self._adjacencies[direction, statements]

    @cached_property
    def tail_types(self) -> tuple[int, ...]:
        """The types of the tails, as indices in `TYPES`, the commonest first."""
        return commonest_first(self._nodes.types[self.tail])

    @cached_property
    def has_equal_tails(self) -> bool:
        """Whether two of the tails are one value written in two ways, as 15% and 0.15 are."""
        tails = sorted_set(self.tail)
        return len(sorted_set(self._nodes.canonical[tails])) < len(tails)

    @cached_property
    def end_kinds(self) -> tuple[list[str], list[str]]:
        """The main kinds of the heads and those of the tails, each with the commonest first."""
        codes, kinds = self._nodes.main_kinds
        heads, tails = ([kinds[kind] for kind in commonest_first(codes[end])] for end in (self.head, self.tail))
        return heads, tails

    @cached_property
    def edge_value_types(self) -> dict[str, tuple[int, ...]]:
        """By label, the types of the values on the edges, the commonest first."""
        columns = self.edge_values.columns if self.edge_values else {}
        return {label: commonest_first(self._nodes.types[nodes[nodes >= 0]]) for label, nodes in columns.items()}

    def edited(self, cut: Ints, added: Ints) -> "Relation":
        """Return the relation without the `cut` and with the `added` edges, each a [2, edges] array of head and tail.

        An edge that is both cut and added is cut. An added edge has no values.
        """
        size = len(self._nodes)
        stated, removed = self.head * size + self.tail, cut[0] * size + cut[1]
        new = np.unique(added[0] * size + added[1])
        new = new[~np.isin(new, stated) & ~np.isin(new, removed)]

        def ends(codes: Ints) -> tuple[Ints, Ints]:
            return divmod(np.concatenate([codes[~np.isin(codes, removed)], new]), size)

        if not (old := self.edge_values):
            return Relation(self._nodes, *ends(stated))
        rows = old.head * size + old.tail
        kept, blank = ~np.isin(rows, removed), np.full(len(new), -1)
        columns = {label: np.concatenate([column[kept], blank]) for label, column in old.columns.items()}
        return Relation(self._nodes, *ends(stated), EdgeValues(*ends(rows), columns))


def commonest_first(codes: NDArray[np.integer]) -> tuple[int, ...]:
    """Return the distinct codes in order of how often they occur."""
    counts = np.bincount(codes)
    return tuple(np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)].tolist())
