"""Sketches as text, in which corrections and the reader's corpus are written.

`train/reader/README.md` describes the notation. Inside quotes or backticks, that character is written twice.
"""

import re
from collections.abc import Callable
from typing import TypeVar, cast

from kgqa.errors import KgqaError
from kgqa.query.sketch.catalog import Catalog, Field, Hop, Path
from kgqa.query.sketch.tree import (
    AGGREGATES,
    ORDERINGS,
    TEXT_SEARCHES,
    AnyOf,
    Average,
    Column,
    Condition,
    Having,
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

Item = TypeVar("Item")
_NUMBER = r"-?\d+(?:\.\d+)?(?:e[-+]\d{1,3})?"
_TOKEN = re.compile(rf'(?:"[^"]*")+|(?:`[^`]*`)+|\d{{4}}-\d\d(?:-\d\d)?(?:T[\d:]+)?|{_NUMBER}(?!\w)|\w+|[<>!]=|\S')
_RESERVED = ("not", "any", "self", "show", "having", "sort", "top", "nth", "yesno", "asc", "desc", *AGGREGATES)
_OPERATORS = ("=", "!=", *ORDERINGS, "between", *TEXT_SEARCHES, "month")
_FOR_TYPE = {
    "number": ("=", "!=", *ORDERINGS, "between"),
    "date": ("=", "!=", *ORDERINGS, "between", "month"),
    "boolean": ("=", "!="),
    "text": ("=", "!=", *TEXT_SEARCHES),
}


def parse_sketch(text: str, catalog: Catalog) -> Sketch:
    """Read a sketch. An error says what was expected, and what the catalog has."""
    parser = _Parser(_TOKEN.findall(text), catalog)
    try:
        sketch = parser.sketch()
    except RecursionError:
        raise KgqaError("it is nested too deeply") from None
    parser.expect("")
    return sketch


class _Parser:
    def __init__(self, tokens: list[str], catalog: Catalog) -> None:
        self._tokens, self._catalog = ["", "", *reversed(tokens)], catalog

    def expect(self, token: str) -> None:
        if not self._accept(token):
            raise KgqaError(f"expected {token or 'the end'}, and found {self._tokens[-1] or 'the end'}")

    def sketch(self) -> Sketch:
        if (kind := _unquoted(self._next())) not in self._catalog.kinds:
            raise KgqaError(f"{kind} is no kind. There are: {', '.join(self._catalog.kinds)}")
        conditions = self._conditions(kind)
        columns = self._several(lambda: self._column(kind), ",") if self._accept("show") else (Column(),)
        having = Having(self._column(kind), self._test(None, "number")) if self._accept("having") else None
        sort = self._column(kind) if self._accept("sort") else None
        descending = not self._accept("asc") and self._accept("desc")
        top, nth = (self._value("number") if self._accept(word) else None for word in ("top", "nth"))
        if (having and not having.column.aggregate) or (nth and not sort):
            raise KgqaError("having needs an aggregate, and nth needs sort")
        return Sketch(kind, conditions, columns, having, sort, descending, top, nth, self._accept("yesno"))

    def _conditions(self, kind: str) -> tuple[Condition, ...]:
        if not self._accept("(") or self._accept(")"):
            return ()
        found = self._several(lambda: self._condition(kind), ",")
        self.expect(")")
        return found

    def _condition(self, kind: str) -> Condition:
        if self._accept("not"):
            return Not(self._condition(kind))
        if self._tokens[-2] == "(" and self._accept("any"):
            return AnyOf(self._conditions(kind))
        if self._tokens[-1].startswith('"'):
            return Named(self._several(lambda: self._value("text"), "|"))
        if self._accept("self"):
            return self._test(None, "text")
        if self._tokens[-2] == "(" and self._accept("count"):
            edge, *others = self._conditions(kind) or (None,)
            if others or not isinstance(edge, Related):
                raise KgqaError("count(...) takes one link or kind, with its conditions inside it")
            return Related(edge.hop, edge.conditions, self._test(None, "number"))
        if field := self._field(kind):
            if self._tokens[-1] in _OPERATORS:
                return self._test(field, field.type)
            is_true = not self._accept("has") and field.type == "boolean"
            return Test(field, "=", (Value(True),)) if is_true else Test(field, "has")
        path = self._path(kind)
        if (negated := self._accept("!=")) or self._accept("="):
            inner: tuple[Condition, ...] = (Named(self._several(lambda: self._value("text"), "|")),)
        else:
            inner = (self._condition(path[-1].end),) if self._accept(".") else self._conditions(path[-1].end)
        return Not(along(path, inner)) if negated else along(path, inner)

    def _test(self, field: Field | None, value_type: str) -> Test:
        operator = cast(Operator, self._next())
        if operator not in (TEXT_SEARCHES if not field and value_type == "text" else _FOR_TYPE[value_type]):
            raise KgqaError(f"{operator or 'the end'} cannot follow {field.label if field else 'this'}, a {value_type}")
        value_type = "number" if operator == "month" else value_type
        operands = self._several(lambda: self._operand(value_type), "and" if operator == "between" else "|")
        if len(operands) != 1 + (operator == "between") and operator not in ("=", "!="):
            raise KgqaError(f"{operator} cannot take {len(operands)} values")
        given = [operand.value for operand in operands if isinstance(operand, Value)]
        if field and field.values and operator in ("=", "!=") and not set(given) <= set(field.values):
            raise KgqaError(f"{field.label} is one of {'|'.join(field.values)}")
        return Test(field, operator, operands)

    def _operand(self, value_type: str) -> Operand:
        if self._accept("{"):
            inner = self.sketch()
            self.expect("}")
            return inner
        if self._accept("avg"):
            return Average()
        return ValueOf(self._value("text")) if self._accept("of") else self._value(value_type)

    def _value(self, value_type: str) -> Value:
        token = self._next()
        if value_type in ("text", "date") and len(token) > 1 and token.startswith('"'):
            return Value(_unquoted(token, '"'))
        if value_type == "boolean" and token in ("true", "false"):
            return Value(token == "true")
        if value_type == "date" and re.fullmatch(r"\d{4}(-.*)?", token):
            return Value(token)
        if value_type == "number" and re.fullmatch(_NUMBER, token):
            return Value(float(token))
        raise KgqaError(f"expected a {value_type}, and found {token or 'the end'}")

    def _column(self, kind: str) -> Column:
        aggregate = next((name for name in AGGREGATES if self._tokens[-2] == "(" and self._accept(name)), None)
        if aggregate:
            self.expect("(")
        path: Path = ()
        while not (field := self._field(kind)) and not self._accept("self"):
            path += self._path(kind)
            kind = path[-1].end
            if not self._accept("."):
                break
        if aggregate:
            self.expect(")")
        allowed = ("number", "date") if aggregate in ("min", "max") else ("number",)
        if aggregate not in (None, "count") and not (field and field.type in allowed):
            raise KgqaError(f"{aggregate} needs a field that is a {' or a '.join(allowed)}")
        return Column(path, field, aggregate)

    def _field(self, kind: str) -> Field | None:
        is_label = self._tokens[-2] != ":" and self._tokens[-1] not in ("self", "~", "")
        label = _unquoted(self._tokens[-1]) if is_label else None
        field = next((field for field in self._catalog.fields_of[kind] if field.label == label), None)
        return field if field and self._next() else None

    def _path(self, kind: str) -> Path:
        """A link's label, with ~ before it to go against the link and :kind after it to tell it from a namesake."""
        against, label, hops = self._accept("~"), _unquoted(self._next()), self._catalog.hops_from[kind]
        end = _unquoted(self._next()) if self._accept(":") else None
        found = [h for h in hops if h.link.label == label and h.reversed == against and end in (None, h.end)]
        if len(found) == 1:
            return (found[0],)
        if not found and not against and label in self._catalog.implied_paths(kind):
            return self._catalog.implied_paths(kind)[label]
        choices = [*(field.label for field in self._catalog.fields_of[kind]), *(_hop_text(h, None) for h in hops)]
        raise KgqaError(f"{'~' * against}{label} is unknown or ambiguous from {kind}, which has: {', '.join(choices)}")

    def _several(self, read: Callable[[], Item], separator: str) -> tuple[Item, ...]:
        found = [read()]
        while self._accept(separator):
            found.append(read())
        return tuple(found)

    def _accept(self, token: str) -> bool:
        found = self._tokens[-1] == token
        if found:
            self._next()
        return found

    def _next(self) -> str:
        return self._tokens.pop() if len(self._tokens) > 2 else ""


def along(path: Path, conditions: tuple[Condition, ...]) -> Related:
    """Return the condition of having a path to a thing that meets `conditions`."""
    return Related(path[0], (along(path[1:], conditions),) if path[1:] else conditions)


def write_sketch(sketch: Sketch, catalog: Catalog) -> str:
    """Return the text that `parse_sketch` reads as this sketch."""

    def inside(conditions: tuple[Condition, ...]) -> str:
        return f"({', '.join(map(condition, conditions))})" if conditions else ""

    def condition(part: Condition) -> str:
        match part:
            case Named(names):
                return "|".join(map(operand, names))
            case Test(Field(_, label, "boolean"), "has"):
                return f"{_quoted(label)} has"
            case Test(field):
                return (_quoted(field.label) if field else "self") + test(part)
            case Related(hop, inner, count):
                edge = _hop_text(hop, catalog) + inside(inner)
                return f"count({edge}){test(count)}" if count else edge
            case Not(inner_condition):
                return f"not {condition(inner_condition)}"
        return f"any{inside(part.conditions)}"

    def test(part: Test) -> str:
        operands = (" and " if part.operator == "between" else "|").join(map(operand, part.operands))
        return f" {part.operator} {operands}" if operands else ""

    def operand(part: Operand) -> str:
        if isinstance(part, Value) and isinstance(part.value, str):
            return _between('"', part.value)
        if isinstance(part, Value):
            return str(part.value).lower().removesuffix(".0")
        if isinstance(part, Sketch):
            return f"{{{write_sketch(part, catalog)}}}"
        return f"of {operand(part.name)}" if isinstance(part, ValueOf) else "avg"

    def column(part: Column) -> str:
        steps = [*(_hop_text(hop, catalog) for hop in part.path), *([_quoted(part.field.label)] if part.field else [])]
        return f"{part.aggregate}({'.'.join(steps) or 'self'})" if part.aggregate else ".".join(steps) or "self"

    clauses = (
        _quoted(sketch.kind) + inside(sketch.conditions),
        sketch.columns != (Column(),) and f"show {', '.join(map(column, sketch.columns))}",
        sketch.having and f"having {column(sketch.having.column)}{test(sketch.having.test)}",
        sketch.sort and f"sort {column(sketch.sort)}{' desc' * sketch.descending}",
        sketch.top and f"top {operand(sketch.top)}",
        sketch.nth and f"nth {operand(sketch.nth)}",
        sketch.yes_or_no and "yesno",
    )
    return " ".join(clause for clause in clauses if clause)


def _hop_text(hop: Hop, catalog: Catalog | None) -> str:
    """Without a catalog, the kind at the end is always written."""
    labels = [(other.link.label, other.reversed) for other in catalog.hops_from[hop.start]] if catalog else []
    labels += [(field.label, False) for field in catalog.fields_of[hop.start]] if catalog else []
    is_clear = labels.count((hop.link.label, hop.reversed)) == 1
    return "~" * hop.reversed + _quoted(hop.link.label) + ("" if is_clear else f":{_quoted(hop.end)}")


def _quoted(label: str) -> str:
    return label if re.fullmatch(r"[^\W\d]\w*", label) and label not in _RESERVED else _between("`", label)


def _between(mark: str, text: str) -> str:
    return mark + text.replace(mark, 2 * mark) + mark


def _unquoted(token: str, mark: str = "`") -> str:
    return token[1:-1].replace(2 * mark, mark) if len(token) > 1 and token.startswith(mark) else token
