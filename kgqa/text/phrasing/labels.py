"""Reads the meaning of a relation's label: `plays_in_club` gives the verb "play in" and the noun "club"."""

import re
import tomllib
from functools import cache
from typing import Any, Literal, NamedTuple

from lemminflect import getAllInflections, getAllLemmas, getInflection

from kgqa.paths import ASSETS
from kgqa.text.words import label_words

THESAURUS: dict[str, Any] = tomllib.loads((ASSETS / "phrases" / "thesaurus.toml").read_text(encoding="utf-8"))
PREPOSITIONS = {"about", "after", "against", "as", "at", "before", "by", "for", "from", "in", "into", "of", "on"}
PREPOSITIONS |= {"over", "through", "to", "under", "with", "within"}
_TIME_OR_PLACE = {
    "year": "time",
    "date": "time",
    "time": "time",
    "place": "place",
    "location": "place",
    "city": "place",
}
_MAX_WORDS = 6

Form = Literal["noun", "verb", "state"]


class Sense(NamedTuple):
    """One way to say a relation, as a noun, a verb or a state.

    With a noun, the tail is the head's `text`. With a verb, the head does `text` to the tail. With a state, the head is
    `text` the tail.
    """

    form: Form
    text: str  # a noun in the singular, a verb in its base form
    swapped: bool = False  # head and tail change places

    def __invert__(self) -> "Sense":
        return self._replace(swapped=not self.swapped)


class Meaning(NamedTuple):
    """The ways to say a relation, and the types of thing at its two ends."""

    own: tuple[Sense, ...]  # the senses in the label's own words
    others: tuple[Sense, ...]  # the senses that a part of the label or the thesaurus suggests
    tail: str = ""  # "person", "place", "time" or "number", where that is known
    head: str = ""
    asks: tuple[tuple[str, bool], ...] = ()  # whole questions, and whether they ask for the head


@cache
def inflect(phrase: str, tag: str) -> str:
    """Inflect a phrase to a Penn Treebank tag: the head of a noun phrase (NNS), or else the first word."""
    words = phrase.split()
    index = _head_index(words) if tag == "NNS" else 0
    forms = getInflection(words[index], tag) if words[index].isascii() and words[index].isalpha() else ()
    words[index] = "people" if (words[index], tag) == ("person", "NNS") else (*forms, words[index])[0]
    return " ".join(words)


def singular(phrase: str) -> str:
    """Put the head of a noun phrase in the singular."""
    words = phrase.split()
    index = _head_index(words)
    words[index] = _lemma(words[index], "NOUN") or words[index]
    return " ".join(words)


def meaning_of(label: str, dated: bool = False) -> Meaning:
    """Work out a label's meaning from its words and the thesaurus.

    Only the last part of an IRI or of a path such as `film.film.genre` is read. `dated` says that the relation leads to
    years or dates.
    """
    parts = re.split(r"[./#:]+", label.strip("./#<>")) if " " not in label else [label]
    words = label_words(parts[-1]).split()[:_MAX_WORDS] or label_words(label).split()[-1:] or ["link"]
    literal, suggested = _senses(words)
    if ".." in label and (first := label_words(label.partition("..")[0].rpartition(".")[2])):
        literal.append(Sense("noun", singular(" ".join(dict.fromkeys([*first.split(), *words])))))
    event = [word for word in words if _TIME_OR_PLACE.get(word) != "time" and word not in ("at", "in", "on", "was")]
    if dated and event and _is_participle(event[-1]):  # `founded` is then "founded in", and names no founder
        happened = [Sense("state", " ".join([*event, "in"]))]
        happened += [Sense("verb", f"{_lemma(event[-1], 'VERB')} in")] * (event[-1] != "born")
        literal, suggested = [*(sense for sense in literal if sense.form == "noun" and len(words) > 1), *happened], []
    tail_type = "time" if dated else _TIME_OR_PLACE.get(words[-1], "")
    for sense in (*literal, *suggested):
        known = thesaurus_entries()[dated]
        if found := known.get(sense) or known.get(~sense):
            entry, is_swapped = found, sense not in known
            synonyms = [~other if is_swapped else other for other in _listed_senses(entry)]
            if sense.form == "noun" and len(words) == 1:  # "parents" is not also the verb
                literal = [sense]
            asks = tuple((text, is_swapped) for text in entry.get("asks", ()))
            others = tuple(dict.fromkeys(other for other in (*suggested, *synonyms) if other not in literal))
            tail, head = (entry.get("is", ""), entry.get("of", ""))[:: -1 if is_swapped else 1]
            return Meaning(tuple(literal), others, tail or tail_type, head, asks)
    return Meaning(tuple(literal), tuple(suggested), tail_type)


