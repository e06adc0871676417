"""Error analysis from Python. `docs/guide/errors.md` has examples."""

from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from kgqa.answer.answerer import Answerer
from kgqa.answer.probes.cuts import smallest_cut
from kgqa.answer.probes.why_not import why_not
from kgqa.answer.probes.words import word_effects
from kgqa.evaluation.analysis.notes import Notes
from kgqa.evaluation.analysis.run import Progress, run_analysis
from kgqa.evaluation.analysis.selection import Analysis
from kgqa.evaluation.analysis.sheets import records_csv
from kgqa.formats.question_files import read_questions
from kgqa.formats.questions import Question
from kgqa.ui.views.export import export
from kgqa.ui.views.report import report

__all__ = [
    "Analysis",
    "Notes",
    "Question",
    "analyse",
    "export",
    "records_csv",
    "report",
    "smallest_cut",
    "why_not",
    "word_effects",
]


def analyse(
    workspace: Answerer,
    split: str = "test",
    *,
    questions: str | PathLike[str] | Sequence[Question] | None = None,
    link: bool = False,
    progress: Progress = lambda _: None,
    cache: bool = True,
    **switches: Any,
) -> Analysis:
    """A record of each question of a split, or of `questions`: a file or a list. Other keywords are switches."""
    source = f"the {split} split" if questions is None else "given questions"
    if isinstance(questions, str | PathLike):
        source, questions = Path(questions).name, read_questions(str(questions))
    asked = workspace.questions(split) if questions is None else questions
    return replace(run_analysis(workspace, asked, link, workspace.switches(**switches), progress, cache), source=source)
