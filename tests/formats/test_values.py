"""Cells as people write them."""

import datetime
import random

import pandas as pd
import pyarrow as pa
import pytest

from kgqa.formats.read_graph import inspect
from kgqa.formats.values.dates import Dates
from kgqa.formats.values.numbers import Numbers
from tests.formats.facts import nodes, said, tails


@pytest.fixture
def column(read):
    """Read a table whose rows a, b, ... have these cells."""

    def column(cells, title="x", separator=",", **options):
        frame = pd.DataFrame({"name": list("abcdefgh"[: len(cells)]), title: cells, "size": "big"})
        return read(frame.to_csv(index=False, sep=separator), **options)

    return column


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["1,200.50", "3", "-4.5"], [1200.5, 3, -4.5]),
        (["1.200,50 €", "0,99 €"], [1200.5, 0.99]),
        (["$1,200", "($300)", "-$5", "$1.5M", "$20k"], [1200, -300, -5, 1.5e6, 20_000]),
        (["1 234 567", "1'000", "12,34,567", "−2", "+.5", "1E+3"], [1_234_567, 1000, 1_234_567, -2, 0.5, 1000]),
        (["7%", "12.5 %"], [0.07, 0.125]),
        (["12 kg", "0.5kg"], [12, 0.5]),
        (["50,000", "900"], [50_000, 900]),
        (["\uff150", "n/a", "-", "TBD", "7"], [50, 7]),
    ],
)
def test_numbers(column, cells, numbers):
    assert [(node.type, node.number) for node in nodes(column(cells), "x")] == [("number", n) for n in numbers]


@pytest.mark.parametrize(
    ("cells", "shown"),
    [
        (["31/01/2024", "01/02/2024"], ["2024-01-31", "2024-02-01"]),
        (["1/31/24", "1/2/24 3:05 PM"], ["2024-01-31", "2024-01-02 15:05:00"]),
        (["01.02.2024", "3 March 2021", "Mar 4th, 2021"], ["2024-02-01", "2021-03-03", "2021-03-04"]),
        (["05-Jan-99", "2024-02-01T09:30:00Z", "Feb 2024"], ["1999-01-05", "2024-02-01 09:30:00", "2024-02"]),
        (["20240201", "20231231"], ["2024-02-01", "2023-12-31"]),
        (["45323", "45324.5"], ["2024-02-01", "2024-02-02 12:00:00"]),
        (["May 3, 2008", "2009", "2008"], ["2008-05-03", "2009", "2008"]),
        (["1999", "2004.0"], ["1999", "2004"]),
    ],
)
def test_dates(column, cells, shown):
    assert [(node.type, node.text) for node in nodes(column(cells, "date"), "date")] == [("date", s) for s in shown]


def test_any_number_and_date_survive_each_way_of_writing_them():
    rng = random.Random(0)
    numbers = [round(rng.uniform(-1, 1) * 10 ** rng.randrange(10), 2) for _ in range(300)]
    english = [f"{number:,.2f}" for number in numbers]
    german = [text.translate(str.maketrans(",.", ".,")) for text in english]
    for texts, mark in ((english, "decimal point"), (german, "decimal comma")):
        reader = Numbers(pa.array(texts))
        assert (reader.formats, reader.read(mark).tolist()) == ({mark}, numbers)
    days = [datetime.datetime(1950, 1, 1) + datetime.timedelta(rng.randrange(30_000)) for _ in range(300)]
    for form in ("%Y/%m/%d", "%d/%m/%Y", "%m-%d-%y", "%d.%m.%Y", "%A, %d %B %Y", "%b %d, %Y", "%d%b%Y"):
        reader = Dates(pa.array([day.strftime(form) for day in days]))
        assert reader.read(next(iter(reader.formats), None)).to_pylist() == days


@pytest.mark.parametrize(
    ("title", "cells", "shown"),
    [
        ("x", ["Yes", "no", "TRUE"], ["yes", "no", "yes"]),
        ("is_open", ["1", "0"], ["yes", "no"]),
        ("children", ["1", "0"], ["1", "0"]),
        ("gender", ["F", "F"], ["F", "F"]),
        ("agent", ["007", "12"], ["007", "12"]),
        ("version", ["3.10", "3.1"], ["3.10", "3.1"]),
        ("country", ["NA", "NO"], ["NA", "NO"]),
        ("city", ["NA", "Lowby", "NULL", "lowby", "Lowby."], ["Lowby"] * 3),
        ("card", ["4111111111111111111", "5"], ["4111111111111111111", "5"]),
    ],
)
def test_booleans_codes_and_empty_cells(column, title, cells, shown):
    assert list(tails(column(cells, title), title).values()) == shown


@pytest.mark.parametrize(
    ("cells", "separator", "form", "shown"),
    [
        (["01/02/2024", "03/04/2024"], ",", "month first", "2024-01-02"),
        (["1.234", "950"], ",", "decimal comma", "1234"),
        (["1,234", "2,500"], ";", "decimal comma", "1.234"),
    ],
)
def test_an_ambiguous_cell_is_named_and_kept_as_text_until_a_mapping_settles_it(column, cells, separator, form, shown):
    found = column(cells, separator=separator)
    assert (nodes(found, "x")[0].type, tails(found, "x")["a"]) == ("text", cells[0])
    assert f"line 2: {cells[0]} in x is ambiguous" in said(found)
    mapping = {"tables": {"graph": {"columns": {"x": {"format": form}}}}}
    assert tails(column(cells, separator=separator, mapping=mapping), "x")["a"] == shown


def test_another_column_or_the_format_settles_a_doubt(read):
    assert tails(read("name,start,end\na,01/02/2024,28/02/2024\n"), "start") == {"a": "2024-02-01"}
    found = inspect(pd.DataFrame({"name": ["a", "b"], "mass": [1.234, 950]}))
    assert ([node.number for node in nodes(found, "mass")], found.notes) == ([1.234, 950], ())


def test_what_does_not_fit_is_kept_as_text_and_named(column):
    found = column(["10", "on request", "12", "14"])
    assert [node.type for node in nodes(found, "x")] == ["number", "text", "number", "number"]
    assert "line 3: on request in x is no number" in said(found)
    mixed = column(["$10", "€12"])
    assert ({node.type for node in nodes(mixed, "x")}, "mixes $, €" in said(mixed)) == ({"text"}, True)


@pytest.mark.parametrize(
    ("title", "cells", "first"),
    [
        ("x", ["SQL; R", "Go"], ["R", "SQL"]),
        ("x", ["SQL|R", "Go"], ["R", "SQL"]),
        ("x", ["['R, D', 'SQL']", "[]"], ["R, D", "SQL"]),
        ("skills", ["SQL, R", "Go"], ["R", "SQL"]),
        ("x", ["SQL, R", "R, Go"], ["R", "SQL"]),
        ("x", ["Paris, Texas", "Austin, Texas", "Paris"], "Paris, Texas"),
        ("notes", ["Left early; came back", "Fine"], "Left early; came back"),
    ],
)
def test_lists_in_cells(column, title, cells, first):
    assert tails(column(cells, title), title)["a"] == first


def test_numbered_columns_are_one_relation_unless_they_measure(read):
    found = read("name,skill1,skill2,address1,address2\nIlka,SQL,R,1 Mill Rd,Lowby\nTam,R,,,\n")
    assert (found.graph.relations, tails(found, "skill")["Ilka"]) == (("address1", "address2", "skill"), ["R", "SQL"])
    assert len(read("name,team1,team2,score1,score2\nFinal,Reds,Blues,1,2\n").graph.relations) == 4
