"""How the labels of relations and kinds read inside an English sentence."""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

from lemminflect import getAllLemmas, getInflection

_PREPOSITIONS = frozenset(
    [
        "about",
        "after",
        "against",
        "as",
        "at",
        "before",
        "by",
        "for",
        "from",
        "in",
        "into",
        "of",
        "on",
        "over",
        "through",
        "to",
        "under",
        "with",
        "within",
    ]
)


class Wording(NamedTuple):
    """A relation as a noun ("capital"), a verb ("works at") or a state ("located in")."""

    form: Literal["noun", "verb", "state"]
    text: str  # a verb is in the form that follows a singular subject
    plural: str = ""  # a verb after a plural subject
    base: str = ""  # a verb after "do not" or "did not"


def words_of(label: str) -> str:
    """Spell a label as words: `placeOfBirth`, `PLACE_OF_BIRTH` and `people.person.place_of_birth` read alike."""
    if " " not in label and re.search(r"[./#:]", label):
        paths = (re.split(r"[./#:]+", path.strip("./#<>"))[-1] for path in label.split(".."))
        label = " ".join(dict.fromkeys(paths)).strip() or label
    words = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", label).replace("_", " ").split()
    shouted = label.isupper() and len(label) > 3
    return " ".join(word.lower() if shouted or word.istitle() else word for word in words) or label


@lru_cache(4096)
def plural(noun: str) -> str:
    """Put a noun phrase in the plural, unless it is already. "Movie or year" becomes "movies or years"."""
    if " or " in noun:
        return " or ".join(map(plural, noun.split(" or ")))
    words = noun.split()
    if not words:
        return noun
    place = next((i - 1 for i, word in enumerate(words) if i and word in _PREPOSITIONS), len(words) - 1)
    word = words[place]
    if word == "person":
        words[place] = "people"
    elif word.isascii() and word.isalpha() and word not in ("people", "staff") and not is_plural(word):
        words[place] = (*getInflection(word, "NNS"), word)[0]
    return " ".join(words)


@lru_cache(4096)
def wording_of(label: str, links_like_things: bool) -> Wording:
    """Guess how a relation between things reads. Between things of one kind, "borders" is a verb and no noun."""
    first, *rest = words_of(label).split() or [label]
    if rest and first in ("has", "have", "in", "is") and rest[-1] not in _PREPOSITIONS:
        return Wording("noun", " ".join(rest))
    if rest and first in ("is", "was", "are"):
        return Wording("state", " ".join(rest))
    text, lemmas = " ".join([first, *rest]), getAllLemmas(first)
    ends_in_preposition = (first, *rest)[-1] in _PREPOSITIONS
    if (verb := lemmas.get("VERB", (first,))[0]) != first and not first.endswith("ing"):
        base = " ".join([verb, *rest])
        if first.endswith("s") and (ends_in_preposition or "NOUN" not in lemmas or (links_like_things and not rest)):
            return Wording("verb", text, base, base)
        is_past = first in getInflection(verb, "VBD")
        if is_past and (not rest or (ends_in_preposition and first not in getInflection(verb, "VBN"))):
            return Wording("verb", text, text, base)
    return Wording("state" if ends_in_preposition else "noun", text)


def is_plural(noun: str) -> bool:
    """Return whether the last word of a noun phrase is in the plural."""
    word = noun.rpartition(" ")[2]
    lemmas = getAllLemmas(word, "NOUN").get("NOUN")
    return word not in lemmas if lemmas else word.endswith("s")
