"""One form for the many sketches that mean the same, so that the reader has one right answer to learn."""

from dataclasses import replace
from itertools import takewhile

from kgqa.query.sketch.catalog import Hop
from kgqa.query.sketch.tree import (
    AnyOf,
    Average,
    Column,
    Condition,
    Named,
    Not,
    Operand,
    Related,
    Sketch,
    Test,
    Value,
    ValueOf,
    edge_along,
)


def canonical(sketch: Sketch) -> Sketch:
    """Root a sketch at what it aggregates, or else at what it shows, and write each condition the shortest way."""
    aggregated = [column.path for column in sketch.all_columns if column.aggregate]
    paths = aggregated or [column.path for column in sketch.columns]
    shared = takewhile(lambda hops: len(set(hops)) == 1, zip(*paths, strict=False))
    for hop, *_ in () if sketch.yes_or_no else shared:
        if not (moved := rerooted(sketch, hop)):
            break
        sketch = moved
    conditions = tuple(map(_simplified, sketch.conditions))
    followed = {column.path[0] for column in sketch.all_columns[: None if aggregated else 0] if column.path}
    followed |= {sketch.sort.path[0]} if sketch.sort and sketch.sort.path and (sketch.top or sketch.nth) else set()
    implied = [Related(hop) for hop in followed]
    return replace(sketch, conditions=tuple(c for c in conditions if c not in implied))


def rerooted(sketch: Sketch, hop: Hop) -> Sketch | None:
    """Return the same sketch with the things at the end of `hop` as its root, or None if that would blur a column."""
    edge = edge_along(sketch.conditions, hop) or Related(hop)
    rest = tuple(condition for condition in sketch.conditions if condition is not edge)
    if any(column.path[:2] == (hop, hop.opposite) for column in sketch.all_columns):
        return None

    def moved(column: Column) -> Column:
        return replace(column, path=column.path[1:] if column.path[:1] == (hop,) else (hop.opposite, *column.path))

    return replace(
        sketch,
        kind=hop.end,
        conditions=(Related(hop.opposite, rest, words=edge.words), *edge.conditions),
        columns=tuple(map(moved, sketch.columns)),
        having=sketch.having and replace(sketch.having, column=moved(sketch.having.column)),
        sort=sketch.sort and moved(sketch.sort),
    )


def _simplified(condition: Condition) -> Condition:
    match condition:
        case Related(hop, inner, Test(None, ">", (Value(0),)) | Test(None, ">=", (Value(1),))):
            return _simplified(Related(hop, inner))
        case Related(hop, inner, Test(None, "=" | "<=", (Value(0),)) | Test(None, "<", (Value(1),))):
            return Not(_simplified(Related(hop, inner)))
        case Related():
            return replace(condition, conditions=tuple(map(_simplified, condition.conditions)))
        case Test(field, "!=", (Value(bool(value)),)) | Not(Test(field, "=", (Value(bool(value)),))):
            return Test(field, "=", (Value(not value),))
        case Test(field, "!=", operands):
            return Not(_simplified(Test(field, "=", operands)))
        case Test():
            return replace(condition, operands=tuple(_shortened(condition, each) for each in condition.operands))
        case Not(inner):
            return plain.condition if isinstance(plain := _simplified(inner), Not) else Not(plain)
        case AnyOf(options):
            return _merged(tuple(map(_simplified, options)))
    return condition


def _merged(options: tuple[Condition, ...]) -> Condition:
    """Write "red or blue" as one test with two values, and "in Peru or in Chile" as one edge to two names."""
    first, tests = options[0], [option for option in options if isinstance(option, Test)]
    if len(tests) == len(options) and {(test.field, test.operator) for test in tests} == {(tests[0].field, "=")}:
        return replace(tests[0], operands=tuple(operand for test in tests for operand in test.operands))
    if len(named := [option for option in options if isinstance(option, Named)]) == len(options):
        return Named(tuple(name for each in named for name in each.names))
    edges = [option for option in options if isinstance(option, Related) and len(option.conditions) == 1]
    if len(edges) == len(options) and {(edge.hop, edge.count) for edge in edges} == {(edges[0].hop, None)}:
        return Related(edges[0].hop, (_merged(tuple(edge.conditions[0] for edge in edges)),))
    return AnyOf(options) if len(options) > 1 else first


def _shortened(test: Test, operand: Operand) -> Operand:
    if not isinstance(operand, Sketch):
        return operand
    operand = canonical(operand)
    if test.field and operand == Sketch(test.field.kind, (), (Column((), test.field, "avg"),)):
        return Average()
    match operand:
        case Sketch(_, (Named((name,)),), (Column((), field, None),), None, None) if field and field == test.field:
            return ValueOf(name)
    return operand
