"""The predicates of a WHERE clause as conditions on the nodes of a scope."""

import re
from collections.abc import Callable
from dataclasses import replace

import pyarrow as pa
from sqlglot import exp

from kgqa.formats.values.dates import MONTH_FIRST, Dates
from kgqa.formats.values.words import read_booleans
from kgqa.query.sketch.catalog import Field
from kgqa.query.sketch.notation import along
from kgqa.query.sketch.tree import AnyOf, Condition, Named, Not, Operator, Sketch, Test, Value
from kgqa.training.reader.public.spider.database import UnsupportedError
from kgqa.training.reader.public.spider.scope import Cell, Node, Scope

OPERATORS: dict[type, Operator] = {
    exp.EQ: "=",
    exp.NEQ: "!=",
    exp.LT: "<",
    exp.LTE: "<=",
    exp.GT: ">",
    exp.GTE: ">=",
    exp.Between: "between",
}
Placed = tuple[Node, tuple[Condition, ...]]


def conjuncts(expression: exp.Expr | None) -> list[exp.Expr]:
    if expression is None:
        return []
    expression = expression.unnest()
    return (
        conjuncts(expression.this) + conjuncts(expression.expression)
        if isinstance(expression, exp.And)
        else [expression]
    )


def operands_of(comparison: exp.Expr) -> list[exp.Expr]:
    if isinstance(comparison, exp.Between):
        return [comparison.args["low"], comparison.args["high"]]
    return [comparison.expression]


def negated(conditions: tuple[Condition, ...]) -> Condition:
    if not conditions:
        raise UnsupportedError("the negation of everything")
    return Not(conditions[0]) if len(conditions) == 1 else AnyOf(tuple(map(Not, conditions)))


def single(conditions: tuple[Condition, ...]) -> Condition:
    if len(conditions) != 1:
        raise UnsupportedError("AND inside OR")
    return conditions[0]


def selects_things(sketch: Sketch) -> bool:
    """Whether a sketch is only conditions on its root, which can then be moved into another sketch."""
    is_plain = not any(column.aggregate or column.path for column in sketch.columns)
    return is_plain and not (sketch.having or sketch.top or (sketch.sort and sketch.sort.aggregate))


def number(expression: exp.Expr) -> Value:
    try:
        return Value(float(_literal(expression)))
    except ValueError as error:
        raise UnsupportedError("a text where a number belongs") from error


