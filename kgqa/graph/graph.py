"""An immutable graph whose numbering depends on its content only, never on row order."""

import hashlib
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property, lru_cache
from itertools import pairwise
from operator import itemgetter
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from scipy.sparse import csr_array

from kgqa.graph.arrays import Bools, Doubles, as_ints, flatten_lists
from kgqa.graph.edges import STATED, Edges, EdgeValues, Ints, firsts, sorted_set
from kgqa.graph.nodes import Entity, Nodes
from kgqa.graph.relations import Relation
from kgqa.graph.steps import Step, steps_of
from kgqa.graph.values import TEXT, THING

__all__ = ["MAX_HOPS", "Chain", "Entity", "Graph", "Triple"]

Chain = tuple[int, ...]
"""The steps that lead from a topic to its answers. See `Step` for how they are numbered."""

FindEdges = Callable[[Ints, Ints], tuple[Ints, Edges]]
"""A function like `Edges.find`, which gives the edges that leave some nodes along some steps."""

MAX_HOPS = 3

_SAME_FOR_ANY_KINDS = ("names", "ids", "degrees", "symmetric", "edges", "along", "fingerprint")


class Triple(NamedTuple):
    """A fact. `order` is its place among the head's facts of that relation: 0 for a country's first language."""

    head: str
    relation: str
    tail: str
    order: int = 0


