"""The charts of an analysis, as the Errors tab has them."""

from collections.abc import Sequence

from kgqa.errors import KgqaError
from kgqa.evaluation.analysis.analysis import Analysis
from kgqa.evaluation.analysis.listing import Selection
from kgqa.evaluation.analysis.records import CAUSES
from kgqa.ui.figures.bar_chart import BAR, INTERVAL, BarCell, BarRow, draw_bars
from kgqa.ui.figures.drawing import BLUE, MUTED, ORANGE, WHITE, Drawing, LegendEntry, Line, Style, tint
from kgqa.ui.figures.plot import Axis, draw_axes
from kgqa.ui.figures.tables import analysis_scope, group_name, slice_name
from kgqa.ui.views.charts import Bar, bars
from kgqa.ui.views.plots import score_points

MAX_ROWS = 15  # of groups and of slices
_SERIES = (Style(BLUE, BLUE, 0.9), Style(WHITE, ORANGE, 0.9, (3, 1.5)))  # of the analysis, and of its baseline
_IDEAL = Style(None, MUTED, 0.5, (1, 1.5))


def causes_chart(drawing: Drawing, selection: Selection) -> None:
    causes = selection.narrowed.causes()
    drawing.heading("Errors by cause", analysis_scope(selection))
    _draw_counts(drawing, "cause", [(CAUSES[cause], count) for cause, count in causes.items()], sum(causes.values()))
    drawing.legend([LegendEntry("box", BAR, f"share of the {sum(causes.values()):,} errors")])


def groups_chart(drawing: Drawing, selection: Selection) -> None:
    groups, errors = selection.narrowed.groups(), sum(selection.narrowed.causes().values())
    drawing.heading("The largest groups of errors", analysis_scope(selection))
    _draw_counts(drawing, "group", [(group_name(group), group.errors) for group in groups[:MAX_ROWS]])
    entries = [LegendEntry("box", BAR, f"errors in the group, of {errors:,} in all")]
    drawing.legend(entries, "An error can be in several groups.", _shown_of(groups))


def _draw_counts(drawing: Drawing, title: str, counts: Sequence[tuple[str, int]], total: int = 0) -> None:
    if not counts:
        raise KgqaError(f"There is no {title} of errors to draw.")
    drawn = bars("count", [count for _, count in counts], [total])
    rows = [BarRow(name, [BarCell(f"{count:,}", bar)]) for (name, count), bar in zip(counts, drawn, strict=True)]
    draw_bars(drawing, [title, "errors"], rows)


def slices_chart(drawing: Drawing, selection: Selection) -> None:
    if not (slices := selection.narrowed.slices()):
        raise KgqaError("There is no slice to draw.")
    drawing.heading("Accuracy by slice, worst first", analysis_scope(selection))
    rows, pale = [], Style(tint(BLUE, 0.45))
    for part in slices[:MAX_ROWS]:
        percent = 100 * part.accuracy
        cell = BarCell(f"{percent:.1f}", Bar("share", percent, 0, percent), part.interval, pale)
        rows.append(BarRow(f"{slice_name(part)} ({part.questions:,})", [cell]))
    draw_bars(drawing, ["slice (questions)", "right, %"], rows)
    entries = [LegendEntry("box", pale, "right, from 0 to 100%"), LegendEntry("line", INTERVAL, "95% interval")]
    against = any(part.by == "chain" and "~" in str(part.value) for part in slices[:MAX_ROWS])
    drawing.legend(entries, "~ goes against a relation." * against, _shown_of(slices))


def _shown_of(rows: Sequence[object]) -> str:
    return f"These are the first {MAX_ROWS} of {len(rows):,}." if len(rows) > MAX_ROWS else ""


def alpha_chart(drawing: Drawing, selection: Selection) -> None:
    series = [(side.title, found) for side in _sides(selection) if (found := side.by_alpha())]
    if not series:
        raise KgqaError("There is no backward score here, so accuracy does not depend on α.")
    drawing.heading("Accuracy against α", analysis_scope(selection))
    hits = [100 * share for _, found in series for share in found.values()]
    place = draw_axes(drawing, Axis("α, the backward score's share", (0, 1)), Axis("hits@1, %", hits, 0, 100))
    for (_, found), style in zip(series, _SERIES, strict=False):
        points = [place(alpha, 100 * share) for alpha, share in found.items()]
        drawing.shapes.append(Line(points, style._replace(fill=None)))
        for point in points:
            drawing.dot(point, 1.6, style._replace(dashes=()))
    entries = [
        LegendEntry("line", s._replace(fill=None), title) for (title, _), s in zip(series, _SERIES, strict=False)
    ]
    in_the_end = any(record.choices for record in selection.narrowed)
    drawing.legend(entries, "" if in_the_end else "Hits@1 is taken before the graph stage.")


def scatter_chart(drawing: Drawing, selection: Selection) -> None:
    if not (points := score_points(selection.narrowed.records)):
        raise KgqaError("There is no backward score here to plot against the forward score.")
    drawing.heading("The first candidates' scores", analysis_scope(selection))
    forward, backward = Axis("forward score", [p.x for p in points]), Axis("backward score", [p.y for p in points])
    place, gold, other = draw_axes(drawing, forward, backward), Style(None, BLUE, 0.5), Style(None, ORANGE, 0.7)
    for point in points:
        mark, style = (drawing.dot, gold) if point.kind == "right" else (drawing.cross, other)
        mark(place(point.x, point.y), 1.4, style)
    scored = sum(record.backward is not None and bool(record.gold) for record in selection.narrowed)
    sampled = f"{len(points):,} of the {scored:,} are drawn, each kind sampled on its own." * (len(points) < scored)
    drawing.legend([LegendEntry("dot", gold, "gold"), LegendEntry("cross", other, "not gold")], sampled)


def reliability_chart(drawing: Drawing, selection: Selection) -> None:
    if not (series := [(side, bins) for side in _sides(selection) if (bins := side.reliability())]):
        raise KgqaError("There are no confidences here to plot.")
    drawing.heading("Reliability", analysis_scope(selection))
    first = "candidate" if selection.whole.is_ranked else "reading"
    place = draw_axes(drawing, Axis("confidence", (0, 1)), Axis(f"share whose first {first} is right", (0, 1)))
    drawing.shapes.append(Line([place(0, 0), place(1, 1)], _IDEAL))
    most, entries = max(part.questions for _, bins in series for part in bins), []
    for (side, bins), style in zip(series, (Style(BLUE), Style(None, ORANGE, 0.9)), strict=False):
        for part in bins:
            drawing.dot(place(part.confidence, part.accuracy), 1.3 + 4 * (part.questions / most) ** 0.5, style)
        entries.append(LegendEntry("dot", style, f"{side.title}: calibration error {side.calibration_error:.3f}"))
    note = f"A dot stands for a tenth of the range, and grows with its questions. The largest has {most:,}."
    drawing.legend([*entries, LegendEntry("line", _IDEAL, "perfect calibration")], note)


def _sides(selection: Selection) -> Sequence[Analysis]:
    """Return the analysis and, if there is one, its baseline on the same questions."""
    return selection.difference.compared if selection.difference else [selection.narrowed]
