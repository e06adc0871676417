"""Finding path rules of up to three steps in the stated edges. The result depends on the graph alone."""

import numpy as np
from scipy.special import bdtrc, expit

from kgqa.graph.edges import Edges, Ints, firsts, sorted_set, spans
from kgqa.graph.graph import Chain, Graph
from kgqa.graph.rules import Reals, Rule, Votes, count_votes, vote_features

MAX_RULES = 10  # for each step
MAX_BODIES = 40  # that are tried for each step
MAX_MEAN_PATHS = 600  # a body with more paths from the average entity runs through hubs, and is not tried
MIN_HOLDS = 3
MIN_PRECISION = 0.05
MAX_CHANCE_OF_LUCK = (
    0.002  # that the ends which a rule names would be right as often if they had nothing to do with the case
)

_EDGES_SAMPLED = 64  # to find bodies
_NEIGHBOURS_SAMPLED = 6  # of an entity along one step, to find bodies
_MAX_FRONTIER = 20_000
_PILOT_STARTS, _STARTS_SAMPLED = 24, 500  # on which a body's cost is estimated, and on which it is scored
_PRIOR = np.array([-1.0, 1.0, -1.0])  # the weights of a rule with few cases: its odds follow the votes
_MIN_VOTE_WEIGHT = 0.25  # so that losing a fact always lowers the chance


def mine_rules(graph: Graph, step: int, bodies: int = MAX_BODIES, most: int = MAX_RULES) -> list[Rule]:
    """Try the `bodies` chains that most often run beside the step's edges, and keep the `most` useful as rules."""
    stated, random = graph.along[step], np.random.default_rng(step)
    starts = random.permutation(sorted_set(stated.start))[:_STARTS_SAMPLED]
    if len(starts) < MIN_HOLDS:
        return []
    sampled = stated[random.permutation(len(stated))[:_EDGES_SAMPLED]]
    usual = np.bincount(stated.end) / firsts(stated.start).sum()
    bodies_tried = _bodies_beside(graph, sampled, random)[:bodies]
    rules = filter(None, (_as_rule(graph, step, body, starts, usual) for body in bodies_tried))
    return sorted(rules, key=lambda rule: -(rule.holds**3) / rule.cases**2)[:most]


def _bodies_beside(graph: Graph, edges: Edges, random: np.random.Generator) -> list[Chain]:
    """Find chains that join the ends of some edges, those that join the most and are shortest first.

    The first two steps are sampled. The last is looked up among all the edges that arrive at the end.
    """
    size, base = len(graph.entities), graph.num_steps + 1
    distinct_ends, end_of = np.unique(edges.end, return_inverse=True)
    target, arriving = graph.edges.find(distinct_ends)
    keys = target * size + arriving.end
    by_key = keys.argsort(kind="stable")
    opposite = np.array([graph.opposite(step) for step in range(graph.num_steps)])
    keys, last_steps = keys[by_key], opposite[arriving.step[by_key]]

    owner, at, prefix = np.arange(len(edges)), edges.start, np.zeros(len(edges), np.int64)
    found: list[tuple[float, Chain]] = []
    for length in (1, 2, 3):
        low, high = (keys.searchsorted(end_of[owner] * size + at, side) for side in ("left", "right"))
        row = np.arange(len(at)).repeat(high - low)
        chains = prefix[row] * base + last_steps[spans(low, high)] + 1
        codes, counts = np.unique(sorted_set(chains * len(edges) + owner[row]) // len(edges), return_counts=True)
        for place in np.argsort(-counts, kind="stable")[: 2 * MAX_BODIES].tolist():
            body = tuple(codes.item(place) // base**power % base - 1 for power in reversed(range(length)))
            found.append((counts.item(place) * 0.5**length, body))
        if length < 3:
            parent, onward = _some_edges(graph, at, random)
            kept = (onward.end != edges.start[owner[parent]]) & (onward.end != edges.end[owner[parent]])
            parent, onward = parent[kept], onward[kept]
            owner, at, prefix = owner[parent], onward.end, prefix[parent] * base + onward.step + 1
    return [body for _, body in sorted(found, key=lambda each: -each[0]) if body != (edges.step.item(0),)]


def _some_edges(graph: Graph, nodes: Ints, random: np.random.Generator) -> tuple[Ints, Edges]:
    """Draw a few edges of each step that leaves each node. Return each one's place in `nodes`, and them."""
    place, step = graph.leaves[graph.kind_of[nodes]].nonzero()
    low, high = graph.edges.bounds(nodes[place], step)
    counts = (high - low).clip(max=_NEIGHBOURS_SAMPLED)
    first = low + random.integers(high - low - counts + 1)
    rows, parent = spans(first, first + counts), place.repeat(counts)
    kept = random.permutation(len(rows))[:_MAX_FRONTIER]
    return parent[kept], graph.edges[rows[kept]]


def _as_rule(graph: Graph, step: int, body: Chain, starts: Ints, usual: Reals) -> Rule | None:
    """Try a body on entities that have a stated partner. It is None if that costs too much, or if it is no rule.

    `usual` is the share of those entities that have each end as a partner, and so how often naming it is right by luck.
    """
    pilot = count_votes(graph, np.sort(starts[:_PILOT_STARTS]), body)
    if pilot.votes.sum() > MAX_MEAN_PATHS * min(len(starts), _PILOT_STARTS):
        return None
    found = count_votes(graph, np.sort(starts), body) if len(starts) > _PILOT_STARTS else pilot
    if not len(found.start):
        return None
    stated, size = graph.edges.leaving(np.sort(starts), np.array([step])), len(graph.entities)
    known, codes = stated.start * size + stated.end, found.start * size + found.end
    right = known.take(known.searchsorted(codes), mode="clip") == codes
    bounds = np.flatnonzero(firsts(found.start))
    leading = found.votes == np.maximum.reduceat(found.votes, bounds).repeat(np.diff(bounds, append=len(codes)))
    by_luck = np.where(found.end < len(usual), usual.take(found.end, mode="clip"), 0)
    hits, lucky = (
        np.add.reduceat(each * leading, bounds) / np.add.reduceat(leading, bounds) for each in (right, by_luck)
    )
    holds, cases = int(hits.sum()), len(bounds)  # ends that tie share a case
    if holds < max(MIN_HOLDS, MIN_PRECISION * cases) or bdtrc(holds - 1, cases, lucky.mean()) > MAX_CHANCE_OF_LUCK:
        return None
    return Rule(step, body, holds, cases, _fitted_weights(found, right), found.votes.sum() / len(starts))


def _fitted_weights(found: Votes, right: np.ndarray) -> tuple[float, float, float]:
    """Fit the logistic model of `Rule.chance` by Newton's method, with a ridge penalty towards the prior."""
    base = found.paths.max() + 1
    codes, place, counts = np.unique(found.votes * base + found.paths, return_inverse=True, return_counts=True)
    features, hits = vote_features(*divmod(codes, base)), np.bincount(place, right)
    weights: Reals = _PRIOR
    for _ in range(12):
        chance = expit(features @ weights)
        gradient = features.T @ (counts * chance - hits) + weights - _PRIOR
        curvature = (features.T * (counts * chance * (1 - chance))) @ features + np.eye(3)
        change = np.linalg.solve(curvature, gradient)
        weights = weights - change / max(1.0, np.abs(change).max())
    return weights.item(0), max(weights.item(1), _MIN_VOTE_WEIGHT), min(weights.item(2), 0.0)
