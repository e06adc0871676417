"""Tables with a row for each thing, and the links between them."""

import random

import pytest

from kgqa.errors import KgqaError
from tests.formats.facts import nodes, readings, said, tails, triples

CUSTOMERS = "customer_id,name\n1,Globex\n2,Initech\n"
PRODUCTS = "id,product_name\n1,Desk\n2,Lamp\n"


@pytest.mark.parametrize(
    ("content", "name", "named", "kind"),
    [
        ("Last name,First name,Title,x\nVoss,Ilka,Dr,5\n", "Sheet1.csv", "Ilka Voss", "person"),
        ("order_id,customer,x\n1042,Globex,5\n", "export.csv", "order 1042", "order"),
        ("Invoice,x\n1042,5\n1043,2\n", "invoices.csv", "invoice 1042", "invoice"),
        ("id,first_name,last_name,x\n7,Ilka,Voss,5\n", "bookings.csv", "booking 7", "booking"),
        ("Invoice No,x\nINV-7,5\n", "data.csv", "INV-7", "invoice"),
        ("Kundennr.;Firma;x\n7;Weiß AG;5\n", "kunden.csv", "Weiß AG", "kunden"),
        ("Summary,Issue key,Issue id,x\nSlow search,WEB-3,9,5\n", "jira.csv", "Slow search", "issue"),
        ('"","x"\n"Valiant",5\n', "cars.csv", "Valiant", "car"),
        (",River,x\n0,Aldwash,5\n", "out.csv", "Aldwash", "river"),
        ("flight,from,to,x\nBA117,LHR,JFK,5\n", "flights.csv", "BA117", "flight"),
        ("x,y\n5,2.5\n6.5,1\n", "points.csv", "point 1", "point"),
    ],
)
def test_what_names_a_row(read, content, name, named, kind):
    found = read(content, name)
    assert (tails(found, "x")[named], found.graph.entities[found.graph.ids[named]].kind) == ("5", kind)


def test_rows_that_share_a_name_or_an_id_stay_apart_unless_they_are_plainly_one(read):
    apart = read("name,team\nAlex Doe,Sales\nAlex Doe,Legal\nOda Fenn,Legal\nOda Fenn,Legal\nTam,Ops\nIlka,Ops\n")
    assert sorted(tails(apart, "team")) == ["Alex Doe (1)", "Alex Doe (2)", "Ilka", "Oda Fenn", "Tam"]
    assert tails(read("id,name,age\n1,Ilka,54\n1,Tam,45\n2,Oda,30\n"), "age") == {
        "Ilka": "54",
        "Oda": "30",
        "Tam": "45",
    }
    listing = read("person,skill\nIlka,SQL\nIlka,R\nTam,R\nTam,Go\n", "skills.csv")
    assert tails(listing, "skill") == {"Ilka": ["R", "SQL"], "Tam": ["Go", "R"]}


def test_records_of_one_thing_keep_their_values_together(read):
    found = read("country,year,people\nChad,1952,3\nChad,1957,4\nPeru,1952,8\nPeru,1957,9\n", "census.csv")
    rows = zip(*(tails(found, title).values() for title in ("country", "year", "people")), strict=True)
    assert list(rows) == [("Chad", "1952", "3"), ("Chad", "1957", "4"), ("Peru", "1952", "8"), ("Peru", "1957", "9")]


def test_titles_units_totals_notes_and_ragged_rows_are_listed_and_the_rest_is_read(read):
    found = read(
        "Staff list\nExported:,3 May\n\nname,team,pay,city\n,,EUR,\nIlka,Ops,5,Lowby\nTam,Ops,6,Lowby,Extra\n"
        "Oda,7,Lowby\nBren,HR,8\nTotal Care,HR,1,Lowby\nUna,HR,2,Lowby\nVi,HR,3,Lowby\nWin,HR,4,Lowby\nXan,HR,5,Lowby\n"
        "Yul,HR,6,Lowby\nTotal,,34,\n\nSource: payroll,,,\n"
    )
    assert sorted(row.line for row in found.skipped) == [1, 2, 5, 7, 8, 16, 18]
    assert (tails(found, "pay")["Bren"], tails(found, "pay")["Total Care"]) == ("8", "1")
    assert "read with their last ones empty: line 9" in said(found)


def test_ids_that_repeat_across_tables_are_different_things(read_folder):
    found = read_folder(
        customers=CUSTOMERS,
        products=PRODUCTS,
        orders="id,customer_id,store_id,quantity\n1,2.0,1,2\n2,9,2,1\n",
        order_items="id,order_id,product_id,price\n1,1,2,5\n2,1,1,7\n",
    )
    assert (tails(found, "customer"), tails(found, "order_items")) == (
        {"order 1": "Initech"},
        {"order 1": ["Desk", "Lamp"]},
    )
    assert {node.type for node in nodes(found, "store_id") + nodes(found, "quantity")} == {"text", "number"}
    assert [(row.line, row.text) for row in found.skipped] == [(3, "customer_id: 9")]
    prices = found.graph.edge_values[found.graph.relation_ids["order_items"]].columns["price"]
    assert [found.graph.texts[price] for price in prices] == ["7", "5"]


