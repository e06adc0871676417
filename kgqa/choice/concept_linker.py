"""Stage 1 over a graph of everyday concepts: every word and phrase that names one, by its spelling or its lemma."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from kgqa.text.words import Word, plain, split
from kgqa.unicode import tidy

MAX_CONCEPTS = 40  # of one text; the longest names are kept
_MAX_NAME = 5  # words
_ARTICLES = frozenset(("a", "an", "the"))
_FUNCTION_WORDS = frozenset(  # no name in a question starts with one of these
    (
        "of",
        "for",
        "in",
        "on",
        "at",
        "to",
        "by",
        "with",
        "from",
        "as",
        "and",
        "or",
        "if",
        "is",
        "are",
        "it",
        "you",
        "that",
    )
)
_BREAKS = frozenset(",.?!:")


class Concept(NamedTuple):
    entity: int
    start: int  # the place of its first word
    end: int  # the place after its last
    share: float  # the share of the text's content words that it covers


class ConceptLinker:
    def __init__(self, ids: Mapping[str, int]) -> None:
        """`ids` maps each concept's name, in lower case, to its entity."""
        from simplemma import lemmatize
        from spacy.lang.en.stop_words import STOP_WORDS

        self._ids, self._empty = ids, STOP_WORDS | _BREAKS | {"-"}
        self._lemma = lru_cache(50_000)(lambda word: lemmatize(word, "en").lower())
        self._lemma("loaded")  # its dictionary, which the first question would wait for

    def link(self, words: Sequence[Word], bad_starts: frozenset[str] = _FUNCTION_WORDS) -> list[Concept]:
        """Find the concepts in the order of the text. They may overlap: "computer speakers" gives three."""
        texts = [plain(word.text) for word in words]
        content = [text not in self._empty for text in texts]
        found: dict[int, Concept] = {}
        for size in range(1, _MAX_NAME + 1):
            for start in range(len(words) - size + 1):
                end = start + size
                if (
                    (covered := sum(content[start:end]))
                    and texts[start] not in bad_starts
                    and _BREAKS.isdisjoint(texts[start:end])
                ):
                    for entity in self._entities(words[start:end]):
                        found.setdefault(entity, Concept(entity, start, end, covered / sum(content)))
        longest = sorted(found.values(), key=lambda concept: -concept.share)[:MAX_CONCEPTS]
        return sorted(longest, key=lambda concept: (concept.start, -concept.end))

    def link_choice(self, choice: str) -> list[Concept]:
        """Find a choice's concepts. One that is all stop words ("go out") can still be a concept's whole name."""
        words = split(choice.replace("[", " "))
        return self.link(words, frozenset()) or [
            Concept(entity, 0, len(words), 1.0) for entity in self._entities(words)
        ]

    def named(self, name: str) -> list[int]:
        """Find the concepts that this whole name stands for, an exact spelling first."""
        spelled = tidy(name).lower().replace("_", " ")
        return [self._ids[spelled]] if spelled in self._ids else self._entities(split(spelled))

    def _entities(self, words: Sequence[Word]) -> list[int]:
        bare = [text for word in words if (text := plain(word.text)) not in _ARTICLES]
        if not bare:
            return []
        gaps = ["", *(" " * (after.start > before.end) for before, after in pairwise(words))]
        typed = "".join(gap + plain(word.text) for gap, word in zip(gaps, words, strict=True))
        lemmas = list(map(self._lemma, bare))
        forms = (bare, lemmas, [*bare[:-1], lemmas[-1]], [lemmas[0], *bare[1:]])
        names = dict.fromkeys([typed] * (plain(words[0].text) not in _ARTICLES) + [" ".join(form) for form in forms])
        return [self._ids[name] for name in names if name in self._ids]
