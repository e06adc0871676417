"""Varying an example as real ones vary: other labels, careless typing, and words that are also names."""

import random
import re
from dataclasses import replace
from typing import Any, TypeVar

from kgqa.query.sketch.catalog import Catalog, Field, Hop, Link
from kgqa.query.sketch.mentions import Mention
from kgqa.query.sketch.tree import Part, Sketch
from kgqa.text.label_matching import is_content_word
from kgqa.text.words import label_words

Varied = TypeVar("Varied")
_SHORT = {"number": "no", "quantity": "qty", "amount": "amt", "department": "dept", "percent": "pct", "year": "yr"}
_SHORT |= {"manager": "mgr", "date": "dt", "average": "avg", "count": "cnt", "account": "acct", "total": "tot"}
_OPENINGS = (
    "hi, ",
    "please ",
    "quick question: ",
    "hey ",
    "ok so ",
    "can you tell me ",
    "i need to know ",
    "i wonder ",
)
_ENDINGS = (" please", ", thanks", " pls", " again", " right now", " in the data", " in the table", " on record")


class Relabelling:
    """One way to rename a catalog's labels: shortened, with the kind before them, or as an export would write them."""

    def __init__(self, catalog: Catalog, rng: random.Random) -> None:
        self._rng, self._shortening = rng, rng.choice((0, 0, 0, 0.1, 0.35))
        self._prefixing, self._link_form = (
            rng.choice((0, 0, 0, 0.2, 0.8)),
            rng.choice(("{}", "{}", "{}", "{} id", "has {}")),
        )
        self._kinds = self._distinct({kind: self._words(kind) for kind in catalog.kinds})
        fields = {f: f._replace(kind=self._kinds[f.kind], label=self._field_label(f)) for f in catalog.fields}
        links = {
            link: link._replace(head=self._kinds[link.head], label=self._link_label(link), tail=self._kinds[link.tail])
            for link in catalog.links
        }
        self._renamed: dict[Field | Link, Field | Link] = {}
        pairs: list[tuple[Field | Link, Field | Link]] = [*fields.items(), *links.items()]
        for old, new in pairs:
            self._renamed[old] = new if new not in self._renamed.values() else new._replace(label=old.label + " ")
        self.catalog = Catalog(tuple(self._kinds.values()), self.apply(catalog.links), self.apply(catalog.fields))

    def apply(self, value: Varied) -> Varied:
        """Return a sketch, or any part of one, in the new labels."""
        changed: Any = value
        if isinstance(value, Field | Link):
            changed = self._renamed[value]
        elif isinstance(value, Hop):
            changed = Hop(self.apply(value.link), value.reversed)
        elif isinstance(value, tuple):
            changed = tuple(map(self.apply, value))
        elif isinstance(value, Part):
            changed = replace(value, **{name: self.apply(inner) for name, inner in vars(value).items()})
            changed = replace(changed, kind=self._kinds[value.kind]) if isinstance(value, Sketch) else changed
        return changed

    @staticmethod
    def _distinct(names: dict[str, str]) -> dict[str, str]:
        return names if len(set(names.values())) == len(names) else {name: name for name in names}

    def _words(self, label: str) -> str:
        return (
            " ".join(
                self._short(word) if self._rng.random() < self._shortening else word
                for word in label_words(label).split()
            )
            or label
        )

    def _short(self, word: str) -> str:
        if word in _SHORT or len(word) < 6:
            return _SHORT.get(word, word)
        return self._rng.choice((word[:3], word[:4], word[:4], (word[0] + re.sub("[aeiou]", "", word[1:]))[:5]))

    def _field_label(self, field: Field) -> str:
        words, kind = self._words(field.label), label_words(field.kind)
        return f"{kind} {words}" if self._rng.random() < self._prefixing and kind not in words else words

    def _link_label(self, link: Link) -> str:
        words = self._words(link.label)
        return self._link_form.format(words) if " " not in words and not link.many else words


def retyped(question: str, rng: random.Random) -> str:
    """Return the question as someone in a hurry might type it."""
    if rng.random() < 0.35:
        question = question.lower()
    if rng.random() < 0.08:
        question = question.replace("'", "") if question.count("'") == 1 else question
    if rng.random() < 0.08 and (long := re.findall(r"[a-z]{6,}", question)):
        word = rng.choice(long)
        at = rng.randrange(1, len(word) - 1)
        typo = rng.choice((word[:at] + word[at + 1 :], word[:at] + word[at + 1] + word[at] + word[at + 2 :]))
        question = question.replace(word, typo, 1)
    if rng.random() < 0.06:
        question = re.sub(r"(?<=. )(the|an|are|is) ", "", question)
    if rng.random() < 0.05:
        question = rng.choice(_OPENINGS) + question[0].lower() + question[1:]
    return question.rstrip("?.") + rng.choice(_ENDINGS) if rng.random() < 0.04 else question


def with_coincidences(mentions: list[Mention], words: list[str], catalog: Catalog, rng: random.Random) -> list[Mention]:
    """Add meanings that a real graph gives by chance: a word that is also a name, or a name in a second place."""
    owners: list[str | Field] = [*catalog.kinds, *(field for field in catalog.fields if field.type == "text")]

    def also(mention: Mention) -> Mention:
        owner, other = rng.choice(owners), (f"{mention.text} (another)",)
        if isinstance(owner, str):
            return replace(mention, things={owner: other, **mention.things})
        return replace(mention, texts={owner: other, **mention.texts})

    mentions = [also(m) if m.words and rng.random() < (0.3 if m.number is not None else 0.1) else m for m in mentions]
    taken = {place for mention in mentions for place in mention.words}
    free = [place for place, word in enumerate(words) if place not in taken and is_content_word(word)]
    for place in rng.sample(free, min(len(free), rng.choice((0, 0, 0, 1, 1, 2)))):
        mentions.append(also(Mention(words[place], range(place, place + 1), exact=rng.random() < 0.4)))
    return sorted(mentions, key=lambda mention: (not mention.words, mention.words.start))
