"""`kgqa train --graph`, on the graph of `tests/zoo.py`."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest

import kgqa
from kgqa.cli.main import main
from kgqa.graph.steps import Step
from kgqa.training import variants
from kgqa.training.graph_run import GraphRun
from kgqa.training.user_graph import sizing
from kgqa.training.user_graph_run import ON_GENERATED, ON_USERS_QUESTIONS
from tests import zoo as files

HOME = {head: tail for head, label, tail in files.rows() if label == "lives_in"}
SPECIES = {head: tail for head, label, tail in files.rows() if label == "hasSpecies"}


@pytest.fixture(scope="module")
def moved(zoo, tmp_path_factory):
    return kgqa.load(shutil.copytree(zoo.folder, tmp_path_factory.mktemp("elsewhere") / "moved"))


def test_it_answers_from_the_labels_and_from_the_users_wording(moved):
    assert moved.ask("Where does Kissa live?").answers == moved.ask("Which den is Kissa's?").answers == (HOME["Kissa"],)
    assert moved.ask("Which badge does Kissa wear?").answers == (SPECIES["Kissa"],)
    assert set(moved.ask("What lives in Highland?").answers) == {name for name in HOME if HOME[name] == "Highland"}
    assert set(moved.ask("What are the species of the ones that live in Highland?").answers) == {
        SPECIES[name] for name in HOME if HOME[name] == "Highland"
    }


def test_the_words_of_the_users_questions_and_phrases_are_stored_by_chain(moved):
    steps = (Step.of(moved.graph.relation_ids[label]) for label in ("lives_in", "hasSpecies"))
    home, species = (moved.data.taught_words[str(step)].split() for step in steps)
    assert "den" in home and "badge" in species and "den" not in species


def test_two_entities_intersect_their_paths(moved, atlas):
    both = {name for name in SPECIES if (SPECIES[name], HOME[name]) == (SPECIES["Kissa"], HOME["Kissa"])}
    assert (
        set(moved.ask(f"Which ones have the species {SPECIES['Kissa']} and live in {HOME['Kissa']}?").answers) == both
    )
    assert set(atlas.ask("Which countries border both Peru and Colombia?").answers) == {"Brazil", "Ecuador"}


def test_it_reports_scores_by_kind_unmatched_rows_and_examples_that_work(zoo, moved):
    assert list(zoo.scores) == [ON_USERS_QUESTIONS, ON_GENERATED] and zoo.scores[ON_USERS_QUESTIONS]["hits@1"] == 1
    assert [(line, problem) for line, _, problem in zoo.unmatched] == [
        (41, "no clear reading of it gives its answers"),
        (42, "not in the graph: Atlantis"),
    ]
    assert len(zoo.examples) > 2 and all(moved.ask(question).answers for question in zoo.examples)
    dev, test = ({q.text for q in moved.questions(split) if "den is" in q.text} for split in ("dev", "test"))
    assert dev and test and not dev & test


def test_an_interrupted_run_on_shuffled_rows_resumes_to_the_same_workspace(zoo, tmp_path, monkeypatch, capsys):
    out = tmp_path / "zoo"
    command = [
        "train",
        "--graph",
        files.write_graph(tmp_path, 1),
        "--questions",
        files.write_questions(tmp_path, 1),
        "--out",
        out,
    ]

    command += ["--phrases", files.write_phrases(tmp_path)]

    def interrupt(*_):
        raise KeyboardInterrupt

    with files.briefly():
        with monkeypatch.context() as patch:
            patch.setattr(GraphRun, "assemble", interrupt)
            assert main(list(map(str, command))) == 130
        assert not out.exists()
        monkeypatch.setattr(variants, "fit_jointly", lambda *_: pytest.fail("fitted again"))
        assert main(list(map(str, command))) == 0
    assert (out / "workspace.json").read_bytes() == (zoo.folder / "workspace.json").read_bytes()
    printed = capsys.readouterr().out
    assert all(
        part in printed
        for part in (ON_USERS_QUESTIONS, "line 42", "Questions to try", "kgqa serve --local --workspace")
    )
    assert main(list(map(str, command))) == 1 and "--force" in capsys.readouterr().err


def test_a_strangers_workspace_cannot_name_code_to_load(zoo, tmp_path):
    out = shutil.copytree(zoo.folder, tmp_path / "out")
    manifest = json.loads((out / "workspace.json").read_bytes())
    for parser in (str(out), "antigravity"):
        (out / "workspace.json").write_text(json.dumps(manifest | {"parser": parser, "checksum": None}))
        with pytest.raises(kgqa.KgqaError, match="if you trust it"):
            kgqa.load(out)
    assert kgqa.load(out, parser="shipped").ask("Where does Kissa live?").answers


@pytest.mark.parametrize(
    ("option", "content", "message"),
    [
        ("--phrases", '[steps.lives_in]\nnoun = "den"', "steps.lives_in.noun: Input should be a valid list"),
        ("--phrases", '[steps.lives_in]\nask = ["where is it"]', "use {x}"),
        ("--phrases", '[steps.dwells]\nnoun = ["den"]', "'dwells' is not a relation"),
        ("--questions", "Where is Bomba?", "line 1: expected a question and its answers"),
        ("--variants", "", "There is no variant"),
    ],
)
def test_bad_input_is_explained_and_leaves_nothing(tmp_path, capsys, option, content, message):
    (tmp_path / "given").write_text(content)
    command = ["train", "--graph", files.write_graph(tmp_path), option, tmp_path / "given", "--out", tmp_path / "out"]
    assert main(list(map(str, command))) == 1
    assert message in capsys.readouterr().err and not list(tmp_path.glob("out*"))


def test_a_graph_of_one_entity_is_refused(tmp_path):
    (tmp_path / "loop.csv").write_text("Oslo,near,Oslo\n")
    with pytest.raises(kgqa.KgqaError, match="one entity only"):
        kgqa.train(tmp_path / "loop.csv", tmp_path / "out")


def test_the_input_graph_is_never_replaced(old_workspace, capsys):
    graph = old_workspace / "graph/triples.tsv"
    assert main(["train", "--graph", str(graph), "--out", str(old_workspace), "--force"]) == 1
    assert "is an input of this run" in capsys.readouterr().err


def test_a_folder_with_a_database_is_read_with_its_mapping(tmp_path, monkeypatch):
    def stop(graph, *_):
        relations.extend(graph.relations)
        raise KeyboardInterrupt

    relations = []
    (tmp_path / "shop").mkdir()
    with closing(sqlite3.connect(tmp_path / "shop/shop.sqlite")) as database:
        database.executescript("CREATE TABLE tools (name, cost); INSERT INTO tools VALUES ('Saw', 12), ('Awl', 3);")
    (tmp_path / "mapping.toml").write_text('[tables.tools.columns.cost]\nlabel = "price"')
    monkeypatch.setattr(sizing, "recipe_for", stop)
    monkeypatch.chdir(tmp_path)
    assert main(["train", "--graph", "shop", "--mapping", "mapping.toml"]) == 130
    assert relations == ["price"]
