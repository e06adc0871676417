"""Whole questions. Each shape is a method that returns a question with its sketch, or None if the kind allows none."""

from collections.abc import Callable
from dataclasses import replace

from kgqa.query.sketch.catalog import Field, Hop, Path
from kgqa.query.sketch.tree import Aggregate, Column, Having, Named, Not, Sketch, Test, Value
from kgqa.training.reader.generator import constants
from kgqa.training.reader.generator.clauses import Clause, Phrase, asked, inverted, modifier
from kgqa.training.reader.generator.noun_phrases import NounPhrases, Used
from kgqa.training.reader.generator.pools import WORDINGS, WORDS, listed
from kgqa.training.reader.generator.vocabulary import is_single, plural

Drawn = tuple[str, Sketch] | None
_COUNT, _ONE = Column(aggregate="count"), Value(1.0)
_AGGREGATES: tuple[Aggregate, ...] = ("avg", "avg", "avg", "sum", "sum", "min", "max")


class Questions(NounPhrases):
    def draw(self) -> tuple[str, Sketch]:
        shapes, weights = zip(*WORDINGS["shapes"].items(), strict=True)
        stray = self.stray
        while True:
            shape: Callable[[str], Drawn] = getattr(self, "_" + self.dice.choices(shapes, weights)[0])
            for _ in range(3):
                self.stray = stray
                if drawn := shape(self.dice.choice(self.catalog.kinds)):
                    return drawn

    def _depth(self) -> int:
        return self.dice.choice((0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 2, 2, 2, 3))

    def _some(self, kind: str, chance: float, used: Used = (), in_plural: bool = True, noun: str = "") -> Phrase:
        """Draw a kind's things, which have a condition or two by the given chance."""
        count = self.dice.choice((1, 1, 1, 1, 1, 2)) if self.dice.chance(chance) else 0
        depth = self.dice.choice((0, 0, 0, 0, 1, 1, 1, 2))
        return self.phrase(kind, self.clauses(kind, count, depth, used, self.dice.chance(0.6)), in_plural, noun)

    def _field(self, kind: str, *types: str) -> Field | None:
        fields = [field for field in self.catalog.fields_of[kind] if not types or field.type in types]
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
        return text, replace(sketch, columns=(_COUNT,))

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
        return text, replace(sketch, columns=(_COUNT,)) if key == "count" else sketch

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
        drawn = self._value_of(kind, thing, _used_by(thing))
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
        columns, nouns = self._columns(kind, self.dice.choice((1, 1, 2, 2, 3)), _used_by(things))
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

    def _measure(
        self, kind: str, path: Path = (), among: tuple[Aggregate, ...] = _AGGREGATES
    ) -> tuple[Column, str] | None:
        """Draw an aggregate of a field, with its words: "average price"."""
        if not (field := self._field(kind, "number", *["date"] * ("min" in among))):
            return None
        dice, entry, aggregate = self.dice, self.vocabulary.fields[field], self.dice.choice(among)
        if self.fields.is_date(field):
            aggregate = dice.choice(("min", "max"))
            text = f"{dice.say(f'date_{aggregate}')} {self.fields.noun(field)}"
            return (Column(path, field, aggregate), text) if "min" in among else None
        aggregate = "avg" if aggregate == "sum" and entry.get("no_sum") else aggregate
        return Column(path, field, aggregate), f"{dice.say(aggregate)} {self.fields.noun(field)}"

    def _aggregate(self, kind: str) -> Drawn:
        if not (measure := self._measure(kind)):
            return None
        dice, (column, words) = self.dice, measure
        assert column.field
        things, columns = self._some(kind, 0.75, [column.field]), [column]
        entry = self.vocabulary.fields[column.field]
        if dice.chance(0.15) and (second := self._measure(kind)) and second[0] != column:
            columns.append(second[0])
            words = f"{words.split()[0] if second[0].field == column.field else words} and {second[1]}"
        elif column.aggregate in ("sum", "avg") and (entry["verbs"] or entry["counted"]) and dice.chance(0.4):
            what, verb = (
                ("much", dice.choice(entry["verbs"])) if entry["verbs"] else (f"many {entry['counted'][0]}", "have")
            )
            text = dice.say(f"{column.aggregate}_verb", what=what, things=things.text, verb=verb)
            return text, Sketch(kind, things.conditions, (column,))
        return dice.say("aggregate", f=words, things=things.text), Sketch(kind, things.conditions, tuple(columns))

    def _group(self, kind: str) -> tuple[Column, str, Used] | None:
        """Draw what to group by: a text, or the things at the end of a path."""
        fields = [
            f for f in self.catalog.fields_of[kind] if f.type == "text" and not self.vocabulary.fields[f].get("key")
        ]
        options: list[tuple[Column, str, Used]] = [(Column((), f), self.fields.noun(f), [f]) for f in fields]
        for hop in self.catalog.hops_from[kind]:
            if not hop.reversed and (nouns := self.role_nouns(hop)):
                noun = self.dice.choice(nouns)
                options.append((Column((hop,)), noun, [hop]))
                if (field := self._field(hop.end, "text")) and field.values and self.dice.chance(0.4):
                    options.append((Column((hop,), field), f"{noun} {self.fields.noun(field)}", [hop]))
        for path in self.catalog.implied_paths(kind).values():
            if len(path) == 2 and all(map(is_single, path)):
                options.append((Column(path), self.noun(path[-1].end), path[:1]))
        return self.dice.choice(options) if options else None

    def _grouped(self, kind: str) -> Drawn:
        if not (group := self._group(kind)):
            return None
        dice, (key, noun, used) = self.dice, group
        things, measure = self._some(kind, 0.25, used), self._measure(kind) if dice.chance(0.5) else None
        column, words = measure or (_COUNT, "")
        text = dice.say("grouped" if measure else "grouped_count", f=words, things=things.text, g=noun)
        sketch = Sketch(kind, things.conditions, (key, column))
        if dice.chance(0.1):
            descending = dice.chance(0.7)
            text = text.rstrip("?.") + dice.say("then_descending" if descending else "then_ascending")
            sketch = replace(sketch, sort=column, descending=descending)
        return text, sketch

    def _having(self, kind: str) -> Drawn:
        if not (group := self._group(kind)):
            return None
        dice, (key, noun, used) = self.dice, group
        if not key.field or dice.chance(0.3):  # things with so many others are a condition, and no group
            if not (measure := self._measure(kind, among=("sum", "avg"))):
                return None
            column, words = measure
            assert column.field
            (value, said), operator = (
                constants.numbers(dice, self.vocabulary.fields[column.field], 1)[0],
                dice.choice((">", ">", "<", ">=", "<=")),
            )
            first, _, rest = words.partition(" ")
            what = f"a {first} {self.noun(kind)} {rest} {dice.say(f'level{operator}', x=said)}"
            sketch = Sketch(kind, (), (key,), Having(column, Test(None, operator, (value,))))  # type: ignore[arg-type]
        else:
            (test, amount), things = self.count_test(), self._some(kind, 0.2, used)
            what, sketch = f"{amount} {things.text}", Sketch(kind, things.conditions, (key,), Having(_COUNT, test))
        return dice.say("having", g=plural(noun), x=what), sketch

    def _ranked(self, sketch: Sketch, noun: str, things: Callable[[bool], Phrase], clause: Clause) -> Drawn:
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
            sketch = replace(sketch, top=None, nth=Value(float(place)))
        phrase = things(bool(number))
        sketch = replace(sketch, conditions=sketch.conditions + phrase.conditions)
        is_bare = phrase.text.endswith((noun, plural(noun)))
        if (not is_bare and not clause.adjective) or dice.chance(0.3):
            return dice.say(
                "rank_verb", things=f"{number} {phrase.text}", verb=asked(dice, clause, bool(number))
            ), sketch
        after = "" if clause.adjective else modifier(dice, clause, bool(number), is_person)
        text = f"{number} {clause.adjective} {phrase.text} {after}".strip()
        if number:
            return dice.say("top", x=text), sketch
        is_counted = sketch.sort and sketch.sort.aggregate
        if sketch.columns == (Column(),) and dice.chance(0.35):
            used = [
                *_used_by(phrase),
                *(
                    [*self.catalog.hops_from[sketch.kind], *(f for f in self.catalog.fields if f.values)]
                    if is_counted
                    else []
                ),
            ]
            used += [sketch.sort.field] if sketch.sort and sketch.sort.field else []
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
            sketch, noun, lambda many: self._some(kind, 0.4, [field], many, noun), self._extreme(field, descending)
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
        return self._ranked(sketch, noun, lambda many: self._some(kind, 0.15, [hop], many, noun), clause)

    def _top_group(self, kind: str) -> Drawn:
        if not (group := self._group(kind)):
            return None
        dice, (key, noun, used), descending = self.dice, group, self.dice.chance(0.75)
        things, measure = (
            self._some(kind, 0.25, used),
            self._measure(kind, among=("sum", "avg")) if dice.chance(0.4) else None,
        )
        sketch = Sketch(kind, things.conditions, (key,), sort=measure[0] if measure else _COUNT, descending=descending)
        if not measure and dice.chance(0.5):
            return dice.say("commonest", most="most" if descending else "least", g=noun, things=things.text), replace(
                sketch, top=_ONE
            )
        if measure:
            what = f"the {_superlative(dice.say('more' if descending else 'less'))} {measure[1]}"
            what += f" of {things.text}" * bool(len(self.catalog.kinds) > 1 or things.text.count(" "))
        else:
            what = dice.say("most" if descending else "fewest", x=things.text)
        return self._ranked(sketch, noun, lambda many: Phrase(plural(noun) if many else noun), Clause((), "have", what))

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

    def _yes_or_no(self, kind: str) -> Drawn:
        dice = self.dice
        if dice.chance(0.3):
            things = self._some(kind, 1)
            return dice.say("exists", things=things.text), Sketch(kind, things.conditions, yes_or_no=True)
        thing = self.reference(kind, int(dice.chance(0.15)))
        if dice.chance(0.2) and (field := self._field(kind, "number", "date", "text")):
            clauses = [self.fields.compared(field)]
        else:
            clauses = self.clauses(kind, 1, dice.choice((0, 0, 1, 1, 2)), _used_by(thing), True)
        if not clauses or clauses[0].subject or thing.plural:
            return None
        return inverted(clauses[0], thing) + "?", Sketch(kind, thing.conditions + clauses[0].conditions, yes_or_no=True)


def _used_by(phrase: Phrase) -> list[Field | Hop]:
    """Return the fields and hops that a phrase's own conditions name."""
    return [item for c in phrase.conditions if (item := getattr(c, "field", None) or getattr(c, "hop", None))]


def _and(words: list[str]) -> str:
    return f"{', '.join(words[:-1])} and {words[-1]}" if len(words) > 1 else "".join(words)


def _superlative(comparative: str) -> str:
    first, *rest = comparative.split()
    irregular = {"more": "most", "less": "least", "better": "best", "worse": "worst"}
    return " ".join([irregular.get(first) or first.removesuffix("er") + "est", *rest])
