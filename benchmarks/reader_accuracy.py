"""Whole answers on graphs that were never trained on: `python benchmarks/reader_accuracy.py [SET...] [--split test]`.

Linking is included, and a declined question counts as missed unless it must be declined. An answer is right if each
gold column, as a set, is one of its columns. F1 is over the values of all columns together, as CK25 is scored.
"""

import argparse
import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from reader.sets import SETS, Case, SourceId

from kgqa.answer.answerer import Answerer
from kgqa.answer.prediction import Prediction
from kgqa.answer.whole_answers import Column, gold_column, has_columns, overlap
from kgqa.evaluation.analysis.analysis import calibration_error, reliability
from kgqa.evaluation.measure import answer_columns, describe_reading
from kgqa.evaluation.report import markdown_table
from kgqa.output_files import check_output, write_output

HEADER = ("", "questions", "right", "wrong", "declined", "answers that are wrong", "first reading", "F1", "ECE")


class Graded(NamedTuple):
    case: Case
    status: str
    confidence: float | None  # None where it makes no claim, because words were not used
    reading_right: bool  # the first reading gives gold, whatever the status
    f1: float
    features: Any  # those from which the reader's confidence is computed
    report: str  # for --errors

    @property
    def answered(self) -> bool:
        return self.status == "answered"

    @property
    def right(self) -> bool:
        return not self.answered if self.case.gold is None else self.answered and self.reading_right


def grade(workspace: Answerer, case: Case, prediction: Prediction, names: dict[str, str]) -> Graded:
    """`names` has the graph's name for each source id."""
    values = [[names.get(v.value, v.value) if isinstance(v, SourceId) else v for v in c] for c in case.gold or ()]
    gold, given = list(map(gold_column, values)), answer_columns(workspace, prediction)
    compared = given if case.any_column or len(gold) > 1 else given[:1]
    right = bool(gold and given) and has_columns(compared, gold)
    f1 = overlap(_joined(given), _joined(gold)).f1 if gold and prediction.status == "answered" else 0.0
    read = getattr(prediction, "read", None)
    report = (
        f"{case.question}  [{case.graph}]\n  {prediction.status}, {prediction.confidence:.2f} {prediction.message}\n"
        f"  read as: {describe_reading(workspace, prediction)}\n  gave: {prediction.answers[:5]}\n"
        f"  gold: {None if case.gold is None else [column[:5] for column in values]}"
    )
    confidence = None if prediction.unused_words else prediction.confidence
    return Graded(case, prediction.status, confidence, right, f1, read and read.features, report)


def _joined(columns: Sequence[Column]) -> Column:
    return frozenset[frozenset[str]]().union(*columns)


def source_names(workspace: Answerer) -> dict[str, str]:
    return dict(zip(workspace.graph.entities.column("source_id").to_pylist(), workspace.graph.names, strict=True))


def grade_all(cases: Sequence[Case], switches: dict[str, Any]) -> Iterator[Graded]:
    for _, group in groupby(sorted(cases, key=lambda case: case.graph), lambda case: case.graph):
        of_graph = list(group)
        workspace = of_graph[0].open_workspace()
        names = source_names(workspace)
        predictions = workspace.predict([case.question for case in of_graph], workspace.switches(**switches))
        for case, prediction in zip(of_graph, predictions, strict=True):
            yield grade(workspace, case, prediction, names)


def figures(title: str, graded: Sequence[Graded]) -> list[str]:
    """Right, wrong and declined add up to all. A question that must be declined, and is, counts as right."""

    def percent(values: Sequence[float]) -> str:
        return f"{100 * np.mean(values):.1f}" if values else "–"

    answerable = [each for each in graded if each.case.gold is not None]
    bins = reliability([(each.confidence, each.reading_right) for each in graded if each.confidence is not None])
    return [
        title,
        f"{len(graded):,}",
        percent([each.right for each in graded]),
        percent([each.answered and not each.right for each in graded]),
        percent([not (each.answered or each.right) for each in graded]),
        percent([not each.right for each in graded if each.answered]),
        percent([each.reading_right for each in answerable]),
        f"{np.mean([each.f1 for each in answerable]):.3f}" if answerable else "–",
        f"{calibration_error(bins):.3f}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", metavar="SET", help=f"of {', '.join(SETS)} (default: all that have a dev)")
    parser.add_argument("--split", choices=("dev", "test"), default="dev")
    parser.add_argument("--limit", type=int, metavar="N", help="an even sample of each set")
    parser.add_argument("--variant", default="full", help="no-syntax or no-gcn")
    parser.add_argument("--no-backward", dest="backward", action="store_false", help="leave out the backward check")
    parser.add_argument("--groups", action="store_true", help="add a row for each form, part or database")
    parser.add_argument("--errors", action="store_true", help="print each miss, with its reading and gold")
    parser.add_argument("--dump", type=Path, metavar="FILE", help="write JSON Lines from which to fit the confidence")
    options = parser.parse_args()
    if unknown := set(options.sets) - SETS.keys():
        parser.error(f"there is no set {min(unknown)}")
    if options.dump:
        check_output(options.dump)
    rows, lines = [], []
    for name in options.sets or [name for name in SETS if name != "ck25" or options.split == "test"]:
        cases = list(SETS[name](options.split))
        count = min(options.limit or len(cases), len(cases))
        cases = [cases[i * len(cases) // count] for i in range(count)]
        graded = list(grade_all(cases, {"variant": options.variant, "backward": options.backward}))
        groups = defaultdict(list)
        for each in graded:
            groups[each.case.group].append(each)
            fields = {"set": name, "question": each.case.question, "right": each.reading_right, "status": each.status}
            lines.append(json.dumps(fields | {"features": each.features}, default=float) + "\n")
            if options.errors and not each.right:
                print(each.report, flush=True)
        rows.append(figures(name, graded))
        rows += [figures(f"– {group}", groups[group]) for group in sorted(groups) if options.groups and group]
    print(markdown_table(f"Whole answers on {options.split}, in percent:", [HEADER, *rows]))
    if options.dump:
        write_output(options.dump, "".join(lines))


if __name__ == "__main__":
    main()
