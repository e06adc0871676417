"""The attention subgraph: which paths are drawn, as a pyvis network. The page gives it colours and places."""

import math
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from pyvis.network import Network

from kgqa.answer.explanation import Edge, Explanation, Path
from kgqa.text.words import short_label

ROWS = 8  # the most nodes in one hop's column
FAINT = 0.03  # a path below this share of the heaviest is drawn only for the chosen candidate
CHOICE_PATHS = 9  # a graph of concepts is dense, and more paths than this cannot be told apart
_MAX_LABEL = 22


@dataclass(frozen=True)
class Subgraph:
    network: dict[str, Any]
    paths: int
    share: float | None  # of all the weight that the graph stage moved


def subgraph(explanation: Explanation, selected: str | None) -> Subgraph:
    owned = shown_paths(explanation, selected)
    paths = [path for _, path in owned]
    lit = {(hop, edge) for name, path in owned if selected in (None, name) for hop, edge in enumerate(path.edges)}
    lit_nodes = {(hop + 1, edge.end) for hop, edge in lit}
    ends = {(len(path.edges), path.edges[-1].end): name for name, path in reversed(owned)}  # the best that ends there
    several = any(topic.weight is not None for topic in explanation.topics)  # concepts, of which only some lead on
    carried: dict[tuple[int, Edge], float] = defaultdict(float)
    for path in paths:
        for step in enumerate(path.edges):
            carried[step] += path.weight or 0
    network = Network(directed=True)  # an undirected one would drop a second edge between two nodes

    def node(hop: int, name: str) -> str:
        role = "topic" if hop == 0 else "step"
        if (hop, name) in ends:
            role = "answer" if ends[hop, name] in explanation.answers else "candidate"
        label = name if len(name) <= _MAX_LABEL else name[: _MAX_LABEL - 1] + "…"
        dim, candidate = hop > 0 and (hop, name) not in lit_nodes, ends.get((hop, name), name)
        title = name if candidate == name else f"{name}, named by the choice “{candidate}”"
        network.add_node(
            f"{hop}:{name}", label, shape="box", title=title, hop=hop, role=role, dim=dim, candidate=candidate
        )
        return f"{hop}:{name}"

    def width(hop: int, edge: Edge) -> float:
        """Among concepts, a path that counts for nothing can have an edge of high attention."""
        if edge.attention is None:
            return 1.2
        return 1.1 + 2.5 * (math.sqrt(carried[hop, edge] / (max(carried.values()) or 1)) if several else edge.attention)

    for topic in () if several else explanation.topics:
        node(0, topic.name)
    for hop, edge in carried:
        network.add_edge(
            node(hop, edge.start),
            node(hop + 1, edge.end),
            id=f"{hop}:{edge.start}|{edge.relation}|{edge.reversed}|{edge.end}",
            label=short_label(edge.relation),
            hop=hop,
            title=_tooltip(edge),
            width=round(width(hop, edge), 2),
            arrows={"to": {"enabled": not edge.reversed}, "from": {"enabled": edge.reversed}},
            origin=edge.source,
            triple=list(edge.triple),
            dim=(hop, edge) not in lit,
        )
    total = explanation.total_weight
    share = min(sum(path.weight or 0 for path in paths) / total, 1.0) if total else None
    return Subgraph({"nodes": network.nodes, "edges": network.edges, "rows": ROWS, "mixed": several}, len(paths), share)


def shown_paths(explanation: Explanation, selected: str | None) -> list[tuple[str, Path]]:
    """The heaviest paths that fit the columns, each with its candidate's name, in the candidates' order.

    The chosen candidate's paths come first. Among choices, each one's best path is next, however faint.
    """
    listed = [(candidate.name, path) for candidate in explanation.candidates for path in candidate.paths]
    bests = {(c.name, c.paths[0]) for c in explanation.candidates if c.paths and c.parts}
    heaviest = max((path.weight or 0 for _, path in listed), default=0)
    columns: dict[int, set[str]] = defaultdict(set)
    kept: set[tuple[str, Path]] = set()
    for name, path in sorted(
        listed, key=lambda own: (own[0] != selected, own not in bests, -round(own[1].weight or 0, 2))
    ):
        minor = (path.weight or 0) < FAINT * heaviest or (bests and len(kept) >= CHOICE_PATHS)
        nodes = list(enumerate([path.topic, *(edge.end for edge in path.edges)]))
        if (name == selected or (name, path) in bests or not minor) and all(
            len(columns[hop] | {at}) <= ROWS for hop, at in nodes
        ):
            kept.add((name, path))
            for hop, at in nodes:
                columns[hop].add(at)
    return [own for own in listed if own in kept]


def _tooltip(edge: Edge) -> str:
    source = f"{edge.source} with confidence {edge.confidence:.2f}" if edge.confidence < 1 else edge.source
    weight = "" if edge.attention is None else f", attention {edge.attention:.2f}"
    return f"{edge.head} → {edge.relation} → {edge.tail}\n{source}{weight}"
