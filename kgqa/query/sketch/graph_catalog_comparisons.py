"""Turns the tests of a sketch into comparisons that fit how the graph stores each field."""

import re
from collections.abc import Callable, Sequence

import numpy as np

from kgqa.errors import KgqaError
from kgqa.graph.values import THING
from kgqa.query import tree
from kgqa.query.scope import result_types
from kgqa.query.sketch.catalog import Field
from kgqa.query.sketch.graph_catalog import GraphCatalog
from kgqa.query.sketch.tree import Average, Column, Named, Operand, Sketch, Test, Value, ValueOf

Subject = str | tree.Column | None

_OPERATORS: dict[str, tree.Operator] = {
    "=": "equal",
    "<": "less",
    "<=": "at_most",
    ">": "greater",
    ">=": "at_least",
    "contains": "contains",
    "starts": "starts_with",
    "ends": "ends_with",
    "month": "in_month",
}
_PERCENT = re.compile(r"%|per ?cent|\bpct\b", re.IGNORECASE)
_RECORDING = re.compile(
    r"missing|blanks?|empty|null|(un)?(record|list|stat|specifi|enter|fill|report|logg)(ed)?|(un)?known|given|values?|data|file",
    re.IGNORECASE,
)


def all_of(conditions: Sequence[tree.Condition]) -> tree.Condition:
    return conditions[0] if len(conditions) == 1 else tree.AllOf(tuple(conditions))


