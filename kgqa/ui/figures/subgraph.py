"""The figure of the subgraph: the same paths as on the page, with whole names, weights and a legend."""

from typing import Any

from kgqa.answer.explanation import Explanation
from kgqa.text.words import short_label
from kgqa.ui.figures.drawing import (
    ANSWER,
    BLUE,
    FAINT,
    GREEN,
    INK,
    MUTED,
    ORANGE,
    PINK,
    SHADE,
    WHITE,
    Drawing,
    LegendEntry,
    Style,
)
from kgqa.ui.figures.layered_graph import Link, Node, draw_layered
from kgqa.ui.figures.modes import mode_for
from kgqa.ui.figures.question_heading import question_heading
from kgqa.ui.views.modes import MULTIPLE_CHOICE, OPEN_QUESTIONS, QUERIES
from kgqa.ui.views.network import Subgraph

_NODE_STYLES = {
    "topic": Style(INK, INK),
    "answer": ANSWER,
    "candidate": Style(WHITE, MUTED),
    "step": Style(SHADE, FAINT),
}
_EDGE_STYLES = {
    "stated": Style(None, BLUE),
    "learned": Style(None, GREEN, dashes=(4, 1.5)),
    "predicted": Style(None, ORANGE, dashes=(1, 1.5)),
    "added": Style(None, PINK, dashes=(4, 1.2, 1, 1.2)),
}
_POINTS_A_PIXEL = 0.36  # from the width of an edge on the page to its width here


def subgraph_figure(drawing: Drawing, explanation: Explanation) -> None:
    mode = mode_for(explanation)
    question_heading(drawing, explanation, with_reading=mode is QUERIES)
    drawn = mode.subgraph(explanation, None)
    page_nodes, page_edges = drawn.network["nodes"], drawn.network["edges"]
    if not page_nodes:
        drawing.paragraph("There are no paths.")
        return
    scores = {c.name: c.graph for c in explanation.candidates if mode is OPEN_QUESTIONS}
    nodes = {node["id"]: _node(node, scores) for node in page_nodes}
    last = max(node["hop"] for node in page_nodes)
    columns = [[nodes[node["id"]] for node in page_nodes if node["hop"] == hop] for hop in range(last + 1)]
    hops = [[_link(edge, nodes) for edge in page_edges if edge["hop"] == hop] for hop in range(last)]
    draw_layered(drawing, columns, hops)
    drawing.legend(_legend(explanation, page_nodes, page_edges), *_notes(explanation, drawn))


def _node(node: dict[str, Any], scores: dict[str, float | None]) -> Node:
    name, role = node["id"].partition(":")[2], node["role"]
    details = list(node.get("failed", ()))
    if node["candidate"] != name:
        details.append(f"for “{node['candidate']}”")
    if role in ("answer", "candidate") and (score := scores.get(name)) is not None:
        details.append(f"{score:z.2f}")
    return Node(name, details, _NODE_STYLES[role], WHITE if role == "topic" else INK, bold=role == "answer")


def _link(edge: dict[str, Any], nodes: dict[str, Node]) -> Link:
    style = _EDGE_STYLES[edge["origin"]]._replace(width=_POINTS_A_PIXEL * edge["width"])
    weight = "" if edge["attention"] is None else f"{edge['attention']:.2f}"
    relation, backwards = short_label(edge["triple"][1]), edge["arrows"]["from"]["enabled"]
    return Link(nodes[edge["from"]], nodes[edge["to"]], relation, weight, backwards, style)


def _legend(explanation: Explanation, nodes: list[dict[str, Any]], edges: list[dict[str, Any]]) -> list[LegendEntry]:
    """List the kinds of node and edge that are drawn. The rows behind a count or a sum are not called its answer."""
    titles = {"topic": "topic", "answer": "answer", "candidate": "other candidate", "step": "on the way"}
    if mode_for(explanation) is QUERIES:
        titles |= {"topic": "named in the question", "candidate": "near miss", "step": "fact"}
        if not any(node["role"] == "answer" and node["candidate"] in explanation.answer_names for node in nodes):
            titles["answer"] = "gives the answer"
    roles, sources = {node["role"] for node in nodes}, {edge["origin"] for edge in edges}
    boxes = [LegendEntry("box", style, titles[role]) for role, style in _NODE_STYLES.items() if role in roles]
    return boxes + [
        LegendEntry("line", style._replace(width=1.2), f"{source} edge")
        for source, style in _EDGE_STYLES.items()
        if source in sources
    ]


def _notes(explanation: Explanation, drawn: Subgraph) -> list[str]:
    mode, nodes, notes = mode_for(explanation), drawn.network["nodes"], []
    if any(node.get("failed") for node in nodes):
        notes.append("✗ marks a condition that is not met.")
    if any(edge["attention"] is not None for edge in drawn.network["edges"]):
        notes.append("An edge's number is its attention.")
        if mode is MULTIPLE_CHOICE:
            notes.append("Its width shows the weight of the paths through it.")
        else:
            notes.append("Under a candidate is its graph score.")
    elif drawn.paths:
        notes.append("A query's facts have no weights." if mode is QUERIES else "The model did not use these paths.")
    if drawn.share is not None and drawn.paths:
        share = f"{drawn.share:.0%}" if drawn.share >= 0.01 else "under 1%"
        notes.append(f"The paths shown carry {share} of all weight.")
    shown = {node["candidate"] for node in nodes if node["role"] == "answer"}
    if explanation.form in ("count", "aggregate", "group"):
        notes.append("Only the first facts behind the answer are shown.")
    elif 0 < len(shown) < len(set(explanation.answer_names)):
        notes.append(f"{len(shown)} of the {len(set(explanation.answer_names)):,} answers are shown.")
    return notes
