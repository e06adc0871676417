"""Fitting all of a recipe's variants. This stage needs only PyTorch, PyTorch Geometric and the prepared tensors."""

import multiprocessing
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from copy import deepcopy
from functools import partial

import torch
from tqdm import tqdm

from kgqa.model.checkpoint import TABLES
from kgqa.model.precision import best_device
from kgqa.model.variants import Variant
from kgqa.training.embedding import GraphEmbedding
from kgqa.training.fitting import fit_contrast, fit_jointly, new_network, tune_table
from kgqa.training.learned import learn_edges
from kgqa.training.recipe import Recipe
from kgqa.training.work import Work

LEARNED = "learned"
_WORTH_A_PROCESS = 500  # batches for each variant; below this, starting a process takes longer than the fit


def fit_variants(recipe: Recipe, work: Work) -> None:
    device = best_device()
    data = work.prepared(device)
    if not work.has(TABLES):
        torch.manual_seed(recipe.seed)
        embedding = GraphEmbedding(data, recipe)
        embedding.fit(recipe.graph_steps)
        tune_table(embedding, data, recipe)
        work.save(TABLES, {"entities": embedding.entities.weight, "relations": embedding.relations.weight})

    families: dict[Variant, list[Variant]] = defaultdict(list)
    for name in recipe.variants:
        if not work.has(name):
            families[recipe.shape.parts(name).before_contrast].append(recipe.shape.parts(name))
    # Networks this small use a core each better than they share several.
    workers = min(torch.get_num_threads(), len(families))
    steps = recipe.epochs * len(data.batches(recipe.batch_size, recipe.given_visits))
    if device.type == "cpu" and workers > 1 and steps > _WORTH_A_PROCESS:
        context = multiprocessing.get_context("spawn")
        with ProcessPoolExecutor(workers, context, torch.set_num_threads, (1,)) as pool:
            done = pool.map(partial(_fit_family, recipe, work, progress=False), families.values())
            list(tqdm(done, "fit the variants", len(families), disable=None))
    else:
        for family in families.values():
            _fit_family(recipe, work, family, progress=True)

    if not work.has(LEARNED):
        full = new_network(recipe.shape.parts("full"), data, recipe).eval()
        full.load_state_dict(work.load("full", device))
        work.save(LEARNED, learn_edges(full, data))


def _fit_family(recipe: Recipe, work: Work, family: list[Variant], progress: bool) -> None:
    device = best_device()
    data, table = work.prepared(device), work.load(TABLES, device)["entities"]
    joint = fit_jointly(family[0], data, recipe, table, progress)
    for variant in family:
        network = deepcopy(joint)
        if variant.contrast:
            fit_contrast(network, variant, data, recipe, table, progress)
        work.save(variant.name, network.state_dict())
