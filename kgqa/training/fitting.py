"""Fitting one variant on prepared tensors: joint learning, then contrast learning (BSEM 3.4)."""

import math
from itertools import islice

import torch
from torch import Tensor, nn

from kgqa.model.complex import n3
from kgqa.model.hops import Hops
from kgqa.model.losses import HIDDEN, contrast, divergence, worse
from kgqa.model.network import Network, Output
from kgqa.model.precision import mixed_precision
from kgqa.model.variants import BASELINE, VARIANTS, Variant
from kgqa.progress import track
from kgqa.training.embedding import GraphEmbedding
from kgqa.training.optimizer import make_optimizer
from kgqa.training.prepared import Lesson, Prepared
from kgqa.training.recipe import Recipe
from kgqa.training.sampling import Sample, Sampler
from kgqa.workspace.checkpoint import read_manifest, read_weights
from kgqa.workspace.locations import find_workspace

CONTRASTED = 128  # questions in a step of contrast learning
RIVALS = 50_000  # entities that they are scored against; of a larger graph, a sample
EMBEDDING_WEIGHT = 0.3  # against the hop head's and the judge's losses


def new_network(variant: Variant, data: Prepared, recipe: Recipe) -> Network:
    network = Network(variant, recipe.shape, data.vectors.shape[1], 2 * recipe.dimensions, recipe.dropout)
    return network.to(data.vectors.device)


def tune_table(embedding: GraphEmbedding, data: Prepared, recipe: Recipe) -> None:
    """Move the entities with a forward-only network, on a benchmark's questions if there are any, and on the graph."""
    torch.manual_seed(recipe.seed)
    network, sampler = new_network(VARIANTS[BASELINE], data, recipe).train(), Sampler(data, recipe.negatives)
    descend = make_optimizer(network.parameters(), recipe.learning_rate, recipe.table_steps)
    batches = data.draws(recipe.table_prompts, recipe.table_steps)
    for batch in track(batches, "Tuning the entities", recipe.table_steps):
        lesson = data.lesson(batch, recipe.table_questions)
        with mixed_precision(batch.device):
            output = network(data.prompts(batch), data.schema)
            sample = sampler.draw(lesson)
            topics, candidates = embedding.entities(lesson.topic), embedding.entities(sample.entities)
            loss = _embedding_loss(network, output, lesson, sample, topics, candidates, recipe)
        penalty = n3(topics) + n3(output.forward.float()) + n3(candidates[sample.answers])
        descend(loss + recipe.n3 * penalty + embedding.loss())
        embedding.update()


def fit_jointly(variant: Variant, data: Prepared, recipe: Recipe, table: Tensor) -> Network:
    """The first phase."""
    torch.manual_seed(recipe.seed)
    network, sampler = new_network(variant, data, recipe).train(), Sampler(data, recipe.negatives)
    if recipe.start_from:
        network.load_state_dict(_first_weights(recipe.start_from, variant), strict=False)
    batches = [batch for _ in range(recipe.epochs) for batch in data.batches(recipe.batch_size, recipe.given_visits)]
    answerable = data.answerable.float()
    descend = make_optimizer(network.parameters(), recipe.learning_rate, len(batches))
    for batch in track(batches, f"Fitting {variant.name}"):
        lesson = data.lesson(batch, recipe.questions_per_prompt)
        with mixed_precision(answerable.device):
            output = network(data.prompts(batch), data.schema)
            verdicts = (output.answerable.float(), answerable[batch], data.judged[batch].float())
            loss = nn.functional.binary_cross_entropy_with_logits(*verdicts)
            if len(lesson.row):
                sample = sampler.draw(lesson)
                embedded = _embedding_loss(
                    network, output, lesson, sample, table[lesson.topic], table[sample.entities], recipe
                )
                loss = loss + EMBEDDING_WEIGHT * embedded
        if output.hops:
            loss = loss + (1 - recipe.among_own) * _chain_loss(output.hops, data, batch)
        if output.hops and recipe.among_own:
            steps = output.hops.steps.clone()
            steps[:, 0] += (1 - data.own_steps(batch)) * math.log(recipe.absent_step)
            loss = loss + recipe.among_own * _chain_loss(output.hops._replace(steps=steps), data, batch)
        descend(loss * len(batch) / recipe.batch_size)  # a rare length makes a small batch, which counts for less
    return network.eval()


