"""What a relation's label says: `plays_in_club` is the verb "play in" and the noun "club"."""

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
_SETTINGS = {"year": "time", "date": "time", "time": "time", "place": "place", "location": "place", "city": "place"}
_MAX_WORDS = 6

Form = Literal["noun", "verb", "state"]


class Sense(NamedTuple):
    """The tail is the head's `noun`; the head does the `verb` to the tail; the head is `state` the tail."""

    form: Form
    text: str  # a noun in the singular, a verb in its base form
    swapped: bool = False  # head and tail change places

    def __invert__(self) -> "Sense":
        return self._replace(swapped=not self.swapped)


class Meaning(NamedTuple):
    own: tuple[Sense, ...]  # in the label's own words
    others: tuple[Sense, ...]
    tail: str = ""  # "person", "place", "time" or "number", where that is known
    head: str = ""
    asks: tuple[tuple[str, bool], ...] = ()  # whole questions, and whether they ask for the head


@cache
def inflect(phrase: str, tag: str) -> str:
    """A verb phrase by its first word, and a noun phrase (NNS) by its head."""
    words = phrase.split()
    place = _head(words) if tag == "NNS" else 0
    forms = getInflection(words[place], tag) if words[place].isascii() and words[place].isalpha() else ()
    words[place] = "people" if (words[place], tag) == ("person", "NNS") else (*forms, words[place])[0]
    return " ".join(words)


def singular(phrase: str) -> str:
    words = phrase.split()
    place = _head(words)
    words[place] = _lemma(words[place], "NOUN") or words[place]
    return " ".join(words)


def meaning_of(label: str, dated: bool = False) -> Meaning:
    """Of a path such as `film.film.genre` or an IRI, the last part counts. A `dated` one leads to years or dates."""
    parts = re.split(r"[./#:]+", label.strip("./#<>")) if " " not in label else [label]
    words = label_words(parts[-1]).split()[:_MAX_WORDS] or label_words(label).split()[-1:] or ["link"]
    own, loose = _senses(words)
    if ".." in label and (first := label_words(label.partition("..")[0].rpartition(".")[2])):
        own.append(Sense("noun", singular(" ".join(dict.fromkeys([*first.split(), *words])))))
    event = [word for word in words if _SETTINGS.get(word) != "time" and word not in ("at", "in", "on", "was")]
    if dated and event and _participle(event[-1]):  # `founded` is then "founded in", and names no founder
        happened = [Sense("state", " ".join([*event, "in"]))]
        happened += [Sense("verb", f"{_lemma(event[-1], 'VERB')} in")] * (event[-1] != "born")
        own, loose = [*(sense for sense in own if sense.form == "noun" and len(words) > 1), *happened], []
    setting = "time" if dated else _SETTINGS.get(words[-1], "")
    for sense in (*own, *loose):
        known = entries()[dated]
        if found := known.get(sense) or known.get(~sense):
            line, against = found, sense not in known
            said = [~other if against else other for other in _said(line)]
            if sense.form == "noun" and len(words) == 1:  # "parents" is not also the verb
                own = [sense]
            asks = tuple((text, against) for text in line.get("asks", ()))
            others = tuple(dict.fromkeys(other for other in (*loose, *said) if other not in own))
            tail, head = (line.get("is", ""), line.get("of", ""))[:: -1 if against else 1]
            return Meaning(tuple(own), others, tail or setting, head, asks)
    return Meaning(tuple(own), tuple(loose), setting)


def _senses(words: list[str]) -> tuple[list[Sense], list[Sense]]:
    """Those that the words say, and those that a part of them suggests."""
    first, *rest = words
    if first in ("has", "have", "had") and rest[1:] and rest[0] == "been":
        return _senses(["is", *rest[1:]])
    if first in ("has", "have", "had") and rest and not (_participle(rest[0]) and not is_noun(rest[-1])):
        return _noun([word for word in rest if word not in ("a", "an", "the")] or rest)
    if first in ("has", "have", "had", "is", "was", "are", "were") and rest:
        rest = rest[1:] if rest[0] in ("a", "an", "the") and rest[1:] else rest
        return ([Sense("state", rest[0])], []) if rest[0] in ("a", "an") else _senses(rest)
    if first in PREPOSITIONS:
        own, loose = _noun(rest) if rest else ([], [])
        return ([*own], [*loose, Sense("state", first)]) if own else ([Sense("state", first)], [])
    cut = next((i for i, word in enumerate(words) if word in PREPOSITIONS), None)
    verb = _lemma(first, "VERB")
    conjugated = bool(verb) and first != verb and not first.endswith("ing")
    if cut is not None and (cut == len(rest) or (conjugated and words[cut] != "of")):
        ending = len(words) if words[-1] in PREPOSITIONS else cut + 1
        own, loose = _prepositional(words[:ending], verb)
        after = _noun(words[ending:]) if words[ending:] else ([], [])
        return [*after[0], *own], [*after[1], *loose]
    if not conjugated and not (verb and not rest and not is_noun(first)):
        return _noun(words)
    if not rest:
        return [*[Sense("noun", singular(first))] * is_noun(first), Sense("verb", verb)], _agents(verb, True)
    own, loose = _noun(rest)
    whole = [Sense("noun", singular(" ".join(words)))] * (_participle(first) or is_noun(first))
    return [*own, *whole, Sense("verb", verb)], loose


