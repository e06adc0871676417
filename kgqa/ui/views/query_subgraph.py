"""The subgraph of a query's answer: the facts behind its first rows, their conditions, and the near misses.

The candidates share a column. Paths from the things that the question names arrive from the left, and all other
facts, such as a candidate's own values, lead away to the right. Here a column is counted from the candidates'.
"""

import textwrap
from collections import Counter, defaultdict
from collections.abc import Container, Iterator
from dataclasses import replace
from itertools import zip_longest
from typing import Any

from kgqa.answer.explanation import Candidate, Explanation
from kgqa.ui.views.network import ROWS, HopEdge, Node, Subgraph, build_network, shorten

MAX_NEAR_MISSES = 3
_NEAR_MISS_PATHS = 2  # for each; more would crowd out the rows' own facts
_CONDITION_WIDTH = 24  # characters in each of two lines under a name; the tooltip has every condition in full
_EDGE_WIDTH = 1.8


def query_subgraph(explanation: Explanation, selected: str | None) -> Subgraph:
    """Build the network. Near misses are dimmed, or, if a candidate is selected, all the others are."""
    listed, named = _listed(explanation, selected), {topic.name for topic in explanation.topics}
    paths = _fitting_paths(listed, named)
    is_lit: dict[Node, bool] = defaultdict(bool)
    lit_edges: dict[HopEdge, bool] = defaultdict(bool)
    only_misses = all(candidate.failed for candidate in listed)  # they are then the reason for a "no" or a "none"
    for candidate in listed:
        lit = candidate.name == selected if selected else only_misses or not candidate.failed
        is_lit[0, candidate.name] |= lit
        for column, edge in (step for path in paths[candidate.name] for step in path):
            lit_edges[column, edge] |= lit
            is_lit[column, edge.start] |= lit
            is_lit[column + 1, edge.end] |= lit
    conditions = _conditions_by_name(explanation)
    roles = {candidate.name: "candidate" if candidate.failed else "answer" for candidate in listed}

    def look(column: int, name: str) -> dict[str, Any]:
        role = roles[name] if not column and name in roles else "topic" if name in named else "step"
        lines = [] if column and name in roles else conditions.get(name, [])
        wrapped = textwrap.wrap("".join(lines[:1]), _CONDITION_WIDTH, max_lines=2, placeholder="…")
        label, title = "\n".join([shorten(name), *wrapped]), "\n".join([name, *lines])
        dim, failed = not is_lit[column, name], [line for line in lines if line.startswith("✗")]
        return {"label": label, "title": title, "role": role, "dim": dim, "candidate": name, "failed": failed}

    first = min((column for column, _ in is_lit), default=0)
    nodes = {(column - first, name): look(column, name) for column, name in is_lit}
    edges = {
        (column - first, edge): {"width": _EDGE_WIDTH, "dim": not lit} for (column, edge), lit in lit_edges.items()
    }
    rows = max(Counter(column for column, _ in nodes).values(), default=1)
    return Subgraph(build_network(nodes, edges, label_all=False) | {"rows": rows}, sum(map(len, paths.values())), None)


def _listed(explanation: Explanation, selected: str | None) -> list[Candidate]:
    """Choose the candidates that fit a column, keeping room for the selected one and for a few near misses."""
    by_priority = sorted(explanation.candidates, key=lambda candidate: candidate.name != selected)
    misses = [candidate.name for candidate in by_priority if candidate.failed][:MAX_NEAR_MISSES]
    hits = [candidate.name for candidate in by_priority if not candidate.failed][: ROWS - len(misses)]
    return [candidate for candidate in explanation.candidates if candidate.name in (*hits, *misses)]


def _fitting_paths(listed: list[Candidate], named: Container[str]) -> dict[str, list[list[HopEdge]]]:
    """Keep the paths that fit the columns. Every candidate's first path gets room before any second one."""
    kept: dict[str, list[list[HopEdge]]] = {candidate.name: [] for candidate in listed}
    taken = {(0, name) for name in kept}
    for turn in zip_longest(*(_placed_paths(candidate, named) for candidate in listed), fillvalue=[]):
        for name, path in zip(kept, turn, strict=True):
            nodes = taken | {node for column, edge in path for node in ((column, edge.start), (column + 1, edge.end))}
            if path and max(Counter(column for column, _ in nodes).values()) <= ROWS:
                kept[name].append(path)
                taken = nodes
    return kept


def _placed_paths(candidate: Candidate, named: Container[str]) -> Iterator[list[HopEdge]]:
    """Yield each path's edges with their columns. One that starts at an entity of an earlier path goes on from it."""
    column_of = {candidate.name: 0}
    for path in candidate.paths[: _NEAR_MISS_PATHS if candidate.failed else None]:
        edges, arrives = path.edges, path.edges[-1].end == candidate.name
        if arrives and path.topic in named:
            first = -len(edges)
        elif arrives:
            first, edges = 0, tuple(replace(edge, reversed=not edge.reversed) for edge in reversed(edges))
        else:
            first = column_of.get(path.topic, -1)
        placed = list(enumerate(edges, first))
        column_of = {edge.end: column + 1 for column, edge in placed} | column_of
        yield placed


def _conditions_by_name(explanation: Explanation) -> dict[str, list[str]]:
    """Return each entity's conditions as lines of text, with those that it fails first."""
    stated = [(c.name, c.text, c.met) for c in explanation.conditions]
    failing = {name for name, _, met in stated if not met}
    stated += [(c.name, c.failed, False) for c in explanation.candidates if c.failed and c.name not in failing]
    lines = defaultdict(list)
    for name, text, met in sorted(dict.fromkeys(stated), key=lambda condition: condition[2]):
        lines[name].append(f"{'✓' if met else '✗'} {text}")
    return lines
