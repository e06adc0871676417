"""Train and measure the recipes of `train/bsem`: `python benchmarks/bsem/reproduce.py FOLDER [NAME...]`.

Each workspace is kept in FOLDER, and one that is there is only measured. The figures go to `train/bsem/results`.
"""

import argparse
import json
from pathlib import Path
from typing import Any

from gold import gold_query

from kgqa.answer.workspace import Workspace
from kgqa.evaluation.comparison import mcnemar
from kgqa.evaluation.measure import grade, summarise
from kgqa.paths import RECIPES
from kgqa.training.graph_run import GraphRun
from kgqa.training.recipe import Recipe
from kgqa.training.recipe_files import read_recipe_of

HERE = RECIPES / "bsem"
PAIRS = (  # the paper claims that each first is better than its second
    ("full", "embedkgqa"),
    ("no-joint", "embedkgqa"),
    ("no-contrast", "embedkgqa"),
    ("no-contrast, forward", "embedkgqa"),
    ("full", "no-joint"),
    ("full", "no-contrast"),
    ("full", "no-weights"),
)


def train(name: str, out: Path) -> None:
    GraphRun(read_recipe_of(Recipe, str(HERE / f"{name}.toml")), HERE, out).execute()


def measure(workspace: Workspace) -> dict[str, Any]:
    assert workspace.data.benchmark
    test, rows = workspace.questions("test"), {name: {"variant": name} for name in workspace.manifest.variants}
    switches: dict[str, dict[str, Any]] = dict(rows)
    if workspace.switches().learned:
        switches["full, no learned edges"] = {"learned": False, "predicted": True}
    results, right = {}, {}
    for title, options in switches.items():
        outcomes = list(grade(workspace, test, **options))
        summary = summarise(outcomes)
        results[title] = {key: summary[key] for key in ("hits@1", "interval", "f1", "mrr", "forward_hits@1")}
        results[title]["alpha"] = workspace.switches(**options).alpha
        right[title] = [outcome.gold_rank == 1 for outcome in outcomes]
        right[f"{title}, forward"] = [outcome.forward_right for outcome in outcomes]
    paired = {
        f"{a} > {b}": {"gain": round((sum(right[a]) - sum(right[b])) / len(test), 4), "p": mcnemar(right[a], right[b])}
        for a, b in PAIRS
        if a in right and b in right
    }
    gold = round(gold_query(workspace.data.benchmark), 4)
    return {"questions": len(test), "gold_query": gold, "models": results, "paired": paired}


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("folder", type=Path)
    arguments.add_argument("names", nargs="*", default=sorted(path.stem for path in HERE.glob("*.toml")))
    options = arguments.parse_args()
    for name in options.names:
        if not (out := options.folder / name).exists():
            train(name, out)
        results = measure(Workspace(out, cached=4096))
        (HERE / "results" / f"{name}.json").write_text(json.dumps(results, indent=1) + "\n", encoding="utf-8")
        print(name, {title: figures["hits@1"] for title, figures in results["models"].items()}, flush=True)


if __name__ == "__main__":
    main()
