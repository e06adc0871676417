"""What an owner has taught about a graph, and which parts of it bear on a question."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from kgqa.model.reader.features import labels_of
from kgqa.query.sketch.catalog import Catalog
from kgqa.query.sketch.tree import Sketch, Value, labels_in, parts_of
from kgqa.text.mentions.tokens import reader_words
from kgqa.text.word_classes import forms_of
from kgqa.text.words import label_words, plain
from kgqa.unicode import tidy


@dataclass(frozen=True)
class Synonym:
    """Words that stand for the `label` of a kind or a relation, or for the `name` of a thing or a text value."""

    words: str
    label: str = ""
    name: str = ""


@dataclass(frozen=True)
class Correction:
    """The right reading of a question, with the synonyms that it shows. A synonym given directly has no question."""

    number: int
    question: str = ""
    sketch: Sketch | None = None
    synonyms: tuple[Synonym, ...] = ()


def plain_words(text: str) -> tuple[str, ...]:
    """Return the reader's words of a text, in lower case."""
    return tuple(plain(word.text) for word in reader_words(tidy(text)))


class TaughtSynonyms:
    """The synonyms of some corrections, found in a question in any form of their words."""

    def __init__(self, corrections: Sequence[Correction], catalog: Catalog) -> None:
        self._starting: dict[str, list[tuple[int, Synonym, tuple[str, ...]]]] = defaultdict(list)
        for correction in corrections:
            for synonym in correction.synonyms:
                for form in forms_of(words[0]) if (words := plain_words(synonym.words)) else ():
                    self._starting[form].append((correction.number, synonym, words))
        self.names = {each.words: each.name for correction in corrections for each in correction.synonyms if each.name}
        spelled = (tuple(label_words(label).split()) for label in labels_of(catalog)) if self._starting else ()
        self._phrases = {words for words in spelled if len(words) > 1}

    def said_in(self, words: Sequence[str]) -> list[tuple[int, Synonym]]:
        """Return the synonyms in these words, with their corrections' numbers.

        A word is no synonym where it is part of a longer label: "price" does not count in "list price".
        """
        found = [
            (number, synonym, span)
            for start, word in enumerate(words)
            for number, synonym, phrase in self._starting.get(word, ())
            if (span := _span_at(words, start, phrase))
        ]
        labels = [span for phrase in (self._phrases if found else ()) for span in _spans(words, phrase)]
        return [(number, each) for number, each, span in found if not any(set(span) < set(label) for label in labels)]


def wordings_of(synonyms: Sequence[Synonym], words: Sequence[str]) -> dict[str, str]:
    """Return, for each label that has a synonym in a question, all the words that the question uses for it."""
    found: dict[str, dict[str, None]] = defaultdict(dict)
    for synonym in (synonym for synonym in synonyms if synonym.label):
        own = label_words(synonym.label).split()
        is_said = all(not forms_of(word).isdisjoint(words) for word in own)
        found[synonym.label] |= dict.fromkeys([*own * is_said, *plain_words(synonym.words)])
    return {label: " ".join(said) for label, said in found.items()}


def is_used(synonym: Synonym, sketch: Sketch) -> bool:
    """Say whether a sketch has the label or the name that a synonym stands for."""
    if synonym.name:
        return any(isinstance(part, Value) and part.value == synonym.name for part in parts_of(sketch))
    return synonym.label in label_texts(sketch)


def label_texts(sketch: Sketch) -> list[str]:
    """Return the labels of a sketch's fields and links, and of every kind that it passes through."""
    found: list[str] = []
    for item in labels_in(sketch):
        found += [item] if isinstance(item, str) else [item.label]
        found += [getattr(item, end) for end in ("head", "tail") if hasattr(item, end)]
    return list(dict.fromkeys(found))


def _spans(words: Sequence[str], phrase: Sequence[str]) -> Iterator[range]:
    return filter(None, (_span_at(words, start, phrase) for start in range(len(words))))


def _span_at(words: Sequence[str], start: int, phrase: Sequence[str]) -> range:
    """The places of a phrase that begins at `start`, or no places."""
    span = range(start, start + len(phrase))
    is_there = span.stop <= len(words) and all(words[i] in forms_of(word) for i, word in zip(span, phrase, strict=True))
    return span if is_there else range(0)
