"""The forms of JSON that graph libraries and Neo4j Browser write, and the direction of undirected edges."""

import json

import networkx as nx
import pytest

import kgqa
from tests.formats.exports.reading import BW, IV, TO, facts, kinds, read


def browser_node(identity, label, name):
    return {"identity": identity, "labels": [label], "properties": {"name": name}}


EDGE = {"identity": 0, "start": 0, "end": 1, "type": "works at", "properties": {}}
ILKA, WORKS = browser_node(0, "Person", IV), browser_node(1, "Company", BW)
FORMS = {
    "Cytoscape.js's list": [
        {"data": {"id": "a", "label": IV}},
        {"data": {"id": "b", "label": BW, "id_original": "b"}},
        {"data": {"source": "a", "target": "b", "interaction": "works at"}},
    ],
    "NetworkX's adjacency": nx.adjacency_data(nx.DiGraph([(IV, BW, {"label": "works at"})])),
    "places beside ids": {
        "nodes": [{"id": 1, "name": IV}, {"id": 7, "name": BW}],
        "links": [{"source": 0, "target": 1, "type": "works at"}],
    },
    "vis.js": {
        "nodes": [{"id": 1, "label": IV, "shape": "dot", "color": "red"}, {"id": 2, "label": BW, "title": ""}],
        "edges": [{"from": 1, "to": 2, "label": "works at", "arrows": "to"}],
    },
    "Neo4j Browser's rows": [{"n": ILKA, "r": EDGE, "m": WORKS}] * 2,
    "Neo4j Browser's paths": [{"p": {"segments": [{"start": ILKA, "relationship": EDGE, "end": WORKS}], "length": 1}}],
}


@pytest.mark.parametrize("form", FORMS)
def test_forms(tmp_path, form):
    assert facts(read(tmp_path, {"g.json": json.dumps(FORMS[form])})) == {(IV, "works at", BW)}


def test_a_label_names_a_node_that_also_has_a_title():
    network = nx.DiGraph([(1, 2, {"label": "reports to"})])
    network.add_nodes_from([(1, {"label": TO, "title": "Clerk"}), (2, {"label": IV, "title": "Chief"})])
    assert (TO, "reports to", IV) in facts(kgqa.inspect(network))


def test_a_mutual_relation_runs_both_ways_and_any_other_is_noted():
    found = kgqa.inspect(nx.Graph([(IV, TO, {"label": "friend_of"}), (IV, BW, {"label": "works at"})]))
    assert facts(found) == {(IV, "friend_of", TO), (TO, "friend_of", IV), (IV, "works at", BW)}
    assert any("undirected edges of works at" in note for note in found.notes)


def test_lightrags_edges_between_two_kinds_all_run_one_way():
    network = nx.Graph()
    for name, kind in ((IV, "person"), (BW, "organization"), (TO, "person"), ("Dusk", "UNKNOWN")):
        network.add_node(name, entity_type=kind, source_id="chunk-1")
    network.add_edges_from([(IV, BW), (TO, BW)], keywords="employment")
    found = kgqa.inspect(network)
    assert facts(found) == {(IV, "employment", BW), (TO, "employment", BW)}
    assert kinds(found, "Dusk") == [["thing"]]
