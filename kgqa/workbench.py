"""Error analysis from Python. `docs/guide/errors.md` has examples."""

from kgqa.answer.probes.cuts import smallest_cut
from kgqa.answer.probes.why_not import why_not
from kgqa.answer.probes.words import word_effects
from kgqa.evaluation.analysis.analysis import Analysis
from kgqa.evaluation.analysis.csv_export import records_csv
from kgqa.evaluation.analysis.notes import Notes
from kgqa.evaluation.analysis.run import analyse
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
