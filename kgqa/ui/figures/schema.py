"""The figure of a graph's schema: a box for each kind, one below the other, with the links in lanes beside them."""

from kgqa.answer.answerer import Answerer
from kgqa.formats.inspection import Inspection
from kgqa.graph.schema import Schema
from kgqa.ui.figures.drawing import (
    BLUE,
    GAP,
    INK,
    MARGIN,
    MUTED,
    SHADE,
    Box,
    Drawing,
    LegendEntry,
    Line,
    Style,
)
from kgqa.ui.figures.fonts import LINE, text_width, wrap
from kgqa.ui.views import schema_picture

MAX_RELATIONS = 40  # of one kind
_PADDING, _WIDEST_LANE = 3.0, 12.0
_FRAME, _TITLE, _LINK = Style(None, MUTED, 0.5), Style(SHADE), Style(None, BLUE, 0.6)


def schema_figure(drawing: Drawing, source: Inspection | Answerer) -> None:
    if isinstance(source, Inspection):
        schema, table_kinds = source.schema, {table.kind for table in source.tables if table.kind}
    else:
        schema, table_kinds = Schema.of(source.queried_graph), set()
    picture = schema_picture.schema_picture(schema, table_kinds, MAX_RELATIONS)
    boxes = sorted(picture.boxes, key=lambda box: (box.x, box.y))
    linked = {line.target for box in boxes for line in box.lines if line.is_link}
    targets = [box.kind for box in boxes if box.kind in linked]
    lanes_width = min(_WIDEST_LANE * (len(targets) + 0.6), 0.35 * drawing.inner_width) if targets else 0.0
    right = drawing.right - lanes_width
    drawing.heading("The kinds of thing in the graph, with their links and values")
    arrivals, departures = {}, []
    for box in boxes:
        arrivals[box.kind], leaving = _draw_kind(drawing, box, right)
        departures += leaving
    for lane, target in enumerate(targets):
        x, end = right + 3 + (lanes_width - 4) * (lane + 1) / len(targets), arrivals[target]
        for start in (y for kind, y in departures if kind == target):
            drawing.shapes.append(Line([(right, start), (x, start), (x, end), (right + 3, end)], _LINK))
            drawing.dot((x, start), 1, Style(BLUE))
        drawing.arrowhead((right + 0.3, end), -1, BLUE)
    entries = [LegendEntry("box", _TITLE._replace(stroke=MUTED), "a kind, and how many things it has")]
    entries += [LegendEntry("line", _LINK, "a link to a kind")] * bool(targets)
    hidden = f"{picture.hidden_kinds:,} smaller kinds are not drawn." if picture.hidden_kinds else ""
    drawing.legend(entries, "Values are listed after their type.", hidden)


def _draw_kind(drawing: Drawing, box: schema_picture.Box, right: float) -> tuple[float, list[tuple[str, float]]]:
    """Draw a kind's box. Return the height of its title, and the target and the height of each of its links."""
    top, left, width = drawing.bottom, MARGIN + _PADDING, right - MARGIN - 2 * _PADDING
    count = f"{box.count:,}"
    title = wrap(box.kind, width - text_width(count) - GAP, bold=True)
    title_height = LINE * len(title) + 2
    drawing.shapes.append(Box(MARGIN, top, right - MARGIN, title_height, _TITLE))
    drawing.write(title, left, top + 1, bold=True)
    drawing.write([count], right - _PADDING, top + 1, "right")
    y, leaving = top + title_height + 1, []
    for link in (line for line in box.lines if line.is_link):
        lines = wrap(f"{link.relation} → {link.target}", width)
        drawing.write(lines, right - _PADDING, y, "right", colour=BLUE)
        y += LINE * len(lines)
        leaving.append((link.target, y - LINE / 2))
    values = [line for line in box.lines if not line.is_link]
    texts = [
        f"{value_type}: {', '.join(line.relation for line in values if line.target == value_type)}"
        for value_type in dict.fromkeys(line.target for line in values)
    ]
    for text in texts + [f"and {box.hidden_lines:,} more"] * bool(box.hidden_lines):
        drawing.write(lines := wrap(text, width), left, y, colour=INK)
        y += LINE * len(lines)
    bottom = y + 1 if box.lines else top + title_height
    drawing.shapes.append(Box(MARGIN, top, right - MARGIN, bottom - top, _FRAME))
    drawing.bottom = bottom + GAP
    return top + title_height / 2, leaving
