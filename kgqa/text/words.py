"""Splits a question into words, and masks its topics."""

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
    """Split a tidied question into words, dropping tags, emoji, other symbols and its final punctuation."""
    words = [
        Word((match["forced"] or match[0]).strip(), match.start(), match.end(), bool(match["forced"]))
        for match in _WORD.finditer(question)
        if not match["tag"]
    ]
    while words and words[-1].text in ("?", ".", "!"):
        words.pop()
    return words


def leave_out(question: str, omitted: Container[str]) -> str:
    """Remove the `omitted` words from a tidied question. They must be in the form that `plain` returns."""
    for word in reversed(split(question) if omitted else []):
        if plain(word.text) in omitted:
            question = question[: word.start].rstrip() + question[word.end :]
    return question.strip()


def fold(text: str) -> str:
    """Remove case, accents, spaces and punctuation from a name. `.de`, `-5` and `C++` keep their signs."""
    if text.isascii() and text.isalnum():
        return text.lower()
    letters = "".join(char for char in plain(text) if char.isalnum())
    key = re.sub(r"[^a-z0-9]", "", anyascii(letters).lower())
    if not key:
        return key
    return text[0] * (text[0] in "+.-") + key + text[len(text.rstrip("+#-")) :]


def plain(word: str) -> str:
    """Return a word in the lower-case form that the parser and the encoder are given."""
    return word.lower().replace("’", "'").replace("&", "and")


def mask(words: Sequence[str], topics: Sequence[int]) -> list[Masked]:
    """Return one masked text for each topic. `topics` are indices into `words`."""
    return [
        tuple(TOPIC if i == place else OTHER if i in topics else word for i, word in enumerate(words))
        for place in topics
    ]


def stable_hash(text: str) -> int:
    """Return a 64-bit hash that, unlike `hash`, is the same in every process."""
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:8])


def short_label(label: str) -> str:
    """Shorten a Freebase label, and return any other label unchanged.

    For example, `film.actor.film..film.performance.character` becomes `film: character`.
    """
    if not re.fullmatch(r"\w+(\.\.?\w+){2,}", label):
        return label
    return ": ".join(dict.fromkeys(part.rpartition(".")[2] for part in label.split("..")))


def label_words(label: str) -> str:
    """Spell a label such as `plays_in_club` or `hasManager` as lower-case words."""
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", label))).lower()
