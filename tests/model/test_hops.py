from itertools import pairwise, product

import torch
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from kgqa.model.hops import Hops

FIRST = torch.tensor([[1.0, 1, 0]])
FOLLOWS = torch.tensor([[0.0, 1, 1], [1, 0, 0], [1, 1, 0]])
ARRIVALS = torch.tensor([2, 0, 2])
ALLOWED = [
    chain
    for length in (1, 2, 3)
    for chain in product(range(3), repeat=length)
    if FIRST[0, chain[0]] and all(FOLLOWS[ARRIVALS[a], b] for a, b in pairwise(chain))
]


@given(st.integers(0, 1000))
def test_the_marginals_are_those_of_the_allowed_chains(seed):
    torch.manual_seed(seed)
    hops = Hops(None, 3 * torch.randn(1, 3, 3), torch.randn(1, 3), torch.randn(1), FIRST, FOLLOWS, ARRIVALS)
    padded = torch.tensor([[[*chain, -1, -1][:3] for chain in ALLOWED]])
    gates = (torch.full(padded.shape[:2], returns) for returns in (False, True))
    chance = dict(zip(ALLOWED, sum(hops.log_probability(padded, g).exp() for g in gates)[0].tolist(), strict=True))
    assert sum(chance.values()) == approx(1, abs=1e-4)
    fit, stop = hops.marginals()
    for hop in range(3):
        taken = {chain: p for chain, p in chance.items() if len(chain) > hop}
        assert stop[0, hop] == approx(sum(p for chain, p in taken.items() if len(chain) == hop + 1), abs=1e-4)
        by_step = [sum(p for chain, p in taken.items() if chain[hop] == s) / sum(taken.values()) for s in range(3)]
        assert fit[0, hop].tolist() == approx(by_step, abs=1e-4)
