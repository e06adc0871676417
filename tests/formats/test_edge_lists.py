"""Edge lists and node tables, as people save them."""

import csv
import datetime
import gzip
import io
import json
import lzma
import zipfile

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import kgqa
from kgqa.cli.main import main
from kgqa.formats import limits
from tests.formats.facts import nodes, tails, triples

ROWS = [
    ("NA", "alias of", "null"),
    ("007", "works for", "MI6"),
    ("1984", "written by", "George Orwell"),
    ("Paris, Texas", "filmed in", "Zürich"),
    ('"Weird" Al; Jr', "works for", "A|B"),
]
HEADER = ("head", "relation", "tail")


def text(rows, delimiter=",", **options):
    csv.writer(file := io.StringIO(), delimiter=delimiter, **{"lineterminator": "\n"} | options).writerows(rows)
    return file.getvalue()


SAVED = {
    "clean": text([HEADER, *ROWS]),
    "no header": text(ROWS),
    "tabs": text(ROWS, "\t"),
    "pipes": text([HEADER, *ROWS], "|"),
    "semicolons, a mark and CRLF": "\ufeff"
    + text([("Subject", "PREDICATE", " Object "), *ROWS], ";", lineterminator="\r\n"),
    "old Mac line ends": text(ROWS, lineterminator="\r"),
    "all quoted": text([HEADER, *ROWS], quoting=csv.QUOTE_ALL),
    "other order": text([("Source", "Target", "Type", "Weight"), *((h, t, r, 1) for h, r, t in ROWS)]),
    "blank rows and spaces": text([HEADER, (), ("", "", ""), *((f" {h}", f"{r}  ", f"{t}\u00a0") for h, r, t in ROWS)]),
    "an index": pd.DataFrame(ROWS, columns=HEADER).to_csv(),
    "an index and no header": pd.DataFrame(ROWS).to_csv(header=False),
    "unnamed columns": pd.DataFrame(ROWS).to_csv(),
    "a trailing separator": text([(*row, "") for row in (HEADER, *ROWS)]),
    "joined files": text([HEADER, *ROWS[:2], HEADER, *ROWS[2:]]),
    "Windows-1252": text([HEADER, *ROWS]).encode("cp1252"),
    "UTF-16": text(ROWS, "\t").encode("utf-16"),
    "decomposed accents": text(ROWS).replace("ü", "u\u0308"),
}


@pytest.mark.parametrize("way", SAVED)
def test_a_file_as_people_save_it_reads_like_a_clean_one(read, way):
    found = read(SAVED[way])
    assert (triples(found), found.skipped) == (sorted(ROWS), ())


def test_every_container_gives_the_same_graph(read, tmp_path):
    frame, plain = pd.DataFrame(ROWS, columns=["from", "label", "to"]), text(ROWS).encode()
    frame.to_parquet(tmp_path / "a.parquet")
    frame.to_excel(tmp_path / "a.xlsx", startrow=2)
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        for name, content in {
            "../x/g.csv": b"no",
            "x/g.csv": plain,
            "README.md": b"Hello",
            "__MACOSX/._g.csv": b"\0",
        }.items():
            archive.writestr(name, content)
    found = [
        *(kgqa.inspect(tmp_path / f"a.{ending}") for ending in ("parquet", "xlsx", "zip")),
        kgqa.inspect(frame),
        kgqa.inspect(pd.DataFrame(ROWS)),
        read(gzip.compress(plain), "a.csv.gz"),
        read(lzma.compress(plain), "a.txt.xz"),
        read(frame.to_json(orient="records", lines=True), "a.jsonl"),
        read(frame.to_json(orient="records"), "a.json"),
        read("\n".join(map(json.dumps, ROWS)), "a.ndjson"),
    ]
    assert [triples(own) for own in found] == [sorted(ROWS)] * len(found)


def test_a_spreadsheets_numbers_and_dates_read_as_they_are_shown(tmp_path):
    book = openpyxl.Workbook()
    for row in [HEADER, (7, "year", 1984.0), ("Bond", "born", datetime.datetime(1920, 11, 11))]:
        book.active.append(row)
    book.active["A2"].number_format = "000"
    book.create_sheet("Notes").append(["Made in May"])
    book.save(tmp_path / "a.xlsx")
    found = kgqa.inspect(tmp_path / "a.xlsx")
    assert triples(found) == [("007", "year", "1984"), ("Bond", "born", "1920-11-11")]
    assert "sheet Notes" in found.notes[0]


