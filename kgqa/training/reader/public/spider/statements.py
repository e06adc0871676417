"""SELECT statements, and their unions, intersections and differences, as sketches."""

import re
from dataclasses import replace
from typing import NamedTuple

import sqlglot
from sqlglot import exp

from kgqa.query.sketch.canonical import canonical
from kgqa.query.sketch.catalog import Field
from kgqa.query.sketch.tree import Aggregate, AnyOf, Column, Having, Not, Related, Sketch, Test, Value, edge_along
from kgqa.training.reader.public.spider.database import Database, UnsupportedError
from kgqa.training.reader.public.spider.predicates import (
    OPERATORS,
    Predicates,
    conjuncts,
    negated,
    number,
    operands_of,
    selects_things,
    single,
)
from kgqa.training.reader.public.spider.scope import Cell, Node, Scope

_AGGREGATES: dict[type, Aggregate] = {
    exp.Count: "count",
    exp.Sum: "sum",
    exp.Avg: "avg",
    exp.Min: "min",
    exp.Max: "max",
}
_IDS = r"(?i)ids?\b|code|number|\bnums?\b|ssn|isbn|identif|name|type|abbrev"


class _Output(NamedTuple):
    """A column before the root is chosen."""

    node: Node
    field: Field | None = None
    aggregate: Aggregate | None = None


def sketch_of_sql(sql: str, question: str, database: Database) -> Sketch:
    try:
        return _Converter(question, database).whole(sqlglot.parse_one(sql.replace("! =", "!="), read="sqlite"))
    except sqlglot.errors.SqlglotError as error:
        raise UnsupportedError("invalid SQL") from error


class _Converter:
    def __init__(self, question: str, database: Database) -> None:
        self._question, self._database = question, database

    def whole(self, statement: exp.Expr) -> Sketch:
        """A question that says nothing of ids asks for the things, even where its SQL selects their keys."""
        sketch = self.sketch(statement)
        if re.search(_IDS, self._question):
            return sketch
        keys = {table.fields.get(table.key or "") for table in self._database.tables.values() if table.names}
        columns = (replace(c, field=None) if c.field in keys and not c.aggregate else c for c in sketch.columns)
        return replace(sketch, columns=tuple(dict.fromkeys(columns)))

    def sketch(self, statement: exp.Expr) -> Sketch:
        statement = statement.unnest()
        if isinstance(statement, exp.SetOperation):
            return canonical(self._combined(statement))
        if not isinstance(statement, exp.Select):
            raise UnsupportedError("invalid SQL")
        source = statement.args.get("from_") or exp.From()
        only_counts = [each.sql() for each in statement.expressions] == ["COUNT(*)"] and not statement.args.get("where")
        is_nested = isinstance(source.this, exp.Subquery)
        if only_counts and is_nested and selects_things(inner := self.sketch(source.this)):
            field = None if self._identifies(inner) else inner.columns[0].field
            return replace(inner, columns=(Column((), field, "count"),))
        return canonical(_superlative(self._select(statement)))

    def _select(self, select: exp.Select) -> Sketch:
        scope, where = Scope(select, self._database), select.args.get("where")
        clauses = [*(join.args.get("on") for join in select.args.get("joins", ())), where and where.this]
        predicates = []
        for predicate in (part for clause in clauses for part in conjuncts(clause)):
            if isinstance(predicate, exp.EQ) and all(map(scope.is_column, (predicate.this, predicate.expression))):
                scope.join(predicate.this, predicate.expression)
            elif not isinstance(predicate, exp.Boolean):
                predicates.append(predicate)
        Predicates(scope, self._question, self.sketch).add(predicates)
        groups = [scope.cell(each) for each in select.args["group"].expressions] if select.args.get("group") else []
        orders = select.args["order"].expressions if select.args.get("order") else []
        tests = conjuncts(select.args["having"].this) if select.args.get("having") else []
        if len(orders) > 1 or len(tests) > 1 or (tests and type(tests[0]) not in OPERATORS):
            raise UnsupportedError("several orderings, or several tests of a group")
        for column in select.find_all(exp.Column):  # each foreign key that is used adds its node to the tree
            if (
                column.parent_select is select
                and scope.is_column(column)
                and not column.find_ancestor(exp.Join, exp.Where)
            ):
                scope.cell(column)
        counted = scope.counted(groups[0].node if groups else None)
        shown = [_output(each, scope, counted) for each in select.expressions]
        sort, tested = (_output(parts[0].this, scope, counted) if parts else None for parts in (orders, tests))
        descending = bool(orders and orders[0].args.get("desc"))
        top = number(select.args["limit"].expression) if select.args.get("limit") else None
        if groups and any(output and output.aggregate for output in (*shown, sort, tested)):
            shown = _with_groups(shown, groups)
        elif (sort and sort.aggregate) or tested:
            raise UnsupportedError("an aggregate without a group")
        elif len({output.aggregate is None for output in shown}) == 2:  # SQLite takes the row that has the extreme
            extreme, *others = [output for output in shown if output.aggregate]
            if others or sort or extreme.aggregate not in ("min", "max"):
                raise UnsupportedError("an aggregate without a group")
            sort, descending, top = extreme._replace(aggregate=None), extreme.aggregate == "max", Value(1.0)
            shown = [output._replace(aggregate=None) for output in shown]
        test = Test(None, OPERATORS[type(tests[0])], tuple(map(number, operands_of(tests[0])))) if tests else None

        root = counted
        counts_neighbours = tested == _Output(counted, None, "count") and len(groups) == 1 and groups[0].is_identity
        counts_neighbours = counts_neighbours and not any(
            o and (o.aggregate or o.node == counted) for o in (*shown, sort)
        )
        if counts_neighbours := counts_neighbours and len(scope.paths(groups[0].node)[counted]) == 1:
            root = groups[0].node
        paths, conditions = scope.paths(root), scope.conditions_from(root)
        if counts_neighbours and (edge := edge_along(conditions, paths[counted][0])):
            conditions, tested = tuple(replace(c, count=test) if c is edge else c for c in conditions), None
        used = [output.node for output in (*shown, sort, tested) if output]
        if len({paths[node] for node in used}) < len(set(used)):
            raise UnsupportedError("two joins along one link")

        def placed(output: _Output) -> Column:
            return Column(paths[output.node], output.field, output.aggregate)

        having = Having(placed(tested), test) if tested and test else None
        columns = tuple(dict.fromkeys(map(placed, shown)))
        return Sketch(scope.kind(root), conditions, columns, having, sort and placed(sort), descending, top)

    def _combined(self, operation: exp.SetOperation) -> Sketch:
        left, right = self.sketch(operation.this), self.sketch(operation.expression)
        if operation.args.get("order") or operation.args.get("limit"):
            raise UnsupportedError("an ordered union")
        are_alike = (left.kind, left.columns) == (right.kind, right.columns) and not (left.having or left.top)
        are_alike = are_alike and not (right.having or right.top or any(c.aggregate for c in left.all_columns))
        shared = tuple(condition for condition in left.conditions if condition in right.conditions)
        only_left, only_right = (tuple(c for c in side.conditions if c not in shared) for side in (left, right))
        if isinstance(operation, exp.Union):
            if not are_alike:
                raise UnsupportedError("a union of different things")
            return replace(left, conditions=(*shared, AnyOf((single(only_left), single(only_right)))))
        is_except, (first, *others) = isinstance(operation, exp.Except), left.columns
        hops = [condition.hop for condition in only_right if isinstance(condition, Related)]
        is_about_links = len(hops) == len(only_right) and (others or any(h.reversed or h.link.many for h in hops))
        if are_alike and (self._identifies(left) or is_about_links):
            return replace(left, conditions=left.conditions + ((negated(only_right),) if is_except else only_right))
        if others or first.path or first.aggregate or not first.field:
            raise UnsupportedError("an intersection or a difference of different things")
        among = Test(first.field, "=", (right,))
        return replace(left, conditions=(*left.conditions, Not(among) if is_except else among))

    def _identifies(self, sketch: Sketch) -> bool:
        """Whether the columns tell the root's things apart, so that rows can be taken for things."""
        table = next(table for table in self._database.tables.values() if table.kind == sketch.kind)
        unique = [None, *(table.fields.get(column) for column in table.unique)]
        return any(not column.path and column.field in unique for column in sketch.columns)


