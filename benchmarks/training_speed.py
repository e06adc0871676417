"""Training speed on MetaQA's half graph, against the papers' way: `python benchmarks/training_speed.py`.

All rows fit the same forward-only network and entity table, on MetaQA's training questions.
"""

import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import torch

from kgqa.model.losses import divergence
from kgqa.model.precision import mixed_precision
from kgqa.model.variants import BASELINE, VARIANTS
from kgqa.paths import RECIPES
from kgqa.training.embedding import GraphEmbedding
from kgqa.training.fitting import new_network, tune_table
from kgqa.training.graph_run import GraphRun
from kgqa.training.prepared import Prepared
from kgqa.training.recipe import Recipe
from kgqa.training.recipe_files import read_recipe_of

CPU = torch.device("cpu")


def sampled(data: Prepared, recipe: Recipe, steps: int) -> int:
    """Train as kgqa does, and return the number of questions seen."""
    tune_table(GraphEmbedding.of(data, recipe.embedding), data, recipe.with_settings(table_steps=steps))
    return steps * recipe.embedding.table_prompts * recipe.embedding.table_questions


def dense(data: Prepared, recipe: Recipe, prompts: int, per_prompt: int, half_precision: bool, steps: int) -> int:
    """Train with every entity scored and updated at every step, and return the number of questions seen."""
    network = new_network(VARIANTS[BASELINE], data, recipe)
    table = torch.nn.Parameter(0.1 * torch.randn(len(data.entity_kinds), 2 * recipe.embedding.dimensions))
    optimizer = torch.optim.Adam([table, *network.parameters()], fused=True)
    for batch in data.draws(prompts, steps):
        questions = data.draw_questions(batch, per_prompt)
        gold = torch.zeros(len(questions.row), len(table), dtype=torch.bool)
        gold[questions.question, questions.answer] = True
        with mixed_precision(CPU) if half_precision else torch.enable_grad():
            query = network(data.prompts(batch), data.schema).forward[questions.row]
            scores = network.probe(table[questions.topic], query) @ table.T
        optimizer.zero_grad()
        divergence(scores, gold, recipe.fitting.label_smoothing).backward()
        optimizer.step()
    return steps * prompts * per_prompt


def rate(fit: Callable[[int], int], steps: int) -> float:
    """Return the questions a second, after a short warm-up."""
    fit(3)
    started = time.perf_counter()
    return fit(steps) / (time.perf_counter() - started)


def main() -> None:
    recipe = read_recipe_of(Recipe, "metaqa-half").with_settings(train_texts=0, garbled_texts=0)
    with tempfile.TemporaryDirectory() as folder:
        run = GraphRun(recipe, RECIPES, Path(folder) / "workspace")
        run.prepare()
        data = run.work.prepared(CPU)
    batch = (recipe.embedding.table_prompts, recipe.embedding.table_questions)
    rates = {
        "the papers' way: batches of 128, float32": rate(partial(dense, data, recipe, 128, 1, False), 60),
        "the same, with our batches and precision": rate(partial(dense, data, recipe, *batch, True), 30),
        "ours: sampled entities, sparse Adagrad": rate(partial(sampled, data, recipe), 600),
    }
    print("| | questions a second | ratio |\n|---|--:|--:|")
    for title, value in rates.items():
        print(f"| {title} | {value:,.0f} | {value / next(iter(rates.values())):.1f} |")


if __name__ == "__main__":
    main()
