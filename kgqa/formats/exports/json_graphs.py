"""Graphs in JSON: node-link (NetworkX, D3, vis.js), Cytoscape's `elements`, and Neo4j's APOC and Browser exports."""

import json
import re
from collections.abc import Iterator
from typing import Any

from kgqa.errors import KgqaError
from kgqa.formats.exports.networks import Edge, Network
from kgqa.formats.limits import MAX_NESTING, too_deep
from kgqa.formats.report import Report
from kgqa.formats.tabular.cells import as_text

_EDGE_LISTS = ("edges", "links", "rels", "relationships")
_ENDS = (("source", "target"), ("from", "to"), ("start", "end"), ("fromId", "toId"), ("startNode", "endNode"))
_PATH_DEPTH = 6  # from a row to the nodes in the segments of its paths
_NESTED = ("data", "properties", "attributes", "metadata")
_GAP = re.compile(r"\s*")


def first_value(text: str) -> Any:
    """Return the first object of a list or of JSON Lines, or the only one, without parsing the rest. None if broken."""
    start = re.match(r"\s*\[?\s*", text)
    try:
        return json.JSONDecoder().raw_decode(text, start.end() if start else 0)[0]
    except (ValueError, RecursionError):
        return None


def json_values(text: str, name: str) -> Iterator[Any]:
    """Yield the values that follow one another in a text. A list counts as its items."""
    decoder, start = json.JSONDecoder(), 0
    while (gap := _GAP.match(text, start)) and (start := gap.end()) < len(text):
        try:
            value, start = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            raise KgqaError(f"{name}, line {error.lineno}: this is not valid JSON: {error.msg}. Mend it.") from error
        except RecursionError as error:
            raise too_deep(name) from error
        yield from value if isinstance(value, list) else [value]


def check_depth(value: Any, name: str) -> None:
    """Refuse a JSON value whose lists and objects are nested too deeply."""
    level = [value]
    for _ in range(MAX_NESTING):
        inner = (item for outer in level for item in (outer.values() if isinstance(outer, dict) else outer))
        if not (level := [item for item in inner if isinstance(item, dict | list)]):
            return
    raise too_deep(name)


def is_apoc_item(item: Any) -> bool:
    if not isinstance(item, dict) or "id" not in item:
        return False
    if item.get("type") == "node":
        return item.keys() <= {"type", "id", "elementId", "labels", "properties"}
    return item.get("type") == "relationship" and isinstance(item.get("start"), dict)


def parse_apoc(items: Iterator[Any], name: str) -> Network:
    """Read APOC's nodes and relationships. A relationship repeats its two nodes, which may be listed nowhere else."""
    network = Network()
    for item in items:
        if not is_apoc_item(item):
            raise KgqaError(f"{name}: expected a Neo4j node or relationship, but found {json.dumps(item)[:80]}.")
        if item["type"] == "node":
            _add_node(network, item, item["id"])
        else:
            _add_edge(network, item, directed=True)
    return network


def holds_browser_items(record: Any) -> bool:
    """Whether a row that Neo4j Browser exported has whole nodes, relationships or paths among its cells."""
    return isinstance(record, dict) and any(_browser_items(record))


def parse_browser_records(records: Iterator[Any], name: str, report: Report) -> Network:
    """Read the nodes and relationships in a query's rows. Several rows may hold the same one."""
    network, seen, others = Network(), set(), set[str]()
    for record in records:
        others.update(title for title, cell in record.items() if cell is not None and not any(_browser_items(cell)))
        for item in _browser_items(record):
            key = as_text(item["identity"])
            if "labels" in item:
                network.add_node(key, item["properties"], item["labels"])
            elif key not in seen:
                seen.add(key)
                network.add_edge(Edge(as_text(item["start"]), as_text(item["end"]), item["properties"], item["type"]))
    if others:
        report.note(
            f"{name}: these columns hold no node or relationship, and are left out: {', '.join(sorted(others))}."
        )
    return network


def _browser_items(value: Any, depth: int = _PATH_DEPTH) -> Iterator[dict[str, Any]]:
    if isinstance(value, dict) and {"identity", "properties"} <= value.keys() and value.keys() & {"labels", "start"}:
        yield value
    elif isinstance(value, dict | list) and depth:
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _browser_items(inner, depth - 1)


