"""A stored workspace takes the new rows of its source files, and keeps its corrections."""

import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest

import kgqa
from kgqa.ui.workspace_registry import WorkspaceRegistry
from kgqa.workspace.sources_file import Sources, record_sources

TOOLS = "name,price,colour\nHammer,12,red\nWrench,9,blue\nChisel,7,red\n"
COUNT = "how many are there"


@pytest.fixture
def project(tmp_path):
    """A folder with a table, and a workspace of it that counts the rows."""
    (folder := tmp_path / "project").mkdir()
    (folder / "tools.csv").write_text(TOOLS)
    workspace = kgqa.from_graph(folder / "tools.csv")
    workspace.teach(COUNT, sketch="tool show count(self)", learn_words=False)
    workspace.save(folder / "workspace")
    return folder


def add_row(project, row="Pliers,5,blue"):
    (project / "tools.csv").write_text(f"{(project / 'tools.csv').read_text()}{row}\n")


def count(project):
    return kgqa.load(project / "workspace").ask(COUNT).answers[0]


def test_new_rows_are_taken_and_outlast_the_file(project):
    opened = kgqa.load(project / "workspace")
    add_row(project)
    assert count(project) == "4"
    assert "Open it again" in opened.ask(COUNT).notes[-1]
    (project / "tools.csv").unlink()
    assert count(project) == "4"
    (project / "tools.csv").write_text(TOOLS)
    assert count(project) == "3"


def test_a_running_server_takes_them(project):
    registry = WorkspaceRegistry([project / "workspace"])
    assert registry.open("tools") is registry.open("tools")
    add_row(project)
    assert registry.open("tools").ask(COUNT).answers == ("4",)


def test_a_correction_that_no_longer_fits_is_named_and_kept(project, caplog):
    kgqa.load(project / "workspace").teach("the outlay for Chisel", sketch='tool("Chisel") show price')
    (project / "tools.csv").write_text(TOOLS.replace("Chisel", "Rasp"))
    workspace = kgqa.load(project / "workspace")
    assert ["Chisel" in each.problem for each in workspace.corrections] == [False, True]
    assert "Correction 2, of this question, no longer fits the graph." in workspace.ask("the outlay for Chisel").notes
    assert caplog.text.count("Correction 2, “the outlay for Chisel”, no longer fits") == 1
    (project / "tools.csv").write_text(TOOLS)
    assert kgqa.load(project / "workspace").ask("the outlay for Chisel").answers == ("7",)


@pytest.mark.parametrize("content", ["", "city,people\nOslo,700\nBergen,290\n"])
def test_a_file_that_is_empty_or_holds_other_data_leaves_the_rows_and_a_note(project, content):
    (project / "tools.csv").write_text(content)
    explanation = kgqa.load(project / "workspace").ask(COUNT)
    assert explanation.answers == ("3",)
    assert "could not be read" in explanation.notes[-1]
    assert str(project) not in explanation.to_json()


def test_a_copied_project_follows_its_own_files(project, tmp_path):
    add_row(copy := shutil.copytree(project, tmp_path / "copy"))
    assert (count(project), count(copy)) == ("3", "4")


def test_another_users_record_makes_kgqa_read_no_file(project, tmp_path, monkeypatch, caplog):
    monkeypatch.setattr("kgqa.workspace.sources_file.user_state_path", lambda _: tmp_path / "someone-else")
    add_row(project)
    assert count(project) == "3"
    assert "takes no new rows" in caplog.text


def test_a_space_has_the_corrections_and_the_new_rows_and_no_path(project, tmp_path):
    add_row(project)
    public = kgqa.export_space(tmp_path / "space", [project / "workspace"])
    assert "tools: your 1 correction, with questions and readings." in public
    exported = tmp_path / "space/checkpoints/1-tools"
    assert not any(bytes(project) in path.read_bytes() for path in exported.rglob("*") if path.is_file())
    shutil.rmtree(project)
    assert kgqa.load(exported).ask(COUNT).answers == ("4",)


def test_a_trained_workspace_answers_from_the_new_rows_only(tmp_path):
    folder = shutil.copytree(Path(__file__).parents[1] / "workspace/old_formats/format-4", tmp_path / "books")
    graph = kgqa.load(folder).graph
    rows = [f"{graph.names[h]},{graph.relations[r]},{graph.texts[t]}" for h, r, t, _ in graph.triples.tolist()]
    (source := tmp_path / "books.csv").write_text("\n".join(["head,relation,tail", *rows]))
    record_sources(folder, Sources.of(source, (), None))
    source.write_text("\n".join(["head,relation,tail", *reversed(rows)]))
    assert kgqa.load(folder).ask("What is the author of Salt Road?", graph=False).answers == ("Mira Okonde",)
    rows = [row for row in rows if not row.startswith(("Salt Road,author", "Copper Moth,author"))]
    rows += ["Salt Road,author,Ilse Varnay", "Amber Gate,author,Wren Halloy", "Amber Gate,binding,cloth"]
    source.write_text("\n".join(["head,relation,tail", *rows]))

    workspace = kgqa.load(folder)
    assert workspace.ask("What is the author of Salt Road?", reader=False).answers == ("Ilse Varnay",)
    assert workspace.ask("What is the author of Amber Gate?").answers == ("Wren Halloy",)
    assert workspace.ask("What is the author of Copper Moth?").answers == ()
    assert workspace.ask("What is the author of Salt Road?", graph=False).answers == ()


def test_training_takes_the_files_corrections_once_besides_its_own(project, tmp_path, monkeypatch):
    def train(graph, out):
        if not out.exists():
            kgqa.from_graph(shutil.copy(graph, tmp_path)).save(out)
            (out / "sources.json").unlink()
            kgqa.load(out).teach(words="outlay", means="price")
        return SimpleNamespace(folder=out)

    monkeypatch.setattr("kgqa.training.train_graph.train", train)
    kgqa.train(project / "tools.csv", out := tmp_path / "trained")
    assert [each.question for each in kgqa.load(out).corrections] == ["", COUNT]
    kgqa.load(out).corrections.forget(2)
    kgqa.train(project / "tools.csv", out)
    assert [each.number for each in kgqa.load(out).corrections] == [1]


def test_training_records_its_sources(zoo):
    assert [Path(file).name for file in kgqa.load(zoo.folder).source_rows.sources.files] == ["zoo.csv"]
