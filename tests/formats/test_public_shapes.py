"""Tables in the shapes of well-known public files: staff lists, sales sheets, rankings, surveys and routes."""

import json

import pyarrow as pa
import pytest

import kgqa
from kgqa.formats.values.numbers import Numbers
from tests.formats.facts import readings, said, tails


def test_short_rows_are_kept_unless_a_gap_fits_them_better(read):
    header = "version,name,created,ended,extended\n"
    found = read(
        header + "4 LTS,Alder,2004-03-05,2006-04-30,2009-01-01\n5.1,Birch,2005-01-02,2007-01-02\n"
        "6 LTS,2006-01-02,2008-01-02,2011-01-01\n",
        "releases.csv",
    )
    assert tails(found, "ended") == {"Alder": "2006-04-30", "Birch": "2007-01-02"}
    assert [row.line for row in found.skipped] == [4]


def test_an_edge_list_may_name_rows_by_their_codes(read_folder):
    found = read_folder(
        airports="AirportID,Name,IATA\n1,Norwick Field,NWK\n2,Eastmere,EMR\n3,Lowby,LWB\n",
        routes="Source,Destination,Stops\nNWK,EMR,0\nEMR,LWB,1\n",
    )
    assert tails(found, "routes") == {"Norwick Field": "Eastmere", "Eastmere": "Lowby"}


def test_a_name_with_its_surname_first_links_in_either_order(read):
    found = read(
        'Employee_Name,EmpID,ManagerName\n"Voss, Ilka",10,\n"Orrel, Tam",11,Ilka Voss\n"Fenn, Oda",12,Tam Orrel\n',
        "HRDataset_v14.csv",
    )
    assert tails(found, "Manager") == {"Orrel, Tam": "Voss, Ilka", "Fenn, Oda": "Orrel, Tam"}
    assert "Ilka Voss" in found.graph.entities[found.graph.ids["Voss, Ilka"]].aliases
    assert readings(found)["EmpID"] == "key"


def test_one_name_with_a_comma_makes_no_list(read):
    countries = ["Norland", "Sudland", "Aldia", "Brumia", "Estia", "Westia", "Orria", "Quill Isle, Norland"]
    rows = [{"year": year, "country": country, "pop": 5} for country in countries for year in (2000, 2010)]
    assert read(json.dumps(rows), "census.json").kinds()["country"] == 8


@pytest.mark.parametrize(
    ("name", "content", "kinds"),
    [
        ("salaries.csv", "Employee,Salary\nIlka Voss,5\nTam Orrel,6\n", {"employee": 2}),
        ("salaries.csv", "Employee,Salary\nE101,5\nE102,6\n", {"employee": 2}),
        ("vehicles.csv", "Plate,Seats\nKX10 ABD,5\nKX11 ABD,2\n", {"vehicle": 2}),
        ("happiness.csv", "Rank,Country,Score\n1,Norland,7.5\n2,Sudland,7.1\n", {"country": 2}),
        ("flights-10k.csv", "delay,distance\n5,100\n6,200\n", {"flight": 2}),
        ("orders.csv", "Order ID,Units,Price\n7,1,5\n7,2,6\n8,1,9\n", {"line": 3, "order": 2}),
        ("orders.csv", "Row ID,Order ID,Units\n1,A-7,1\n2,A-7,2\n3,A-8,1\n", {"line": 3, "order": 2}),
        (
            "sales.csv",
            "Units,Customer Name,ContactFirstName,ContactLastName\n1,Mill,Ilka,Voss\n2,Mill,Ilka,Voss\n",
            {"sale": 2, "customer": 1, "contact first name": 1, "contact last name": 1},
        ),
        (
            "cars.csv",
            "name,year,power\n" + "".join(f"{name},{1970 + i},{90 + i}\n" for i, name in enumerate("aaaabbcdefgh")),
            {"car": 12},
        ),
        (
            "cars.csv",
            "name,year,power\n" + "".join(f"{name},{1970 + i},{90 + i}\n" for i, name in enumerate("aaabbb")),
            {"car record": 6, "car": 2},
        ),
    ],
)
def test_rows_are_called_what_they_are(read, name, content, kinds):
    found = read(content, name)
    assert found.kinds() == kinds == read(content, name, mapping=found.mapping).kinds()


