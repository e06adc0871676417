"""What ComplEx is fitted to: the graph's edges, and random walks along the chains that questions ask for."""

from collections import defaultdict
from typing import NamedTuple

import torch
from torch import Tensor

from kgqa.graph.steps import Step

MAX_CHAINS = 2_000  # the most frequent ones are kept
_WALKS_PER_START = 32
_MAX_WALKS = 8_000_000  # of all chains together


class Pairs(NamedTuple):
    """The starts and ends of one step's edges, or of walks along one chain."""

    chain: tuple[int, ...]
    starts: Tensor
    ends: Tensor
    weight: float  # how often they are drawn, in proportion to the others of their list


class Pool(NamedTuple):
    """The pairs from which one batch is drawn."""

    starts: Tensor
    vectors: Tensor  # the row of each pair's relation or chain, in a table that has the relations first
    reversed: Tensor  # whether each pair's last step goes against its relation
    ends: Tensor
    cumulative: Tensor  # of the pairs' chances of being drawn
    distinct_ends: Tensor


def edge_pairs(edges: Tensor, power: float = 0.5) -> list[Pairs]:
    """Group `edges` [3, edges], which holds start, step and end, by step. A step's weight is its size to `power`."""
    by_step = edges[:, edges[1].argsort(stable=True)].split(edges[1].bincount().tolist(), 1)
    return [Pairs((step,), start, end, len(end) ** power) for step, (start, _, end) in enumerate(by_step) if len(end)]


def walk_pairs(edges: Tensor, chains: Tensor) -> list[Pairs]:
    """Walk each distinct one of `chains` [n, hops] at random over the stated edges, from every entity that can.

    A chain is padded with -1, and one of a single step is left out. A walk that ends at its start is dropped.
    """
    distinct, counts = chains[(chains >= 0).sum(1) > 1].unique(dim=0, return_counts=True)
    frequent = counts.argsort(descending=True, stable=True)[:MAX_CHAINS]
    num_steps = int(edges[1].max()) + 1
    keys, found = edges[0] * num_steps + edges[1], []  # the edges are sorted by start and step
    for padded, count in zip(distinct[frequent].tolist(), counts[frequent].tolist(), strict=True):
        chain = tuple(step for step in padded if step >= 0)
        starts = edges[0, edges[1] == chain[0]].unique()
        start = end = starts.repeat(min(_WALKS_PER_START, 1 + _MAX_WALKS // (len(frequent) * len(starts) + 1)))
        for step in chain:
            low, high = (torch.searchsorted(keys, end * num_steps + step, right=right) for right in (False, True))
            row = low + (torch.rand(len(low), device=low.device) * (high - low)).long()
            start, end = start[high > low], edges[2, row[high > low]]
        if (away := start != end).any():
            found.append(Pairs(chain, start[away], end[away], (count * len(start.unique())) ** 0.5))
    return found


def pool_pairs(
    edges: list[Pairs], walks: list[Pairs], path_share: float, num_relations: int, mixed: bool = False
) -> list[Pool]:
    """Make a pool for each last step, or one pool of all pairs if `mixed`.

    The walks get `path_share` of all chances. A chain's vector comes after the relations'.
    """
    groups: dict[int, list[tuple[Tensor, ...]]] = defaultdict(list)
    for listed, share in ((edges, 1 - path_share * bool(walks)), (walks, path_share)):
        total = sum(pairs.weight for pairs in listed)
        for place, (chain, starts, ends, weight) in enumerate(listed):
            last = Step(chain[-1])
            vectors = torch.full_like(starts, last.relation if len(chain) == 1 else num_relations + place)
            against = torch.full_like(starts, last.reversed, dtype=torch.bool)
            chances = torch.full_like(starts, share * weight / total / len(starts), dtype=torch.float64)
            groups[0 if mixed else last].append((starts, vectors, against, ends, chances))
    joined = (map(torch.cat, zip(*parts, strict=True)) for parts in groups.values())
    return [
        Pool(starts, vectors, against, ends, chances.cumsum(0), ends.unique())
        for starts, vectors, against, ends, chances in joined
    ]
