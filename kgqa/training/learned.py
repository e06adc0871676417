"""Learned edges: facts that the graph lacks and a one-hop training answer gives."""

import torch
from torch import Tensor

from kgqa.model.network import Network
from kgqa.training.prepared import Prepared

MIN_CERTAINTY = 0.95


@torch.no_grad()
def learn_edges(network: Network, data: Prepared) -> Tensor:
    """[edges, 4] triples. Each takes the relation that `network` itself reads in the question."""
    step_of = torch.full_like(data.kind, -1)
    for batch in data.batches(512):
        hops = network(data.prompts(batch), data.schema).hops
        fit, stop = hops.marginals()
        best, step = fit[:, 0].max(1)
        step_of[batch] = torch.where(best * stop[:, 0] > MIN_CERTAINTY, step, -1)
    question = torch.repeat_interleave(data.answer_bounds.diff())
    step = step_of[torch.repeat_interleave(data.question_bounds.diff())][question]
    start, step, end = (part[step >= 0] for part in (data.topics[question], step, data.answers))

    size, steps = len(data.entity_kinds), len(data.follows)
    arrives = torch.zeros(steps, len(data.leaves), dtype=torch.bool, device=step.device)
    arrives[data.edges[1], data.entity_kinds[data.edges[2]]] = True
    stated = (data.edges[0] * steps + data.edges[1]) * size + data.edges[2]
    new = arrives[step, data.entity_kinds[end]] & ~torch.isin((start * steps + step) * size + end, stated)
    backwards = step % 2 == 1
    triples = torch.stack(
        [torch.where(backwards, end, start), step // 2, torch.where(backwards, start, end), step * 0], 1
    )
    return triples[new].unique(dim=0).int().cpu()