class Graph:
    """Nodes, which are things or typed values, and the triples between them. Both are numbered in order of name."""

    def __init__(
        self,
        entities: Iterable[Entity],
        relations: tuple[str, ...],
        triples: Ints,
        keys: tuple[str, ...] = (),
        edge_values: Mapping[int, EdgeValues] | None = None,
    ) -> None:
        self.entities = entities if isinstance(entities, Nodes) else Nodes.of(entities)
        self.relations = relations
        self.triples = triples  # [triples, 4]: head, relation, tail, order
        self.keys = keys  # what numbers the entities where their names do not, as Freebase's ids do
        self.edge_values = edge_values or {}  # by relation, for those that have any
        self._relations: dict[str, Relation] = {}
        self._kind_masks: dict[str, Bools] = {}

    @classmethod
    def build(cls, triples: Iterable[Triple], entities: Iterable[Entity] = ()) -> Self:
        """Number everything in sorted order. Entities that only the triples name get the default kind."""
        given, known = list(triples), {entity.name: entity for entity in entities}
        heads, labels, tails, orders = (list(map(itemgetter(column), given)) for column in range(4))
        ids = {name: i for i, name in enumerate(sorted({*heads, *tails, *known}))}
        relations = {label: i for i, label in enumerate(sorted(set(labels)))}
        columns = (map(ids.get, heads), map(relations.get, labels), map(ids.get, tails), orders)
        numbered = cls.distinct(*(np.fromiter(column, np.int64) for column in columns))
        nodes = Nodes.of(known.get(name) or Entity(name) for name in ids) if known else Nodes.named(list(ids))
        return cls(nodes, tuple(relations), numbered)

    @staticmethod
    def distinct(head: Ints, relation: Ints, tail: Ints, order: Ints) -> Ints:
        """Return the distinct triples as a sorted [triples, 4] array. Of equal ones, the least order is kept."""
        num_relations, num_tails = relation.max(initial=0) + 1, tail.max(initial=0) + 1
        codes = (head * num_relations + relation) * num_tails + tail
        if order.any():
            rows = np.lexsort((order, codes))
            return np.stack([head, relation, tail, order], 1)[rows[firsts(codes[rows])]]
        codes = sorted_set(codes)
        triples = np.zeros((len(codes), 4), np.int64)
        codes, triples[:, 2] = divmod(codes, num_tails)
        triples[:, 0], triples[:, 1] = divmod(codes, num_relations)
        return triples

    @cached_property
    def names(self) -> tuple[str, ...]:
        """Each node's name. No two are the same."""
        return tuple(self.entities.column("name").to_pylist())

    @cached_property
    def texts(self) -> tuple[str, ...]:
        """Each node as its source wrote it: "1999" for the node named "1999 (price)"."""
        return tuple(self.entities.texts.to_pylist()) if self.entities.has_namesakes else self.names

    @cached_property
    def is_value(self) -> Bools:
        """For each node, whether it is a number, a date, a boolean or a text, and so no thing."""
        return self.entities.types != THING

    @cached_property
    def ids(self) -> dict[str, int]:
        return {name: i for i, name in enumerate(self.names)}

    def written_as(self, text: str) -> list[int]:
        """Return the things and the text value whose text is exactly `text`."""
        named = [self.ids[text]] if text in self.ids and self.texts[self.ids[text]] == text else []
        nodes = [*named, *self._namesakes.get(text, ())]
        return [node for node in nodes if self.entities.types.item(node) in (THING, TEXT)]

    @cached_property
    def _namesakes(self) -> dict[str, list[int]]:
        """The nodes whose name is not their text, by their text."""
        namesakes: dict[str, list[int]] = {}
        for node in np.flatnonzero(self.entities.column("plain_name").is_valid()).tolist():
            namesakes.setdefault(self.texts[node], []).append(node)
        return namesakes

    @cached_property
    def relation_ids(self) -> dict[str, int]:
        return {label: i for i, label in enumerate(self.relations)}

    @cached_property
    def degrees(self) -> Ints:
        """For each node, the number of triples that it is in."""
        return np.bincount(self.triples[:, [0, 2]].ravel(), minlength=len(self.entities))

    @cached_property
    def kinds(self) -> tuple[str, ...]:
        """The kinds that are some node's main kind, sorted."""
        return self.entities.main_kinds[1]

    @cached_property
    def kind_of(self) -> Ints:
        """For each node, the index of its main kind in `kinds`."""
        return self.entities.main_kinds[0]

    @cached_property
    def members(self) -> dict[str, Ints]:
        """For every kind, main or not, the sorted nodes that have it."""
        size = len(self.entities)
        owners, others = flatten_lists(self.entities.column("other_kinds"))
        kinds = pa.array(sorted({*self.kinds, *others.unique().to_pylist()}), pa.string())
        main, other = (as_ints(pc.index_in(column, kinds)) for column in (pa.array(self.kinds, pa.string()), others))
        codes = sorted_set(np.concatenate([main[self.kind_of] * size + np.arange(size), other * size + owners]))
        bounds = pairwise(codes.searchsorted(np.arange(len(kinds) + 1) * size).tolist())
        return {kind: codes[low:high] % size for kind, (low, high) in zip(kinds.to_pylist(), bounds, strict=True)}

    @cached_property
    def prominence(self) -> Doubles:
        return np.array(self.entities.column("prominence"))

    @cached_property
    def things(self) -> dict[str, Ints]:
        """For every kind that some thing has, the sorted things that have it."""
        things = {kind: nodes[~self.is_value[nodes]] for kind, nodes in self.members.items()}
        return {kind: nodes for kind, nodes in things.items() if len(nodes)}

    def kind_mask(self, kind: str) -> Bools:
        """Return for each node whether it is a thing of this kind."""
        if kind not in self._kind_masks:
            mask = np.zeros(len(self.entities), bool)
            mask[self.things[kind]] = True
            self._kind_masks[kind] = mask
        return self._kind_masks[kind]

    def relation(self, label: str) -> Relation:
        """Return the index of one relation's triples, which is made when it is first needed."""
        if label not in self._relations:
            relation = self.relation_ids[label]
            rows = np.flatnonzero(self._relation_column == relation)
            head, tail = self.triples[rows, 0], self.triples[rows, 2]
            self._relations[label] = Relation(self.entities, head, tail, self.edge_values.get(relation))
        return self._relations[label]

    @cached_property
    def _relation_column(self) -> NDArray[np.int32]:
        return self.triples[:, 1].astype(np.int32)

    @property
    def num_steps(self) -> int:
        return 2 * len(self.relations)

    @cached_property
    def symmetric(self) -> NDArray[np.bool_]:
        """For each relation, whether every triple is also stated the other way round. Such a relation has one step."""
        head, relation, tail = self.triples[:, :3].T
        size = len(self.entities)
        there, back = (np.sort((relation * size + a) * size + b) for a, b in ((head, tail), (tail, head)))
        return np.bincount(there[there != back] // size**2, minlength=len(self.relations)) == 0

    def opposite(self, step: int) -> int:
        """Return the step that undoes `step`."""
        return step if self.symmetric[Step(step).relation] else step ^ 1

    def partners(self, step: int) -> Ints:
        """Return, for each entity that takes `step`, how many stated edges it has along it."""
        return np.unique(self.along[step].start, return_counts=True)[1]

    def both_ways(self, triples: Ints, confidence: NDArray[np.floating] | float, source: int) -> Edges:
        """Turn [n, 4] triples into edges that can be walked from either end. Of equal triples, the first counts."""
        head, relation, tail, order = triples.T
        back = steps_of(relation, ~self.symmetric[relation])
        return Edges(
            np.stack([head, tail], 1).ravel(),
            np.stack([steps_of(relation), back], 1).ravel(),
            np.stack([tail, head], 1).ravel(),
            np.broadcast_to(confidence, len(head)).astype(np.float32).repeat(2),
            np.full(2 * len(head), source),
            order.repeat(2),
        ).distinct()

    @cached_property
    def edges(self) -> Edges:
        """The stated edges, each in both directions."""
        return self.both_ways(self.triples, 1.0, STATED)

    @cached_property
    def along(self) -> list[Edges]:
        """The stated edges of each step."""
        ordered = self.edges[self.edges.step.argsort(kind="stable")]
        bounds = ordered.step.searchsorted(np.arange(self.num_steps + 1)).tolist()
        return [ordered[low:high] for low, high in pairwise(bounds)]

    @cached_property
    def adjacency(self) -> Callable[[int], csr_array]:
        """A function that gives a step's stated edges as a sparse [entities, entities] matrix."""

        @lru_cache(128)
        def matrix(step: int) -> csr_array:
            edges = self.along[step]
            return csr_array((np.ones(len(edges), bool), (edges.start, edges.end)), (len(self.entities),) * 2)

        return matrix

    @cached_property
    def unplaced(self) -> NDArray[np.bool_]:
        """For each kind, whether none of its entities has an edge, so that no step can be ruled out for them."""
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

    def with_entities(self, entities: Iterable[Entity]) -> "Graph":
        """Return the graph with other kinds or aliases for the same names. Indexes of the triples are reused."""
        other = Graph(entities, self.relations, self.triples, self.keys, self.edge_values)
        vars(other).update({name: cached for name, cached in vars(self).items() if name in _SAME_FOR_ANY_KINDS})
        return other

    @cached_property
    def fingerprint(self) -> str:
        """A hash of the names, relations and triples. Weights fit only a graph with the same fingerprint."""
        digest = hashlib.sha256("\n".join([*(self.keys or self.names), *self.relations]).encode())
        digest.update(self.triples[:, :3].astype("<i8").tobytes())
        return digest.hexdigest()

    def follow(self, topic: int, chain: Chain, find: FindEdges | None = None) -> Ints:
        """Return the entities at the end of `chain`, over the edges that `find` gives, or else the stated ones."""
        return self.follow_all(np.array([topic]), chain, find)[0]

    def follow_all(self, topics: Ints, chain: Chain, find: FindEdges | None = None, most: int = 0) -> list[Ints]:
        """Follow a chain from each topic. A topic that would cross more than `most` edges in a hop reaches nothing.

        A chain that goes out and straight back ("the same currency as") means others, so it avoids the topic.
        """
        size, sources, reached = len(self.entities), np.arange(len(topics)), topics  # `sources` index `topics`
        for step in chain:
            steps = np.full(len(reached), step)
            if most:
                few = (np.bincount(sources, self.edges.count(reached, steps)) <= most)[sources]
                sources, reached, steps = sources[few], reached[few], steps[few]
            origin, edges = (find or self.edges.find)(reached, steps)
            sources, reached = divmod(sorted_set(sources[origin] * size + edges.end), size)
            if self.turns_back(chain):
                away = reached != topics[sources]
                sources, reached = sources[away], reached[away]
        bounds = sources.searchsorted(np.arange(len(topics) + 1)).tolist()
        return [reached[low:high] for low, high in pairwise(bounds)]

    def turns_back(self, chain: Chain) -> bool:
        """Return whether some step of the chain undoes the one before it."""
        return any(self.opposite(a) == b for a, b in pairwise(chain))

    def shuffled(self, seed: int) -> "Graph":
        """Return the graph with its entities permuted among the triples, as a control that holds no knowledge."""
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

        triples, edge_values = self.triples[list(map(kept, *self.triples[:, :3].T.tolist()))], {}
        for relation, rows in self.edge_values.items():
            chosen = np.array([kept(head, relation, tail) for head, tail in zip(rows.head, rows.tail, strict=True)])
            columns = {label: column[chosen] for label, column in rows.columns.items()}
            edge_values[relation] = EdgeValues(rows.head[chosen], rows.tail[chosen], columns)
        return Graph(self.entities, labels, triples, edge_values=edge_values)
