"""The CSV file that Neo4j's `apoc.export.csv` writes: nodes and relationships in one table, side by side."""

from dataclasses import replace

from kgqa.formats.exports.property_graph import (
    edge_table,
    filled,
    json_lists,
    node_tables,
    split_cells,
    with_columns,
    without_empty_columns,
)
from kgqa.formats.report import Report
from kgqa.formats.tabular.cells import clean
from kgqa.formats.tabular.table import Table

_ID_SPACE = "Neo4j ids"
_EDGE_TITLES = ("_start", "_end", "_type")


def translate_apoc(table: Table, report: Report) -> list[Table] | None:
    """Return the nodes and the relationships of an APOC table, or None if it is not one."""
    titles = [_without_type(title) for title in table.header]
    has_nodes, has_edges = titles[:2] == ["_id", "_labels"], set(_EDGE_TITLES) <= set(titles)
    if not has_nodes and titles[:3] != list(_EDGE_TITLES):
        return None
    # A property of both nodes and relationships has a column on each side of `_start`.
    middle = titles.index("_start") if has_edges else len(titles)
    tables = []
    is_node = filled(table.columns[0]) & has_nodes
    if is_node.any():
        nodes = table.take(is_node)
        columns = dict(zip(titles[:middle], map(json_lists, nodes.columns), strict=False))
        columns["_labels"] = split_cells(nodes.columns[1], ":")
        nodes = without_empty_columns(with_columns(nodes, columns), keep=["_labels"])
        tables += node_tables(nodes, "_id", "_labels", _ID_SPACE, kind="thing")
    if has_edges and not is_node.all():
        edges = table.take(~is_node)
        columns = dict(zip(titles[middle:], map(json_lists, edges.columns[middle:]), strict=True))
        edges = without_empty_columns(with_columns(edges, columns), keep=_EDGE_TITLES)
        id_space = _ID_SPACE if is_node.any() else None
        edges = replace(edges, name=f"{table.name} relationships")
        tables.append(edge_table(edges, _EDGE_TITLES[:2], "_type", (id_space, id_space)))
    elif not is_node.all():
        table.skip(report, ~is_node, "its id is missing; fill it in")
    return tables


def _without_type(title: str) -> str:
    """Drop the type that the option `useTypes` puts after a title, as in `born:long`."""
    name, colon, kind = clean(title)[:200].rpartition(":")
    known = ("id", "label", "long", "int", "float", "double", "boolean", "string", "date", "point")
    return name if colon and name and kind.lower() in known else name + colon + kind