def _first_weights(workspace: str, variant: Variant) -> dict[str, Tensor]:
    """Those of the same variant, so that none inherits from `full`. None belongs to a relation or an entity."""
    folder = find_workspace(workspace)
    weights = read_weights(folder, read_manifest(folder), variant.name)
    return {name: own for name, own in weights.items() if name.startswith(("reader.", "judge.", "hop_head."))}


def fit_contrast(network: Network, variant: Variant, data: Prepared, recipe: Recipe, table: Tensor) -> None:
    """The second phase: only the backward side's own weights move."""
    assert network.backward_head is not None
    torch.manual_seed(recipe.seed)
    own = nn.ModuleList(filter(None, (network.backward_head, network.backward_reader)))
    descend = make_optimizer(own.parameters(), recipe.learning_rate / 4, recipe.contrast_steps)
    batches = islice(data.stream(recipe.batch_size, recipe.given_visits), recipe.contrast_steps)
    for batch in track(batches, f"Contrast learning for {variant.name}", recipe.contrast_steps):
        lesson = data.lesson(batch, -(-CONTRASTED // recipe.batch_size))
        if not len(lesson.row):
            continue
        topics, prompts, rivals = table[lesson.topic], data.prompts(batch), table
        topic, answer = lesson.topic, lesson.answer
        if len(table) > RIVALS:
            drawn = torch.randint(len(table), (RIVALS,), device=table.device)
            among, place = torch.cat([topic, answer, drawn]).unique(return_inverse=True)
            rivals, (topic, answer, _) = table[among], place.split([len(topic), len(answer), RIVALS])
        with mixed_precision(table.device):
            with torch.no_grad():
                features = network.reader(prompts, data.schema.kinds)[0]
                forward = (network.probe(topics, network.forward_head(features)[0][lesson.row]) @ rivals.T).float()
                forward.scatter_(1, topic[:, None], HIDDEN)
            if network.backward_reader:
                features = network.backward_reader(prompts, data.schema.kinds)[0]
            probes = network.probe(topics, network.backward_head(features)[0][lesson.row], backward=True)
            backward = (probes @ rivals.T).float()
        gold = torch.zeros_like(backward, dtype=torch.bool)
        gold[lesson.question, answer] = True
        descend(contrast(forward, backward, gold, recipe.top_k, recipe.tau, variant.weights))


def _embedding_loss(
    network: Network,
    output: Output,
    lesson: Lesson,
    sample: Sample,
    topics: Tensor,
    candidates: Tensor,
    recipe: Recipe,
) -> Tensor:
    """Eq. 8 and 9, estimated from a sample of the entities."""
    sides = [network.probe(topics, output.forward[lesson.row]) @ candidates.T]
    if output.backward is not None:
        sides.append(network.probe(topics, output.backward[lesson.row], backward=True) @ candidates.T)
    if network.variant.joint:
        sides = [worse(sides[0], sides[1], sample.gold)]
    return torch.stack([divergence(s, sample.gold, recipe.label_smoothing, sample.stands_for) for s in sides]).mean()


def _chain_loss(hops: Hops, data: Prepared, batch: Tensor) -> Tensor:
    """Maximum marginal likelihood over the chains that explain each prompt's answers."""
    weights = data.chain_weights[batch]
    log_p = hops.log_probability(data.chains[batch], data.returns[batch]) + weights.log().clamp(min=HIDDEN)
    return -(log_p.logsumexp(1) * (weights[:, 0] > 0)).mean()
