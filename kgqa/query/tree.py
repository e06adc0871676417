"""A query as data: a tree of nodes and conditions, and the columns of its result.

Kinds, relations and things are referred to by their names, so a query stays valid when the graph gains rows.
`docs/reference/queries.md` gives the meaning of each part, with examples.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal

Operator = Literal[
    "equal",
    "unequal",
    "less",
    "at_most",
    "greater",
    "at_least",
    "between",
    "contains",
    "starts_with",
    "ends_with",
    "in_month",
    "present",
    "absent",
]
Direction = Literal["forward", "backward", "either"]
OPPOSITE: dict[Direction, Direction] = {"forward": "backward", "backward": "forward", "either": "either"}
Aggregate = Literal["count", "sum", "mean", "least", "greatest"]


@dataclass(frozen=True)
class Part:
    """What every part of a query has. Two parts are equal when they mean the same, whatever their words."""

    __pydantic_config__: ClassVar[Any] = {"extra": "forbid", "allow_inf_nan": False}

    words: tuple[int, ...] = field(default=(), compare=False, kw_only=True)  # places of the question's tokens

    def children(self) -> Iterator[Part]:
        """Yield the parts directly inside this one, nested queries included."""
        for value in vars(self).values():
            for item in value if isinstance(value, tuple) else (value,):
                if isinstance(item, Part):
                    yield item

    def walk(self) -> Iterator[Part]:
        """Yield this part and every part inside it."""
        pending: list[Part] = [self]
        while pending:
            yield (part := pending.pop())
            pending.extend(reversed(list(part.children())))


@dataclass(frozen=True)
class Date(Part):
    """A year, a month, a day or a moment, such as "1999", "1999-03", "1999-03-04" or "1999-03-04T09:30"."""

    date: str


@dataclass(frozen=True)
class Column(Part):
    """A node of the query, or its values under a relation, or an aggregate of either."""

    node: str = ""  # a `Node.id`, or "" for the root
    relation: str | None = None
    aggregate: Aggregate | None = None
    on_edge: bool = False  # `relation` labels a value on the edge that leads to the node; if None, edges are counted

    @property
    def source(self) -> Column:
        """The column without its aggregate."""
        return Column(self.node, self.relation, on_edge=self.on_edge)


@dataclass(frozen=True)
class Compare(Part):
    """A condition on a value. Where there are several values, one must meet it; for "unequal", all must.

    The subject is a relation of the node, the label of a value on an edge, or None for the node itself. In
    `Edge.count` it is None, and in `Query.having` it is a column.
    """

    subject: str | Column | None
    operator: Operator
    value: Operand | None = None
    upper: Operand | None = None  # for "between", which includes both ends
    part: Literal["compare"] = field(default="compare", repr=False, kw_only=True)


@dataclass(frozen=True)
class Edge(Part):
    """The condition that a node has an edge to a node that matches `node`."""

    relation: str
    node: Node
    direction: Direction = "forward"  # forward means that the outer node is the triple's head
    conditions: tuple[Condition, ...] = ()  # on the values on the edge
    count: Compare | None = None  # a condition on how many such nodes there are, which may be none
    optional: bool = False  # the edge only supplies columns, and a node without one still matches
    counts_statements: bool = False  # `count` is of the times that such edges were stated, and not of their nodes
    part: Literal["edge"] = field(default="edge", repr=False, kw_only=True)

    @property
    def is_required(self) -> bool:
        """Whether every node that meets the condition has such an edge."""
        return not self.optional and self.count is None


@dataclass(frozen=True)
class Not(Part):
    """The condition that the stated facts do not meet another condition."""

    condition: Condition
    part: Literal["not"] = field(default="not", repr=False, kw_only=True)


@dataclass(frozen=True)
class AnyOf(Part):
    """The condition that at least one of several is met."""

    conditions: tuple[Condition, ...]
    part: Literal["any_of"] = field(default="any_of", repr=False, kw_only=True)


@dataclass(frozen=True)
class AllOf(Part):
    """The condition that several are met. It is needed only inside `Not` and `AnyOf`."""

    conditions: tuple[Condition, ...]
    part: Literal["all_of"] = field(default="all_of", repr=False, kw_only=True)


@dataclass(frozen=True)
class Node(Part):
    """Things or values that meet all of some conditions."""

    kind: str | None = None  # a kind of thing, or a relation's label to mean its values, such as "colour"
    names: tuple[str, ...] = ()  # if any are given, it is one of these
    conditions: tuple[Condition, ...] = ()
    excluded: tuple[str, ...] = ()  # it is none of these
    id: str = ""  # by which columns refer to it

    @property
    def is_unconstrained(self) -> bool:
        """Whether anything matches it."""
        return self.kind is None and not (self.names or self.conditions or self.excluded)


@dataclass(frozen=True)
class Sort(Part):
    """An order of the rows. The column need not be among those shown."""

    column: Column
    descending: bool = False


@dataclass(frozen=True)
class Query(Part):
    """A question to a graph. If any column is an aggregate, there is a row for each combination of the others."""

    root: Node
    columns: tuple[Column, ...] = (Column(),)
    having: tuple[Compare, ...] = ()  # conditions on the rows, after aggregates are taken
    order: tuple[Sort, ...] = ()
    limit: int | None = None  # rows that tie with one within the limit are kept too
    offset: int = 0  # rows to skip, so 1 with a limit of 1 gives the second
    yes_or_no: bool = False  # the result only says whether there are any rows

    @property
    def all_columns(self) -> tuple[Column, ...]:
        """The distinct columns that are shown, compared or sorted by, in that order."""
        if len(self.columns) == 1 and not self.having and not self.order:
            return self.columns
        compared = (side for test in self.having for side in (test.subject, test.value, test.upper))
        used = (*self.columns, *compared, *(sort.column for sort in self.order))
        return tuple(dict.fromkeys(column for column in used if isinstance(column, Column)))

    @property
    def is_cut(self) -> bool:
        """Whether only some of the sorted rows are kept."""
        return self.limit is not None or self.offset > 0


Condition = Compare | Edge | Not | AnyOf | AllOf
Constant = bool | int | float | str | Date
Operand = Constant | Query | Column
"""The other side of a comparison: a constant, the result of a query of one column, or in `Query.having` a column."""
