"""How well each word of a question matches each label of a schema: by spelling, as an abbreviation, or in meaning."""

import re
import threading
from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from functools import lru_cache
from itertools import combinations_with_replacement
from typing import NamedTuple

import numpy as np
from cachetools import LRUCache

from kgqa.graph.arrays import Bools
from kgqa.graph.edges import Floats, Ints
from kgqa.text.encoder import Pretrained
from kgqa.text.word_classes import UNITS, forms_of, is_dictionary_word, negated_word
from kgqa.text.words import label_words

_SMALL_WORDS = {"a", "an", "the", "of", "in", "on", "at", "to", "by", "for", "from", "with", "and", "or", "that", "it"}
_SMALL_WORDS |= {
    "is",
    "are",
    "was",
    "were",
    "be",
    "has",
    "have",
    "had",
    "do",
    "does",
    "did",
    "what",
    "which",
    "me",
    "i",
}
_CODE = re.compile(r"[a-z]+\d\w*|\d+[a-z]\w*|\d{4}")
_KEPT = 60_000  # words whose vectors are remembered


class Matches(NamedTuple):
    same: Bools  # [words, labels]: the word, in any form, is in the label
    abbreviated: Bools  # [words, labels]: the label has a short form of the word
    similarity: Floats  # [words, labels]: the greatest cosine between the word and one of the label's
    share: Floats  # [labels]: of the label's words, those that the question has


class _Labels(NamedTuple):
    places: dict[str, list[int]]  # for each word, where it is among all the labels' words
    codes: dict[str, list[int]]  # likewise for words with digits, such as "co2" or "2019", which may span two of them
    short_forms: dict[str, list[tuple[re.Pattern[str], list[int]]]]  # by first letter, the words that may be short
    vectors: Floats  # [all the labels' words, width]
    starts: Ints  # [labels], where each label's words begin


class LabelMatcher:
    """Words are compared by the frozen encoder's vector for each word alone. It can be shared between threads."""

    def __init__(self, encoder: Pretrained) -> None:
        self._encoder, self._lock = encoder, threading.Lock()
        self._vectors: LRUCache[str, Floats] = LRUCache(_KEPT)
        self.start, self.end = encoder.vocabulary["[CLS]"], encoder.vocabulary["[SEP]"]
        self.pieces = lru_cache(_KEPT)(lambda text: encoder.pieces(text) or [encoder.vocabulary["[UNK]"]])
        self._prepared = lru_cache(64)(self._prepare)
        self._wordings: Mapping[str, str] = {}

    def reworded(self, wordings: Mapping[str, str]) -> "LabelMatcher":
        """Return a matcher that reads each of these labels as other words. It shares this one's caches."""
        matcher = copy(self)
        matcher._wordings = wordings
        return matcher

    def label_pieces(self, label: str) -> list[int]:
        return self.pieces(" ".join(_words_of(self._wordings.get(label, label), keep_small=True)))

    def vectors(self, words: Iterable[str]) -> Floats:
        wanted = list(words)
        with self._lock:
            found = {word: self._vectors[word] for word in wanted if word in self._vectors}
        if new := [word for word in dict.fromkeys(wanted) if word not in found]:
            found.update(zip(new, self._encoder.sentences(new).numpy(), strict=True))
            with self._lock:
                self._vectors.update({word: found[word].copy() for word in new})
        return np.stack([found[word] for word in wanted])

    def match(self, words: Sequence[str], labels: Sequence[str]) -> Matches:
        known = self._prepared(tuple(map(self._wordings.get, labels, labels)))
        same, abbreviated = np.zeros((2, len(words), len(known.vectors)), bool)
        similarity = np.zeros(same.shape, np.float32)
        content = {place: word.lower() for place, word in enumerate(words) if is_content_word(word)}
        for place, word in content.items():
            short_units = UNITS[word][1].split("/") if word in UNITS and word.endswith("s") else ()  # "h" for "hours"
            for form in known.places.keys() & {*forms_of(word), negated_word(word), *short_units}:
                same[place, known.places[form]] = True
            for pattern, places in known.short_forms.get(word[0], ()):
                abbreviated[place, places] = bool(pattern.match(word))
        for place, word in enumerate(map(str.lower, words)):
            if word in known.codes:
                same[place, known.codes[word]] = similarity[place, known.codes[word]] = 1
        if content:
            similarity[list(content)] = self.vectors(content.values()) @ known.vectors.T
        share = np.add.reduceat(same.any(0), known.starts, dtype=np.float32) / np.diff(
            known.starts, append=same.shape[1]
        )
        return Matches(
            *(np.maximum.reduceat(table, known.starts, 1) for table in (same, abbreviated, similarity)), share
        )  # type: ignore[call-arg]

    def _prepare(self, labels: tuple[str, ...]) -> _Labels:
        split = [_words_of(label) for label in labels]
        words = [word for each in split for word in each]
        known = _Labels({}, {}, {}, self.vectors(words), np.cumsum([0, *map(len, split[:-1])]))
        for place, word in enumerate(words):
            known.places.setdefault(word, []).append(place)
        for start, each in zip(known.starts.tolist(), split, strict=True):
            for first, last in combinations_with_replacement(range(len(each)), 2):
                if last - first < 3 and _CODE.fullmatch(code := "".join(each[first : last + 1])):
                    known.codes.setdefault(code, []).extend(range(start + first, start + last + 1))
        for word, places in known.places.items():
            if pattern := _short_form(word):
                known.short_forms.setdefault(word[0], []).append((pattern, places))
        return known


def is_content_word(word: str) -> bool:
    return word.isalpha() and word.lower() not in _SMALL_WORDS


@lru_cache(_KEPT)
def _words_of(label: str, keep_small: bool = False) -> tuple[str, ...]:
    words = label_words(label).split() or [label.lower() or "?"]
    return tuple([word for word in words if keep_small or word not in _SMALL_WORDS] or words)


@lru_cache(_KEPT)
def _short_form(word: str) -> re.Pattern[str] | None:
    """A pattern for the words that this one may be short for: "qty" has its letters in the order of "quantity"."""
    if not 2 <= len(word) <= 6 or not word.isalpha() or (len(word) > 4 and is_dictionary_word(word)):
        return None
    return re.compile(word + ".." if is_dictionary_word(word) or len(word) == 2 else ".{0,4}?".join(word))
