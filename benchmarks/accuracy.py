"""Every variant and switch on a workspace's test questions, with linking: `python benchmarks/accuracy.py atlas`.

A star marks a difference from `full` with p < 0.05 in an exact McNemar test over the questions.
"""

import argparse
from typing import Any

from scipy.stats import binomtest

from kgqa.answer.workspace import Workspace
from kgqa.evaluation.measure import grade, summarise
from kgqa.paths import find_workspace
from kgqa.training.questions import read_split


def cell(right: list[bool], reference: list[bool]) -> str:
    gained, lost = (sum(a > b for a, b in zip(x, y, strict=True)) for x, y in ((right, reference), (reference, right)))
    differs = gained + lost > 0 and binomtest(gained, gained + lost).pvalue < 0.05
    return f"{100 * sum(right) / len(right):.1f}" + "\\*" * int(differs)


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("workspace")
    workspace = Workspace(find_workspace(arguments.parse_args().workspace), cached=20_000)
    questions = [question for question in read_split(workspace.folder, "test") if question.answers]
    predicted = workspace.switches().predicted
    rows: dict[str, dict[str, Any]] = {f"`{name}`": {"variant": name} for name in workspace.manifest.variants}
    rows[f"`full`, predicted edges {'off' if predicted else 'on'}"] = {"predicted": not predicted}
    if workspace.num_learned:
        rows["`full`, learned edges on"] = {"learned": True}

    print("| hits@1 | forward | + backward | final | F1 |\n|---|--:|--:|--:|--:|")
    full: list[list[bool]] = []
    for title, switches in rows.items():
        outcomes = list(grade(workspace, questions, link=True, **switches))
        stages = [
            [outcome.forward_right for outcome in outcomes],
            [outcome.embedding_right for outcome in outcomes],
            [outcome.gold_rank == 1 for outcome in outcomes],
        ]
        full = full or stages
        cells = list(map(cell, stages, full))
        cells[1] = cells[1] if workspace.switches(**switches).backward else ""
        print(f"| {title} | {' | '.join(cells)} | {100 * summarise(outcomes)['f1']:.1f} |")
    print(f"\nThe backward score against the forward score alone, in `full`: {cell(full[1], full[0])}")


if __name__ == "__main__":
    main()
