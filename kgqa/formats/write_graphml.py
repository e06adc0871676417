"""A graph as GraphML, for Gephi, Cytoscape, yEd and NetworkX.

Where no thing has two values under a relation, they are a property of the nodes. Any other value is a node of its own.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from xml.sax.saxutils import escape, quoteattr

import numpy as np

from kgqa.graph.edges import Ints, sorted_set
from kgqa.graph.graph import Graph
from kgqa.graph.relations import Relation
from kgqa.graph.values import BOOLEAN, EXACT_INTEGERS, NUMBER, THING

NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")  # no escape makes these legal
_NODE_TITLES = ("label", "kind", "other kinds", "aliases", "source id")
_EDGE_TITLE = "label"


class _Key(NamedTuple):
    """The declaration of a property."""

    id: str
    title: str
    type: str = "string"


def write_graphml(graph: Graph, path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        file.writelines(NOT_XML.sub("\ufffd", line) + "\n" for line in _lines(graph))


def _lines(graph: Graph) -> Iterator[str]:
    relations = {label: graph.relation(label) for label in graph.relations}
    properties = [label for label, relation in relations.items() if _is_property(label, relation)]
    links = {label: relation for label, relation in relations.items() if label not in properties}
    on_edges = defaultdict(list)
    for edge_values in graph.edge_values.values():
        for label, column in edge_values.columns.items():
            on_edges[label].append(column[column >= 0])
    fixed = [_Key(f"a{i}", title) for i, title in enumerate(_NODE_TITLES)]
    node_keys = [_Key(f"p{i}", label, _type(graph, relations[label].tail)) for i, label in enumerate(properties)]
    edge_keys = {
        label: _Key(f"v{i}", label if label != _EDGE_TITLE else f"{label} value", _type(graph, np.concatenate(columns)))
        for i, (label, columns) in enumerate(on_edges.items())
    }
    relation_key = _Key("r", _EDGE_TITLE)

    yield '<?xml version="1.0" encoding="UTF-8"?>'
    yield '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">'
    for owner, keys in (("node", [*fixed, *node_keys]), ("edge", [relation_key, *edge_keys.values()])):
        for key in keys:
            yield f'<key id="{key.id}" for="{owner}" attr.name={quoteattr(key.title)} attr.type="{key.type}"/>'
    yield '<graph edgedefault="directed">'

    data = defaultdict(list)
    for key in node_keys:
        for head, tail in zip(relations[key.title].head.tolist(), relations[key.title].tail.tolist(), strict=True):
            data[head].append(_value(graph, key, tail))
    is_node = ~graph.is_value
    for relation in links.values():
        is_node[relation.tail] = True
    for node, entity in enumerate(graph.entities):
        if is_node[node]:
            aliases = [alias for alias in entity.aliases if alias != entity.text]
            texts = (entity.text, entity.kind, "|".join(entity.other_kinds), "|".join(aliases), entity.source_id)
            described = (_data(key, text) for key, text in zip(fixed, texts, strict=True) if text)
            yield f'<node id="n{node}">{"".join([*described, *data.get(node, ())])}</node>'

    for label, relation in links.items():
        edges, values = relation.edge_values or relation, relation.edge_values.columns if relation.edge_values else {}
        for head, tail, *nodes in np.stack([edges.head, edges.tail, *values.values()], 1).tolist():
            more = (_value(graph, edge_keys[name], node) for name, node in zip(values, nodes, strict=True) if node >= 0)
            yield f'<edge source="n{head}" target="n{tail}">{_data(relation_key, label)}{"".join(more)}</edge>'
    yield "</graph>"
    yield "</graphml>"


def _is_property(label: str, relation: Relation) -> bool:
    if THING in relation.tail_types or relation.edge_values or label.lower() in _NODE_TITLES:
        return False
    return len(sorted_set(relation.head)) == len(relation.head)


def _type(graph: Graph, nodes: Ints) -> str:
    """Return the GraphML type that holds all of the nodes. It has none for dates."""
    types, numbers = graph.entities.types[nodes], graph.entities.numbers[nodes]
    if (types == NUMBER).all() and (np.abs(numbers) < EXACT_INTEGERS).all():
        return "double" if (numbers % 1).any() else "long"
    return "boolean" if (types == BOOLEAN).all() else "string"


def _value(graph: Graph, key: _Key, node: int) -> str:
    if key.type == "string":
        return _data(key, graph.texts[node])
    number = graph.entities.numbers.item(node)
    return _data(key, str({"double": float, "long": int, "boolean": bool}[key.type](number)).lower())


def _data(key: _Key, text: str) -> str:
    return f'<data key="{key.id}">{escape(text, {chr(13): "&#13;"})}</data>'