NAMES = st.text("abZé0 ,;|\"'", min_size=1, max_size=8).map(lambda name: f"n{' '.join(name.split())}n")


@given(
    st.lists(st.tuples(NAMES, st.sampled_from(["likes", "has part"]), NAMES), min_size=1, max_size=12),
    st.sampled_from(",;\t|"),
    st.randoms(),
)
def test_any_names_survive_any_separator_and_any_row_order(tmp_path_factory, rows, delimiter, rng):
    path, graphs = tmp_path_factory.getbasetemp() / "any.csv", []
    for own in (rows, rng.sample(rows, len(rows))):
        path.write_text(text([HEADER, *own], delimiter), encoding="utf-8")
        found = kgqa.inspect(path)
        assert triples(found) == sorted(set(rows))
        graphs.append((found.graph.fingerprint, found.graph.entities))
    assert graphs[0] == graphs[1]


def test_every_skipped_row_is_listed_with_its_line_and_reason(tmp_path, capsys):
    long = "A very long story of how it all began, and of what became of everyone who was there at the time."
    rows = "My export\nhead,relation,tail\na,r,b\nParis, Texas,in,USA\nc,r,\n" + text(
        [("a", "about", long), ("d", "r", "e")]
    )
    (tmp_path / "g.csv").write_text(rows)
    assert main(["inspect", str(tmp_path / "g.csv"), "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert [found[count] for count in ("entities", "relations", "triples", "skipped")] == [4, 1, 2, 4]
    reasons = {row["line"]: row["reason"] for row in found["skipped_rows"]}
    for line, word in {1: "above the header", 4: "quotation marks", 5: "tail is missing", 6: "description"}.items():
        assert word in reasons[line]
    assert main(["inspect", str(tmp_path / "g.csv")]) == 0
    assert "g.csv, line 4: Paris | Texas | in | USA" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("head,relation,tail\n", "No triples"),
        ("just some words\n", "No triples"),
        ("a,r,c,d\ne,r,g,h\n", "line 1: there is no header.*its 4 columns.*--columns"),
        ("Ilka,Sales,Norwick\nTam,Legal,Eastmere\nOda,Sales,Lowby\n", "line 1: there is no header"),
        ("a,b,knows\nb,c,knows\nc,d,knows\nd,a,knows\n", "looks like the relations.*--columns 1,3,2"),
        ('a,r,b\nc,r,"d\ne,r,f\n', "line 2: a cell runs on"),
        (bytes(range(256)), "not a text file"),
    ],
)
def test_what_is_ambiguous_or_broken_is_named(read, content, message):
    with pytest.raises(kgqa.KgqaError, match=message):
        read(content)


def test_columns_can_be_given(read):
    content = "who,when,whom,how\nAda,1833,Charles,met\n"
    assert triples(read(content, columns="WHO,how,whom")) == [("Ada", "met", "Charles")]
    assert triples(read(content, "wrote to.csv", ["who", "whom"])) == [("Ada", "wrote to", "Charles")]
    assert triples(read("id,name,city\n1,Ada,Lowby\n", columns="2,3")) == [("Ada", "graph", "Lowby")]
    assert triples(read("a,b,r\n", columns="1,3,2")) == [("a", "r", "b")]
    with pytest.raises(kgqa.KgqaError, match="has no columns who, why, whom"):
        read(content, columns="who,why,whom")


