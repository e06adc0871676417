"""Noun phrases with conditions, which follow links to further noun phrases.

A condition always belongs to the nearest noun before it, so only the last one of a noun may end in another noun.
"""

from collections.abc import Collection, Sequence

from kgqa.query.sketch.catalog import Field, Hop
from kgqa.query.sketch.tree import AnyOf, Named, Not, Operator, Related, Test, Value
from kgqa.text.phrasing.labels import PREPOSITIONS, Sense, inflect
from kgqa.training.reader.generator import constants
from kgqa.training.reader.generator.clauses import Clause, Phrase, modifier, negated, predicate, relative
from kgqa.training.reader.generator.field_clauses import FieldClauses
from kgqa.training.reader.generator.pools import Dice
from kgqa.training.reader.generator.vocabulary import Vocabulary, is_single, plural

Used = Collection[Field | Hop]
_PRONOUNS = ("who ", "that ", "which ")
_COUNTS: tuple[Operator, ...] = (">", ">", ">", ">=", ">=", "<", "<=", "=", "between")


class NounPhrases:
    def __init__(self, vocabulary: Vocabulary, dice: Dice) -> None:
        self.vocabulary, self.catalog, self.dice = vocabulary, vocabulary.catalog, dice
        self.fields = FieldClauses(vocabulary, dice)
        self.stray: Clause | None = None  # words that mean nothing here, which the next phrase will include

    def noun(self, kind: str) -> str:
        return self.dice.choice(self.vocabulary.nouns[kind])

    def is_person(self, kind: str) -> bool:
        return self.vocabulary.role[kind] == "person"

    def phrase(self, kind: str, clauses: Sequence[Clause], in_plural: bool, noun: str = "") -> Phrase:
        """Return a noun with its clauses, and without an article."""
        dice, is_person, noun = self.dice, self.is_person(kind), noun or self.noun(kind)
        if self.stray and dice.chance(0.7):
            clauses, self.stray = [*clauses, self.stray], None
        before, after = list[Clause](), list[Clause]()
        for clause in sorted(clauses, key=lambda clause: (clause.is_open, clause.negated)):
            if clause.adjective and (not clause.text or (len(before) < 2 and dice.chance(0.7))):
                before.append(clause)
            else:
                after.append(clause)
        words = [*(clause.adjective for clause in before), plural(noun) if in_plural else noun]
        for place, clause in enumerate(after):
            joint = "but" if clause.negated and dice.chance(0.4) else "and"
            if place and (after[place - 1].negated or after[place - 1].is_open):
                words += ["and", relative(dice, clause, in_plural, is_person)]
            elif place and words[-1].startswith(_PRONOUNS) and not (clause.subject or after[place - 1].subject):
                words += [joint, predicate(dice, clause, in_plural)]
            elif (
                place
                and clause.verb == after[place - 1].verb == "have"
                and words[-1].startswith("with ")
                and not (clause.negated or clause.otherwise)
            ):
                words += ["and", clause.text]
            else:
                said = modifier(dice, clause, in_plural, is_person)
                is_joined = place > 0 and not said.startswith(_PRONOUNS) and not clause.subject and dice.chance(0.35)
                words += [*[joint] * is_joined, said]
        conditions = tuple(condition for clause in (*before, *after) for condition in clause.conditions)
        return Phrase(" ".join(words), conditions, in_plural, is_bare=not after)

    def clauses(self, kind: str, count: int, depth: int, used: Used = (), plain: bool = False) -> list[Clause]:
        """Draw up to `count` clauses on different fields and links. The first follows `depth` links if it can."""
        dice, found = self.dice, list[Clause]()
        fields = [field for field in self.catalog.fields_of[kind] if field not in used]
        hops = [hop for hop in self.catalog.hops_from[kind] if hop not in used]
        for place in range(count):
            if hops and depth and not place:
                found.append(self.linked(hops.pop(dice.randrange(len(hops))), depth, plain))
            elif hops and place and dice.chance(0.15):
                hop = hops.pop(dice.randrange(len(hops)))
                clause = self.related(hop, self.sense(hop), self.named(hop.end))
                found.append(negated(clause) if not plain and dice.chance(0.2) else clause)
            elif not plain and dice.chance(0.03):
                found.append(self.fields.search(None))
            elif not plain and len(fields) > 1 and count == 1 and dice.chance(0.08):
                found.append(self._either([self.fields.draw(field, True) for field in dice.sample(fields, 2)]))
            elif fields:
                found.append(self.fields.draw(fields.pop(dice.randrange(len(fields))), plain))
        return found

    def named(self, kind: str, several: bool = False) -> Phrase:
        dice = self.dice
        names = list(dict.fromkeys(self.fields.name(kind) for _ in range(1 + several)))
        text, noun = " or ".join(names), self.vocabulary.noun[kind]
        if not several and noun not in text and dice.chance(0.12):
            text = dice.say("named_person" if self.is_person(kind) else "named", k=noun, x=text)
        return Phrase(text, (Named(tuple(map(Value, names))),), definite=True, is_name=True)

    def identified(self, kind: str) -> Phrase:
        """Draw one thing by its name, or by a text that tells it from the others."""
        keys = [field for field in self.catalog.fields_of[kind] if self.vocabulary.fields[field].get("key")]
        if not keys or self.dice.chance(0.7 ** len(keys)):
            return self.named(kind)
        parts = {self.vocabulary.fields[field]["key"]: field for field in keys}
        if {"first", "last"} <= parts.keys() and self.dice.chance(0.5):
            values = {parts[part]: self.fields.text_value(parts[part]) for part in ("first", "last")}
            tests = tuple(Test(field, "=", (Value(value),)) for field, value in values.items())
            return Phrase(" ".join(values.values()), tests, definite=True, is_name=True)
        phrase = self.phrase(kind, [self.fields.equal(self.dice.choice(keys))], False)
        return phrase._replace(text="the " + phrase.text, definite=True)

    def reference(self, kind: str, depth: int, used: Used = ()) -> Phrase:
        """Draw the things that are `depth` links from an identified one: "the supplier of Fern"."""
        dice, hops = self.dice, [hop for hop in self.catalog.hops_from[kind] if hop not in used]
        if not depth or not hops:
            return self.identified(kind)
        hop = dice.choice(hops)
        inner, many = self.reference(hop.end, depth - 1, self._way_back(hop)), not is_single(hop.opposite)
        if (nouns := self.role_nouns(hop.opposite)) and dice.chance(0.7):
            noun = plural(dice.choice(nouns)) if many else dice.choice(nouns)
            is_short = inner.is_name or (
                "'s " in inner.text
                and not inner.plural
                and " of " not in inner.text
                and not inner.text.startswith("the ")
            )
            text = f"{inner.text}'s {noun}" if is_short and dice.chance(0.45) else f"the {noun} of {inner.text}"
            return Phrase(text, (Related(hop, inner.conditions),), many, True)
        phrase = self.phrase(kind, [self.related(hop, self.sense(hop), inner)], many)
        return phrase._replace(text="the " + phrase.text, definite=True)

    def role_nouns(self, hop: Hop) -> list[str]:
        """Return the nouns for the things at the end of a hop, such as "manager"."""
        return [sense.text for sense in self.vocabulary.senses[hop] if sense.form == "noun" and not sense.swapped]

    def sense(self, hop: Hop) -> Sense:
        """Draw a sense for a clause. Those that put the other end first are heavier to read, and are drawn less."""
        senses, itself = self.vocabulary.senses[hop], Sense("noun", self.vocabulary.noun[hop.start], True)
        fitting = [sense for sense in senses if sense != itself] or senses
        sense = self.dice.choice(fitting)
        return self.dice.choice(fitting) if sense.swapped else sense

    def head(self, hop: Hop, sense: Sense) -> str:
        """Return the noun for the things at the end of a hop, in a clause with this sense."""
        return sense.text if sense.form == "noun" and not sense.swapped else self.noun(hop.end)

    def related(self, hop: Hop, sense: Sense, other: Phrase, count: Test | None = None) -> Clause:
        """Return the clause that says that a hop leads to `other`."""
        dice, (form, text, swapped) = self.dice, sense
        past = form != "noun" and hop.link.label.lower().replace("_", " ").split(" ")[0].endswith("ed")
        past = past and dice.chance(0.7 if form == "verb" and not text.endswith((" in", " at", " to")) else 0.2)
        clause = Clause((Related(hop, other.conditions, count),), "have", other.text, is_open=not other.is_name)
        if form == "noun" and swapped:
            said = (
                f"{other.text}'s {text}"
                if other.is_name and dice.chance(0.3)
                else f"{dice.one_of('a, the')} {text} of {other.text}"
            )
            return clause._replace(verb="be", text=said)
        if form == "noun":
            if not other.definite or (
                text == self.vocabulary.noun[hop.end]
                and self.vocabulary.is_only_link(hop)
                and (text in other.text or not is_single(hop))
            ):
                return clause
            said = dice.say(
                "as_role" if other.is_name and text not in other.text else "as_long_role", f=text, x=other.text
            )
            return clause._replace(
                text=said, alternative=f"whose {text} is {other.text}" * (is_single(hop) and not other.plural)
            )
        clause = clause._replace(verb="do" if form == "verb" else "be", past=past)
        if not swapped:
            return clause._replace(text=f"{text} {other.text}")
        if (
            form == "verb"
            and PREPOSITIONS.isdisjoint(text.split())
            and text != "have"
            and dice.chance(0.4 if other.is_name else 0.85)
        ):
            return clause._replace(verb="be", text=f"{inflect(text, 'VBN')} by {other.text}")
        return clause._replace(text=text, subject=other)

    def count_test(self) -> tuple[Test, str]:
        dice, operator = self.dice, self.dice.choice(_COUNTS)
        low = dice.choice((1, 2, 2, 2, 3, 3, 4, 5, 6, 10, 20)) + (operator == "<")
        drawn = [
            constants.small_number(dice, n) for n in (low, low + dice.randint(2, 9))[: 1 + (operator == "between")]
        ]
        said = dice.say(f"count{operator}", x=drawn[0][1], y=drawn[-1][1])
        return Test(None, operator, tuple(value for value, _ in drawn)), said

    def linked(self, hop: Hop, depth: int, plain: bool = False) -> Clause:
        """Draw a clause that follows a hop, and `depth` links in all."""
        dice, sense, roll = self.dice, self.sense(hop), 1.0 if plain else self.dice.random()
        head, back = self.head(hop, sense), self._way_back(hop)
        if roll < 0.17 and not is_single(hop):
            test, amount = self.count_test()
            inner = self.clauses(hop.end, int(depth > 1 or dice.chance(0.3)), depth - 1, [hop.opposite], True)
            things = self.phrase(hop.end, inner, not amount.endswith((" 1", " one")), head)
            return self.related(hop, sense, things._replace(text=f"{amount} {things.text}"), test)
        if 0.17 < roll < 0.24 and depth == 1 and (clause := self._with_names(hop, sense)):
            return clause
        if 0.24 < roll < 0.3 and depth > 1 and (clause := self._implied(hop)):
            return clause
        if dice.chance(0.5 if depth == 1 else 0.3):
            several = depth == 1 and dice.chance(0.1)
            other = self.named(hop.end, True) if several else self.reference(hop.end, depth - 1, back)
            clause = self.related(hop, sense, other)
            return negated(clause) if not plain and depth == 1 and dice.chance(0.13) else clause
        count = dice.choice((0, 1, 1, 1, 1, 2) if depth == 1 and not plain else (1, 1, 1, 1, 2))
        is_negated = not plain and dice.chance(0.14 if count else 0.75)
        inner = self.clauses(hop.end, count, depth - 1, back, plain or is_negated or dice.chance(0.6))
        things = self.phrase(hop.end, inner, not is_single(hop) and dice.chance(0.4) and not is_negated, head)
        text = things.text if things.plural else "a " + things.text
        if head == self.vocabulary.noun[hop.end] and self.is_person(hop.end) and self._allows_someone(sense):
            text = (
                "someone " + text.removeprefix(f"a {head} ")
                if text.startswith(f"a {head} ") and dice.chance(0.6)
                else text
            )
        elif not (is_negated or things.plural or is_single(hop)) and dice.chance(0.2):
            text = "at least one " + things.text
        clause = self.related(hop, sense, things._replace(text=text))
        return negated(clause) if is_negated else clause

    def _allows_someone(self, sense: Sense) -> bool:
        return (sense.form != "noun" or sense.swapped) and sense.text not in PREPOSITIONS

    def _way_back(self, hop: Hop) -> list[Hop]:
        """The hop that undoes this one is mostly kept from following it."""
        is_useful = not is_single(hop.opposite) and self.dice.chance(0.9 if hop.link.symmetric else 0.2)
        return [] if is_useful else [hop.opposite]

    def _with_names(self, hop: Hop, sense: Sense) -> Clause | None:
        """Draw "the same supplier as Ivy", "both Fern and Ivy" or "Fern but not Ivy"."""
        dice, nouns = self.dice, self.role_nouns(hop)
        if nouns and (is_single(hop) or dice.chance(0.4)):
            other = self.named(hop.start)
            conditions = (Related(hop, (Related(hop.opposite, other.conditions),)),)
            if not is_single(hop):
                return Clause(conditions, "do", f"share a {dice.choice(nouns)} with {other.text}")
            if sense.form != "noun" and not sense.swapped:
                return self.related(
                    hop, sense, Phrase(f"the same {self.noun(hop.end)} as {other.text}", conditions[0].conditions)
                )
            return Clause(conditions, "have", dice.say("same", f=dice.choice(nouns), x=other.text))
        if is_single(hop):
            return None
        first, second, both = self.named(hop.end), self.named(hop.end), dice.chance(0.65)
        text = f"both {first.text} and {second.text}" if both else f"{first.text} but not {second.text}"
        edge = Related(hop, second.conditions)
        clause = self.related(hop, sense, Phrase(text, plural=both, definite=True))
        return clause._replace(conditions=(Related(hop, first.conditions), edge if both else Not(edge)))

    def _implied(self, hop: Hop) -> Clause | None:
        """Draw a clause that leaves out the kind in the middle of an obvious path."""
        paths = [path for path in self.catalog.implied_paths(hop.start).values() if len(path) == 2 and path[0] == hop]
        if not paths:
            return None
        last = self.dice.choice(paths)[1]
        things = self.phrase(last.end, self.clauses(last.end, 1, 0, plain=True), True)
        other = self.named(last.end) if self.dice.chance(0.6) else things
        conditions = (Related(hop, (Related(last, other.conditions),)),)
        return Clause(conditions, "be", self.dice.say("linked", x=other.text), is_open=not other.is_name)

    def _either(self, options: Sequence[Clause]) -> Clause:
        dice, (first, second) = self.dice, options
        conditions = (AnyOf((*first.conditions, *second.conditions)),)
        if first.verb == second.verb != "do" and first.past == second.past:
            text = f"{dice.choice(('', '', 'either '))}{first.text} or {second.text}"
            return Clause(conditions, first.verb, text, first.past, is_open=True)
        return Clause(conditions, first.verb, first.text, first.past, is_open=True, otherwise=second)
