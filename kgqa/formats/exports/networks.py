"""A network of nodes and edges with properties, as GraphML, GEXF, JSON and NetworkX hold it, turned into tables."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from kgqa.errors import KgqaError
from kgqa.formats.exports.property_graph import NODE_IDS, edge_table, find_title, left_out, node_tables
from kgqa.formats.limits import MAX_CELLS, MAX_COLUMNS, MAX_ENTITIES, MAX_TRIPLES, too_many
from kgqa.formats.mapping import ColumnMapping
from kgqa.formats.report import Report
from kgqa.formats.tabular.cells import as_text, clean
from kgqa.formats.tabular.json_tables import column_of
from kgqa.formats.tabular.table import Table

DRAWING = "x y z pos position shapetype selected timeset interval viz"
"""Properties that only say how a tool draws the network."""
CYTOSCAPE = "suid sharedname sharedinteraction canonicalname idoriginal sourceoriginal targetoriginal"
MUTUAL = (
    r"(?i)^(is[ _]?)?(knows|(friend|sibling|spouse|partner|colleague|neighbou?r|all(y|ie)|enem(y|ie)|rival|cousin|peer"
    r"|co-?(author|worker|star|occur)|border|interact|collaborat(e|or))s?([ _]?(of|with))?|friendship|pp"
    r"|(married|related|connected|linked|similar|adjacent|associated|interacted)([ _]?(to|with))?|works[ _]?with)$"
)
"""Relations that hold both ways."""
_STYLE = "color size shape r g b fx fy vx vy index font arrows dashes smooth physics"  # drawing, in a drawn network
_SHAPES = {"dot", "box", "ellipse", "circularImage"}  # of vis.js and pyvis
_RELATIONS = (
    "relation predicate relationship labele interaction sharedinteraction label edgelabel type rel edgetype kind "
    "name key"
)
_KINDS = "labelv labels kind type nodetype entitytype class"
_NAMES = "preflabel label name title displayname fullname caption"
_OPAQUE_ID = re.compile(r"[a-zA-Z_]{0,5}[\d:.]+|[\da-f:-]{20,}")  # such as 17, n17 or a UUID
_ID, _KIND, _HEAD, _TAIL, _RELATION = ":ID", ":LABEL", ":START_ID", ":END_ID", ":TYPE"


class Edge(NamedTuple):
    head: str
    tail: str
    properties: dict[str, Any]
    relation: str = ""  # where the format has a place for it; otherwise a property may give it
    directed: bool = True


@dataclass
class Network:
    """The properties of each node by its id, and the edges."""

    nodes: dict[str, dict[str, Any]] = field(default_factory=dict)
    edges: list[Edge] = field(default_factory=list)

    def add_node(self, key: str, properties: Mapping[str, Any] | None = None, kinds: Sequence[str] = ()) -> None:
        """Add a node, or add to the properties of the one that has this id."""
        self.nodes.setdefault(key, {}).update(properties or {}, **({_KIND: list(kinds)} if kinds else {}))
        if len(self.nodes) > MAX_ENTITIES:
            raise too_many("entities", MAX_ENTITIES)

    def add_edge(self, edge: Edge) -> None:
        self.edges.append(edge)
        if len(self.edges) > MAX_TRIPLES:
            raise too_many("triples", MAX_TRIPLES)


def from_networkx(graph: Any) -> Network:
    network = Network()
    for key, properties in graph.nodes(data=True):
        network.add_node(as_text(key), {str(title): value for title, value in properties.items()})
    for head, tail, *key, attributes in graph.edges(data=True, **{"keys": True} if graph.is_multigraph() else {}):
        properties = {str(title): value for title, value in attributes.items()}
        if key and isinstance(key[0], str):
            properties.setdefault("key", key[0])
        network.add_edge(Edge(as_text(head), as_text(tail), properties, directed=graph.is_directed()))
    return network


def to_tables(network: Network, name: str, source: str, private_ids: str, report: Report) -> list[Table]:
    """Return the declared tables of a network. `name` is also the relation of any edge that states none.

    Ids such as n0 mean nothing outside their file, and get the id space `private_ids`. Files whose ids are names
    share their nodes.
    """
    ends = {end for edge in network.edges for end in (edge.head, edge.tail) if end}
    opaque_ids = all(_OPAQUE_ID.fullmatch(key) for key in network.nodes or ends)
    if not (opaque_ids and any(network.nodes.values())):  # otherwise an unknown id is a fault, and its edge is listed
        for key in sorted(ends - network.nodes.keys()):
            network.add_node(key)
    id_space = private_ids if opaque_ids else NODE_IDS
    tables = _node_tables(network, name, source, id_space, opaque_ids) if network.nodes else []
    return tables + ([_edge_table(network, name, source, id_space, report)] if network.edges else [])


def _titles(records: Iterable[Mapping[str, Any]]) -> list[str]:
    return list(dict.fromkeys(title for record in records for title, value in record.items() if _is_filled(value)))


def _is_filled(value: Any) -> bool:
    return value is not None and not (isinstance(value, str) and not value.strip())


def _table(name: str, source: str, columns: dict[str, list[Any]], records: Sequence[Mapping[str, Any]]) -> Table:
    """Make a table of the given `columns`, followed by one for each property of the records."""
    titles = _titles(records)
    if len(titles) > MAX_COLUMNS or len(titles) * len(records) > MAX_CELLS:
        raise KgqaError(f"{source} has {len(titles):,} different properties, which passes the limit. Give a part.")
    for title in titles:
        columns.setdefault(clean(title)[:200] or "property", [record.get(title) for record in records])
    return Table.of(name, source, {title: column_of(values) for title, values in columns.items()})


def _node_tables(network: Network, name: str, source: str, id_space: str, opaque_ids: bool) -> list[Table]:
    records = [dict(properties) for properties in network.nodes.values()]
    titles = _titles(records)
    kind = _KIND if _KIND in titles else find_title(titles, _KINDS) or _label_as_kind(titles, records)
    if kind and kind != _KIND:
        _move_kinds(records, kind)
    names = [title for title in titles if title not in (kind, _KIND) and find_title([title], _NAMES)]
    declared = _drawing(titles, any(as_text(record.get("shape")) in _SHAPES for record in records))
    if "label" in names and "title" in names and "name" not in names:  # there, a title is a tooltip or a job
        declared["label"] = ColumnMapping(role="name")
    columns: dict[str, list[Any]] = {_ID: list(network.nodes)}
    if not names and not (opaque_ids and titles):
        columns["name"], declared["name"] = list(network.nodes), ColumnMapping(role="name")
    table = _table(f"{name} nodes", source, columns, records)
    return node_tables(table, _ID, _KIND if _KIND in table.titles else None, id_space, declared, "thing")


def _label_as_kind(titles: Sequence[str], records: Sequence[Mapping[str, Any]]) -> str | None:
    """Return the title `label` if it holds kinds, as it does where the nodes also have names and share labels."""
    label, name = find_title(titles, "label"), find_title(titles, "name title")
    if label is None or name is None:
        return None
    labels, names = ({as_text(record.get(title)) for record in records} for title in (label, name))
    return label if len(labels) < len(names) and not (labels & names) - {""} else None


def _move_kinds(records: Sequence[dict[str, Any]], title: str) -> None:
    """Replace the property `title` by a list of kinds. Neo4j writes several as `:Person:Actor`."""
    for record in records:
        value = record.pop(title, None)
        if isinstance(value, str):
            value = re.split(":+" if value.startswith(":") else "::", value)
        kinds = map(as_text, value if isinstance(value, list | tuple | set | frozenset) else [value])
        record[_KIND] = sorted(filter(None, kinds)) or None


def _drawing(titles: Sequence[str], has_shapes: bool = False) -> dict[str, ColumnMapping]:
    is_drawn = has_shapes or find_title(titles, "x pos position viz arrows")
    return left_out(titles, f"{DRAWING} {CYTOSCAPE} {_STYLE if is_drawn else ''}")


def _edge_table(network: Network, name: str, source: str, id_space: str, report: Report) -> Table:
    """An undirected edge is stated both ways, unless its relation, such as "works at", can only hold one way."""
    titles = _titles(edge.properties for edge in network.edges)
    candidates = [title for wanted in _RELATIONS.split() if (title := find_title(titles, wanted))]
    edges, unlabelled, one_way = [], 0, set()
    for edge in network.edges:
        title = None if edge.relation else next((title for title in candidates if _names_relation(edge, title)), None)
        relation = edge.relation or (as_text(edge.properties[title]) if title else "")
        repeats = [title for title in candidates if _restates(edge.properties.get(title), relation)]
        properties = {title: value for title, value in edge.properties.items() if title not in repeats}
        edges.append(Edge(edge.head, edge.tail, properties, relation or name))
        if not edge.directed and (not relation or re.match(MUTUAL, relation)):
            edges.append(Edge(edge.tail, edge.head, properties, relation or name))
        elif not edge.directed:
            one_way.add(relation)
        unlabelled += not relation
    if one_way:
        report.note(
            f"{source}: the undirected edges of {', '.join(sorted(one_way))[:200]} run from the end that is written "
            "first. NetworkX does not keep that order, so check them, or save the graph as a directed one."
        )
    if unlabelled:
        report.note(f"{source}: {unlabelled:,} edges have no relation or label, and are called '{name}'.")
    columns: dict[str, list[Any]] = {
        _HEAD: [edge.head for edge in edges],
        _RELATION: [edge.relation for edge in edges],
        _TAIL: [edge.tail for edge in edges],
    }
    table = _table(f"{name} edges", source, columns, [edge.properties for edge in edges])
    declared = _drawing(table.titles) | left_out(table.titles, "id key edgeid")
    return edge_table(table, (_HEAD, _TAIL), _RELATION, (id_space, id_space), declared)


def _names_relation(edge: Edge, title: str) -> bool:
    text = as_text(edge.properties.get(title))
    if title.lower() == "key":
        return bool(text) and not re.search(r"\d", text)
    return bool(text) and (title.lower() != "type" or text not in ("Directed", "Undirected", "undirected"))


def _restates(value: Any, relation: str) -> bool:
    """Whether a property only repeats the relation, as Cytoscape's "source (relation) target" does."""
    text = as_text(value)
    return text == relation or f" ({relation}) " in text
