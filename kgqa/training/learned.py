"""Learned edges: facts that the graph lacks and a one-hop training answer gives."""

import torch
from torch import Tensor

from kgqa.model.network import Network
from kgqa.training.prepared import Prepared

MIN_CERTAINTY = 0.95


@torch.no_grad()
def learn_edges(network: Network, data: Prepared) -> Tensor:
    """[edges, 4] triples. Each takes the relation that `network` itself reads in the question.

    A misread question must not make a fact. So that reading must also be what best explains the prompt's answers; most
    questions that ask the same of the same topic must agree; and a step that never has two ends gets no second one.
    """
    step_of = torch.full_like(data.kind, -1)
    for batch in data.batches(512):
        fit, stop = network(data.prompts(batch), data.schema).hops.marginals()
        best, step = fit[:, 0].max(1)
        explains = (data.chains[batch, 0, 0] == step) & (data.chains[batch, 0, 1] < 0)
        step_of[batch] = torch.where(explains & (best * stop[:, 0] > MIN_CERTAINTY), step, -1)

    size, steps = len(data.entity_kinds), len(data.follows)
    step = step_of[torch.repeat_interleave(data.question_bounds.diff())]
    asked = torch.where(step >= 0, data.topics * steps + step, -1)  # by question: its topic and step as one number
    slots, times_asked = asked.unique(return_counts=True)
    edges = asked[torch.repeat_interleave(data.answer_bounds.diff())] * size + data.answers
    edges, votes = edges[edges >= 0].unique(return_counts=True)
    stated = (data.edges[0] * steps + data.edges[1]) * size + data.edges[2]
    edges = edges[(2 * votes > times_asked[torch.searchsorted(slots, edges // size)]) & ~torch.isin(edges, stated)]
    stated_slots, stated_ends = (stated // size).unique(return_counts=True)
    slots, ends = (torch.cat([stated, edges]) // size).unique(return_counts=True)
    alone = ends[torch.searchsorted(slots, edges // size)] == 1
    edges = edges[alone | torch.isin(edges // size % steps, stated_slots[stated_ends > 1] % steps)]

    start, step, end = edges // size // steps, edges // size % steps, edges % size
    head, tail = torch.where(step % 2 == 1, torch.stack([end, start]), torch.stack([start, end]))
    return torch.stack([head, step // 2, tail, torch.zeros_like(step)], 1).unique(dim=0).int().cpu()
