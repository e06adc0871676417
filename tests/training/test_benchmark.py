"""Training on a benchmark: a made-up one in MetaQA's layout."""

import hashlib
import json
import random

import torch
from safetensors.torch import load_file

import kgqa
from kgqa.cli.main import main
from kgqa.paths import RECIPES

SMALL = """
half = true
dimensions = 4
graph_steps = 30
table_steps = 20
table_prompts = 4
table_questions = 8
negatives = 32
batch_size = 16
contrast_steps = 3
"""
OURS = f"""like = "{RECIPES / "metaqa-half.toml"}"{SMALL}
variants = ["full"]
train_texts = 150
garbled_texts = 50
held_out_texts = 20
epochs = 5
given_visits = 40
"""


def train(folder, recipe):
    folder.with_suffix(".toml").write_text(recipe)
    assert main(["train", str(folder.with_suffix(".toml")), "--out", str(folder)]) == 0
    return kgqa.load(folder)


def removed(row):
    return hashlib.sha256("|".join(row).encode()).digest()[0] % 2 == 1


def test_nothing_of_the_removed_half_reaches_a_model_but_through_training_answers(data, films, tmp_path):
    """Replace the whole removed half by nonsense over the same entities, and the test answers too: nothing changes."""
    first = train(tmp_path / "first", OURS)

    rng, names = random.Random(0), first.graph.names
    nonsense = [(name, rng.choice(first.graph.relations), rng.choice(names)) for name in names for _ in range(20)]
    rows = [row for row in films if not removed(row)] + [row for row in nonsense if removed(row)]
    (data / "metaqa/kb.txt").write_text("\n".join(map("|".join, rows)))
    for path in data.glob("metaqa/*/vanilla/qa_test.txt"):
        path.write_text("what of [Film 1]\tFilm 2\n")
    second = train(tmp_path / "second", OURS)

    assert second.manifest.sha256 == first.manifest.sha256
    assert second.manifest.variants == first.manifest.variants
    assert second.graph.entities == first.graph.entities
    ours, theirs = (workspace.model.edges(True, True) for workspace in (first, second))
    assert all((a == b).all() for a, b in zip(ours.columns, theirs.columns, strict=True))

    learned = first.data.learned
    given = learned[(learned.confidence == 1) & (learned.step % 2 == 0)]
    triples = zip(given.start, given.step // 2, given.end, strict=True)
    assert len(given) > 50
    assert {(names[h], first.graph.relations[r], names[t]) for h, r, t in triples} <= set(films)
    for path in first.folder.iterdir():
        assert not any(text in path.read_bytes() for text in (b"Film 1", b"directed_by", b"who directed"))


def test_the_paper_has_a_network_for_each_direction_and_no_graph_stage(films, tmp_path):
    recipe = f'like = "{RECIPES / "bsem/metaqa-half-1hop.toml"}"{SMALL}width = 16\nepochs = 5\nonly_hops = 2'
    workspace = train(tmp_path / "paper", recipe)
    before, after = (load_file(workspace.folder / f"{name}.safetensors") for name in ("no-contrast", "full"))
    moved = {key.split(".")[0] for key in after if not torch.equal(before[key], after[key])}
    assert moved == {"backward_reader", "backward_head"}
    best = workspace.ask("when were the films directed by [Director 1] released").candidates[0]
    assert best.backward is not None and best.graph is None
    assert list(json.loads((workspace.folder / "results.json").read_bytes())["full"]["by_hops"]) == ["2"]
