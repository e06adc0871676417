"""The content of the tables, for LaTeX and for CSV alike."""

from collections.abc import Sequence
from typing import NamedTuple

from kgqa.answer.answerer import Answerer
from kgqa.answer.explanation import Explanation
from kgqa.errors import KgqaError
from kgqa.evaluation.analysis.analysis import Slice
from kgqa.evaluation.analysis.groups import Group
from kgqa.evaluation.analysis.listing import Selection
from kgqa.evaluation.analysis.records import CAUSES
from kgqa.evaluation.analysis.summary import side_by_side
from kgqa.evaluation.papers import published
from kgqa.ui.figures.modes import mode_for
from kgqa.ui.views.result_table import shown_cells
from kgqa.workspace.results_file import read_results

SCORE_TITLES = {"score": "final", "probability": "final"}  # the other scores go by their fields' names


class Number(NamedTuple):
    """A number, which CSV has in full, with the text that LaTeX shows for it."""

    value: float
    text: str


Cell = str | bool | Number | None


class PaperTable(NamedTuple):
    caption: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]


def answers_table(explanation: Explanation) -> PaperTable:
    if not (table := explanation.shown_table):
        raise KgqaError("The question has no answer, so there is no table to save.")

    def cell(value: str | float | bool | None, text: str) -> Cell:
        return value if value is None or isinstance(value, str | bool) else Number(value, text)

    rows = [
        [cell(value, shown.text) for value, shown in zip(values, cells, strict=True)]
        for values, cells in zip(table.rows, shown_cells(table), strict=True)
    ]
    return PaperTable(explanation.question, table.columns, rows)


def scores_table(explanation: Explanation) -> PaperTable:
    """List the candidates' scores or, for a query, those of its readings."""
    rows: list[list[Cell]]
    if kinds := score_kinds(explanation):
        columns = ["candidate", *(SCORE_TITLES.get(kind, kind) for kind in kinds), "answer"]
        rows = [
            [c.name, *(_number(getattr(c, kind), ".2f") for kind in kinds), c.name in explanation.answer_names]
            for c in explanation.candidates
        ]
    else:
        columns = ["reading", "forward", "backward", "share", "run"]
        rows = [
            [r.text, *(_number(value, ".2f") for value in (r.forward, r.backward, min(r.weight, 1))), r.taken]
            for r in explanation.readings
        ]
    return PaperTable(explanation.question, columns, rows)


def score_kinds(explanation: Explanation) -> list[str]:
    """Name the scores that the candidates have. There are none for a query, which has its readings' instead."""
    candidates = explanation.candidates
    kinds = [k for k in mode_for(explanation).score_columns if any(getattr(c, k) is not None for c in candidates)]
    if not kinds and not explanation.readings:
        raise KgqaError("The question has no candidate and no reading, so there are no scores.")
    return kinds


def causes_table(selection: Selection) -> PaperTable:
    causes = selection.narrowed.causes()
    rows = [(CAUSES[cause], _count(count), _percent(count / sum(causes.values()))) for cause, count in causes.items()]
    return PaperTable(f"Errors by cause. {analysis_scope(selection)}", ["cause", "errors", "share, %"], rows)


def groups_table(selection: Selection) -> PaperTable:
    rows = [(group_name(group), _count(group.errors)) for group in selection.narrowed.groups()]
    return PaperTable(f"Groups of errors. {analysis_scope(selection)}", ["group", "errors"], rows)


def slices_table(selection: Selection) -> PaperTable:
    rows = [
        (slice_name(part), _count(part.questions), *map(_percent, (part.accuracy, *part.interval)))
        for part in selection.narrowed.slices()
    ]
    caption = f"Accuracy by slice, worst first, with its 95% interval. {analysis_scope(selection)}"
    return PaperTable(caption, ["slice", "questions", "right, %", "from", "to"], rows)


def reliability_table(selection: Selection) -> PaperTable:
    bins = selection.narrowed.reliability()
    rows = [(_percent(part.confidence), _percent(part.accuracy), _count(part.questions)) for part in bins]
    return PaperTable(f"Reliability. {analysis_scope(selection)}", ["confidence, %", "right, %", "questions"], rows)


def comparison_table(selection: Selection) -> PaperTable:
    if not (difference := selection.difference):
        raise KgqaError("A comparison needs a baseline.")
    now, before = (side.title for side in difference.compared)
    rows: list[Sequence[Cell]] = [*side_by_side(difference)]
    rows.append(("right for this one alone", _count(len(difference.fixed)), _count(len(difference.broken))))
    rows.append(("p, exact McNemar test", Number(difference.p, _p_text(difference.p)), None))
    return PaperTable(f"{now} against {before}, on {difference.questions:,} questions.", ["", now, before], rows)


def variants_table(workspace: Answerer) -> PaperTable:
    """List each variant's hits@1 as it was measured at training, beside the papers' figures."""
    results, papers = read_results(workspace.folder) if workspace.splits else {}, published(workspace.manifest)
    rows = [
        (
            variant,
            *map(_percent, (result["embedding_hits@1"], result["hits@1"], *result["interval"])),
            *[papers.figures.get(variant)] * bool(papers.figures),
        )
        for variant, result in results.items()
        if result["hits@1"] is not None
    ]
    if not rows:
        raise KgqaError(f"{workspace.name} has no measured variants.")
    caption = f"Test hits@1 of {workspace.name}, in %: before the graph stage, and final with its 95% interval."
    return PaperTable(caption, ["variant", "before", "final", "from", "to", *["paper"] * bool(papers.figures)], rows)


def analysis_scope(selection: Selection) -> str:
    """Say in a sentence which system and which questions the figures are of."""
    whole, narrowed = selection.whole, selection.narrowed
    count = f"{len(whole):,}" if narrowed is whole else f"a filtered {len(narrowed):,} of the {len(whole):,}"
    source = f" ({whole.source})" if whole.source and whole.source != whole.title else ""
    return f"Results of {whole.title or 'the system'} on {count} questions{source}."


def slice_name(part: Slice) -> str:
    return f"{part.by}: {part.value}"


def group_name(group: Group) -> str:
    return f"worded “{group.value}”" if group.by == "wording" else group.value


def _number(value: float | None, form: str) -> Number | None:
    return None if value is None else Number(value, format(value, f"z{form}"))


def _count(value: int) -> Number:
    return Number(value, f"{value:,}")


def _percent(share: float | None) -> Number | None:
    return _number(share and round(100 * share, 10), ".1f")


def _p_text(p: float) -> str:
    return "< 0.001" if p < 0.001 else f"{p:.3f}"
