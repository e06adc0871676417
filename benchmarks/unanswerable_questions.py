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


def answered(workspace: Answerer, questions: list[str], **options: bool) -> list[str]:
    return [each.question for each in workspace.ask_many(questions, top=1, **options) if each.status == "answered"]


def main(folder: Path, trained: Path, list_errors: bool) -> None:
    graphs = {path.stem: path for path in sorted(folder.iterdir()) if path.suffix in (".csv", ".ttl")}
    print(
        "| graph | questions | answered by default | by the hop head alone | without training |\n|---|--:|--:|--:|--:|"
    )
    for name in ("atlas", *graphs):
        lines = (folder / f"{name}.jsonl").read_text(encoding="utf-8").splitlines()
        questions = [json.loads(line)["question"] for line in lines]
        if name in graphs and not (trained / name).exists():
            kgqa.train(graphs[name], trained / name)
        workspace = kgqa.load(trained / name if name in graphs else name)
        wrong = answered(workspace, questions)
        untrained = len(answered(kgqa.from_graph(graphs[name]), questions)) if name in graphs else ""
        alone = len(answered(workspace, questions, reader=False))
        print(f"| {name} | {len(questions)} | {len(wrong)} | {alone} | {untrained} |", *wrong * list_errors, sep="\n")


if __name__ == "__main__":
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("--split", choices=("dev", "test"), default="dev")
    arguments.add_argument("--trained", type=Path, help="a folder in which to keep the trained workspaces")
    arguments.add_argument("--errors", action="store_true", help="list the questions that were answered")
    options = arguments.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        main(QUESTIONS / options.split, options.trained or Path(temporary), options.errors)
