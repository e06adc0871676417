"""The knowledge graphs that Microsoft's GraphRAG and LightRAG extract from documents."""

import re
from collections import Counter
from dataclasses import replace
from typing import Any

from kgqa.formats.exports.networks import Edge, Network
from kgqa.formats.exports.property_graph import LEFT_OUT, edge_table, node_tables
from kgqa.formats.inference.titles import plain
from kgqa.formats.mapping import ColumnMapping, TableMapping
from kgqa.formats.report import Report
from kgqa.formats.tabular.table import Table
from kgqa.formats.unpacking import Source

RELATED = "related to"
_ID_SPACE = "GraphRAG entities"
_MAX_KEYWORDS = 500  # the commonest become relations
_GRAPHRAG_GRAPH = re.compile(r"(create_final_)?(entities|relationships)\.parquet")
_GRAPHRAG_OTHERS = re.compile(
    r"(create_final_)?(documents|text_units|communities|community_reports|covariates|nodes)\.parquet"
    r"|embeddings\..*|(stats|context)\.json|graph\.graphml"
)
_LIGHTRAG_GRAPH = "graph_chunk_entity_relation.graphml"
_LIGHTRAG_OTHERS = re.compile(r"(kv_store|vdb)_\w+\.json")
_LIGHTRAG_BOOKKEEPING = {"entityid", "sourceid", "filepath", "createdat", "truncate", "order", "clusters"}


def without_side_files(sources: list[Source], report: Report) -> list[Source]:
    """Leave out the text chunks, summaries and vectors that these tools write beside their graph."""
    names = [re.split(r"[/\\]", source.name)[-1] for source in sources]
    patterns = [_GRAPHRAG_OTHERS] if sum(bool(_GRAPHRAG_GRAPH.fullmatch(name)) for name in names) > 1 else []
    patterns += [_LIGHTRAG_OTHERS] if _LIGHTRAG_GRAPH in names else []
    side_files = [name for name in names if any(pattern.fullmatch(name) for pattern in patterns)]
    if side_files:
        report.note(
            f"These files hold the tool's text chunks, summaries or vectors, and are not read: {', '.join(side_files)}."
        )
    return [source for source, name in zip(sources, names, strict=True) if name not in side_files]


def translate_graphrag(tables: list[Table], report: Report) -> list[Table]:
    """Declare GraphRAG's entities and relationships. A relationship names its ends by their titles, not their ids."""
    entities = [table for table in tables if _is_entities(table)]
    translated = []
    for table in tables:
        titles = set(table.titles)
        if table in entities:
            key = "title" if "title" in titles else "name"
            declared = _only(table, "description")
            translated += node_tables(table, key, "type" if "type" in titles else None, _ID_SPACE, declared, "entity")
        elif {"source", "target", "description", "weight"} <= titles and (entities or "text_unit_ids" in titles):
            report.note(
                f"{table.source}: GraphRAG describes a relationship in a sentence, so each is called '{RELATED}'."
            )
            id_space = _ID_SPACE if entities else None
            declared = _only(table, "description", "weight")
            translated.append(edge_table(table, ("source", "target"), None, (id_space, id_space), declared, RELATED))
        elif entities and "human_readable_id" in titles and titles & {"community", "text", "covariate_type"}:
            translated.append(replace(table, declared=TableMapping(role="left out")))
        else:
            translated.append(table)
    return translated


def _is_entities(table: Table) -> bool:
    titles = set(table.titles)
    if not ({"id", "text_unit_ids"} <= titles and titles & {"title", "name"}):
        return False
    return not titles & {"community", "text", "raw_content", "source"}


def _only(table: Table, *kept: str) -> dict[str, ColumnMapping]:
    """Return declarations that make the `kept` columns values and leave out the rest."""
    return {
        title: ColumnMapping(role="value", type="text" if title == "description" else None)
        if title in kept
        else LEFT_OUT
        for title in table.titles
    }


def tidy_lightrag(network: Network, source: str, report: Report) -> Network:
    """If LightRAG wrote the network, drop its bookkeeping and call each edge after its first keyword.

    Its edges have no direction. Between things of one kind they run both ways. Between two kinds, all edges of a
    relation run the same way, so that a question finds them all.
    """
    if not any({"entity_type", "source_id"} <= properties.keys() for properties in network.nodes.values()):
        return network
    dropped: set[str] = set()

    def facts(properties: dict[str, Any]) -> dict[str, Any]:
        dropped.update(title for title in properties if plain(title) in _LIGHTRAG_BOOKKEEPING)
        return {title: _unquoted(value) for title, value in properties.items() if title not in dropped}

    tidied = Network()
    for key, properties in network.nodes.items():
        known = {title: value for title, value in facts(properties).items() if value != "UNKNOWN"}
        tidied.add_node(_unquoted(key), known)
    keywords = [
        re.split(r'[,;"]|<SEP>', str(edge.properties.get("keywords", "")).strip('" '))[0] for edge in network.edges
    ]
    keywords = [keyword.strip().lower() for keyword in keywords]
    ranked = sorted(Counter(filter(None, keywords)).items(), key=lambda counted: (-counted[1], counted[0]))
    common = dict(ranked[:_MAX_KEYWORDS])
    kinds = {key: str(properties.get("entity_type", "")) for key, properties in tidied.nodes.items()}
    head_kinds: dict[tuple[str, ...], str] = {}  # by the relation and the two kinds
    for edge, keyword in zip(network.edges, keywords, strict=True):
        properties = facts(edge.properties)
        if keyword in common and str(properties["keywords"]).lower() == keyword:
            del properties["keywords"]
        elif "keywords" in properties:
            listed = map(str.strip, re.split(r'[,"]|<SEP>', str(edge.properties["keywords"])))
            properties["keywords"] = ", ".join(dict.fromkeys(filter(None, listed)))
        relation, ends = keyword if keyword in common else RELATED, (_unquoted(edge.head), _unquoted(edge.tail))
        head_kind = head_kinds.setdefault((relation, *sorted(kinds[end] for end in ends)), kinds[ends[0]])
        for head, tail in (ends, ends[::-1]):
            if kinds[head] == head_kind:
                tidied.add_edge(Edge(head, tail, properties, relation))
    report.note(f"{source}: LightRAG's bookkeeping is not read: {', '.join(sorted(dropped))}.")
    return tidied


def _unquoted(value: Any) -> Any:
    """Strip the quotation marks that early versions of LightRAG left around every text."""
    return value.replace('"<SEP>"', " ").replace("<SEP>", " ").strip('"') if isinstance(value, str) else value
