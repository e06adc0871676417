"""The layout of a graph whose edges lead from each column of nodes to the next.

The labels of a hop's edges get a column of their own between the nodes, so no label can meet a line or another label.
Where that is too wide, the relations move to headings over the hops. Where that is still too wide, the graph goes on
in a second band below, which repeats the last column.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate
from statistics import fmean
from string import ascii_lowercase

import numpy as np
from scipy.optimize import isotonic_regression

from kgqa.ui.figures.drawing import GAP, INK, MARGIN, MUTED, RULE, Box, Drawing, Line, Style
from kgqa.ui.figures.fonts import LINE, full_width, least_width, wrap

_NODE_PADDING, _NODE_SPACING = 2.5, 3.0
_ARROW = 5.0  # the room for an arrowhead, across and under a label
_LEAST_CURVE, _USUAL_CURVE, _WIDEST_CURVE = 7.0, 14.0, 40.0  # between a column of nodes and one of labels
_NARROWEST_TEXT = 28.0  # Chinese could otherwise be wrapped to one character a line
_WIDEST_WORD = 75.0  # a wider word is broken, and does not force another layout


@dataclass(frozen=True, eq=False)
class Node:
    name: str
    details: Sequence[str]
    style: Style
    colour: str = INK
    bold: bool = False


@dataclass(frozen=True, eq=False)
class Link:
    """An edge from a node to one in the next column. If it is reversed, its arrow points back."""

    start: Node
    end: Node
    relation: str
    weight: str
    reversed: bool
    style: Style


class _Cell:
    """A node, or the label of a link, with its place. A label's line runs under its text."""

    def __init__(self, item: Node | Link, texts: Iterable[tuple[str, bool]]) -> None:
        self.item, self.texts = item, [(text, bold) for text, bold in texts if text]
        self.padding = 2 * _NODE_PADDING if isinstance(item, Node) else 2.0
        self.lines: list[tuple[str, bool]] = []
        self.neighbours: dict[int, list[_Cell]] = {-1: [], 1: []}  # in the layer before, and in the one after
        self.left = self.right = self.y = 0.0  # y is where its lines meet it

    def widths(self) -> tuple[float, float]:
        """Return the least width at which it reads well, and the width at which it needs no wrapping."""
        full = max((full_width(*text) for text in self.texts), default=0.0)
        least = max([full / 4, min(full, _NARROWEST_TEXT), *(least_width(*text) for text in self.texts)])
        return max(min(least, _WIDEST_WORD) + self.padding, _ARROW), max(full + self.padding, _ARROW)

    def wrap_to(self, width: float) -> None:
        self.lines = [(line, bold) for text, bold in self.texts for line in wrap(text, width - self.padding, bold)]

    @property
    def reach(self) -> tuple[float, float]:
        """How far it extends above y, and below."""
        if isinstance(self.item, Node):
            half = (LINE * max(len(self.lines), 1) + _NODE_PADDING + _NODE_SPACING) / 2
            return half, half
        return LINE * len(self.lines) + _ARROW / 2, _ARROW / 2 + bool(self.lines)


@dataclass
class _Band:
    layers: list[list[_Cell]]  # nodes and labels by turns
    headings: list[list[str]]  # of each hop

    def fits(self, width: float, curve: float = _LEAST_CURVE) -> bool:
        return self.widths()[0].sum() + curve * (len(self.layers) - 1) <= width

    def widths(self) -> np.ndarray:
        """Return each layer's least width in the first row, and its full width in the second."""
        return np.array([np.max([(0, 0), *(cell.widths() for cell in layer)], axis=0) for layer in self.layers]).T


def draw_layered(drawing: Drawing, columns: Sequence[Sequence[Node]], hops: Sequence[Sequence[Link]]) -> None:
    """Draw the graph at the bottom of the drawing. `hops[i]` joins `columns[i]` to the next column."""
    first = 0
    while True:
        last, band = _widest_band(columns, hops, first, drawing.inner_width)
        _draw_band(drawing, band)
        if last == len(hops):
            return
        first = last
        drawing.rule(drawing.bottom + GAP / 2)
        drawing.bottom += GAP
        drawing.paragraph("Continued from the last column above:")


