"""The names and texts that a domain's sketches use. They stand in for a graph when its questions are linked."""

from collections.abc import Iterable, Iterator

from kgqa.query.sketch.catalog import Catalog
from kgqa.query.sketch.tree import AnyOf, Condition, Named, Not, Related, Sketch, Test, Value, ValueOf
from kgqa.text.mentions.name_table import Owner
from kgqa.training.reader.corpus import Example


def literals(catalog: Catalog, examples: Iterable[Example]) -> list[tuple[str, Owner]]:
    """Return each name with its kind and each text with its field, those of the catalog's categories included."""
    found: list[tuple[str, Owner]] = [(value, field) for field in catalog.fields for value in field.values]
    for sketch in filter(None, (example.sketch for example in examples)):
        found += _in_conditions(sketch.kind, sketch.conditions)
    return list(dict.fromkeys(found))


def _in_conditions(kind: str, conditions: Iterable[Condition]) -> Iterator[tuple[str, Owner]]:
    for condition in conditions:
        match condition:
            case Named(names):
                yield from ((str(name.value), kind) for name in names)
            case Related(hop, inner):
                yield from _in_conditions(hop.end, inner)
            case Not(negated):
                yield from _in_conditions(kind, [negated])
            case AnyOf(options):
                yield from _in_conditions(kind, options)
            case Test(field, operator, operands):
                for operand in operands:
                    if isinstance(operand, Sketch):
                        yield from _in_conditions(operand.kind, operand.conditions)
                    elif isinstance(operand, ValueOf):
                        yield str(operand.name.value), kind
                    elif isinstance(operand, Value) and field and field.type == "text" and operator == "=":
                        yield str(operand.value), field
