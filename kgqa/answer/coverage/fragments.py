"""Finding the words of a question that ask for each step of a chain."""

from collections.abc import Iterator, Sequence
from itertools import product

from kgqa.graph.graph import Chain
from kgqa.graph.steps import Step
from kgqa.text.lexicon import Lexicon, Words
from kgqa.text.word_classes import LIGHT, SHARING, forms_of

OTHERS = SHARING | {"other", "others", "else", "another", "fellow", "co"}
_SMALL_WORDS = frozenset({"a", "an", "the", "has", "have", "is", "was", "of", "in", "on", "at", "to", "by", "for"})
_TELLING_PREPOSITIONS = frozenset({"with", "by", "for", "at", "to", "from", "on", "as", "about"})
_NEVER_ASKING = (LIGHT - {"kind", "type", "sort"}) | {"and", "how", "when"}
_ONE_PARTNER = 1.5  # partners on average, below which a step leads to one thing


class Fragments:
    """The words of one question, looked up in a lexicon. A topic's place has no forms, and so matches nothing."""

    def __init__(self, lexicon: Lexicon, words: Sequence[str], topics: Sequence[int]) -> None:
        self._lexicon, self._graph, self._words = lexicon, lexicon.graph, words
        self._forms = [
            frozenset() if place in topics else frozenset({word}) if word in LIGHT else forms_of(word)
            for place, word in enumerate(words)
        ]

    def places(self, words: Words) -> set[int]:
        """Return the places of the question's words that are among `words`, in any form."""
        return {place for place, forms in enumerate(self._forms) if not forms.isdisjoint(words)}

    def accounted(self, fragment: Chain) -> set[int]:
        """Return the places of the words that may be part of saying a fragment."""
        words = self._lexicon.fragments[fragment]
        if self._graph.turns_back(fragment) or self._graph.opposite(fragment[-1]) == fragment[-1]:
            words = words.union(OTHERS, *(self._lexicon.fragments[step,] for step in fragment))
        return self.places(words)

    def asking(self, fragment: Chain) -> set[int]:
        """Return the places of the words that, each by itself, ask for a fragment."""
        lexicon, graph, last = self._lexicon, self._graph, fragment[-1]
        words = lexicon.fragments[fragment]
        if len(fragment) == 2 and graph.opposite(fragment[0]) == last:  # "the same X as", or a word such as "costars"
            return self.places(
                OTHERS
                | words.difference(_NEVER_ASKING - {"with"}, *(lexicon.fragments[s,] - {"with"} for s in fragment))
            )
        starts, ends = (self._kind_words(step) for step in (graph.opposite(fragment[0]), last))
        if Step(last).reversed and graph.leaves[graph.usual_ends[graph.opposite(last)]].sum() == 1:
            starts = frozenset()  # in "the country with the time zone X", the topic's kind is the relation
        label = lexicon.labels[Step(last).relation] - _SMALL_WORDS
        words = (words - starts | ends) - _NEVER_ASKING | label
        return self.places(words | {"when"} if lexicon.leads_to(last) == "date" else words)

    def has_prepositions_of(self, chain: Chain) -> bool:
        """Return whether each preposition of the question is one that people use with some step of the chain."""
        return self.places(_TELLING_PREPOSITIONS) <= set().union(*(self.accounted((step,)) for step in chain)) and (
            "with" not in self._words or any("with" in self._lexicon.labels[Step(step).relation] for step in chain)
        )

    def covers(self, chain: Chain, topic_kind: int) -> list[tuple[Chain, ...]]:
        """Return each way to cut a chain into fragments such that each is asked for by a word of its own."""
        found = []
        for fragments in self._cuts(chain):
            needed = fragments[1:] if self._goes_without_saying(fragments[0], chain, topic_kind) else fragments
            options = [sorted(self.asking(fragment))[: len(needed)] for fragment in needed]
            if any(len(set(chosen)) == len(needed) for chosen in product(*options)):
                found.append(fragments)
        return found

    def _cuts(self, chain: Chain) -> Iterator[tuple[Chain, ...]]:
        if not chain:
            yield ()
        for size in range(1, len(chain) + 1):
            if chain[:size] in self._lexicon.fragments:
                yield from ((chain[:size], *rest) for rest in self._cuts(chain[size:]))

    def _goes_without_saying(self, first: Chain, chain: Chain, topic_kind: int) -> bool:
        """Whether the topic has no other step to take: "who is in Sales", or "the capital of +254"."""
        if len(first) > 1 or not Step(first[0]).reversed or self._graph.leaves[topic_kind].sum() > 1:
            return False
        return len(chain) == 1 or self._graph.partners(first[0]).mean() < _ONE_PARTNER

    def _kind_words(self, step: int) -> Words:
        return frozenset().union(*(self._lexicon.kinds[kind] for kind in self._lexicon.end_kinds(step)))
