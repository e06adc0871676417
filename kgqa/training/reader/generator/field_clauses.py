"""Conditions on fields, with their words."""

import calendar

from kgqa.query.sketch.catalog import Field
from kgqa.query.sketch.tree import (
    ORDERINGS,
    TEXT_SEARCHES,
    Average,
    Column,
    Operand,
    Operator,
    Sketch,
    Test,
    Value,
    ValueOf,
)
from kgqa.training.reader.generator import constants
from kgqa.training.reader.generator.clauses import Clause, negated
from kgqa.training.reader.generator.pools import KINDS, WORDS, Dice
from kgqa.training.reader.generator.vocabulary import Vocabulary

_OPERATORS: tuple[Operator, ...] = (">", ">", ">", "<", "<", "<", ">=", ">=", "<=", "<=", "=", "between")


class FieldClauses:
    def __init__(self, vocabulary: Vocabulary, dice: Dice) -> None:
        self._vocabulary, self._entries, self._dice = vocabulary, vocabulary.fields, dice

    def noun(self, field: Field) -> str:
        return str(self._dice.choice(self._entries[field]["nouns"]))

    def name(self, kind: str) -> str:
        return constants.invented_name(self._dice, self._vocabulary.role[kind], self._vocabulary.noun[kind])

    def text_value(self, field: Field) -> str:
        pattern = self._entries[field].get("made", "[{word}|{word}|{adjective} {noun}|{noun}]")
        return self._dice.choice(field.values) if field.values else constants.invented_text(self._dice, pattern)

    def is_date(self, field: Field) -> bool:
        return field.type == "date" or self._entries[field]["is_year"]

    def draw(self, field: Field, plain: bool = False) -> Clause:
        """Draw a condition on a field. A `plain` one has no negation and no inner query."""
        dice = self._dice
        if field.type == "boolean":
            return self._boolean(field, plain or dice.chance(0.6))
        if self._entries[field]["is_code"]:
            number = dice.randint(2, 9999)
            text = dice.say("equal", f=self.noun(field), x=str(number))
            return Clause((Test(field, "=", (Value(float(number)),)),), "have", text)
        if not plain and dice.chance(0.07):
            clause = Clause((Test(field, "has"),), "have", dice.say("has", f=self.noun(field)))
            missing = negated(clause)._replace(alternative=dice.say("missing", f=self.noun(field)))
            return missing if dice.chance(0.75) else clause
        if not plain and dice.chance(0.06 if field.type == "text" else 0.15):
            return self.compared(field)
        if field.type != "text":
            clause = self._date(field) if self.is_date(field) else self._number(field)
            return negated(clause) if not plain and clause.verb == "do" and dice.chance(0.06) else clause
        clause = self.search(field) if not field.values and dice.chance(0.15) else self.equal(field, not plain)
        return negated(clause) if not plain and dice.chance(0.15) else clause

    def equal(self, field: Field, several: bool = False) -> Clause:
        dice, entry, noun = self._dice, self._entries[field], self.noun(field)
        count = dice.choice((2, 2, 2, 3)) if several and dice.chance(0.13) else 1
        values = list(dict.fromkeys(self.text_value(field) for _ in range(count)))
        test = Test(field, "=", tuple(map(Value, values)))
        are_words = all(len(value) > 3 and not value[0].isdigit() for value in values)
        *others, last = [f"'{value}'" for value in values] if dice.chance(0.06) else values
        said = f"{', '.join(others)} or {last}" if others else last
        adjective = said if are_words and field.values and not entry.get("needs_noun") else ""
        alternative = dice.say("whose", f=noun, x=said)
        if entry["verbs"] and dice.chance(0.4):
            return Clause((test,), "do", f"{dice.choice(entry['verbs'])} {said}", adjective=adjective)
        if entry["states"] and dice.chance(0.7):
            state = dice.choice(entry["states"])
            return Clause(
                (test,), "be", state.format(said) if "{}" in state else f"{state} {said}", adjective=adjective
            )
        if adjective and dice.chance(0.3):
            return Clause((test,), "be", said, adjective=said)
        text = dice.say("equal_category" if adjective else "equal", f=noun, x=said)
        return Clause((test,), "have", text, adjective=adjective, alternative=alternative)

    def search(self, field: Field | None) -> Clause:
        """Draw a search in a text, or in the name if there is no field."""
        dice, noun = self._dice, self.noun(field) if field else "name"
        operator = dice.choice(TEXT_SEARCHES)
        text = dice.choice((dice.one_of(WORDS["noun"]).lower(), constants.invented_word(dice)[: dice.randint(3, 6)]))
        text = dice.choice("BCDEFGHJKLMNPRSTW") if operator != "contains" and dice.chance(0.4) else text
        said = dice.choice(("{}", "'{}'", '"{}"')).format(text)
        said = f"the letter {said}" if len(text) == 1 and dice.chance(0.3) else said
        alternative = dice.say(f"whose_{operator}", f=noun, x=said)
        conditions = (Test(field, operator, (Value(text),)),)
        return Clause(conditions, "have", dice.say(operator, f=noun, x=said), alternative=alternative)

    def compared(self, field: Field) -> Clause:
        """Draw a comparison with a named thing, with the mean, or with the extreme of some other things."""
        dice, entry, noun, name = self._dice, self._entries[field], self.noun(field), self.name(field.kind)
        operand: Operand = ValueOf(Value(name))
        if field.type == "text" or dice.chance(0.12):
            return Clause((Test(field, "=", (operand,)),), "have", dice.say("same", f=noun, x=name))
        is_more = dice.chance(0.6)
        operator: Operator = ">" if is_more else "<"
        categories = [other for other in self._vocabulary.catalog.fields_of[field.kind] if other.values]
        if categories and dice.chance(0.15) and (among := self.equal(dice.choice(categories))).adjective:
            operand = Sketch(field.kind, among.conditions, (Column((), field, "max" if is_more else "min"),))
            name = f"every {among.adjective} {self._vocabulary.noun[field.kind]}"
        elif not self.is_date(field) and dice.chance(0.45):
            operand, name = Average(), dice.say("average")
            if dice.chance(0.4):
                text = dice.say("than_average", f=noun, side="above" if is_more else "below")
                return Clause((Test(field, operator, (operand,)),), "have", text)
        conditions, side = (Test(field, operator, (operand,)),), "more" if is_more else "less"
        if entry[side] and dice.chance(0.6):
            return Clause(conditions, "be", f"{dice.choice(entry[side])} than {name}")
        if self.is_date(field):
            return self._dated(field, conditions[0], dice.say(f"date{operator}", x=name))
        if entry["verbs"] and dice.chance(0.6):
            return Clause(conditions, "do", f"{dice.choice(entry['verbs'])} {side} than {name}")
        if entry["counted"]:
            return Clause(conditions, "have", f"{'more' if is_more else 'fewer'} {entry['counted'][0]} than {name}")
        return Clause(conditions, "have", dice.say(f"{side}_than", f=noun, x=name))

    def _boolean(self, field: Field, is_true: bool) -> Clause:
        dice, entry, test = self._dice, self._entries[field], (Test(field, "=", (Value(True),)),)
        if entry["verbs"]:
            clause = Clause(test, "do", dice.choice(entry["verbs"]))
        elif entry["counted"]:
            clause = Clause(test, "have", dice.choice(entry["counted"]))
        else:
            state = dice.choice(entry["states"] or [entry["own"].removeprefix("is ")])
            clause = Clause(test, "be", state, adjective=state * (" " not in state))
        if is_true:
            return clause
        if entry["opposite"] and dice.chance(0.5):
            state = dice.choice(entry["opposite"])
            return Clause(negated(clause).conditions, "be", state, adjective=state * (" " not in state))
        return negated(clause)._replace(
            adjective=f"non-{clause.adjective}" * bool(clause.adjective and dice.chance(0.2))
        )

    def _number(self, field: Field) -> Clause:
        dice, entry, noun = self._dice, self._entries[field], self.noun(field)
        operator = dice.choice(_OPERATORS)
        drawn = constants.numbers(dice, entry, 1 + (operator == "between"))
        test, x, y = (Test(field, operator, tuple(value for value, _ in drawn)),), drawn[0][1], drawn[-1][1]
        amount = dice.say(f"amount{operator}", x=x, y=y)
        adjectives = entry["more" if operator == ">" else "less"] if operator in "<>" else ()
        if adjectives and not entry.get("needs_noun") and dice.chance(0.3):
            return Clause(test, "be", f"{dice.choice(adjectives)} than {x}")
        if entry["verbs"] and dice.chance(0.4):
            return Clause(test, "do", f"{dice.choice(entry['verbs'])} {amount}")
        if entry["states"] and dice.chance(0.5):
            return Clause(test, "be", dice.choice(entry["states"]).format(amount))
        if entry["counted"] and dice.chance(0.8):
            return Clause(test, "have", f"{amount} {dice.choice(entry['counted'])}")
        level = dice.say(f"level{operator}", x=x, y=y)
        text = dice.say("of_amount", f=noun, x=amount) if dice.chance(0.4) else dice.say("at_level", f=noun, x=level)
        if operator in ORDERINGS and dice.chance(0.08):
            text = f"{noun} {operator} {x}"
        return Clause(test, "have", text, alternative=dice.say("whose", f=noun, x=level))

    def _date(self, field: Field) -> Clause:
        dice, entry = self._dice, self._entries[field]
        has_days = field.type == "date" and "year" not in entry["own"].split()
        if has_days and dice.chance(0.05):
            month = dice.randint(1, 12)
            return self._dated(field, Test(field, "month", (Value(float(month)),)), f"in {calendar.month_name[month]}")
        if has_days and "years" not in entry and dice.chance(0.17):
            lead, said, sign = dice.say("relative_date").split("/")
            return self._dated(field, Test(field, sign, (Value(said),)), f"{lead} {said}")  # type: ignore[arg-type]
        operator: Operator = "=" if dice.chance(0.3) else dice.choice(_OPERATORS)
        precision = dice.choice(("year", "year", "month", "day")) if has_days else "year"
        drawn = constants.dates(dice, entry, 1 + (operator == "between"), precision)
        values = tuple(Value(float(value.value)) if entry["is_year"] else value for value, _ in drawn)
        said = dice.say(f"date{operator}", x=drawn[0][1], y=drawn[-1][1], on="on" if precision == "day" else "in")
        return self._dated(field, Test(field, operator, values), said)

    def _dated(self, field: Field, test: Test, when: str) -> Clause:
        dice, entry, noun = self._dice, self._entries[field], self.noun(field)
        past = not entry.get("ahead")
        if entry["verbs"] and dice.chance(0.45):
            return Clause((test,), "do", f"{dice.choice(entry['verbs'])} {when}", past=past)
        if entry["states"] and dice.chance(0.8):
            return Clause((test,), "be", f"{dice.choice(entry['states'])} {when}", past=past)
        dated = [other for other in self._vocabulary.catalog.fields_of[field.kind] if self.is_date(other)]
        happens = KINDS["roles"][self._vocabulary.role[field.kind]].get("happens")
        if len(dated) == 1 and (happens or entry["own"] in ("date", "year")):
            return Clause((test,), "be", when, past=True)
        return Clause((test,), "have", f"a {noun} {when}", alternative=dice.say("whose", f=noun, x=when))
