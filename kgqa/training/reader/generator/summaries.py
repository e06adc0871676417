"""Questions for totals, means and extremes, of all things or of each group."""

from dataclasses import replace

from kgqa.query.sketch.catalog import Path
from kgqa.query.sketch.tree import Aggregate, Column, Having, Sketch, Test
from kgqa.training.reader.generator import constants
from kgqa.training.reader.generator.noun_phrases import Used
from kgqa.training.reader.generator.selections import COUNT, Drawn, Selections
from kgqa.training.reader.generator.vocabulary import is_single, plural

_AGGREGATES: tuple[Aggregate, ...] = ("avg", "avg", "avg", "sum", "sum", "min", "max")


class Summaries(Selections):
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
        column, words = measure or (COUNT, "")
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
            what, sketch = f"{amount} {things.text}", Sketch(kind, things.conditions, (key,), Having(COUNT, test))
        return dice.say("having", g=plural(noun), x=what), sketch
