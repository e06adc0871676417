"""The subgraph of a query's answer: the facts behind its first rows, their conditions, and the near misses."""

from collections import defaultdict
from dataclasses import replace
from typing import Any

from kgqa.answer.explanation import Explanation
from kgqa.ui.views.network import ROWS, HopEdge, Node, Subgraph, build_network, shorten
from kgqa.ui.views.subgraph import shown_paths

MAX_NEAR_MISSES = 3
_MAX_CONDITION = 30  # characters under a name; its tooltip has every condition in full
_EDGE_WIDTH = 1.8


def query_subgraph(explanation: Explanation, selected: str | None) -> Subgraph:
    """Build the network. Near misses are dimmed, or, if a candidate is selected, all the others are."""
    by_priority = sorted(explanation.candidates, key=lambda candidate: candidate.name != selected)
    misses = [candidate for candidate in by_priority if candidate.failed][:MAX_NEAR_MISSES]
    hits = [candidate for candidate in by_priority if not candidate.failed][: ROWS - len(misses)]
    listed = tuple(candidate for candidate in explanation.candidates if candidate in (*hits, *misses))
    shown = shown_paths(replace(explanation, candidates=listed), selected, dense=True)
    highlighted = {selected} if selected else {candidate.name for candidate in hits}

    lit: dict[Node, bool] = defaultdict(bool)
    edges: dict[HopEdge, dict[str, Any]] = {}
    for name, path in sorted(shown, key=lambda item: item[0] not in highlighted):
        for hop, edge in enumerate(path.edges):
            edges.setdefault((hop, edge), {"width": _EDGE_WIDTH, "dim": name not in highlighted})
            lit[hop, edge.start] |= name in highlighted
            lit[hop + 1, edge.end] |= name in highlighted
    names = {candidate.name for candidate in listed}
    column = max((hop for hop, name in lit if name in names), default=max((hop for hop, _ in lit), default=0))
    for candidate in listed:  # one that needs no edge, such as a product under a price, stands alone
        if all(name != candidate.name for _, name in lit) and sum(hop == column for hop, _ in lit) < ROWS:
            lit[column, candidate.name] = candidate.name in highlighted

    roles = {topic.name: "topic" for topic in explanation.topics}
    roles |= {candidate.name: "candidate" if candidate.failed else "answer" for candidate in listed}
    conditions = _conditions_by_name(explanation)

    def look(name: str, is_lit: bool) -> dict[str, Any]:
        lines = conditions.get(name, [])
        label = "\n".join([shorten(name), *(shorten(line, _MAX_CONDITION) for line in lines[:1])])
        role = roles.get(name, "step")
        return {"label": label, "title": "\n".join([name, *lines]), "role": role, "dim": not is_lit, "candidate": name}

    nodes = {node: look(node[1], is_lit) for node, is_lit in lit.items()}
    return Subgraph(build_network(nodes, edges, label_all=False), len(shown), None)


def _conditions_by_name(explanation: Explanation) -> dict[str, list[str]]:
    """Return each entity's conditions as lines of text, with those that it fails first."""
    stated = [(c.name, c.text, c.met) for c in explanation.conditions]
    failing = {name for name, _, met in stated if not met}
    stated += [(c.name, c.failed, False) for c in explanation.candidates if c.failed and c.name not in failing]
    lines = defaultdict(list)
    for name, text, met in sorted(dict.fromkeys(stated), key=lambda condition: condition[2]):
        lines[name].append(f"{'✓' if met else '✗'} {text}")
    return lines
