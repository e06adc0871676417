"""Questions that list, count or look up things, or ask yes or no."""

from dataclasses import replace

from kgqa.query.sketch.catalog import Field, Hop
from kgqa.query.sketch.tree import Column, Named, Not, Sketch, Value
from kgqa.training.reader.generator.clauses import Clause, Phrase, asked, inverted
from kgqa.training.reader.generator.noun_phrases import NounPhrases, Used
from kgqa.training.reader.generator.vocabulary import is_single, plural

Drawn = tuple[str, Sketch] | None
COUNT = Column(aggregate="count")


class Selections(NounPhrases):
    def _depth(self) -> int:
        return self.dice.choice((0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 2, 2, 2, 3))

    def _some(self, kind: str, chance: float, used: Used = (), in_plural: bool = True, noun: str = "") -> Phrase:
        """Draw a kind's things, which have a condition or two by the given chance."""
        count = self.dice.choice((1, 1, 1, 1, 1, 2)) if self.dice.chance(chance) else 0
        depth = self.dice.choice((0, 0, 0, 0, 1, 1, 1, 2))
        return self.phrase(kind, self.clauses(kind, count, depth, used, self.dice.chance(0.6)), in_plural, noun)

    def _field(self, kind: str, *types: str) -> Field | None:
        fields = [field for field in self.catalog.fields_of[kind] if not types or field.type in types]
        fields = [field for field in fields if not self.vocabulary.fields[field]["is_code"]]
        return self.dice.choice(fields) if fields else None

    def _columns(self, kind: str, count: int, used: Used = ()) -> tuple[tuple[Column, ...], str]:
        """Draw up to `count` fields and links to show, with the words for them all."""
        options = [
            (Column((), f), self.fields.noun(f))
            for f in self.catalog.fields_of[kind]
            if f.type != "boolean" and f not in used
        ]
        for hop in self.catalog.hops_from[kind]:
            if is_single(hop) and hop not in used and (nouns := self.role_nouns(hop)):
                noun, field = self.dice.choice(nouns), self._field(hop.end, "text", "number")
                is_further = field and self.dice.chance(0.3)
                options.append(
                    (Column((hop,), field), f"{noun} {self.fields.noun(field)}")
                    if field and is_further
                    else (Column((hop,)), noun)
                )
        chosen = self.dice.sample(options, min(count, len(options)))
        if count > 1 and chosen and self.dice.chance(0.25):
            chosen = [(Column(), "name"), *chosen[: count - 1]]
        return tuple(column for column, _ in chosen), _and([noun for _, noun in chosen])

    def _select(self, kind: str, clauses: list[Clause], key: str) -> tuple[str, Sketch]:
        """Word a question about a set, perhaps with one of its clauses as the main verb."""
        dice = self.dice
        if clauses and (sum(clause.is_open for clause in clauses) > 1 or dice.chance(0.5)):
            last = clauses.pop(dice.randrange(len(clauses)))
            things = self.phrase(kind, clauses, True)
            sketch = Sketch(kind, things.conditions + last.conditions)
            people = [other for other in self.catalog.kinds if self.is_person(other)]
            if (
                key == "list"
                and people == [kind]
                and things.text == plural(self.vocabulary.noun[kind])
                and dice.chance(0.4)
            ):
                return f"who {asked(dice, last, False)}?", sketch
            return dice.say(f"{key}_verb", things=things.text, verb=asked(dice, last, True)), sketch
        things = self.phrase(kind, clauses, True)
        return dice.say(key, things=things.text), Sketch(kind, things.conditions)

    def _drawn_clauses(self, kind: str) -> list[Clause]:
        depth = self._depth()
        return self.clauses(kind, self.dice.choice((1, 1, 1, 1, 2) if depth > 1 else (1, 1, 1, 1, 2, 2, 2, 3)), depth)

    def _list(self, kind: str) -> Drawn:
        clauses = [] if self.dice.chance(0.02) else self._drawn_clauses(kind)
        text, sketch = self._select(kind, clauses, "list")
        if self.dice.chance(0.04) and not any(clause.is_open for clause in clauses):
            name = self.fields.name(kind)
            text = self.dice.say("except", question=text.rstrip("?."), x=name)
            sketch = replace(sketch, conditions=(*sketch.conditions, Not(Named((Value(name),)))))
        return text, sketch

    def _count(self, kind: str) -> Drawn:
        text, sketch = self._select(kind, [] if self.dice.chance(0.08) else self._drawn_clauses(kind), "count")
        return text, replace(sketch, columns=(COUNT,))

    def _chain(self, kind: str) -> Drawn:
        """Draw a long chain of links, or two branches from one thing."""
        dice, hops = self.dice, self.catalog.hops_from[kind]
        if not hops:
            return None
        if len(hops) > 1 and dice.chance(0.35):
            clauses = [self.linked(hop, dice.choice((1, 1, 2)), dice.chance(0.8)) for hop in dice.sample(hops, 2)]
        else:
            clauses = self.clauses(kind, dice.choice((1, 1, 1, 2)), dice.choice((2, 2, 2, 3, 3, 4)), plain=True)
        key = dice.choice(("list", "list", "count"))
        text, sketch = self._select(kind, clauses, key)
        return text, replace(sketch, columns=(COUNT,)) if key == "count" else sketch

    def _value_of(self, kind: str, thing: Phrase, used: Used = ()) -> tuple[str, tuple[Column, ...]] | None:
        """Word a question for some columns of a thing."""
        dice = self.dice
        columns, nouns = self._columns(kind, dice.choice((1, 1, 1, 1, 1, 2, 2, 3)), used)
        if not columns:
            return None
        field = columns[0].field if len(columns) == 1 and not columns[0].path else None
        if field and not thing.plural and dice.chance(0.6):
            entry = self.vocabulary.fields[field]
            asks = [*entry["asks"], *(f"how many {noun} does {{x}} have" for noun in entry["counted"])]
            if self.fields.is_date(field):
                when, (be, do) = (
                    "what year" if entry["is_year"] else "when",
                    ("is", "does") if entry.get("ahead") else ("was", "did"),
                )
                asks += [f"{when} {be} {{x}} {state}" for state in entry["states"]]
                asks += [f"{when} {do} {{x}} {verb}" for verb in entry["verbs"]]
            if asks:
                return dice.fill(dice.choice(asks), x=thing.text) + "?", columns
        return dice.say(
            "value_of_name" if thing.is_name and dice.chance(0.5) else "value", f=nouns, x=thing.text
        ), columns

    def _lookup(self, kind: str) -> Drawn:
        thing = self.reference(kind, self.dice.choice((0, 0, 0, 0, 1, 1, 1, 2, 2, 3)))
        drawn = self._value_of(kind, thing, used_by(thing))
        return drawn and (drawn[0], Sketch(kind, thing.conditions, drawn[1]))

    def _follow(self, kind: str) -> Drawn:
        dice, hops = self.dice, self.catalog.hops_from[kind]
        if not hops:
            return None
        depth, who = dice.choice((1, 1, 1, 2, 2, 3)), "who" if self.is_person(kind) else "what"
        if dice.chance(0.5):
            thing = self.reference(kind, depth)
            text = dice.say("identity", who=who, be="are" if thing.plural else "is", x=thing.text)
            return text, Sketch(kind, thing.conditions)
        hop = dice.choice(hops)
        sense, many = self.sense(hop), not is_single(hop.opposite) and dice.chance(0.8)
        clause = self.related(hop, sense, self.reference(hop.end, depth - 1, [hop.opposite] * (not hop.link.symmetric)))
        if sense.form != "noun" and len(sense.text) > 4 and dice.chance(0.6):
            if (
                clause.subject
                and self.vocabulary.role[kind] in ("place", "building")
                and clause.text.endswith((" in", " at"))
            ):
                return f"where {asked(dice, clause, False)[:-3]}?", Sketch(kind, clause.conditions)
            return f"{who} {asked(dice, clause, False)}?", Sketch(kind, clause.conditions)
        things = self.phrase(kind, [], many)
        return f"{dice.one_of('which, what')} {things.text} {asked(dice, clause, many)}?", Sketch(
            kind, clause.conditions
        )

    def _table(self, kind: str) -> Drawn:
        things = self._some(kind, 0.8)
        columns, nouns = self._columns(kind, self.dice.choice((1, 1, 2, 2, 3)), used_by(things))
        if not columns:
            return None
        if Column() not in columns and self.dice.chance(0.3):
            return self.dice.say("with_columns", f=nouns, things=things.text), Sketch(
                kind, things.conditions, (Column(), *columns)
            )
        nouns = plural(nouns) if len(columns) == 1 and self.dice.chance(0.6) else nouns
        return self.dice.say("columns", f=nouns, things=things.text), Sketch(kind, things.conditions, columns)

    def _distinct(self, kind: str) -> Drawn:
        if not (field := self._field(kind, "text")):
            return None
        things, counts = self._some(kind, 0.4, [field]), self.dice.chance(0.6)
        text = self.dice.say(
            "count_distinct" if counts else "distinct", f=plural(self.fields.noun(field)), things=things.text
        )
        return text, Sketch(kind, things.conditions, (Column((), field, "count" if counts else None),))

    def _yes_or_no(self, kind: str) -> Drawn:
        dice = self.dice
        if dice.chance(0.3):
            things = self._some(kind, 1)
            return dice.say("exists", things=things.text), Sketch(kind, things.conditions, yes_or_no=True)
        thing = self.reference(kind, int(dice.chance(0.15)))
        if dice.chance(0.2) and (field := self._field(kind, "number", "date", "text")):
            clauses = [self.fields.compared(field)]
        else:
            clauses = self.clauses(kind, 1, dice.choice((0, 0, 1, 1, 2)), used_by(thing), True)
        if not clauses or clauses[0].subject or thing.plural:
            return None
        return inverted(clauses[0], thing) + "?", Sketch(kind, thing.conditions + clauses[0].conditions, yes_or_no=True)


def used_by(phrase: Phrase) -> list[Field | Hop]:
    """Return the fields and hops that a phrase's own conditions name."""
    return [item for c in phrase.conditions if (item := getattr(c, "field", None) or getattr(c, "hop", None))]


def _and(words: list[str]) -> str:
    return f"{', '.join(words[:-1])} and {words[-1]}" if len(words) > 1 else "".join(words)
