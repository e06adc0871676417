"""The tables that Gephi and Cytoscape export, and Cytoscape's SIF files."""

import pyarrow as pa
import pyarrow.compute as pc

from kgqa.formats.exports.networks import CYTOSCAPE, DRAWING, MUTUAL, Edge, Network
from kgqa.formats.exports.property_graph import (
    columns_of,
    edge_table,
    filled,
    find_title,
    left_out,
    node_tables,
    with_columns,
    with_reversed,
)
from kgqa.formats.mapping import ColumnMapping
from kgqa.formats.report import Report
from kgqa.formats.tabular.cells import TEXT, is_list, matches, texts_of
from kgqa.formats.tabular.table import Table

_DIRECTIONS = "(?i)^(directed|undirected|mixed|mutual)$"
_GEPHI_IDS = "Gephi ids"


def translate_gephi(tables: list[Table], report: Report) -> list[Table]:
    """Declare Gephi's edge tables, whose `Type` is a direction, and the node tables that are given with them."""
    edges = [table for table in tables if _is_gephi_edges(table)]
    if not edges:
        return tables
    nodes = [table for table in tables if table not in edges and _is_gephi_nodes(table)]
    translated = []
    for table in tables:
        if table in edges:
            translated.append(_gephi_edges(table, report))
        elif table in nodes:
            translated += _gephi_nodes(table)
        else:
            translated.append(table)
    return translated


def _is_gephi_edges(table: Table) -> bool:
    source, target, direction = (find_title(table.titles, title) for title in ("source", "target", "type"))
    if table.declared.role or not (source and target and direction) or is_list(table[direction]):
        return False
    is_direction = matches(texts_of(table[direction]), _DIRECTIONS)
    # "directed" is also a relation between a person and a film; Gephi writes its directions with a capital.
    capitalised = matches(texts_of(table[direction]), "^[A-Z][a-z]").any()
    mostly = 2 * is_direction.sum() >= max(filled(table[direction]).sum(), 1)
    undirected = matches(texts_of(table[direction]), "(?i)^undirected$").any()
    is_only_directions = (is_direction == filled(table[direction])).all()
    has_label = find_title(table.titles, "label") is not None
    return bool(mostly and (undirected or has_label or (is_only_directions and capitalised)))


def _is_gephi_nodes(table: Table) -> bool:
    return not table.declared.role and all(find_title(table.titles, title) for title in ("id", "label"))


def _gephi_nodes(table: Table) -> list[Table]:
    key, label = (str(find_title(table.titles, title)) for title in ("id", "label"))
    declared = left_out(table.titles, DRAWING)
    if filled(table[label]).any() and not find_title(table.titles, "name"):
        declared[label] = ColumnMapping(role="name")
    return node_tables(table, key, find_title(table.titles, "kind type class"), _GEPHI_IDS, declared, "thing")


def _gephi_edges(table: Table, report: Report) -> Table:
    source, target, direction = (str(find_title(table.titles, title)) for title in ("source", "target", "type"))
    titles = (find_title(table.titles, title) for title in ("relation", "relationship", "label", "kind"))
    relation = next((title for title in titles if title and filled(table[title]).any()), None)
    unlabelled = ~filled(table[relation or source]) | (relation is None)
    if relation and unlabelled.any():
        report.note(f"{table.source}: {unlabelled.sum():,} edges have no label, and are called '{table.name}'.")
        labels = pc.if_else(pa.array(unlabelled), pa.scalar(table.name, TEXT), texts_of(table[relation]))
        table = with_columns(table, columns_of(table) | {relation: labels})
    is_mutual = unlabelled | matches(texts_of(table[relation or source]), MUTUAL)
    both_ways = matches(texts_of(table[direction]), "(?i)^(undirected|mutual)$") & is_mutual
    table = with_reversed(table, (source, target), both_ways)
    return edge_table(table, (source, target), relation, (None, None), left_out(table.titles, f"id type {DRAWING}"))


def translate_cytoscape(table: Table) -> list[Table] | None:
    """Return the declared form of a node or edge table that Cytoscape exported, or None if it is not one."""
    name = find_title(table.titles, "sharedname")
    if not name or not find_title(table.titles, "suid selected"):
        return None
    declared = left_out(table.titles, f"selected {CYTOSCAPE}")
    if not (interaction := find_title(table.titles, "interaction sharedinteraction")):
        return node_tables(table, name, find_title(table.titles, "kind type nodetype"), columns=declared, kind="thing")
    # An edge table has no columns for the ends. They are in the edge's name: "source (interaction) target".
    pairs = zip(texts_of(table[name]).to_pylist(), texts_of(table[interaction]).to_pylist(), strict=True)
    parts = [(text or "").partition(f" ({label}) ") for text, label in pairs]
    ends = {
        "source": pa.array([part[0] for part in parts], TEXT),
        "target": pa.array([part[2] for part in parts], TEXT),
    }
    table = with_columns(table, ends | columns_of(table))
    return [edge_table(table, list(ends), interaction, (None, None), declared | left_out(table.titles, "name"))]


def parse_sif(text: str) -> Network:
    """Read lines of a source, an interaction and any number of targets, split at tabs if there are any."""
    network, separator = Network(), "\t" if "\t" in text else None
    for line in text.split("\n"):
        if cells := [cell.strip() for cell in line.split(separator) if cell.strip()]:
            network.add_node(cells[0])
            for target in cells[2:]:
                network.add_edge(Edge(cells[0], target, {}, cells[1]))
    return network
