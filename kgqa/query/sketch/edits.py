"""The parts of a sketch that an owner can change, each with what the catalog allows in its place."""

import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, TypeVar

from kgqa.errors import KgqaError
from kgqa.graph.edges import Ints
from kgqa.query.sketch.canonical import rerooted
from kgqa.query.sketch.catalog import Field, Hop, Path
from kgqa.query.sketch.graph_catalog import GraphCatalog
from kgqa.query.sketch.tree import (
    AnyOf,
    Average,
    Column,
    Condition,
    Named,
    Not,
    Operand,
    Operator,
    Related,
    Sketch,
    Test,
    Value,
    ValueOf,
)

MAX_SUGGESTED = 500  # names in a list; any other can be typed
Item = TypeVar("Item")
Put = Callable[[Any], Sketch]
"""It returns the whole sketch with something in the place of one part. For a condition or a column, None removes it."""

_ORDERED: dict[str, Operator] = {
    **{"is": "=", "is more than": ">", "is at least": ">=", "is less than": "<", "is at most": "<="},
    **{"is between": "between"},
}
_SEARCHES: dict[str, Operator] = {"contains": "contains", "starts with": "starts", "ends with": "ends"}
_OPERATORS: dict[str, dict[str, Operator]] = {
    "count": _ORDERED,
    "name": _SEARCHES,
    "number": _ORDERED | {"is given": "has"},
    "date": _ORDERED | {"is in the month": "month", "is given": "has"},
    "boolean": {"is": "=", "is given": "has"},
    "text": {"is": "=", **_SEARCHES, "is given": "has"},
}
_TOTALS = {"each": None, "the number of": "count"}
_EXTREMES = {"the least": "min", "the greatest": "max"}
_AGGREGATES = {"number": {"the sum of": "sum", "the average": "avg", **_EXTREMES}, "date": _EXTREMES}
_NUMBER = re.compile(r"-?\d+(?:\.\d+)?")
_PERIOD = re.compile(r"\d{4}(-\d\d){0,2}(/\d{4}(-\d\d){0,2})?")


@dataclass(frozen=True)
class Control:
    """One thing that can be changed. `apply` takes one of the `options`, or any text if it `is_typed`."""

    title: str
    current: str
    options: Sequence[str]
    apply: Callable[[str], Sketch]
    is_typed: bool = False
    lead: str = ""  # words that stand before it


@dataclass(frozen=True)
class Line:
    """The controls of one clause. `depth` counts the conditions that it lies inside."""

    caption: str
    depth: int
    controls: Sequence[Control]


def for_editing(sketch: Sketch) -> Sketch:
    """Write "the cities that are Peru's capital" as "Peru's capital", so that any relation of Peru can be chosen."""
    match sketch:
        case Sketch(_, (Related(hop, (_, *_), None),), (Column((), None, None),), None, None, yes_or_no=False):
            if moved := rerooted(sketch, hop):
                return replace(moved, conditions=moved.conditions[1:])  # the column implies the first
    return sketch


def edit_lines(sketch: Sketch, catalog: GraphCatalog, question: str = "") -> list[Line]:
    """List everything that can be changed. A new comparison starts with the first number of the `question`."""
    return list(_Editor(catalog, question).sketch(sketch, lambda whole: whole, 0))


def edited(sketch: Sketch, catalog: GraphCatalog, question: str, place: int, choice: str) -> Sketch:
    """Return the sketch with a choice made in one of its controls, which are counted through all the lines."""
    controls = [control for line in edit_lines(sketch, catalog, question) for control in line.controls]
    if not 0 <= place < len(controls) or not (controls[place].is_typed or choice in controls[place].options):
        raise KgqaError("The reading has no such part, or the graph does not allow that in its place.")
    return controls[place].apply(choice)


def _choice(title: str, options: Mapping[str, Item], current: Item, put: Callable[[Item], Sketch]) -> Control:
    """A current value that no option gives, such as a long path, is offered as it is."""
    options = options if current in options.values() else {_text(current): current, **options}
    text = next(text for text, value in options.items() if value == current)
    return Control(title, text, list(options), lambda chosen: put(options[chosen]))


