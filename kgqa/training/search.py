"""Which chains explain a text's answers. This is the only supervision that the hop head gets.

Questions with the same masked text and kind of topic form a prompt, and pool their evidence.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from kgqa.graph.edges import Floats, Ints, incidence
from kgqa.graph.graph import MAX_HOPS, Chain, Graph

KEPT = 12  # chains for each prompt
MAX_FRONTIER = 3000  # a chain that passes through more entities than this explains nothing
MIN_PRECISION = 0.6
LENGTH_PENALTY = 0.4  # of two chains that explain the answers equally, the shorter is likelier


class Case(NamedTuple):
    """One question of a prompt: its topic and its answers."""

    topic: int
    answers: tuple[int, ...]


class Targets(NamedTuple):
    """The best chains of each prompt, which the hop head learns to read."""

    chains: Ints  # [prompts, KEPT, hops], padded with -1
    returns: NDArray[np.bool_]  # [prompts, KEPT], whether paths may come back to the topic
    weights: Floats  # [prompts, KEPT], 1 for the best; all 0 when no chain explains the prompt

    def of(self, prompts: list[int]) -> "Targets":
        return Targets(self.chains[prompts], self.returns[prompts], self.weights[prompts])


def search_chains(
    graph: Graph,
    prompts: Sequence[Sequence[Case]],
    partial: NDArray[np.bool_],
    max_hops: int = MAX_HOPS,
    filtered: bool = False,
    among: set[Chain] | None = None,
    per_hop: float = LENGTH_PENALTY,
) -> Targets:
    """Return, for each prompt, the chains whose ends agree best with its answers. `among` limits those tried.

    `partial` marks the prompts with a second topic, whose chain rightly reaches more than the answers. The same holds
    of every chain if answers are `filtered`, but there the more precise chain is still the likelier.
    """
    cases = {case: i for i, case in enumerate(dict.fromkeys(case for prompt in prompts for case in prompt))}
    members = incidence([[cases[case] for case in prompt] for prompt in prompts], len(cases)).astype(float)
    topics, topic_of = np.unique(np.array([case.topic for case in cases], np.int64), return_inverse=True)
    gold = incidence([case.answers for case in cases], len(graph.entities))
    sizes = np.diff(gold.indptr)
    answered = (members @ (sizes > 0)).clip(min=1)

    # Each distinct (topic, answer) pair is looked up once, however many cases share it.
    pairs, pair_of = np.unique(topic_of.repeat(sizes) * gold.shape[1] + gold.indices, return_inverse=True)
    numbered = csr_array((np.arange(len(pairs)) + 1, divmod(pairs, gold.shape[1])), (len(topics), gold.shape[1]))
    cases_of_pair = csr_array((gold.data, pair_of, gold.indptr), (len(cases), len(pairs))).T.tocsr()

    found: list[tuple[int, ...]] = []
    evidence = [np.zeros((4, 0))]
    for chain, gates, reached in _reach(graph, topics, max_hops, among):
        hits = np.bincount(cases_of_pair[numbered.multiply(reached).data - 1].indices, minlength=len(cases))
        counts = np.diff(reached.indptr)[topic_of]
        precision = (members @ (hits / counts.clip(min=1))) / (members @ (counts > 0)).clip(min=1)
        recall = (members @ (hits / sizes.clip(min=1))) / answered
        rows = np.flatnonzero(precision > np.where(partial | filtered, 0, MIN_PRECISION))
        for gate in gates:
            evidence.append(np.stack([rows, np.full(len(rows), len(found)), precision[rows], recall[rows]]))
            found.append((*chain, *[-1] * (max_hops - len(chain)), gate))
    chains = np.array(found, np.int64).reshape(-1, max_hops + 1)
    return _best(chains, np.concatenate(evidence, 1), partial, filtered, per_hop)


def _best(
    found: Ints, evidence: NDArray[np.float64], partial: NDArray[np.bool_], filtered: bool, per_hop: float
) -> Targets:
    """Weigh each chain by its precision, recall and length, and keep the best of each prompt."""
    (prompt, chain), (precision, recall) = evidence[:2].astype(np.int64), evidence[2:]
    length = (found[chain, :-1] >= 0).sum(1)
    # In an incomplete graph the true chain is still precise, but loses recall at every hop.
    direct = recall[(length == 1) & (precision > 0.99)]
    completeness = np.median(direct) if len(direct) else 1.0
    recall = (recall / completeness**length).clip(max=1)
    strictness = 12 if completeness > 0.9 else 2  # with gaps, recall is mostly luck
    weight = precision ** np.where(partial[prompt], 1, 40) * recall**strictness * per_hop**length
    if filtered:
        weight = (precision * evidence[3]) ** 4 * per_hop**length

    order = np.lexsort((-weight, prompt))
    prompt, chain, weight = prompt[order], chain[order], weight[order]
    first = prompt.searchsorted(prompt)
    place = np.arange(len(prompt)) - first
    kept = place < KEPT
    table, weights = np.full((len(partial), KEPT, found.shape[1]), -1), np.zeros((len(partial), KEPT), np.float32)
    table[prompt[kept], place[kept]] = found[chain[kept]]
    weights[prompt[kept], place[kept]] = (weight / weight[first])[kept]
    return Targets(table[..., :-1], table[..., -1] == 1, weights)


def _reach(
    graph: Graph, topics: Ints, max_hops: int, among: set[Chain] | None
) -> Iterator[tuple[Chain, tuple[bool, ...], csr_array]]:
    """Each chain that leads anywhere, the gate settings that it stands for, and what it reaches [topics, entities]."""
    home = incidence(topics[:, None].tolist(), len(graph.entities))
    onward: dict[Chain, set[int]] = defaultdict(set)
    for chain in among or ():
        for place, step in enumerate(chain):
            onward[chain[:place]].add(step)

    stack: list[tuple[Chain, tuple[bool, ...], csr_array]] = [((), (False, True), home)]
    while stack:
        chain, gates, frontier = stack.pop()
        possible = np.flatnonzero(graph.leaves[np.unique(graph.kind_of[frontier.indices])].any(0)).tolist()
        for step in possible if among is None else sorted(onward[chain]):
            reached = frontier @ graph.adjacency(step)
            counts = np.diff(reached.indptr)
            reached.data &= (counts <= MAX_FRONTIER).repeat(counts)
            away = reached.copy()
            away.data &= away.indices != topics.repeat(counts)
            reached.eliminate_zeros()
            away.eliminate_zeros()
            options = [(gates, away)] if away.nnz == reached.nnz else [((g,), reached if g else away) for g in gates]
            for settings, result in options:
                if result.nnz:
                    yield (*chain, step), settings, result
                    if len(chain) + 1 < max_hops:
                        stack.append(((*chain, step), settings, result))
