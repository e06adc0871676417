import numpy as np
import pytest

from kgqa.workspace import disk_cache as module


@pytest.fixture
def remember(tmp_path, monkeypatch):
    monkeypatch.setattr(module, "user_cache_path", lambda _: tmp_path / "cache")
    monkeypatch.setattr(module, "WORTH_KEEPING", 0)
    return lambda inputs, value: module.derived("name", inputs, lambda: [np.array([value]), np.array(["a"])])[0][0]


def test_a_result_is_kept_until_its_inputs_change(remember, tmp_path):
    assert [remember("old", 1), remember("old", 2), remember("new", 3), remember("new", 4)] == [1, 1, 3, 3]
    assert len(list(tmp_path.rglob("*.npz"))) == 1


@pytest.mark.parametrize("kept", [0, 10, 300])
def test_a_damaged_cache_is_derived_again(remember, tmp_path, kept):
    remember("inputs", 1)
    (path,) = tmp_path.rglob("*.npz")
    path.write_bytes(path.read_bytes()[:kept])
    assert remember("inputs", 2) == 2


def test_a_flipped_bit_anywhere_is_noticed(remember, tmp_path):
    remember("inputs", 0)
    for place in range(0, next(tmp_path.rglob("*.npz")).stat().st_size, 3):
        (path,) = tmp_path.rglob("*.npz")
        content = bytearray(path.read_bytes())
        content[place] ^= 1 << place % 8
        path.write_bytes(content)
        assert remember("inputs", place + 1) == place + 1


def test_a_cache_that_cannot_be_written_is_done_without(remember, tmp_path):
    (tmp_path / "cache").write_text("a file where the folder would be")
    assert [remember("inputs", 1), remember("inputs", 2)] == [1, 2]
