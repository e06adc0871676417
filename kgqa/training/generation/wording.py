"""Composes phrases into the text of a question. `{x}` stands for the topic, and `{y}` for a second one."""

import random
import re
from collections.abc import Sequence
from typing import NamedTuple

from kgqa.text.phrasing.phrase_files import GRAMMAR, Phrase, Phrasebook
from kgqa.text.words import label_words

_CHOICE = re.compile(r"\[([^\[\]]*)\]")
_NUMBER = re.compile(r"<([^<>/]*)/([^<>]*)>")
_TOPIC_FIRST = re.compile(r"(the )?\{x\}")
_SMALL_WORDS = frozenset({"the", "is", "are", "does", "do", "that", "a", "'s"})


class Part(NamedTuple):
    """One phrase of a question, with the kind of thing that it names and whether there are usually several."""

    phrase: Phrase
    kind: str
    several: bool = False


class Writer:
    """Writes the texts of questions by filling the grammar's templates with phrases, at random."""

    def __init__(self, book: Phrasebook, other_words: Sequence[str], rng: random.Random, noise: float = 1.0) -> None:
        """`noise` scales how often a text gets an aside, chatter, a filler, a role or dropped words."""
        self._book, self._other_words, self._rng, self._noise = book, other_words, rng, noise

    def _adds_noise(self, chance: float) -> bool:
        return self._rng.random() < chance * self._noise

    def question(self, topic_kind: str, parts: Sequence[Part], subject: str = "{x}") -> str | None:
        """Write a question by nesting `parts` around the topic, innermost first. Return None if they do not fit."""
        rng = self._rng
        if subject == "{x}" and self._adds_noise(0.14 / len(parts)):
            rest = self.question(topic_kind, parts, "@")
            return rest and self._fill(
                rng.choice(GRAMMAR["aside"]), parts[0], it=_pronoun(rest, label_words(topic_kind), rng)
            )
        inner = self._nest(topic_kind, parts[:-1], subject)
        if inner is None:
            return None
        last, form = parts[-1], parts[-1].phrase.form
        if form in GRAMMAR["ask"] and (
            form not in GRAMMAR["thing"] or rng.random() < (0.25 if form == "noun" else 0.6)
        ):
            text = self._fill(rng.choice(GRAMMAR["ask"][form]), last)
            ambiguous = form in ("noun", "direct") and _TOPIC_FIRST.match(text) and not inner[1]
            return None if ambiguous else text.replace("{x}", inner[0])
        plural = self._plural(last)
        thing = self._noun_phrase(last, *inner, plural)
        return thing and self._fill(rng.choice(GRAMMAR["frame"]), last, plural).replace("{x}", thing[0])

    def beyond(self, topic_kind: str, parts: Sequence[Part]) -> str | None:
        """Write a question that no path answers, such as a count or a superlative over `parts`."""
        inner, templates = self._nest(topic_kind, parts[:-1], "{x}"), GRAMMAR["beyond"].get(parts[-1].phrase.form)
        if inner is None or templates is None:
            return None
        text = self._fill(self._rng.choice(templates), parts[-1], self._rng.random() < 0.5).replace("{x}", inner[0])
        return None if parts[-1].kind in self._book.counted and re.search("how|number of|count of", text) else text

    def mislinked(self, topic_kind: str, parts: Sequence[Part]) -> str | None:
        """Write a question about something unknown, in which an ordinary word is marked as the topic."""
        words = (self.question(topic_kind, parts, self._rng.choice(self._other_words)) or "").split()
        if len(words) < 4:
            return None
        words[self._rng.randrange(len(words) - 2)] = "{x}"
        return " ".join(words)

    def both(self, first: Part, second: Part) -> str | None:
        """Write a question that asks for what `first` reaches from `{x}` and `second` also reaches from `{y}`."""
        templates = GRAMMAR["both"].get(first.phrase.form)
        if templates is None or second.phrase.form != "clause":
            return None
        return self._fill(self._rng.choice(templates), first, second=second.phrase.text.replace("{x}", "{y}"))

    def pair(self, phrase: Phrase, noun: Part) -> str:
        """Write an unanswerable question about two topics."""
        return self._fill(phrase.text, noun, noun=noun.phrase.text)

    def roughen(self, text: str) -> str:
        """Sometimes drop small words, as a search query does, or add chatter."""
        rng = self._rng
        if self._adds_noise(0.25):
            share = rng.choice((0.4, 1.0))
            text = " ".join(word for word in text.split() if word not in _SMALL_WORDS or rng.random() > share)
        if self._adds_noise(0.2):
            chatter = rng.choice(GRAMMAR["chatter"]).replace("{remark}", rng.choice(GRAMMAR["remark"]))
            text = self._resolve_choices(chatter).replace("{x}", text)
        return re.sub(r"\b(the |a )+(the )", r"\2", " ".join(text.split()))

    def _nest(self, topic_kind: str, parts: Sequence[Part], subject: str) -> tuple[str, bool] | None:
        """Wrap `parts` around the subject, and return the result as `_noun_phrase` does."""
        if subject == "{x}" and self._book.roles and self._adds_noise(0.2):
            subject = self._resolve_choices(
                f"[the|the|] {self._rng.choice(self._book.roles[topic_kind])} {{x}}"
            ).strip()
        elif subject == "{x}":
            subject = self._fill(self._rng.choice(GRAMMAR["topic"]), Part(Phrase("", "", "", True), topic_kind), False)
        inner: tuple[str, bool] | None = (subject, True)
        for part in parts:
            inner = inner and self._noun_phrase(part, *inner, self._plural(part))
        return inner

    def _noun_phrase(self, part: Part, inner: str, inner_is_tight: bool, plural: bool) -> tuple[str, bool] | None:
        """Wrap `part` around `inner`, and return the noun phrase and whether it is tight, or None if it cannot be.

        A tight phrase can take a possessive: "Peru's capital" is tight, and "the capital of Peru" is not.
        """
        templates = GRAMMAR["thing"].get(part.phrase.form)
        if templates is None:
            return None
        text = self._fill(self._rng.choice(templates), part, plural)
        topic_first = bool(_TOPIC_FIRST.match(text))
        return None if topic_first and not inner_is_tight else (text.replace("{x}", inner), topic_first)

    def _plural(self, part: Part) -> bool:
        return self._rng.random() < (0.75 if part.several else 0.12)

    def _fill(self, template: str, part: Part, plural: bool | None = None, **slots: str) -> str:
        """Fill a template's slots, resolve its choices, and put it in the singular or the plural."""
        rng = self._rng
        plural = self._plural(part) if plural is None else plural
        slots = {
            "it": part.phrase.text,
            **slots,
            "kind": rng.choice(self._book.kinds.get(part.kind, [part.kind])),
            "superlative": rng.choice(GRAMMAR["superlative"]),
        }
        if self._adds_noise(0.06):
            noun = "it" if part.phrase.form == "noun" else "kind"
            slots[noun] = f"{rng.choice(GRAMMAR['filler'])} {slots[noun]}"
        for name, value in slots.items():
            template = template.replace(f"{{{name}}}", value)
        return " ".join(_NUMBER.sub(r"\2" if plural else r"\1", self._resolve_choices(template)).split())

    def _resolve_choices(self, text: str) -> str:
        """Replace each `[a|b]` with one of its options, and each `{other}` with an unrelated word."""
        while _CHOICE.search(text):
            text = _CHOICE.sub(lambda match: self._rng.choice(match[1].split("|")), text)
        return re.sub(r"\{other\}", lambda _: self._rng.choice(self._other_words), text)


def _pronoun(text: str, kind: str, rng: random.Random) -> str:
    """Put "there", "its" or "it" where `@` marks the topic."""
    text = re.sub(r"(the )?@ 's", rng.choice(("its", "their")), text)
    text = re.sub(r"\b(in|of|for) @", lambda match: rng.choice(("there", "", f"{match[1]} it")), text)
    return text.replace("@", rng.choice(("it", "it", "they", "them", "that", f"that {kind}")))
