"""Filtered MRR on FB15k-237: `python benchmarks/link_prediction.py ours|pykeen [--split test] [--minutes M]`.

`KGQA_DATA` holds `fb15k237/` in OpenKE's layout. Both ends of each triple are predicted, and ties count half. Each
line gives the minutes of training so far, without those of measuring, and the MRR on a sample of the validation
triples. The last lines are for the whole split. `pykeen` needs `pip install pykeen`.
"""

import argparse
import time
from collections.abc import Callable, Iterator
from itertools import count

import numpy as np
import torch
from torch import Tensor

from kgqa.datasets.catalogue import data_folder
from kgqa.graph.edges import Ints, sorted_set
from kgqa.graph.graph import Entity, Graph
from kgqa.graph.rule_mining import mine_rules
from kgqa.graph.rules import Rule, propose
from kgqa.graph.steps import Step
from kgqa.model.complex import backward_probe, forward_probe
from kgqa.progress import listening
from kgqa.training.embedding import GraphEmbedding
from kgqa.training.recipe import EmbeddingSettings

SETTINGS = EmbeddingSettings(dimensions=200, graph_learning_rate=0.1, n3=0.05, path_share=0.0, mixed_batches=True)
RULE_WEIGHTS = (0.0, 0.06, 0.12, 0.25)  # one is chosen on the validation triples
LEAST_CHANCE = 0.003  # of a rule; it is also the chance of an edge that no rule proposes
SAMPLE = 3_000

Scorer = Callable[[Ints, Step], Tensor]  # from starts and a step to every entity's score


def read(name: str) -> Ints:
    """Read a split as [triples, 4]: head, relation, tail and an order of 0."""
    head, tail, relation = np.loadtxt(data_folder() / "fb15k237" / f"{name}2id.txt", np.int64, skiprows=1).T
    return np.stack([head, relation, tail, 0 * head], 1)


def as_graph(triples: Ints) -> Graph:
    entities, relations = [Entity(f"{i:05}") for i in range(14_541)], tuple(f"{i:03}" for i in range(237))
    return Graph(entities, relations, Graph.distinct(*triples.T))


SPLITS = {name: read(name) for name in ("train", "valid", "test")}
TRAIN, KNOWN = as_graph(SPLITS["train"]), as_graph(np.concatenate(list(SPLITS.values())))


@torch.no_grad()
def mrr(score: Scorer, triples: Ints) -> float:
    ranks = []
    for step in map(Step, range(TRAIN.num_steps)):
        head, _, tail, _ = triples[triples[:, 1] == step.relation].T
        start, end = (tail, head) if step.reversed else (head, tail)
        if len(start):
            scores = score(start, step)
            gold = scores[np.arange(len(end)), end][:, None]
            row, true = KNOWN.edges.find(start, np.full(len(start), stored(KNOWN, step)))
            scores[row, true.end] = -torch.inf
            ranks.append(1 + (scores > gold).sum(1) + (scores == gold).sum(1) / 2)
    return float(torch.cat(ranks).reciprocal().mean())


def stored(graph: Graph, step: Step) -> int:
    """A symmetric relation has only its forward step."""
    return Step.of(step.relation, step.reversed and not graph.symmetric[step.relation])


def ours() -> Iterator[Scorer]:
    edges, kinds = torch.from_numpy(TRAIN.edges.stacked()), torch.zeros(len(TRAIN.names), dtype=torch.int64)
    embedding = GraphEmbedding(edges, kinds, len(TRAIN.relations), edges[:0], SETTINGS)
    while True:
        with listening(lambda *_: None):
            embedding.fit(2_000)
        entities, relations = embedding.tables().values()

        def score(starts: Ints, step: Step, entities: Tensor = entities, relations: Tensor = relations) -> Tensor:
            probe = backward_probe if step.reversed else forward_probe
            return probe(entities[starts], relations[step.relation]) @ entities.T

        yield score


def pykeen() -> Iterator[Scorer]:
    """ComplEx-N3 as Lacroix et al. (2018) train it: inverse triples, every entity scored, and Adagrad."""
    from pykeen.models import ComplEx
    from pykeen.training import LCWATrainingLoop
    from pykeen.triples import CoreTriplesFactory

    triples = torch.from_numpy(SPLITS["train"][:, :3].copy())
    factory = CoreTriplesFactory.create(triples, len(TRAIN.names), len(TRAIN.relations), create_inverse_triples=True)
    model = ComplEx(
        triples_factory=factory,
        embedding_dim=SETTINGS.dimensions // 2,
        loss="crossentropy",
        entity_initializer=lambda x: torch.nn.init.normal_(x, std=0.01),
        regularizer="powersum",
        regularizer_kwargs={"weight": SETTINGS.n3, "p": 3.0},
        random_seed=0,
    )
    optimizer = torch.optim.Adagrad(model.parameters(), SETTINGS.graph_learning_rate)
    trainer = LCWATrainingLoop(model=model, triples_factory=factory, optimizer=optimizer)

    def score(starts: Ints, step: Step) -> Tensor:
        pairs = torch.from_numpy(np.stack([starts, np.full_like(starts, step.relation)], 1))
        return model.predict_h(pairs.flip(1)) if step.reversed else model.predict_t(pairs)

    for done in count(1):
        trainer.train(factory, done, batch_size=1024, continue_training=done > 1, use_tqdm=False, pin_memory=False)
        yield score


def with_rules(score: Scorer, rules: list[list[Rule]]) -> Callable[[float], Scorer]:
    """Return a function that gives, for a weight, a scorer which adds that much of the best rule's log chance."""
    found = {}

    def weighted(weight: float) -> Scorer:
        def combined(starts: Ints, step: Step) -> Tensor:
            distinct, key = sorted_set(starts), (step, starts.tobytes())
            if key not in found:
                found[key] = propose(TRAIN, rules[stored(TRAIN, step)], distinct, LEAST_CHANCE)
            bonus, proposals = np.zeros((len(distinct), len(TRAIN.names)), np.float32), found[key]
            chance = 1 - (1 - proposals.best) * (1 - proposals.second)
            bonus[distinct.searchsorted(proposals.start), proposals.end] = np.log(chance / LEAST_CHANCE)
            return score(starts, step) + weight * torch.from_numpy(bonus[distinct.searchsorted(starts)])

        return combined

    return weighted


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("system", choices=("ours", "pykeen"))
    parser.add_argument("--split", choices=("valid", "test"), default="valid")
    parser.add_argument("--minutes", type=float, default=6)
    options = parser.parse_args()
    torch.manual_seed(0)
    sample, spent, fitting = SPLITS["valid"][:SAMPLE], 0.0, ours() if options.system == "ours" else pykeen()
    while spent < options.minutes:
        started, score = time.perf_counter(), next(fitting)
        spent += (time.perf_counter() - started) / 60
        print(f"{spent:.1f} minutes: {mrr(score, sample):.3f}", flush=True)
    print(f"ComplEx on {options.split}: {mrr(score, SPLITS[options.split]):.3f}", flush=True)
    if options.system == "ours":
        started, rules = time.perf_counter(), [mine_rules(TRAIN, step) for step in range(TRAIN.num_steps)]
        print(f"{sum(map(len, rules)):,} rules in {(time.perf_counter() - started) / 60:.1f} minutes")
        weighted = with_rules(score, rules)
        weight = max(RULE_WEIGHTS, key=lambda weight: mrr(weighted(weight), SPLITS["valid"]))
        print(f"With rules, at a weight of {weight}: {mrr(weighted(weight), SPLITS[options.split]):.3f}")


if __name__ == "__main__":
    main()
