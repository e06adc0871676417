import json
import shutil
from types import SimpleNamespace

import pytest
import torch

import kgqa
from kgqa import KgqaError
from kgqa.paths import CHECKPOINTS
from kgqa.workspace.checkpoint import read_weights, write_weights
from kgqa.workspace.stored_files import FORMAT_VERSION


@pytest.fixture
def copy(tmp_path):
    return shutil.copytree(CHECKPOINTS / "atlas", tmp_path / "copy")


def edit(folder, **changes):
    path = folder / "workspace.json"
    path.write_text(json.dumps(json.loads(path.read_bytes()) | changes | {"checksum": None}))


def test_a_moved_checkpoint_answers_the_same(copy, atlas):
    assert kgqa.load(copy).ask("capital of Peru").answers == atlas.ask("capital of Peru").answers == ("Lima",)


def test_another_graph_is_refused(copy):
    edit(copy, half=True)
    with pytest.raises(KgqaError, match="another graph"):
        kgqa.load(copy)


def test_a_later_format_asks_for_an_upgrade(copy):
    edit(copy, format_version=FORMAT_VERSION + 1)
    with pytest.raises(KgqaError, match="Upgrade kgqa"):
        kgqa.load(copy)


def test_a_missing_encoder_is_named_with_its_cure(copy, tmp_path):
    (tmp_path / "empty").mkdir()
    edit(copy, encoder=str(tmp_path / "empty"))
    with pytest.raises(KgqaError, match=r"encoder .*empty could not be loaded.*huggingface\.co"):
        kgqa.load(copy)


@pytest.mark.parametrize("name", ["atlantis", "x" * 300, "a\0b"])
def test_an_unknown_workspace_lists_the_known_ones(name):
    with pytest.raises(KgqaError, match="atlas, atlas-half"):
        kgqa.load(name)


def test_a_large_table_takes_a_byte_for_each_number(tmp_path):
    torch.manual_seed(0)
    table = torch.randn(13_000, 200) * torch.rand(13_000, 1)
    manifest = SimpleNamespace(sha256={"tables": write_weights(tmp_path, "tables", {"entities": table})})
    (stored,) = read_weights(tmp_path, manifest, "tables").values()
    assert (tmp_path / "tables.safetensors").stat().st_size < 1.02 * table.numel()
    assert ((stored - table).abs().amax(1) <= table.abs().amax(1).clamp(min=0.01) / 200).all()