def _senses(words: list[str]) -> tuple[list[Sense], list[Sense]]:
    """Return the senses that a label's words state, and the senses that only a part of them suggests."""
    first, *rest = words
    if first in ("has", "have", "had") and rest[1:] and rest[0] == "been":
        return _senses(["is", *rest[1:]])
    if first in ("has", "have", "had") and rest and not (_is_participle(rest[0]) and not is_noun(rest[-1])):
        return _noun_senses([word for word in rest if word not in ("a", "an", "the")] or rest)
    if first in ("has", "have", "had", "is", "was", "are", "were") and rest:
        rest = rest[1:] if rest[0] in ("a", "an", "the") and rest[1:] else rest
        return ([Sense("state", rest[0])], []) if rest[0] in ("a", "an") else _senses(rest)
    if first in PREPOSITIONS:
        literal, suggested = _noun_senses(rest) if rest else ([], [])
        return ([*literal], [*suggested, Sense("state", first)]) if literal else ([Sense("state", first)], [])
    preposition_at = next((i for i, word in enumerate(words) if word in PREPOSITIONS), None)
    verb = _lemma(first, "VERB")
    conjugated = bool(verb) and first != verb and not first.endswith("ing")
    if preposition_at is not None and (preposition_at == len(rest) or (conjugated and words[preposition_at] != "of")):
        ending = len(words) if words[-1] in PREPOSITIONS else preposition_at + 1
        literal, suggested = _prepositional_senses(words[:ending], verb)
        after = _noun_senses(words[ending:]) if words[ending:] else ([], [])
        return [*after[0], *literal], [*after[1], *suggested]
    if not conjugated and not (verb and not rest and not is_noun(first)):
        return _noun_senses(words)
    if not rest:
        return [*[Sense("noun", singular(first))] * is_noun(first), Sense("verb", verb)], _agent_nouns(verb, True)
    literal, suggested = _noun_senses(rest)
    whole = [Sense("noun", singular(" ".join(words)))] * (_is_participle(first) or is_noun(first))
    return [*literal, *whole, Sense("verb", verb)], suggested


def _prepositional_senses(words: list[str], verb: str) -> tuple[list[Sense], list[Sense]]:
    """Return the stated and the suggested senses of words that end in a preposition, such as "painted by"."""
    first, text, last = words[0], " ".join(words), words[-1]
    if _is_participle(first):
        if last == "by":
            active = " ".join([verb, *words[1:-1]])
            return [Sense("verb", active, True), Sense("state", text)], _agent_nouns(verb, False)
        return [Sense("state", text)], [Sense("verb", " ".join([verb, *words[1:]]))] * (first != "born")
    if last == "of" and is_noun(words[-2]):
        literal, suggested = _noun_senses(words[:-1])
        return [*(~sense for sense in literal), Sense("state", text)], [~sense for sense in suggested]
    if verb and (first != verb or not is_noun(first) or len(words) == 2) and not first.endswith("ing"):
        return [Sense("verb", " ".join([verb, *words[1:]]))], []
    return [Sense("state", text)], []


