"""The subgraph with one predicted edge unfolded into the facts that its rule used."""

from typing import Any

from kgqa.answer.explanation import Edge, Explanation, Path
from kgqa.ui.views.network import HopEdge, Subgraph, build_network, shorten

_WIDTH = 1.8


def reason_subgraph(explanation: Explanation, triple: tuple[str, ...]) -> Subgraph | None:
    """Draw the first path that crosses this edge, with the facts beside it. It is None if no such reason is listed."""
    for candidate in explanation.candidates:
        for path in candidate.paths:
            for hop, edge in enumerate(path.edges):
                if edge.triple == triple and edge.reason and edge.reason.edges:
                    return _unfolded(path, hop, candidate.name, candidate.name in explanation.answer_names)
    return None


def _unfolded(path: Path, hop: int, candidate: str, is_answer: bool) -> Subgraph:
    guess = path.edges[hop]
    facts = _facts(guess)
    span = 1 + max(column for column, _ in facts)
    placed = [(column + (span - 1) * (column > hop), edge) for column, edge in enumerate(path.edges)]
    edges: dict[HopEdge, dict[str, Any]] = {
        step: {"width": _WIDTH, "dim": False} for step in (*placed, *((hop + column, fact) for column, fact in facts))
    }
    edges[hop, guess]["span"] = span
    names = [
        node for (at, edge), look in edges.items() for node in ((at, edge.start), (at + look.get("span", 1), edge.end))
    ]

    def look(column: int, name: str) -> dict[str, Any]:
        role = ("answer" if is_answer else "candidate") if name == candidate else "step" if column else "topic"
        return {"label": shorten(name), "title": name, "role": role, "dim": False, "candidate": candidate}

    return Subgraph(build_network({node: look(*node) for node in names}, edges, label_all=False), 1, None)


def _facts(guess: Edge) -> list[HopEdge]:
    """Give each fact its column, counted from the guess's start. The rule may have run the other way."""
    assert guess.reason
    facts = guess.reason.edges
    is_mirrored = (facts[0].tail if facts[0].reversed else facts[0].head) != guess.start
    last = max(fact.hop for fact in facts)
    return [
        (
            last - fact.hop if is_mirrored else fact.hop,
            Edge(fact.head, fact.relation, fact.tail, "stated", fact.reversed != is_mirrored, 1.0, None),
        )
        for fact in facts
    ]
