"""Choosing, among the readings of a question and the entities that share a name, those that the question fits."""

import math
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from kgqa.answer.hops.network_outputs import MaskedQuestion, NetworkOutput
from kgqa.graph.edges import sorted_set
from kgqa.graph.graph import Graph
from kgqa.graph.steps import Step
from kgqa.text.linker import Linking, Mention
from kgqa.text.names import Match
from kgqa.text.words import Masked, plain

OWN_NAME_BONUS = 1.5  # all five are log odds
PROMINENCE_BONUS = 0.3  # for each factor of ten
TOPIC_BONUS = 1.0  # for each name that a reading accounts for, if it makes sense of them
SPELLED_LABEL_BONUS = 2.0  # for a namesake whose chain has a relation that the question spells out
HOP_PENALTY = 1.0  # the plainer reading wins: in "what do Russian people speak", the country over the language
UNDERSTOOD = 0.3  # the certainty from which a reading makes sense


@dataclass(frozen=True)
class LinkedQuestion:
    """A question with its topics settled."""

    linking: Linking
    topics: tuple[int, ...]
    masked_questions: tuple[MaskedQuestion, ...]

    prompts = property(lambda self: self.masked_questions)

    def without(self, omitted: Container[str]) -> "LinkedQuestion":
        """The same topics, in a question that lacks these words."""
        linking, kinds = self.linking, [kind for _, kind in self.masked_questions]
        kept = [i for i, word in enumerate(linking.words) if i in linking.places or plain(word) not in omitted]
        shorter = replace(
            linking, words=tuple(linking.words[i] for i in kept), places=tuple(map(kept.index, linking.places))
        )
        return LinkedQuestion(shorter, self.topics, tuple(zip(shorter.masked, kinds, strict=True)))


def is_open(linkings: Sequence[Linking]) -> bool:
    return len(linkings) > 1 or any(len(mention.matches) > 1 for linking in linkings for mention in linking.mentions)


class TopicChooser:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        start, step = divmod(sorted_set(graph.edges.start * graph.num_steps + graph.edges.step), graph.num_steps)
        takers = np.ones(graph.leaves.shape)
        np.add.at(takers, (graph.kind_of[start], step), 1)
        self._rarity = np.log((np.bincount(graph.kind_of) + 1)[:, None] / takers)

    def masked_questions(self, linkings: Sequence[Linking]) -> Iterator[MaskedQuestion]:
        for linking in linkings:
            for text, mention in zip(linking.masked, linking.mentions, strict=True):
                yield from ((text, int(self._graph.kind_of[match.entity])) for match in mention.matches)

    def choose(self, linkings: Sequence[Linking], readings: Mapping[MaskedQuestion, NetworkOutput]) -> LinkedQuestion:
        """`readings` need cover `masked_questions(linkings)` only when the choice `is_open`."""
        if not is_open(linkings):
            topics = tuple(mention.matches[0].entity for mention in linkings[0].mentions)
            return LinkedQuestion(linkings[0], topics, tuple(self.masked_questions(linkings)))
        options = []
        for linking in linkings:
            pairs = zip(linking.masked, linking.mentions, strict=True)
            topics, prompts = zip(*(self._best(text, mention, readings) for text, mention in pairs), strict=True)
            certainty = min(readings[prompt].certainty for prompt in prompts)
            names = TOPIC_BONUS * len(topics) * (1 if certainty > UNDERSTOOD else -1)
            everyday = sum(mention.everyday for mention in linking.mentions)
            options.append((_log(certainty) + names - everyday, LinkedQuestion(linking, topics, prompts)))
        return max(options, key=lambda option: option[0])[1]

    def _best(
        self, text: Masked, mention: Mention, readings: Mapping[MaskedQuestion, NetworkOutput]
    ) -> tuple[int, MaskedQuestion]:
        """First the kind that the question fits, then the entity of that kind."""

        def reading(match: Match) -> NetworkOutput:
            return readings[text, int(self._graph.kind_of[match.entity])]

        def fit(match: Match) -> float:
            chain = route.chain if (route := reading(match).hops) else ()
            spelled = any(self._graph.relations[Step(step).relation] in text for step in chain)
            evidence = _log(reading(match).certainty) - HOP_PENALTY * len(chain) + SPELLED_LABEL_BONUS * spelled
            return evidence + self._prior(match)

        def is_code(match: Match) -> bool:
            """Whether it is only another match's code, which means its owner unless the question asks for the code."""
            if not match.exact or self._graph.degrees[match.entity] != 1:
                return False
            edge = self._graph.edges.leaving(np.array([match.entity]))
            owners = [
                own for own in mention.matches if not own.exact and own.entity == edge.end[0] and edge.step[0] % 2
            ]
            return any((route := reading(own).hops) and route.chain[0] != edge.step[0] - 1 for own in owners)

        kind = int(self._graph.kind_of[max((own for own in mention.matches if not is_code(own)), key=fit).entity])
        namesakes = [match for match in mention.matches if self._graph.kind_of[match.entity] == kind]
        best = max(namesakes, key=lambda match: self._prior(match) + self._has_edge(match.entity, reading(match)))
        return best.entity, (text, kind)

    def _prior(self, match: Match) -> float:
        return OWN_NAME_BONUS * match.exact + PROMINENCE_BONUS * math.log10(
            max(self._graph.prominence[match.entity], 1)
        )

    def _has_edge(self, entity: int, reading: NetworkOutput) -> float:
        """An entity that has the edge asked for gains as much as such edges are rare: few cities are capitals."""
        if reading.hops and self._graph.edges.leaving(np.array([entity]), np.array(reading.hops.chain[:1])):
            return reading.certainty * self._rarity[self._graph.kind_of[entity], reading.hops.chain[0]]
        return 0.0


def _log(certainty: float) -> float:
    return math.log(certainty + 1e-3)
