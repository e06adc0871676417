"""Which words can say each relation and each kind of a graph."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path

import numpy as np

from kgqa.graph.graph import Chain, Graph
from kgqa.graph.steps import Step
from kgqa.text.encoder import Encoder, Pretrained
from kgqa.text.phrasing.kind_words import kind_words
from kgqa.text.phrasing.label_phrases import phrasebook
from kgqa.text.phrasing.phrase_files import Phrasebook, read_phrases
from kgqa.text.phrasing.samples import are_dates, are_numbers, meanings_of
from kgqa.text.word_classes import AGENTS, LOCATING, NARROWER, OPERATORS
from kgqa.text.words import OTHER, TOPIC, Masked, label_words

Words = frozenset[str]
_PLACES = frozenset({"place", "location", "city", "town", "country", "region", "continent", "address", "office"})


def taught_words(book: Phrasebook | None, questions: Iterable[tuple[Masked, Chain]]) -> dict[str, str]:
    """Return, in the form that a workspace stores, the words that its owner used for each chain of steps.

    They come from a phrases file, and from training questions with the chains that explain their answers.
    """
    found: dict[Chain, set[str]] = defaultdict(set)
    for chain, phrases in book.steps.items() if book else ():
        found[chain] |= _words_in(phrase.text for phrase in phrases)
    for text, chain in questions:
        found[chain] |= {word for word in text if word not in (TOPIC, OTHER)}
    return {" ".join(map(str, chain)): " ".join(sorted(words)) for chain, words in sorted(found.items()) if chain}


class Lexicon:
    """The words of each fragment and of each kind.

    A fragment is a short chain of steps that one phrase can say: a single step, a step and its reverse ("the same
    currency as"), or a step that goes without saying and the one after it ("the currency of Lyon").
    """

    def __init__(self, graph: Graph, encoder: Encoder, phrases: Path | None, taught: Mapping[str, str] | None) -> None:
        """Without a `phrases` file, the labels and the thesaurus give the words. `taught` is from `taught_words`."""
        self.graph = graph
        self.knows_taught_words = taught is not None or phrases is not None
        book = read_phrases(graph, phrases) if phrases or not isinstance(encoder, Pretrained) else _book(graph, encoder)
        self.labels = [_words_in([label_words(label)]) for label in graph.relations]
        found: dict[Chain, set[str]] = defaultdict(set)
        for chain, said in book.steps.items():
            found[chain] |= _words_in(phrase.text for phrase in said if phrase.split != "test") - NARROWER
        for key, words in (taught or {}).items():
            found[tuple(map(int, key.split()))] |= set(words.split())
        for step in range(graph.num_steps):
            found.setdefault((step,), set())
        self.fragments: dict[Chain, Words] = {
            chain: frozenset(words - OPERATORS).union(*self._label_words(chain)) for chain, words in found.items()
        }
        self.kinds = [self._kind_words(kind, book) for kind in graph.kinds]
        self.roles = [_words_in(book.roles.get(kind, ())) for kind in graph.kinds]
        self.words = frozenset().union(*self.fragments.values(), *self.kinds)
        self.leads_to, self.end_kinds = cache(self._leads_to), cache(self._end_kinds)

    def is_agent(self, kind: int) -> bool:
        """Return whether the kind is one of people or organisations."""
        return not AGENTS.isdisjoint(self.kinds[kind])

    def with_mixed(self, kinds: Iterable[int]) -> tuple[int, ...]:
        """Return these kinds and the mixed ones that they are part of, such as "movie or tag" for "tag"."""
        named = {self.graph.kinds[kind] for kind in kinds}
        return tuple(k for k, name in enumerate(self.graph.kinds) if not named.isdisjoint([name, *name.split(" or ")]))

    def _end_kinds(self, step: int) -> list[int]:
        """Return the kinds at which a step ends. A mixed kind is left out where one of its parts is there.

        In a graph with one node for each name, a few tags are of the kind "movie or tag", because a film has that name.
        """
        kinds = {self.graph.kinds[kind]: kind for kind in np.flatnonzero(self.graph.arrives[step]).tolist()}
        return [
            kind for name, kind in kinds.items() if " or " not in name or kinds.keys().isdisjoint(name.split(" or "))
        ]

    def _leads_to(self, step: int) -> str:
        """Return "date", "number" or "thing"."""
        ends = self.graph.along[step].end
        return "date" if are_dates(self.graph, ends) else "number" if are_numbers(self.graph, ends) else "thing"

    def _label_words(self, chain: Chain) -> list[Words]:
        """A label's own words say its step, in either direction. They do not say a step that is left unsaid."""
        there_and_back = len(chain) == 2 and self.graph.opposite(chain[0]) == chain[1]
        return [self.labels[Step(chain[0]).relation]] if len(chain) == 1 or there_and_back else []

    @staticmethod
    def _kind_words(kind: str, book: Phrasebook) -> Words:
        named = [] if kind.startswith("thing ") else [label_words(kind)]  # "thing with price" is no word for it
        words = _words_in([*named, *(text for text in book.kinds[kind] if not text.startswith("thing "))])
        return words if _PLACES.isdisjoint(words) else words | LOCATING


def _book(graph: Graph, encoder: Pretrained) -> Phrasebook:
    return phrasebook(graph, meanings_of(graph), kind_words(graph, encoder), None)


def _words_in(texts: Iterable[str]) -> Words:
    return frozenset(re.findall(r"[^\W_]+", re.sub(r"\{\w+\}", " ", " ".join(set(texts)).lower())))
