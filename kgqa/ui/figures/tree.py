"""The figure of the dependency tree. It has a row for each word, so that a question of any length fits a column."""

from collections.abc import Mapping

from kgqa.answer.explanation import Explanation
from kgqa.errors import KgqaError
from kgqa.text.words import short_label
from kgqa.ui.figures.drawing import (
    FAINT,
    GAP,
    INK,
    MARGIN,
    MUTED,
    ORANGE,
    WHITE,
    Box,
    Drawing,
    LegendEntry,
    Line,
    Style,
    tint,
)
from kgqa.ui.figures.fonts import LINE, full_width, wrap
from kgqa.ui.figures.question_heading import question_heading
from kgqa.ui.views.tree import Tree, tree

_WORD, _TOPIC, _UNUSED = Style(WHITE, FAINT), Style(INK, INK), Style(WHITE, ORANGE, 1.0, (2.5, 1.2))
_HEAT = "#e69f00"
_PADDING = 2.0
_LEAST_CELL, _WIDEST_CELL, _WIDEST_LEVEL = 19.0, 36.0, 7.0


def tree_figure(drawing: Drawing, explanation: Explanation, effects: Mapping[str, float] | None = None) -> None:
    laid_out, tokens = tree(explanation, effects), explanation.tokens
    if not tokens:
        raise KgqaError("The question was not parsed, so there is no tree to draw.")
    question_heading(drawing, explanation)
    columns = _weight_columns(laid_out)
    levels = max((arc.level for arc in laid_out.arcs), default=0)
    labels = ["root" if word.is_root else token.dep for word, token in zip(laid_out.words, tokens, strict=True)]

    room = drawing.inner_width - _LEAST_CELL * len(columns) - 2 * GAP
    arcs_width = min(_WIDEST_LEVEL * (levels + 1), 0.3 * room)
    label_width = min(max(map(full_width, labels)), 0.3 * room)
    word_width = max(full_width(word.text, word.is_root) for word in laid_out.words) + 2 * _PADDING
    word_width = min(word_width, room - arcs_width - label_width)
    spare = room - arcs_width - label_width - word_width
    cell_width = min(_LEAST_CELL + spare / max(len(columns), 1), _WIDEST_CELL)
    word_left = MARGIN + (spare - (cell_width - _LEAST_CELL) * len(columns)) / 2 + arcs_width
    cells_left = word_left + word_width + label_width + 2 * GAP

    titles = [wrap(title, cell_width - 1) for title, _ in columns]
    for number, title in enumerate(titles):
        drawing.write(title, cells_left + cell_width * (number + 0.5), drawing.bottom, "center", colour=MUTED)
    drawing.bottom += LINE * max(map(len, titles), default=0)
    middles = []
    for row, (word, label) in enumerate(zip(laid_out.words, labels, strict=True)):
        text, label_lines = wrap(word.text, word_width - 2 * _PADDING, word.is_root), wrap(label, label_width)
        top, height = drawing.bottom + 1, LINE * max(len(text), len(label_lines)) + _PADDING
        style = _UNUSED if word.is_unused else _TOPIC if word.is_topic else _WORD
        drawing.shapes.append(Box(word_left, top, word_width, height, style, 2))
        drawing.write(text, word_left + _PADDING, top + 1, bold=word.is_root, colour=WHITE if style is _TOPIC else INK)
        drawing.write(label_lines, word_left + word_width + GAP, top + 1, colour=MUTED)
        for number, (_, weights) in enumerate(columns):
            if (weight := weights[row]) is not None:
                left = cells_left + cell_width * number
                drawing.shapes.append(
                    Box(left + 0.5, top, cell_width - 1, height, Style(tint(_HEAT, 0.06 + 0.8 * weight)))
                )
                drawing.write([f"{weight:.2f}"], left + cell_width / 2, top + 1, "center")
        middles.append(top + height / 2)
        drawing.bottom = top + height + 1

    for arc in laid_out.arcs:
        x = word_left - min(5.0, arcs_width / 2) - (arcs_width - min(5.0, arcs_width / 2)) * arc.level / (levels + 0.3)
        start, end = middles[arc.head] + (3.2 if arc.child > arc.head else -3.2), middles[arc.child]
        drawing.shapes.append(
            Line([(word_left, start), (x, start), (x, end), (word_left - 3, end)], Style(None, MUTED, 0.5))
        )
        drawing.arrowhead((word_left - 0.3, end), 1, MUTED, half_height=1.4)
    _legend(drawing, explanation, laid_out)


def _weight_columns(laid_out: Tree) -> list[tuple[str, list[float | None]]]:
    columns: list[tuple[str, list[float | None]]] = []
    if any(word.effect is not None for word in laid_out.words):
        columns.append(("effect", [word.effect for word in laid_out.words]))
    columns += [(f"hop {number}", list(weights)) for number, (_, weights) in enumerate(laid_out.rows, 1)]
    if not laid_out.rows and any(word.weight for word in laid_out.words):
        columns.append(("attention", [word.weight for word in laid_out.words]))
    return columns


def _legend(drawing: Drawing, explanation: Explanation, laid_out: Tree) -> None:
    entries = [LegendEntry("box", _TOPIC, "names something in the graph")] * any(w.is_topic for w in laid_out.words)
    entries += [LegendEntry("box", _UNUSED, "could not be used")] * any(word.is_unused for word in laid_out.words)
    notes = ["An arrow leads from a head to its dependent, beside which is their relation."]
    if any(word.effect is not None for word in laid_out.words):
        notes.append("A word's effect is what the first candidate loses without it.")
    if hops := [
        f"hop {n}, {'~' * hop.reversed}{short_label(hop.relation)}" for n, (hop, _) in enumerate(laid_out.rows, 1)
    ]:
        start = f" from {explanation.topics[0].name}" if len(explanation.topics) > 1 else ""
        notes.append(f"The attention{start} is that of {'; '.join(hops)}.")
    if any(hop.reversed for hop, _ in laid_out.rows):
        notes.append("~ goes against a relation.")
    drawing.legend(entries, *notes)