@pytest.mark.parametrize(
    ("nodes", "edges"),
    [
        ("~id,~label,name:string,born:int\n", "~id,~from,~to,~label\n9,1,3,DIRECTED\n10,2,3,WROTE\n11,1,99,WROTE\n"),
        (":ID(A),:LABEL,name,born:int\n", ":START_ID(A),:END_ID(A),:TYPE\n1,3,DIRECTED\n2,3,WROTE\n1,99,WROTE\n"),
    ],
)
def test_property_graphs_get_names_and_keep_namesakes_apart(tmp_path, nodes, edges):
    (tmp_path / "nodes.csv").write_text(nodes + "1,Person,Alex Doe,1984\n2,Person,Alex Doe,\n3,Film,1984,\n")
    (tmp_path / "edges.csv").write_text(edges)
    found = kgqa.inspect([tmp_path / "edges.csv", tmp_path / "nodes.csv"])
    assert triples(found) == [
        ("Alex Doe (1)", "DIRECTED", "1984"),
        ("Alex Doe (1)", "born", "1984"),
        ("Alex Doe (2)", "WROTE", "1984"),
    ]
    assert found.graph.entities[found.graph.ids["Alex Doe (2)"]].aliases == ("Alex Doe",)
    assert [(row.line, "points at no node" in row.reason) for row in found.skipped] == [(4, True)]


def test_a_bomb_and_a_graph_past_the_limits_are_refused(read, tmp_path, monkeypatch):
    bomb = b"a,r,b\n" * (limits.ANY_RATIO // 3)
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("sheet.xml", bomb)
    for name, content in {
        "g.csv.gz": gzip.compress(bomb),
        "g.zip": packed.getvalue(),
        "g.xlsx": packed.getvalue(),
    }.items():
        with pytest.raises(kgqa.KgqaError, match="expands to more than"):
            read(content, name)
    with pytest.raises(kgqa.KgqaError, match="cannot be unpacked"):
        read(gzip.compress(text(ROWS).encode())[:-20], "cut.csv.gz")
    with pytest.raises(kgqa.KgqaError, match=r"line 1: .*characters"):
        read("a" * 2 * limits.MAX_LINE)
    monkeypatch.setattr(limits, "MAX_RELATIONS", 3)
    with pytest.raises(kgqa.KgqaError, match="more than 3 relations"):
        read(text(ROWS))


@pytest.mark.parametrize(
    "content",
    [
        "Paris,capital,France\nIlka,employer,Brindle\n",
        "Paris,Capital Of,France\nIlka,Works At,Brindle\n",
        "cat,eats,fish\ndog,chases,postman\n",
        "Q1,P31,Q5\nQ2,P17,Q9\n",
        "1,4,2\n3,5,4\n",
    ],
)
def test_triples_without_a_header_are_known_even_if_nothing_repeats(read, content):
    assert triples(read(content)) == sorted(tuple(line.split(",")) for line in content.splitlines())


def test_a_relation_of_numbers_gets_values_but_numbered_nodes_stay_things(read):
    found = read("Ilka,salary,1200.50\nTam,salary,900\nIlka,born,3 May 1971\nIlka,wrote,1984\n1984,genre,fiction\n")
    assert [(node.type, node.number, node.name) for node in nodes(found, "salary")] == [
        ("number", 1200.5, "1200.50"),
        ("number", 900, "900"),
    ]
    assert [node.type for node in nodes(found, "born") + nodes(found, "wrote")] == ["date", "thing"]
    assert {node.type for node in nodes(read("# who follows whom\n1 2\n2  3\n", "follows.txt"), "follows")} == {"thing"}


def test_other_columns_are_values_on_the_edges(read):
    graph = read("source,target,since\nIlka,Tam,2019\n", "knows.csv").graph
    assert graph.relations == ("knows",)
    assert graph.names[graph.edge_values[0].columns["since"][0]] == "2019"


def test_beside_a_node_table_a_tail_may_be_an_id_a_name_or_a_value(read_folder):
    found = read_folder(
        nodes="id,name\n1,Ilka\n2,Tam\n",
        edges="source,relation,target\n1,knows,2\n1,age,2\n2,age,45\n2,age,46\n1,lives in,Lowby\n2,likes,Ilka\n",
    )
    assert (tails(found, "knows"), tails(found, "likes")) == ({"Ilka": "Tam"}, {"Tam": "Ilka"})
    assert (tails(found, "age")["Ilka"], tails(found, "lives in"), found.skipped) == ("2", {"Ilka": "Lowby"}, ())


def test_a_very_long_cell_is_listed_and_the_rest_is_read(read):
    found = read(f'head,relation,tail\na,r,b\nc,r,"{"x" * 140_000}"\nd,r\n')
    assert (triples(found), [row.line for row in found.skipped]) == ([("a", "r", "b")], [4, 3])
