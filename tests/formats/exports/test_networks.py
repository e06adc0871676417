"""Gephi, Cytoscape, GraphML, GEXF, JSON, NetworkX, GraphRAG, LightRAG and query results."""

import json
import shutil

import networkx as nx
import pytest

import kgqa
from tests.formats.exports.reading import (
    BW,
    IV,
    SAMPLES,
    TO,
    edge_values,
    entity,
    facts,
    kinds,
    read,
    sample,
    value_types,
)

AT_WORK = {(IV, "works at", BW), (TO, "reports to", IV)}
IN_NORLAND = {("Aldwash", "country", "Norland"), ("Brume", "country", "Norland")}
KNOWS = {(IV, "gephi-knows", TO), (TO, "gephi-knows", "Oda Fenn")}


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ("gephi-nodes.csv gephi-edges.csv", AT_WORK),
        ("gephi-knows.csv", KNOWS | {fact[::-1] for fact in KNOWS}),
        ("node-link.json", AT_WORK),
        ("cytoscape.graphml", {(IV, "works at", BW), (TO, "works at", BW)}),
        ("lightrag.graphml", {(IV, "employment", BW), (BW, "location", "Norwick")}),
        ("graphrag", {("ILKA VOSS", "related to", "BRINDLE WORKS"), ("TAM ORREL", "related to", "ILKA VOSS")}),
        ("wikidata-query.csv", IN_NORLAND),
        ("wikidata-query-three.csv", IN_NORLAND),
    ],
)
def test_samples(files, expected):
    assert facts(sample(*files.split())) == expected


def test_a_film_that_someone_directed_is_not_gephi(tmp_path):
    found = read(tmp_path, {"e.csv": "source,target,type\nOda Fenn,Salt Road,directed\n"})
    assert facts(found) == {("Oda Fenn", "directed", "Salt Road")}


def test_graphrag_keeps_kinds_and_passes_over_its_other_files(tmp_path):
    shutil.copytree(SAMPLES / "graphrag", tmp_path / "output")
    (tmp_path / "output" / "stats.json").write_text('{"total_runtime": 3}')
    nx.write_graphml(nx.Graph([("ILKA VOSS", "TAM ORREL")]), tmp_path / "output" / "graph.graphml")
    found = kgqa.inspect(tmp_path / "output")
    assert len(facts(found)) == 2
    assert kinds(found, "ILKA VOSS", "BRINDLE WORKS") == [["PERSON"], ["ORGANIZATION"]]
    assert any("graph.graphml, stats.json" in note for note in found.notes)


def test_early_lightrag_loses_its_quotation_marks():
    network = nx.Graph()
    network.add_nodes_from(['"ILKA"', '"MILL"'], entity_type='"PERSON"', source_id="chunk-1")
    network.add_edge('"ILKA"', '"MILL"', keywords='"Ownership, trade"<SEP>"work"', source_id="chunk-1")
    found = kgqa.inspect(network)
    assert (facts(found), kinds(found, "ILKA")) == (
        {("ILKA", "ownership", "MILL"), ("MILL", "ownership", "ILKA")},
        [["PERSON"]],
    )


WRITERS = {
    "g.graphml": nx.write_graphml,
    "g.gexf": nx.write_gexf,
    "g.json": lambda network, path: path.write_text(json.dumps(nx.node_link_data(network, edges="links"))),
    "g.cyjs": lambda network, path: path.write_text(json.dumps(nx.cytoscape_data(network))),
}


@pytest.mark.parametrize("file", [None, *WRITERS])
def test_networkx_and_all_that_it_writes_read_alike(tmp_path, file):
    network = nx.MultiDiGraph()
    network.add_node("n1", name="Salt Road", kind="film", minutes=95, x=1.5, y=2.5, color="red")
    network.add_edge("n1", "Oda Fenn", label="director", weight=2.5)
    network.add_edge("n1", "Oda Fenn", label="writer")
    if file:
        WRITERS[file](network, tmp_path / file)
    found = kgqa.inspect(tmp_path / file if file else network)
    assert facts(found) == {
        ("Salt Road", *fact) for fact in [("director", "Oda Fenn"), ("writer", "Oda Fenn"), ("minutes", "95")]
    }
    assert edge_values(found) == {("Salt Road", "director", "Oda Fenn", "weight", "2.5")}
    assert (kinds(found, "Salt Road"), value_types(found)) == ([["film"]], {"minutes": "number"})


