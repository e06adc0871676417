"""An analysis as the Errors tab shows it, and as one HTML file."""

import threading
from typing import Any
from weakref import WeakKeyDictionary

from cachetools import cached

from kgqa.answer.answerer import Answerer
from kgqa.evaluation.analysis.analysis import Analysis
from kgqa.evaluation.analysis.listing import Filters, Selection, select
from kgqa.evaluation.analysis.notes import Notes
from kgqa.evaluation.analysis.records import BUILT_IN_SLICES, CAUSES
from kgqa.evaluation.analysis.summary import side_by_side
from kgqa.evaluation.papers import published
from kgqa.evaluation.question_set import links_by_default
from kgqa.ui.views.plots import alpha_plot, reliability_plot, score_plot
from kgqa.ui.views.rendering import render, styles
from kgqa.workspace.results_file import read_results

LISTED = 2_000  # questions in each list of a report


def analysis_context(workspace: Answerer, selection: Selection) -> dict[str, Any]:
    """Gather what the templates need to draw an analysis."""
    whole, baseline, narrowed = selection.whole, selection.baseline, selection.narrowed is not selection.whole
    return _figures(selection.narrowed) | {
        "selection": selection,
        "analysis": selection.narrowed,
        "narrowed": narrowed,
        "whole_difference": whole.against(baseline) if baseline and narrowed else selection.difference,
        "filter_values": _figures(whole)["filter_values"],
        "column_slices": _figures(whole)["column_slices"],
        "occurring_causes": {*_figures(whole)["causes"], *(baseline.causes() if baseline else ())},
        "side_by_side": side_by_side(selection.difference) if selection.difference else [],
        "built_in_slices": BUILT_IN_SLICES,
        "cause_names": CAUSES,
        "sums_scores": workspace.traits.sums_scores,
        "results": read_results(workspace.folder) if workspace.splits and not whole.is_other_system else {},
        "results_linked": links_by_default(workspace, "test"),
        "published": published(workspace.manifest),
    }


@cached(WeakKeyDictionary(), key=lambda analysis: analysis, lock=threading.Lock())
def _figures(analysis: Analysis) -> dict[str, Any]:
    """Compute the groups, slices and plots, which are kept for as long as the analysis is."""
    slices = analysis.slices()
    return {
        "causes": analysis.causes(),
        "groups": analysis.groups(),
        "slices": slices,
        "column_slices": sorted((part.by, part.value) for part in slices if part.by not in BUILT_IN_SLICES),
        "filter_values": {by: sorted(part.value for part in slices if part.by == by) for by in BUILT_IN_SLICES},
        "alpha_plot": alpha_plot(analysis.by_alpha()),
        "score_plot": score_plot(analysis.records),
        "reliability_plot": reliability_plot(analysis.reliability()),
    }


def report(
    workspace: Answerer, analysis: Analysis, baseline: Analysis | None = None, notes: Notes | None = None
) -> str:
    """Write the whole analysis as HTML that loads nothing. With `notes`, the workspace's notes are included."""
    all_notes = notes.all(workspace.name) if notes else []
    selection = select(analysis, Filters(), baseline, all_notes)
    context = analysis_context(workspace, selection) | {"name": workspace.name, "notes": all_notes}
    by_cause = {cause: [row for row in selection.rows if row.record.cause == cause] for cause in context["causes"]}
    return render("report", static=True, styles=styles(), listed=LISTED, by_cause=by_cause, **context)
