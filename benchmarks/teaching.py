"""Learning from answers alone, on ZOGRASCOPE: `python benchmarks/teaching.py corrections|training [--split test]`.

`corrections` goes through the training questions in order. For each that is not answered rightly it gives the answer,
and keeps the likeliest reading that is found. `training` gives all the answers to `kgqa.train`. For dev, every fifth
training question is measured and not learned from.
"""

import argparse
import os
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
from reader.sets import Case, SourceId, zograscope
from reader_accuracy import HEADER, Graded, figures, grade, source_names

import kgqa
from kgqa.answer.answerer import Answerer
from kgqa.answer.graph_workspace import GraphWorkspace
from kgqa.datasets.catalogue import data_folder
from kgqa.evaluation.report import markdown_table
from kgqa.formats.questions import Question
from kgqa.query.sketch.notation import write_sketch


def as_question(case: Case, names: dict[str, str]) -> Question:
    assert case.gold
    return Question(case.question, tuple(names[v.value] if isinstance(v, SourceId) else str(v) for v in case.gold[0]))


def measure(workspace: Answerer, cases: Sequence[Case]) -> list[Graded]:
    predictions = workspace.predict([case.question for case in cases], workspace.switches())
    names = source_names(workspace)
    return [grade(workspace, case, prediction, names) for case, prediction in zip(cases, predictions, strict=True)]


def correct(workspace: GraphWorkspace, cases: Sequence[Case], count: int) -> list[float]:
    """Teach the answers of missed questions until there are `count` corrections. Return the seconds that each took."""
    names, waiting, seconds = source_names(workspace), iter(cases), []
    while len(workspace.corrections) < count and (case := next(waiting, None)):
        if not measure(workspace, [case])[0].right:
            with suppress(kgqa.KgqaError):  # no reading gives the answer
                readings = workspace.reader.readings_giving(case.question, as_question(case, names).answers)
                if readings and readings[0].sketch:
                    started = time.perf_counter()
                    workspace.teach(case.question, sketch=write_sketch(readings[0].sketch, workspace.reader.catalog))
                    workspace.ask(case.question)
                    seconds.append(time.perf_counter() - started)
    return seconds


def by_corrections(to_learn: Sequence[Case], measured: Sequence[Case]) -> None:
    workspace = to_learn[0].open_workspace()
    assert isinstance(workspace, GraphWorkspace)
    before, seconds = measure(workspace, measured), []
    rows, errors = [figures("no correction", before)], sum(not each.right for each in before)
    for count in (50, 100):
        seconds += correct(workspace, to_learn, count)
        after = measure(workspace, measured)
        rows.append(figures(f"{count} corrections", after))
        mended, broken = (
            sum(old.right == was != new.right for old, new in zip(before, after, strict=True)) for was in (False, True)
        )
        print(f"{count} corrections mend {mended} of {errors} errors, and break {broken} of {len(before) - errors}.")
    print(f"Saving one and asking again: {np.median(seconds):.2f} s at the median, and at most {max(seconds):.2f}.")
    print(markdown_table("Whole answers, in percent:", [HEADER, *rows]))


def by_training(to_learn: Sequence[Case], measured: Sequence[Case], out: Path) -> None:
    started, files = time.perf_counter(), sorted((data_folder() / "zograscope" / "graph").glob("*.csv"))
    names = source_names(to_learn[0].open_workspace())
    if not out.exists():
        trained = kgqa.train(files, out, questions=[as_question(case, names) for case in to_learn])
        print(f"Trained in {(time.perf_counter() - started) / 60:.1f} minutes; {len(trained.unmatched)} not learned.")
    graded = measure(kgqa.load(out), measured)
    parts = sorted({each.case.group for each in graded})
    rows = [figures("all", graded), *(figures(part, [g for g in graded if g.case.group == part]) for part in parts)]
    print(markdown_table("Whole answers, in percent:", [HEADER, *rows]))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("way", choices=("corrections", "training"))
    parser.add_argument("--split", choices=("dev", "test"), default="dev")
    parser.add_argument("--limit", type=int, default=10_000, metavar="N", help="measure an even sample")
    parser.add_argument("--trained", type=Path, metavar="FOLDER", help="keep the workspace here, or measure that one")
    options = parser.parse_args()
    training = list(zograscope("dev"))
    asked = list(zograscope("test")) if options.split == "test" else training[4::5]
    training = [case for place, case in enumerate(training) if options.split == "test" or place % 5 != 4]
    asked = asked[:: -(-len(asked) // options.limit)]
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["XDG_DATA_HOME"] = scratch  # where corrections are saved
        if options.way == "corrections":
            by_corrections(training, asked)
        else:
            by_training(training, asked, options.trained or Path(scratch) / "zograscope")
