"""The chains that join a topic to its answers, found from both ends, so that no schema is too large to search."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from kgqa.graph.edges import Edges, Floats, Ints, spans
from kgqa.graph.graph import Chain, Graph
from kgqa.training.search import Case

ANSWERS_TRIED = 3
CASES_TRIED = 4  # of one prompt
FOR_EACH = 24  # chains for each case
MOST = 6_000  # chains in all
_BUDGET = 30_000  # edges in the middle of a path; those of the largest hubs are left out


def joining(graph: Graph, case: Case) -> dict[Chain, float]:
    """Each chain of up to three steps, with the chance that a random walk along it ends at the answers tried."""
    edges, answers = graph.edges, np.array(case.answers[:: len(case.answers) // ANSWERS_TRIED + 1], np.int64)
    first = _light(edges, edges.leaving(np.array([case.topic])))
    before, second = edges.find(first.end)
    last = edges.leaving(answers)[:_BUDGET]
    last = last[last.end.argsort(kind="stable")]
    low, high = last.end.searchsorted(second.end), last.end.searchsorted(second.end, "right")
    middle, closing = np.arange(len(second)).repeat(high - low), last[spans(low, high)]
    inward = np.where(graph.symmetric[closing.step // 2], closing.step, closing.step ^ 1)

    def chance(starts: Ints, steps: Ints) -> Floats:
        return (1 / edges.count(starts, steps)).astype(np.float32)

    one = chance(first.start, first.step)
    two = one[before] * chance(second.start, second.step)
    near, far = np.isin(first.end, answers), np.isin(second.end, answers)
    found: dict[Chain, float] = {}
    for steps, chances in (
        ([first.step[near]], one[near]),
        ([first.step[before][far], second.step[far]], two[far]),
        ([first.step[before][middle], second.step[middle], inward], two[middle] * chance(closing.end, inward)),
    ):
        codes, place = np.unique(np.ravel_multi_index(steps, [graph.num_steps] * len(steps)), return_inverse=True)
        chains = zip(*(own.tolist() for own in np.unravel_index(codes, [graph.num_steps] * len(steps))), strict=True)
        found.update(zip(chains, np.bincount(place, chances).tolist(), strict=True))
    return found


def likely_chains(graph: Graph, prompts: Sequence[Sequence[Case]]) -> set[Chain]:
    """Those that are worth measuring against all the questions."""
    votes: Counter[Chain] = Counter()
    for case in dict.fromkeys(case for own in prompts for case in own[:CASES_TRIED] if case.answers):
        weights = Counter({chain: chance * 0.5 ** len(chain) for chain, chance in joining(graph, case).items()})
        best = weights.most_common(FOR_EACH)
        votes.update({chain: weight / best[0][1] for chain, weight in best})
    return {chain for chain, _ in votes.most_common(MOST)}


def _light(edges: Edges, first: Edges) -> Edges:
    sizes = edges.count(first.end)
    order = sizes.argsort(kind="stable")
    return first[np.sort(order[sizes[order].cumsum() <= _BUDGET])]
