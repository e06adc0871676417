"""Fitting all of a recipe's variants. This stage needs only PyTorch, PyTorch Geometric and the prepared tensors."""

import multiprocessing
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from copy import deepcopy
from functools import partial

import torch

from kgqa.model.precision import best_device
from kgqa.model.variants import Variant
from kgqa.progress import listening, track
from kgqa.training import distributed
from kgqa.training.embedding import GraphEmbedding
from kgqa.training.fitting import fit_contrast, fit_jointly, new_network, tune_table
from kgqa.training.learned_edges import learn_edges
from kgqa.training.prepared import Prepared
from kgqa.training.recipe import Recipe
from kgqa.training.work_folder import PREPARED, WorkFolder
from kgqa.workspace.checkpoint import TABLES

LEARNED = "learned"
_WORTH_A_PROCESS = 500  # batches for each variant; below this, starting a process takes longer than the fit


def fit_variants(recipe: Recipe, work: WorkFolder, processes: bool = True) -> None:
    """Fit the entity table and each variant that `work` lacks. With `processes`, variants are fitted side by side."""
    device = best_device()
    work.share(PREPARED)
    data = work.prepared(device)
    if distributed.is_first() and not work.has(TABLES):
        torch.manual_seed(recipe.seed)
        embedding = GraphEmbedding.of(data, recipe.embedding)
        embedding.fit(recipe.embedding.graph_steps)
        if recipe.embedding.table_steps:
            tune_table(embedding, data, recipe)
        work.save(TABLES, embedding.tables())

    work.share(TABLES)

    families: dict[Variant, list[Variant]] = defaultdict(list)
    for name in distributed.broadcast([name for name in recipe.variants if not work.has(name)]):
        families[recipe.network.parts(name).before_contrast].append(recipe.network.parts(name))
    # Networks this small use a core each better than they share several.
    workers = min(torch.get_num_threads(), len(families))
    steps = recipe.fitting.epochs * len(data.batches(recipe.fitting.batch_size, recipe.fitting.given_visits))
    if processes and device.type == "cpu" and distributed.size() == 1 and workers > 1 and steps > _WORTH_A_PROCESS:
        context = multiprocessing.get_context("spawn")
        with ProcessPoolExecutor(workers, context, torch.set_num_threads, (1,)) as pool:
            done = pool.map(partial(_fit_quietly, recipe, work), families.values())
            list(track(done, "Fitting the variants", len(families)))
    else:
        stages = {tuple(variant.name for variant in family): family for family in families.values()}
        work.distribute(list(stages), lambda names: _fit_family(recipe, work, data, stages[names]))

    if distributed.is_first() and not work.has(LEARNED):
        full = new_network(recipe.network.parts("full"), data, recipe).eval()
        full.load_state_dict(work.load("full", device))
        work.save(LEARNED, learn_edges(full, data, recipe))


def _fit_quietly(recipe: Recipe, work: WorkFolder, family: list[Variant]) -> None:
    with listening(lambda *_: None):
        _fit_family(recipe, work, work.prepared(best_device()), family)


def _fit_family(recipe: Recipe, work: WorkFolder, data: Prepared, family: list[Variant]) -> None:
    """Fit variants that differ only in contrast learning, and so share the first phase."""
    table = work.load(TABLES, best_device())["entities"]
    joint = fit_jointly(family[0], data, recipe, table)
    for variant in family:
        network = deepcopy(joint)
        if variant.contrast:
            fit_contrast(network, variant, data, recipe, table)
        work.save(variant.name, network.state_dict())
