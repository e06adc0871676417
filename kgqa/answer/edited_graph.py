"""The edges that one question may walk: those of the workspace, without the cut ones and with the added ones."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from kgqa.answer.options import MAX_QUESTION, EdgeSpec, HopSpec, normalised_length
from kgqa.answer.switches import Switches, Triples
from kgqa.errors import KgqaError
from kgqa.graph.edges import ADDED, PREDICTED, Edges, Ints, firsts
from kgqa.graph.graph import Graph
from kgqa.graph.steps import Step
from kgqa.model.predicted_edges import Cut, PredictedEdges


class EditedGraph:
    """Edits that name something outside the graph are ignored, since they concern only the queried graph."""

    def __init__(
        self,
        graph: Graph,
        edges: Edges,
        cut: Triples = (),
        added: Triples = (),
        predicted: PredictedEdges | None = None,
    ) -> None:
        """If `edges` holds those of `predicted`, cutting a fact changes the confidence of any that rest on it."""

        def walkable(triples: Triples) -> Edges | None:
            rows = [(*triple, 0) for triple in numbered(graph, triples)]
            return graph.both_ways(np.array(rows), 1.0, ADDED) if rows else None

        self.graph, self._edges = graph, edges
        self._cut, self._added = walkable(cut), walkable(added)
        self._changed = predicted.changed_by(numbered(graph, cut)) if predicted and self._cut else None
        self._least = predicted.least if predicted else 0.0

    def find(self, nodes: Ints, steps: Ints | None = None) -> tuple[Ints, Edges]:
        """Find the edges that leave `nodes`, as `Edges.find` does, with the edits applied."""
        origin, edges = self._edges.find(nodes, steps)
        if self._changed:
            changed, codes = self._codes(self._changed), self._codes(edges)
            rows = changed.searchsorted(codes).clip(max=len(changed) - 1)
            is_changed = (changed[rows] == codes) & (edges.source == PREDICTED)
            edges = replace(edges, confidence=np.where(is_changed, self._changed.confidence[rows], edges.confidence))
            kept = ~is_changed | (edges.confidence >= self._least)
            origin, edges = origin[kept], edges[kept]
        if self._added:
            more, added = self._added.find(nodes, steps)
            origin, edges = np.concatenate([origin, more]), Edges.concatenate([edges, added])
            codes = self._codes(edges)
            rows = np.lexsort((-edges.confidence, codes, origin))  # an added edge replaces a predicted one, not a fact
            rows = rows[firsts(origin[rows]) | firsts(codes[rows])]
            origin, edges = origin[rows], edges[rows]
        if self._cut:
            kept = ~np.isin(self._codes(edges), self._codes(self._cut))
            origin, edges = origin[kept], edges[kept]
        return origin, edges

    def leaving(self, nodes: Ints) -> Edges:
        return self.find(nodes)[1]

    def has(self, head: str, relation: str, tail: str) -> bool:
        graph = self.graph
        if not _is_known(graph, head, relation, tail):
            return False
        step = Step.of(graph.relation_ids[relation])
        return graph.ids[tail] in self.find(np.array([graph.ids[head]]), np.array([step]))[1].end

    def _codes(self, edges: Edges) -> Ints:
        return (edges.start * self.graph.num_steps + edges.step) * len(self.graph.entities) + edges.end


def numbered(graph: Graph, triples: Triples) -> Cut:
    """Give the triples that the graph can name as the numbers of their head, relation and tail."""
    known = (triple for triple in triples if _is_known(graph, *triple))
    return tuple((graph.ids[head], graph.relation_ids[label], graph.ids[tail]) for head, label, tail in known)


def resolve_edges(graph: Graph, named: Callable[[str], list[int]], specs: Sequence[EdgeSpec]) -> Triples:
    """Turn edges as a user wrote them into triples of the graph's names. `named` finds what a name can mean."""

    def entities(name: str) -> list[int]:
        if (length := normalised_length(name)) <= MAX_QUESTION:
            return named(name)
        if name in graph.ids:
            return [graph.ids[name]]
        raise KgqaError(f"A name in an edge has {length:,} characters, and the limit is {MAX_QUESTION:,}.")

    resolved = []
    for spec in specs:
        parts = [part.strip() for part in (spec.split("|") if isinstance(spec, str) else spec)]
        if len(parts) != 3:
            raise KgqaError(f"An edge is written HEAD|RELATION|TAIL, which '{spec!s:.200}' is not.")
        label = _label(graph, parts[1])
        step = Step.of(graph.relation_ids[label])
        ends = []
        for name, leaving in ((parts[0], step), (parts[2], graph.opposite(step))):
            ends.append(graph.names[max(entities(name), key=lambda i: bool(graph.leaves[graph.kind_of[i], leaving]))])
        resolved.append((ends[0], label, ends[1]))
    return tuple(dict.fromkeys(resolved))


def resolve_hops(graph: Graph, specs: Sequence[HopSpec], max_hops: int) -> tuple[tuple[int, str, bool], ...]:
    """Turn forced hops as a user wrote them into `Switches.forced`. Of two for one hop, the later counts."""
    forced = {}
    for spec in specs:
        parts: Sequence[Any] = spec.split("|", 1) if isinstance(spec, str) else spec
        hop, label, *more = [*parts, "", "", ""]
        if str(hop).strip() not in map(str, range(1, max_hops + 1)):
            raise KgqaError(f"A forced hop is written HOP|RELATION, with a hop from 1 to {max_hops}. '{spec}' is not.")
        number = int(str(hop))
        backwards = more[0] is True or str(label).strip().startswith("~")
        label = _label(graph, str(label).strip().removeprefix("~"))
        forced[number] = (number, label, backwards and not graph.symmetric[graph.relation_ids[label]])
    return tuple(sorted(forced.values()))


def forced_steps(graph: Graph, switches: Switches) -> dict[int, int]:
    """Return the forced step of each forced hop. Hops are counted from 0 here."""
    return {hop - 1: Step.of(graph.relation_ids[label], backwards) for hop, label, backwards in switches.forced}


def _is_known(graph: Graph, head: str, relation: str, tail: str) -> bool:
    return head in graph.ids and tail in graph.ids and relation in graph.relation_ids


def _label(graph: Graph, typed: str) -> str:
    if typed in graph.relation_ids:
        return typed
    for label in graph.relations:
        if label.casefold() == typed.casefold():
            return label
    raise KgqaError(f"'{typed:.200}' is not a relation of this graph. It has: {', '.join(graph.relations[:30])}.")
