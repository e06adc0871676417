"""Turns chains of steps from a question's topics into a query."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from kgqa.graph.graph import Chain, Graph
from kgqa.graph.steps import Step
from kgqa.query.tree import Edge, Node, Query


class TopicChain(NamedTuple):
    """A topic and the steps that lead from it to the answers, with the places of the tokens that say each."""

    topic: int
    chain: Chain
    topic_words: tuple[int, ...] = ()
    step_words: Sequence[tuple[int, ...]] = ()  # for each step, or empty if that is not known
    kinds: Sequence[tuple[int, ...] | None] = ()  # for each step, the only kinds that it may end at, or empty


def query_of_chains(graph: Graph, chains: Sequence[TopicChain]) -> Query:
    """Return the query for the entities that every chain reaches, as `Graph.follow` finds them.

    A chain that goes out and straight back ("the same currency as") means others, so it never revisits its topic.
    """
    ends = [_end_of(graph, chain) for chain in chains]
    excluded = tuple(dict.fromkeys(name for end in ends for name in end.excluded))
    kind = next((end.kind for end in ends if end.kind), None)
    return Query(Node(kind, conditions=tuple(edge for end in ends for edge in end.conditions), excluded=excluded))


def _end_of(graph: Graph, path: TopicChain) -> Node:
    topic = (graph.names[path.topic],)
    node, turns_back = Node(names=topic, words=path.topic_words), graph.turns_back(path.chain)
    for hop, step in enumerate(map(Step, path.chain)):
        # The tree grows from the answer towards the topic, so each edge runs against its step.
        forward = step.reversed or graph.symmetric[step.relation]
        words = tuple(path.step_words[hop]) if path.step_words else ()
        edge = Edge(graph.relations[step.relation], node, "forward" if forward else "backward", words=words)
        could_be_topic = turns_back and graph.arrives[step, graph.kind_of[path.topic]]
        node = Node(conditions=(edge,), excluded=topic if could_be_topic else ())
        if path.kinds and len(kinds := path.kinds[hop] or ()) == 1:  # a node cannot name several kinds
            node = replace(node, kind=graph.kinds[kinds[0]])
    return node
