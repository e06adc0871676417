"""Neo4j's and Gremlin's exports."""

import json

import pytest

from kgqa import KgqaError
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

AT_WORK = {(IV, "WORKS_AT", BW), (TO, "REPORTS_TO", IV)}


def test_apoc_csv():
    found = sample("apoc-all.csv")
    assert facts(found) == AT_WORK | {(IV, "born", "1971"), (TO, "born", "1980")}
    assert kinds(found, IV, TO, BW) == [["Person"], ["Person"], ["Company"]]
    assert not found.skipped


def test_apoc_csv_names_each_label_by_its_own_property_and_keeps_edge_properties(tmp_path):
    content = (
        '"_id","_labels","name","title","tags","_start","_end","_type","name"\n'
        '"0",":Actor:Person","Ilka Voss","","[""tall"",""calm""]",,,,\n'
        '"1",":Film","","Salt Road","",,,,\n'
        ',,,,,"0","1","ACTED_IN","Mara"\n'
    )
    found = read(tmp_path, {"all.csv": content})
    assert facts(found) == {(IV, "ACTED_IN", "Salt Road"), (IV, "tags", "tall"), (IV, "tags", "calm")}
    assert kinds(found, IV) == [["Actor", "Person"]]
    assert edge_values(found) == {(IV, "ACTED_IN", "Salt Road", "name", "Mara")}


@pytest.mark.parametrize("form", ["JSON_LINES", "ARRAY_JSON", "JSON", "JSON_ID_AS_KEYS"])
def test_apoc_json_in_each_of_its_forms(tmp_path, form):
    lines = (SAMPLES / "apoc-all.json").read_text()
    items = list(map(json.loads, lines.splitlines()))
    parts = {"nodes": items[:3], "rels": items[3:]}
    content = {
        "JSON_LINES": lines,
        "ARRAY_JSON": json.dumps(items),
        "JSON": json.dumps(parts),
        "JSON_ID_AS_KEYS": json.dumps({key: {item["id"]: item for item in part} for key, part in parts.items()}),
    }[form]
    found = read(tmp_path, {"all.json": content})
    assert facts(found) == AT_WORK
    assert kinds(found, IV, TO, BW) == [["Person"], ["Person"], ["Company"]]


@pytest.mark.parametrize("folder", ["neo4j-options", "neo4j-headers", "neo4j-label"])
def test_id_options_and_header_files(folder):
    found = sample(folder)
    assert facts(found) == {(TO, "REPORTS_TO", IV)}
    assert kinds(found, IV, TO) == [["Person"], ["Person"]]


def test_id_spaces_types_arrays_and_edge_properties(tmp_path):
    files = {
        "people.csv": "id:ID(Person),name,born:date,height:float,retired:boolean,zip:string,skills:string[],x:IGNORE\n"
        "1,Ilka Voss,1971-03-01,1.725,true,10115,welding;rowing,a\n",
        "firms.csv": ":ID(Firm),name,:LABEL\n1,Brindle Works,Company;Employer\n",
        "jobs.csv": ":START_ID(Person),:END_ID(Firm),:TYPE,hours:int\n1,1,WORKS_AT,38\n1,9,WORKS_AT,2\n",
    }
    found = read(tmp_path, files)
    values = {"born": "1971-03-01", "height": "1.725", "retired": "yes", "zip": "10115", "WORKS_AT": BW}
    assert facts(found) == {(IV, *item) for item in [*values.items(), ("skills", "welding"), ("skills", "rowing")]}
    assert (
        value_types(found).items() >= {"born": "date", "height": "number", "retired": "boolean", "zip": "text"}.items()
    )
    assert kinds(found, IV, BW) == [["Person"], ["Company", "Employer"]]
    assert edge_values(found) == {(IV, "WORKS_AT", BW, "hours", "38")}
    assert [row.line for row in found.skipped] == [3]


def test_a_header_file_heads_every_part_of_its_data(tmp_path):
    files = {
        "people-header.csv": "name:ID,town\n",
        "people-part1.csv": "Ilka Voss,Norwick\n",
        "people-part2.csv": "Tam Orrel,\nOda Fenn,Norwick\n",
        "knows.csv": ":START_ID,:END_ID\nTam Orrel,Ilka Voss\n",
    }
    assert facts(read(tmp_path, files)) == {(IV, "town", "Norwick"), ("Oda Fenn", "town", "Norwick"), (TO, "knows", IV)}


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"staff_header.csv": ":ID,name\n", "a.csv": "1,Ilka\n", "b.csv": "2,Tam\n"}, "holds only a header"),
        ({"a.csv": ":ID(P),name\n1,Ilka\n", "r.csv": ":START_ID(P),:END_ID(Q),:TYPE\n1,1,X\n"}, r":ID\(Q\)"),
    ],
)
def test_an_incomplete_import_is_refused(tmp_path, files, message):
    with pytest.raises(KgqaError, match=message):
        read(tmp_path, files)


def test_gremlin_escapes():
    found = sample("gremlin")
    assert facts(found) == {(IV, "skill", "welding"), (IV, "skill", "R;D"), (IV, "dc:creator", "Oda Fenn")}
    assert (entity(found, IV).kind, entity(found, IV).source_id) == ("person", "v1")


def test_gremlin_cardinalities_and_edges(tmp_path):
    files = {
        "v.csv": "~id,~label,name:String(single),tags:String(set)[]\n"
        "a,person;welder,Ilka Voss,x1;x2\nb,firm,Brindle Works,\n",
        "e.csv": "~id,~from,~to,~label,share:Double\ne1,a,b,owns,0.5\n",
    }
    found = read(tmp_path, files)
    assert facts(found) == {(IV, "owns", BW), (IV, "tags", "x1"), (IV, "tags", "x2")}
    assert edge_values(found) == {(IV, "owns", BW, "share", "0.5")}


def test_a_prefixed_title_is_no_mark(tmp_path):
    found = read(tmp_path, {"books.csv": "name,dc:type,rdfs:label\nSalt Road,novel,first\nLow Tide,novel,second\n"})
    assert ("Salt Road", "dc:type", "novel") in facts(found)
