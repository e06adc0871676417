"""An analysis as the workbench shows it, and as one HTML file."""

from typing import Any

from kgqa.answer.answerer import Answerer
from kgqa.evaluation.analysis.notes import Notes
from kgqa.evaluation.analysis.records import CAUSES
from kgqa.evaluation.analysis.selection import Analysis, Difference, expected_error
from kgqa.evaluation.papers import published
from kgqa.evaluation.results import read_results
from kgqa.ui.views.plots import alpha_plot, reliability_plot, score_plot
from kgqa.ui.views.rendering import render, styles

LISTED = 2_000  # questions in each list of a report


def analysis_context(workspace: Answerer, analysis: Analysis, difference: Difference | None) -> dict[str, Any]:
    bins = analysis.reliability()
    return {
        "analysis": analysis,
        "hits": [record.right for record in analysis if record.gold],
        "causes": analysis.causes(),
        "cause_names": CAUSES,
        "slices": analysis.slices(),
        "difference": difference,
        "alpha_plot": alpha_plot(analysis.by_alpha()),
        "score_plot": score_plot(analysis.records),
        "reliability_plot": reliability_plot(bins),
        "calibration_error": expected_error(bins),
        "choosing": workspace.manifest.choosing,
        "results": read_results(workspace.folder),
        "published": published(workspace.manifest),
    }


def report(
    workspace: Answerer, analysis: Analysis, baseline: Analysis | None = None, notes: Notes | None = None
) -> str:
    """With `notes`, those on the listed questions are included."""
    context = analysis_context(workspace, analysis, analysis.against(baseline) if baseline else None)
    context |= {"title": analysis.title, "baseline_title": baseline.title if baseline else "", "filters": None}
    found = notes.by_key(workspace.name) if notes else {}
    return render("report", static=True, name=workspace.name, styles=styles(), listed=LISTED, notes=found, **context)
