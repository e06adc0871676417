import json
import shutil

import pytest

import kgqa
from kgqa import KgqaError
from kgqa.paths import CHECKPOINTS


@pytest.fixture
def copy(tmp_path):
    return shutil.copytree(CHECKPOINTS / "atlas", tmp_path / "copy")


def edit(folder, **changes):
    path = folder / "workspace.json"
    path.write_text(json.dumps(json.loads(path.read_bytes()) | changes))


def test_a_moved_checkpoint_answers_the_same(copy, atlas):
    assert kgqa.load(copy).ask("capital of Peru").answers == atlas.ask("capital of Peru").answers == ("Lima",)


@pytest.mark.parametrize("name", ["tables.safetensors", "full.safetensors", "workspace.json"])
@pytest.mark.parametrize("damage", [lambda data: data[: len(data) // 2], lambda data: data[:-9] + b"\0" * 9, None])
def test_damage_is_named_with_its_cure(copy, name, damage):
    path = copy / name
    path.write_bytes(damage(path.read_bytes())) if damage else path.unlink()
    with pytest.raises(KgqaError, match=f"{name} is damaged or missing.*kgqa train"):
        kgqa.load(copy).ask("capital of Peru")


def test_another_graph_is_refused(copy):
    edit(copy, half=True)
    with pytest.raises(KgqaError, match="another graph"):
        kgqa.load(copy)


def test_a_later_format_asks_for_an_upgrade(copy):
    edit(copy, format_version=2)
    with pytest.raises(KgqaError, match="Upgrade kgqa"):
        kgqa.load(copy)


def test_a_missing_encoder_is_named_with_its_cure(copy, tmp_path):
    (tmp_path / "empty").mkdir()
    edit(copy, encoder=str(tmp_path / "empty"))
    with pytest.raises(KgqaError, match=r"encoder .*empty could not be loaded.*huggingface\.co"):
        kgqa.load(copy)


def test_an_unknown_workspace_lists_the_known_ones():
    with pytest.raises(KgqaError, match="atlas, atlas-half"):
        kgqa.load("atlantis")
