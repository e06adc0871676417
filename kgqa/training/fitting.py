"""Fitting one variant on prepared tensors: joint learning, then contrast learning (BSEM 3.4)."""

from collections.abc import Callable, Iterable
from itertools import islice

import torch
from torch import Tensor, nn
from tqdm import tqdm

from kgqa.model.hops import Hops
from kgqa.model.losses import HIDDEN, contrast, divergence, worse
from kgqa.model.network import Network, Output
from kgqa.model.precision import mixed_precision
from kgqa.model.variants import Variant
from kgqa.training.embedding import GraphEmbedding
from kgqa.training.prepared import Lesson, Prepared
from kgqa.training.recipe import Recipe

QUESTIONS_PER_PROMPT = 2
NEGATIVES = 256
MAX_ANSWERS_SCORED = 512  # in one batch, beyond one for each question
EMBEDDING_WEIGHT = 0.3  # against the hop head's and the judge's losses


def new_network(variant: Variant, data: Prepared, recipe: Recipe) -> Network:
    network = Network(variant, data.vectors.shape[1], 2 * recipe.dimensions, recipe.dropout)
    return network.to(data.vectors.device)


def fit_jointly(
    variant: Variant, data: Prepared, recipe: Recipe, table: Tensor | GraphEmbedding, progress: bool = True
) -> Network:
    """The first phase. Given a GraphEmbedding instead of a frozen table, it also tunes the entities."""
    torch.manual_seed(recipe.seed)
    network = new_network(variant, data, recipe).train()
    tuned = table if isinstance(table, GraphEmbedding) else None
    look_up = table.entities if isinstance(table, GraphEmbedding) else table.__getitem__
    batches = [batch for _ in range(recipe.epochs) for batch in data.batches(recipe.batch_size)]
    answerable = data.answerable.float()
    descend = _descent(network.parameters(), recipe.learning_rate, len(batches))
    for batch in tqdm(batches, variant.name, disable=None if progress else True):
        lesson = data.lesson(batch, QUESTIONS_PER_PROMPT)
        with mixed_precision(answerable.device):
            output = network(data.prompts(batch), data.schema)
            loss = nn.functional.binary_cross_entropy_with_logits(output.answerable.float(), answerable[batch])
            if len(lesson.row):
                loss = loss + EMBEDDING_WEIGHT * _embedding_loss(network, output, lesson, look_up, data, recipe)
        if output.hops:
            loss = loss + _chain_loss(output.hops, data, batch)
        loss = loss * len(batch) / recipe.batch_size  # a rare length makes a small batch, which counts for less
        descend(loss + EMBEDDING_WEIGHT * tuned.loss() if tuned else loss)
        if tuned:
            tuned.update()
    return network.eval()


def fit_contrast(
    network: Network, variant: Variant, data: Prepared, recipe: Recipe, table: Tensor, progress: bool = True
) -> None:
    """The second phase: only the backward head moves."""
    assert network.backward_head is not None
    torch.manual_seed(recipe.seed)
    descend = _descent(network.backward_head.parameters(), recipe.learning_rate / 4, recipe.contrast_steps)
    batches = islice(data.stream(recipe.batch_size), recipe.contrast_steps)
    for batch in tqdm(batches, f"{variant.name}: contrast", recipe.contrast_steps, disable=None if progress else True):
        lesson = data.lesson(batch, 1)
        if not len(lesson.row):
            continue
        topics = table[lesson.topic]
        with mixed_precision(table.device):
            with torch.no_grad():
                features = network.reader(data.prompts(batch[lesson.row]), data.schema.kinds)[0]
                forward = (network.probe(topics, network.forward_head(features)[0]) @ table.T).float()
                forward.scatter_(1, lesson.topic[:, None], HIDDEN)
            backward = (network.probe(topics, network.backward_head(features)[0], backward=True) @ table.T).float()
        gold = torch.zeros_like(forward, dtype=torch.bool)
        gold[lesson.question, lesson.answer] = True
        descend(contrast(forward, backward, gold, recipe.top_k, recipe.tau, variant.weights))


def _descent(parameters: Iterable[Tensor], learning_rate: float, steps: int) -> Callable[[Tensor], None]:
    """A function that takes one step of AdamW on a loss, with a short warm-up and a linear decay."""
    weights = list(parameters)
    optimizer = torch.optim.AdamW(weights, learning_rate, betas=(0.9, 0.98), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda i: min((i + 1) / 50, 1 - i / max(steps, 1)))

    def descend(loss: Tensor) -> None:
        optimizer.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(weights, 1.0, foreach=True)
        optimizer.step()
        schedule.step()

    return descend


def _embedding_loss(
    network: Network,
    output: Output,
    lesson: Lesson,
    look_up: Callable[[Tensor], Tensor],
    data: Prepared,
    recipe: Recipe,
) -> Tensor:
    """Eq. 8 and 9, over the batch's own answers and some random entities rather than over every entity."""
    device, counts = lesson.row.device, lesson.question.bincount()
    one_each = counts.cumsum(0) - 1 - (torch.rand(len(counts), device=device) * counts).long()
    more = torch.randint(len(lesson.answer), (MAX_ANSWERS_SCORED,), device=device)
    negatives = torch.randint(len(data.entity_kinds), (NEGATIVES,), device=device)
    columns = torch.cat([lesson.answer[one_each], lesson.answer[more], negatives]).unique()
    place = torch.searchsorted(columns, lesson.answer).clamp(max=len(columns) - 1)
    drawn = columns[place] == lesson.answer
    gold = torch.zeros(len(lesson.row), len(columns), dtype=torch.bool, device=device)
    gold[lesson.question[drawn], place[drawn]] = True

    topics, candidates = look_up(lesson.topic), look_up(columns)
    forward = network.probe(topics, output.forward[lesson.row]) @ candidates.T
    if output.backward is None:
        return divergence(forward, gold, recipe.label_smoothing)
    backward = network.probe(topics, output.backward[lesson.row], backward=True) @ candidates.T
    if network.variant.joint:
        return divergence(worse(forward, backward, gold), gold, recipe.label_smoothing)
    return (divergence(forward, gold, recipe.label_smoothing) + divergence(backward, gold, recipe.label_smoothing)) / 2


def _chain_loss(hops: Hops, data: Prepared, batch: Tensor) -> Tensor:
    """Maximum marginal likelihood over the chains that explain each prompt's answers."""
    weights = data.chain_weights[batch]
    log_p = hops.log_probability(data.chains[batch], data.returns[batch]) + weights.log().clamp(min=HIDDEN)
    return -(log_p.logsumexp(1) * (weights[:, 0] > 0)).mean()
