"""Conditions with their words, and the English grammar that puts them after a noun or into a question."""

import re
from typing import Literal, NamedTuple

from kgqa.query.sketch.tree import Condition, Not
from kgqa.text.phrasing.labels import inflect
from kgqa.training.reader.generator.pools import Dice


class Phrase(NamedTuple):
    """A noun phrase, with the conditions that its things meet."""

    text: str
    conditions: tuple[Condition, ...] = ()
    plural: bool = False
    definite: bool = False
    is_name: bool = False
    is_bare: bool = False  # nothing follows its noun


class Clause(NamedTuple):
    """What things are, have or do. With a `subject`, it is what that is or does to them: "that Ada manages"."""

    conditions: tuple[Condition, ...]
    verb: Literal["be", "have", "do"]
    text: str  # after "do", it begins with a verb in its base form
    past: bool = False
    negated: bool = False
    subject: Phrase | None = None
    adjective: str = ""  # the same, said before the noun
    alternative: str = ""  # the same, said after the noun: "whose price is 5"
    is_open: bool = False  # it ends in a noun that a further condition would seem to belong to
    otherwise: "Clause | None" = None  # what follows "or"


def negated(clause: Clause) -> Clause:
    """Return the opposite of a clause that has one condition."""
    opposite = clause._replace(conditions=(Not(clause.conditions[0]),), adjective="", alternative="")
    if (subject := clause.subject) and not subject.definite:
        text = re.sub(r"^some(?=one|body)\w+", "nobody", subject.text)
        text = text if text != subject.text else "no " + text.removeprefix("a ")
        return opposite._replace(subject=subject._replace(text=text))
    alternative = clause.alternative.replace(" is ", " is not ", 1) if " is " in clause.alternative else ""
    return opposite._replace(negated=True, alternative=alternative, text=clause.text.replace("someone", "anyone", 1))


def _be(plural: bool, past: bool) -> str:
    return (("is", "are"), ("was", "were"))[past][plural]


def _do(plural: bool, past: bool) -> str:
    return "did" if past else "do" if plural else "does"


def predicate(dice: Dice, clause: Clause, plural: bool) -> str:
    """Return the clause as it follows its subject: "costs 5", "are not red", "Ada manages"."""
    if clause.otherwise:
        return " or ".join(
            predicate(dice, each, plural) for each in (clause._replace(otherwise=None), clause.otherwise)
        )
    before, plural = (clause.subject.text + " ", clause.subject.plural) if clause.subject else ("", plural)
    text, negation = clause.text, dice.choice((" not", "n't")) * clause.negated
    if clause.verb == "be":
        return f"{before}{_be(plural, clause.past)}{negation} {text}"
    if clause.verb == "have":
        if negation and text.startswith("a ") and dice.chance(0.6):
            text, negation = "no " + text[2:], ""
        text = "have " + text
    if negation and clause.past and dice.chance(0.3):
        return f"{before}never {inflect(text, 'VBD')}"
    if negation:
        return f"{before}{_do(plural, clause.past)}{negation} {text}"
    verb, _, rest = text.partition(" ")
    return f"{before}{inflect(verb, 'VBD') if clause.past else verb if plural else inflect(verb, 'VBZ')} {rest}"


def inverted(clause: Clause, subject: Phrase) -> str:
    """Return the clause with its auxiliary first: "does Fern cost 5"."""
    auxiliary = (_be if clause.verb == "be" else _do)(subject.plural, clause.past)
    return f"{auxiliary} {subject.text} {'not ' * clause.negated}{'have ' * (clause.verb == 'have')}{clause.text}"


def asked(dice: Dice, clause: Clause, plural: bool) -> str:
    """Return the clause as it follows "which things"."""
    return inverted(clause, clause.subject) if clause.subject else predicate(dice, clause, plural)


def relative(dice: Dice, clause: Clause, plural: bool, is_person: bool) -> str:
    pronoun = dice.choice(("who", "who", "that") if is_person else ("that", "that", "which"))
    return f"{pronoun} {predicate(dice, clause, plural)}"


def modifier(dice: Dice, clause: Clause, plural: bool, is_person: bool) -> str:
    """Return the clause as it follows a noun, mostly without "that"."""
    if clause.alternative and dice.chance(0.35):
        return clause.alternative
    if clause.subject or clause.otherwise:
        is_bare = clause.subject and clause.subject.is_name and dice.chance(0.5)
        return predicate(dice, clause, plural) if is_bare else relative(dice, clause, plural, is_person)
    if clause.verb == "have" and dice.chance(0.75):
        if clause.negated and clause.text.startswith("a "):
            return dice.say("without", x=clause.text[2:])
        return f"{'without' if clause.negated else dice.choice(('with',) * 9 + ('having',))} {clause.text}"
    is_noun_phrase = clause.text.startswith(("a ", "the ")) or "'s " in clause.text
    if (
        clause.verb == "be"
        and " " in clause.text
        and not is_noun_phrase
        and clause.text != clause.adjective
        and dice.chance(0.75)
    ):
        return "not " * clause.negated + clause.text
    if clause.verb == "do" and not clause.past and dice.chance(0.25):
        verb, _, rest = clause.text.partition(" ")
        return f"{'not ' * clause.negated}{inflect(verb, 'VBG')} {rest}"
    return relative(dice, clause, plural, is_person)
