"""Workbooks, databases, Parquet, JSON, data frames and folders."""

import datetime
import json
import shutil
import sqlite3
from contextlib import closing

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from kgqa.errors import KgqaError
from kgqa.formats import limits
from kgqa.formats.read_graph import inspect
from tests.formats.facts import said, tails, triples

STAFF = pd.DataFrame(
    {
        "id": [1, 2],
        "name": ["Ilka", "Tam"],
        "boss_id": [None, 1],
        "pay": [1.234, 20],
        "start": [datetime.date(2020, 1, 2), None],
        "active": [True, False],
    }
)
SHOP = """
CREATE TABLE people (n INTEGER PRIMARY KEY, name TEXT, photo BLOB, vip BOOLEAN, p REFERENCES PEOPLE);
CREATE TABLE [my "room"] (building TEXT, number INTEGER, name TEXT, PRIMARY KEY (building, number));
CREATE TABLE talks (title TEXT PRIMARY KEY, b, r, FOREIGN KEY (b, r) REFERENCES [my "room"]);
CREATE VIEW vips AS SELECT name, 'gold' AS level FROM people WHERE vip;
INSERT INTO people VALUES (1, 'Ilka', x'00ff', 1, NULL), (2, 'Tam', NULL, 0, 1);
INSERT INTO [my "room"] VALUES ('A', 1, 'Aula'), ('B', 1, 'Cellar');
INSERT INTO talks VALUES ('Welcome', 'B', 1);
"""


def database(path, script):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)
    return path


def test_every_container_gives_the_same_things(tmp_path):
    STAFF.to_csv(tmp_path / "staff.csv")
    STAFF.to_excel(tmp_path / "staff.xlsx", index=False, startrow=1, startcol=1)
    STAFF.to_parquet(tmp_path / "staff.parquet")
    STAFF.astype({"start": "string"}).to_json(tmp_path / "staff.json", orient="records")
    with closing(sqlite3.connect(tmp_path / "staff.db")) as connection:
        STAFF.to_sql("staff", connection, index=False)
    expected = [
        *[("Ilka", "active", "yes"), ("Ilka", "pay", "1.234"), ("Ilka", "start", "2020-01-02")],
        *[("Tam", "active", "no"), ("Tam", "boss", "Ilka"), ("Tam", "pay", "20")],
    ]
    for given in (STAFF.set_index("id"), {"staff": pa.table(STAFF)}, *tmp_path.iterdir()):
        assert triples(inspect(given)) == expected, given


def test_a_database_is_read_by_its_declared_keys(tmp_path):
    path = database(tmp_path / "shop #1?.data", SHOP)
    found = inspect(path)
    assert (tails(found, "person"), tails(found, "room")) == ({"Tam": "Ilka"}, {"Welcome": "Cellar"})
    assert tails(found, "vip") == {"Ilka": "yes", "Tam": "no"}
    assert "(BLOBs) in the column photo" in said(found)
    assert "left out: vips" in said(found)
    with_view = inspect(path, mapping={"tables": {"vips": {"role": "things"}}})
    assert list(tails(with_view, "level").values()) == ["gold"]
    assert triples(inspect(path, mapping=found.mapping)) == triples(found)


def test_a_database_with_a_log_is_read_whole_and_left_untouched(tmp_path):
    def read_untouched(folder):
        before = {path: path.read_bytes() for path in folder.iterdir() if not path.name.endswith("-shm")}
        files, found = set(folder.iterdir()), inspect(folder)
        assert (set(folder.iterdir()), {path: path.read_bytes() for path in before}) == (files, before)
        return tails(found, "age")

    (live := tmp_path / "live").mkdir()
    with closing(sqlite3.connect(live / "a.db")) as writer:
        writer.executescript("PRAGMA journal_mode=WAL; CREATE TABLE t (name, age); INSERT INTO t VALUES ('Ilka', 54);")
        shutil.copytree(live, tmp_path / "copied", ignore=shutil.ignore_patterns("*-shm"))
        assert read_untouched(live) == read_untouched(tmp_path / "copied") == {"Ilka": "54"}
    assert read_untouched(live) == {"Ilka": "54"}


