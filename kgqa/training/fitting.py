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
from kgqa.training.prepared import DrawnQuestions, Prepared
from kgqa.training.recipe import Recipe
from kgqa.training.sampling import Sample, Sampler
from kgqa.workspace.checkpoint import read_manifest, read_weights
from kgqa.workspace.locations import find_workspace

CONTRAST_QUESTIONS = 128  # questions in a step of contrast learning
MAX_RIVALS = 50_000  # entities that those questions are scored against; a larger graph is sampled
_TOPIC_SCORE = -30.0  # low enough to leave the softmax, and high enough for its smoothed label to cost nothing


def new_network(variant: Variant, data: Prepared, recipe: Recipe) -> Network:
    network = Network(
        variant, recipe.network, data.vectors.shape[1], 2 * recipe.embedding.dimensions, recipe.fitting.dropout
    )
    return network.to(data.vectors.device)


def tune_table(embedding: GraphEmbedding, data: Prepared, recipe: Recipe) -> None:
    """Tune the entity table through a forward-only network, on the graph and on the given questions, if any."""
    torch.manual_seed(recipe.seed)
    network, sampler = new_network(VARIANTS[BASELINE], data, recipe).train(), Sampler(data, recipe.fitting.negatives)
    take_step = make_optimizer(network.parameters(), recipe.fitting.learning_rate, recipe.embedding.table_steps)
    batches = data.draws(recipe.embedding.table_prompts, recipe.embedding.table_steps)
    for batch in track(batches, "Tuning the entities", recipe.embedding.table_steps):
        questions = data.draw_questions(batch, recipe.embedding.table_questions)
        with mixed_precision(batch.device):
            output = network(data.prompts(batch), data.schema)
            sample = sampler.draw(questions)
            (topics, own_topics), (candidates, own) = map(embedding.entities, (questions.topic, sample.entities))
            loss = _embedding_loss(network, output, questions, sample, topics, candidates, recipe)
        penalty = n3(own_topics) + n3(output.forward.float()) + n3(own[sample.answers])
        take_step(loss + recipe.embedding.n3 * penalty + embedding.loss())
        embedding.update()


def fit_jointly(variant: Variant, data: Prepared, recipe: Recipe, table: Tensor) -> Network:
    """Fit a new network by joint learning, the first phase. The entity `table` stays as it is."""
    torch.manual_seed(recipe.seed)
    network, sampler = new_network(variant, data, recipe).train(), Sampler(data, recipe.fitting.negatives)
    if recipe.fitting.start_from:
        network.load_state_dict(_initial_weights(recipe.fitting.start_from, variant), strict=False)
    batches = [
        batch
        for _ in range(recipe.fitting.epochs)
        for batch in data.batches(recipe.fitting.batch_size, recipe.fitting.given_visits)
    ]
    answerable = data.answerable.float()
    take_step = make_optimizer(network.parameters(), recipe.fitting.learning_rate, len(batches))
    for batch in track(batches, f"Fitting {variant.name}"):
        questions = data.draw_questions(batch, recipe.fitting.questions_per_prompt)
        with mixed_precision(answerable.device):
            output = network(data.prompts(batch), data.schema)
            verdicts = (output.answerable.float(), answerable[batch], data.judged[batch].float())
            loss = nn.functional.binary_cross_entropy_with_logits(*verdicts)
            if len(questions.row):
                sample = sampler.draw(questions)
                loss = loss + _embedding_loss(
                    network, output, questions, sample, table[questions.topic], table[sample.entities], recipe
                )
        if output.hops:
            loss = loss + (1 - recipe.fitting.among_own) * _chain_loss(output.hops, data, batch)
        if output.hops and recipe.fitting.among_own:
            steps = output.hops.steps.clone()
            steps[:, 0] += (1 - data.topic_steps(batch)) * math.log(recipe.answering.absent_step)
            loss = loss + recipe.fitting.among_own * _chain_loss(output.hops._replace(steps=steps), data, batch)
        take_step(
            loss * len(batch) / recipe.fitting.batch_size
        )  # a rare length makes a small batch, which counts for less
    return network.eval()


