"""Turns the query of a hop head's chains into a sketch, so that it can be edited and saved as a correction."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice, product

from kgqa.errors import KgqaError
from kgqa.query import tree
from kgqa.query.executor import run
from kgqa.query.sketch.canonical import canonical
from kgqa.query.sketch.compile import compile_sketch
from kgqa.query.sketch.graph_catalog import GraphCatalog
from kgqa.query.sketch.tree import Column, Named, Not, Related, Sketch, Test, Value

_MAX_TRIED = 50  # sketches; a chain has several only where a relation joins several kinds


def sketch_of_chain(query: tree.Query, catalog: GraphCatalog) -> Sketch | None:
    """Return a sketch that has the same rows as a query from `query_of_chains`, if there is one.

    A catalog has a category, such as a currency, as a field where the graph has a thing. A chain through one
    therefore becomes a comparison with a nested sketch.
    """
    wanted = set(run(query, catalog.graph).answers)
    for found in islice(_sets(query.root, catalog), _MAX_TRIED):
        with suppress(KgqaError):
            sketch = canonical(found) if isinstance(found, Sketch) else None
            if sketch and set(run(compile_sketch(sketch, catalog), catalog.graph).answers) == wanted:
                return sketch
    return None


def _sets(node: tree.Node, catalog: GraphCatalog) -> Iterator[Sketch | Value]:
    """Yield each way to say a node: as things of one kind, as the values of a field, or as one named value."""
    graph = catalog.graph
    for name in node.names:
        kinds = (kind for kind in catalog.kinds if kind in graph.things and graph.kind_mask(kind)[graph.ids[name]])
        yield from (Sketch(kind, (Named((Value(name),)),)) for kind in kinds)
        entity = graph.ids[name]
        yield from [Value(graph.texts[entity])] * bool(catalog.in_fields[entity])
        yield from [Value(graph.entities.numbers.item(entity))] * bool(graph.is_value[entity])
    edges = [edge for edge in node.conditions if isinstance(edge, tree.Edge)]
    for first, *others in product(*(_across(edge, catalog) for edge in edges)) if edges else ():
        if not others or all(each.kind == first.kind and each.columns == (Column(),) for each in (first, *others)):
            joined = replace(first, conditions=tuple(c for each in (first, *others) for c in each.conditions))
            yield joined
            if excluded := tuple(map(Value, node.excluded)):
                yield replace(joined, conditions=(*joined.conditions, Not(Named(excluded))))


def _across(edge: tree.Edge, catalog: GraphCatalog) -> Iterator[Sketch]:
    """Yield each way to say the things that have this edge."""
    fields = [field for field in catalog.fields if field.label == edge.relation]
    for far in _sets(edge.node, catalog):
        if isinstance(far, Sketch) and far.columns == (Column(),):
            for hop in catalog.hops_from[far.kind]:
                if hop.link.label == edge.relation and (
                    hop.link.symmetric or hop.reversed == (edge.direction == "forward")
                ):
                    yield Sketch(hop.end, (Related(hop.opposite, far.conditions),))
            if edge.direction == "backward":
                yield from (replace(far, columns=(Column((), field),)) for field in fields if field.kind == far.kind)
        elif edge.direction == "forward":
            for field in fields:
                if isinstance(far, Sketch) or isinstance(far.value, str) == (field.type in ("text", "date")):
                    value = Value(bool(far.value)) if isinstance(far, Value) and field.type == "boolean" else far
                    yield Sketch(field.kind, (Test(field, "=", (value,)),))