def _prepositional(words: list[str], verb: str) -> tuple[list[Sense], list[Sense]]:
    first, text, last = words[0], " ".join(words), words[-1]
    if _participle(first):
        if last == "by":
            active = " ".join([verb, *words[1:-1]])
            return [Sense("verb", active, True), Sense("state", text)], _agents(verb, False)
        return [Sense("state", text)], [Sense("verb", " ".join([verb, *words[1:]]))] * (first != "born")
    if last == "of" and is_noun(words[-2]):
        own, loose = _noun(words[:-1])
        return [*(~sense for sense in own), Sense("state", text)], [~sense for sense in loose]
    if verb and (first != verb or not is_noun(first) or len(words) == 2) and not first.endswith("ing"):
        return [Sense("verb", " ".join([verb, *words[1:]]))], []
    return [Sense("state", text)], []


def _noun(words: list[str]) -> tuple[list[Sense], list[Sense]]:
    whole, loose = singular(" ".join(words)), []
    head = singular(words[_head(words)])
    if counted := re.fullmatch(r"(?:number of|num|no of) (.+)|(.+) count", " ".join(words)):
        loose.append(Sense("noun", singular(counted[1] or counted[2])))
    elif len(words) == 3 and words[1] == "of":
        loose.append(Sense("noun", f"{words[2]} {head}"))
    elif len(words) > 1 and PREPOSITIONS.isdisjoint(words):
        loose += [Sense("noun", singular(" ".join(words[i:]))) for i in range(1, len(words)) if len(words[-1]) > 2]
        loose += [Sense("noun", " ".join(words[:-1]))] * (
            len(words[-1]) <= 2 or head in ("number", "name", "text", "index")
        )
        if head in _SETTINGS and (verb := _lemma(words[-2], "VERB")):
            loose += [Sense("state", f"{inflect(verb, 'VBN')} in"), Sense("noun", f"{head} of {words[-2]}")]
    if head != "number" and (stem := re.fullmatch(r"(\w{3,}?)(i?er|or)", head)):
        bases = (stem[1] + "y",) if stem[2] == "ier" else (stem[1], stem[1] + "e", stem[1][:-1])
        loose += [Sense("verb", base, True) for base in bases if _lemma(base, "VERB") == base and not is_noun(base)][:1]
    return [Sense("noun", whole)], loose


def _agents(verb: str, swapped: bool) -> list[Sense]:
    """ "director" for "direct"."""
    stem = inflect(verb, "VBG").removesuffix("ing")
    stem = stem[:-1] + "i" if re.search("[^aeiou]y$", stem) else stem
    return [Sense("noun", stem + ending, swapped) for ending in ("or", "er") if is_noun(stem + ending)][:1]


def _head(words: list[str]) -> int:
    return next((i - 1 for i, word in enumerate(words) if i and word in PREPOSITIONS), len(words) - 1)


def _lemma(word: str, part: str) -> str:
    return str(getAllLemmas(word, part).get(part, [""])[0])


def is_noun(word: str) -> bool:
    return bool(_lemma(word, "NOUN")) and not word.endswith(("ible", "able"))


def _participle(word: str) -> bool:
    forms = getAllInflections(verb, "VERB") if (verb := _lemma(word, "VERB")) and word != verb else {}
    return word in forms.get("VBN", forms.get("VBD", ()))


def _said(line: dict[str, Any], recognised: bool = False) -> list[Sense]:
    forms: tuple[Form, ...] = ("noun", "verb", "state")
    texts = {form: line.get(f"{form}s", "") for form in forms}
    listed = {form: text.partition("/")[0] if recognised else text.replace("/", ",") for form, text in texts.items()}
    entries = ((form, entry.strip()) for form, text in listed.items() for entry in text.split(","))
    return [Sense(form, entry.lstrip("~"), entry[0] == "~") for form, entry in entries if entry]


@cache
def entries() -> list[dict[Sense, dict[str, Any]]]:
    """The line of each sense: in any label, and in one that leads to dates, where even a vague entry is clear."""
    lines = THESAURUS["meanings"][::-1]
    general = {sense: line for line in lines for sense in _said(line, recognised=True)}
    vague = {sense: line for line in lines if line.get("is") == "time" for sense in _said(line)}
    return [
        general,
        vague | {sense: line for sense, line in general.items() if line.get("is") not in ("person", "place")},
    ]
