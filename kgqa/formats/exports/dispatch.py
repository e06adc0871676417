"""Recognising another tool's export, and handing it to its reader."""

import re
from typing import Any

from pyoxigraph import RdfFormat

from kgqa.errors import KgqaError
from kgqa.formats.exports import json_graphs
from kgqa.formats.exports.gephi_cytoscape import parse_sif, translate_cytoscape, translate_gephi
from kgqa.formats.exports.graphrag import tidy_lightrag, translate_graphrag, without_side_files
from kgqa.formats.exports.neo4j_apoc import translate_apoc
from kgqa.formats.exports.neo4j_gremlin_csv import translate_bulk_import
from kgqa.formats.exports.neo4j_header_files import read_with_header_files
from kgqa.formats.exports.networks import Network, from_networkx, to_tables
from kgqa.formats.exports.rdf.building import add_rdf
from kgqa.formats.exports.rdf.owl_xml import parse_owl_xml
from kgqa.formats.exports.rdf.parsing import TEXT_FORMATS, parse_rdf
from kgqa.formats.exports.rdf.statements import Statements
from kgqa.formats.exports.sparql_results import bindings_table, translate_query_results
from kgqa.formats.exports.surveys import translate_survey
from kgqa.formats.exports.xml_graphs import checked_xml_root, parse_gexf, parse_graphml
from kgqa.formats.report import Report
from kgqa.formats.tabular.decoding import decode
from kgqa.formats.tabular.table import Table, distinct_names
from kgqa.formats.unpacking import Source
from kgqa.graph.builder import GraphBuilder

_XML = (".graphml", ".gexf", ".xml", ".owx")
_JSON = (".json", ".jsonl", ".ndjson", ".jsonld", ".cyjs", ".srj")
SUFFIXES = frozenset((*_XML, *_JSON, *TEXT_FORMATS, ".sif"))
"""The endings of the files that `read_documents` looks at."""


def read_documents(sources: list[Source], builder: GraphBuilder, report: Report) -> tuple[list[Table], list[Source]]:
    """Read the files that hold a graph and are no tables. Return their declared tables, and the other files.

    RDF gives no tables: the statements of all its files are merged by IRI, and go straight to the builder.
    """
    tables, sources = read_with_header_files(without_side_files(sources, report), report)
    others, statements = [], Statements()
    for source, distinct_name in zip(sources, distinct_names(source.stem for source in sources), strict=True):
        with source.reading():
            found = _read(source, statements, report) if source.suffix in SUFFIXES else None
            if isinstance(found, Network):
                network = tidy_lightrag(found, source.name, report)
                found = to_tables(network, source.stem, source.name, f"{distinct_name} ids", report)
        if found is None:
            others.append(source)
        else:
            tables += found
    if statements.terms:
        add_rdf(statements, builder, report)
    return tables, others


def translate(tables: list[Table], report: Report) -> list[Table]:
    """Declare how to read each table that has a graph tool's header, and return the others as they are."""
    declared = [table for table in tables if table.declared.role]
    translated = []
    for table in tables:
        if not table.declared.role:
            translated += (
                translate_apoc(table, report) or translate_cytoscape(table) or translate_survey(table) or [table]
            )
    for translate_tool in (translate_bulk_import, translate_graphrag, translate_gephi):
        declared += [table for table in translated if table.declared.role]
        translated = translate_tool([table for table in translated if not table.declared.role], report)
    return declared + translate_query_results(translated, report)


def network_tables(graph: Any, report: Report) -> list[Table]:
    """Return the declared tables of a NetworkX graph."""
    return to_tables(
        tidy_lightrag(from_networkx(graph), "The graph", report), "linked to", "The graph", "graph ids", report
    )


def _read(source: Source, statements: Statements, report: Report) -> Network | list[Table] | None:
    opening = source.opening(4096).lstrip() if source.suffix in (".rdf", ".owl") else ""
    if source.suffix in _XML or re.match(r"<[?!]|<[\w:]+\s", opening):
        return _read_xml(source, statements, report)
    if source.suffix in _JSON:
        return _read_json(source, statements, report)
    if source.suffix == ".sif":
        return parse_sif(decode(source.path.read_bytes(), source.name))
    if source.suffix == ".owl" and re.match(r"(Prefix|Ontology)[(:]", opening):
        raise KgqaError(f"{source.name} is in OWL's functional or Manchester syntax. Save it as Turtle or RDF/XML.")
    statements.read(source.name, parse_rdf(source, TEXT_FORMATS[source.suffix]))
    return []


def _read_xml(source: Source, statements: Statements, report: Report) -> Network | list[Table]:
    root = checked_xml_root(source)
    if root == "graphml":
        return parse_graphml(source, report)
    if root == "gexf":
        return parse_gexf(source)
    if root == "rdf":
        statements.read(source.name, parse_rdf(source, RdfFormat.RDF_XML))
    elif root == "ontology":
        statements.read(source.name, parse_owl_xml(source, report))
    else:
        raise KgqaError(
            f"{source.name} is XML, but its root is <{root[:40]}>. Export it as RDF/XML, Turtle or GraphML."
        )
    return []


def _read_json(source: Source, statements: Statements, report: Report) -> Network | list[Table] | None:
    text = decode(source.path.read_bytes(), source.name)
    first = json_graphs.first_value(text)
    if source.suffix == ".jsonld" or (isinstance(first, dict) and first.keys() & {"@context", "@graph", "@id"}):
        statements.read(source.name, parse_rdf(source, RdfFormat.JSON_LD))
        return []
    if json_graphs.is_apoc_item(first):
        return json_graphs.parse_apoc(json_graphs.json_values(text, source.name), source.name)
    if json_graphs.holds_browser_items(first):
        return json_graphs.parse_browser_records(json_graphs.json_values(text, source.name), source.name, report)
    if json_graphs.is_element(first) and "id" in first["data"] and '"source"' in text:  # Cytoscape.js's plain list
        return json_graphs.parse_node_link({"elements": list(json_graphs.json_values(text, source.name))}, source.name)
    if not isinstance(first, dict):
        return None
    if (table := bindings_table(first, source.stem, source.name)) is not None:
        return [table]
    network = json_graphs.parse_node_link(first, source.name)
    if network is not None and sum(1 for _ in json_graphs.json_values(text, source.name)) > 1:
        raise KgqaError(f"{source.name} holds several graphs. Give each in a file of its own.")
    return network