def parse_node_link(document: dict[str, Any], name: str) -> Network | None:
    """Read an object that has a list of nodes and a list of edges, or return None if it has no such lists."""
    graph: Any = next((inner for key in ("elements", "graph") if _has_nodes(inner := document.get(key))), document)
    if isinstance(elements := document.get("elements"), list) and all(is_element(item) for item in elements):
        graph = {
            "nodes": [item for item in elements if "source" not in item["data"]],
            "edges": [item for item in elements if "source" in item["data"]],
        }
    edges = next((graph[key] for key in _EDGE_LISTS if isinstance(graph.get(key), list | dict)), None)
    directed = graph.get("directed", document.get("directed")) is not False
    if isinstance(options := document.get("options"), dict):  # Graphology and Sigma
        directed &= options.get("type") != "undirected"
    if edges is None and _has_nodes(graph) and isinstance(graph.get("adjacency"), list):
        edges = _adjacent_pairs(graph, directed)
    if not _has_nodes(graph) or (edges is None and graph is document):
        return None
    edges = list(edges.values() if isinstance(edges, dict) else edges or ())
    if edges and not (isinstance(edges[0], dict) and _end_titles(_split_fields(edges[0])[0])):
        return None  # its lists may still be tables
    network, nodes = Network(), graph["nodes"]
    keys = [
        _add_node(network, node, key) for key, node in (nodes.items() if isinstance(nodes, dict) else enumerate(nodes))
    ]
    for edge in edges:
        if not isinstance(edge, dict) or not _add_edge(network, edge, directed):
            raise KgqaError(f'{name}: an edge needs a "source" and a "target", but one is {json.dumps(edge)[:80]}.')
    _resolve_ends(network, keys)
    return network


def _adjacent_pairs(graph: dict[str, Any], directed: bool) -> list[dict[str, Any]]:
    """The edges of NetworkX's adjacency form, which lists an undirected edge at both of its ends."""
    edges, done = [], set()
    for node, neighbours in zip(graph["nodes"], graph["adjacency"], strict=True):
        for edge in neighbours:
            if directed or as_text(edge["id"]) not in done:
                edges.append(edge | {"id": None, "source": node["id"], "target": edge["id"]})
        done.add(as_text(node["id"]))
    return edges


def _has_nodes(graph: Any) -> bool:
    return isinstance(graph, dict) and isinstance(graph.get("nodes"), list | dict)


def is_element(item: Any) -> bool:
    return isinstance(item, dict) and isinstance(item.get("data"), dict)


def _split_fields(item: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """Return the fields that give a node's or edge's place in the graph, and its nested properties."""
    if is_element(item) and not item.keys() & {"id", "source"}:  # Cytoscape: all that is outside `data` is drawing
        return dict(item["data"]), {}
    nested = [key for key in _NESTED if isinstance(item.get(key), dict)]
    fields = {key: value for key, value in item.items() if key not in (*nested, "style", "elementId")}
    return fields, {title: value for key in nested for title, value in item[key].items()}


def _add_node(network: Network, node: Any, default_key: Any) -> str:
    if not isinstance(node, dict):
        network.add_node(as_text(node))
        return as_text(node)
    fields, properties = _split_fields(node)
    key = as_text(next((fields.pop(title) for title in ("id", "key") if title in fields), default_key))
    if fields.get("type") == "node":
        del fields["type"]
    if is_element(node) and as_text(fields.get("value")) == key:  # NetworkX's export for Cytoscape repeats the id
        del fields["value"]
    kinds = fields.pop("labels") if isinstance(fields.get("labels"), list) else []
    network.add_node(key, fields | properties, list(map(as_text, kinds)))
    return key


def _end_titles(fields: dict[str, Any]) -> tuple[str, str] | None:
    return next((pair for pair in _ENDS if set(pair) <= fields.keys()), None)


def _add_edge(network: Network, edge: dict[str, Any], directed: bool) -> bool:
    """Add the edge, and return whether it has two ends."""
    fields, properties = _split_fields(edge)
    if (titles := _end_titles(fields)) is None:
        return False
    head, tail = (
        _add_node(network, end, "") if isinstance(end, dict) else as_text(end) for end in map(fields.pop, titles)
    )
    relation = ""
    if fields.get("type") == "relationship" and "label" in fields:
        relation = as_text(fields.pop("label"))
        del fields["type"]
    directed = bool(fields.pop("directed", directed))
    network.add_edge(Edge(head, tail, fields | properties, relation, directed))
    return True


def _resolve_ends(network: Network, keys: list[str]) -> None:
    """D3 lets an edge give its ends by their places in the list of nodes, or by their names, instead of by ids."""
    ends = {end for edge in network.edges for end in (edge.head, edge.tail)}
    if ends <= network.nodes.keys():
        return
    by_place = {str(place): key for place, key in enumerate(keys)}
    by_name = {as_text(properties.get("name")): key for key, properties in network.nodes.items()}
    for found in (by_place, by_name):
        if ends <= found.keys():
            network.edges = [edge._replace(head=found[edge.head], tail=found[edge.tail]) for edge in network.edges]
            return
