"""How often a question that the graph cannot meet is answered: `python benchmarks/unanswerable_questions.py`.

Each question has a condition, a negation or a second request that needs a fact which its graph lacks, so any answer is
wrong. The two small graphs are trained first, which takes a minute each, unless `--trained` already holds them.
"""

import argparse
import json
import tempfile
from pathlib import Path

import kgqa
from kgqa.answer.answerer import Answerer

QUESTIONS = Path(__file__).parent / "unanswerable"
GRAPHS = {"library": QUESTIONS / "library.ttl", "firm": QUESTIONS / "firm.csv"}


def answered(workspace: Answerer, questions: list[str], **options: bool) -> list[str]:
    return [each.question for each in workspace.ask_many(questions, top=1, **options) if each.status == "answered"]


def main(trained: Path, list_errors: bool) -> None:
    print(
        "| graph | questions | answered by default | by the hop head alone | without training |\n|---|--:|--:|--:|--:|"
    )
    for name in ("atlas", *GRAPHS):
        lines = (QUESTIONS / f"{name}.jsonl").read_text(encoding="utf-8").splitlines()
        questions = [json.loads(line)["question"] for line in lines]
        if name in GRAPHS and not (trained / name).exists():
            kgqa.train(GRAPHS[name], trained / name)
        workspace = kgqa.load(trained / name if name in GRAPHS else name)
        wrong = answered(workspace, questions)
        untrained = len(answered(kgqa.from_graph(GRAPHS[name]), questions)) if name in GRAPHS else ""
        alone = len(answered(workspace, questions, reader=False))
        print(f"| {name} | {len(questions)} | {len(wrong)} | {alone} | {untrained} |", *wrong * list_errors, sep="\n")


if __name__ == "__main__":
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("--trained", type=Path, help="a folder in which to keep the trained workspaces")
    arguments.add_argument("--errors", action="store_true", help="list the questions that were answered")
    options = arguments.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        main(options.trained or Path(temporary), options.errors)
