"""A chart with a row for each name, and in it one or more numbers with their bars."""

from collections.abc import Sequence
from typing import NamedTuple

from kgqa.ui.figures.drawing import ANSWER, BLUE, GAP, INK, MARGIN, MUTED, SHADE, Box, Drawing, Line, Style
from kgqa.ui.figures.fonts import LINE, full_width, least_width, wrap
from kgqa.ui.views.charts import Bar

BAR = Style(BLUE)
INTERVAL = Style(None, INK, 0.7)
_PADDING = 2.0
_THIN_BAR, _THICK_BAR = 2.6, 6.0


class BarCell(NamedTuple):
    text: str
    bar: Bar  # its ends are in per cent of the column
    interval: tuple[float, float] | None = None  # as shares of the column
    style: Style = BAR


class BarRow(NamedTuple):
    name: str
    cells: Sequence[BarCell]
    marked: bool = False  # it is the answer


def draw_bars(drawing: Drawing, titles: Sequence[str], rows: Sequence[BarRow]) -> None:
    """Draw the rows under their titles, the first of which is that of the names.

    A single column has long bars, with the numbers before them. Several have a thin bar under each number.
    """
    columns, room = len(titles) - 1, drawing.inner_width - 2 * _PADDING
    numbers = max(full_width(cell.text) for row in rows for cell in row.cells)
    names = max(full_width(titles[0]), *(full_width(row.name, row.marked) for row in rows))
    if columns == 1:
        numbers = min(numbers, 0.3 * room)
        name_width = min(names, 0.45 * room)
    else:
        name_width = min(names, max(room - columns * (max(numbers, *map(least_width, titles[1:])) + GAP), 0.22 * room))
    step = (room - name_width) / columns
    lefts = [MARGIN + _PADDING + name_width + GAP + step * column for column in range(columns)]

    headings = [wrap(title, step - 2 if number else name_width) for number, title in enumerate(titles)]
    drawing.bottom += LINE * max(map(len, headings))
    for heading, left in zip(headings, [MARGIN + _PADDING, *lefts], strict=True):
        drawing.write(heading, left, drawing.bottom - LINE * len(heading), colour=MUTED)
    drawing.rule(drawing.bottom + 0.5)
    drawing.bottom += 2
    for row in rows:
        name = wrap(row.name, name_width, row.marked)
        texts = [wrap(cell.text, numbers if columns == 1 else step - 2) for cell in row.cells]
        cell_height = LINE * max(map(len, texts)) + (_THIN_BAR + 1) * (columns > 1)
        height = max(LINE * len(name), cell_height) + 2
        middle = drawing.bottom + height / 2
        if row.marked:
            drawing.shapes.append(
                Box(MARGIN, drawing.bottom, drawing.inner_width, height, ANSWER._replace(width=0.6), 2)
            )
        drawing.write(name, MARGIN + _PADDING, middle - LINE * len(name) / 2, bold=row.marked)
        top = middle - cell_height / 2
        for cell, text, left in zip(row.cells, texts, lefts, strict=True):
            if columns == 1:
                drawing.write(text, left + numbers, top, "right")
                start = left + numbers + GAP
                _draw_bar(
                    drawing, cell, Box(start, middle - _THICK_BAR / 2, left + step - GAP - start, _THICK_BAR, BAR)
                )
            else:
                drawing.write(text, left, top)
                _draw_bar(drawing, cell, Box(left, top + cell_height - _THIN_BAR - 1, step - GAP, _THIN_BAR, BAR))
        drawing.bottom += height + 1.2


def _draw_bar(drawing: Drawing, cell: BarCell, track: Box) -> None:
    if cell.bar.value is None:
        return
    left, width = track.left + track.width * cell.bar.left / 100, track.width * cell.bar.width / 100
    drawing.shapes += [track._replace(style=Style(SHADE)), track._replace(left=left, width=width, style=cell.style)]
    if cell.interval:
        low, high = (track.left + track.width * end for end in cell.interval)
        middle, half = track.top + track.height / 2, track.height / 3
        drawing.shapes.append(Line([(low, middle), (high, middle)], INTERVAL))
        drawing.shapes += [Line([(x, middle - half), (x, middle + half)], INTERVAL) for x in (low, high)]
