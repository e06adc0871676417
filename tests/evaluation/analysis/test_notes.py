import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from kgqa import KgqaError
from kgqa.evaluation.analysis.notes import NoteConflictError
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


def test_a_writer_replaces_only_a_version_that_it_has_seen(tmp_path):
    notes, empty = Notes(tmp_path / "n"), ("", "")
    notes.put("w", "q", "a, b", "first", replaces=[empty])
    with pytest.raises(NoteConflictError):
        notes.put("w", "q", "", "from a stale tab", replaces=[empty])
    notes.put("w", "q", "a,b", "first", replaces=[empty])  # the same note again is no conflict
    notes.put("w", "q", "a", "second", replaces=[empty, ("a , b", "first")])
    assert notes.get("w", "q").text == "second"


def test_notes_are_searched_and_follow_a_renamed_workspace(tmp_path):
    notes = Notes(tmp_path / "n")
    notes.put("old", "capital of Peru", "Bad Gold", "see the map")
    notes.put("old", "capital of Chile", text="fine")
    notes.rename_workspace("old", "new")
    assert [note.question for note in notes.all("new", "gold MAP peru")] == ["capital of Peru"]
    assert (len(notes.all("new")), notes.all("old")) == (2, [])


def test_the_notes_that_release_0_4_0_wrote_open_whole(tmp_path):
    notes = Notes(shutil.copy(Path(__file__).with_name("notes-0.4.0.sqlite"), tmp_path))
    before = notes.path.read_bytes()
    assert notes.get("atlas", "what is the capital of Peru")[2:4] == (
        ("bad gold", "São Tomé"),
        "Two lines,\nand “quotes”.",
    )
    assert notes.get("metaqa", "Who directed M?").tags == ("only-tags",)
    assert len(notes.all()) == 3 and notes.path.read_bytes() == before
    notes.put("atlas", "Straße in Köln", tags="new")
    assert [note[2:4] for note in notes.all(search="köln")] == [(("new",), "no tags")]
