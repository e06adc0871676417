"""The figures of a question's numbers: its candidates' scores and ranks, its readings, and its answer's bar chart."""

from itertools import accumulate

from kgqa.answer.explanation import Explanation
from kgqa.errors import KgqaError
from kgqa.ui.figures.bar_chart import BAR, BarCell, BarRow, draw_bars
from kgqa.ui.figures.drawing import ANSWER, BLUE, GAP, MARGIN, MUTED, WHITE, Box, Drawing, LegendEntry, Line, Style
from kgqa.ui.figures.fonts import LINE, full_width, wrap
from kgqa.ui.figures.question_heading import question_heading
from kgqa.ui.figures.tables import SCORE_TITLES, score_kinds
from kgqa.ui.views.charts import Bar, bars, score_rows, stage_orders
from kgqa.ui.views.result_table import shown_result

MAX_BARS = 40
_OTHER = Style(WHITE, MUTED, 0.5)


def scores_figure(drawing: Drawing, explanation: Explanation) -> None:
    """Draw the candidates' scores or, for a query, those of its readings."""
    question_heading(drawing, explanation)
    if not (columns := score_kinds(explanation)):
        _draw_readings(drawing, explanation)
        return
    rows = [
        BarRow(row.candidate.name, [BarCell(_score_text(bar), bar) for bar in row.bars], row.is_answer)
        for row in score_rows(explanation, None, columns)
    ]
    draw_bars(drawing, ["candidate", *(SCORE_TITLES.get(kind, kind) for kind in columns)], rows)
    final = "Final is a probability." if "probability" in columns else "The scores are not probabilities."
    shared = "Forward and backward share a scale." if "backward" in columns else ""
    entries = [LegendEntry("box", ANSWER, "answer")] * any(row.marked for row in rows)
    drawing.legend([*entries, LegendEntry("box", BAR, "score, from 0")], final, shared)


def _score_text(bar: Bar) -> str:
    if bar.value is None:
        return "–"
    return f"{bar.value:.0%}" if bar.kind == "probability" else f"{bar.value:z.2f}".replace("-", "−")


def _draw_readings(drawing: Drawing, explanation: Explanation) -> None:
    rows = []
    for reading in explanation.readings:
        chances = bars("chance", [reading.forward, reading.backward, min(reading.weight, 1)], [1.0])
        rows.append(BarRow(reading.text, [BarCell(_score_text(bar), bar) for bar in chances], reading.taken))
    draw_bars(drawing, ["reading", "forward", "backward", "share"], rows)
    drawing.legend(
        [LegendEntry("box", ANSWER, "the reading that was run")] * any(row.marked for row in rows),
        "Forward is the chance that the reader writes a query for the question, and backward the chance that the query",
        "restores the question. The bars run from 0 to 1.",
    )


def answer_chart(drawing: Drawing, explanation: Explanation) -> None:
    """Draw the bar chart of a ranking, a grouping or a comparison."""
    result, table = shown_result(explanation), explanation.shown_table
    if not (result and result.bars and table):
        raise KgqaError("Only a ranking, a grouping or a comparison of numbers has a bar chart. Save this as a table.")
    charted, shown = result.numeric[-1], result.rows[:MAX_BARS]
    named = [index for index in range(len(table.columns)) if index != charted]
    rows = [
        BarRow(", ".join(row[index].text or "–" for index in named), [BarCell(row[charted].text or "–", bar)])
        for row, bar in zip(shown, result.bars, strict=False)
    ]
    question_heading(drawing, explanation, with_answer=False, with_reading=True)
    draw_bars(drawing, [", ".join(table.columns[index] for index in named), table.columns[charted]], rows)
    more = f"These are the first {len(shown)} of {len(table.rows):,} rows." if len(table.rows) > len(shown) else ""
    drawing.legend([LegendEntry("box", BAR, f"the answer's {table.columns[charted]}, from 0")], more)


def ranks_figure(drawing: Drawing, explanation: Explanation) -> None:
    """Draw a line for each candidate through its rank after each stage."""
    orders, candidates = stage_orders(explanation), explanation.candidates
    if not any(rank for order in orders.values() for _, rank in order):
        raise KgqaError("No candidate was ranked, so there are no ranks to draw.")
    question_heading(drawing, explanation)
    is_answer = [candidate.name in explanation.answer_names for candidate in candidates]
    final = [index for index, _ in list(orders.values())[-1]]
    name_width = min(max(full_width(candidates[i].name, is_answer[i]) for i in final), 0.33 * drawing.inner_width)
    step = (drawing.inner_width - name_width - GAP) / len(orders)
    pill = max(full_width(str(rank)) for order in orders.values() for _, rank in order if rank) + 8
    middles = [MARGIN + step * (number + 0.5) for number in range(len(orders))]
    titles = [wrap("+ " * bool(number) + stage, step - 1) for number, stage in enumerate(orders)]
    for title, middle in zip(titles, middles, strict=True):
        drawing.write(title, middle, drawing.bottom, "center", colour=MUTED)
    names_left = middles[-1] + pill / 2 + GAP
    names = [wrap(candidates[index].name, drawing.right - names_left, is_answer[index]) for index in final]
    tops = list(accumulate((LINE * len(n) + GAP for n in names), initial=drawing.bottom + LINE * max(map(len, titles))))
    ys = [top + (LINE * len(name) + GAP) / 2 for top, name in zip(tops, names, strict=False)]
    for index, name, y in sorted(zip(final, names, ys, strict=True), key=lambda row: is_answer[row[0]]):
        style, points = ANSWER if is_answer[index] else _OTHER, []
        for x, order in zip(middles, orders.values(), strict=True):
            row, rank = next((row, rank) for row, (other, rank) in enumerate(order) if other == index)
            points += [(x - pill / 2, ys[row]), (x + pill / 2, ys[row])]
            drawing.shapes.append(Box(x - pill / 2, ys[row] - LINE / 2 - 0.5, pill, LINE + 1, style, LINE / 2))
            drawing.write([str(rank or "–")], x, ys[row] - LINE / 2, "center")
        links = zip(points[1::2], points[2::2], strict=False)
        drawing.shapes += [Line(ends, style._replace(fill=None)) for ends in links]
        drawing.write(name, names_left, y - LINE * len(name) / 2, bold=is_answer[index])
    drawing.bottom = tops[-1]
    entries = [LegendEntry("line", Style(None, BLUE, ANSWER.width), "answer")] * any(is_answer)
    entries += [LegendEntry("line", _OTHER._replace(fill=None), "other candidate")] * (not all(is_answer))
    drawing.legend(entries, "A number is the candidate's rank among all candidates after that stage.")
