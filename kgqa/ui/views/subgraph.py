"""The attention subgraph: the heaviest paths from the topics to the candidates."""

import math
from collections import defaultdict
from typing import Any

from kgqa.answer.explanation import Edge, Explanation, Path
from kgqa.ui.views.network import ROWS, HopEdge, Subgraph, build_network, shorten

FAINT = 0.03  # a path below this share of the heaviest is drawn only for the selected candidate
MAX_DENSE_PATHS = 9  # in a dense graph, more paths than this cannot be told apart


def attention_subgraph(explanation: Explanation, selected: str | None, dense: bool = False) -> Subgraph:
    """Build the network of the shown paths. If a candidate is selected, all other paths are dimmed.

    In a `dense` graph so many paths lead to each candidate that only a few are picked.
    """
    shown = shown_paths(explanation, selected, dense)
    highlighted = {step for name, path in shown if selected in (None, name) for step in enumerate(path.edges)}
    highlighted_nodes = {(hop + 1, edge.end) for hop, edge in highlighted}
    best_ending_at = {(len(path.edges), path.edges[-1].end): name for name, path in reversed(shown)}
    weights: dict[HopEdge, float] = defaultdict(float)
    for _, path in shown:
        for step in enumerate(path.edges):
            weights[step] += path.weight or 0

    def look(hop: int, name: str) -> dict[str, Any]:
        role = "topic" if hop == 0 else "step"
        if (hop, name) in best_ending_at:
            role = "answer" if best_ending_at[hop, name] in explanation.answer_names else "candidate"
        dim, candidate = hop > 0 and (hop, name) not in highlighted_nodes, best_ending_at.get((hop, name), name)
        title = name if candidate == name else f"{name}, named by the choice “{candidate}”"
        return {"label": shorten(name), "title": title, "role": role, "dim": dim, "candidate": candidate}

    def width(hop: int, edge: Edge) -> float:
        """In a dense graph the width follows the paths' weight, since a worthless path can have high attention."""
        if edge.attention is None:
            return 1.2
        share = math.sqrt(weights[hop, edge] / (max(weights.values()) or 1))
        return round(1.1 + 2.5 * (share if dense else edge.attention), 2)

    nodes = [] if dense else [(0, topic.name) for topic in explanation.topics]
    nodes += [node for hop, edge in weights for node in ((hop, edge.start), (hop + 1, edge.end))]
    edges = {step: {"width": width(*step), "dim": step not in highlighted} for step in weights}
    total = explanation.total_weight
    share = min(sum(path.weight or 0 for _, path in shown) / total, 1.0) if total else None
    return Subgraph(build_network({node: look(*node) for node in nodes}, edges, dense), len(shown), share)


def shown_paths(explanation: Explanation, selected: str | None, dense: bool = False) -> list[tuple[str, Path]]:
    """Return the heaviest paths that fit the columns, each with its candidate's name, in the candidates' order.

    The selected candidate's paths get room first. In a dense graph each candidate's best path is next, however faint.
    """
    listed = [(candidate.name, path) for candidate in explanation.candidates for path in candidate.paths]
    best_paths = {(c.name, c.paths[0]) for c in explanation.candidates if c.paths and dense}
    heaviest = max((path.weight or 0 for _, path in listed), default=0)
    columns: dict[int, set[str]] = defaultdict(set)
    kept: set[tuple[str, Path]] = set()

    def priority(item: tuple[str, Path]) -> tuple[bool, bool, float]:
        return item[0] != selected, item not in best_paths, -round(item[1].weight or 0, 2)

    for name, path in sorted(listed, key=priority):
        minor = (path.weight or 0) < FAINT * heaviest or (dense and len(kept) >= MAX_DENSE_PATHS)
        wanted = name == selected or (name, path) in best_paths or not minor
        nodes = list(enumerate([path.topic, *(edge.end for edge in path.edges)]))
        if wanted and all(len(columns[hop] | {node}) <= ROWS for hop, node in nodes):
            kept.add((name, path))
            for hop, node in nodes:
                columns[hop].add(node)
    return [item for item in listed if item in kept]
