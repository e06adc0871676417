"""The attention subgraph: which paths are drawn, as a pyvis network. The page gives it colours and positions."""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from pyvis.network import Network

from kgqa.answer.explanation import Edge, Explanation, Path
from kgqa.text.words import short_label
from kgqa.ui.views.modes import Mode

ROWS = 8  # the most nodes in one hop's column
FAINT = 0.03  # a path below this share of the heaviest is drawn only for the selected candidate
MAX_DENSE_PATHS = 9  # in a dense graph, more paths than this cannot be told apart
_MAX_LABEL = 22  # characters

HopEdge = tuple[int, Edge]
"""An edge with the hop at which a path takes it, counted from 0."""


@dataclass(frozen=True)
class Subgraph:
    network: dict[str, Any]
    paths: int
    share: float | None  # of all the weight that the graph stage moved


def subgraph(explanation: Explanation, selected: str | None, mode: Mode) -> Subgraph:
    """Build the network of the shown paths. If a candidate is selected, all other paths are dimmed."""
    shown = shown_paths(explanation, selected, mode)
    highlighted = {step for name, path in shown if selected in (None, name) for step in enumerate(path.edges)}
    highlighted_nodes = {(hop + 1, edge.end) for hop, edge in highlighted}
    best_ending_at = {(len(path.edges), path.edges[-1].end): name for name, path in reversed(shown)}
    weights: dict[HopEdge, float] = defaultdict(float)
    for _, path in shown:
        for step in enumerate(path.edges):
            weights[step] += path.weight or 0
    network = Network(directed=True)  # an undirected one would drop a second edge between two nodes

    def add_node(hop: int, name: str) -> str:
        role = "topic" if hop == 0 else "step"
        if (hop, name) in best_ending_at:
            role = "answer" if best_ending_at[hop, name] in explanation.answer_names else "candidate"
        dim, candidate = hop > 0 and (hop, name) not in highlighted_nodes, best_ending_at.get((hop, name), name)
        title = name if candidate == name else f"{name}, named by the choice “{candidate}”"
        network.add_node(
            f"{hop}:{name}", _shorten(name), shape="box", title=title, hop=hop, role=role, dim=dim, candidate=candidate
        )
        return f"{hop}:{name}"

    def width(hop: int, edge: Edge) -> float:
        """In a dense graph the width follows the paths' weight, since a worthless path can have high attention."""
        if edge.attention is None:
            return 1.2
        share = math.sqrt(weights[hop, edge] / (max(weights.values()) or 1))
        return 1.1 + 2.5 * (share if mode.dense_graph else edge.attention)

    for topic in () if mode.dense_graph else explanation.topics:
        add_node(0, topic.name)
    bends = _bends(weights)
    for hop, edge in weights:
        network.add_edge(
            add_node(hop, edge.start),
            add_node(hop + 1, edge.end),
            id=f"{hop}:{edge.start}|{edge.relation}|{edge.reversed}|{edge.end}",
            label=_shorten(short_label(edge.relation)),
            hop=hop,
            title=_tooltip(edge),
            width=round(width(hop, edge), 2),
            bend=bends[hop, edge],
            arrows={"to": {"enabled": not edge.reversed}, "from": {"enabled": edge.reversed}},
            origin=edge.source,
            triple=list(edge.triple),
            dim=(hop, edge) not in highlighted,
        )
    total = explanation.total_weight
    share = min(sum(path.weight or 0 for _, path in shown) / total, 1.0) if total else None
    drawing = {"nodes": network.nodes, "edges": network.edges, "rows": ROWS, "label_all": mode.dense_graph}
    return Subgraph(drawing, len(shown), share)


def shown_paths(explanation: Explanation, selected: str | None, mode: Mode) -> list[tuple[str, Path]]:
    """Return the heaviest paths that fit the columns, each with its candidate's name, in the candidates' order.

    The selected candidate's paths get room first. In a dense graph each candidate's best path is next, however faint.
    """
    listed = [(candidate.name, path) for candidate in explanation.candidates for path in candidate.paths]
    best_paths = {(c.name, c.paths[0]) for c in explanation.candidates if c.paths and mode.dense_graph}
    heaviest = max((path.weight or 0 for _, path in listed), default=0)
    columns: dict[int, set[str]] = defaultdict(set)
    kept: set[tuple[str, Path]] = set()

    def priority(item: tuple[str, Path]) -> tuple[bool, bool, float]:
        return item[0] != selected, item not in best_paths, -round(item[1].weight or 0, 2)

    for name, path in sorted(listed, key=priority):
        minor = (path.weight or 0) < FAINT * heaviest or (mode.dense_graph and len(kept) >= MAX_DENSE_PATHS)
        wanted = name == selected or (name, path) in best_paths or not minor
        nodes = list(enumerate([path.topic, *(edge.end for edge in path.edges)]))
        if wanted and all(len(columns[hop] | {node}) <= ROWS for hop, node in nodes):
            kept.add((name, path))
            for hop, node in nodes:
                columns[hop].add(node)
    return [item for item in listed if item in kept]


def _bends(edges: Iterable[HopEdge]) -> dict[HopEdge, float]:
    """Spread the edges that join the same two nodes around 0, one unit apart, so that none hides another."""
    parallel = defaultdict(list)
    for hop, edge in edges:
        parallel[hop, edge.start, edge.end].append((hop, edge))
    return {edge: index - (len(group) - 1) / 2 for group in parallel.values() for index, edge in enumerate(group)}


def _shorten(text: str) -> str:
    return text if len(text) <= _MAX_LABEL else text[: _MAX_LABEL - 1] + "…"


def _tooltip(edge: Edge) -> str:
    source = f"{edge.source} with confidence {edge.confidence:.2f}" if edge.confidence < 1 else edge.source
    attention = "" if edge.attention is None else f", attention {edge.attention:.2f}"
    return f"{edge.head} → {edge.relation} → {edge.tail}\n{source}{attention}"
