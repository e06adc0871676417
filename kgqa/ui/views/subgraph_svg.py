"""The attention subgraph laid out for a file, as SVG that needs no script."""

from collections import defaultdict
from typing import Any

from kgqa.answer.explanation import Explanation
from kgqa.ui.views.modes import Mode
from kgqa.ui.views.rendering import render

_ROW, _CHARACTER, _MARGIN, _TOP = 40, 7.2, 14, 44  # pixels
_BEND = 18  # pixels between the middles of two edges that join the same nodes


def subgraph_svg(explanation: Explanation, mode: Mode) -> str:
    """Draw the subgraph with a column for each hop, and gaps that are wide enough for the relations' labels."""
    network = mode.subgraph(explanation, None).network
    columns, labels = defaultdict(list), defaultdict(list)
    for node in network["nodes"]:
        columns[node["hop"]].append(node)
    for edge in network["edges"]:
        labels[edge["hop"]].append(edge["label"])
    rows, x, boxes = max(map(len, columns.values()), default=1), float(_MARGIN), {}
    for hop, nodes in sorted(columns.items()):
        width = _CHARACTER * max(len(node["label"]) for node in nodes) + 18
        for row, node in enumerate(nodes):
            boxes[node["id"]] = node | {"x": x, "y": _TOP + _ROW * (row + (rows - len(nodes) + 1) / 2), "width": width}
        x += width + (_CHARACTER * max(map(len, labels[hop])) + 90 if labels[hop] else _MARGIN)
    size = (max(x, _CHARACTER * min(len(explanation.question), 110) + 2 * _MARGIN), _TOP + _ROW * rows + _MARGIN)
    return render("drawing", e=explanation, boxes=boxes.values(), curves=_curves(network["edges"], boxes), size=size)


def _curves(edges: list[dict[str, Any]], boxes: dict[str, dict[str, Any]]) -> list[dict[str, Any]]:
    """Give each edge its ends and its middle. Of the edges whose labels would repeat or collide, the widest has one."""
    curves, taken = [], set()
    for edge in sorted(edges, key=lambda edge: -edge["width"]):
        start, end, offset = boxes[edge["from"]], boxes[edge["to"]], _BEND * edge["bend"]
        x1, y1, x2, y2 = start["x"] + start["width"], start["y"], end["x"], end["y"]
        middle = ((x1 + x2) / 2, (y1 + y2) / 2 + offset)
        one_relation = all(other["label"] == edge["label"] for other in edges if other["hop"] == edge["hop"])
        slot = edge["hop"] if one_relation else middle
        pull = offset * 4 / 3  # a cubic curve's middle moves by three quarters of what its control points do
        curves.append(edge | {"ends": (x1, y1, x2, y2), "middle": middle, "pull": pull, "labelled": slot not in taken})
        taken.add(slot)
    return curves
