"""The time to read and analyse 40,000 predictions on MetaQA: `python benchmarks/predictions_speed.py`.

The rows are its test questions of all three hop counts. Each has ten ranked names, a confidence, a path and a column of
its own. Half are wrong, with the answer of another question, which is usually of the same kind.
"""

import json
import random
import time
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import kgqa
from kgqa.evaluation.analysis.listing import Filters, select
from kgqa.evaluation.analysis.summary import summary
from kgqa.formats.questions import Question
from kgqa.workbench import analyse

ROWS, NAMES = 40_000, 10


def rows_of(questions: list[Question], path: list[str], marked: bool) -> str:
    rng, lines = random.Random(0), []
    for number, question in enumerate(islice(cycle(questions), ROWS)):
        others = [rng.choice(rng.choice(questions).answers) for _ in range(NAMES - 1)]
        nearby = questions[(number + rng.randrange(1, 50)) % len(questions)]
        first = rng.choice((question if number % 2 else nearby).answers)
        row = {"question": question.text if marked else question.unmarked, "answers": question.answers}
        more = {"confidence": rng.random(), "paths": [path], "hops": question.hops, "tokens": rng.randrange(500)}
        lines.append(json.dumps(row | {"prediction": [first, *others]} | more) + "\n")
    return "".join(lines)


def main() -> None:
    workspace = kgqa.load("metaqa")
    graph, questions = workspace.graph, workspace.questions("test")
    head, relation, tail, _ = graph.triples[0]
    path = [graph.names[head], graph.relations[relation], graph.names[tail]]
    print("| topics | wrong | seconds | processor seconds |\n|---|--:|--:|--:|")
    for marked in (True, False):
        with TemporaryDirectory() as folder:
            (file := Path(folder, "predictions.jsonl")).write_text(rows_of(questions, path, marked), encoding="utf-8")
            started = time.perf_counter(), time.process_time()
            figures = summary(select(analyse(workspace, predictions=file), Filters()), 10)
            seconds = f"{time.perf_counter() - started[0]:.1f} | {time.process_time() - started[1]:.1f}"
        print(f"| {'in brackets' if marked else 'to be found'} | {figures['listed']:,} | {seconds} |", flush=True)


if __name__ == "__main__":
    main()
