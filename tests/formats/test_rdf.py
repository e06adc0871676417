"""RDF, GraphML and NetworkX."""

import json
import random

import networkx as nx
import pytest
from pyoxigraph import RdfFormat, parse, serialize

import kgqa
from tests.formats.test_tables import triples

PREFIXES = """@prefix : <http://example.org/> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> . @prefix skos: <http://www.w3.org/2004/02/skos/core#> .
"""
TURTLE = f"""{PREFIXES}
:p7 a owl:ObjectProperty ; rdfs:label "based in" ; rdfs:comment "Where it is." .
:q1 a :Company, owl:NamedIndividual ; rdfs:label "Werkstatt"@de, "Workshop"@en ; skos:altLabel "WS" ;
    :p7 :S%C3%A3o_Paulo ; :phone "+55 11 5550" ; :founded 1984 ;
    :about "{"It makes and mends all sorts of things. " * 3}" ;
    :office [ :floor "3" ], [ :floor "007" ] .
"""
EXPECTED = [
    ("Workshop", "based in", "São Paulo"),
    ("Workshop", "founded", "1984"),
    ("Workshop", "office", "office of Workshop (1)"),
    ("Workshop", "office", "office of Workshop (2)"),
    ("Workshop", "phone", "+55 11 5550"),
    ("office of Workshop (1)", "floor", "007"),
    ("office of Workshop (2)", "floor", "3"),
]


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("ending", ["ttl", "nt", "rdf", "jsonld"])
def test_each_syntax_and_order_gives_names_aliases_and_short_literals(tmp_path, ending, seed):
    statements = [quad.triple for quad in parse(TURTLE, RdfFormat.TURTLE)]
    random.Random(seed).shuffle(statements)
    path = tmp_path / f"g.{ending}"
    path.write_bytes(b"\xef\xbb\xbf" * seed + serialize(statements, format=RdfFormat.from_extension(ending)))
    found = kgqa.inspect(path)
    assert triples(found) == EXPECTED
    workshop = found.graph.entities[found.graph.ids["Workshop"]]
    assert (workshop.kind, workshop.aliases) == ("Company", ("WS", "Werkstatt"))
    assert sorted(map(len, found.by_reason().values())) == [1, 2]


def test_a_taxonomy_of_classes_is_a_graph(tmp_path):
    (tmp_path / "g.owl").write_text(PREFIXES + ":Otter a owl:Class ; rdfs:subClassOf :Mammal . :Mammal a owl:Class .")
    assert triples(kgqa.inspect(tmp_path / "g.owl")) == [("Otter", "subClassOf", "Mammal")]


def test_nothing_is_fetched_and_no_other_file_is_read(tmp_path, publisher):
    folder, address = publisher
    (folder / "context.json").write_text('{"@context": {"@vocab": "http://example.org/"}}')
    data = {"name": "Otter", "eats": {"name": "Fish"}}
    (tmp_path / "g.json").write_text(json.dumps({"@context": "https://schema.org", **data}))
    assert triples(kgqa.inspect(tmp_path / "g.json")) == [("Otter", "eats", "Fish")]
    laughs = "".join(f'<!ENTITY e{i + 1} "{f"&e{i};" * 10}">' for i in range(9))
    refused = {
        "a.jsonld": (json.dumps({"@context": [f"{address}/context.json"], **data}), "fetches nothing"),
        "b.jsonld": (
            json.dumps({"@context": {"@version": 1.1, "@import": f"{address}/context.json"}, **data}),
            "not valid",
        ),
        "c.rdf": (f'<!DOCTYPE r [<!ENTITY x SYSTEM "{address}/context.json">]><rdf:RDF>&x;</rdf:RDF>', "another file"),
        "d.graphml": (f'<!DOCTYPE r [<!ENTITY e0 "ha">{laughs}]><graphml>&e9;</graphml>', "without bounds"),
        "e.ttl": (PREFIXES + ":a :r :b .\n:a :r .", "e.ttl, line 4: this is not valid Turtle"),
        "f.graphml": ("<graphml>\n<graph>\n</graphml>", "line 3: this is not valid XML"),
    }
    for name, (content, message) in refused.items():
        (tmp_path / name).write_text(content)
        with pytest.raises(kgqa.KgqaError, match=message):
            kgqa.inspect(tmp_path / name)


def test_networkx_and_its_graphml_read_alike(tmp_path):
    network = nx.MultiDiGraph()
    network.add_node("n1", name="Heat", type="film", year=1995)
    network.add_edge("n1", "Michael Mann", label="director", weight=2)
    network.add_edge("n1", "Michael Mann", label="writer")
    nx.write_graphml(network, tmp_path / "g.graphml")
    for found in map(kgqa.inspect, (network, tmp_path / "g.graphml")):
        assert triples(found) == [
            ("Heat", "director", "Michael Mann"),
            ("Heat", "writer", "Michael Mann"),
            ("Heat", "year", "1995"),
        ]
        assert "weight" in found.notes[0]
    assert triples(kgqa.inspect(nx.Graph([("a", "b")]))) == [("a", "linked to", "b"), ("b", "linked to", "a")]