def _widest_band(
    columns: Sequence[Sequence[Node]], hops: Sequence[Sequence[Link]], first: int, width: float
) -> tuple[int, _Band]:
    """Return the band with the most columns that fits the width, and the number of its last column."""
    for last in range(len(hops), first + 1, -1):
        for compact, curve in ((False, _USUAL_CURVE), (True, _LEAST_CURVE)):
            if (band := _band(columns[first : last + 1], hops[first:last], compact)).fits(width, curve):
                return last, band
    last = min(first + 1, len(hops))
    return last, _band(columns[first : last + 1], hops[first:last], compact=False)


def _band(columns: Sequence[Sequence[Node]], hops: Sequence[Sequence[Link]], compact: bool) -> _Band:
    cells = {
        node: _Cell(node, [(node.name, node.bold), *((detail, False) for detail in node.details)])
        for column in columns
        for node in column
    }
    band = _Band([[cells[node] for node in columns[0]]], [])
    for links, column in zip(hops, columns[1:], strict=True):
        heading, labels = _labels(links, compact)
        band.headings.append(heading)
        band.layers += [[], [cells[node] for node in column]]
        for link, label in zip(links, labels, strict=True):
            band.layers[-2].append(cell := _Cell(link, [(label, False)]))
            for side, node in ((-1, cells[link.start]), (1, cells[link.end])):
                cell.neighbours[side].append(node)
                node.neighbours[-side].append(cell)
    return band


def _labels(links: Sequence[Link], compact: bool) -> tuple[list[str], list[str]]:
    """Divide what a hop's links say between the lines of its heading and their own labels."""
    relations = list(dict.fromkeys(link.relation for link in links))
    if not compact and (len(relations) > 1 or len(links) < 3):
        return [], [f"{link.relation} {link.weight}" for link in links]
    keys = {relation: _key(number) if len(relations) > 1 else "" for number, relation in enumerate(relations)}
    weights = {relation: {link.weight for link in links if link.relation == relation} for relation in relations}
    shared = {relation: min(found) for relation, found in weights.items() if len(found) == 1}
    heading = [f"{key}{':' * bool(key)} {relation} {shared.get(relation, '')}" for relation, key in keys.items()]
    return heading, [f"{keys[link.relation]} {link.weight * (link.relation not in shared)}".strip() for link in links]