def _noun_senses(words: list[str]) -> tuple[list[Sense], list[Sense]]:
    """Return the stated and the suggested senses of a noun phrase: "number of beds" also suggests "bed"."""
    whole, suggested = singular(" ".join(words)), []
    head = singular(words[_head_index(words)])
    if counted := re.fullmatch(r"(?:number of|num|no of) (.+)|(.+) count", " ".join(words)):
        suggested.append(Sense("noun", singular(counted[1] or counted[2])))
    elif len(words) == 3 and words[1] == "of":
        suggested.append(Sense("noun", f"{words[2]} {head}"))
    elif len(words) > 1 and PREPOSITIONS.isdisjoint(words):
        suggested += [Sense("noun", singular(" ".join(words[i:]))) for i in range(1, len(words)) if len(words[-1]) > 2]
        suggested += [Sense("noun", " ".join(words[:-1]))] * (
            len(words[-1]) <= 2 or head in ("number", "name", "text", "index")
        )
        if head in _TIME_OR_PLACE and (verb := _lemma(words[-2], "VERB")):
            suggested += [Sense("state", f"{inflect(verb, 'VBN')} in"), Sense("noun", f"{head} of {words[-2]}")]
    if head != "number" and (stem := re.fullmatch(r"(\w{3,}?)(i?er|or)", head)):
        bases = (stem[1] + "y",) if stem[2] == "ier" else (stem[1], stem[1] + "e", stem[1][:-1])
        suggested += [
            Sense("verb", base, True) for base in bases if _lemma(base, "VERB") == base and not is_noun(base)
        ][:1]
    return [Sense("noun", whole)], suggested


def _agent_nouns(verb: str, swapped: bool) -> list[Sense]:
    """Return the noun for one who does `verb`, such as "director" for "direct", if there is one."""
    stem = inflect(verb, "VBG").removesuffix("ing")
    stem = stem[:-1] + "i" if re.search("[^aeiou]y$", stem) else stem
    return [Sense("noun", stem + ending, swapped) for ending in ("or", "er") if is_noun(stem + ending)][:1]


def _head_index(words: list[str]) -> int:
    """Return the index of a noun phrase's head: the word before the first preposition, or else the last word."""
    return next((i - 1 for i, word in enumerate(words) if i and word in PREPOSITIONS), len(words) - 1)


def _lemma(word: str, part_of_speech: str) -> str:
    """Return the word's base form as that part of speech, or an empty string if it cannot be one."""
    return str(getAllLemmas(word, part_of_speech).get(part_of_speech, [""])[0])


def is_noun(word: str) -> bool:
    return bool(_lemma(word, "NOUN")) and not word.endswith(("ible", "able"))


def _is_participle(word: str) -> bool:
    forms = getAllInflections(verb, "VERB") if (verb := _lemma(word, "VERB")) and word != verb else {}
    return word in forms.get("VBN", forms.get("VBD", ()))


def _listed_senses(line: dict[str, Any], recognised_only: bool = False) -> list[Sense]:
    """Return the senses in a thesaurus entry. `recognised_only` leaves out the vague ones, which follow a slash."""
    forms: tuple[Form, ...] = ("noun", "verb", "state")
    texts = {form: line.get(f"{form}s", "") for form in forms}
    listed = {
        form: text.partition("/")[0] if recognised_only else text.replace("/", ",") for form, text in texts.items()
    }
    items = ((form, entry.strip()) for form, text in listed.items() for entry in text.split(","))
    return [Sense(form, entry.lstrip("~"), entry[0] == "~") for form, entry in items if entry]


@cache
def thesaurus_entries() -> list[dict[Sense, dict[str, Any]]]:
    """Return two maps from a sense to its thesaurus entry: for labels in general, and for those that lead to dates.

    The second also has the vague senses of entries about time, because a date at the tail makes them clear.
    """
    lines = THESAURUS["meanings"][::-1]
    general = {sense: line for line in lines for sense in _listed_senses(line, recognised_only=True)}
    vague = {sense: line for line in lines if line.get("is") == "time" for sense in _listed_senses(line)}
    return [
        general,
        vague | {sense: line for sense, line in general.items() if line.get("is") not in ("person", "place")},
    ]
