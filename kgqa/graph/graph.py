"""An immutable graph whose numbering depends on its content only, never on row order."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from kgqa.graph.edges import STATED, Edges, Ints

Chain = tuple[int, ...]
"""The steps that lead from a topic to its answers. Step 2r follows relation r, and step 2r + 1 goes against it."""

MAX_HOPS = 3


@dataclass(frozen=True)
class Entity:
    """A node. Where names collide or answers tie, the more prominent entity comes first."""

    name: str
    kind: str = "thing"
    aliases: tuple[str, ...] = ()
    prominence: float = 0.0


class Triple(NamedTuple):
    """A fact. `order` is its place among the head's facts of that relation: 0 for a country's first language."""

    head: str
    relation: str
    tail: str
    order: int = 0


@dataclass(frozen=True, eq=False)
class Graph:
    entities: tuple[Entity, ...]
    relations: tuple[str, ...]
    triples: Ints  # [triples, 4]: head, relation, tail, order

    @classmethod
    def build(cls, triples: Iterable[Triple], entities: Iterable[Entity] = ()) -> Self:
        """Number everything in sorted order. Entities that only the triples name get the default kind."""
        orders = {triple[:3]: triple.order for triple in sorted(triples, reverse=True)}
        known = {name: Entity(name) for head, _, tail in orders for name in (head, tail)}
        known |= {entity.name: entity for entity in entities}
        ids = {name: i for i, name in enumerate(sorted(known))}
        relations = {label: i for i, label in enumerate(sorted({label for _, label, _ in orders}))}
        rows = sorted((ids[head], relations[label], ids[tail], order) for (head, label, tail), order in orders.items())
        return cls(tuple(known[name] for name in ids), tuple(relations), np.array(rows, np.int64).reshape(-1, 4))

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(entity.name for entity in self.entities)

    @cached_property
    def ids(self) -> dict[str, int]:
        return {name: i for i, name in enumerate(self.names)}

    @cached_property
    def kinds(self) -> tuple[str, ...]:
        return tuple(sorted({entity.kind for entity in self.entities}))

    @cached_property
    def kind_of(self) -> Ints:
        index = {kind: i for i, kind in enumerate(self.kinds)}
        return np.array([index[entity.kind] for entity in self.entities])

    @cached_property
    def prominence(self) -> NDArray[np.float64]:
        return np.array([entity.prominence for entity in self.entities])

    @property
    def num_steps(self) -> int:
        return 2 * len(self.relations)

    @cached_property
    def symmetric(self) -> NDArray[np.bool_]:
        """Per relation, whether every triple is also stated the other way round. Such a relation has one step."""
        head, relation, tail = self.triples[:, :3].T
        size = len(self.entities)
        mirrored = np.isin((relation * size + tail) * size + head, (relation * size + head) * size + tail)
        return np.bincount(relation[~mirrored], minlength=len(self.relations)) == 0

    def opposite(self, step: int) -> int:
        """The step that undoes `step`."""
        return step if self.symmetric[step // 2] else step ^ 1

    def partners(self, step: int) -> Ints:
        """For each entity that takes `step`, how many stated edges it has along it."""
        return np.unique(self.edges.start[self.edges.step == step], return_counts=True)[1]

    def both_ways(self, triples: Ints, confidence: NDArray[np.floating] | float, source: int) -> Edges:
        """Turn [n, 4] triples into edges that can be walked from either end. Of equal triples, the first counts."""
        head, relation, tail, order = triples.T
        back = 2 * relation + ~self.symmetric[relation]
        return Edges(
            np.stack([head, tail], 1).ravel(),
            np.stack([2 * relation, back], 1).ravel(),
            np.stack([tail, head], 1).ravel(),
            np.broadcast_to(confidence, len(head)).astype(np.float32).repeat(2),
            np.full(2 * len(head), source),
            order.repeat(2),
        ).distinct()

    @cached_property
    def edges(self) -> Edges:
        """The stated edges."""
        return self.both_ways(self.triples, 1.0, STATED)

    @cached_property
    def leaves(self) -> NDArray[np.bool_]:
        """[kinds, steps]: whether any entity of that kind can take that step."""
        table = np.zeros((len(self.kinds), self.num_steps), bool)
        table[self.kind_of[self.edges.start], self.edges.step] = True
        return table

    @cached_property
    def arrives(self) -> NDArray[np.bool_]:
        """[steps, kinds]: whether that step ever ends at an entity of that kind."""
        table = np.zeros((self.num_steps, len(self.kinds)), bool)
        table[self.edges.step, self.kind_of[self.edges.end]] = True
        return table

    @cached_property
    def fingerprint(self) -> str:
        digest = hashlib.sha256("\n".join([*self.names, *self.relations]).encode())
        digest.update(self.triples[:, :3].astype("<i8").tobytes())
        return digest.hexdigest()

    def follow(self, topic: int, chain: Chain) -> Ints:
        """The entities at the end of `chain`, over stated edges.

        A chain that goes out and straight back ("the same currency as") means others, so it avoids the topic.
        """
        avoided = topic if any(self.opposite(a) == b for a, b in pairwise(chain)) else -1
        reached = np.array([topic])
        for step in chain:
            ends = np.unique(self.edges.leaving(reached, np.array([step])).end)
            reached = ends[ends != avoided]
        return reached

    def half(self) -> "Graph":
        """Keep a triple when the first byte of the SHA-256 of `head|relation|tail` is even, and keep every entity.

        The two statements of a symmetric fact are kept or dropped together, by the one whose head sorts first.
        """

        def kept(head: int, relation: int, tail: int) -> bool:
            if self.symmetric[relation]:
                head, tail = sorted((head, tail))
            text = f"{self.names[head]}|{self.relations[relation]}|{self.names[tail]}"
            return hashlib.sha256(text.encode()).digest()[0] % 2 == 0

        return Graph(self.entities, self.relations, self.triples[[kept(*row) for row in self.triples[:, :3].tolist()]])