class Predicates:
    def __init__(self, scope: Scope, question: str, subquery: Callable[[exp.Expr], Sketch]) -> None:
        self._scope, self._question, self._subquery = scope, question, subquery

    def add(self, predicates: list[exp.Expr]) -> None:
        for node, conditions in map(self._placed, self._with_full_names(predicates)):
            self._scope.conditions[node] += conditions

    def _with_full_names(self, predicates: list[exp.Expr]) -> list[exp.Expr]:
        """Take first = 'A' AND last = 'B' as one name, if the question says "A B". Return the other predicates."""
        scope = self._scope
        equal = [p for p in predicates if isinstance(p, exp.EQ) and _is_literal(p.expression, scope)]
        parts = [(p, cell) for p in equal if (cell := scope.cell(p.this)).column in cell.table.names and cell.field]
        for first, first_cell in parts:
            for last, last_cell in parts:
                name = f"{_literal(first.expression)} {_literal(last.expression)}"
                if first is not last and first_cell.node == last_cell.node and name.lower() in self._question.lower():
                    scope.conditions[first_cell.node].append(Named((Value(name),)))
                    return [p for p in predicates if p is not first and p is not last]
        return predicates

    def _placed(self, predicate: exp.Expr) -> Placed:
        predicate = predicate.unnest()
        if isinstance(predicate, exp.Not) or predicate.args.get("negate"):
            plain = predicate.this if isinstance(predicate, exp.Not) else predicate.copy()
            plain.set("negate", None)
            node, conditions = self._placed(plain)
            return node, (negated(conditions),)
        if isinstance(predicate, exp.Or):
            (node, first), (other, second) = self._placed(predicate.this), self._placed(predicate.expression)
            if other != node:
                second = (along(self._scope.paths(node)[other], second),)
            options = [o for c in map(single, (first, second)) for o in (c.conditions if isinstance(c, AnyOf) else [c])]
            return node, (AnyOf(tuple(options)),)
        if isinstance(predicate, exp.And):
            raise UnsupportedError("AND inside OR")
        cell = self._scope.cell(predicate.this)
        if isinstance(predicate, exp.In) and predicate.args.get("query"):
            return cell.node, self._among(cell, self._subquery(predicate.args["query"]))
        if isinstance(predicate, exp.In):
            return cell.node, (AnyOf(tuple(_compared(cell, "=", [each]) for each in predicate.expressions)),)
        if isinstance(predicate, exp.Like):
            return cell.node, (_like(cell, _literal(predicate.expression)),)
        if isinstance(predicate, exp.Is) and cell.field:
            return cell.node, (Not(Test(cell.field, "has")),)
        if (operator := OPERATORS.get(type(predicate))) is None:
            raise UnsupportedError("another predicate")
        operands = operands_of(predicate)
        if not any(isinstance(operand, exp.Subquery) for operand in operands):
            if not all(_is_literal(operand, self._scope) for operand in operands):
                raise UnsupportedError("a comparison of two columns")
            return cell.node, (_compared(cell, operator, operands),)
        if operator in ("=", "!="):
            conditions = self._among(cell, self._subquery(operands[0]))
            return cell.node, conditions if operator == "=" else (negated(conditions),)
        inner = (self._subquery(o) if isinstance(o, exp.Subquery) else _value(cell.field, o) for o in operands)
        return cell.node, (Test(cell.field, operator, tuple(inner)),)

    def _among(self, cell: Cell, inner: Sketch) -> tuple[Condition, ...]:
        is_same = inner.kind == cell.table.kind and inner.columns[0].field == cell.field
        if cell.is_identity and is_same and selects_things(inner):
            return inner.conditions
        if cell.field is None:
            raise UnsupportedError("a thing that another query picks")
        return (Test(cell.field, "=", (replace(inner, columns=inner.columns[:1]),)),)


def _compared(cell: Cell, operator: Operator, operands: list[exp.Expr]) -> Condition:
    field, text = cell.field, _literal(operands[0])
    if operator in ("=", "!=") and field and text.lower() in ("null", ""):
        return Test(field, "has") if operator == "!=" else Not(Test(field, "has"))
    if field:
        return Test(field, operator, tuple(_value(field, operand) for operand in operands))
    if operator not in ("=", "!=") or text.lower() == "null":
        raise UnsupportedError("an ordering of names")
    named = Named((Value(f"{cell.table.kind} {text}" if cell.column not in cell.table.names else text),))
    return named if operator == "=" else Not(named)


def _like(cell: Cell, pattern: str) -> Condition:
    text, field = pattern.strip("%"), cell.field
    if "%" in text or not text.strip() or (field and field.type != "text"):
        raise UnsupportedError("a pattern")
    if text == pattern:
        return _compared(cell, "=", [exp.Literal.string(text)])
    operator: Operator = "contains" if pattern[0] == pattern[-1] else "ends" if pattern[0] == "%" else "starts"
    return Test(field, operator, (Value(text.strip()),))


def _value(field: Field | None, expression: exp.Expr) -> Value:
    text = _literal(expression)
    if field is None or field.type == "number":
        return number(expression)
    if field.type == "text":
        return Value(next((value for value in field.values if value.lower() == text.lower()), text))
    if field.type == "boolean":
        value = read_booleans(pa.array([text]))[0].as_py()
    else:
        day = Dates(pa.array([text])).read(MONTH_FIRST)[0].as_py()
        value = text if re.fullmatch(r"\d{4}", text) else day and day.date().isoformat()
    if value is None:
        raise UnsupportedError("a constant of another type")
    return Value(value)


def _is_literal(expression: exp.Expr, scope: Scope) -> bool:
    return isinstance(expression, exp.Literal | exp.Neg | exp.Column) and not scope.is_column(expression)


def _literal(expression: exp.Expr) -> str:
    if isinstance(expression, exp.Neg):
        return f"-{_literal(expression.this)}"
    if not isinstance(expression, exp.Literal | exp.Column):
        raise UnsupportedError("arithmetic, or a function")
    return " ".join(expression.name.split())
