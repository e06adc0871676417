"""A sketch as data. It refers to a catalog's kinds, links and fields, and every path in it is written out."""

from collections.abc import Iterator
from dataclasses import dataclass
from dataclasses import field as attribute
from typing import Literal

from kgqa.query.sketch.catalog import Field, Hop, Link, Path

Operator = Literal["=", "!=", "<", "<=", ">", ">=", "between", "contains", "starts", "ends", "month", "has"]
Aggregate = Literal["count", "sum", "avg", "min", "max"]
ORDERINGS: tuple[Operator, ...] = ("<", "<=", ">", ">=")
TEXT_SEARCHES: tuple[Operator, ...] = ("contains", "starts", "ends")
AGGREGATES: tuple[Aggregate, ...] = ("count", "sum", "avg", "min", "max")


@dataclass(frozen=True)
class Part:
    """Two parts are equal when they mean the same, whichever words of the question they came from."""

    words: tuple[int, ...] = attribute(default=(), compare=False, kw_only=True)


@dataclass(frozen=True)
class Value(Part):
    """A constant: a name or a text, a number, a boolean, or a date as "2020", "2020-03" or "2020-03-04"."""

    value: str | float | bool


@dataclass(frozen=True)
class ValueOf(Part):
    """The value that a named thing has in the field that is being compared: "larger than India"."""

    name: Value


@dataclass(frozen=True)
class Average(Part):
    """The mean of the field that is being compared, over all the things of its kind."""


@dataclass(frozen=True)
class Named(Part):
    """The condition of being one of these things."""

    names: tuple[Value, ...]


@dataclass(frozen=True)
class Test(Part):
    """A condition on a field, or on the thing's own name if there is no field.

    "between" has two operands and "has" none. Several after "=" mean any of them, and after "!=" none of them.
    """

    __test__ = False  # for pytest

    field: Field | None
    operator: Operator
    operands: tuple["Operand", ...] = ()


@dataclass(frozen=True)
class Related(Part):
    """The condition of having an edge to a thing that meets some conditions, or of having a `count` of such things."""

    hop: Hop
    conditions: tuple["Condition", ...] = ()
    count: Test | None = None


@dataclass(frozen=True)
class Not(Part):
    condition: "Condition"


@dataclass(frozen=True)
class AnyOf(Part):
    conditions: tuple["Condition", ...]


@dataclass(frozen=True)
class Column(Part):
    """The things at the end of a path from the root, or a field of theirs, or an aggregate of either.

    Each hop of the path is the first plain `Related` condition along that hop, if there is one.
    """

    path: Path = ()
    field: Field | None = None
    aggregate: Aggregate | None = None


@dataclass(frozen=True)
class Having(Part):
    """A condition on an aggregate. The test has no field."""

    column: Column
    test: Test


@dataclass(frozen=True)
class Sketch(Part):
    """The things of one kind that meet some conditions, and what to show of them.

    If any column is an aggregate, there is a row for each combination of the others.
    """

    kind: str
    conditions: tuple["Condition", ...] = ()
    columns: tuple[Column, ...] = (Column(),)
    having: Having | None = None
    sort: Column | None = None
    descending: bool = False
    top: Value | None = None  # only so many rows are kept
    nth: Value | None = None  # only the row at this place is kept
    yes_or_no: bool = False

    @property
    def all_columns(self) -> tuple[Column, ...]:
        return (*self.columns, *([self.having.column] if self.having else []), *([self.sort] if self.sort else []))


Condition = Named | Test | Related | Not | AnyOf
Operand = Value | ValueOf | Average | Sketch


def parts_of(part: Part) -> Iterator[Part]:
    """Yield a part and every part inside it, in the order in which they are written."""
    yield part
    for value in vars(part).values():
        for inner in value if type(value) is tuple else (value,):
            if isinstance(inner, Part):
                yield from parts_of(inner)


def labels_in(sketch: Sketch) -> list[str | Field | Link]:
    """Return the links and fields that a sketch uses, and the kinds at its roots."""
    found: list[str | Field | Link] = []
    for part in parts_of(sketch):
        hops = (part.hop,) if isinstance(part, Related) else part.path if isinstance(part, Column) else ()
        found += [hop.link for hop in hops]
        found += [part.kind] if isinstance(part, Sketch) else []
        found += [part.field] if isinstance(part, Test | Column) and part.field else []
    return list(dict.fromkeys(found))


def measured_fields(sketch: Sketch) -> Iterator[Field]:
    """Yield the fields whose values a sketch ranks, bounds, adds up or averages."""
    for part in parts_of(sketch):
        is_bound = isinstance(part, Test) and part.operator in ORDERINGS
        is_sum = isinstance(part, Column) and part.aggregate in ("sum", "avg")
        is_ranked = part is sketch.sort and sketch.sort.aggregate != "count"
        if isinstance(part, Test | Column) and part.field and (is_bound or is_sum or is_ranked):
            yield part.field


def edge_along(conditions: tuple[Condition, ...], hop: Hop) -> Related | None:
    """Return the condition that a column's hop refers to, if there is one."""
    return next((c for c in conditions if isinstance(c, Related) and c.hop == hop and not c.count), None)
