import json

import pytest

from kgqa.errors import KgqaError
from kgqa.workspace import management
from kgqa.workspace.checkpoint import read_manifest, write_manifest
from kgqa.workspace.management import delete_workspace, rename_workspace


def test_deleting_removes_the_folder(old_workspace):
    assert delete_workspace(old_workspace) == [] and not old_workspace.exists()


def test_deleting_leaves_what_the_user_put_there(old_workspace):
    (old_workspace / "graph/mine.csv").write_text("mine")
    (old_workspace / "empty").mkdir()
    assert delete_workspace(old_workspace) == [old_workspace / "empty", old_workspace / "graph"]
    assert [path.name for path in (old_workspace / "graph").iterdir()] == ["mine.csv"]


def test_deleting_follows_no_link(old_workspace, tmp_path):
    (tmp_path / "link").symlink_to(old_workspace)
    delete_workspace(tmp_path / "link")
    (old_workspace / "graph").rename(tmp_path / "elsewhere")
    (old_workspace / "graph").symlink_to(tmp_path / "elsewhere")
    assert delete_workspace(old_workspace) == [old_workspace / "graph"]
    assert (tmp_path / "elsewhere/triples.tsv").exists()


@pytest.mark.parametrize("change", [{"fingerprint": None}, {"sha256": {"../mine": ""}}, {"files": {"mine.txt": ""}}])
def test_a_manifest_that_kgqa_did_not_write_deletes_nothing(old_workspace, change):
    (path := old_workspace / "workspace.json").write_text(json.dumps(json.loads(path.read_bytes()) | change))
    with pytest.raises(KgqaError, match="left as it is"):
        delete_workspace(old_workspace)


def test_a_shipped_workspace_is_not_deleted(old_workspace, monkeypatch):
    monkeypatch.setattr(management, "CHECKPOINTS", old_workspace.parent.resolve())
    with pytest.raises(KgqaError, match="shipped"):
        delete_workspace(old_workspace)


@pytest.mark.parametrize("upgraded", [False, True])
def test_renaming_changes_the_folder_and_the_name_but_not_the_format(old_workspace, upgraded):
    if upgraded:
        write_manifest(old_workspace, read_manifest(old_workspace))
    manifest = read_manifest(rename_workspace(old_workspace, "My books"))
    assert (manifest.name, manifest.format_version) == ("My books", 5 if upgraded else 3)
    assert [path.name for path in old_workspace.parent.iterdir()] == ["My books"]


@pytest.mark.parametrize("name", ["taken", "", "..", "a/b", "a\0", "x" * 300])
def test_a_taken_or_impossible_name_changes_nothing(old_workspace, name):
    old_workspace.with_name("taken").mkdir()
    with pytest.raises(KgqaError):
        rename_workspace(old_workspace, name)
    assert read_manifest(old_workspace).name == "format-3"
