"""The shipped benchmark workspaces. What needs their data is skipped without it."""

import json

import pytest
from safetensors.torch import load_file

import kgqa
from kgqa.evaluation.measure import grade, summarise
from kgqa.model.variants import VARIANTS
from kgqa.paths import CHECKPOINTS, RECIPES
from kgqa.workspace.results_file import read_results

NAMES = ("metaqa", "metaqa-half", "webqsp")


@pytest.mark.parametrize("name", NAMES)
def test_a_checkpoint_holds_weights_and_figures_only(name):
    folder = CHECKPOINTS / name
    manifest = json.loads((folder / "workspace.json").read_bytes())
    assert set(manifest["variants"]) == (set(VARIANTS) if name == "metaqa-half" else {"full", "bsem", "embedkgqa"})
    assert {path.stem for path in folder.iterdir()} == {*manifest["variants"], "tables", "workspace", "results"}
    assert set(load_file(folder / "tables.safetensors")) == {"entities", "entities.scale", "relations", "text_chains"}
    assert manifest["relations"] == []


@pytest.mark.parametrize("name", ["csqa", "obqa"])
def test_a_multiple_choice_checkpoint_holds_no_table_of_concepts(name):
    folder = CHECKPOINTS / name
    variants = {"full", "dssagn", "no-syntax", "no-gcn", "linear-scorer"}
    assert {path.stem for path in folder.iterdir()} == {*variants, "adapter", "tables", "workspace", "results"}
    assert all(key.startswith("layers.") for key in load_file(folder / "tables.safetensors"))
    measured = json.loads((RECIPES / f"dssagn/results/{name}.json").read_bytes())["test"]["models"]
    assert all(measured[variant]["hits@1"] == row["hits@1"] for variant, row in read_results(folder).items())


def test_the_shipped_csqa_answers_with_and_without_choices(real_data):
    csqa = kgqa.load("csqa")
    example = csqa.manifest.examples[0]
    assert csqa.ask(example.question, choices=example.choices).answers == example.choices[:1]
    assert "desk" in csqa.ask("Where do you keep computer speakers?").answers[0]


def test_without_its_data_a_workspace_says_how_to_get_it(data):
    with pytest.raises(kgqa.KgqaError, match=r"kgqa data fetch webqsp.*WebQSP\.train\.json.*entity2id\.txt"):
        kgqa.load("webqsp")


def test_another_graph_under_the_same_name_is_refused(films):
    with pytest.raises(kgqa.KgqaError, match="another graph"):
        kgqa.load("metaqa")


@pytest.mark.parametrize("name", NAMES)
def test_the_shipped_figures_come_from_the_shipped_weights(real_data, name):
    workspace = kgqa.load(name)
    measured = summarise(list(grade(workspace, workspace.questions("test"))))
    assert measured["hits@1"] == pytest.approx(read_results(workspace.folder)["full"]["hits@1"], abs=0.002)
    assert workspace.ask(workspace.manifest.examples[0].question).status == "answered"
