"""The causes that the graph alone can establish for a wrong answer, whichever system gave it."""

import re
from collections.abc import Sequence
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from kgqa.answer.answerer import Answerer
from kgqa.evaluation.analysis.answer_names import AnswerNames, Name
from kgqa.evaluation.analysis.connections import chain_text, hops_of
from kgqa.evaluation.analysis.gold_chains import Asked, GoldChains, Topic
from kgqa.formats.prediction_files import CitedEdge
from kgqa.graph.graph import Chain
from kgqa.graph.steps import Step
from kgqa.text.words import label_words, short_label

_BY_CHANCE = 10  # a chain of several steps that reaches this many times more than gold's explains nothing
_USUAL_SHARE = 0.1  # of a step's ends, from which a kind is a usual one for it
_INVERSE_MARK = re.compile(r"[_. ](inv|inverse|rev|reverse|reversed)$|\^?-1$")


class Diagnosis(NamedTuple):
    cause: str  # a key of CAUSES
    misreading: str = ""  # what went wrong, without the question's own names, so that like errors share it


class GraphCauses:
    """It compares one wrong name with the gold answers. The first test that holds decides."""

    def __init__(self, workspace: Answerer) -> None:
        self._workspace, self._graph = workspace, workspace.queried_graph
        self.names, self._kinds = AnswerNames(workspace), cache(self._kinds_of)
        self._usual_kinds = cache(self._usual_kinds_of)

    @cached_property
    def _chains(self) -> GoldChains:
        return GoldChains(self._workspace)

    def diagnose(self, errors: Sequence[tuple[str, Sequence[Name], Name]]) -> list[Diagnosis]:
        """Give the cause of each error, which is a question, its gold answers and the wrong name."""
        plain = [self._by_names(gold, wrong) for _, gold, wrong in errors]
        asked = [found or self._chains.read(text, gold) for found, (text, gold, _) in zip(plain, errors, strict=True)]
        return [
            each if isinstance(each, Diagnosis) else self._by_chains(each, wrong)
            for each, (_, _, wrong) in zip(asked, errors, strict=True)
        ]

    def gold_chains(self, questions: Sequence[tuple[str, Sequence[Name]]]) -> list[str]:
        """For each question with its gold answers, write the chain that seems to be meant, or nothing."""
        asked = [self._chains.read(text, gold) for text, gold in questions]
        return [next((self._text(chains[0]) for chains in self._chains.chains(each) if chains), "") for each in asked]

    def is_stated(self, edge: CitedEdge) -> bool:
        """Whether the graph has a cited edge. Either direction will do, since systems write edges as they walk them."""
        head, label, tail = edge
        known, unmarked = self._steps_by_label, _INVERSE_MARK.sub("", label)
        steps = known.get(label_words(label), known.get(label_words(unmarked), []))
        ends, tails = self._chains.connections.ends, self.names.gold(tail).nodes
        return any(
            not ends(node).get(step, frozenset()).isdisjoint(tails)
            for node in self.names.gold(head).nodes
            for step in steps
        )

    @cached_property
    def _steps_by_label(self) -> dict[str, list[int]]:
        steps: dict[str, list[int]] = {}
        for relation, label in enumerate(self._graph.relations):
            for spelling in {label_words(label), label_words(short_label(label))}:
                steps.setdefault(spelling, []).extend((Step.of(relation), Step.of(relation, True)))
        return steps

    def _by_names(self, gold: Sequence[Name], wrong: Name) -> Diagnosis | None:
        """Decide what needs no look at the question."""
        if gold[0].computed == "none":
            return Diagnosis("condition", "an answer where there is none")
        if wrong.computed == "none":
            return Diagnosis("no-answer", "“none” where there is an answer")
        if wrong.computed not in {name.computed for name in gold} and not (
            wrong.computed and gold[0].text[-1].isdecimal()
        ):
            return self._wrong_kind(gold[0], wrong)
        if wrong.computed and not (wrong.nodes and gold[0].nodes):
            is_absent = not gold[0].computed
            return Diagnosis("not-in-graph") if is_absent else Diagnosis("value", self._another(wrong))
        if not wrong.nodes:
            return Diagnosis("not-in-graph")
        return None if any(name.nodes for name in gold) else Diagnosis("no-path")

    def _by_chains(self, asked: Asked, wrong: Name) -> Diagnosis:
        named = {node for topic in asked.topics for node in topic}
        if not wrong.computed and not named.isdisjoint(wrong.nodes):
            is_compared = len(asked.topics) > 1 and any(not named.isdisjoint(name.nodes) for name in asked.gold)
            return Diagnosis("value", "the other of those that are compared") if is_compared else Diagnosis("topic")
        meant = [
            (topic, chains) for topic, chains in zip(asked.topics, self._chains.chains(asked), strict=True) if chains
        ]
        for topic, chains in meant:
            if found := self._by_gold_chain(asked, topic, chains, wrong):
                return found
        if not wrong.computed and self._is_of_another_kind(asked, [chains[0] for _, chains in meant], wrong):
            return self._wrong_kind(asked.gold[0], wrong)
        for topic, chains in meant:
            if other := self._other_chain(topic, chains, wrong):
                return Diagnosis("relation", in_place_of(self._text(other), self._text(chains[0])))
        if wrong.computed:
            return Diagnosis("value", self._another(wrong))
        names_no_thing = all(self._graph.is_value[topic[0]] for topic in asked.topics)
        if names_no_thing or (asked.is_restricted and not meant):  # only conditions can pick out the answers
            return Diagnosis("condition", f"another {self._kind(wrong)} than the conditions allow")
        return Diagnosis("unrelated", f"an unrelated {self._kind(wrong)}")

    def _by_gold_chain(self, asked: Asked, topic: Topic, chains: list[Chain], wrong: Name) -> Diagnosis | None:
        """Decide for a name that gold's own chain reaches, from the topic or from one of its namesakes."""
        joining, length = self._chains.joining, len(chains[0])
        for node in topic:
            reaching = joining((node,), wrong, length)
            if chain := next((chain for chain in chains if chain in reaching), None):
                if len(topic) > 1 and not any(chain in joining((node,), name, length) for name in asked.gold):
                    return Diagnosis("entity", "a namesake of the topic")
                if self._chains.says_only(asked, chain):
                    return Diagnosis("gold", f"gold lacks an end of {self._text(chain)}")
                return Diagnosis("condition", f"a condition on {self._text(chain)} is not met")
        return None

    def _other_chain(self, topic: Topic, chains: list[Chain], wrong: Name) -> Chain | None:
        """Find the narrowest of the shortest chains to the wrong name. It is no longer than gold's."""
        fan_out = self._chains.connections.fan_out
        for length in range(1, len(chains[0]) + 1):
            chain = min(self._chains.joining(topic, wrong, length), key=lambda c: (fan_out(c), c), default=None)
            if chain and (length == 1 or fan_out(chain) <= _BY_CHANCE * fan_out(chains[-1])):
                return chain
        return None

    def _is_of_another_kind(self, asked: Asked, chains: list[Chain], wrong: Name) -> bool:
        """Whether the name shares no kind with gold, and gold's chains seldom end at its kind."""
        gold_kinds = {kind for name in asked.gold for node in name.nodes for kind in self._kinds(node)}
        usual, kind_of = {kind for chain in chains for kind in self._usual_kinds(chain[-1])}, self._graph.kind_of
        return not any(
            not gold_kinds.isdisjoint(self._kinds(node)) or kind_of.item(node) in usual for node in wrong.nodes
        )

    def _usual_kinds_of(self, step: int) -> list[int]:
        counts = np.bincount(self._graph.kind_of[self._graph.along[step].end])
        return np.flatnonzero(counts >= _USUAL_SHARE * counts.sum()).tolist()

    def _kinds_of(self, node: int) -> tuple[str, ...]:
        graph = self._graph
        return graph.kinds[graph.kind_of[node]], *(graph.entities.column("other_kinds")[node].as_py() or ())

    def _kind(self, name: Name) -> str:
        return name.computed.removeprefix("a ") or (self._kinds(name.nodes[0])[0] if name.nodes else "text")

    def _wrong_kind(self, gold: Name, wrong: Name) -> Diagnosis:
        return Diagnosis("wrong-kind", in_place_of(self._kind(wrong), self._kind(gold)))

    @staticmethod
    def _another(wrong: Name) -> str:
        return "another number" if wrong.computed == "a number" else "the opposite of yes or no"

    def _text(self, chain: Chain) -> str:
        return chain_text(hops_of(self._graph, chain))


def in_place_of(given: str, wanted: str) -> str:
    """Word a confusion of two kinds or of two chains."""
    return f"“{given}” in place of “{wanted}”"
