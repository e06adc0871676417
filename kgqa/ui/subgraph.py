"""The attention subgraph: which paths are drawn, as a pyvis network. The page gives it colours and places."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from pyvis.network import Network

from kgqa.answer.explanation import Edge, Explanation, Path
from kgqa.text.words import short_label

ROWS = 8  # the most nodes in one hop's column
FAINT = 0.03  # a path below this share of the heaviest is drawn only for the chosen candidate
_MAX_LABEL = 22


@dataclass(frozen=True)
class Subgraph:
    network: dict[str, Any]
    paths: int
    share: float | None  # of all the weight that the graph stage moved


def subgraph(explanation: Explanation, selected: str | None) -> Subgraph:
    paths = _readable(explanation, selected)
    chosen = [path for path in paths if path.edges[-1].end == selected]
    lit = {(hop, edge) for path in (chosen if selected else paths) for hop, edge in enumerate(path.edges)}
    lit_nodes = {(hop + 1, edge.end) for hop, edge in lit}
    ends = {(len(path.edges), path.edges[-1].end) for path in paths}
    network = Network(directed=True)  # an undirected one would drop a second edge between two nodes

    def node(hop: int, name: str) -> str:
        role = "topic" if hop == 0 else "step"
        if (hop, name) in ends:
            role = "answer" if name in explanation.answers else "candidate"
        label = name if len(name) <= _MAX_LABEL else name[: _MAX_LABEL - 1] + "…"
        dim = hop > 0 and (hop, name) not in lit_nodes
        network.add_node(f"{hop}:{name}", label, shape="box", title=name, hop=hop, role=role, dim=dim)
        return f"{hop}:{name}"

    for topic in explanation.topics:
        node(0, topic.name)
    for hop, edge in dict.fromkeys((hop, edge) for path in paths for hop, edge in enumerate(path.edges)):
        network.add_edge(
            node(hop, edge.start),
            node(hop + 1, edge.end),
            id=f"{hop}:{edge.start}|{edge.relation}|{edge.reversed}|{edge.end}",
            label=short_label(edge.relation),
            hop=hop,
            title=_tooltip(edge),
            width=1.2 if edge.attention is None else 1.1 + 2.5 * edge.attention,
            arrows={"to": {"enabled": not edge.reversed}, "from": {"enabled": edge.reversed}},
            origin=edge.source,
            triple=[edge.head, edge.relation, edge.tail],
            dim=(hop, edge) not in lit,
        )
    total = explanation.total_weight
    share = min(sum(path.weight or 0 for path in paths) / total, 1.0) if total else None
    return Subgraph({"nodes": network.nodes, "edges": network.edges, "rows": ROWS}, len(paths), share)


def _readable(explanation: Explanation, selected: str | None) -> list[Path]:
    """The heaviest paths that fit the columns, the chosen candidate's first; returned in the candidates' order."""
    listed = [path for candidate in explanation.candidates for path in candidate.paths]
    heaviest = max((path.weight or 0 for path in listed), default=0)
    columns: dict[int, set[str]] = defaultdict(set)
    kept = set()
    for path in sorted(listed, key=lambda path: (path.edges[-1].end != selected, -round(path.weight or 0, 2))):
        faint = (path.weight or 0) < FAINT * heaviest and path.edges[-1].end != selected
        if not faint and all(len(columns[hop] | {edge.end}) <= ROWS for hop, edge in enumerate(path.edges)):
            kept.add(path)
            for hop, edge in enumerate(path.edges):
                columns[hop].add(edge.end)
    return [path for path in listed if path in kept]


def _tooltip(edge: Edge) -> str:
    source = f"{edge.source} with confidence {edge.confidence:.2f}" if edge.confidence < 1 else edge.source
    weight = "" if edge.attention is None else f", attention {edge.attention:.2f}"
    return f"{edge.head} → {edge.relation} → {edge.tail}\n{source}{weight}\nClick to cut it."
