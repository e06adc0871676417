"""Train and measure the recipes of `train/dssagn`: `python benchmarks/dssagn/reproduce.py FOLDER [NAME...]`.

Workspaces and adapters are kept in FOLDER, and a workspace that is there is only measured, as are the shipped `csqa`
and `obqa`. The figures go to `train/dssagn/results`. Times are of the processor, added up over its cores.
"""

import argparse
import json
import math
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from kgqa.choice.workspace import ChoiceWorkspace
from kgqa.evaluation.comparison import mcnemar
from kgqa.evaluation.measure import grade, summarise
from kgqa.paths import CHECKPOINTS, RECIPES
from kgqa.training.choice.choice_run import ChoiceRun
from kgqa.training.choice.recipe import ChoiceRecipe
from kgqa.training.recipe_files import read_recipe_of

HERE = RECIPES / "dssagn"
SHIPPED = ("csqa", "obqa")
OPEN_QUESTIONS = 300


def timed(folder: Path, key: str, action: Callable[[], object]) -> float:
    """The minutes that `action` has taken in all runs; a stage that is already finished adds next to nothing."""
    started, path = time.process_time(), folder / f"{key}.minutes"
    try:
        action()
    finally:
        minutes = (float(path.read_text()) if path.exists() else 0) + (time.process_time() - started) / 60
        path.write_text(str(minutes))
    return minutes


def train(name: str, folder: Path) -> ChoiceWorkspace:
    recipe = read_recipe_of(ChoiceRecipe, str(HERE / f"{name}.toml"))
    adapters = None if recipe.plan == read_recipe_of(ChoiceRecipe, "csqa").plan else folder / "adapters"
    run = ChoiceRun(recipe, folder / name, adapters=adapters)
    minutes = {"adapter": timed(folder, run.adapter_training.stamp[:16], run.adapter_training.train)}
    minutes["graph and encoding"] = timed(folder, name, run.prepare)
    minutes |= {v: timed(folder, f"{name}-{v}", partial(run.fit_variant, v)) for v in recipe.variants}
    (folder / f"{name}.json").write_text(json.dumps({key: round(value, 2) for key, value in minutes.items()}))
    run.execute()  # it skips the stages that were just timed
    return ChoiceWorkspace(folder / name, cached=4096)


def measure(workspace: ChoiceWorkspace, split: str, timing: bool) -> dict[str, Any]:
    """Measure each row of the table. Its time includes that of reading the questions, which all rows share."""
    questions, rows = workspace.questions(split), {name: {"variant": name} for name in workspace.manifest.variants}
    switches: dict[str, dict[str, Any]] = {**rows, "no text": {"text": False}}
    if workspace.switches().book:
        switches["no book"] = {"book": False}
    started = time.process_time()
    list(grade(workspace, questions))
    cold, models, right = time.process_time() - started, {}, {}
    for title, options in switches.items():
        started = time.process_time()
        outcomes = list(grade(workspace, questions, **options))
        summary = summarise(outcomes)
        models[title] = {key: summary[key] for key in ("hits@1", "embedding_hits@1")}
        models[title]["seconds"] = time.process_time() - started
        right[title] = [outcome.gold_rank == 1 for outcome in outcomes]
        if title in ("full", "no book"):
            alone = "text alone" if title == "full" else "text alone, no book"
            right[alone] = [bool(outcome.text_right) for outcome in outcomes]
            models[alone] = {"hits@1": summary["text_hits@1"]}
    reading = cold - models["full"]["seconds"]
    for title, model in models.items():
        if (seconds := model.pop("seconds", None)) and timing:
            model["seconds"] = round(seconds + reading, 1)
        model["p"] = mcnemar(right[title], right["no book" if title == "text alone, no book" else "full"])
    return {"questions": len(questions), "models": models}


def without_choices(workspace: ChoiceWorkspace) -> dict[str, float]:
    """Ask without the choices. Only the key's exact text counts, though other answers are often right too."""
    questions = [replace(question, choices=()) for question in workspace.questions("test")[:OPEN_QUESTIONS]]
    ranks = [outcome.gold_rank or math.inf for outcome in grade(workspace, questions)]
    return {f"hits@{k}": round(sum(rank <= k for rank in ranks) / len(ranks), 4) for k in (1, 5, 15)}


def record(name: str, workspace: ChoiceWorkspace, folder: Path) -> None:
    results = {split: measure(workspace, split, timing=name.endswith("-bert")) for split in ("dev", "test")}
    if name == "csqa":
        results["no choices"] = without_choices(workspace)
    if name.endswith("-bert"):
        results["training minutes"] = json.loads((folder / f"{name}.json").read_bytes())
    (HERE / "results" / f"{name}.json").write_text(json.dumps(results, indent=1) + "\n", encoding="utf-8")
    print(name, "dev", {title: row["hits@1"] for title, row in results["dev"]["models"].items()}, flush=True)


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("folder", type=Path)
    arguments.add_argument("names", nargs="*", default=[*SHIPPED, *sorted(path.stem for path in HERE.glob("*.toml"))])
    options = arguments.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    for name in options.names:
        out = (CHECKPOINTS if name in SHIPPED else options.folder) / name
        workspace = ChoiceWorkspace(out, cached=4096) if out.exists() else train(name, options.folder)
        record(name, workspace, options.folder)


if __name__ == "__main__":
    main()
