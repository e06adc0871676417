import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from kgqa import KgqaError
from kgqa.workbench import Notes

HOSTILE = "'); DROP TABLE notes; --"


def test_a_note_follows_its_question_and_keeps_what_is_not_changed(tmp_path):
    notes = Notes(tmp_path / "deep" / "notes.sqlite")
    assert notes.all() == [] and not notes.path.exists()
    notes.put("atlas", "Capital of [Peru]", ["a, b", "a"], HOSTILE)
    notes.put("atlas", "capital of peru?", tags=["=c"])
    assert Notes(notes.path).get("atlas", "CAPITAL of Peru")[2:4] == (("=c",), HOSTILE)
    assert notes.get("metaqa", "capital of peru") is None and '"\'=c"' in notes.csv()
    with pytest.raises(KgqaError, match="at most"):
        notes.put("atlas", "capital of peru", text="x" * 10_001)
    notes.put("atlas", "capital of peru", [], " ")
    assert notes.all() == []


def test_writers_at_once_lose_nothing(tmp_path):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda i: Notes(tmp_path / "n").put("w", f"q{i}", text="t"), range(20)))
    assert len(Notes(tmp_path / "n").all("w")) == 20


@pytest.mark.parametrize(
    ("order", "message"),
    [
        ("PRAGMA user_version = 2", "Upgrade kgqa"),
        ("PRAGMA application_id = 7", "not a file of kgqa"),
        (None, "cannot be used"),
    ],
)
def test_a_later_foreign_or_damaged_file_is_left_alone(tmp_path, order, message):
    notes = Notes(tmp_path / "n")
    notes.put("w", "q", text="t")
    if order:
        with closing(sqlite3.connect(notes.path)) as store:
            store.execute(order)
    else:
        notes.path.write_bytes(b"not a database, and long enough to be read as one" * 9)
    before = notes.path.read_bytes()
    with pytest.raises(KgqaError, match=message):
        notes.put("w", "q", text="other")
    assert notes.path.read_bytes() == before
