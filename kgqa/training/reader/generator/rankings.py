"""Questions that put things in order: superlatives, sorted lists and choices between two."""

from collections.abc import Callable
from dataclasses import replace

from kgqa.query.sketch.catalog import Field
from kgqa.query.sketch.tree import Column, Named, Sketch, Value
from kgqa.training.reader.generator import constants
from kgqa.training.reader.generator.clauses import Clause, Phrase, asked, modifier
from kgqa.training.reader.generator.pools import WORDS, listed
from kgqa.training.reader.generator.selections import COUNT, Drawn, used_by
from kgqa.training.reader.generator.summaries import Summaries
from kgqa.training.reader.generator.vocabulary import is_single, plural

_ONE = Value(1.0)


class Rankings(Summaries):
    def _ranked(self, sketch: Sketch, things: Callable[[bool], Phrase], clause: Clause) -> Drawn:
        """Word a question for the first, the first few or the nth by an order that `clause` says with "the most"."""
        dice, roll, is_person = self.dice, self.dice.random(), self.is_person(sketch.kind)
        sketch, number = replace(sketch, top=_ONE), ""
        if roll < 0.22:
            value, number = constants.small_number(dice, dice.choice((2, 3, 3, 4, 5, 5, 10, 10, 15, 20)))
            sketch = replace(sketch, top=value)
        elif roll < 0.31:
            place = dice.randint(2, 5)
            ordinal = dice.choice(listed(WORDS["ordinals"])[place - 2].split("/"))
            clause = clause._replace(
                text=clause.text.replace("the ", f"the {ordinal} ", 1),
                adjective=clause.adjective and f"{ordinal} {clause.adjective}",
            )
            if subject := clause.subject:
                clause = clause._replace(
                    subject=subject._replace(text=subject.text.replace("the ", f"the {ordinal} ", 1))
                )
            sketch = replace(sketch, top=None, nth=Value(float(place)))
        phrase = things(bool(number))
        sketch = replace(sketch, conditions=sketch.conditions + phrase.conditions)
        if (not phrase.is_bare and not clause.adjective) or dice.chance(0.3):
            return dice.say(
                "rank_verb", things=f"{number} {phrase.text}", verb=asked(dice, clause, bool(number))
            ), sketch
        after = "" if clause.adjective else modifier(dice, clause, bool(number), is_person)
        text = f"{number} {clause.adjective} {phrase.text} {after}".strip()
        if number:
            return dice.say("top", x=text), sketch
        is_counted = sketch.sort and sketch.sort.aggregate
        if sketch.columns == (Column(),) and dice.chance(0.35):
            used = used_by(phrase) + ([sketch.sort.field] if sketch.sort and sketch.sort.field else [])
            if is_counted:  # a column that many things share would turn them into one group
                used += self.catalog.hops_from[sketch.kind]
                used += [field for field in self.catalog.fields if field.values]
            if drawn := self._value_of(sketch.kind, Phrase(f"the {text}"), used):
                return drawn[0], replace(sketch, columns=drawn[1])
        who = "who" if is_person and sketch.columns == (Column(),) else "what"
        return dice.say("first", who=who, x=text), sketch

    def _extreme(self, field: Field, descending: bool, of_two: bool = False) -> Clause:
        """Draw "has the highest price", "is the dearest" or "costs the most"; or, of two things, "is dearer"."""
        dice, entry, side = self.dice, self.vocabulary.fields[field], "more" if descending else "less"
        degree = (lambda word: word) if of_two else _superlative
        the = "" if of_two else "the "
        if entry[side] and dice.chance(0.6):
            adjective = degree(dice.choice(entry[side]))
            return Clause((), "be", the + adjective, adjective=adjective)
        if self.fields.is_date(field):
            when, past = degree("later" if descending else "earlier"), not entry.get("ahead")
            if (entry["verbs"] or entry["states"]) and dice.chance(0.6):
                return Clause(
                    (),
                    "do" if entry["verbs"] else "be",
                    f"{dice.choice(entry['verbs'] or entry['states'])} {the}{when}",
                    past,
                )
            return Clause((), "have", f"the {when} {self.fields.noun(field)}")
        if entry["verbs"] and dice.chance(0.5):
            return Clause((), "do", f"{dice.choice(entry['verbs'])} {the}{degree(side)}")
        if entry["counted"] and dice.chance(0.8):
            return Clause(
                (), "have", f"{the}{degree('more' if descending else 'fewer')} {dice.choice(entry['counted'])}"
            )
        return Clause((), "have", f"the {degree(dice.say(side))} {self.fields.noun(field)}")

    def _superlative(self, kind: str) -> Drawn:
        if not (field := self._field(kind, "number", "date")):
            return None
        descending, noun = self.dice.chance(0.6), self.noun(kind)
        sketch = Sketch(kind, sort=Column((), field), descending=descending)
        return self._ranked(
            sketch, lambda many: self._some(kind, 0.4, [field], many, noun), self._extreme(field, descending)
        )

    def _most_related(self, kind: str) -> Drawn:
        if not (hops := [hop for hop in self.catalog.hops_from[kind] if not is_single(hop)]):
            return None
        dice, hop, noun, descending = self.dice, self.dice.choice(hops), self.noun(kind), self.dice.chance(0.78)
        sketch = Sketch(kind, sort=Column((hop,), None, "count"), descending=descending)
        nouns = self.role_nouns(hop)
        if nouns and dice.chance(0.3) and (measure := self._measure(hop.end, (hop,), ("sum", "avg"))):
            first, _, rest = measure[1].partition(" ")
            what = dice.say("measure_of", a=first, f=rest, k=(other := dice.choice(nouns)), ks=plural(other))
            clause = Clause((), "have", f"the {_superlative(dice.say('more' if descending else 'less'))} {what}")
            sketch = replace(sketch, sort=measure[0])
        else:
            sense = self.sense(hop)
            others = self._some(hop.end, 0.2, [hop.opposite], True, self.head(hop, sense))
            clause = self.related(
                hop, sense, others._replace(text=dice.say("most" if descending else "fewest", x=others.text))
            )
            sketch = replace(sketch, conditions=clause.conditions if others.conditions else ())
            if sense.form == "noun" and sense.swapped:
                clause = clause._replace(text=clause.text.removeprefix("the ").removeprefix("a "))
        return self._ranked(sketch, lambda many: self._some(kind, 0.15, [hop], many, noun), clause)

    def _top_group(self, kind: str) -> Drawn:
        if not (group := self._group(kind)):
            return None
        dice, (key, noun, used), descending = self.dice, group, self.dice.chance(0.75)
        things, measure = (
            self._some(kind, 0.25, used),
            self._measure(kind, among=("sum", "avg")) if dice.chance(0.4) else None,
        )
        sketch = Sketch(kind, things.conditions, (key,), sort=measure[0] if measure else COUNT, descending=descending)
        if not measure and dice.chance(0.5):
            return dice.say("commonest", most="most" if descending else "least", g=noun, things=things.text), replace(
                sketch, top=_ONE
            )
        if measure:
            what = f"the {_superlative(dice.say('more' if descending else 'less'))} {measure[1]}"
            what += f" of {things.text}" * bool(len(self.catalog.kinds) > 1 or things.text.count(" "))
        else:
            what = dice.say("most" if descending else "fewest", x=things.text)
        return self._ranked(
            sketch, lambda many: Phrase(plural(noun) if many else noun, is_bare=True), Clause((), "have", what)
        )

    def _sorted(self, kind: str) -> Drawn:
        if not (field := self._field(kind, "number", "date")):
            return None
        dice, things, descending = self.dice, self._some(kind, 0.4, [field]), self.dice.chance(0.5)
        sketch = Sketch(kind, things.conditions, sort=Column((), field), descending=descending)
        slots, entry = {"things": things.text, "f": self.fields.noun(field)}, self.vocabulary.fields[field]
        if descending and dice.chance(0.4) and not self.fields.is_date(field):
            value, number = constants.small_number(dice, dice.choice((3, 5, 10, 20)))
            return dice.say("top_by", n=number, **slots), replace(sketch, top=value)
        if (adjectives := entry["more" if descending else "less"]) and dice.chance(0.4):
            return dice.say("sorted_adjective", most=_superlative(dice.choice(adjectives)), **slots), sketch
        return dice.say("descending" if descending else "ascending", **slots), sketch

    def _choice(self, kind: str) -> Drawn:
        dice, names, descending = self.dice, [self.fields.name(kind) for _ in range(2)], self.dice.chance(0.65)
        hops = [hop for hop in self.catalog.hops_from[kind] if not is_single(hop) and self.role_nouns(hop)]
        if hops and dice.chance(0.25):
            hop = dice.choice(hops)
            column = Column((hop,), None, "count")
            clause = Clause(
                (), "have", f"{'more' if descending else 'fewer'} {plural(dice.choice(self.role_nouns(hop)))}"
            )
        elif field := self._field(kind, "number", "date"):
            column, clause = Column((), field), self._extreme(field, descending, True)
        else:
            return None
        who = "who" if self.is_person(kind) else dice.choice(("which", f"which {self.noun(kind)}"))
        text = dice.say("choice", who=who, verb=asked(dice, clause, False), x=names[0], y=names[1])
        return text, Sketch(kind, (Named(tuple(map(Value, names))),), sort=column, descending=descending, top=_ONE)


def _superlative(comparative: str) -> str:
    first, *rest = comparative.split()
    irregular = {"more": "most", "less": "least", "better": "best", "worse": "worst"}
    return " ".join([irregular.get(first) or first.removesuffix("er") + "est", *rest])
