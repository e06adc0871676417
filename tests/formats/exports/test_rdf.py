"""RDF and OWL."""

import json
import random

import pytest
from pyoxigraph import RdfFormat, parse, serialize

import kgqa
from tests.formats.exports.reading import IV, edge_values, entity, facts, kinds, read, sample, value_types

PREFIXES = """@prefix : <http://example.org/> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> . @prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> . @prefix rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#> .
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
    ("office of Workshop (1)", "floor", "3"),
    ("office of Workshop (2)", "floor", "007"),
]


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("ending", ["ttl", "nt", "rdf", "jsonld"])
def test_each_syntax_and_order_gives_names_aliases_and_short_literals(tmp_path, ending, seed):
    statements = [quad.triple for quad in parse(TURTLE, RdfFormat.TURTLE)]
    random.Random(seed).shuffle(statements)
    path = tmp_path / f"g.{ending}"
    path.write_bytes(b"\xef\xbb\xbf" * seed + serialize(statements, format=RdfFormat.from_extension(ending)))
    found = kgqa.inspect(path)
    assert sorted(facts(found)) == EXPECTED
    workshop = found.graph.entities[found.graph.ids["Workshop"]]
    assert (workshop.kind, workshop.aliases) == ("Company", ("WS", "Werkstatt"))
    assert workshop.source_id == "http://example.org/q1"
    assert sorted(map(len, found.by_reason().values())) == [1, 2]


def test_a_taxonomy_of_classes_is_a_graph(tmp_path):
    (tmp_path / "g.owl").write_text(PREFIXES + ":Otter a owl:Class ; rdfs:subClassOf :Mammal . :Mammal a owl:Class .")
    assert facts(kgqa.inspect(tmp_path / "g.owl")) == {("Otter", "subClassOf", "Mammal")}


def test_subclasses_beside_data_are_vocabulary_unless_they_have_facts(tmp_path):
    content = PREFIXES + ":Ollie a :Otter ; :livesIn :Zoo . :Otter rdfs:subClassOf :Mammal ."
    assert facts(read(tmp_path, {"g.ttl": content})) == {("Ollie", "livesIn", "Zoo")}
    assert len(facts(read(tmp_path, {"g.ttl": content + " :Otter :eats :Fish ."}))) == 3


def test_nothing_is_fetched_and_no_other_file_is_read(tmp_path, publisher):
    folder, address = publisher
    (folder / "context.json").write_text('{"@context": {"@vocab": "http://example.org/"}}')
    data = {"name": "Otter", "eats": {"name": "Fish"}}
    (tmp_path / "g.json").write_text(json.dumps({"@context": "https://schema.org", **data}))
    assert facts(kgqa.inspect(tmp_path / "g.json")) == {("Otter", "eats", "Fish")}
    laughs = "".join(f'<!ENTITY e{i + 1} "{f"&e{i};" * 10}">' for i in range(9))
    refused = {
        "a.jsonld": (json.dumps({"@context": [f"{address}/context.json"], **data}), "fetches nothing"),
        "b.jsonld": (
            json.dumps({"@context": {"@version": 1.1, "@import": f"{address}/context.json"}, **data}),
            "not valid",
        ),
        "c.rdf": (f'<!DOCTYPE r [<!ENTITY x SYSTEM "{address}/context.json">]><rdf:RDF>&x;</rdf:RDF>', "another file"),
        "d.graphml": (f'<!DOCTYPE r [<!ENTITY e0 "ha">{laughs}]><graphml>&e9;</graphml>', "without bounds"),
        "e.ttl": (PREFIXES + ":a :r :b .\n:a :r .", "e.ttl, line 5: this is not valid Turtle"),
        "f.graphml": ("<graphml>\n<graph>\n</graphml>", "line 3: this is not valid XML"),
    }
    for name, (content, message) in refused.items():
        (tmp_path / name).write_text(content)
        with pytest.raises(kgqa.KgqaError, match=message):
            kgqa.inspect(tmp_path / name)


@pytest.mark.parametrize(
    ("file", "expected"),
    [
        ("restrictions.ttl", {("NorwickBlue", "madeBy", "FennDairy")}),
        ("owlxml.owl", {("NorwickBlue", "madeBy", "FennDairy")}),
        ("skos-xl.ttl", {("blue cheese", "broader", "cheese")}),
        ("wikidata.ttl", {(IV, "place of birth", "Norwick"), (IV, "description", "Norland painter")}),
    ],
)
def test_samples(file, expected):
    assert facts(sample(file)) == expected


def test_foaf_people_are_called_by_their_names_and_not_their_titles():
    found = sample("foaf.ttl")
    assert facts(found) >= {("Alice Moreau", "knows", "Bruno Keller"), ("Bruno Keller", "worksAt", "Globex")}
    assert entity(found, "Alice Moreau").aliases == ()


def test_literals_are_typed_values_and_every_type_is_a_kind(tmp_path):
    content = """:b a :Book, :Classic ; rdfs:label "1999" ; :price 1999 ; :year "1999"^^xsd:gYear ; :inPrint true ;
        :printed "2001-05-04T00:00:00Z"^^xsd:dateTime ; :pages "320" ; :postcode "10115" ; :odd "x"^^xsd:integer ;
        :colour "Rot"@de, "red"@en ; :authors ( :Ilka_Voss :Oda ) ."""
    found = read(tmp_path, {"g.ttl": PREFIXES + content})
    assert value_types(found) == {
        **{"price": "number", "pages": "number", "year": "date", "printed": "date", "inPrint": "boolean"},
        **dict.fromkeys(("postcode", "odd", "colour"), "text"),
    }
    assert kinds(found, "1999") == [["Book", "Classic"]]
    assert {tail for _, relation, tail in facts(found) if relation in ("colour", "authors", "printed", "year")} == {
        *("red", IV, "Oda", "2001-05-04", "1999")
    }


@pytest.mark.parametrize(
    "content",
    [
        ":Ilka :worksAt :Mill {| :hours 38 |} .",
        ":Ilka :worksAt :Mill . [] rdf:subject :Ilka ; rdf:predicate :worksAt ; rdf:object :Mill ; :hours 38 .",
        ":Ilka :worksAt :Mill . [] a owl:Axiom ; owl:annotatedSource :Ilka ; owl:annotatedProperty :worksAt ; "
        "owl:annotatedTarget :Mill ; :hours 38 .",
        """@prefix wd: <http://www.wikidata.org/entity/> . @prefix p: <http://www.wikidata.org/prop/> .
        @prefix wikibase: <http://wikiba.se/ontology#> .
        :Ilka p:direct\\/P1 :Mill ; p:P1 :s . :s a wikibase:Statement ; wikibase:rank wikibase:NormalRank ;
            p:statement\\/P1 :Mill ; p:qualifier\\/P2 38 ; <http://www.w3.org/ns/prov#wasDerivedFrom> :r .
        :r a wikibase:Reference ; p:reference\\/P3 "a register" . :page a <http://schema.org/Article> ; :about :Ilka .
        wd:P1 rdfs:label "worksAt"@en . wd:P2 rdfs:label "hours"@en .""",
    ],
    ids=["RDF 1.2", "reification", "OWL", "Wikidata"],
)
def test_what_is_said_of_a_statement_is_a_value_on_its_edge(tmp_path, content):
    found = read(tmp_path, {"g.ttl": PREFIXES + content})
    assert facts(found) == {("Ilka", "worksAt", "Mill")}
    assert edge_values(found) == {("Ilka", "worksAt", "Mill", "hours", "38")}


def test_a_quoted_statement_is_no_fact(tmp_path):
    found = read(tmp_path, {"g.ttl": PREFIXES + ":Ilka :knows :Tam . << :Tam :owns :Mill >> :saidBy :Oda ."})
    assert facts(found) == {("Ilka", "knows", "Tam")}
    assert [row.text for row in found.skipped] == ["Tam | owns | Mill"]


def test_files_are_merged_by_iri_and_a_taxonomy_keeps_its_restrictions(tmp_path):
    files = {
        "terms.ttl": PREFIXES
        + ':c1 rdfs:label "finger" . :c2 rdfs:label "hand" . :p a owl:ObjectProperty ; rdfs:label "part of" .',
        "axioms.ttl": PREFIXES + ":c1 a owl:Class ; rdfs:subClassOf [ owl:onProperty :p ; owl:someValuesFrom :c2 ] .",
    }
    assert facts(read(tmp_path, files)) == {("finger", "part of", "hand")}


DEEP = 20_000
QUOTED = "<<( <a:s> <a:p> " * DEEP + "<a:o>" + " )>>" * DEEP
RDF_XML = '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="a:">{}</rdf:RDF>'
NESTED = {
    **{f"quoted.{ending}": f"<a:s> <a:p> {QUOTED} ." for ending in ("ttl", "nt", "nq", "trig")},
    "hidden.ttl": "<a:s> <a:p> " + "<<( <a:s> # )>> \n <a:p> " * DEEP + "<a:o>" + " )>>" * DEEP + " .",
    "reified.ttl": "<< " * DEEP + "<a:s>" + ' <a:p> ">>" >>' * DEEP + " <a:p> <a:o> .",
    "deep.jsonld": '{"a:p": ' * DEEP + "1" + "}" * DEEP,
    "shallower.jsonld": '{"a:p": ' * 500 + "1" + "}" * 500,
    "chain.jsonld": json.dumps({"@context": {f"t{i}": f"t{i + 1}:x" for i in range(DEEP)}, "t0": 1}),
    "deep.json": "[" * DEEP + "]" * DEEP,
    "deep.rdf": RDF_XML.format("<T><p>" * DEEP + "</p></T>" * DEEP),
    "deep.graphml": "<graphml>" + '<graph><node id="a">' * DEEP + "</node></graph>" * DEEP + "</graphml>",
}


@pytest.mark.parametrize("name", NESTED)
def test_deep_nesting_is_refused(tmp_path, name):
    with pytest.raises(kgqa.KgqaError, match=r"deep|too long a chain"):
        read(tmp_path, {name: NESTED[name]})


@pytest.mark.parametrize(("opening", "closing"), [("[ :p ", " ]"), ("( ", " )")])
def test_deeply_nested_blank_nodes_and_lists_crash_nothing(tmp_path, opening, closing):
    content = PREFIXES + ":Ilka :knows :Tam ; :p " + opening * 3_000 + ":o" + closing * 3_000 + " ."
    assert ("Ilka", "knows", "Tam") in facts(read(tmp_path, {"g.ttl": content}))
