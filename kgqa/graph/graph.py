"""An immutable graph whose numbering depends on its content only, never on row order."""

import hashlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from operator import itemgetter
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from kgqa.graph.edges import STATED, Edges, Ints, firsts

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
        head, relation, tail, order = (np.fromiter(column, np.int64) for column in columns)
        code = (head * len(relations) + relation) * len(ids) + tail
        rows = np.lexsort((order, code))
        rows = rows[firsts(code[rows])]
        numbered = np.stack([head, relation, tail, order], 1)[rows]
        return cls(tuple(known.get(name) or Entity(name) for name in ids), tuple(relations), numbered)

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
        mirrored = np.isin((relation * size + tail) * size + head, (relation * size + head) * size + tail)
        return np.bincount(relation[~mirrored], minlength=len(self.relations)) == 0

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
    def adjacency(self) -> list[csr_array]:
        """For each step, [entities, entities]."""
        shape = (len(self.entities),) * 2
        return [csr_array((np.ones(len(edges), bool), (edges.start, edges.end)), shape) for edges in self.along]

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
    def fingerprint(self) -> str:
        digest = hashlib.sha256("\n".join([*(self.keys or self.names), *self.relations]).encode())
        digest.update(self.triples[:, :3].astype("<i8").tobytes())
        return digest.hexdigest()

    def follow(self, topic: int, chain: Chain, find: Callable[[Ints, Ints], tuple[Ints, Edges]] | None = None) -> Ints:
        """The entities at the end of `chain`, over the edges that `find` gives, or else the stated ones.

        A chain that goes out and straight back ("the same currency as") means others, so it avoids the topic.
        """
        avoided = topic if any(self.opposite(a) == b for a, b in pairwise(chain)) else -1
        reached = np.array([topic])
        for step in chain:
            ends = np.unique((find or self.edges.find)(reached, np.full(len(reached), step))[1].end)
            reached = ends[ends != avoided]
        return reached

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
