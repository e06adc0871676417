"""The words for a catalog's kinds, fields and links. A synonym that could mean two of them is not used."""

import json
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

from kgqa.query.sketch.catalog import Catalog, Field, Hop, Link
from kgqa.text.phrasing.labels import PREPOSITIONS, Sense, inflect, is_noun, meaning_of, singular
from kgqa.text.word_classes import is_dictionary_word
from kgqa.text.words import label_words
from kgqa.training.reader.generator.pools import FIELDS, KINDS, Entry, listed

_MAX_ALIASES = 3
_KEY_WORDS = ("id", "code", "number", "no", "num", "name", "key", "ssn", "zip", "phone")
_SAYINGS = ("nouns", "verbs", "states", "more", "less", "asks", "counted")
_KNOWN_FIELDS = {
    (name, label): entry
    for name, entries in FIELDS.items()
    for entry in reversed(entries)
    for label in listed(entry["labels"])
}
_KNOWN_KINDS = {
    kind.partition("/")[0]: (role, kind.split("/")[1:])
    for role, entry in KINDS["roles"].items()
    for kind in listed(entry["kinds"])
}
_meaning, _singular = cache(meaning_of), cache(singular)


def wikidata_aliases(path: Path | str) -> dict[str, list[str]]:
    """Read the first few short, plain aliases of each property in a file with a JSON object a line."""
    found = {}
    for entry in map(json.loads, Path(path).read_text(encoding="utf-8").splitlines()):
        if plain := [alias for alias in entry.get("aliases") or () if re.fullmatch(r"[a-z]{3,}( [a-z]+){0,2}", alias)]:
            found[label_words(entry.get("label") or "")] = plain[:_MAX_ALIASES]
    return found


