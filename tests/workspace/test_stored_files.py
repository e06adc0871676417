"""Damage to any file of a workspace is found."""

import json
import random
import shutil
from contextlib import suppress

import pytest

from kgqa.errors import KgqaError
from kgqa.workspace.checkpoint import TABLES, read_manifest, read_weights, write_manifest
from kgqa.workspace.corrections_file import CORRECTIONS
from kgqa.workspace.results_file import read_results, write_results
from kgqa.workspace.sources_file import SOURCES
from kgqa.workspace.stored_files import verify_files, written_files
from kgqa.workspace.workspace_data import WorkspaceData


def read_everything(folder):
    manifest = read_manifest(folder)
    data = WorkspaceData(folder, manifest, read_weights(folder, manifest, TABLES))
    for variant in manifest.variants:
        read_weights(folder, manifest, variant)
    verify_files(folder, "reader")  # a fine-tuned one, if training made any
    return manifest, data.graph.entities, [data.questions(split) for split in data.splits], read_results(folder)


@pytest.fixture
def current(zoo, tmp_path):
    return shutil.copytree(zoo.folder, tmp_path / "zoo")


def test_the_manifest_lists_every_file_that_training_wrote(current):
    listed = {current / name for name in written_files(current)}
    found = {path for path in current.rglob("*") if path.is_file() and CORRECTIONS not in path.name}
    assert found == {*listed, current / SOURCES}  # that one stays private


def test_a_flipped_bit_or_a_missing_file_is_found_and_named(current):
    rng, whole = random.Random(0), read_everything(current)
    for name in written_files(current):
        content = (current / name).read_bytes()
        for place in rng.sample(range(len(content)), 300 if name.name == "workspace.json" else 3):
            flipped = bytes([content[place] ^ 1 << rng.randrange(8)])
            (current / name).write_bytes(content[:place] + flipped + content[place + 1 :])
            with pytest.raises(KgqaError, match=f"{name} is damaged or missing.*kgqa train|Upgrade kgqa"):
                read_everything(current)
        (current / name).unlink()
        with pytest.raises(KgqaError, match=f"{name} is damaged or missing"):
            read_everything(current)
        (current / name).write_bytes(content)
    assert read_everything(current) == whole


def test_converted_line_endings_are_no_damage(current):
    whole = read_everything(current)
    for path in current.glob("*.json"):
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert read_everything(current) == whole


def test_a_manifest_may_be_edited_once_its_checksum_is_null(current):
    stored = json.loads((path := current / "workspace.json").read_bytes()) | {"description": "Mine"}
    path.write_text(json.dumps(stored))
    with pytest.raises(KgqaError, match='set its "checksum" to null'):
        read_manifest(current)
    path.write_text(json.dumps(stored | {"checksum": None}))
    assert read_manifest(current).description == "Mine"


def test_rewriting_the_manifest_keeps_new_results_and_hides_no_damage(current):
    manifest, results = read_manifest(current), {"full": read_results(current)["full"] | {"hits@1": 0.5}}
    write_results(current, results)
    shutil.copy(current / "dev.jsonl.gz", current / "test.jsonl.gz")
    write_manifest(current, manifest)
    assert read_results(current) == results
    with pytest.raises(KgqaError, match=r"test\.jsonl\.gz is damaged"):
        read_everything(current)


def test_every_truncation_of_a_workspace_without_checksums_is_found(old_workspace):
    for name in written_files(old_workspace):
        content = (old_workspace / name).read_bytes()
        line_ends = [i + 1 for i, byte in enumerate(content[:-2]) if byte == 10 and name.suffix == ".tsv"]
        for kept in (0, 1, len(content) // 2, len(content) - 2, *line_ends):
            (old_workspace / name).write_bytes(content[:kept])
            with pytest.raises(KgqaError):
                read_everything(old_workspace)
        (old_workspace / name).write_bytes(content)


def test_a_flipped_bit_in_questions_without_a_checksum_is_found_or_harmless(old_workspace):
    manifest, path = read_manifest(old_workspace), old_workspace / "test.jsonl.gz"
    data = WorkspaceData(old_workspace, manifest, read_weights(old_workspace, manifest, TABLES))
    questions, content = data.questions("test"), path.read_bytes()
    for place, byte in enumerate(content):
        path.write_bytes(content[:place] + bytes([byte ^ 1 << place % 8]) + content[place + 1 :])
        with suppress(KgqaError):
            assert data.questions("test") == questions


def test_a_misspelt_key_is_found_without_a_checksum(old_workspace):
    (path := old_workspace / "workspace.json").write_text(path.read_text().replace('"alpha"', '"alphc"'))
    with pytest.raises(KgqaError, match=r"damaged or missing \(variants\.full\.alphc"):
        read_manifest(old_workspace)