def test_an_accountants_dash_is_zero(read):
    found = read('Product,Discount\nLamp, $-   \nDesk, $-   \nChair," $1,110.50 "\n')
    assert (readings(found)["Discount"], tails(found, "Discount")["Lamp"]) == ("number", "$-")
    assert Numbers(pa.array(["$ -", "- €", "$1,110.50"])).read("decimal point").tolist() == [0, 0, 1110.5]


def test_a_column_that_is_only_partly_numbers_says_so(read):
    found = read("name,mass\na,1.5\nb,2.5\nc,3.5\nd,4.5\ne,[98]\nf,[227]\n")
    assert readings(found)["mass"] == "text"
    assert "line 6: [98] in mass is no number" in said(found)


def test_the_note_on_thousands_gives_the_value_that_was_read(read):
    assert "6,718 in a is read as 6718, and likewise b." in said(read('name,a,b\nIlka,"6,718","1,200"\n'))


@pytest.mark.parametrize("zone", [" GMT+1", " EST", " UTC+05:30", "Z"])
def test_time_zones_are_dropped(read, zone):
    assert tails(read(f"name,sent\nIlka,2024/03/01 1:05:02 PM{zone}\n"), "sent") == {"Ilka": "2024-03-01 13:05:02"}


@pytest.mark.parametrize("ids", ["", '"{""ImportId"":""_recordId""}","{""ImportId"":""QID1""}",x\n'])
def test_qualtrics_is_read_under_its_questions(read, ids):
    found = read(f"ResponseId,Q1,Q2\nResponse ID,Your age?,Your team?\n{ids}R_1,34,Sales\nR_2,44,Legal\n")
    assert tails(found, "Your age?") == {"R_1": "34", "R_2": "44"}
    assert found.kinds()["response"] == 2


def test_surveymonkeys_options_are_one_relation(read):
    found = read("Respondent ID,Your age,Your tools,\n,Response,Saw,Drill\n111,34,Saw,\n112,44,Saw,Drill\n")
    assert tails(found, "Your tools") == {"response 111": "Saw", "response 112": ["Drill", "Saw"]}
    assert readings(found)["Your age"] == "number"


def test_geojson_features_are_rows(read):
    features = [
        {"properties": {"name": "Norwick"}, "geometry": {"type": "Point", "coordinates": [1.5, 52.5]}},
        {"properties": {"name": "Lowby", "area": 3}, "geometry": {"type": "Polygon", "coordinates": [[[0, 1]]]}},
    ]
    found = read(json.dumps({"type": "FeatureCollection", "features": features}), "towns.geojson")
    assert (found.kinds(), tails(found, "latitude")) == ({"town": 2}, {"Norwick": "52.5"})
    assert "lines and areas are left out" in said(found)


def test_a_support_rep_is_an_employee_and_no_customer(read_folder):
    found = read_folder(
        Customer="CustomerId,Name,SupportRepId\n1,Ilka,2\n2,Tam,1\n", Employee="EmployeeId,Name\n1,Oda\n2,Pia\n3,Rut\n"
    )
    assert tails(found, "SupportRep") == {"Ilka": "Pia", "Tam": "Oda"}


def test_a_second_key_names_its_row_too(read):
    graph = read("Summary,Issue key,Issue id\nLogin fails,AB-1,10001\nAdd a page,AB-2,10002\n").graph
    assert "AB-1" in graph.entities[graph.ids["Login fails"]].aliases


def test_a_row_with_a_blank_link_keeps_its_other_cells(tmp_path):
    (tmp_path / "concerts.csv").write_text("Concert,Town\nSpring Sing,Ely\nSummer Prom,Soham\n")
    (tmp_path / "singers.csv").write_text("Name,Voice\nIlka Voss,alto\nTam Orrel,bass\n")
    rows = "Spring Sing,6,Ilka Voss\nSpring Sing,25,Tam Orrel\nSummer Prom,12,Tam Orrel\nSummer Prom,4,\n"
    (tmp_path / "programme.csv").write_text("Concert,Minutes,Singer\n" + rows)
    assert kgqa.from_graph(tmp_path).ask("total minutes").answers == ("47",)
