"""Damaged files give a graph or a message, and never a traceback.

`KGQA_FUZZ_ROUNDS=2000 pytest tests/formats/test_fuzz.py` searches for longer.
"""

import gzip
import io
import json
import os
import random
import sqlite3
import zipfile
from contextlib import closing, suppress

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from openpyxl import Workbook

import kgqa
from kgqa.formats.question_files import read_questions, read_texts
from tests.formats.exports.reading import SAMPLES

ROUNDS = int(os.environ.get("KGQA_FUZZ_ROUNDS", 12))
TOKENS = [
    *(bytes([byte]) for byte in b"\"',;\t|\n\r\\:[]{}<>()&#@-. \0\xff"),
    *(b"null", b"true", b"[]", b"{}", b'""', b"-1", b"1e999", b"NaN", b"9" * 5_000, b"0000-00-00", b"31/02/2024"),
    *(b"\\ud800", "\ufffe\u202e²٣ß".encode(), b":ID", b":LABEL", b"name", b"x" * 300),
]
JSON_VALUES = [
    None,
    True,
    0,
    -1,
    1.5,
    10**30,
    "",
    " ",
    "\ud800",
    "\0",
    [],
    {},
    [[]],
    [None],
    [{}],
    {"id": []},
    "x" * 300,
]
STAFF = [
    ["id", "name", "manager", "start", "salary", "skills", "active"],
    ["1", "Ilka Voss", "", "2021-03-14", "$1,200.50", "welding; rowing", "yes"],
    ["2", "Tam Orrel", "Ilka Voss", "2023-11-30", "$900", "rowing", "no"],
    ["3", "Oda Fenn", "Ilka Voss", "n/a", "$1,050", "", "yes"],
]
ASKED = [
    ["question", "answers", "hops", "choices"],
    ["Who rows?", "['Ilka', 'Tam']", "1.0", ""],
    ["Who?", "a", "", "a|b"],
]


def delimited(rows, separator="\t"):
    return "\n".join(
        separator.join(f'"{cell}"' if separator in cell else cell for cell in row) for row in rows
    ).encode()


def records(rows):
    return [dict(zip(rows[0], row, strict=True)) for row in rows[1:]]


def workbook(rows):
    book, saved = Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(saved)
    return saved.getvalue()


def parquet(rows):
    pq.write_table(pa.Table.from_pylist(records(rows)), saved := io.BytesIO(), compression="none")
    return saved.getvalue()


def database(rows):
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.execute("PRAGMA page_size = 512")
        connection.execute(f"CREATE TABLE staff ({', '.join(rows[0])})")
        connection.executemany(f"INSERT INTO staff VALUES ({', '.join('?' * len(rows[0]))})", rows[1:])
        connection.commit()
        return connection.serialize()


GRAPHS = {
    path.name: {file.name: file.read_bytes() for file in sorted(path.iterdir() if path.is_dir() else [path])}
    for path in sorted(SAMPLES.iterdir())
} | {
    name: {name: content}
    for name, content in {
        "staff.csv": delimited(STAFF, ","),
        "staff.json": json.dumps(records(STAFF)).encode(),
        "staff.xlsx": workbook(STAFF),
        "staff.parquet": parquet(STAFF),
        "staff.sqlite": database(STAFF),
        "triples.tsv.gz": gzip.compress(b"Ilka\tknows\tTam\nTam\tborn\t1980\n", mtime=0),
        "triples.txt": b"Ilka|knows|Tam\nTam|born|1980\nOda|knows|Tam\n",
        "g.jsonld": b'{"@context": {"@vocab": "a:"}, "@id": "a:x", "name": "Ilka", "knows": [{"age": 3}]}',
        "g.cyjs": b'{"elements": [{"data": {"id": "a"}}, {"data": {"source": "a", "target": "b"}}]}',
    }.items()
}
QUESTIONS = {
    "q.csv": delimited(ASKED, ","),
    "q.txt": b"Who rows?\tIlka|Tam\nWho welds?\t\n",
    "q.json": json.dumps([{"question": "Who?", "answers": [{"text": "a"}], "choices": ["a", "b"], "hops": 1}]).encode(),
    "q.xlsx": workbook(ASKED),
}


def damaged(name, content, rng):
    """Return the content with a few changes, made at the level of bytes, of a workbook's XML, or of JSON's values."""
    if name.endswith(".xlsx") and rng.random() < 0.8:
        with zipfile.ZipFile(io.BytesIO(content)) as book, zipfile.ZipFile(saved := io.BytesIO(), "w") as copy:
            for member in book.namelist():
                copy.writestr(
                    member, damaged(member, book.read(member), rng) if "sheet1" in member else book.read(member)
                )
        return saved.getvalue()
    if rng.random() < 0.6:
        with suppress(ValueError):
            return json.dumps(with_other_value(json.loads(content), rng)).encode()
    data = bytearray(content)
    for _ in range(rng.randint(1, 3)):
        start = rng.randrange(len(data) + 1)
        end = start + rng.choice([0, 0, 1, 4, 20, len(data)])
        data[start:end] = rng.choice([b"", data[start:end] * 2, rng.choice(TOKENS), rng.choice(TOKENS)])
    return bytes(data)


def with_other_value(value, rng):
    if not value or not isinstance(value, dict | list) or rng.random() < 0.1:
        return rng.choice(JSON_VALUES)
    key = rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
    value[key] = with_other_value(value[key], rng)
    return value


@pytest.mark.parametrize("name", GRAPHS)
def test_damaged_graph_files(tmp_path, name):
    files = GRAPHS[name]
    for seed in range(ROUNDS):
        chosen = (rng := random.Random(f"{name} {seed}")).choice(list(files))
        for file, content in files.items():
            (tmp_path / file).write_bytes(damaged(file, content, rng) if file == chosen else content)
        try:
            found = kgqa.inspect([tmp_path / file for file in files])
        except kgqa.KgqaError as error:
            assert len(str(error)) < 1_000
        else:
            assert len(set(found.graph.names)) == len(found.graph.names) and all(found.graph.names)
            assert json.dumps(found.to_dict()) and str(found).encode()


@pytest.mark.parametrize("name", QUESTIONS)
def test_damaged_question_files(tmp_path, name):
    for seed in range(5 * ROUNDS):
        (tmp_path / name).write_bytes(damaged(name, QUESTIONS[name], random.Random(f"{name} {seed}")))
        with suppress(kgqa.KgqaError):
            assert all(isinstance(text, str) for text, _ in read_texts(str(tmp_path / name)))
        with suppress(kgqa.KgqaError):
            for question in read_questions(str(tmp_path / name)):
                assert all(question.answers) and " ".join([question.text, *question.answers]).encode()
