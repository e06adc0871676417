"""A figure as a list of shapes and lines of text, from which both the SVG and the PDF are written.

Lengths are in points, and y grows downwards. A figure has a fixed width, and grows in height as parts are added.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from kgqa.ui.figures.fonts import LINE, SIZE, text_width, wrap

MARGIN = 1.0
GAP = 4.0  # between two parts of a figure
INK, MUTED, FAINT, SHADE, WHITE = "#17212f", "#566170", "#aab2bd", "#eef1f5", "#ffffff"
BLUE, PALE_BLUE, ORANGE, GREEN, PINK = "#0072b2", "#d8ecf9", "#c55a00", "#009e73", "#c0609b"  # told apart by all eyes

Align = Literal["left", "center", "right"]
Point = tuple[float, float]
_SHARE_LEFT_OF_ANCHOR = {"left": 0.0, "center": 0.5, "right": 1.0}
_SAMPLE_WIDTH = 13.0  # in the legend


class Style(NamedTuple):
    fill: str | None = None
    stroke: str | None = None
    width: float = 0.6
    dashes: tuple[float, ...] = ()


ANSWER = Style(PALE_BLUE, BLUE, 1.2)
RULE = Style(stroke=FAINT, width=0.3)


class Text(NamedTuple):
    """One line of text. It is `LINE` high, and x is its left edge, its middle or its right edge."""

    x: float
    top: float
    text: str
    align: Align
    bold: bool
    colour: str

    @property
    def baseline(self) -> float:
        return self.top + LINE / 2 + 0.35 * SIZE

    @property
    def left(self) -> float:
        return self.x - _SHARE_LEFT_OF_ANCHOR[self.align] * text_width(self.text, self.bold)


class Box(NamedTuple):
    left: float
    top: float
    width: float
    height: float
    style: Style
    radius: float = 0.0


class Line(NamedTuple):
    """Straight segments through the points; or, if curved, cubic curves with two control points between their ends."""

    points: Sequence[Point]
    style: Style
    curved: bool = False


class LegendEntry(NamedTuple):
    sample: Literal["box", "line", "dot", "cross"]
    style: Style
    label: str


@dataclass
class Drawing:
    """The shapes are drawn in their order, and the texts over them. `bottom` is where the next part starts."""

    width: float
    title: str = ""
    bottom: float = MARGIN
    shapes: list[Box | Line] = field(default_factory=list)
    texts: list[Text] = field(default_factory=list)

    @property
    def height(self) -> float:
        return self.bottom + MARGIN

    @property
    def right(self) -> float:
        return self.width - MARGIN

    @property
    def inner_width(self) -> float:
        return self.width - 2 * MARGIN

    def write(
        self, lines: Sequence[str], x: float, top: float, align: Align = "left", bold: bool = False, colour: str = INK
    ) -> None:
        """Add printable lines, such as `wrap` gives, one below the other."""
        self.texts += [Text(x, top + LINE * row, line, align, bold, colour) for row, line in enumerate(lines) if line]

    def heading(self, title: str, *remarks: str) -> None:
        self.title = title
        self.paragraph(title, INK, bold=True)
        for remark in remarks:
            self.paragraph(remark, INK)
        self.bottom += GAP

    def paragraph(self, text: str, colour: str = MUTED, bold: bool = False) -> None:
        lines = wrap(text, self.inner_width, bold) if text else []
        self.write(lines, MARGIN, self.bottom, bold=bold, colour=colour)
        self.bottom += LINE * len(lines)

    def rule(self, y: float) -> None:
        self.shapes.append(Line([(MARGIN, y), (self.right, y)], RULE))

    def arrowhead(self, tip: Point, direction: int, colour: str, half_height: float = 1.7) -> None:
        """Add an arrowhead that points right if the direction is 1, and left if it is -1."""
        (x, y), back = tip, tip[0] - 4 * direction
        self.shapes.append(Line([(x, y), (back, y - half_height), (back, y + half_height), (x, y)], Style(colour)))

    def dot(self, centre: Point, radius: float, style: Style) -> None:
        self.shapes.append(Box(centre[0] - radius, centre[1] - radius, 2 * radius, 2 * radius, style, radius))

    def cross(self, centre: Point, radius: float, style: Style) -> None:
        x, y = centre
        self.shapes += [Line([(x - radius, y - rise), (x + radius, y + rise)], style) for rise in (radius, -radius)]

    def legend(self, entries: Iterable[LegendEntry], *notes: str) -> None:
        """Add the entries side by side, in as many rows as they need, and then the notes as one paragraph."""
        self.bottom += GAP
        x, top = MARGIN, self.bottom
        for sample, style, label in entries:
            lines = wrap(label, self.inner_width - _SAMPLE_WIDTH - 3)
            width = _SAMPLE_WIDTH + 3 + max(map(text_width, lines))
            if x > MARGIN and x + width > self.right:
                x, top = MARGIN, self.bottom
            middle = top + LINE / 2
            if sample == "box":
                self.shapes.append(Box(x + 1, middle - 3, _SAMPLE_WIDTH - 1, 6, style, 1.5))
            elif sample == "line":
                self.shapes.append(Line([(x, middle), (x + _SAMPLE_WIDTH, middle)], style))
            else:
                (self.dot if sample == "dot" else self.cross)((x + _SAMPLE_WIDTH - 3, middle), 2, style)
            self.write(lines, x + _SAMPLE_WIDTH + 3, top)
            x, self.bottom = x + width + 7, max(self.bottom, top + LINE * len(lines) + 1)
        self.paragraph(" ".join(filter(None, notes)))


def tint(colour: str, strength: float) -> str:
    """Mix a colour with white. A strength of 1 leaves it as it is."""
    strength = min(max(strength, 0.0), 1.0)
    return "#" + bytes(round(255 - strength * (255 - channel)) for channel in bytes.fromhex(colour[1:])).hex()
