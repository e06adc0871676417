"""The axes of a plot of points and lines."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from matplotlib.ticker import MaxNLocator

from kgqa.ui.figures.drawing import GAP, MARGIN, MUTED, RULE, Drawing, Line, Point, Style
from kgqa.ui.figures.fonts import LINE, text_width, wrap

_ASPECT, _TALLEST = 0.62, 200.0
_INSET = 6.0  # between the axes and the ends of the scales, so that a large dot there stays inside


class Axis(NamedTuple):
    title: str
    values: Sequence[float]  # it covers these, and runs on to round numbers
    least: float = -math.inf  # that a value can be
    greatest: float = math.inf

    def ticks(self) -> list[tuple[float, str]]:
        low, high = min(self.values), max(self.values)
        margin = max(1 - (high - low), 0) / 2
        ends = max(low - margin, self.least), min(high + margin, self.greatest)
        ticks = MaxNLocator(6, steps=[1, 2, 5, 10]).tick_values(*ends)
        return [(float(tick), f"{round(tick, 6):zg}".replace("-", "−")) for tick in ticks]


def draw_axes(drawing: Drawing, x_axis: Axis, y_axis: Axis) -> Callable[[float, float], Point]:
    """Draw the axes at the bottom of the drawing, and return the function that places a pair of values between them."""
    x_ticks, y_ticks = x_axis.ticks(), y_axis.ticks()
    drawing.paragraph(y_axis.title)
    widest = max(text_width(label) for _, label in x_ticks)
    left = MARGIN + max(widest / 2, *(text_width(label) + 3 for _, label in y_ticks))
    right = drawing.right - max(widest / 2, _INSET)
    top = drawing.bottom + _INSET + 1
    bottom = top + min(_ASPECT * drawing.width, _TALLEST)

    def place(x: float, y: float) -> Point:
        across = (x - x_ticks[0][0]) / (x_ticks[-1][0] - x_ticks[0][0])
        up = (y - y_ticks[0][0]) / (y_ticks[-1][0] - y_ticks[0][0])
        return left + _INSET + across * (right - left - _INSET), bottom - _INSET - up * (bottom - _INSET - top)

    axis = Style(None, MUTED, 0.5)
    for value, label in y_ticks:
        y = place(0, value)[1]
        drawing.shapes.append(Line([(left, y), (right, y)], RULE))
        drawing.write([label], left - 3, y - LINE / 2, "right")
    spacing = (right - left - _INSET) / (len(x_ticks) - 1)
    for value, label in x_ticks[:: math.ceil((widest + GAP) / spacing)]:
        x = place(value, 0)[0]
        drawing.shapes.append(Line([(x, bottom), (x, bottom + 2)], axis))
        drawing.write([label], x, bottom + 2.5, "center")
    drawing.shapes.append(Line([(left, top), (left, bottom), (right, bottom)], axis))
    title = wrap(x_axis.title, right - left)
    drawing.write(title, (left + right) / 2, bottom + LINE + GAP, "center", colour=MUTED)
    drawing.bottom = bottom + LINE * (1 + len(title)) + GAP
    return place
