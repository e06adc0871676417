"""Finding the edges that training answers imply. A benchmark stores only the chains from which they follow."""

import torch
from torch import Tensor

from kgqa.graph.learned import learned_triples
from kgqa.model.network import Network
from kgqa.training.prepared import Prepared
from kgqa.training.recipe import Recipe
from kgqa.workspace.checkpoint import LEARNED_TRIPLES, TEXT_CHAINS

MIN_CERTAINTY = 0.95


@torch.no_grad()
def learn_edges(network: Network, data: Prepared, recipe: Recipe) -> dict[str, Tensor]:
    """A question's chain is the one that best explains its text's answers, and only if `network` reads that in it."""
    chains, sure = data.chains[:, 0], torch.zeros_like(data.given)
    for batch in data.batches(512) if network.hop_head and (recipe.data.half or data.given.any()) else ():
        hops, best = network(data.prompts(batch), data.schema).hops, chains[batch, None]
        gates = (torch.full_like(best[..., 0], returns, dtype=torch.bool) for returns in (False, True))
        chance = torch.stack([hops.log_probability(best, gate)[:, 0].exp() for gate in gates]).sum(0)
        sure[batch] = (chance > MIN_CERTAINTY) & (data.chain_weights[batch, 0] > 0)
    if recipe.data.benchmark:
        return {TEXT_CHAINS: torch.column_stack([data.digests, chains])[data.given & sure].unique(dim=0)}
    step_of = torch.where(sure & data.preferred & (chains[:, 1:] < 0).all(1), chains[:, 0], -1)
    steps, counts = step_of.repeat_interleave(data.question_bounds.diff()), data.answer_bounds.diff()
    kept = steps >= 0
    columns = (data.edges, data.topics[kept], steps[kept], counts[kept], data.answers[kept.repeat_interleave(counts)])
    return {LEARNED_TRIPLES: torch.from_numpy(learned_triples(*(column.cpu().numpy() for column in columns))).int()}