def _output(expression: exp.Expr, scope: Scope, counted: Node) -> _Output:
    expression = expression.unalias().unnest()
    if isinstance(expression, exp.Star):
        return _Output(counted)
    if (aggregate := _AGGREGATES.get(type(expression))) is None:
        cell = scope.cell(expression)
        return _Output(cell.node, cell.field)
    is_distinct = isinstance(expression.this, exp.Distinct)
    inner = (expression.this.expressions[0] if is_distinct else expression.this).unnest()
    if aggregate == "count" and not is_distinct:
        return _Output(counted, None, "count")
    cell = scope.cell(inner)
    is_thing = aggregate == "count" and cell.is_identity and not (cell.field and cell.column in cell.table.names)
    return _Output(cell.node, None if is_thing else cell.field, aggregate)


def _with_groups(shown: list[_Output], groups: list[Cell]) -> list[_Output]:
    """A sketch groups by what it shows, so a group that nothing shown stands for is shown too."""
    plain = [output for output in shown if not output.aggregate]
    missing = [
        _Output(group.node, None if group.is_identity else group.field)
        for group in groups
        if not any(output.node == group.node and (group.is_identity or output.field == group.field) for output in plain)
    ]
    if missing and plain and len(groups) == 1:
        raise UnsupportedError("columns that are not grouped by")
    return missing + shown


def _superlative(sketch: Sketch) -> Sketch:
    """Write x = (SELECT max(x) ...) as the first in an order."""
    for condition in sketch.conditions:
        match condition:
            case Test(field, "=", (Sketch(_, inner, (Column((), of, "min" | "max" as extreme),)),)) if of == field:
                rest = tuple(other for other in sketch.conditions if other is not condition)
                if rest == inner and not sketch.sort and not any(column.aggregate for column in sketch.all_columns):
                    sort = Column((), field)
                    return replace(sketch, conditions=rest, sort=sort, descending=extreme == "max", top=Value(1.0))
    return sketch
