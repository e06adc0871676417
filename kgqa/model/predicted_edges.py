"""Predicted edges: the guesses that are sure enough to walk, and how cutting a fact changes them."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from scipy.special import expit, logit

from kgqa.graph.edges import PREDICTED, Edges, Ints, as_triples, sorted_set
from kgqa.graph.graph import Graph
from kgqa.graph.rules import Reals, Rule, propose, starts_across
from kgqa.model.guesses import MIN_SHARE, Guesses, is_single_valued, rule_columns

MAX_CONFIDENCE = 0.98  # a guess never weighs as much as a fact
MIN_WALKED = 0.05  # the least confidence of an edge whose weight is multiplied along a path
MIN_QUERIED = 0.7  # the least of one that a query takes, which has no weights
# For a workspace that has no weights of its own: those of `atlas-half-unseen`, or if its table remembers what a half
# graph lacks, those of `atlas-half`.
USUAL_WEIGHTS = (-1.977, 0.02, 0.357, 0.562, 1.114, 0.221, 0.587)
WEIGHTS_WITH_MEMORY = (1.142, 0.592, 0.572, 0.02, 0.805, -0.149, 2.25)
RISING = (1, 2, 3, 4)  # the places of the features of which more never makes a guess less likely

_FLOOR = 0.01

Cut = tuple[tuple[int, int, int], ...]
"""Stated triples that are left out, each as the numbers of its head, relation and tail."""


def guess_features(graph: Graph, guesses: Guesses) -> Reals:
    """List what the confidence is a logistic model of.

    That is a constant, ComplEx's share in two forms, the two best rules' chances, whether the relation gives an entity
    one partner, and whether this entity has some already.
    """
    share, best = (_FLOOR + (1 - 2 * _FLOOR) * chance for chance in (guesses.share, guesses.best))
    steps, place = np.unique(guesses.step, return_inverse=True)
    single = np.array([is_single_valued(graph, step) for step in steps.tolist()], bool)[place]
    partnered = graph.edges.count(guesses.start, guesses.step) > 0
    by_rule = logit(best) - logit(_FLOOR)
    return np.stack([np.ones(len(share)), logit(share), np.log(share), by_rule, guesses.second, single, partnered], 1)


class PredictedEdges:
    """With `weights`, the confidence joins ComplEx and the rules. With None, it is the best rule's own chance."""

    def __init__(self, graph: Graph, rules: Sequence[Rule], guesses: Guesses, weights: Sequence[float] | None) -> None:
        self.graph, self._weights, self.least = graph, weights, MIN_WALKED if weights else MIN_QUERIED
        self._rules: dict[int, list[Rule]] = defaultdict(list)
        for rule in rules:
            self._rules[rule.step].append(rule)
        confidence = self._confidence(guesses)
        surest = np.argsort(-confidence, kind="stable")[: np.count_nonzero(confidence >= self.least)]
        head, relation, tail, _ = as_triples(guesses.start, guesses.step, guesses.end)[surest].T
        ends = np.where(graph.symmetric[relation], np.sort([head, tail], 0), [head, tail])
        kept = np.sort(surest[np.unique(self._codes(relation, *ends), return_index=True)[1]])  # once for each triple
        self.guesses = guesses.take(kept)
        self.edges = self._as_edges(self.guesses, confidence[kept])
        self._keys = self._codes(*self.guesses[:3])
        self._after = lru_cache(16)(self._score_again)

    def changed_by(self, cut: Cut) -> Edges:
        """Give the edges whose rules may cross a cut fact, with their new confidence, which may be under `least`."""
        return self._after(cut)[1]

    def rule_of(self, start: int, step: int, end: int, cut: Cut = ()) -> tuple[Rule, int, int, float] | None:
        """Give a predicted edge's best rule, the start and end that the rule joins, and its chance."""
        changed = [(again := self._after(cut)[0], self._codes(*again[:3]))] if cut else []
        for guesses, keys in (*changed, (self.guesses, self._keys)):
            for way in ((step, start, end), (self.graph.opposite(step), end, start)):
                row = int(keys.searchsorted(code := self._codes(*np.array(way))))
                if row < len(keys) and keys[row] == code:
                    place = guesses.rule.item(row)
                    return None if place < 0 else (self._rules[way[0]][place], *way[1:], guesses.best.item(row))
        return None

    def cut_edges(self, cut: Cut) -> Edges:
        return self.graph.both_ways(np.array([(*triple, 0) for triple in cut], np.int64).reshape(-1, 4), 1.0, 0)

    def _score_again(self, cut: Cut) -> tuple[Guesses, Edges]:
        graph, edges, parts = self.graph, self.cut_edges(cut), [self.guesses.take(np.zeros(0, np.int64))]
        steps = set(edges.step.tolist())
        for step, rules in sorted(self._rules.items()):
            if starts := [starts_across(graph, r.body, edges) for r in rules if not steps.isdisjoint(r.body)]:
                near = self.guesses.take(np.arange(*self.guesses.step.searchsorted([step, step + 1])))
                near = near.take(np.isin(near.start, np.concatenate(starts)))
                proposals = propose(graph, rules, sorted_set(near.start), MIN_SHARE, edges)
                columns = rule_columns(graph, proposals, near.start * len(graph.entities) + near.end)
                parts.append(Guesses._make([*near[:4], *columns]))
        guesses = Guesses._make(map(np.concatenate, zip(*parts, strict=True)))
        return guesses, self._as_edges(guesses, self._confidence(guesses))

    def _confidence(self, guesses: Guesses) -> Reals:
        chance = expit(guess_features(self.graph, guesses) @ self._weights) if self._weights else guesses.best
        return np.asarray(MAX_CONFIDENCE * chance)

    def _as_edges(self, guesses: Guesses, confidence: Reals) -> Edges:
        return self.graph.both_ways(as_triples(guesses.start, guesses.step, guesses.end), confidence, PREDICTED)

    def _codes(self, step: Ints, start: Ints, end: Ints) -> Ints:
        size = len(self.graph.entities)
        return (step * size + start) * size + end
