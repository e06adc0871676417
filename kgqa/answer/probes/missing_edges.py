"""The edges that would complete a question's chain from its topic to an entity."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from kgqa.answer.edited_graph import EditedGraph
from kgqa.answer.explanation import Edge, Hop
from kgqa.answer.hops.deciding import EntityPrediction
from kgqa.answer.hops.explain import edge_along
from kgqa.answer.switches import Triples
from kgqa.answer.workspace import Workspace
from kgqa.graph.edges import Ints
from kgqa.graph.graph import Chain, Graph
from kgqa.graph.steps import Step
from kgqa.model.complex import backward_probe, forward_probe

_ENDS = 64  # the most prominent entities on either side of a gap, between which an edge is sought
_NAMED_STARTS = 5


@dataclass(frozen=True)
class Gap:
    """Where the question's chain fails to join the topic to the entity."""

    hop: int  # counted from 1
    step: Hop
    starts: tuple[str, ...]  # the first few entities that the hops before it reach


def can_end_chains(graph: Graph, chains: Sequence[Chain], entity: int) -> bool:
    """Whether the entity is of a kind at which every chain's last step can arrive."""
    kind = graph.kind_of[entity]
    return bool(graph.unplaced[kind]) or all(graph.arrives[chain[-1], kind] for chain in chains)


def missing_edges(workspace: Workspace, prediction: EntityPrediction, entity: int) -> list[tuple[Gap, Edge]]:
    """For each hop at which one edge would complete a chain, propose the edge that ComplEx finds likeliest.

    The likeliest proposal comes first. Each joins kinds that its relation joins in the graph, and none was cut.
    """
    graph, switches = workspace.graph, prediction.switches
    edited_graph, tables = workspace.edited_graph(switches), workspace.model.tables
    chains, proposals = workspace.asked_chains(prediction.scored, switches), []
    for topic, chain in zip(prediction.scored.linked.topics, chains, strict=False):
        for hop, starts, ends in _gaps(edited_graph, topic, chain, entity):
            step = Step(chain[hop])
            allowed = _fits_kinds(graph, starts, step, ends) & (starts[:, None] != ends)
            for start, end in _cut_pairs(graph, switches.cut, step):
                allowed &= (starts[:, None] != start) | (ends != end)
            if not allowed.any():
                continue
            probe = backward_probe if step.reversed else forward_probe
            scores = (
                probe(tables["entities"][starts], tables["relations"][[step.relation]]) @ tables["entities"][ends].T
            )
            row, column = divmod(int(np.where(allowed, scores.numpy(), -np.inf).argmax()), len(ends))
            names = tuple(graph.names[start] for start in starts[:_NAMED_STARTS])
            gap = Gap(hop + 1, Hop(graph.relations[step.relation], step.reversed, 1.0), names)
            edge = edge_along(graph, starts[row], step, ends[column], "added")
            proposals.append((float(scores[row, column]), gap, edge))
    return [(gap, edge) for _, gap, edge in sorted(proposals, key=lambda proposal: -proposal[0])]


def _gaps(edited_graph: EditedGraph, topic: int, chain: Chain, entity: int) -> Iterator[tuple[int, Ints, Ints]]:
    """For each hop, give what sure edges reach before it from the topic, and after it going back from the entity."""
    graph = edited_graph.graph

    def follow_sure(nodes: Ints, step: int) -> Ints:
        edges = edited_graph.find(nodes, np.full(len(nodes), step))[1]
        return np.unique(edges.end[(edges.confidence == 1) & (edges.end != topic)])

    def most_prominent(nodes: Ints) -> Ints:
        return nodes[np.argsort(-graph.prominence[nodes], kind="stable")[:_ENDS]]

    ahead, behind = [np.array([topic])], [np.array([entity])]
    for step, last_step in zip(chain, reversed(chain), strict=True):
        ahead.append(follow_sure(ahead[-1], step))
        behind.insert(0, follow_sure(behind[0], graph.opposite(last_step)))
    if entity not in ahead[-1]:
        yield from ((hop, most_prominent(ahead[hop]), most_prominent(behind[hop + 1])) for hop in range(len(chain)))


def _fits_kinds(graph: Graph, starts: Ints, step: Step, ends: Ints) -> NDArray[np.bool_]:
    """[starts, ends]: whether a stated edge takes this step between the same two kinds."""
    stated, kind_of = graph.along[step], graph.kind_of
    joined = np.zeros((len(graph.kinds),) * 2, bool)
    joined[kind_of[stated.start], kind_of[stated.end]] = True
    joined[graph.unplaced] = joined.any(0)  # nothing is known of a kind that has no edges, so it fits any relation
    joined[:, graph.unplaced] = joined.any(1, keepdims=True)
    return joined[np.ix_(kind_of[starts], kind_of[ends])]


def _cut_pairs(graph: Graph, cuts: Triples, step: Step) -> Iterator[tuple[int, int]]:
    """Give the start and end of each cut edge that takes this step."""
    for head, relation, tail in cuts:
        if graph.relation_ids[relation] == step.relation:
            if not step.reversed:
                yield graph.ids[head], graph.ids[tail]
            if step.reversed or graph.symmetric[step.relation]:
                yield graph.ids[tail], graph.ids[head]
