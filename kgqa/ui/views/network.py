"""A subgraph as a pyvis network, with a column for each hop. The page gives it colours and positions."""

import textwrap
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from pyvis.network import Network

from kgqa.answer.explanation import Edge
from kgqa.text.words import short_label

ROWS = 8  # the most nodes in one hop's column
_MAX_LABEL = 22  # characters
_TOOLTIP_WIDTH = 70

Node = tuple[int, str]
"""An entity's name with its column, counted from 0."""
HopEdge = tuple[int, Edge]
"""An edge with the column that it leaves."""


@dataclass(frozen=True)
class Subgraph:
    network: dict[str, Any]
    paths: int
    share: float | None  # of all the weight that the graph stage moved


def build_network(
    nodes: Mapping[Node, dict[str, Any]], edges: Mapping[HopEdge, dict[str, Any]], label_all: bool
) -> dict[str, Any]:
    """Return what `subgraph.js` draws.

    A node comes with its label, title, role, dim and candidate, and an edge with its width, its dim and perhaps
    the `span` of columns that it crosses. Without `label_all`, one label serves all edges of a relation in a hop.
    """
    network = Network(directed=True)  # an undirected one would drop a second edge between two nodes
    for (hop, name), look in nodes.items():
        network.add_node(f"{hop}:{name}", shape="box", hop=hop, **look)
    bends = _bends(edges)
    for (hop, edge), look in edges.items():
        network.add_edge(
            f"{hop}:{edge.start}",
            f"{hop + look.get('span', 1)}:{edge.end}",
            id=f"{hop}:{edge.start}|{edge.relation}|{edge.reversed}|{edge.end}",
            label=shorten(short_label(edge.relation)),
            hop=hop,
            title=_tooltip(edge),
            bend=bends[hop, edge],
            arrows={"to": {"enabled": not edge.reversed}, "from": {"enabled": edge.reversed}},
            origin=edge.source,
            attention=edge.attention,
            triple=list(edge.triple),
            **look,
        )
    return {"nodes": network.nodes, "edges": network.edges, "rows": ROWS, "label_all": label_all}


def _bends(edges: Iterable[HopEdge]) -> dict[HopEdge, float]:
    """Spread the edges that join the same two nodes around 0, one unit apart, so that none hides another."""
    parallel = defaultdict(list)
    for hop, edge in edges:
        parallel[hop, edge.start, edge.end].append((hop, edge))
    return {edge: index - (len(group) - 1) / 2 for group in parallel.values() for index, edge in enumerate(group)}


def shorten(text: str, length: int = _MAX_LABEL) -> str:
    """Put a text on one line, and cut it to a length."""
    text = " ".join(text.split())
    return text if len(text) <= length else text[: length - 1] + "…"


def _tooltip(edge: Edge) -> str:
    source = f"{edge.source} with confidence {edge.confidence:.2f}" if edge.confidence < 1 else edge.source
    attention = "" if edge.attention is None else f", attention {edge.attention:.2f}"
    reason = "\n" + textwrap.fill(edge.reason.text, _TOOLTIP_WIDTH) if edge.reason else ""
    return f"{edge.head} → {edge.relation} → {edge.tail}\n{source}{attention}{reason}"