class Vocabulary:
    """A word stands in a list several times if it is to be drawn more often."""

    def __init__(self, catalog: Catalog, aliases: Mapping[str, Sequence[str]]) -> None:
        self.catalog, self._aliases = catalog, aliases
        self.noun = {kind: _singular(label_words(kind) or "item") for kind in catalog.kinds}
        self.role = {kind: _role(noun) for kind, noun in self.noun.items()}
        synonyms = {kind: _KNOWN_KINDS.get(noun, ("", []))[1] for kind, noun in self.noun.items()}
        labels = [_singular(label_words(field.label) or "value") for field in catalog.fields]
        labels += [_singular(label_words(link.label) or "link") for link in catalog.links]
        taken = Counter([*self.noun.values(), *labels, *(word for words in synonyms.values() for word in words)])
        self.nouns = {k: [noun] * 5 + [w for w in synonyms[k] if taken[w] == 1] for k, noun in self.noun.items()}
        self.fields: dict[Field, Entry] = {}
        for kind in catalog.kinds:
            self._add_fields(kind)
        self.senses: dict[Hop, list[Sense]] = {}
        self._add_links()
        said = [*taken, *(value for field in catalog.fields for value in field.values)]
        said += [text for entry in self.fields.values() for key in (*_SAYINGS, "opposite") for text in entry[key]]
        said += [sense.text for senses in self.senses.values() for sense in senses]
        self.stems = {word[:4] for text in said for word in label_words(text).split()}

    def is_only_link(self, hop: Hop) -> bool:
        return self.catalog.implied_paths(hop.start).get(hop.end) == (hop,)

    def _add_fields(self, kind: str) -> None:
        entries = {field: self._entry(field) for field in self.catalog.fields_of[kind]}
        claims = Counter(t for e in entries.values() for t in {e["own"], *(t for key in _SAYINGS for t in e[key])})
        claims.update([*self.noun.values(), *(label_words(hop.link.label) for hop in self.catalog.hops_from[kind])])
        for field, entry in entries.items():
            entry |= {key: [text for text in entry[key] if claims[text] == 1] for key in _SAYINGS}
            entry["nouns"] += [entry["own"]] * (1 + len(entry["nouns"]) * (not entry.get("terse")))
            self.fields[field] = entry

    def _entry(self, field: Field) -> Entry:
        """Return a field's entry in the pool, or else one that is made from its label."""
        own = label_words(field.label) or "value"
        rest = own.removeprefix(self.noun[field.kind] + " ")
        is_year = field.type == "number" and "year" in own.split() and "per" not in own
        names = [(name, label) for label in (own, rest) for name in ("date" if is_year else field.type,)]
        known = next((_KNOWN_FIELDS[name] for name in names if name in _KNOWN_FIELDS), None)
        fits = known is not None and self.role[field.kind] in (*known["of"].split(), "thing")
        entry = {**(known if known and fits else _guessed(field, rest, is_year)), "own": own, "is_year": is_year}
        entry |= {key: list(listed(entry.get(key, ""))) for key in (*_SAYINGS, "opposite")}
        entry["is_code"] = field.type == "number" and own.split()[-1] in _KEY_WORDS
        if not fits and field.type != "boolean":
            entry["nouns"] += [rest] * (rest != own and len(rest) > 2)
            entry["nouns"] += [a for a in self._aliases.get(own, ())[:2] if is_noun(a.split()[-1])]
        if field.type in ("date", "boolean") and entry["nouns"] and fits:
            entry["terse"] = not is_noun(own.split()[-1])
        return entry

    def _add_links(self) -> None:
        found = {link: self._link_senses(link) for link in self.catalog.links}
        for kind in self.catalog.kinds:
            links = dict.fromkeys(hop.link for hop in self.catalog.hops_from[kind])
            claims = Counter(text for link in links for text in {s.text for senses in found[link] for s in senses})
            claims.update(text for field in self.catalog.fields_of[kind] for text in set(self.fields[field]["nouns"]))
            for hop in self.catalog.hops_from[kind]:
                own, others = found[hop.link]
                others = [sense for sense in others if claims[sense.text] == 1]
                senses = [*own * max(2, len(others) // len(own)), *others]
                senses = [~sense for sense in senses] if hop.reversed else senses
                senses += [~sense for sense in senses if sense.form == "noun"] * hop.link.symmetric
                self.senses[hop] = self._with_plain_senses(hop, senses) if self.is_only_link(hop) else senses

    def _link_senses(self, link: Link) -> tuple[list[Sense], list[Sense]]:
        """Return the senses in the label's own words, and the others."""
        words = re.sub(r"(?<=.) id$", "", label_words(link.label)) or "link"
        head, tail = self.role[link.head], "self" if link.head == link.tail else self.role[link.tail]
        is_cryptic = not all(map(is_dictionary_word, words.split())) or words.split()[-1] in _KEY_WORDS
        is_plain = _singular(words.removeprefix("has ")) == self.noun[link.tail]
        if tail != "self" and (is_plain or (is_cryptic and self.is_only_link(Hop(link)))):
            return [Sense("noun", self.noun[link.tail])], []
        meaning = _meaning(words)
        for entry in KINDS["links"]:
            fits = head in listed(entry["from"]) and tail in listed(entry["to"])
            if fits and {words, words.removeprefix("has ")} & set(listed(entry["labels"])):
                said = [
                    Sense(form, text.lstrip("~"), text[0] == "~")
                    for form in ("noun", "verb", "state")
                    for text in listed(entry.get(f"{form}s", ""))
                ]
                return [sense for sense in said if sense in meaning.own] or said, said
        people = [
            self.role[kind] == "person"
            for kind, role in ((link.head, meaning.head), (link.tail, meaning.tail))
            if role == "person"
        ]
        others = [sense for sense in meaning.others[:5] if all(people) and sense.text not in self.noun.values()]
        others += [
            sense for alias in self._aliases.get(words, ())[:2] for sense in _meaning(alias).own[:1] if tail != "self"
        ]
        return list(meaning.own) or [Sense("noun", words)], others

    def _with_plain_senses(self, hop: Hop, senses: list[Sense]) -> list[Sense]:
        """The only link between two kinds needs no word of its own: "the plants of Acme", "orders for Ada"."""
        plain = [Sense("noun", self.noun[hop.end]), Sense("noun", self.noun[hop.start], True)]
        if is_single(hop):
            plain += [Sense("state", word) for word in listed(KINDS["roles"][self.role[hop.end]]["prepositions"])]
        says_more = any(sense.text != self.noun[hop.link.tail] for sense in senses)
        return senses * (1 + says_more * (5 * len(plain) // len(senses))) + plain


def is_single(hop: Hop) -> bool:
    """Whether a hop leads to one thing."""
    return not (hop.reversed or hop.link.many)


@cache
def plural(noun: str) -> str:
    return noun if noun in ("staff", "equipment", "personnel") else inflect(noun, "NNS")


def _role(noun: str) -> str:
    last = noun.split()[-1]
    known = _KNOWN_KINDS.get(noun) or _KNOWN_KINDS.get(last)
    return known[0] if known else "person" if re.search("([^l]|al)ist$|ian$|ee$|man$", last) else "thing"


def _guessed(field: Field, words: str, is_year: bool) -> Entry:
    first, *rest = words.split()
    last = words.split()[-1]
    if field.type == "boolean":
        said = " ".join(rest) if first in ("is", "has", "was") and rest else words
        if first == "has" or (
            first != "is" and is_noun(last) and not last.endswith("ed") and first not in PREPOSITIONS
        ):
            verb = first.endswith("s") and rest and first != "has"
            return {"verbs": " ".join([_singular(first), *rest])} if verb else {"counted": said}
        return {"states": said}
    if field.type == "date" or is_year:
        event = [word for word in words.split() if word not in ("date", "year", "on", "at", "of", "time")]
        happened = " ".join(event) if event and event[-1].endswith("ed") else ""
        return {"states": happened, "more": "newer, more recent", "less": "older"}
    like = _KNOWN_FIELDS.get((field.type, last), {})
    entry = {key: like[key] for key in ("range", "made", "key", "more", "less", "needs_noun", "no_sum") if key in like}
    if field.type == "number":
        counted = re.fullmatch(r"(?:number of|num of|num|no of) (.+)|(.+) count", words)
        entry["counted"] = (
            plural(_singular(counted[1] or counted[2])) if counted else words * (_singular(words) != words)
        )
    return entry
