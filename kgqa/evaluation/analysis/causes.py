"""Naming the cause of an error. The tests follow the order of the pipeline, and the first that holds decides."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from functools import cache, reduce
from typing import NamedTuple

import numpy as np

from kgqa.answer.edited_graph import EditedGraph
from kgqa.answer.explanation import Explanation
from kgqa.answer.hops.walk import connect, heaviest_paths
from kgqa.answer.switches import Switches
from kgqa.evaluation.measure import Outcome
from kgqa.formats.questions import f1
from kgqa.graph.edges import Ints
from kgqa.graph.graph import Chain

_SAMPLED = 20  # questions of one wording, which show whether its chain is the right one
_CONFIRMING_SHARE = 0.25  # of those, for which the chain must reach gold; a half graph leaves about 0.5
_EXPLAINING_F1 = 0.5  # against gold, from which another chain is taken to be the one that was meant
_TARGETS, _PATHS = 3, 6  # gold answers, and paths to each of them, whose chains are tried


class Attempt(NamedTuple):
    """How the model read a question whose answers are entities, and what it found."""

    wording: Hashable  # the question with its topic masked
    topics: tuple[int, ...]
    chains: tuple[Chain, ...]  # one for each topic; empty where no variant reads relations
    namesakes: tuple[int, ...]  # of the first topic
    mislinked: bool  # the question's brackets name other entities than the topics
    gold: Ints  # all the entities that its gold answers can mean
    best: int
    declined_for: str  # as `cause_of_declining` gives it
    gold_led: bool  # gold was first at an earlier stage
    gold_ranked: bool  # gold was among the candidates


def cause_of_declining(outcome: Outcome, unused_words: Sequence[str]) -> str:
    """Name the cause if declining is itself the error. Otherwise the error lies in the ranking, and this is empty."""
    if outcome.answered:
        return ""
    return "unused-words" if unused_words else "withheld" if outcome.correct else ""


class CauseFinder:
    """Finds the causes of errors among entities. `add` every attempt first, since like-worded ones are evidence."""

    def __init__(self, edited_graph: EditedGraph, switches: Switches, may_have_conditions: bool) -> None:
        """With `may_have_conditions`, a question may be answered though it asks for only part of a chain's ends."""
        self._edited_graph, self._graph, self._uses_paths = edited_graph, edited_graph.graph, switches.graph
        self._may_have_conditions = may_have_conditions
        self._samples: dict[Hashable, list[Attempt]] = defaultdict(list)
        self._chain_is_right, self._chain_is_all = cache(self._usually_reaches_gold), cache(self._usually_gives_gold)

    def add(self, attempt: Attempt) -> None:
        if len(attempt.gold) and len(sample := self._samples[attempt.wording]) < _SAMPLED:
            sample.append(attempt)

    def cause(self, attempt: Attempt) -> str:
        """Give a key of CAUSES for a question that has an answer and is not right."""
        if attempt.mislinked:
            return "entity"
        if attempt.declined_for:
            return attempt.declined_for
        if not len(attempt.gold):
            return "no-path"
        reached = self._reaches_gold(attempt)
        other_topics = ((namesake, *attempt.topics[1:]) for namesake in attempt.namesakes)
        if not reached and any(self._reaches_gold(attempt._replace(topics=topics)) for topics in other_topics):
            return "entity"
        if reached and attempt.best in self._ends(attempt, stated=True):
            return "gold" if not self._may_have_conditions or self._chain_is_all(attempt.wording) else "condition"
        if attempt.gold_led:  # the graph stage is bound to overturn gold if it follows the wrong chain
            is_misread = (
                self._uses_paths and attempt.chains and not reached and self._why_unreached(attempt) == "relation"
            )
            return "relation" if is_misread else "overturned"
        if not self._uses_paths and self._is_of_another_kind(attempt):
            return "relation"
        if not self._uses_paths and not attempt.gold_ranked:
            return "top-k"
        if reached or not attempt.chains:
            return "outranked" if attempt.gold_ranked else "top-k"
        return self._why_unreached(attempt)

    def _why_unreached(self, attempt: Attempt) -> str:
        """Decide whether the chain is wrong, or the graph lacks an edge of it, or has no path to gold at all."""
        graph, topic, gold = self._graph, attempt.topics[0], attempt.gold
        doubtful = self._uses_paths and not self._chain_is_right(attempt.wording)
        kinds = graph.kind_of[gold]
        if doubtful and not (graph.arrives[attempt.chains[0][-1], kinds] | graph.unplaced[kinds]).any():
            return "relation"
        layers = connect(self._edited_graph, topic, gold)
        connected = gold[np.isin(gold, np.concatenate([layer.edges.end for layer in layers]))]
        if not len(connected):
            return "no-path"
        if doubtful:
            by_target = heaviest_paths(topic, layers, connected[:_TARGETS], _PATHS, -graph.prominence)
            hops = (zip(layers, path.rows, strict=False) for paths in by_target.values() for path in paths)
            for chain in {tuple(layer.edges.step.item(row) for layer, row in path) for path in hops}:
                if self._may_have_conditions and len(chain) <= max(len(attempt.chains[0]), 2):
                    return "relation"  # a condition could narrow that chain's ends to gold
                ends = graph.follow(topic, chain, self._edited_graph.find)
                if f1(np.isin(ends, gold).sum(), len(ends), len(gold)) >= _EXPLAINING_F1:
                    return "relation"
        return "missing-edge"

    def _is_of_another_kind(self, attempt: Attempt) -> bool:
        kinds = self._graph.kind_of[attempt.gold]
        return self._graph.kind_of[attempt.best] not in kinds and not self._graph.unplaced[kinds].any()

    def _usually_reaches_gold(self, wording: Hashable) -> bool:
        reached = [self._reaches_gold(attempt) for attempt in self._samples[wording]]
        return sum(reached) > 1 and sum(reached) >= _CONFIRMING_SHARE * len(reached)

    def _usually_gives_gold(self, wording: Hashable) -> bool:
        """Whether the chain's stated ends are all gold for most questions worded so, which rules out a condition."""
        ends = ((self._ends(attempt, stated=True), attempt.gold) for attempt in self._samples[wording])
        all_gold = [bool(np.isin(found, gold).all()) for found, gold in ends if len(found) > 1]
        return sum(all_gold) > max(1, len(all_gold) / 2)

    def _ends(self, attempt: Attempt, stated: bool = False) -> Ints:
        """Find the entities that every topic's chain reaches, over the edges in force or the stated ones only."""
        find = None if stated else self._edited_graph.find
        pairs = zip(attempt.topics, attempt.chains, strict=False)
        ends = [self._graph.follow(topic, chain, find) for topic, chain in pairs]
        return reduce(np.intersect1d, ends) if ends else attempt.gold[:0]

    def _reaches_gold(self, attempt: Attempt) -> bool:
        return not set(attempt.gold.tolist()).isdisjoint(self._ends(attempt).tolist())


def cause_from_explanation(outcome: Outcome, explanation: Explanation) -> str:
    """Name the cause of an error where no chain was read, as among choices. Gold must be listed, if it is ranked."""
    if not explanation.topics and not explanation.candidates:
        return "entity"
    if declined_for := cause_of_declining(outcome, explanation.unused_words):
        return declined_for
    if not outcome.gold_rank:
        return "top-k" if outcome.best else "no-path"
    best, gold = explanation.candidates[0], explanation.candidates[outcome.gold_rank - 1]
    if not best.parts and gold.paths and best.score >= 1 and explanation.switches.graph:
        return "gold"
    if outcome.text_right or outcome.forward_right or outcome.embedding_right:
        return "overturned"
    if explanation.switches.text:
        return "text"
    return "outranked" if gold.paths else "missing-edge" if gold.in_graph else "no-path"
