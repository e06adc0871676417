"""The file in which corrections are kept."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from kgqa.errors import KgqaError
from kgqa.paths import CHECKPOINTS
from kgqa.training.destination import DRAFT, Destination
from kgqa.workspace.corrections_file import (
    CORRECTIONS,
    CorrectionsFile,
    StoredCorrection,
    corrections_of_files,
    corrections_of_workspace,
)
from kgqa.workspace.management import delete_workspace, rename_workspace

ADD_MANY = """
import sys
from pathlib import Path
from kgqa.workspace.corrections_file import CorrectionsFile, StoredCorrection

for _ in range(25):
    CorrectionsFile(Path(sys.argv[1])).change(
        lambda content: content.holding([*content.corrections, StoredCorrection(number=content.next_number)])
    )
"""


def add(path, question):
    def with_one_more(content):
        return content.holding([*content.corrections, StoredCorrection(number=content.next_number, question=question)])

    return CorrectionsFile(path).change(with_one_more)


def questions(path):
    return [each.question for each in CorrectionsFile(path).read().corrections]


def test_two_processes_lose_none_of_each_others_corrections(tmp_path):
    processes = [subprocess.Popen([sys.executable, "-c", ADD_MANY, tmp_path / CORRECTIONS]) for _ in range(2)]
    assert [process.wait() for process in processes] == [0, 0]
    assert [each.number for each in CorrectionsFile(tmp_path / CORRECTIONS).read().corrections] == [*range(1, 51)]


def test_a_write_that_fails_halfway_leaves_the_earlier_corrections(tmp_path, monkeypatch):
    add(path := tmp_path / CORRECTIONS, "Où est «Noël»?")

    def disk_full(self, content):
        self.write_text("{")
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", disk_full)
    with pytest.raises(KgqaError, match="No space left"):
        add(path, "another")
    assert questions(path) == ["Où est «Noël»?"]
    assert "«Noël»" in path.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "are damaged"),
        ("[]", "are damaged"),
        ('{"corrections": [{"number": 1, "qestion": "x"}]}', "corrections.0.qestion"),
        ('{"corrections": [{"number": 1}, {"number": 1}]}', "same number"),
        ('{"version": 2, "lessons": []}', "Upgrade kgqa"),
    ],
)
def test_a_file_that_cannot_be_read_is_named_and_never_overwritten(tmp_path, content, message):
    (path := tmp_path / CORRECTIONS).write_text(content)
    with pytest.raises(KgqaError, match=message):
        add(path, "x")
    assert path.read_text() == content


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_that_an_editor_saved_is_read(tmp_path, encoding):
    (path := tmp_path / CORRECTIONS).write_text(json.dumps({"corrections": [{"number": 7, "question": "é"}]}), encoding)
    assert add(path, "x").corrections[-1].number == 8
    assert questions(path) == ["é", "x"]


def test_shipped_workspaces_and_bare_files_keep_theirs_in_the_users_folder(tmp_path, monkeypatch):
    monkeypatch.setattr("kgqa.workspace.corrections_file.user_data_path", lambda _: tmp_path)
    places = [corrections_of_workspace(CHECKPOINTS / name) for name in ("atlas", "atlas-half")]
    places += map(corrections_of_files, (["/a/x.csv"], ["/b/x.csv"], ["/a/x.csv", "/a/y.csv"]))
    assert len(set(places)) == 5
    assert all(tmp_path in place.parents for place in places)
    assert corrections_of_files(["/a/y.csv", "/a/x.csv"]) == places[-1]


def test_they_survive_retraining_and_renaming_and_go_with_the_workspace(old_workspace):
    add(old_workspace / CORRECTIONS, "kept")
    (destination := Destination(old_workspace, force=True)).claim("key")
    shutil.copytree(Path(__file__).parent / "old_formats/format-4", destination.work / DRAFT, dirs_exist_ok=True)
    destination.publish()
    renamed = rename_workspace(old_workspace, "books")
    assert questions(renamed / CORRECTIONS) == ["kept"]
    assert delete_workspace(renamed) == []