def test_a_link_within_a_table_never_picks_among_namesakes(read):
    assert tails(read("id,name,reports_to\n1,Ilka,\n2,Tam,1\n"), "reports_to") == {"Tam": "Ilka"}
    found = read("name,manager,age\nAlex,,1\nAlex,Oda,2\nOda,,3\nTam,Alex,4\nUna,oda,5\n")
    assert (list(tails(found, "manager").values()), found.skipped[0].text) == (["Oda", "Oda"], "manager: Alex")


def test_further_tables_about_the_same_things_add_to_them(read_folder):
    found = read_folder(
        customers=CUSTOMERS,
        credit="customer_id,limit\n2,900\n1,500\n",
        customer_tags="customer_id,tag\n1,old\n1,big\n",
        contacts="Name,Phone\nGlobex,0123 456789\nInitech,\n",
    )
    assert tails(found, "limit") == {"Globex": "500", "Initech": "900"}
    assert (tails(found, "tag"), tails(found, "Phone")) == ({"Globex": ["big", "old"]}, {"Globex": "0123 456789"})


def test_a_table_in_several_files_is_linked_to_as_one(read_folder):
    found = read_folder(
        orders_2023="order_id,total\n1,5\n", orders_2024="order_id,total\n2,6\n", tickets="id,order_id\n7,1\n8,2\n"
    )
    assert tails(found, "order") == {"ticket 7": "order 1", "ticket 8": "order 2"}


def test_the_order_of_rows_changes_nothing(read_folder):
    rng, graphs = random.Random(0), []
    tables = {
        "people": ["id,name,team,manager_id", *(f"{i},P{i % 25},T{i % 3},{i // 4 or ''}" for i in range(1, 31))],
        "visits": ["date,person_id,cost", *(f"2024-01-{rng.randint(10, 12)},{i % 9 + 1},{i % 4}" for i in range(40))],
    }
    for _ in range(4):
        shuffled = {name: "\n".join([rows[0], *rng.sample(rows[1:], len(rows) - 1)]) for name, rows in tables.items()}
        graph = read_folder(**shuffled).graph
        graphs.append((graph.fingerprint, graph.entities))
    assert len(set(graphs)) == 1


def test_a_mapping_corrects_a_guess_and_the_rest_is_still_guessed(read):
    columns = {
        "Code": {"role": "name"},
        "Name": {"label": "maker"},
        "Pay": {"role": "left out"},
        "Size": {"type": "category"},
        "Tags": {"separator": "/"},
    }
    content = "Code,Name,Pay,Size,Tags,Made\nA1,Luma,5,38,x/y,2024-01-02\n"
    found = read(content, mapping={"tables": {"last month": {"kind": "lamp", "columns": columns}}})
    assert readings(found) == {
        "Code": "name",
        "Name": 'category, as "maker"',
        "Pay": "left out",
        "Size": "category",
        "Tags": "category list",
        "Made": "date",
    }
    assert (found.kinds()["lamp"], "left out: Pay" in said(found)) == (1, True)


def test_a_mapping_changes_a_tables_role(read, read_folder):
    def mapped(content, **table):
        return triples(read(content, mapping={"tables": {"graph": table}}))

    assert mapped("source,target\na,b\n", role="things") == [("a", "target", "b")]
    assert mapped("name,friend\na,b\n", role="edges", relation="likes") == [("a", "likes", "b")]
    assert mapped("Ilka,Sales,Lowby\n", role="things", header=False)[0] == ("Ilka", "column 2", "Sales")
    found = read_folder({"tables": {"graph": {"role": "left out"}}}, people="name,age\nIlka,5\n")
    assert (found.counts["triples"], "graph.csv is left out" in said(found)) == (1, True)


@pytest.mark.parametrize(
    ("mapping", "message"),
    [
        ("version = 2", "version other than 1"),
        ("[tables", "not valid TOML"),
        ("[tables.a]\n[tables.b]", "a table a, which is not among those given: graph"),
        ("[tables.graph]\ncolour = 1", "at tables.graph.colour: There is no such setting"),
        ("[tables.graph.columns]\nwage = {}", "a column wage.*It has: name, pay"),
        ('[tables.graph.columns]\npay = {type = "money"}', "pay.type: Input should be 'category'"),
        ('[tables.graph.columns]\npay = {to = "banks"}', "points at banks, which is no table"),
        ('[tables.graph.columns]\npay = {role = "link"}', "its cells match no table"),
        ('[tables.graph]\nrole = "things"\ncolumns.pay.role = "tail"', "pay cannot be a tail"),
        ('[tables.graph.columns]\npay.role = "key"\nname.role = "key"', "only one of name and pay"),
    ],
)
def test_a_wrong_mapping_is_named(read, tmp_path, mapping, message):
    (tmp_path / "m.toml").write_text(mapping)
    with pytest.raises(KgqaError, match=message):
        read("name,pay\nIlka,5\n", mapping=tmp_path / "m.toml")


def test_a_key_that_a_mapping_chooses_is_still_a_fact(read):
    mapping = {"tables": {"staff": {"columns": {"Badge": {"role": "key"}}}}}
    assert tails(read("Name,Badge,Age\nIlka,B7,54\n", "staff.csv", mapping=mapping), "Badge") == {"Ilka": "B7"}


def test_a_table_without_a_kind_can_stand_beside_one_with_ids(read_folder):
    found = read_folder(data="name,age\nIlka,54\n", parts="name,maker_id\nBolt,x1\n")
    assert tails(found, "maker_id") == {"Bolt": "x1"}
