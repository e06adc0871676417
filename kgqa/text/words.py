"""Cutting a question into words, and masking its topics."""

import hashlib
import re
from collections.abc import Container, Sequence
from typing import NamedTuple

from anyascii import anyascii

TOPIC, OTHER = "<topic>", "<other>"
"""The masks: for the topic being read, and for any other topic. No typed word can equal either."""

Masked = tuple[str, ...]

BRACKETED = re.compile(r"\[\s*(?P<forced>[^\[\]\s][^\[\]]*)\]")
_WORD = re.compile(
    "|".join(
        (
            BRACKETED.pattern,
            r"(?P<tag></?[a-z][^<>]*>)",
            r"[^\W_]+(?=n['’]t\b)|n['’]t\b|(?<=[\w\]])['’](?:s|m|d|re|ve|ll)\b",  # contractions
            r"(?<![\w.])(?:[+.][^\W_]+|-\d+)",  # +44, .de, -5
            r"[^\W_]+(?:\+\+?|#)(?![\w+])|\b[a-z]{1,2}-(?![\w-])",  # C++, C#, AB-
            r"[<>!]=|[<>≤≥≠]",
            r"[^\W_]+|[,.?!:&-]",
        )
    ),
    re.IGNORECASE,
)


class Word(NamedTuple):
    text: str
    start: int
    end: int
    forced: bool  # it was in [brackets], and `text` is all that they held


def split(question: str) -> list[Word]:
    """The words of a tidy question, without tags, emoji, other symbols, or the punctuation that ends it."""
    words = [
        Word((match["forced"] or match[0]).strip(), match.start(), match.end(), bool(match["forced"]))
        for match in _WORD.finditer(question)
        if not match["tag"]
    ]
    while words and words[-1].text in ("?", ".", "!"):
        words.pop()
    return words


def leave_out(question: str, omitted: Container[str]) -> str:
    """A tidy question without these words, which are as `plain` gives them."""
    for word in reversed(split(question) if omitted else []):
        if plain(word.text) in omitted:
            question = question[: word.start].rstrip() + question[word.end :]
    return question.strip()


def fold(text: str) -> str:
    """What is left of a name without case, accents, spaces or punctuation; `.de`, `-5` and `C++` keep their signs."""
    if text.isascii() and text.isalnum():
        return text.lower()
    letters = "".join(char for char in plain(text) if char.isalnum())
    key = re.sub(r"[^a-z0-9]", "", anyascii(letters).lower())
    if not key:
        return key
    return text[0] * (text[0] in "+.-") + key + text[len(text.rstrip("+#-")) :]


def plain(word: str) -> str:
    """A word as the parser and the encoder get it."""
    return word.lower().replace("’", "'").replace("&", "and")


def mask(words: Sequence[str], topics: Sequence[int]) -> list[Masked]:
    """One text for each topic, given the topics' places among `words`."""
    return [
        tuple(TOPIC if i == place else OTHER if i in topics else word for i, word in enumerate(words))
        for place in topics
    ]


def stable_hash(text: str) -> int:
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:8])


def short_label(label: str) -> str:
    """Freebase's `film.actor.film..film.performance.character` as `film: character`. Any other label stays."""
    if not re.fullmatch(r"\w+(\.\.?\w+){2,}", label):
        return label
    return ": ".join(dict.fromkeys(part.rpartition(".")[2] for part in label.split("..")))


def label_words(label: str) -> str:
    """`plays_in_club` and `hasManager` as words."""
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", label))).lower()