class Comparisons:
    def __init__(self, catalog: GraphCatalog, words: Sequence[str], nested: Callable[[Sketch], tree.Query]) -> None:
        self._catalog, self._graph, self._words, self._nested = catalog, catalog.graph, words, nested

    def test(self, test: Test, subject: Subject) -> tree.Condition:
        """Compile a test of `subject`, which is the label of the test's field, a column, or None."""
        held, words = test.field, test.words
        if test.operator == "has" and self._is_zero_none(held):
            return tree.Compare(subject, "unequal", 0, words=words)
        if test.operator == "has":
            return tree.Compare(subject, "present", words=words)
        if test.operator == "!=":
            equal = self.test(Test(held, "=", test.operands, words=words), subject)
            if isinstance(equal, tree.Compare) and equal.operator == "equal" and not isinstance(subject, str):
                return tree.Compare(subject, "unequal", equal.value, words=equal.words)
            return self.negated(Test(held, "=", test.operands, words=words), words)
        if held and held.type == "boolean" and test.operands == (Value(False),) and self._has_only_yes(held):
            return tree.Not(tree.Compare(subject, "equal", True, words=words), words=words)
        if test.operator == "between":
            return self._compare(test, subject, test.operands[0], test.operands[-1])
        options = tuple(self._compare(test, subject, operand, operand) for operand in dict.fromkeys(test.operands))
        return options[0] if len(options) == 1 else tree.AnyOf(options, words=words)

    def negated(self, test: Test, words: tuple[int, ...]) -> tree.Condition:
        """Compile "not" before a test. A thing with no colour is "not red", but one with no price is left out."""
        held = test.field
        label = held.label if held else None
        if test.operator == "has":
            absent = tree.Compare(label, "absent", words=words + test.words)
            zero = tree.Compare(label, "equal", 0, words=absent.words)
            return tree.AnyOf((zero, absent), words=words) if self._is_zero_none(held) else absent
        if held and held.type == "boolean" and isinstance(first := test.operands[0], Value):
            wanted = bool(first.value) == (test.operator == "!=")
            return self.test(Test(held, "=", (Value(wanted),), words=words + test.words), label)
        positive = self.test(test, label)
        if held is None or held.type == "text":
            return tree.Not(positive, words=words)
        if isinstance(positive, tree.Compare) and positive.operator == "equal":
            return tree.Compare(label, "unequal", positive.value, words=words + positive.words)
        return tree.AllOf((tree.Compare(label, "present", words=test.words), tree.Not(positive, words=words)))

    def holds_things(self, held: Field) -> bool:
        """Return whether a field's values are stored as things, as the years of an untyped graph are."""
        return bool((self._graph.entities.types[self._catalog.nodes_of(held)] == THING).all())

    def _compare(self, test: Test, subject: Subject, first: Operand, last: Operand) -> tree.Compare:
        held, operator = test.field, test.operator
        words = tuple(dict.fromkeys(test.words + first.words + last.words))
        if (
            held
            and held.type == "date"
            and isinstance(first, Value)
            and isinstance(last, Value)
            and operator != "month"
        ):
            return self._compare_dates(held, subject, operator, sorted([str(first.value), str(last.value)]), words)
        low, high = self._operand(first, held, operator), None
        if operator != "between":
            return tree.Compare(subject, _OPERATORS[operator], low, words=words)
        high = self._operand(last, held, operator)
        if isinstance(low, int | float) and isinstance(high, int | float) and low > high:
            low, high = high, low
        return tree.Compare(subject, "between", low, high, words=words)

    def _compare_dates(
        self, held: Field, subject: Subject, operator: str, periods: list[str], words: tuple[int, ...]
    ) -> tree.Compare:
        """Compare with the time from the start of the first period to the end of the last. One may be "A/B"."""
        start, end = periods[0].split("/")[0], periods[-1].split("/")[-1]
        bounds: tuple[tree.Constant, tree.Constant] = tree.Date(start, words=words), tree.Date(end, words=words)
        if self.holds_things(held):  # they are compared as texts, which is right only at their own precision
            texts = self._graph.entities.texts.take(self._catalog.nodes_of(held)).to_pylist()
            length = max(map(len, texts))
            if max(len(start), len(end)) > min(map(len, texts)):
                raise KgqaError(f"'{held.label}' is not known as exactly as the question asks.")
            bounds = start, end + "-12-31"[len(end) - len("1999") : length - len("1999")]
        if operator not in ("=", "between"):
            return tree.Compare(subject, _OPERATORS[operator], bounds[operator in ("<=", ">")], words=words)
        if bounds[0] == bounds[1]:
            return tree.Compare(subject, "equal", bounds[0], words=words)
        return tree.Compare(subject, "between", *bounds, words=words)

    def _operand(self, operand: Operand, held: Field | None, operator: str) -> tree.Operand:
        if isinstance(operand, Value):
            value = operand.value
            if isinstance(value, str | bool):
                return value
            if held and held.type == "number" and self._is_percentage_of_fractions(operand, held):
                value = round(value / 100, 15)
            return int(value) if float(value).is_integer() else value
        if isinstance(operand, ValueOf | Average):
            if held is None:
                raise KgqaError("A count cannot be compared with the value of a field.")
            named = (Named((operand.name,)),) if isinstance(operand, ValueOf) else ()
            operand = Sketch(held.kind, named, (Column((), held, None if named else "avg", words=operand.words),))
        query = self._nested(operand)
        if held and operator == "=" and len(query.columns) == 1 and not query.columns[0].aggregate:
            self._check_comparable(held, operand.columns[0].field, query)
        return query

    def _check_comparable(self, held: Field, other: Field | None, query: tree.Query) -> None:
        """Equality is between nodes, and a text never equals a thing. Refuse what would wrongly give nothing."""
        nodes = self._catalog.nodes_of(held)
        if not np.isin(self._graph.entities.types[nodes], result_types(query, self._graph)).any() or (
            other
            and self.holds_things(held)
            and not np.isin(self._graph.kind_of[nodes], self._graph.kind_of[self._catalog.nodes_of(other)]).any()
        ):
            raise KgqaError(f"'{held.label}' holds values of another sort than those it is compared with.")

    def _is_percentage_of_fractions(self, typed: Value, held: Field) -> bool:
        """Return whether the field stores 15% as 0.15, while the question says 15."""
        nodes = self._catalog.nodes_of(held)
        numbers = np.abs(self._graph.entities.numbers[nodes])
        if not numbers.any():
            return False
        said = " ".join(self._words[min(typed.words) : max(typed.words) + 3]) if typed.words else ""
        largest = self._graph.entities.texts[int(nodes[numbers.argmax()])].as_py()
        if not largest.endswith("%"):
            return numbers.max() <= 1 and bool(_PERCENT.search(said))
        whole = re.search(r"\d+", largest)
        is_scaled = not whole or int(whole[0]) != int(numbers.max()) or int(whole[0]) == 0
        # A bare 0.2 is a fraction already, unless the field has percentages that small.
        is_fraction = 0 < abs(float(typed.value)) < 1 and numbers[numbers > 0].min() >= 0.01
        return is_scaled and (bool(_PERCENT.search(said)) or not is_fraction)

    def _is_zero_none(self, held: Field | None) -> bool:
        """A driver with 0 points has "no points", unless the question is about what the table records."""
        if held is None or held.type != "number" or any(map(_RECORDING.fullmatch, self._words)):
            return False
        return bool((self._graph.entities.numbers[self._catalog.nodes_of(held)] == 0).any())

    def _has_only_yes(self, held: Field) -> bool:
        """In a column of ticks, a blank means no."""
        return bool(self._graph.entities.numbers[self._catalog.nodes_of(held)].all())
