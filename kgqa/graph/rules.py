"""Path rules, such as "a city has the time zone of the other cities of its country", and what they propose."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from kgqa.graph.edges import Edges, Ints, firsts, sorted_set, spans
from kgqa.graph.graph import Chain, Graph

MAX_PATHS = 5_000  # a rule proposes nothing for an entity from which more paths than this lead along its body
_PATHS_AT_ONCE = 2_000_000

Reals = NDArray[np.float64]


class Rule(NamedTuple):
    """Where the steps of `body` lead from one entity to another, `step` often does too."""

    step: int
    body: Chain
    holds: int  # the cases in which the end that most paths reach is a stated partner
    cases: int  # the entities that it was tried on, each with a stated partner and a path
    weights: tuple[float, float, float]  # of the logistic model in `chance`
    mean_paths: float  # from one entity, which is what applying the rule costs

    def chance(self, votes: Ints, paths: Ints) -> Reals:
        """Estimate the chance of an edge to an end that `votes` of the entity's `paths` reach."""
        return np.asarray(expit(vote_features(votes, paths) @ self.weights))


class Votes(NamedTuple):
    """The ends of a body's paths, sorted by start and then by end."""

    start: Ints
    end: Ints
    votes: Ints  # the paths from this start to this end
    paths: Ints  # the paths from this start to any end


class Proposals(NamedTuple):
    """The edges along one step that some rule proposes, sorted by start and then by end."""

    start: Ints
    end: Ints
    rule: Ints  # the index of the rule that gives the best chance
    best: Reals
    second: Reals  # the next rule's chance, or 0


def vote_features(votes: Ints, paths: Ints) -> Reals:
    return np.stack([np.ones(len(votes)), np.log(votes), np.log(paths - votes + 1)], 1)


def follow_body(graph: Graph, starts: Ints, body: Chain, cut: Edges | None = None) -> Ints:
    """List the paths along `body` over stated edges that are not cut, as [1 + steps, paths] entities.

    No path visits an entity twice, so a stated edge is never its own reason. `starts` is sorted and distinct.
    """
    size, nodes = len(graph.entities), [starts]
    owner = np.arange(len(starts))
    for step in body:
        matrix = graph.adjacency(step)
        low, high = matrix.indptr[nodes[-1]].astype(np.int64), matrix.indptr[nodes[-1] + 1].astype(np.int64)
        high = np.where((np.bincount(owner, high - low, len(starts)) <= MAX_PATHS)[owner], high, low)
        parent, ends = np.arange(len(low)).repeat(high - low), matrix.indices[spans(low, high)].astype(np.int64)
        kept = np.logical_and.reduce([column[parent] != ends for column in nodes])
        if cut is not None and (along := cut.step == step).any():
            kept &= ~np.isin(nodes[-1][parent] * size + ends, cut.start[along] * size + cut.end[along])
        parent = parent[kept]
        nodes, owner = [*(column[parent] for column in nodes), ends[kept]], owner[parent]
    return np.stack(nodes)


def count_votes(graph: Graph, starts: Ints, body: Chain, cut: Edges | None = None) -> Votes:
    paths, size = follow_body(graph, starts, body, cut), len(graph.entities)
    codes, votes = np.unique(paths[0] * size + paths[-1], return_counts=True)
    start, end = divmod(codes, size)
    group = firsts(start).cumsum() - 1
    return Votes(start, end, votes, np.bincount(group, votes).astype(np.int64)[group])


def propose(graph: Graph, rules: Sequence[Rule], starts: Ints, least: float, cut: Edges | None = None) -> Proposals:
    """Apply rules of one step to `starts`, and keep the ends to which some rule gives at least the chance `least`."""
    size, none = len(graph.entities), np.zeros(0, np.int64)
    parts: list[tuple[Ints, Ints, Reals]] = [(none, none, np.zeros(0))]
    for index, rule in enumerate(rules):
        at_once = int(_PATHS_AT_ONCE / (rule.mean_paths + 1)) + 1
        for low in range(0, len(starts), at_once):
            start, end, votes, paths = count_votes(graph, starts[low : low + at_once], rule.body, cut)
            kept = (chance := rule.chance(votes, paths)) >= least
            parts.append((start[kept] * size + end[kept], np.full(kept.sum(), index), chance[kept]))
    codes, indices, chances = map(np.concatenate, zip(*parts, strict=True))
    order = np.lexsort((-chances, codes))
    first = firsts(codes[order])
    best, has_second = order[first], ~np.append(first[1:], True)[: len(first)][first]
    second = np.where(has_second, chances[order[(np.flatnonzero(first) + 1).clip(max=len(order) - 1)]], 0)
    return Proposals(codes[best] // size, codes[best] % size, indices[best], chances[best], second)


def starts_across(graph: Graph, body: Chain, edges: Edges) -> Ints:
    """Find the entities from which a path along `body` may cross one of `edges`."""
    reached = np.zeros(0, np.int64)
    for step in reversed(body):
        before = graph.edges.leaving(reached, np.array([graph.opposite(step)])).end
        reached = sorted_set(np.concatenate([before, edges.start[edges.step == step]]))
    return reached
