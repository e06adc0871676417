"""The CSV file that Neo4j's `apoc.export.csv` writes: nodes and relationships in one table, side by side."""

from collections.abc import Sequence
from dataclasses import replace

from kgqa.formats.exports.property_graph import (
    columns_of,
    edge_table,
    filled,
    json_lists,
    node_tables,
    split_cells,
    with_columns,
)
from kgqa.formats.report import Report
from kgqa.formats.tabular.cells import clean
from kgqa.formats.tabular.table import Table

_ID_SPACE = "Neo4j ids"
_NODE_TITLES = ("_id", "_labels")
_EDGE_TITLES = ("_start", "_end", "_type")


def translate_apoc(table: Table, report: Report) -> list[Table] | None:
    """Return the nodes and the relationships of an APOC table, or None if it is not one."""
    titles = [_without_type(title) for title in table.header]
    titles = [title.lower() if title.lower() in (*_NODE_TITLES, *_EDGE_TITLES) else title for title in titles]
    has_nodes, has_edges = set(_NODE_TITLES) <= set(titles), set(_EDGE_TITLES) <= set(titles)
    if not (has_nodes or has_edges):
        return None
    tables = []
    is_node = filled(table.columns[titles.index("_id") if has_nodes else 0]) & has_nodes
    if is_node.any():
        nodes = _part(table.take(is_node), titles, _NODE_TITLES)
        nodes = with_columns(nodes, columns_of(nodes) | {"_labels": split_cells(nodes["_labels"], ":")})
        tables += node_tables(nodes, "_id", "_labels", _ID_SPACE, kind="thing")
    if has_edges and not is_node.all():
        edges = replace(_part(table.take(~is_node), titles, _EDGE_TITLES), name=f"{table.name} relationships")
        id_space = _ID_SPACE if is_node.any() else None
        tables.append(edge_table(edges, _EDGE_TITLES[:2], "_type", (id_space, id_space)))
    elif not is_node.all():
        table.skip(report, ~is_node, "its id is missing; fill it in")
    return tables


def _part(rows: Table, titles: Sequence[str], marks: Sequence[str]) -> Table:
    """Keep the columns that these rows use. A property of both nodes and relationships has a column for each."""
    columns = zip(titles, rows.columns, strict=True)
    used = {title: cells for title, cells in columns if title in marks or filled(cells).any()}
    return with_columns(rows, {title: cells if title in marks else json_lists(cells) for title, cells in used.items()})


def _without_type(title: str) -> str:
    """Drop the type that the option `useTypes` puts after a title, as in `born:long`."""
    name, colon, kind = clean(title)[:200].rpartition(":")
    known = ("id", "label", "long", "int", "float", "double", "boolean", "string", "date", "point")
    return name if colon and name and kind.lower() in known else name + colon + kind
