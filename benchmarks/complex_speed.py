"""ComplEx against PyKEEN's: `pip install pykeen`, then `python benchmarks/complex_speed.py`.

Both fit 100 complex dimensions to MetaQA's half graph, and are measured on 1,000 removed triples by filtered MRR in
both directions. PyKEEN has our loss, optimiser and regulariser, and a fixed time in each of its two training loops.
Ours runs until it reaches the better one's best.
"""

import time
from collections.abc import Callable, Iterator
from itertools import count
from types import SimpleNamespace
from typing import Any

import numpy as np
import torch
from pykeen.models import ComplEx
from pykeen.training import LCWATrainingLoop, SLCWATrainingLoop
from pykeen.triples import CoreTriplesFactory
from torch import Tensor

from kgqa.datasets.benchmark import Benchmark
from kgqa.graph.steps import steps_of
from kgqa.model.complex import backward_probe, forward_probe
from kgqa.training.embedding import GraphEmbedding
from kgqa.training.recipe import Recipe
from kgqa.training.recipe_files import read_recipe_of

BUDGET = 60  # seconds of training for each of PyKEEN's set-ups
RECIPE = read_recipe_of(Recipe, "metaqa-half")
WHOLE, HALF = (Benchmark("metaqa", half).graph for half in (False, True))
Scorer = Callable[[Tensor, bool], Tensor]  # from triples, and whether heads are wanted, to every entity's score


def held_out() -> Tensor:
    """Return removed triples whose two ends still have edges in the half graph."""
    kept, linked = set(map(tuple, HALF.triples[:, :3].tolist())), HALF.degrees > 0
    rows = [row for row in WHOLE.triples[:, :3].tolist() if tuple(row) not in kept and linked[row[::2]].all()]
    return torch.from_numpy(np.random.default_rng(0).permutation(rows)[:1000])


@torch.no_grad()
def mrr(score: Scorer, triples: Tensor) -> float:
    ranks = []
    for heads in (False, True):
        for batch in triples.split(250):
            start, end = (batch[:, 2], batch[:, 0]) if heads else (batch[:, 0], batch[:, 2])
            scores = score(batch, heads)
            gold = scores.gather(1, end[:, None])
            row, true = WHOLE.edges.find(start.numpy(), steps_of(batch[:, 1].numpy(), heads))
            scores[row, true.end] = -torch.inf
            ranks.append(1 + (scores > gold).sum(1) + (scores == gold).sum(1) / 2)
    return float(torch.cat(ranks).reciprocal().mean())


def pykeen(loop: Any, **options: Any) -> Iterator[Scorer]:
    factory = CoreTriplesFactory.create(
        torch.from_numpy(HALF.triples[:, :3].copy()), len(HALF.names), len(HALF.relations), create_inverse_triples=True
    )
    model = ComplEx(
        triples_factory=factory,
        embedding_dim=RECIPE.embedding.dimensions,
        loss="crossentropy",
        entity_initializer=lambda x: torch.nn.init.normal_(x, std=0.01),
        regularizer="powersum",
        regularizer_kwargs={"weight": RECIPE.embedding.n3, "p": 3.0},
        random_seed=0,
    )
    optimizer = torch.optim.Adagrad(model.parameters(), RECIPE.embedding.graph_learning_rate)
    trainer = loop(model=model, triples_factory=factory, optimizer=optimizer, **options)
    for done in count(1):
        trainer.train(factory, done, batch_size=1024, continue_training=done > 1, use_tqdm=False, pin_memory=False)
        yield lambda batch, heads: model.predict_h(batch[:, 1:]) if heads else model.predict_t(batch[:, :2])


def ours() -> Iterator[Scorer]:
    edges = torch.from_numpy(HALF.edges.stacked())
    data: Any = SimpleNamespace(edges=edges, entity_kinds=HALF.kind_of, relation_vectors=HALF.relations)
    torch.manual_seed(0)
    embedding = GraphEmbedding(data, RECIPE)
    table, relations = embedding.entities.weight, embedding.relations.weight

    def score(batch: Tensor, heads: bool) -> Tensor:
        return (backward_probe if heads else forward_probe)(
            table[batch[:, 2 * heads]], relations[batch[:, 1]]
        ) @ table.T

    while True:
        embedding.fit(250)
        yield score


def best_within_budget(fitting: Iterator[Scorer], triples: Tensor, enough: float = 1.0) -> tuple[float, float]:
    """Return the best MRR, or the first that is `enough`, and the seconds of training that it took."""
    spent, best = 0.0, (0.0, 0.0)
    while spent < BUDGET and best[0] < enough:
        started = time.perf_counter()
        score = next(fitting)
        spent += time.perf_counter() - started
        best = max(best, (mrr(score, triples), spent))
    return best


def main() -> None:
    triples, sampled = held_out(), {"negative_sampler_kwargs": {"num_negs_per_pos": 8}}
    results = {
        "PyKEEN, every entity scored": best_within_budget(pykeen(LCWATrainingLoop), triples),
        "PyKEEN, 8 negatives": best_within_budget(pykeen(SLCWATrainingLoop, **sampled), triples),
    }
    target, seconds = max(results.values())
    results["ours, until it is as good"] = best_within_budget(ours(), triples, target)
    print("| | filtered MRR | seconds | share of PyKEEN's time |\n|---|--:|--:|--:|")
    for title, (value, spent) in results.items():
        print(f"| {title} | {value:.3f} | {spent:.1f} | {spent / seconds:.2f} |")


if __name__ == "__main__":
    main()
