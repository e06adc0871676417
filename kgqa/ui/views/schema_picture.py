"""The layout of a graph's schema as a diagram: a box for each kind, with a line in it for each link and value."""

from collections import Counter, defaultdict
from collections.abc import Set
from dataclasses import dataclass, field
from typing import NamedTuple

from kgqa.formats.inference.titles import kind_of_values
from kgqa.graph.schema import Schema

BOX_WIDTH, LINE_HEIGHT, TITLE_HEIGHT = 204, 17, 26
_COLUMN_GAP, _BOX_GAP, _MARGIN = 64, 14, 4
_MAX_KINDS, _MAX_LINES, _MAX_COLUMNS = 16, 12, 4
_LINE_CHARACTERS = 26


class Line(NamedTuple):
    """A relation of a kind, with the kind that it leads to or the type of its values."""

    relation: str
    target: str
    is_link: bool

    @property
    def shortened(self) -> tuple[str, str]:
        """The two texts, cut so that they fit a box side by side."""
        room = _LINE_CHARACTERS - len("→ ") * self.is_link
        target = _cut(self.target, max(12, room - len(self.relation)))
        return _cut(self.relation, room - len(target)), target


@dataclass
class Box:
    kind: str
    count: int
    lines: list[Line]
    hidden_lines: int
    x: int = 0
    y: int = 0

    @property
    def height(self) -> int:
        lines = len(self.lines) + bool(self.hidden_lines)
        return TITLE_HEIGHT + LINE_HEIGHT * lines + 6 * bool(lines)

    @property
    def title(self) -> str:
        return _cut(self.kind, 20)


@dataclass
class Picture:
    boxes: list[Box]
    hidden_kinds: int
    arrows: list[str] = field(default_factory=list)  # as SVG paths

    @property
    def width(self) -> int:
        return max((box.x for box in self.boxes), default=0) + BOX_WIDTH + _COLUMN_GAP // 2

    @property
    def height(self) -> int:
        return max((box.y + box.height for box in self.boxes), default=0) + _MARGIN


def schema_picture(schema: Schema, table_kinds: Set[str], max_lines: int = _MAX_LINES) -> Picture:
    """Lay out the kinds that have the most edges, in columns, so that links run from left to right where they can.

    `table_kinds` have tables of their own, and so are never taken for mere categories.
    """
    lines: dict[str, list[Line]] = defaultdict(list)
    edges: Counter[str] = Counter()
    categories = _categories(schema) - table_kinds
    for link in sorted(schema.links, key=lambda link: (link.tail in categories, -link.edges)):
        line = Line(link.relation, link.tail, True)
        if link.tail in categories:
            line = Line(link.relation, "category", False)
        else:
            edges[link.tail] += link.edges
        edges[link.head] += link.edges
        lines[link.head] += [line] * (line not in lines[link.head])
    for value in sorted(schema.attributes, key=lambda value: -value.edges):
        lines[value.kind].append(Line(value.relation, value.type, False))
        edges[value.kind] += value.edges
    boxes = {
        kind: Box(kind, schema.kinds.get(kind, 0), lines[kind][:max_lines], len(lines[kind][max_lines:]))
        for kind, _ in edges.most_common(_MAX_KINDS)
    }
    _place(boxes)
    arrows = [
        _arrow(box, row, boxes[line.target])
        for box in boxes.values()
        for row, line in enumerate(box.lines)
        if line.is_link and line.target in boxes
    ]
    return Picture(list(boxes.values()), len(edges) - len(boxes), arrows)


def _categories(schema: Schema) -> set[str]:
    """Return the kinds that are only the cells of a column, such as departments. They get a line, and no box."""
    described = {link.head for link in schema.links} | {value.kind for value in schema.attributes}
    named_after_column = (
        link for link in schema.links if link.tail in (link.relation.lower(), kind_of_values(link.relation))
    )
    return {link.tail for link in named_after_column} - described


def _place(boxes: dict[str, Box]) -> None:
    targets = {
        kind: [line.target for line in box.lines if line.is_link and line.target in boxes and line.target != kind]
        for kind, box in boxes.items()
    }
    pointed_at = {target for found in targets.values() for target in found}
    columns: dict[str, int] = {}
    for start in sorted(boxes, key=lambda kind: kind in pointed_at):
        queue = [] if start in columns else [start]
        columns.setdefault(start, 0)
        for kind in queue:
            for target in targets[kind]:
                if target not in columns:
                    columns[target] = min(columns[kind] + 1, _MAX_COLUMNS - 1)
                    queue.append(target)
    bottoms = [_MARGIN] * _MAX_COLUMNS
    for kind, column in columns.items():
        if not targets[kind] and kind not in pointed_at:  # a kind without links fills the shortest column
            column = bottoms.index(min(bottoms))
        boxes[kind].x, boxes[kind].y = _MARGIN + column * (BOX_WIDTH + _COLUMN_GAP), bottoms[column]
        bottoms[column] += boxes[kind].height + _BOX_GAP


def _arrow(box: Box, row: int, target: Box) -> str:
    """Return a curve from a line of one box to the title of another, between the sides that face each other."""
    start_y, end_y = box.y + TITLE_HEIGHT + LINE_HEIGHT * row + 11, target.y + TITLE_HEIGHT // 2
    leaves_right, enters_right = target.x >= box.x, target.x <= box.x
    start_x, end_x = box.x + BOX_WIDTH * leaves_right, target.x + BOX_WIDTH * enters_right
    bend = _COLUMN_GAP * 3 // 5
    first, second = start_x + (bend if leaves_right else -bend), end_x + (bend if enters_right else -bend)
    return f"M{start_x} {start_y}C{first} {start_y} {second} {end_y} {end_x} {end_y}"


def _cut(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[: length - 1]}…"