def test_an_undirected_edge_runs_both_ways_only_if_it_has_no_label(tmp_path):
    assert facts(kgqa.inspect(nx.Graph([("a", "b")]))) == {("a", "linked to", "b"), ("b", "linked to", "a")}
    assert facts(kgqa.inspect(nx.DiGraph([(1, 2)]))) == {("1", "linked to", "2")}
    content = f"""<graphml><key id="r" for="edge" attr.name="relation"><default>works at</default></key>
        <graph edgedefault="undirected"><node id="{BW}"/><node id="{IV}"/><node id="{TO}"/>
        <edge source="{IV}" target="{BW}"/>
        <edge source="{TO}" target="{IV}" directed="true"><data key="r">reports to</data></edge></graph></graphml>"""
    assert facts(read(tmp_path, {"g.graphml": content})) == AT_WORK


def test_two_files_share_names_but_not_numbered_ids(tmp_path):
    def document(first, second, named):
        nodes = [{"id": i, "name": name} if named else {"id": name} for i, name in enumerate((first, second))]
        return json.dumps(
            {"nodes": nodes, "links": [{"source": nodes[0]["id"], "target": nodes[1]["id"], "type": "knows"}]}
        )

    found = read(tmp_path, {"a.json": document(IV, TO, True), "b.json": document("Oda", "Pia", True)})
    assert facts(found) == {(IV, "knows", TO), ("Oda", "knows", "Pia")}
    found = read(tmp_path, {"a.json": document(IV, TO, False), "b.json": document(TO, "Pia", False)})
    assert facts(found) == {(IV, "knows", TO), (TO, "knows", "Pia")}


@pytest.mark.parametrize(
    "files",
    [
        {"g.sif": f"{IV}\tworks at\t{BW}\n{TO}\treports to\t{IV}\n"},
        {
            "edge.csv": "SUID,interaction,name,selected,shared interaction,shared name\n"
            f"7,works at,{IV} (works at) {BW},false,works at,{IV} (works at) {BW}\n"
            f"8,reports to,{TO} (reports to) {IV},false,reports to,{TO} (reports to) {IV}\n",
            "node.csv": "SUID,name,selected,shared name\n"
            + "".join(f"{i},{n},false,{n}\n" for i, n in enumerate((IV, TO, BW))),
        },
        {
            "d3.json": json.dumps(
                {
                    "nodes": [{"name": IV}, {"name": TO}, {"name": BW}],
                    "links": [
                        {"source": 0, "target": 2, "type": "works at"},
                        {"source": 1, "target": 0, "type": "reports to"},
                    ],
                }
            )
        },
    ],
    ids=["SIF", "Cytoscape's tables", "D3"],
)
def test_other_forms(tmp_path, files):
    assert facts(read(tmp_path, files)) == AT_WORK


@pytest.mark.parametrize("form", ["csv", "json", "verbose.json", "tsv"])
def test_query_results_merge_the_rows_of_one_thing(tmp_path, form):
    entity_iri = "http://www.wikidata.org/entity/Q"
    titles = ["river", "riverLabel", "length", "mouth", "mouthLabel", "countryLabel"]
    rows = [
        [f"{entity_iri}1", "Aldwash", "120.5", f"{entity_iri}2", "Brume", "Norland"],
        [f"{entity_iri}1", "Aldwash", "120.5", f"{entity_iri}2", "Brume", "Sudland"],
        [f"{entity_iri}2", "Brume", "300", "", "", "Norland"],
    ]
    records = [{title: cell for title, cell in zip(titles, row, strict=True) if cell} for row in rows]
    bindings = [{title: {"value": cell} for title, cell in record.items()} for record in records]
    terms = [
        [f"<{cell}>" if "/" in cell else f'"{cell}"@en' if cell.isalpha() else cell for cell in row] for row in rows
    ]
    content = {
        "csv": "\n".join(map(",".join, [titles, *rows])),
        "json": json.dumps(records),
        "verbose.json": json.dumps({"head": {"vars": titles}, "results": {"bindings": bindings}}),
        "tsv": "\n".join(map("\t".join, [[f"?{title}" for title in titles], *terms])),
    }[form]
    found = read(tmp_path, {f"query.{form}": content})
    others = {("Aldwash", "country", "Sudland"), ("Aldwash", "mouth", "Brume")}
    assert facts(found) == IN_NORLAND | others | {("Aldwash", "length", "120.5"), ("Brume", "length", "300")}
    assert (entity(found, "Brume").source_id, value_types(found)["length"]) == (f"{entity_iri}2", "number")
