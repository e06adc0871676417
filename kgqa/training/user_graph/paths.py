"""Finds the chains that join a topic to its answers. It searches from both ends, so that no schema is too large."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from kgqa.graph.edges import Edges, Floats, Ints, spans
from kgqa.graph.graph import Chain, Graph
from kgqa.graph.steps import relations_of
from kgqa.training.search import Case

ANSWERS_TRIED = 3
CASES_TRIED = 4  # the number of cases that are tried for each masked text
_CHAINS_PER_CASE = 24  # the number of chains that each case votes for
_MAX_CHAINS = 6_000  # the most chains that are returned
_MAX_EDGES = 30_000  # the most edges in the middle of a path; those of the largest hubs are left out


def joining(graph: Graph, case: Case) -> dict[Chain, float]:
    """Return the chains of up to three steps that lead from a case's topic to a sample of its answers.

    Each has the chance that a random walk along it ends at one of those answers.
    """
    edges, answers = graph.edges, np.array(case.answers[:: len(case.answers) // ANSWERS_TRIED + 1], np.int64)
    first = _without_hubs(edges, edges.leaving(np.array([case.topic])))
    first_index, second = edges.find(first.end)
    last = edges.leaving(answers)[:_MAX_EDGES]
    last = last[last.end.argsort(kind="stable")]
    low, high = last.end.searchsorted(second.end), last.end.searchsorted(second.end, "right")
    second_index, closing = np.arange(len(second)).repeat(high - low), last[spans(low, high)]
    inward = np.where(graph.symmetric[relations_of(closing.step)], closing.step, closing.step ^ 1)

    def chance(starts: Ints, steps: Ints) -> Floats:
        return (1 / edges.count(starts, steps)).astype(np.float32)

    first_chance = chance(first.start, first.step)
    second_chance = first_chance[first_index] * chance(second.start, second.step)
    ends_in_one, ends_in_two = np.isin(first.end, answers), np.isin(second.end, answers)
    found: dict[Chain, float] = {}
    for steps, chances in (
        ([first.step[ends_in_one]], first_chance[ends_in_one]),
        ([first.step[first_index][ends_in_two], second.step[ends_in_two]], second_chance[ends_in_two]),
        (
            [first.step[first_index][second_index], second.step[second_index], inward],
            second_chance[second_index] * chance(closing.end, inward),
        ),
    ):
        codes, chain_index = np.unique(np.ravel_multi_index(steps, [graph.num_steps] * len(steps)), return_inverse=True)
        chains = zip(
            *(column.tolist() for column in np.unravel_index(codes, [graph.num_steps] * len(steps))), strict=True
        )
        found.update(zip(chains, np.bincount(chain_index, chances).tolist(), strict=True))
    return found


def likely_chains(graph: Graph, prompts: Sequence[Sequence[Case]]) -> set[Chain]:
    """Return the chains that best explain a few cases of each text, and so are worth trying on all of them."""
    votes: Counter[Chain] = Counter()
    for case in dict.fromkeys(case for cases in prompts for case in cases[:CASES_TRIED] if case.answers):
        weights = Counter({chain: chance * 0.5 ** len(chain) for chain, chance in joining(graph, case).items()})
        best = weights.most_common(_CHAINS_PER_CASE)
        votes.update({chain: weight / best[0][1] for chain, weight in best})
    return {chain for chain, _ in votes.most_common(_MAX_CHAINS)}


def _without_hubs(edges: Edges, first: Edges) -> Edges:
    """Drop the edges of `first` that end at the largest hubs, until few enough edges lead on from the rest."""
    sizes = edges.count(first.end)
    order = sizes.argsort(kind="stable")
    return first[np.sort(order[sizes[order].cumsum() <= _MAX_EDGES])]
