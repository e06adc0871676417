"""Naming the cause of an error. The first test that holds decides, in the order of the pipeline."""

from collections import defaultdict
from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np

from kgqa.answer.edited_graph import EditedGraph
from kgqa.answer.explanation import Explanation
from kgqa.answer.reading import Prompt
from kgqa.answer.switches import Switches
from kgqa.answer.walk import connect, heaviest_paths
from kgqa.evaluation.measure import Outcome
from kgqa.formats.choices import choice_key
from kgqa.formats.questions import f1
from kgqa.graph.edges import Ints
from kgqa.graph.graph import Chain

_SAMPLED = 20  # questions of one wording, which say whether its chain is the right one
_CONFIRMING = 0.25  # the share of them whose gold that chain must reach; a half graph leaves some 0.5
_EXPLAINS = 0.5  # the F1 against gold at which another chain is taken to be the one that was meant
_TRAILS, _TARGETS = 6, 3  # paths to each of so many gold answers, whose chains are tried


class Suspect(NamedTuple):
    """What is known of a question once it is scored."""

    wording: Prompt
    topics: tuple[int, ...]
    chains: tuple[Chain, ...]  # for each topic; empty where no variant reads relations
    namesakes: tuple[int, ...]  # of the first topic
    mislinked: bool  # the question's brackets name other entities
    gold: Ints
    best: int
    led: bool  # gold was first at an earlier stage
    considered: bool  # gold was among the candidates


class Classifier:
    """Show it every question with `meet`, and then ask for the `cause` of the errors."""

    def __init__(self, edited_graph: EditedGraph, switches: Switches) -> None:
        self._edited_graph, self._graph, self._walks = edited_graph, edited_graph.graph, switches.graph
        self._reaches: dict[Prompt, list[bool]] = defaultdict(list)

    def meet(self, suspect: Suspect) -> None:
        if len(suspect.gold) and len(seen := self._reaches[suspect.wording]) < _SAMPLED:
            seen.append(self._reaches_gold(suspect, suspect.topics))

    def cause(self, suspect: Suspect) -> str:
        if suspect.mislinked:
            return "entity"
        if not len(suspect.gold):
            return "no-path"
        reached = self._reaches_gold(suspect, suspect.topics)
        if not reached and any(self._reaches_gold(suspect, (own, *suspect.topics[1:])) for own in suspect.namesakes):
            return "entity"
        if reached and suspect.best in self._ends(suspect, suspect.topics, stated=True):
            return "gold"
        if suspect.led:
            return "overturned"
        if self._misread(suspect, reached):
            return "relation"
        if self._walks and not reached:
            return "no-path"
        if not suspect.considered:
            return "top-k"
        return "outranked" if reached or not suspect.chains else "no-path"

    def _misread(self, suspect: Suspect, reached: bool) -> bool:
        """Without the graph stage, only an answer of another kind than gold shows it."""
        graph = self._graph
        kinds = graph.kind_of[suspect.gold]
        if not self._walks:
            return graph.kind_of[suspect.best] not in kinds and not graph.unplaced[kinds].any()
        seen = self._reaches[suspect.wording]
        if reached or (sum(seen) > 1 and np.mean(seen) >= _CONFIRMING):
            return False
        if not (graph.arrives[suspect.chains[0][-1], kinds] | graph.unplaced[kinds]).any():
            return True
        return self._another_chain_explains(suspect.topics[0], suspect.gold)

    def _another_chain_explains(self, topic: int, gold: Ints) -> bool:
        layers = connect(self._edited_graph, topic, gold[:_TARGETS])
        trails = heaviest_paths(topic, layers, gold[:_TARGETS], _TRAILS, -self._graph.prominence).values()
        rows = (zip(layers, trail.rows, strict=False) for own in trails for trail in own)
        chains = {tuple(layer.edges.step.item(row) for layer, row in own) for own in rows}
        ends = (self._graph.follow(topic, chain, self._edited_graph.find) for chain in chains)
        return any(f1(np.isin(own, gold).sum(), len(own), len(gold)) >= _EXPLAINS for own in ends)

    def _ends(self, suspect: Suspect, topics: Sequence[int], stated: bool = False) -> Ints:
        find = None if stated else self._edited_graph.find
        ends = [self._graph.follow(topic, chain, find) for topic, chain in zip(topics, suspect.chains, strict=False)]
        return reduce(np.intersect1d, ends) if ends else suspect.gold[:0]

    def _reaches_gold(self, suspect: Suspect, topics: Sequence[int]) -> bool:
        return not set(suspect.gold.tolist()).isdisjoint(self._ends(suspect, topics).tolist())


def cause_among_choices(outcome: Outcome, explanation: Explanation) -> str:
    """Of a wrong answer to a question that has one."""
    gold = set(map(choice_key, outcome.question.answers))
    right = next((own for own in explanation.candidates if choice_key(own.name) in gold), None)
    if not explanation.candidates:
        return "entity"
    if not right:
        return "top-k"
    best = explanation.candidates[0]
    if not best.parts and right.paths and best.score >= 1 and explanation.switches.graph:
        return "gold"
    if outcome.text_right or outcome.forward_right or outcome.embedding_right:
        return "overturned"
    if explanation.switches.text:
        return "text"
    return "outranked" if right.paths else "no-path"
