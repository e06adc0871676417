"""Inferring the chain that a question asks for, from the way in which its topic is joined to its gold answers."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from kgqa.answer.answerer import Answerer
from kgqa.answer.graph_workspace import GraphWorkspace
from kgqa.evaluation.analysis.answer_names import Name
from kgqa.evaluation.analysis.connections import Connections
from kgqa.graph.graph import MAX_HOPS, Chain
from kgqa.graph.steps import Step
from kgqa.text.word_classes import GREATEST, LEAST, LIGHT, OPERATORS, forms_of
from kgqa.text.words import BRACKETED, TOPIC, label_words, plain, short_label, split
from kgqa.unicode import tidy

_NAMESAKES, _GOLD_ANSWERS, _ALIKE = 4, 4, 8  # tried for one topic, for one question, and questions for one wording
_DISCOUNT = 0.8  # on a chain's share of the gold answers for each further step, since long chains reach much by chance
_RESTRICTING = OPERATORS | LEAST | GREATEST | {"most", "first", "top", "main", "larger", "smaller", "bigger", "over"}

Topic = tuple[int, ...]
"""The nodes that one name in a question can mean, the likeliest first."""


class Asked(NamedTuple):
    """A question with its topics found."""

    words: tuple[str, ...]  # in lower case, with each topic masked
    topics: tuple[Topic, ...]
    gold: tuple[Name, ...]

    @property
    def is_restricted(self) -> bool:
        """Whether it has a superlative, a negation, a number or a second topic, which no single chain expresses."""
        return len(self.topics) > 1 or any(word in _RESTRICTING or word.isdecimal() for word in self.words)


class GoldChains:
    """`read` every question before asking for any `chains`, since those that are worded alike are evidence."""

    def __init__(self, workspace: Answerer) -> None:
        self._workspace, self._graph = workspace, workspace.queried_graph
        self.connections = Connections(self._graph)
        self._alike: dict[tuple[str, ...], list[Asked]] = defaultdict(list)
        self._infer_alike, self._words_of = cache(self._infer_for_wording), cache(self._label_forms)
        self._split = cache(lambda text: tuple(plain(word.text) for word in split(text)))

    def read(self, question: str, gold: Sequence[Name]) -> Asked:
        asked = Asked(*self._link(question), tuple(name for name in gold if name.nodes)[:_GOLD_ANSWERS])
        if len(asked.topics) == 1 and asked.gold and len(alike := self._alike[asked.words]) < _ALIKE:
            alike.append(asked)
        return asked

    def chains(self, asked: Asked) -> list[list[Chain]]:
        """For each topic, list the chains that may be meant, the likeliest first. A topic far from gold has none."""
        if len(asked.topics) == 1 and asked.gold:
            usual, ends = self._infer_alike(asked.words), self.connections.ends
            if usual and any(usual[0][0] in ends(node) for node in asked.topics[0]):  # "where is" suits many kinds
                return [usual]
        return [self._infer(asked, [(topic, name) for name in asked.gold]) for topic in asked.topics]

    def says_only(self, asked: Asked, chain: Chain) -> bool:
        """Whether the question has no word but its topic, small words, and the labels of the chain and of kinds."""
        labels = (*self._labels(chain), *(self._graph.kinds[self._graph.usual_ends[step]] for step in chain))
        return not set(asked.words).difference(LIGHT, [TOPIC], *map(self._words_of, labels))

    def _link(self, question: str) -> tuple[tuple[str, ...], tuple[Topic, ...]]:
        ids, parts = self._graph.ids, BRACKETED.split(question)
        if len(parts) == 3 and parts[1] in ids:  # a marked topic spares the linker
            return (*self._split(parts[0]), TOPIC, *self._split(parts[2])), ((ids[parts[1]],),)
        workspace = self._workspace
        if not isinstance(workspace, GraphWorkspace) or not (linkings := workspace.linker.link(tidy(question))):
            return self._split(question), ()
        linking, names = linkings[0], workspace.graph.names
        words = tuple(TOPIC if i in linking.places else plain(word) for i, word in enumerate(linking.words))
        mentions = linking.mentions[:MAX_HOPS]
        return words, tuple(tuple(ids[names[m.entity]] for m in each.matches[:_NAMESAKES]) for each in mentions)

    def _infer_for_wording(self, words: tuple[str, ...]) -> list[Chain]:
        alike = self._alike[words]
        return self._infer(alike[0], [(asked.topics[0], name) for asked in alike for name in asked.gold])

    def _infer(self, asked: Asked, pairs: Sequence[tuple[Topic, Name]]) -> list[Chain]:
        """Find the chains that join the most pairs of a topic and a gold answer.

        Of equal ones, those whose labels the question says are taken, and then the one that reaches the least. A
        restricted question keeps them all: "the largest city in Peru" does not ask for the capital.
        """
        scores: dict[Chain, float] = {}
        for length in range(1, MAX_HOPS + 1):
            most = len(pairs) * _DISCOUNT ** (length - 1)
            if max(scores.values(), default=0) >= most:
                break
            counts = Counter(chain for topic, name in pairs for chain in self.joining(topic, name, length))
            scores |= {chain: most * count / len(pairs) for chain, count in counts.items()}
        best = max(scores.values(), default=0)
        said = {chain: self._num_said(asked, chain) for chain, score in scores.items() if score == best}
        most_said = max(said.values(), default=0)
        tied = sorted((c for c in said if said[c] == most_said), key=lambda c: (self.connections.fan_out(c), c))
        return tied if asked.is_restricted else tied[:1]

    def joining(self, topic: Topic, name: Name, length: int) -> set[Chain]:
        """Find the chains of one length from any meaning of a topic to any meaning of a name."""
        pairs = ((start, end) for start in topic for end in name.nodes[:_NAMESAKES] if start != end)
        return set[Chain]().union(*(self.connections.chains(start, end, length) for start, end in pairs))

    def _num_said(self, asked: Asked, chain: Chain) -> int:
        return sum(not self._words_of(label).isdisjoint(asked.words) for label in set(self._labels(chain)))

    def _labels(self, chain: Chain) -> list[str]:
        return [self._graph.relations[Step(step).relation] for step in chain]

    @staticmethod
    def _label_forms(label: str) -> frozenset[str]:
        return frozenset[str]().union(*map(forms_of, set(label_words(short_label(label)).split()) - LIGHT))
