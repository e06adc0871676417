"""An immutable graph whose numbering depends on its content only, never on row order."""

import hashlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import pairwise
from operator import itemgetter
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from kgqa.graph.edges import STATED, Edges, Ints, firsts, sorted_set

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
    keys: tuple[str, ...] = ()  # what numbers the entities where their names do not, as Freebase's ids do

    @classmethod
    def build(cls, triples: Iterable[Triple], entities: Iterable[Entity] = ()) -> Self:
        """Number everything in sorted order. Entities that only the triples name get the default kind."""
        given, known = list(triples), {entity.name: entity for entity in entities}
        heads, labels, tails, orders = (list(map(itemgetter(column), given)) for column in range(4))
        ids = {name: i for i, name in enumerate(sorted({*heads, *tails, *known}))}
        relations = {label: i for i, label in enumerate(sorted(set(labels)))}
        columns = (map(ids.get, heads), map(relations.get, labels), map(ids.get, tails), orders)
        numbered = cls.distinct(*(np.fromiter(column, np.int64) for column in columns))
        return cls(tuple(known.get(name) or Entity(name) for name in ids), tuple(relations), numbered)

    @staticmethod
    def distinct(head: Ints, relation: Ints, tail: Ints, order: Ints) -> Ints:
        """[triples, 4], sorted. Of equal triples, the one with the least order is kept."""
        code = (head * (relation.max(initial=0) + 1) + relation) * (tail.max(initial=0) + 1) + tail
        rows = np.lexsort((order, code))
        return np.stack([head, relation, tail, order], 1)[rows[firsts(code[rows])]]

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(entity.name for entity in self.entities)

    @cached_property
    def ids(self) -> dict[str, int]:
        return {name: i for i, name in enumerate(self.names)}

    @cached_property
    def relation_ids(self) -> dict[str, int]:
        return {label: i for i, label in enumerate(self.relations)}

    @cached_property
    def degrees(self) -> Ints:
        return np.bincount(self.triples[:, [0, 2]].ravel(), minlength=len(self.entities))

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
        there, back = (np.sort((relation * size + a) * size + b) for a, b in ((head, tail), (tail, head)))
        return np.bincount(there[there != back] // size**2, minlength=len(self.relations)) == 0

    def opposite(self, step: int) -> int:
        """The step that undoes `step`."""
        return step if self.symmetric[step // 2] else step ^ 1

    def partners(self, step: int) -> Ints:
        """For each entity that takes `step`, how many stated edges it has along it."""
        return np.unique(self.along[step].start, return_counts=True)[1]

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
    def along(self) -> list[Edges]:
        """The stated edges of each step."""
        ordered = self.edges[self.edges.step.argsort(kind="stable")]
        bounds = ordered.step.searchsorted(np.arange(self.num_steps + 1)).tolist()
        return [ordered[low:high] for low, high in pairwise(bounds)]

    @cached_property
    def adjacency(self) -> Callable[[int], csr_array]:
        """For a step, [entities, entities]."""

        @lru_cache(128)
        def matrix(step: int) -> csr_array:
            edges = self.along[step]
            return csr_array((np.ones(len(edges), bool), (edges.start, edges.end)), (len(self.entities),) * 2)

        return matrix

    @cached_property
    def unplaced(self) -> NDArray[np.bool_]:
        """Per kind, whether none of its entities has an edge, so that nothing is known of what they can be."""
        return np.asarray(~self.leaves.any(1))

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
    def usual_ends(self) -> list[int]:
        """For each step, the kind at which it most often ends."""
        return [int(np.bincount(self.kind_of[edges.end], minlength=1).argmax()) for edges in self.along]

    def with_entities(self, entities: tuple[Entity, ...]) -> "Graph":
        """With other kinds or aliases for the same names. What follows from the triples alone is kept."""
        other, kept = replace(self, entities=entities), ("names", "ids", "symmetric", "edges", "along", "fingerprint")
        vars(other).update({name: own for name, own in vars(self).items() if name in kept})
        return other

    @cached_property
    def fingerprint(self) -> str:
        digest = hashlib.sha256("\n".join([*(self.keys or self.names), *self.relations]).encode())
        digest.update(self.triples[:, :3].astype("<i8").tobytes())
        return digest.hexdigest()

    def follow(self, topic: int, chain: Chain, find: Callable[[Ints, Ints], tuple[Ints, Edges]] | None = None) -> Ints:
        """The entities at the end of `chain`, over the edges that `find` gives, or else the stated ones."""
        return self.follow_all(np.array([topic]), chain, find)[0]

    def follow_all(
        self, topics: Ints, chain: Chain, find: Callable[[Ints, Ints], tuple[Ints, Edges]] | None = None, most: int = 0
    ) -> list[Ints]:
        """As `follow`, for each topic. One that would cross more than `most` edges in a hop reaches nothing.

        A chain that goes out and straight back ("the same currency as") means others, so it avoids the topic.
        """
        size, owner, reached = len(self.entities), np.arange(len(topics)), topics
        for step in chain:
            steps = np.full(len(reached), step)
            if most:
                light = (np.bincount(owner, self.edges.count(reached, steps)) <= most)[owner]
                owner, reached, steps = owner[light], reached[light], steps[light]
            origin, edges = (find or self.edges.find)(reached, steps)
            owner, reached = divmod(sorted_set(owner[origin] * size + edges.end), size)
            if self.turns_back(chain):
                away = reached != topics[owner]
                owner, reached = owner[away], reached[away]
        return [reached[low:high] for low, high in pairwise(owner.searchsorted(np.arange(len(topics) + 1)).tolist())]

    def turns_back(self, chain: Chain) -> bool:
        return any(self.opposite(a) == b for a, b in pairwise(chain))

    def shuffled(self, seed: int) -> "Graph":
        """The same shape, with the entities in one another's places: a control that holds no knowledge."""
        places, triples = np.random.default_rng(seed).permutation(len(self.entities)), self.triples.copy()
        triples[:, [0, 2]] = places[triples[:, [0, 2]]]
        return Graph(self.entities, self.relations, triples)

    def half(self) -> "Graph":
        """Keep a triple when the first byte of the SHA-256 of `head|relation|tail` is even, and keep every entity.

        The two statements of a symmetric fact are kept or dropped together, by the one whose head sorts first.
        """
        names, labels, symmetric = self.names, self.relations, self.symmetric.tolist()

        def kept(head: int, relation: int, tail: int) -> bool:
            if symmetric[relation] and tail < head:
                head, tail = tail, head
            return hashlib.sha256(f"{names[head]}|{labels[relation]}|{names[tail]}".encode()).digest()[0] % 2 == 0

        return Graph(self.entities, labels, self.triples[list(map(kept, *self.triples[:, :3].T.tolist()))])