def _text(part: object) -> str:
    match part:
        case Hop(link, False):
            return link.label if link.label == link.tail else f"{link.label} ({link.tail})"
        case Hop(link, True):
            return f"{link.head} whose {link.label} it is"
        case Column(path, field):
            return " → ".join([*map(_text, path), *([field.label] if field else [])]) or "itself"
        case Value(value):
            return value if isinstance(value, str) else str(value).lower().removesuffix(".0")
        case ValueOf(name):
            return f"that of {name.value}"
    return "the average" if isinstance(part, Average) else str(part)


def _replaced(items: tuple[Item, ...], place: int, item: Item | None) -> tuple[Item, ...]:
    return (*items[:place], *([] if item is None else [item]), *items[place + 1 :])


def _added(items: tuple[Item, ...], item: Item | None) -> tuple[Item, ...]:
    return _replaced(items, len(items), item)


class _Editor:
    def __init__(self, catalog: GraphCatalog, question: str) -> None:
        self._catalog, self._graph = catalog, catalog.graph
        self._numbers = [float(number) for number in _NUMBER.findall(question.replace(",", ""))]

    def sketch(self, sketch: Sketch, put: Put, depth: int) -> Iterator[Line]:
        def change(**changes: Any) -> Sketch:
            return put(replace(sketch, **changes))

        def put_column(place: int, column: Column | None) -> Sketch:
            return change(columns=_replaced(sketch.columns, place, column))

        kinds = {kind: kind for kind in self._catalog.kinds}
        yield Line("Take each", depth, [_choice("Kind", kinds, sketch.kind, lambda kind: put(Sketch(kind)))])
        yield from self._conditions(sketch.kind, sketch.conditions, lambda new: change(conditions=new), depth + 1)
        for place, column in enumerate(sketch.columns):
            controls = self._column(
                sketch.kind,
                column,
                partial(put_column, place),
                removable=len(sketch.columns) > 1,
            )
            if not depth and place == len(sketch.columns) - 1:
                more = {"add a column": None, **self._targets(sketch.kind)}
                controls.append(
                    _choice("Add a column", more, None, lambda new: change(columns=_added(sketch.columns, new)))
                )
            yield Line("and" if place else "Show", depth, controls)
        if having := sketch.having:
            controls = self._column(
                sketch.kind, having.column, lambda new: change(having=new and replace(having, column=new)), True
            )
            tests = self._test("count", having.test, lambda new: change(having=replace(having, test=new)))
            yield Line("Only groups where", depth, [*controls, *tests])
        yield Line("Sort by", depth, list(self._sorting(sketch, change)))
        if not depth:
            forms = {"the rows": False, "yes or no": True}
            yield Line("Give", depth, [_choice("Form", forms, sketch.yes_or_no, lambda new: change(yes_or_no=new))])

    def _sorting(self, sketch: Sketch, change: Callable[..., Sketch]) -> Iterator[Control]:
        def sort_by(column: Column | None) -> Sketch:
            return change(sort=column) if column else change(sort=None, descending=False, top=None, nth=None)

        if not sketch.sort:
            yield _choice("Sort by", {"nothing": None, **self._targets(sketch.kind)}, None, sort_by)
            return
        yield from self._column(sketch.kind, sketch.sort, sort_by, removable=True, title="Sort by")
        orders = {"greatest first": True, "least first": False}
        yield _choice("Order", orders, sketch.descending, lambda new: change(descending=new))
        count = sketch.nth or sketch.top or Value(1.0)
        kept = {"keep all": (None, None), "keep the first": (count, None), "keep only number": (None, count)}
        yield _choice("Rows kept", kept, (sketch.top, sketch.nth), lambda new: change(top=new[0], nth=new[1]))
        if sketch.nth or sketch.top:
            yield self._value("number", None, count, lambda new: change(**{"nth" if sketch.nth else "top": new}))

    def _targets(self, kind: str) -> dict[str, Column]:
        """What a column can be: the things, their fields, their neighbours, and the fields of those."""
        catalog = self._catalog
        paths: list[Path] = [(), *((hop,) for hop in catalog.hops_from[kind])]
        columns = [Column((), field) for field in (None, *catalog.fields_of[kind])] + [Column(p) for p in paths[1:]]
        columns += [Column(path, field) for path in paths[1:] for field in catalog.fields_of[path[0].end]]
        return {_text(column): column for column in columns}

    def _column(self, kind: str, column: Column, put: Put, removable: bool, title: str = "Relation") -> list[Control]:
        def aggregates(field: Field | None) -> dict[str, Any]:
            return _TOTALS | _AGGREGATES.get(field.type if field else "", {})

        def show(new: Column | None) -> Sketch:
            fits = new and column.aggregate in aggregates(new.field).values()
            return put(replace(new, aggregate=column.aggregate) if new and fits else new)

        targets = {**({"nothing": None} if removable else {}), **self._targets(kind)}
        return [
            _choice(
                "Total", aggregates(column.field), column.aggregate, lambda new: put(replace(column, aggregate=new))
            ),
            _choice(title, targets, replace(column, aggregate=None), show),
        ]

    def _conditions(
        self, kind: str, conditions: tuple[Condition, ...], put: Put, depth: int, caption: str = "and"
    ) -> Iterator[Line]:
        for place, condition in enumerate(conditions):
            is_negated = isinstance(condition, Not)
            inner = condition.condition if isinstance(condition, Not) else condition

            def put_whole(new: Condition | None, place: int = place) -> Sketch:
                return put(_replaced(conditions, place, new))

            def put_inner(new: Condition | None, put_whole: Put = put_whole, is_negated: bool = is_negated) -> Sketch:
                return put_whole(Not(new) if new and is_negated else new)

            senses = {"where": inner, "where not": Not(inner), "remove this": None}
            controls, below = self._condition(kind, inner, put_inner, depth + 1)
            yield Line(caption if place else "", depth, [_choice("Condition", senses, condition, put_whole), *controls])
            yield from below
        options = {"add a condition": None, **self._new_conditions(kind)}
        yield Line("", depth, [_choice("Add a condition", options, None, lambda new: put(_added(conditions, new)))])

    def _new_conditions(self, kind: str) -> dict[str, Condition]:
        options: dict[str, Condition] = {}
        if kind not in self._catalog.edge_kinds:
            options["it is"] = Named((Value(self._graph.names[self._graph.things[kind][0]]),))
            options["its name"] = Test(None, "contains", (Value("a"),))
        options |= {field.label: Test(field, "has") for field in self._catalog.fields_of[kind]}
        return options | {_text(hop): Related(hop) for hop in self._catalog.hops_from[kind]}

    def _condition(self, kind: str, condition: Condition, put: Put, depth: int) -> tuple[list[Control], list[Line]]:
        """Return the controls on a condition's own line, and the lines inside it."""
        if isinstance(condition, AnyOf):
            return [], list(
                self._conditions(kind, condition.conditions, lambda new: put(AnyOf(new) if new else None), depth, "or")
            )
        if isinstance(condition, Not):
            return [], list(self._conditions(kind, (condition,), lambda new: put(new[0] if new else None), depth))
        options = {text: _keeping(condition, new) for text, new in self._new_conditions(kind).items()}
        controls, below = [_choice("Subject", options, condition, put)], list[Line]()
        if isinstance(condition, Named):
            for place, name in enumerate(condition.names):
                controls.append(self._name(kind, name, partial(_put_name, condition, place, put)))
        elif isinstance(condition, Test):
            controls += self._test(condition.field.type if condition.field else "name", condition, put)
            for place, operand in enumerate(condition.operands):
                if isinstance(operand, Sketch):
                    below += self.sketch(operand, partial(_put_operand, condition, place, put), depth)
        else:
            counted = condition.count or Test(None, ">", (self._first_value("number", None),))
            counts = {"exists": None, "has a count that": counted}
            controls.append(_choice("Count", counts, condition.count, lambda new: put(replace(condition, count=new))))
            if condition.count:
                controls += self._test("count", condition.count, lambda new: put(replace(condition, count=new)))
            below += self._conditions(
                condition.hop.end, condition.conditions, lambda new: put(replace(condition, conditions=new)), depth
            )
        return controls, below

    def _test(self, subject: str, test: Test, put: Put) -> Iterator[Control]:
        """`subject` is the type of the test's field, or "count" or "name"."""

        def value_type(operator: str) -> str:
            return "number" if operator == "month" else {"count": "number", "name": "text"}.get(subject, subject)

        def compare(operator: Operator) -> Sketch:
            is_search = operator in _SEARCHES.values() or operator == "between"
            kept = [each for each in test.operands if isinstance(each, Value) or not is_search]
            operands = [*kept] * ((operator == "month") == (test.operator == "month"))
            operands += [self._first_value(value_type(operator), test.field)] * 2
            return put(Test(test.field, operator, tuple(operands[: {"has": 0, "between": 2}.get(operator, 1)])))

        yield _choice("Comparison", _OPERATORS[subject], test.operator, compare)
        for place, operand in enumerate(test.operands):
            put_operand = partial(_put_operand, test, place, put)
            if isinstance(operand, ValueOf) and test.field:
                control = self._name(test.field.kind, operand.name, partial(_put_value_of, put_operand))
                yield replace(control, lead="that of")
            elif not isinstance(operand, Sketch):
                listed = test.field if test.operator in ("=", "!=") else None
                yield self._value(value_type(test.operator), listed, operand, put_operand)

    def _first_value(self, value_type: str, field: Field | None) -> Value:
        if value_type == "text":
            return Value(next(iter(self._listed(field)), "a"))
        if value_type == "date":
            return Value(next((f"{number:.0f}" for number in self._numbers if 1000 <= number < 3000), "2000"))
        return Value(True if value_type == "boolean" else next(iter(self._numbers), 1.0))

    def _value(self, value_type: str, field: Field | None, current: Operand, put: Put) -> Control:
        if value_type == "boolean":
            return _choice("Value", {"yes": Value(True), "no": Value(False)}, current, put)
        if field and field.values:
            return _choice("Value", {text: Value(text) for text in field.values}, current, put)
        suggested = self._listed(field) if value_type == "text" else []
        return Control("Value", _text(current), suggested, lambda text: put(_typed(value_type, text)), is_typed=True)

    def _name(self, kind: str, current: Value, put: Put) -> Control:
        graph, things = self._graph, self._graph.things[kind]

        def choose(text: str) -> Sketch:
            wanted = text.strip().casefold()
            found = [graph.names[thing] for thing in things.tolist() if graph.names[thing].casefold() == wanted]
            if not found:
                raise KgqaError(f"No {kind} is named '{text}'.")
            return put(Value(text if text in found else found[0]))

        return Control("Name", _text(current), self._prominent(things, graph.names), choose, is_typed=True)

    def _listed(self, field: Field | None) -> list[str]:
        return self._prominent(self._catalog.nodes_of(field), self._graph.texts) if field else []

    def _prominent(self, nodes: Ints, texts: Sequence[str]) -> list[str]:
        best = nodes[(-self._graph.prominence[nodes]).argsort(kind="stable")[:MAX_SUGGESTED]]
        return sorted({texts[node] for node in best.tolist()})


