"""Fitting one variant of a multiple-choice workspace. It needs only PyTorch, PyTorch Geometric and the cases."""

import random
from collections import defaultdict
from collections.abc import Sequence
from itertools import chain, cycle, islice
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence
from tqdm import tqdm

from kgqa.choice.network import ChoiceNetwork, Stem
from kgqa.model.losses import HIDDEN, contrast, divergence, worse
from kgqa.model.variants import Variant
from kgqa.training.choice.cases import Case
from kgqa.training.choice.recipe import ChoiceRecipe
from kgqa.training.optimizer import make_optimizer

_ALONE, _STEP = 0.2, 0.1  # the weights of the graph stage's two lesser losses
_PACE = 20  # speeds up the scores' weights, which must shrink a lot where paths add nothing to the text


class Scores(NamedTuple):
    """[batch, choices and then neighbours], or [batch, choices]. Padding is HIDDEN."""

    forward: Tensor
    backward: Tensor | None
    gold: Tensor
    text: Tensor
    graph: Tensor | None
    fit: Tensor | None  # [batch, steps], of the first hop


def fit_chooser(variant: Variant, cases: Sequence[Case], relations: Tensor, recipe: ChoiceRecipe) -> ChoiceNetwork:
    """The embedding scores learn to answer alone. The graph stage learns, above all, to put the text score right."""
    torch.manual_seed(recipe.seed)
    rng, widths = random.Random(recipe.seed), (relations.shape[1], cases[0].choices.shape[1])
    network = ChoiceNetwork(variant, recipe.shape, *widths, recipe.fitting.dropout).to(relations.device)
    logs = nn.Parameter(relations.new_zeros(3))  # of the weights of text, graph, and the graph alone; all are dropped
    steps = list(
        chain.from_iterable(batches(cases, recipe.fitting.batch_size, rng) for _ in range(recipe.fitting.epochs))
    )
    take_step = make_optimizer([*network.parameters(), logs], recipe.fitting.learning_rate, len(steps))
    for batch in tqdm(steps, f"fit {variant.name}", disable=None):
        forward, backward, gold, text, graph, fit = score(network, batch, relations)
        count = text.shape[1]
        sides = [forward] if backward is None else [forward, backward]
        if variant.joint:
            sides = [worse(sides[0], sides[1], gold)]
        columns = (slice(count), slice(None))  # the choices alone, and with the neighbours
        loss = torch.stack([divergence(side[:, part], gold[:, part], 0.0) for side in sides for part in columns]).mean()
        if graph is not None and fit is not None:
            weights = (_PACE * logs).exp()
            loss = loss + divergence(weights[0] * text + weights[1] * graph, gold[:, :count], 0.0)
            loss = loss + _ALONE * divergence(
                (weights[2] * graph).masked_fill(text <= HIDDEN, HIDDEN), gold[:, :count], 0.0
            )
            loss = loss + _STEP * _step_loss(fit, batch)
        take_step(loss)

    if variant.contrast and network.backward_head:
        take_step = make_optimizer(
            network.backward_head.parameters(), recipe.fitting.learning_rate / 4, recipe.fitting.contrast_steps
        )
        for batch in islice(cycle(steps), recipe.fitting.contrast_steps):
            forward, backward, gold, *_ = score(network, batch, relations)
            assert backward is not None
            take_step(contrast(forward, backward, gold, recipe.fitting.top_k, recipe.fitting.tau, variant.weights))
    return network.eval()


def _step_loss(fit: Tensor, batch: Sequence[Case]) -> Tensor:
    """The first hop should fit the steps that lead straight to the answer.

    The choices alone cannot teach that: CommonsenseQA's wrong ones were drawn along the answer's own relation.
    """
    leads = torch.zeros_like(fit, dtype=torch.bool)
    for row, case in zip(leads, batch, strict=True):
        edges, links = case.bridge.edges, case.bridge.links
        row[edges[(edges[:, 2] == 0) & torch.isin(edges[:, 1], links[links[:, 1] == case.gold, 0]), 3]] = True
    return -(((fit * leads).sum(1) / fit.sum(1) + 1e-6).log() * leads.any(1)).mean()


def batches(cases: Sequence[Case], size: int, rng: random.Random) -> list[list[Case]]:
    """Return one shuffled epoch, in which the questions of a batch all have the same number of words."""
    groups = defaultdict(list)
    for case in rng.sample(cases, len(cases)):
        groups[len(case.stem.heads)].append(case)
    found = [group[start : start + size] for group in groups.values() for start in range(0, len(group), size)]
    return rng.sample(found, len(found))


def score(network: ChoiceNetwork, batch: Sequence[Case], relations: Tensor) -> Scores:
    stems, bridges, choices, neighbours, texts, golds = zip(*batch, strict=True)
    text = pad_sequence(list(texts), True, HIDDEN)
    verdict = network(Stem.stack(stems), relations, bridges, text.shape[1])
    candidates = torch.cat([pad_sequence(list(vectors), True) for vectors in (choices, neighbours)], 1)

    def side(probe: Tensor) -> Tensor:
        return (candidates * probe[:, None]).sum(2).masked_fill(~candidates.any(2), HIDDEN)

    gold = nn.functional.one_hot(torch.cat(golds), candidates.shape[1]).bool()
    backward = None if verdict.backward is None else side(verdict.backward)
    fit = None if verdict.fit is None else verdict.fit[:, 0]
    return Scores(side(verdict.forward), backward, gold, text, verdict.flow and verdict.flow.scores, fit)
