"""GraphML and GEXF, and the checks that every XML file passes before it is parsed.

NetworkX's readers are not used: they refuse a graph with both directed and undirected edges, and they forget which end
of an undirected edge was written first, which turns "works at" around.
"""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element, iterparse
from xml.parsers import expat

from kgqa.errors import KgqaError
from kgqa.formats.exports.networks import Edge, Network
from kgqa.formats.limits import MAX_NESTING, too_deep
from kgqa.formats.report import Report
from kgqa.formats.unpacking import Source

_MAX_ENTITY = 10_000  # characters of an XML entity


class _Key(NamedTuple):
    """The declaration of a property."""

    title: str
    type: str
    default: str | None = None
    is_list: bool = False


def checked_xml_root(source: Source) -> str:
    """Return the root's name in lower case, having refused bad XML, deep nesting and dangerous entities."""
    parser, sizes, root, depth = expat.ParserCreate(), dict[str, int](), "", 0

    def declare(name: str, _: bool, value: str | None, *__: Any) -> None:
        sizes[name] = len(value or "") + sum(sizes.get(inner, 1) for inner in re.findall(r"&([^;&]+);", value or ""))
        if value is None or sizes[name] > _MAX_ENTITY:
            cause = "is in another file, which is not read" if value is None else "expands without bounds"
            raise KgqaError(f"{source.name}, line {parser.CurrentLineNumber}: the entity {name} {cause}. Remove it.")

    def start(name: str, _: Any) -> None:
        nonlocal root, depth
        root, depth = root or name.rpartition(":")[2].lower(), depth + 1
        if depth > MAX_NESTING:
            raise too_deep(f"{source.name}, line {parser.CurrentLineNumber}")

    def end(_: str) -> None:
        nonlocal depth
        depth -= 1

    parser.EntityDeclHandler, parser.StartElementHandler, parser.EndElementHandler = declare, start, end
    try:
        with source.path.open("rb") as file:
            parser.ParseFile(file)
    except expat.ExpatError as error:
        cause = expat.ErrorString(error.code)
        raise KgqaError(
            f"{source.name}, line {error.lineno}: this is not valid XML: {cause}. Export it again."
        ) from error
    return root


def tag_of(element: Element) -> str:
    """Return an element's name without its namespace."""
    return element.tag.rpartition("}")[2]


def _children(element: Element, tag: str) -> list[Element]:
    return [child for child in element if tag_of(child) == tag]


def _elements(source: Source, *tags: str) -> Iterator[tuple[str, Element, Element | None]]:
    """Yield each whole element with one of the tags, and the `graph` that it is in. It is emptied afterwards."""
    graphs: list[Element] = []
    for event, element in iterparse(source.path, events=("start", "end")):
        tag = tag_of(element)
        if tag == "graph":
            graphs = [*graphs, element] if event == "start" else graphs[:-1]
        elif event == "end" and tag in tags:
            yield tag, element, graphs[-1] if graphs else None
            element.clear()


def _typed(text: str, key: _Key) -> Any:
    """Convert a property's text to its declared type. Text that does not fit the type stays text."""
    with suppress(ValueError, RecursionError):
        if key.is_list or re.fullmatch(r'\[".*"\]', text):
            return json.loads(text)
        if key.type in ("int", "integer", "long"):
            return int(text)
        if key.type in ("float", "double"):
            return float(text)
    if key.type == "boolean" and text.lower() in ("true", "false", "1", "0"):
        return text.lower() in ("true", "1")
    if key.type.startswith("list"):  # GEXF writes "a|b", or "[a, b]"
        return [item.strip() for item in re.split(r"\|" if "|" in text else ",", text.strip("[]"))]
    return text


def _defaults(keys: dict[str, _Key]) -> dict[str, Any]:
    return {key.title: _typed(key.default, key) for key in keys.values() if key.default}


def parse_graphml(source: Source, report: Report) -> Network:
    network = Network()
    keys: dict[str, dict[str, _Key]] = {"node": {}, "edge": {}}
    defaults: dict[str, dict[str, Any]] = {"node": {}, "edge": {}}
    for tag, element, graph in _elements(source, "key", "node", "edge", "hyperedge"):
        get = element.get
        if tag == "key":
            default = next((child.text for child in _children(element, "default")), None)
            key = _Key(get("attr.name") or get("id", ""), get("attr.type", ""), default, bool(get("attr.list")))
            for owner in keys.keys() if get("for", "all") == "all" else keys.keys() & {get("for")}:
                keys[owner][get("id", "")] = key
                defaults[owner] |= _defaults({"": key})
        elif tag == "hyperedge":
            report.skip(source.name, None, "an edge with more than two ends is not read", get("id", "hyperedge"))
        elif tag == "node":
            properties = defaults[tag] | _graphml_properties(element, keys[tag])
            network.add_node(get("id", ""), ({"labels": get("labels")} if get("labels") else {}) | properties)
        else:
            properties = defaults[tag] | _graphml_properties(element, keys[tag])
            by_default = graph is None or graph.get("edgedefault") != "undirected"
            directed = get("directed", str(by_default).lower()) == "true"
            properties = ({"label": get("label")} if get("label") else {}) | properties
            if not re.search(r"\d", get("id", "0")):  # NetworkX writes a multigraph's keys as ids
                properties.setdefault("key", get("id"))
            network.add_edge(Edge(get("source", ""), get("target", ""), properties, directed=directed))
    return network


def _graphml_properties(element: Element, keys: dict[str, _Key]) -> dict[str, Any]:
    properties = {}
    for data in _children(element, "data"):
        key = keys.get(name := data.get("key", ""), _Key(name, "string"))
        if len(data):  # yEd keeps the label inside its drawing
            labels = (
                part.text or "" for part in data.iter() if tag_of(part) in ("NodeLabel", "EdgeLabel", "Label.Text")
            )
            if label := next(filter(str.strip, labels), ""):
                properties["label"] = label.strip()
        elif text := (data.text or "").strip():
            properties[key.title] = _typed(text, key)
    return properties


def parse_gexf(source: Source) -> Network:
    network = Network()
    keys: dict[str, dict[str, _Key]] = {"node": {}, "edge": {}}
    defaults: dict[str, dict[str, Any]] = {"node": {}, "edge": {}}
    for tag, element, graph in _elements(source, "attributes", "node", "edge"):
        get = element.get
        if tag == "attributes":
            owner = "edge" if get("class") == "edge" else "node"
            for attribute in _children(element, "attribute"):
                default = next((child.text for child in _children(attribute, "default")), None)
                name = attribute.get("id", "")
                keys[owner][name] = _Key(attribute.get("title", name), attribute.get("type", ""), default)
            defaults[owner] = _defaults(keys[owner])
            continue
        properties = defaults[tag] | {title: get(title) for title in ("label", "kind", "weight") if get(title)}
        for value in (value for values in _children(element, "attvalues") for value in values):
            key = keys[tag].get(name := value.get("for") or value.get("id", ""), _Key(name, "string"))
            if key.title != "networkx_key":
                properties[key.title] = _typed(value.get("value", ""), key)
        if tag == "node":
            if properties.get("label") == get("id"):  # the label defaults to the id
                del properties["label"]
            network.add_node(get("id", ""), properties)
        else:
            direction = get("type") or (None if graph is None else graph.get("defaultedgetype"))
            network.add_edge(Edge(get("source", ""), get("target", ""), properties, directed=direction == "directed"))
    return network
