"""Choosing, among the readings of a question and the entities that share a name, those that the question fits."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from kgqa.answer.reading import Prompt, Reading
from kgqa.graph.graph import Graph
from kgqa.text.linker import Linking
from kgqa.text.names import Match

OWN_NAME_BONUS = 1.5  # all three are log odds
PROMINENCE_BONUS = 0.3  # for each factor of ten
TOPIC_BONUS = 1.0  # for each name that a reading accounts for


@dataclass(frozen=True)
class Subject:
    """A question with its topics settled."""

    linking: Linking
    topics: tuple[int, ...]
    prompts: tuple[Prompt, ...]


def is_open(linkings: Sequence[Linking]) -> bool:
    return len(linkings) > 1 or any(len(mention.matches) > 1 for linking in linkings for mention in linking.mentions)


class TopicChooser:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        start, step = divmod(np.unique(graph.edges.start * graph.num_steps + graph.edges.step), graph.num_steps)
        takers = np.ones(graph.leaves.shape)
        np.add.at(takers, (graph.kind_of[start], step), 1)
        self._rarity = np.log((np.bincount(graph.kind_of) + 1)[:, None] / takers)

    def prompts(self, linkings: Sequence[Linking]) -> Iterator[Prompt]:
        for linking in linkings:
            for text, mention in zip(linking.masked, linking.mentions, strict=True):
                yield from ((text, int(self._graph.kind_of[match.entity])) for match in mention.matches)

    def choose(self, linkings: Sequence[Linking], readings: Mapping[Prompt, Reading]) -> Subject:
        """`readings` need cover `prompts(linkings)` only when the choice `is_open`."""
        options = []
        for linking in linkings:
            chosen = []
            for text, mention in zip(linking.masked, linking.mentions, strict=True):
                prompts = [(text, int(self._graph.kind_of[match.entity])) for match in mention.matches]
                if not is_open(linkings):
                    chosen.append((0.0, mention.matches[0].entity, prompts[0]))
                    continue
                fits = [math.log(readings[prompt].certainty + 1e-3) for prompt in prompts]
                priors = [self._prior(m, readings[prompt]) for m, prompt in zip(mention.matches, prompts, strict=True)]
                best = int(np.add(fits, priors).argmax())
                chosen.append((fits[best] - mention.everyday, mention.matches[best].entity, prompts[best]))
            fit, topics, settled = zip(*chosen, strict=True)
            options.append((min(fit) + TOPIC_BONUS * len(fit), Subject(linking, topics, settled)))
        return max(options, key=lambda option: option[0])[1]

    def _prior(self, match: Match, reading: Reading) -> float:
        """An entity that has the edge asked for gains as much as such edges are rare: few cities are capitals."""
        graph, entity = self._graph, match.entity
        prior = OWN_NAME_BONUS * match.exact + PROMINENCE_BONUS * math.log10(max(graph.prominence[entity], 1))
        if reading.route and graph.edges.leaving(np.array([entity]), np.array(reading.route.chain[:1])):
            prior += reading.certainty * self._rarity[graph.kind_of[entity], reading.route.chain[0]]
        return prior
