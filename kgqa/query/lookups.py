"""Follows required edges from named things with Python's sets, which beat NumPy's fixed costs on a few edges.

Most questions are of this form. Whatever has another condition, or meets many edges, is left to `Matcher`.
"""

from collections.abc import Callable

from kgqa.graph.graph import Graph
from kgqa.graph.relations import Relation
from kgqa.query.tree import OPPOSITE, Edge, Node

MAX_NODES = 100  # beyond about this many, arrays are faster


def look_up(node: Node, graph: Graph, relation: Callable[[str], Relation]) -> set[int] | None:
    """Return the nodes that match, or None if that takes more than looking a few edges up.

    Sets compare nodes and not values, so only canonical nodes may enter them.
    """
    found = set(map(graph.ids.__getitem__, node.names)) if node.names else None
    if found and not all(graph.entities.canonical.item(named) == named for named in found):
        return None
    for edge in node.conditions:
        if not isinstance(edge, Edge) or edge.conditions or edge.count:
            return None
        if edge.optional:
            continue
        if found is not None and edge.node.is_unconstrained:
            found = set(filter(relation(edge.relation).adjacency(edge.direction).neighbours, found))
            continue
        if (ends := look_up(edge.node, graph, relation)) is None:
            return None
        adjacency = relation(edge.relation).adjacency(OPPOSITE[edge.direction])
        if not adjacency.has_canonical_ends:
            return None
        reached: set[int] = set()
        for end in ends:
            starts = adjacency.neighbours(end)
            if len(reached) + len(starts) > MAX_NODES:
                return None
            reached.update(starts)
        found = reached if found is None else found & reached
    if found is None:
        return None
    if node.kind is not None:
        if node.kind not in graph.things:
            return None
        found = set(filter(graph.kind_mask(node.kind).data.__getitem__, found))
    return (
        found - {graph.entities.canonical.item(graph.ids[name]) for name in node.excluded} if node.excluded else found
    )
