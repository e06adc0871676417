"""Learning from answers alone, on ZOGRASCOPE: `python benchmarks/teaching.py corrections|training [--split test]`.

`corrections` goes through the training questions in order. For each that is not answered rightly it gives the answer,
and keeps the likeliest reading that is found. `training` gives all the answers to `kgqa.train`. For dev, every fifth
training question is measured and not learned from.
"""

import argparse
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from reader.sets import Case, SourceId, zograscope
from reader_accuracy import HEADER, Graded, figures, grade, source_names

import kgqa
from kgqa.answer.answerer import Answerer
from kgqa.datasets.catalogue import data_folder
from kgqa.evaluation.report import markdown_table
from kgqa.formats.questions import Question


def as_question(case: Case, names: dict[str, str]) -> Question:
    assert case.gold
    return Question(case.question, tuple(names[v.value] if isinstance(v, SourceId) else str(v) for v in case.gold[0]))


def measure(workspace: Answerer, cases: Sequence[Case]) -> list[Graded]:
    predictions = workspace.predict([case.question for case in cases], workspace.switches())
    names = source_names(workspace)
    return [grade(workspace, case, prediction, names) for case, prediction in zip(cases, predictions, strict=True)]