def _keeping(old: Condition, new: Condition) -> Condition:
    """Return a condition on another subject, with as much of the old one as fits it."""
    match old, new:
        case (Named(), Named()) | (Test(None), Test(None)):
            return old
        case Test(Field() as was), Test(Field() as field) if was.type == field.type:
            is_listed = not field.values or all(_text(each) in field.values for each in old.operands)
            return replace(old, field=field) if was == field or is_listed else new
        case Related(), Related():
            return Related(new.hop, old.conditions if old.hop.end == new.hop.end else (), old.count)
    return new


def _put_operand(test: Test, place: int, put: Put, operand: Operand) -> Sketch:
    return put(replace(test, operands=_replaced(test.operands, place, operand)))


def _put_name(named: Named, place: int, put: Put, name: Value) -> Sketch:
    return put(Named(_replaced(named.names, place, name)))


def _put_value_of(put: Put, name: Value) -> Sketch:
    return put(ValueOf(name))


def _typed(value_type: str, text: str) -> Value:
    text = text.strip()
    if value_type == "text" or (value_type == "date" and _PERIOD.fullmatch(text)):
        return Value(text)
    if value_type == "number" and _NUMBER.fullmatch(text) and math.isfinite(float(text)):
        return Value(float(text))
    raise KgqaError(
        f"'{text}' is not {'a number, such as 1200.5' if value_type == 'number' else 'a date, such as 2020-03'}."
    )
