"""Small model-written files in the shapes that people have, each with its right reading."""

from pathlib import Path

import pytest

from kgqa.formats.inspection import ReadingError
from kgqa.formats.mapping import Mapping
from kgqa.formats.read_graph import inspect
from tests.formats.facts import nodes, said, tails, triples

SAMPLES = Path(__file__).parent / "samples"
ILKA, TAM, ODA, WORKS = "Ilka Voss", "Tam Orrel", "Oda Fenn", "Brindle Works"


def sample(names, **options):
    return inspect([SAMPLES / name for name in names.split()], **options)


def facts(head, **values):
    return [(head, relation, tail) for relation, tail in values.items()]


CAFE = [("Zoë Brändt", "works at", "Café Norwick")]
READINGS = {
    "nodes-xy.csv nodes-xy-edges.csv": [(ILKA, "works at", WORKS), (TAM, "reports to", ILKA)],
    "byname-nodes.csv byname-edges.csv": [(ILKA, "works at", WORKS)],
    "wide-start-end.csv": facts("Harbour Lift", start="2021", end="2023", owner=ILKA)
    + facts("Mill Survey", start="2022", end="2024", owner=TAM),
    "wide-three.csv": facts(ILKA, department="Sales", city="Norwick")
    + facts(TAM, department="Legal", city="Eastmere")
    + facts(ODA, department="Sales", city="Norwick"),
    "wide.csv": facts(ILKA, department="Sales", manager=ODA, city="Norwick")
    + facts(TAM, department="Legal", manager=ILKA, city="Eastmere"),
    "primekg.csv": facts("Zelvarin", indication="marsh cough (disease)", drug_effect="marsh cough (effect/phenotype)"),
    "projects.xlsx": facts("Apollo", Owner="Alice", Start="2024-01-01", End="2024-06-01", Type="Research")
    + facts("Ember", Owner="Bruno", Start="2024-02-01", End="2024-09-01", Type="Build"),
    "leads.xlsx": facts("Globex", Source="Referral", Value="5000", City="Berlin")
    + facts("Initech", Source="Web", Value="900", City="Lisbon"),
    "excel-1252.csv": CAFE,
    "excel-utf16.txt": CAFE,
    "spaces.txt": [("ilka_voss", "works_at", "brindle_works"), ("tam_orrel", "reports_to", "ilka_voss")],
}


@pytest.mark.parametrize("names", READINGS)
def test_a_sample_reads_rightly_and_again_with_its_guessed_mapping(names):
    found = sample(names)
    assert (triples(found), found.skipped) == (sorted(READINGS[names]), ())
    again = sample(names, mapping=Mapping.from_toml(found.mapping.to_toml()))
    assert again.graph.entities == found.graph.entities
    assert triples(again) == triples(found)


@pytest.mark.parametrize(
    ("names", "kinds"),
    [
        ("nodes-xy.csv nodes-xy-edges.csv", {"person": 2, "company": 1}),
        ("byname-nodes.csv byname-edges.csv", {"person": 1, "company": 1}),
        ("wide-start-end.csv", {"project": 1, "audit": 1, "owner": 2}),
        ("primekg.csv", {"drug": 1, "disease": 1, "effect/phenotype": 1}),
        ("products.xlsx", {"product": 4, "category": 3, "supplier": 3}),
    ],
)
def test_kinds(names, kinds):
    assert sample(names).kinds() == kinds


@pytest.mark.parametrize("name", ["staff.xlsx", "staff_id.xlsx", "staff_empid.xlsx"])
def test_a_staff_list(name):
    found = sample(name)
    kind, count = next(iter(found.kinds().items()))
    relations = {"Title", "Department", "Manager", "Office", "Start date", "Salary"}
    assert (count, set(found.graph.relations) - {"Employee ID"}) == (30, relations)
    assert {node.kind for node in nodes(found, "Manager")} == {kind}
    assert (nodes(found, "Start date")[0].type, nodes(found, "Salary")[0].number) == ("date", 50_000)


def test_every_column_can_be_asked_about():
    assert sample("products.xlsx").graph.relations == ("Category", "Price", "Supplier")
    assert tails(sample("books.xlsx"), "Label")["Kind of Blue"] == "Columbia"


def test_ids_in_two_tables_are_refused_by_name_until_a_mapping_says_which_is_meant():
    with pytest.raises(ReadingError, match=r"id 1 in source is both in .*companies.csv and in .*people.csv") as caught:
        sample("twotables")
    assert [table.name for table in caught.value.tables] == ["companies", "people", "works_at"]
    ends = {"source": {"to": "people"}, "target": {"to": "companies"}}
    found = sample("twotables", mapping={"tables": {"works_at": {"columns": ends}}})
    assert tails(found, "works_at") == {ILKA: "Quill Mill", TAM: WORKS}


def test_label_is_the_kind_beside_a_name_and_a_dangling_edge_is_listed():
    plain, dangling = sample("nodes.csv edges.csv"), sample("nodes.csv edges_dangling.csv")
    assert sample("nodes_label.csv edges.csv").graph.entities == plain.graph.entities == dangling.graph.entities
    assert [(row.line, row.text) for row in dangling.skipped] == [(58, "p3 | c99 | WORKS_AT")]


def test_hidden_sheets_and_error_cells_are_left_out_and_listed():
    found = sample("fmt.xlsx")
    assert not {"secret cost", "margin"} & set(found.graph.relations)
    assert all(text in said(found) for text in ("sheet Old is hidden", "C10: #DIV/0!", "C6: =C3*0.8"))
    assert [(node.name, node.number) for node in nodes(found, "discount")] == [("15%", 0.15)]


def test_a_book_and_a_year_are_two_nodes():
    found = sample("firm.csv")
    assert {node.type for node in found.graph.entities if node.text == "1984"} == {"thing", "date"}
    assert tails(found, "written_by")["1984"] == ILKA
    assert tails(sample("staff_triples.xlsx"), "office")["Maya Patel"] == "Berlin"
