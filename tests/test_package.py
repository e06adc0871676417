import ast
import json
import os
import subprocess
import sys
import tomllib
import zipfile

from kgqa.paths import CHECKPOINTS, ROOT

STAGES = [
    *("graph", "formats", "datasets", "query", "text", "model", "workspace"),
    *("answer", "choice", "evaluation", "training", "ui", "cli"),
]


def test_a_stage_imports_only_from_those_before_it():
    for place, stage in enumerate(STAGES):
        banned = (*(f"kgqa.{later}" for later in STAGES[place + 1 :]), *("gradio", "pyvis") * (stage != "ui"))
        for path in (ROOT / "kgqa" / stage).rglob("*.py"):
            for node in ast.walk(ast.parse(path.read_bytes())):
                if isinstance(node, ast.Import | ast.ImportFrom):
                    assert not (getattr(node, "module", None) or node.names[0].name).startswith(banned), path


def test_requirements_match_the_project():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    assert (ROOT / "requirements.txt").read_text().split() == project["dependencies"]


def test_checkpoints_are_small():
    sizes = [path.stat().st_size for path in CHECKPOINTS.rglob("*") if ".work" not in str(path)]
    assert max(sizes) < 10e6
    assert sum(sizes) < 95e6


def test_the_wheel_answers_from_any_folder(tmp_path):
    subprocess.run([sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", tmp_path, ROOT], check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        assert {"kgqa/assets/page/page.js", "kgqa/train/atlas.toml"} <= set(wheel.namelist())
        wheel.extractall(tmp_path / "site")
    code = "import kgqa, json; w = kgqa.load(); print(json.dumps([str(w.folder), w.ask('capital of Peru').answers]))"
    env = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    folder, answers = json.loads(subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, env=env))
    assert folder.startswith(str(tmp_path / "site"))
    assert answers == ["Lima"]