def _initial_weights(workspace: str, variant: Variant) -> dict[str, Tensor]:
    """The weights to start from, which belong to no relation or entity. Each variant takes its namesake's."""
    folder = find_workspace(workspace)
    weights = read_weights(folder, read_manifest(folder), variant.name)
    return {name: tensor for name, tensor in weights.items() if name.startswith(("reader.", "judge.", "hop_head."))}


def fit_contrast(network: Network, variant: Variant, data: Prepared, recipe: Recipe, table: Tensor) -> None:
    """Run contrast learning, the second phase, which changes only the weights of the backward side."""
    assert network.backward_head is not None
    torch.manual_seed(recipe.seed)
    backward_side = nn.ModuleList(filter(None, (network.backward_head, network.backward_reader)))
    take_step = make_optimizer(
        backward_side.parameters(), recipe.fitting.learning_rate / 4, recipe.fitting.contrast_steps
    )
    batches = islice(data.stream(recipe.fitting.batch_size, recipe.fitting.given_visits), recipe.fitting.contrast_steps)
    for batch in track(batches, f"Contrast learning for {variant.name}", recipe.fitting.contrast_steps):
        questions = data.draw_questions(batch, -(-CONTRAST_QUESTIONS // recipe.fitting.batch_size))
        if not len(questions.row):
            continue
        topics, prompts, rivals = table[questions.topic], data.prompts(batch), table
        topic, answer = questions.topic, questions.answer
        if len(table) > MAX_RIVALS:
            drawn = torch.randint(len(table), (MAX_RIVALS,), device=table.device)
            among, place = torch.cat([topic, answer, drawn]).unique(return_inverse=True)
            rivals, (topic, answer, _) = table[among], place.split([len(topic), len(answer), MAX_RIVALS])
        with mixed_precision(table.device):
            with torch.no_grad():
                features = network.reader(prompts, data.schema.kinds)[0]
                forward = (network.probe(topics, network.forward_head(features)[0][questions.row]) @ rivals.T).float()
                forward.scatter_(1, topic[:, None], HIDDEN)
            if network.backward_reader:
                features = network.backward_reader(prompts, data.schema.kinds)[0]
            probes = network.probe(topics, network.backward_head(features)[0][questions.row], backward=True)
            backward = (probes @ rivals.T).float()
        gold = torch.zeros_like(backward, dtype=torch.bool)
        gold[questions.question, answer] = True
        take_step(contrast(forward, backward, gold, recipe.fitting.top_k, recipe.fitting.tau, variant.weights))


def _embedding_loss(
    network: Network,
    output: Output,
    questions: DrawnQuestions,
    sample: Sample,
    topics: Tensor,
    candidates: Tensor,
    recipe: Recipe,
) -> Tensor:
    """Eq. 8 and 9, estimated from a sample of the entities."""
    sides = [network.probe(topics, output.forward[questions.row]) @ candidates.T]
    if output.backward is not None:
        sides.append(network.probe(topics, output.backward[questions.row], backward=True) @ candidates.T)
    if network.variant.joint:
        sides = [worse(sides[0], sides[1], sample.gold)]
    is_topic = (questions.topic[:, None] == sample.entities) & ~sample.gold  # which is never a candidate
    sides = [side.masked_fill(is_topic, _TOPIC_SCORE) for side in sides]
    return torch.stack(
        [divergence(s, sample.gold, recipe.fitting.label_smoothing, sample.stands_for) for s in sides]
    ).mean()


def _chain_loss(hops: Hops, data: Prepared, batch: Tensor) -> Tensor:
    """Maximum marginal likelihood over the chains that explain each prompt's answers."""
    weights = data.chain_weights[batch]
    log_p = hops.log_probability(data.chains[batch], data.returns[batch]) + weights.log().clamp(min=HIDDEN)
    return -(log_p.logsumexp(1) * (weights[:, 0] > 0)).mean()
