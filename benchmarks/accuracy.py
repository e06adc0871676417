"""Every variant and switch on a workspace's test questions: `python benchmarks/accuracy.py atlas`.

A benchmark's topics are given, and other topics are linked. A star marks a difference from `full` with p < 0.05 in an
exact McNemar test over the questions.
"""

import argparse
from typing import Any

from kgqa.answer.workspace import Workspace
from kgqa.evaluation.comparison import mcnemar
from kgqa.evaluation.measure import grade, summarise
from kgqa.workspace.locations import find_workspace


def cell(right: list[bool], reference: list[bool]) -> str:
    return f"{100 * sum(right) / len(right):.1f}" + "\\*" * (mcnemar(right, reference) < 0.05)


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("workspace")
    workspace = Workspace(find_workspace(arguments.parse_args().workspace), cached=20_000)
    questions = [question for question in workspace.questions("test") if question.answers]
    predicted = workspace.switches().predicted
    rows: dict[str, dict[str, Any]] = {f"`{name}`": {"variant": name} for name in workspace.manifest.variants}
    rows[f"`full`, predicted edges {'off' if predicted else 'on'}"] = {"predicted": not predicted}
    if workspace.num_learned:
        learned = workspace.switches().learned
        rows[f"`full`, learned edges {'off' if learned else 'on'}"] = {"learned": not learned}

    print("| hits@1 | forward | + backward | final | F1 |\n|---|--:|--:|--:|--:|")
    full: list[list[bool]] = []
    for title, switches in rows.items():
        outcomes = list(grade(workspace, questions, link=not workspace.data.benchmark, reader=False, **switches))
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
