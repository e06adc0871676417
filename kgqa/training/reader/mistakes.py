"""Wrong sketches, made from right ones, against which the backward check is trained."""

import random
from collections.abc import Iterator
from dataclasses import replace

from kgqa.query.sketch.catalog import Catalog, Field
from kgqa.query.sketch.tree import AnyOf, Column, Condition, Named, Not, Related, Sketch, Test, Value

Conditions = tuple[Condition, ...]


def mistakes(sketch: Sketch, catalog: Catalog, rng: random.Random) -> Iterator[Sketch]:
    """Yield sketches that differ from this one by a part that is dropped, added or negated."""
    for conditions in _changed(sketch.conditions):
        yield replace(sketch, conditions=conditions)
    fields = catalog.fields_of[sketch.kind]
    for place, column in enumerate(sketch.columns):
        before, after = sketch.columns[:place], sketch.columns[place + 1 :]
        yield replace(sketch, columns=(*before, *after) or (Column(),))
        if column.aggregate:
            yield replace(sketch, columns=(*before, replace(column, aggregate=None), *after))
    if sketch.columns == (Column(),) and not sketch.yes_or_no:
        yield replace(sketch, columns=(Column((), None, "count"),))
        yield from (replace(sketch, columns=(Column((), field),)) for field in rng.sample(fields, min(len(fields), 1)))
    yield replace(sketch, having=None)
    yield replace(sketch, sort=None, descending=False, top=None, nth=None)
    yield replace(sketch, top=Value(1.0) if sketch.nth else None, nth=None)
    if sketch.yes_or_no or rng.random() < 0.2:
        yield replace(sketch, yes_or_no=not sketch.yes_or_no)
    if hops := catalog.hops_from[sketch.kind]:
        yield replace(sketch, columns=(Column((rng.choice(hops),)),))
    if booleans := [field for field in fields if field.type == "boolean"]:
        yield replace(sketch, conditions=(*sketch.conditions, Test(rng.choice(booleans), "=", (Value(True),))))


def without_field(sketch: Sketch, field: Field, stand_in: Field | None) -> Sketch:
    """Return what a reader might write where the schema lacks `field`: another in its place, or nothing."""

    def in_conditions(conditions: Conditions) -> Conditions:
        return tuple(changed for condition in conditions for changed in in_condition(condition))

    def in_condition(condition: Condition) -> Conditions:
        match condition:
            case Test() if condition.field == field:
                return (replace(condition, field=stand_in),) if stand_in and field.type != "text" else ()
            case Related() | AnyOf():
                return (replace(condition, conditions=in_conditions(condition.conditions)),)
            case Not(inner):
                return tuple(map(Not, in_condition(inner)))
        return (condition,)

    def in_column(column: Column) -> Column:
        if column.field != field:
            return column
        return replace(column, field=stand_in) if stand_in else Column(column.path)

    columns = tuple(dict.fromkeys(map(in_column, sketch.columns)))
    sketch = replace(sketch, conditions=in_conditions(sketch.conditions), columns=columns)
    if sketch.sort and sketch.sort.field == field and not stand_in:
        return replace(sketch, sort=None, descending=False, top=None, nth=None)
    return replace(sketch, sort=sketch.sort and in_column(sketch.sort))


def _changed(conditions: Conditions) -> Iterator[Conditions]:
    for place, condition in enumerate(conditions):
        for changed in ((), *_variants(condition)):
            yield (*conditions[:place], *changed, *conditions[place + 1 :])


def _variants(condition: Condition) -> Iterator[Conditions]:
    match condition:
        case Not(inner):
            yield from [(inner,)] * 2
            yield from (tuple(map(Not, changed)) for changed in _variants(inner) if not isinstance(changed[0], Not))
        case AnyOf(options):
            yield from (options, options[:1])
        case Related(hop, inner, count):
            yield (replace(condition, count=None),) if count else (Not(condition),)
            yield from ((replace(condition, conditions=changed),) for changed in _changed(inner))
            if hop.start == hop.end and inner:
                yield inner
        case Named(names) if len(names) > 1:
            yield (Named(names[:1]),)
        case Test(_, "=", (first, _, *_)):
            yield (replace(condition, operands=(first,)),)
        case Test(_, "between", (first, _)):
            yield (replace(condition, operator=">=", operands=(first,)),)
        case Test(field, "=") if field and field.type == "text":
            yield (Not(condition),)
