"""What earlier versions stored opens whole and answers as it did. `old_formats/README.md` says how it was made."""

import json
import shutil
from pathlib import Path

import pytest

import kgqa
from kgqa.evaluation.analysis.notes import Notes
from kgqa.formats.graph_folder import BUILT_IN
from kgqa.workspace.checkpoint import read_manifest, write_manifest
from kgqa.workspace.results_file import read_results

STORED = Path(__file__).parent / "old_formats"


def assert_answers_as_before(workspace, version):
    for question, before in json.loads((STORED / f"format-{version}.json").read_bytes()).items():
        now = workspace.ask(question)
        assert (now.status, list(now.answers)) == (before["status"], before["answers"]), question
        scores = {candidate.name: candidate.score for candidate in now.candidates[:3]}
        assert scores == pytest.approx(before["scores"], abs=1e-3), question


@pytest.mark.parametrize("version", [1, 2, 3, 4])
def test_a_workspace_opens_whole_and_answers_as_before(version):
    workspace = kgqa.load(STORED / f"format-{version}")
    assert workspace.manifest.format_version == version
    assert_answers_as_before(workspace, version)
    answerable = [question for question in workspace.questions("test") if question.answers]
    assert read_results(workspace.folder)["full"]["questions"] == len(answerable) > 0


def test_rewriting_the_manifest_adds_checksums_and_changes_no_answer(old_workspace):
    write_manifest(old_workspace, read_manifest(old_workspace))
    assert_answers_as_before(kgqa.load(old_workspace), 3)
    (path := old_workspace / "graph/entities.tsv").write_bytes(path.read_bytes().replace(b"okonde", b"okondd"))
    with pytest.raises(kgqa.KgqaError, match=r"entities\.tsv is damaged"):
        kgqa.load(old_workspace)


def test_a_workspace_on_an_earlier_edition_of_a_built_in_graph_finds_it(old_workspace, tmp_path, monkeypatch):
    built_in = shutil.copytree(old_workspace / "graph", tmp_path / "built-in")
    (path := built_in / "triples.tsv").write_bytes(path.read_bytes() + b"Salt Road\tgenre\thorror\t1\n")
    shutil.move(old_workspace / "graph", built_in / "earlier/first")
    (path := old_workspace / "workspace.json").write_text(path.read_text().replace('"graph": "graph"', '"graph": "b"'))
    monkeypatch.setitem(BUILT_IN, "b", built_in)
    assert kgqa.load(old_workspace).graph.fingerprint == read_manifest(old_workspace).fingerprint


def test_notes_of_format_1_are_all_there_and_can_be_added_to(tmp_path):
    notes = Notes(shutil.copy(STORED / "notes-1.sqlite", tmp_path))
    first = notes.get("format-3", "what is the author of salt road")
    assert (first.tags, first.text) == (("checked", "easy"), "Right.\nSo is «Café Nocturne».")
    notes.put("atlas", "capital of Peru", tags=["new"])
    assert [(note.workspace, note.tags) for note in notes.all()] == [("format-3", first.tags), ("atlas", ("new",))]
    assert notes.get("atlas", "capital of Peru").text == "No tags here."
