"""Training a multiple-choice workspace on a made-up exam."""

import json

import torch

import kgqa
from kgqa.choice.adapted_encoder import AdaptedEncoder
from kgqa.cli.main import main
from kgqa.training.choice import adapter
from kgqa.workspace.checkpoint import read_weights
from kgqa.workspace.results_file import read_results


def train(exam_folder, out, name="obqa", more=""):
    recipe = out.with_suffix(".toml")
    recipe.write_text(f'like = "{exam_folder / name}.toml"\n{more}')
    return main(["train", str(recipe), "--out", str(out), "--only-full"])


def test_an_interrupted_adapter_resumes_to_the_same_weights_and_is_trained_once(
    quiz, exam_folder, exam_data, tmp_path, monkeypatch
):
    steps, read = [], AdaptedEncoder.read

    def counted(encoder, *arguments):
        if encoder.adapter.head.weight.requires_grad:
            steps.append(1)
            if len(steps) == adapter.SAVE_EVERY + 3:
                raise KeyboardInterrupt
        return read(encoder, *arguments)

    monkeypatch.setattr(AdaptedEncoder, "read", counted)
    assert train(exam_folder, tmp_path / "again") == 130
    assert not (tmp_path / "again").exists()
    assert train(exam_folder, tmp_path / "again") == 0
    assert kgqa.load(tmp_path / "again").manifest.sha256.items() <= quiz.manifest.sha256.items()
    resumed = len(steps)
    assert train(exam_folder, tmp_path / "other", "csqa") == 0
    assert len(steps) == resumed
    assert kgqa.load(tmp_path / "other").manifest.sha256["adapter"] == quiz.manifest.sha256["adapter"]


def test_neither_annotations_nor_test_answers_reach_the_weights(quiz, exam_folder, exam_data, tmp_path):
    for path in [*exam_data.glob("csqa/*.jsonl"), *exam_data.glob("obqa/*.jsonl")]:
        rows = list(map(json.loads, path.read_text().splitlines()))
        for row in rows:
            row["question"]["question_concept"] = row["fact1"] = "desk"
            if int(row["id"][1:]) >= 100:
                row["answerKey"] = "A"
        path.write_text("\n".join(map(json.dumps, rows)))
    assert train(exam_folder, tmp_path / "again") == 0
    manifest = kgqa.load(tmp_path / "again").manifest
    assert manifest.sha256.items() <= quiz.manifest.sha256.items()
    assert manifest.variants["full"] == quiz.manifest.variants["full"]


def test_two_processes_that_divide_each_step_train_the_adapter_of_one(exam_folder, exam_data, tmp_path, with_torchrun):
    (recipe := tmp_path / "short.toml").write_text(f'like = "{exam_folder}/obqa.toml"\nvariants = ["full", "bsem"]')
    adapters = []
    for count in (1, 2):
        manifest = with_torchrun(count, recipe, tmp_path / str(count))
        adapters.append(read_weights(tmp_path / str(count), manifest, "adapter"))
        assert set(manifest.variants) == {"full", "bsem"}
    one, two = (torch.cat([weights[name].flatten() for name in sorted(weights)]) for weights in adapters)
    assert (one - two).norm() < 0.01 * one.norm()


def test_a_shuffled_graph_knows_nothing(exam_folder, exam_data, tmp_path):
    assert train(exam_folder, tmp_path / "control", "csqa", "shuffled = true") == 0
    assert read_results(tmp_path / "control")["full"]["hits@1"] <= 0.6