def test_a_sheet_is_read_as_it_is_shown(tmp_path):
    book = openpyxl.Workbook()
    sheet = book.active
    for row in [("Name", "Site", "Cost", "Secret"), ("Desk", "Leeds", 12.5, "x"), ("Lamp", None, 0.1 + 0.2, "y")]:
        sheet.append(row)
    sheet.merge_cells("B2:B3")
    sheet.column_dimensions["D"].hidden = True
    sheet["C2"].number_format = '"£"#,##0.00'
    book.save(tmp_path / "a.xlsx")
    found = inspect(tmp_path / "a.xlsx")
    assert (tails(found, "Site")["Lamp"], tails(found, "Cost")) == ("Leeds", {"Desk": "£12.50", "Lamp": "0.3"})
    assert (found.graph.relations, "hidden, and are left out: D" in said(found)) == (("Cost", "Site"), True)


def test_nested_values_are_flattened_or_named_as_left_out(read, tmp_path):
    people = [{"name": "Ilka", "home": {"city": "Lowby"}, "tags": ["a", "b"], "pets": [{"name": "Rex", "age": 2}]}]
    pq.write_table(pa.Table.from_pylist([people[0] | {"photo": b"\xff", "vector": [0.5] * 64}]), tmp_path / "a.parquet")
    parquet = inspect(tmp_path / "a.parquet")
    for found in (read(json.dumps({"people": people}), "a.json"), parquet):
        assert [tail for _, _, tail in triples(found)] == ["Lowby", "Rex", "a", "b"]
        assert "without these fields: age" in said(found)
    assert all(text in said(parquet) for text in ("photo holds binary data", "vector holds vectors"))


def test_a_folder_is_read_without_its_other_files(tmp_path):
    for name in ("a/people.csv", "README.txt", "logo.png", "~$lock.xlsx", ".git/b.csv", "out/workspace.json"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("name,age\nIlka,54\n")
    found = inspect(tmp_path)
    assert (triples(found), len(found.notes), "logo.png" in said(found)) == ([("Ilka", "age", "54")], 1, True)


@pytest.mark.parametrize("name", ["a.xlsx", "a.parquet", "a.sqlite", "a.json"])
def test_a_truncated_file_is_refused_by_name(tmp_path, name):
    path = tmp_path / name
    writers = {".xlsx": STAFF.to_excel, ".parquet": STAFF.to_parquet, ".json": STAFF.to_json}
    writers.get(path.suffix, lambda path: database(path, SHOP))(path)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(KgqaError, match=name):
        inspect(path)


@pytest.mark.parametrize("nested", [False, True])
def test_a_small_parquet_file_that_repeats_a_long_text_is_refused_before_it_is_expanded(tmp_path, nested):
    cells = pa.DictionaryArray.from_arrays(pa.repeat(pa.scalar(0, pa.int32()), 5_000), ["x" * 200_000])
    cells = pa.ListArray.from_arrays([0, 5_000], cells) if nested else cells
    pq.write_table(pa.table({"text": cells}), tmp_path / "a.parquet", compression="zstd", store_schema=False)
    usual, pool = pa.default_memory_pool(), pa.proxy_memory_pool(pa.default_memory_pool())
    _POOLS.append(pool)
    pa.set_memory_pool(pool)
    try:
        with pytest.raises(KgqaError, match="expands to more than"):
            inspect(tmp_path / "a.parquet")
    finally:
        pa.set_memory_pool(usual)
    assert pool.max_memory() < 20_000_000


_POOLS = []  # a pool must outlive what was allocated from it


@pytest.mark.parametrize(
    ("limit", "message"),
    [
        ("MAX_TRIPLES", "1 rows"),
        ("MAX_COLUMNS", "1 columns"),
        ("MAX_CELLS", "1 cells"),
        ("MAX_ENTITIES", "1 entities"),
        ("MAX_RELATIONS", "1 relations"),
    ],
)
def test_the_limits_hold_for_every_container(tmp_path, monkeypatch, limit, message):
    STAFF.to_csv(tmp_path / "a.csv")
    STAFF.to_excel(tmp_path / "a.xlsx")
    STAFF.to_parquet(tmp_path / "a.parquet")
    STAFF.to_json(tmp_path / "a.json", orient="records", date_format="iso")
    database(tmp_path / "a.db", SHOP)
    monkeypatch.setattr(limits, limit, 1)
    for given in (STAFF, *tmp_path.iterdir()):
        with pytest.raises(KgqaError, match=f"more than {message}"):
            inspect(given)


def test_a_view_that_never_ends_is_refused(tmp_path, monkeypatch):
    endless = "CREATE VIEW v AS WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c) SELECT n FROM c"
    monkeypatch.setattr("kgqa.formats.tabular.sqlite._MAX_STEPS", 100)
    with pytest.raises(KgqaError, match="does not end"):
        inspect(database(tmp_path / "a.db", endless), mapping={"tables": {"v": {"role": "things"}}})
