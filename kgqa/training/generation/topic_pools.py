"""The topics that can fill a generated question, with their answers. A fifth of each kind is held out."""

import random
from functools import cache

import numpy as np

from kgqa.formats.questions import SPLITS
from kgqa.graph.edges import Ints, firsts
from kgqa.graph.graph import MAX_HOPS, Chain, Graph
from kgqa.text.words import stable_hash

MAX_ANSWERS = {1: 1000, 2: 400, 3: 150}  # nobody asks for longer lists
TRIED = 400  # scales the number of topics that are tried for each chain
MIN_TOPICS = 5  # a chain that works for fewer entities than this is a curiosity

Pool = list[tuple[tuple[int, ...], tuple[str, ...]]]
"""The ways to fill one text. Each is a tuple of topics and the names of their answers."""


class Pools:
    """Splits each kind's entities into train, dev and test topics, and finds their answers along chains.

    `takers[step]` holds the entities that have an edge along that step.
    """

    def __init__(self, graph: Graph, rng: random.Random) -> None:
        self._graph, self._rng = graph, rng
        self.takers = [edges.start[firsts(edges.start)] for edges in graph.along]
        self.topics: dict[tuple[int, str], list[int]] = {}
        for kind in range(len(graph.kinds)):
            usable = (i for i in np.flatnonzero(graph.kind_of == kind).tolist() if not {"[", "]"} & set(graph.names[i]))
            members = sorted(usable, key=lambda i: stable_hash(graph.names[i]))
            num_held_out = max(len(members) // 10, len(members) >= 5)
            shares = (members[2 * num_held_out :], members[:num_held_out], members[num_held_out : 2 * num_held_out])
            self.topics |= {(kind, split): share for split, share in zip(SPLITS, shares, strict=True)}
        self.get = cache(self._find)

    def _find(self, kind: int, chain: Chain, split: str) -> Pool:
        """Return topics of `split` with their answers along `chain`, or none if it makes no sensible question."""
        graph, topics = self._graph, self.topics[kind, split]
        if (
            self._is_pointless_detour(chain, np.array(topics[:40], np.int64))
            if split == "train"
            else not self.get(kind, chain, "train")
        ):
            return []
        tried = self._rng.sample(topics, min(TRIED * MAX_HOPS // len(chain) ** 2, len(topics)))
        found = zip(tried, graph.follow_all(np.array(tried, np.int64), chain), strict=True)
        pool = [self._filling(topic, answers) for topic, answers in found if len(answers) <= MAX_ANSWERS[len(chain)]]
        answered = sum(answers not in ((), (graph.names[topic],)) for (topic,), answers in pool)
        enough = min(MIN_TOPICS, len(topics) // 2) if split == "train" and len(chain) > 1 else 1
        return pool if answered >= max(enough, 1) else []

    def _filling(self, topic: int, answers: Ints) -> tuple[tuple[int, ...], tuple[str, ...]]:
        return (topic,), tuple(map(self._graph.names.__getitem__, answers.tolist()))

    def _is_pointless_detour(self, chain: Chain, topics: Ints, most: int = 0) -> bool:
        """Return whether `chain` mostly goes out and back for nothing, as "the country of the calling code of" does."""
        graph = self._graph
        for at in (i for i in range(len(chain) - 1) if graph.opposite(chain[i]) == chain[i + 1]):
            with_and_without = (
                graph.follow_all(topics, steps, most=most) for steps in (chain, chain[:at] + chain[at + 2 :])
            )
            same = [np.array_equal(long, short) for long, short in zip(*with_and_without, strict=True) if len(long)]
            if sum(same) > 0.7 * len(same):
                return True
        return False