def _key(number: int) -> str:
    return ascii_lowercase[number % 26] * (number // 26 + 1)


def _layer_widths(band: _Band, width: float) -> list[float]:
    """Share out the width among the layers, leaving room for the curves between them. The widest layers wrap."""
    (least, full), curves = band.widths(), len(band.layers) - 1
    limits = np.arange(0.4 * width, 0, -1.0)
    if band.fits(width):
        choices = [np.clip(limit, least, full) for limit in limits]
        widths = next((w for w in choices if w.sum() + _USUAL_CURVE * curves <= width), least)
    else:
        choices = [np.minimum(limit, least) for limit in limits]
        widths = next(w for w in choices if w.sum() + _LEAST_CURVE * curves <= width)
    return widths.tolist()


def _curve_widths(layers: list[list[_Cell]], room: float) -> list[float]:
    """Share out the room between the layers. Curves that climb further get more, so that they can be told apart."""
    climbs = [
        LINE + max((abs(cell.y - other.y) for cell in layer for other in cell.neighbours[1]), default=0.0)
        for layer in layers[:-1]
    ]
    spare = room - _LEAST_CURVE * len(climbs)
    return [min(_LEAST_CURVE + spare * climb / sum(climbs), _WIDEST_CURVE) for climb in climbs]


def _place_vertically(layers: list[list[_Cell]]) -> None:
    """Order the layers so that few lines cross, stack the tallest, and put the others level with their neighbours."""
    tallest = max(range(len(layers)), key=lambda index: sum(sum(cell.reach) for cell in layers[index]))
    _stack(layers[0], [0.0] * len(layers[0]))
    for layer in layers[1 : tallest + 1]:
        _follow(layer, -1)
    _stack(layers[tallest], [0.0] * len(layers[tallest]))
    for layer in layers[tallest + 1 :]:
        _follow(layer, -1)
    for layer in reversed(layers[:tallest]):
        _follow(layer, 1)


def _follow(layer: list[_Cell], side: int) -> None:
    """Sort a layer by the heights of its neighbours on one side, and move each cell as near to them as it can be."""
    wanted: dict[_Cell, float] = {}
    height = 0.0
    for cell in layer:
        height = wanted[cell] = fmean(other.y for other in cell.neighbours[side]) if cell.neighbours[side] else height
    layer.sort(key=lambda cell: round(wanted[cell], 3))
    _stack(layer, [wanted[cell] for cell in layer])


def _stack(layer: list[_Cell], wanted: Sequence[float]) -> None:
    """Give the cells the heights nearest to the wanted ones at which they keep their order and do not overlap."""
    if layer:
        above, below = np.array([cell.reach for cell in layer]).T
        packed = np.cumsum(above + below) - below
        for cell, y in zip(layer, isotonic_regression(np.array(wanted) - packed).x + packed, strict=True):
            cell.y = float(y)


def _draw_band(drawing: Drawing, band: _Band) -> None:
    widths = _layer_widths(band, drawing.inner_width)
    for layer, width in zip(band.layers, widths, strict=True):
        for cell in layer:
            cell.wrap_to(width)
    _place_vertically(band.layers)
    curves = _curve_widths(band.layers, drawing.inner_width - sum(widths))
    start = MARGIN + (drawing.inner_width - sum(widths) - sum(curves)) / 2
    lefts = accumulate((width + curve for width, curve in zip(widths, curves, strict=False)), initial=start)
    spans = [(left, left + width) for left, width in zip(lefts, widths, strict=True)]
    _draw_headings(drawing, band.headings, spans)
    cells = [cell for layer in band.layers for cell in layer]
    shift = drawing.bottom - min(cell.y - cell.reach[0] for cell in cells)
    for layer, span in zip(band.layers, spans, strict=True):
        for cell in layer:
            cell.y, (cell.left, cell.right) = cell.y + shift, span
    for cell in sorted(cells, key=lambda cell: isinstance(cell.item, Node)):  # the nodes cover the ends of the lines
        if isinstance(cell.item, Node):
            _draw_node(drawing, cell.item, cell)
        else:
            _draw_link(drawing, cell.item, cell)
    drawing.bottom = max(cell.y + cell.reach[1] for cell in cells)


def _draw_headings(drawing: Drawing, headings: list[list[str]], spans: list[tuple[float, float]]) -> None:
    """Write each hop's heading over it. It may reach to the middles of the nodes on both sides, or past outer ones."""
    limits = [MARGIN, *(fmean(span) for span in spans[2:-1:2]), drawing.right]
    blocks = []
    for hop, heading in enumerate(headings):
        left, right = limits[hop] + 2, limits[hop + 1] - 2
        if lines := [line for text in heading for line in wrap(text, right - left)]:
            half = max(map(full_width, lines)) / 2
            blocks.append((hop, lines, min(max(fmean(spans[2 * hop + 1]), left + half), right - half)))
    if blocks:
        drawing.bottom += LINE * max(len(lines) for _, lines, _ in blocks) + GAP
    for hop, lines, middle in blocks:
        y, left, right = drawing.bottom - GAP + 1, spans[2 * hop][1], spans[2 * hop + 2][0]
        drawing.write(lines, middle, y - 1 - LINE * len(lines), "center")
        drawing.shapes.append(Line([(left, y + 2), (left, y), (right, y), (right, y + 2)], RULE._replace(stroke=MUTED)))


def _draw_node(drawing: Drawing, node: Node, cell: _Cell) -> None:
    height = sum(cell.reach) - _NODE_SPACING
    drawing.shapes.append(Box(cell.left, cell.y - height / 2, cell.right - cell.left, height, node.style, 2.5))
    for row, (line, bold) in enumerate(cell.lines):
        top = cell.y + LINE * (row - len(cell.lines) / 2)
        drawing.write([line], (cell.left + cell.right) / 2, top, "center", bold, node.colour)


def _draw_link(drawing: Drawing, link: Link, label: _Cell) -> None:
    (start,), (end,), left, right, y = label.neighbours[-1], label.neighbours[1], label.left, label.right, label.y
    before, after = (start.right + left) / 2, (right + end.left) / 2
    points = [(start.right, start.y), (before, start.y), (before, y), (left, y)]
    points += [(left, y), (right, y), (right, y), (after, y), (after, end.y), (end.left, end.y)]
    drawing.shapes.append(Line(points, link.style, curved=True))
    tip, direction = (left, -1) if link.reversed else (right, 1)
    drawing.arrowhead((tip, y), direction, link.style.stroke or INK, half_height=1.5 + link.style.width / 2)
    drawing.write([line for line, _ in label.lines], (left + right) / 2, y - label.reach[0] + 0.6, "center")
