"""A run touches only the files that kgqa wrote, in its folder and in its work folder."""

import json
import resource
import shutil
import signal

import pytest
import torch

from kgqa.errors import KgqaError
from kgqa.training.destination import DRAFT, Destination, discard_progress
from kgqa.training.work_folder import WorkFolder
from kgqa.workspace.stored_files import record_files, verify_files

OLD_MARKER = json.dumps([{"name": "out", "encoder_revision": "1", "contrast_steps": 50}, "digest"])


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content)


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def drafted(out, force=True):
    """A claimed destination whose draft is ready to be published."""
    destination = Destination(out, force)
    destination.claim("key")
    manifest = {"format_version": 4, "fingerprint": "", "encoder_revision": "", "graph": "graph", "checksum": None}
    files = {"workspace.json": json.dumps(manifest | {"sha256": {"full": ""}}), "full.safetensors": "new"}
    write(draft := destination.work / DRAFT, files | {"graph/nodes.parquet": "new"})
    record_files(draft, [draft / "graph/nodes.parquet"])
    return destination


@pytest.mark.parametrize("manifest", ['{"folders": []}', '{"format_version": 3, "name": "x"}', "[]", "not JSON"])
def test_another_tools_workspace_json_makes_no_workspace(tmp_path, manifest):
    write(tmp_path, {"workspace.json": manifest, "graph/triples.tsv": "a\tb\tc"})
    with pytest.raises(KgqaError, match="not a workspace"):
        Destination(tmp_path, force=True)


def test_replacing_keeps_the_users_files_empty_folders_and_links(old_workspace, tmp_path):
    mine = {"mine.txt": "mine", "graph/notes.txt": "mine", "bsem.safetensors": "not listed in the manifest"}
    write(old_workspace, mine)
    (old_workspace / ".git/refs").mkdir(parents=True)
    (old_workspace / "link").symlink_to(old_workspace / ".git")
    drafted(old_workspace).publish()
    assert contents(old_workspace).keys() == {*mine, "workspace.json", "full.safetensors", "graph/nodes.parquet"}
    assert (old_workspace / "link/refs").is_dir() and (old_workspace / "link").is_symlink()
    assert list(tmp_path.iterdir()) == [old_workspace]


def test_a_users_file_with_the_name_of_a_new_one_stops_the_replacement(old_workspace):
    write(old_workspace, {"graph/nodes.parquet": "mine"})
    before = contents(old_workspace)
    with pytest.raises(KgqaError, match="kgqa did not write"):
        drafted(old_workspace).publish()
    assert contents(old_workspace) == before


def test_a_replacement_that_is_cut_short_is_noticed_and_can_be_completed(old_workspace, monkeypatch):
    def move_only_the_manifest(source, target):
        if source.name != "workspace.json":
            raise KeyboardInterrupt
        source.replace(target)

    first = drafted(old_workspace)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(shutil, "move", move_only_the_manifest)
        first.publish()
    first.close()
    with pytest.raises(KgqaError, match="damaged or missing"):
        verify_files(old_workspace, "graph/")
    drafted(old_workspace).publish()
    assert verify_files(old_workspace, "graph/")


def test_a_workspace_that_appeared_meanwhile_is_not_overwritten(old_workspace, tmp_path):
    late = drafted(tmp_path / "out", force=False)
    old_workspace.rename(tmp_path / "out")
    with pytest.raises(KgqaError, match="--force"):
        late.publish()


@pytest.mark.parametrize("recipe", ['{"cake": true}', "[1, 2]", ""])
def test_a_users_folder_with_the_work_folders_name_is_left_alone(tmp_path, recipe):
    write(tmp_path / "out.work", {"recipe.json": recipe, "full.safetensors": "mine"})
    with pytest.raises(KgqaError, match="holds other files"):
        Destination(tmp_path / "out", force=True)
    discard_progress(tmp_path / "out")
    assert len(contents(tmp_path)) == 2


def test_two_runs_never_share_a_folder_and_only_a_stopped_run_is_discarded(tmp_path):
    first = drafted(tmp_path / "out")
    with pytest.raises(KgqaError, match="Another run"):
        drafted(tmp_path / "out")
    discard_progress(tmp_path / "out")
    assert (first.work / DRAFT / "full.safetensors").exists()
    first.close()
    discard_progress(tmp_path / "out")
    assert not list(tmp_path.iterdir())


def test_a_users_file_in_a_work_folder_outlives_it(tmp_path):
    first = drafted(tmp_path / "out")
    write(first.work, {"log.txt": "mine", "recipe.json": "mine"})
    first.publish()
    drafted(tmp_path / "out").publish()
    assert contents(first.work) == {"log.txt": b"mine", "recipe.json": b"mine", "kgqa-training.json": b""}


def test_a_work_folder_of_version_0_4_is_taken_over_and_its_backup_restored(old_workspace, tmp_path):
    write(tmp_path / "out.work", {"recipe.json": OLD_MARKER, "question-words.txt": "a", "full.safetensors": "old"})
    before = contents(old_workspace)
    old_workspace.rename(tmp_path / "out.work/replaced")
    destination = drafted(tmp_path / "out")
    assert contents(tmp_path / "out") == before
    destination.publish()
    assert not destination.work.exists()


@pytest.mark.parametrize("length", [253, 300])
def test_a_name_that_is_too_long_is_explained(tmp_path, length):
    with pytest.raises(KgqaError, match="too long"):
        drafted(tmp_path / ("x" * length))


def test_a_damaged_stage_counts_as_missing(tmp_path):
    work = WorkFolder(tmp_path)
    work.save("full", {"weight": torch.ones(4)})
    assert work.has("full")
    (path := tmp_path / "full.safetensors").write_bytes(path.read_bytes()[:-1] + b"\0")
    assert not work.has("full")


def test_a_stage_that_does_not_fit_on_the_disk_is_an_os_error_and_leaves_nothing(tmp_path):
    limits, handler = resource.getrlimit(resource.RLIMIT_FSIZE), signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, limits[1]))
    try:
        with pytest.raises(OSError, match="File too large"):
            WorkFolder(tmp_path).save("full", {"weight": torch.ones(4000)})
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)
    assert not list(tmp_path.iterdir())
