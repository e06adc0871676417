"""Telling apart the entities that share a name."""

from collections.abc import Container, Sequence
from itertools import permutations

import numpy as np

from kgqa.answer.hops.topics import LinkedQuestion
from kgqa.graph.graph import Chain, Graph
from kgqa.graph.steps import Step, are_reversed
from kgqa.text.names import Match

_CLEARLY_BETTER_KNOWN = 5  # times the prominence


def rival_namesakes(graph: Graph, linked: LinkedQuestion, chains: Sequence[Chain]) -> list[int]:
    """Return the entities that a name in the question is as likely to mean as the topic that was chosen for it."""
    found = []
    for topic, mention, chain in zip(linked.topics, linked.linking.mentions, chains or [()] * 3, strict=False):
        chosen = next(match for match in mention.matches if match.entity == topic)
        found += [match.entity for match in mention.matches if match != chosen and _rivals(graph, match, chosen, chain)]
    return found


def takes_rivalled_namesake(graph: Graph, linked: LinkedQuestion, named: Container[str]) -> bool:
    """Return whether any of the `named` entities stands for a name that is as likely to mean another."""
    return any(
        _rivals(graph, other, chosen, ())
        for mention in linked.linking.mentions
        for chosen, other in permutations(mention.matches, 2)
        if graph.names[chosen.entity] in named
    )


def describe_namesake(graph: Graph, entity: int) -> str:
    """Return an entity's kind with the fact that best says which one it is: "region of Indonesia"."""
    kind, edges = graph.kinds[graph.kind_of[entity]], graph.edges.leaving(np.array([entity]))
    steps, counts = np.unique(edges.step, return_counts=True)
    telling = edges[np.isin(edges.step, steps[counts == 1]) & ~are_reversed(edges.step) & ~graph.is_value[edges.end]]
    if not len(telling):
        return kind
    best = int(graph.prominence[telling.end].argmax())
    label = graph.relations[Step(telling.step[best]).relation].replace("_", " ")
    return f"{'' if label.startswith(kind) else f'{kind}, '}{label} {graph.names[telling.end[best]]}"


def _rivals(graph: Graph, other: Match, chosen: Match, chain: Chain) -> bool:
    edges, prominence = graph.edges.leaving(np.array([other.entity])), graph.prominence
    if chain and Step(chain[0]).reversed and chain[0] not in edges.step:  # "the country whose capital is Victoria"
        return False
    if other.exact and not chosen.exact:  # Virginia, South Africa must not stand in for Virginia
        is_qualified = graph.names[chosen.entity].startswith(
            (f"{graph.names[other.entity]},", f"{graph.names[other.entity]} (")
        )
        return is_qualified and prominence[other.entity] > prominence[chosen.entity] and chosen.entity not in edges.end
    alike = other.exact == chosen.exact and graph.kind_of[other.entity] == graph.kind_of[chosen.entity]
    return bool(alike and _CLEARLY_BETTER_KNOWN * prominence[other.entity] >= prominence[chosen.entity])
