"""Closed classes of English words, and the forms of any word. The classes are in `word_classes.toml`."""

import re
import tomllib
from functools import lru_cache

from lemminflect import getAllInflections, getAllLemmas

from kgqa.paths import ASSETS

_CLASSES = {
    name: words.split()
    for name, words in tomllib.loads((ASSETS / "phrases" / "word_classes.toml").read_text(encoding="utf-8")).items()
}
PUNCTUATION = frozenset(",.?!:-")
LIGHT = PUNCTUATION.union(_CLASSES["light"], _CLASSES["courtesy"])
LIGHT_PAIRS = frozenset(tuple(pair.split("_")) for pair in _CLASSES["light_pairs"])
NUMBERS = {word: number for number, word in enumerate(_CLASSES["numbers"], 1)}
SMALL_TALK = frozenset(_CLASSES["small_talk"])
PERSONAL = frozenset(_CLASSES["personal"])
NEGATION = frozenset(_CLASSES["negation"])
OPERATORS = NEGATION.union(_CLASSES["operators"])
UNITS = {
    spelling: (measure, spellings)
    for measure, spellings in (entry.split(":") for entry in _CLASSES["units"])
    for spelling in spellings.split("/")
}
QUERY_WORDS = frozenset(_CLASSES["query_words"])
LEAST, GREATEST = frozenset(_CLASSES["least"]), frozenset(_CLASSES["greatest"])
COMPARING = frozenset(_CLASSES["comparing"])
RESTRICTING = frozenset(_CLASSES["restricting"])
WISHING = frozenset(_CLASSES["wishing"])
SHARING = frozenset(_CLASSES["sharing"])
LOCATING = frozenset(_CLASSES["locating"])
AGENTS = frozenset(_CLASSES["agents"])
NARROWER = frozenset(_CLASSES["narrower"])

_OPPOSITES = [pair.split("/") for pair in _CLASSES["opposites"]]

_NEGATING_PREFIX = re.compile(r"^(un|non|in|dis)(?=[a-z]{4})")
_ENDINGS = ("ation", "ment", "ion", "ier", "er", "or", "e", "y")
_DERIVATION = re.compile(rf"(?<=\w{{4}})({'|'.join(_ENDINGS)})$")


@lru_cache(20_000)
def is_dictionary_word(word: str) -> bool:
    """Return whether a word in lower case is a form of an English noun, verb, adjective or adverb."""
    return bool(getAllLemmas(word))


def negated_word(word: str) -> str:
    """Return "paid" for "unpaid", and an empty text for a word that has no such prefix."""
    rest = _NEGATING_PREFIX.sub("", word)
    is_prefix = word.startswith(("un", "non")) or rest.endswith(("ive", "ble", "lid", "ete", "ed"))
    return rest if rest != word and is_prefix and not word.startswith("under") and is_dictionary_word(rest) else ""


def opposites_of(word: str) -> set[str]:
    """Return the words that a word denies: "paid" for "unpaid", and "closed" for "open"."""
    return {negated_word(word), *(other for pair in _OPPOSITES if word in pair for other in pair)} - {"", word}


def is_inflected_verb(word: str) -> bool:
    """Return whether a word in lower case is a form such as "made" or "involving", and no noun."""
    lemmas = getAllLemmas(word)
    return "NOUN" not in lemmas and word not in lemmas.get("VERB", (word,))


@lru_cache(20_000)
def forms_of(word: str) -> frozenset[str]:
    """Return a word with its inflections and those of its close relatives: "supplier" also gives "supplied".

    An adjective has no other forms, because "larger" asks for something that "large" does not.
    """
    lemmas = getAllLemmas(word)
    bases = {lemma for part in ("NOUN", "VERB") for lemma in lemmas.get(part, ())} or {word.removesuffix("s")}
    if "ADJ" not in lemmas:
        stems = {_DERIVATION.sub("", base) for base in bases}
        bases |= {stem + ending for stem in stems for ending in ("", *_ENDINGS)}
    inflected = (getAllInflections(base, part).values() for base in bases for part in ("NOUN", "VERB"))
    return frozenset({word, *bases, *(form for by_tag in inflected for forms in by_tag for form in forms)})
