import subprocess
import sys
from pathlib import Path

import pytest

from kgqa.cli.main import main

LONG = "x" * 300


def test_help_imports_no_slow_library():
    command = [sys.executable, "-X", "importtime", "-m", "kgqa", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "train" in result.stdout and not imported & {"numpy", "pydantic", "pyarrow", "torch"}


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_output_onto_a_full_disk_is_one_message():
    with Path("/dev/full").open("w") as full:
        result = subprocess.run([sys.executable, "-m", "kgqa", "data", "list"], stdout=full, stderr=subprocess.PIPE)
    assert (result.returncode, result.stderr) == (1, b"kgqa: No space left on device.\n")


@pytest.mark.parametrize(
    "command",
    [
        ["train", LONG],
        ["train", "atlas", "--out", LONG],
        ["train", "--graph", LONG, "--out", "out"],
        ["train", "--graph", "edges.csv", "--out", LONG],
        ["train", "--graph", "edges.csv", "--questions", LONG],
        ["train", "--graph", "edges.csv", "--out", "edges.csv/out"],
        ["ask", "--workspace", LONG, "question"],
    ],
    ids=lambda command: " ".join(command).replace(LONG, "LONG"),
)
def test_an_impossible_path_is_one_message_and_leaves_nothing(command, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("edges.csv").write_text("Oslo,in,Norway\n")
    assert main(command) == 1
    assert capsys.readouterr().err.startswith("kgqa: ") and [path.name for path in tmp_path.iterdir()] == ["edges.csv"]
