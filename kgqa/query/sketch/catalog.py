"""A schema as the reader sees it: kinds, the links between them, and their fields."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import Literal, NamedTuple

FieldType = Literal["number", "date", "boolean", "text"]
MAX_IMPLIED = 3  # links in a path that is left unsaid


class Field(NamedTuple):
    """The values that things of one kind have under one label."""

    kind: str
    label: str
    type: FieldType
    values: tuple[str, ...] = ()  # all of them if the field is a category, such as a colour, and otherwise none


class Link(NamedTuple):
    """The edges of one relation from things of one kind to things of another, or of the same."""

    head: str
    label: str
    tail: str
    many: bool = False  # whether a head often has several tails
    symmetric: bool = False


class Hop(NamedTuple):
    """A link, with the direction in which it is followed."""

    link: Link
    reversed: bool = False

    @property
    def start(self) -> str:
        return self.link.tail if self.reversed else self.link.head

    @property
    def end(self) -> str:
        return self.link.head if self.reversed else self.link.tail

    @property
    def leads_to_one(self) -> bool:
        return not (self.reversed or self.link.many or self.link.symmetric)

    @property
    def opposite(self) -> "Hop":
        return self if self.link.symmetric else Hop(self.link, not self.reversed)


Path = tuple[Hop, ...]


@dataclass(frozen=True, eq=False)
class Catalog:
    """Edges that have values appear twice: as a link, and as a kind of their own with a link to each of their ends.

    The reader thus treats an enrolment with a grade alike, whether the graph stores it as a thing or as an edge.
    """

    kinds: tuple[str, ...]
    links: tuple[Link, ...]
    fields: tuple[Field, ...]
    edge_kinds: Mapping[str, Link] = field(default_factory=dict)  # for each kind that stands for edges, their link

    @cached_property
    def hops_from(self) -> Mapping[str, list[Hop]]:
        found = defaultdict(list)
        for link in self.links:
            for hop in dict.fromkeys((Hop(link), Hop(link).opposite)):
                found[hop.start].append(hop)
        return {kind: found[kind] for kind in self.kinds}

    @cached_property
    def fields_of(self) -> Mapping[str, list[Field]]:
        found = defaultdict(list)
        for each in self.fields:
            found[each.kind].append(each)
        return {kind: found[kind] for kind in self.kinds}

    def implied_paths(self, start: str) -> Mapping[str, Path]:
        """Return, for each other kind that has one, the obvious path to it from `start`.

        A path is obvious if no other is as short. Of equally short ones, a path through something that joins two
        kinds (an enrolment) beats one through something that they merely share (a city), and then one with fewer hops
        against a link wins.
        """
        if start not in self._implied:
            self._implied[start] = self._shortest_paths(start)
        return self._implied[start]

    @cached_property
    def _implied(self) -> dict[str, dict[str, Path]]:
        return {}

    def _shortest_paths(self, start: str) -> dict[str, Path]:
        frontier: dict[str, list[Path]] = {start: [()]}
        seen = {start}
        obvious: dict[str, Path] = {}
        for _ in range(MAX_IMPLIED):
            reached: dict[str, list[Path]] = defaultdict(list)
            for kind, paths in frontier.items():
                for hop in self.hops_from[kind]:
                    if hop.end not in seen:
                        reached[hop.end] += [(*path, hop) for path in paths]
            frontier = {kind: sorted(paths, key=_cost)[:2] for kind, paths in reached.items()}
            seen.update(frontier)
            obvious |= {
                kind: best
                for kind, (best, *others) in frontier.items()
                if not others or (len(best) > 1 and _cost(best) < _cost(others[0]))
            }
        return obvious


def _cost(path: Path) -> tuple[int, int]:
    shared = sum(not first.reversed and second.reversed for first, second in pairwise(path))
    return shared, sum(hop.reversed for hop in path)
