"""Fitting ComplEx to a graph of concepts, with each entity's vector computed from its name (DSSAGN 2.2.1)."""

import torch
from torch import Tensor, nn
from tqdm import trange

from kgqa.choice.adapted_encoder import AdaptedEncoder
from kgqa.choice.network import NameVectors
from kgqa.graph.graph import Graph
from kgqa.model.precision import mixed_precision
from kgqa.training.choice.recipe import ChoiceRecipe
from kgqa.training.embedding import EdgeLoss
from kgqa.training.optimizer import make_optimizer
from kgqa.training.walks import edge_pairs, pool_pairs


def fit_names(graph: Graph, encoder: AdaptedEncoder, recipe: ChoiceRecipe) -> NameVectors:
    """Fit the map from names to vectors. The relations' vectors are dropped: a question's query takes their place."""
    torch.manual_seed(recipe.seed)
    names = NameVectors(encoder.width, recipe.embedding.dimensions)
    relations = nn.Embedding(len(graph.relations), 2 * recipe.embedding.dimensions)
    nn.init.normal_(relations.weight, std=0.5)
    pools = pool_pairs(edge_pairs(torch.from_numpy(graph.edges.stacked())), [], 0, len(graph.relations))
    loss = EdgeLoss(pools, torch.tensor(graph.kind_of), recipe.embedding.n3)
    take_step = make_optimizer(
        [*names.parameters(), relations.weight], recipe.embedding.graph_learning_rate, recipe.embedding.graph_steps
    )

    def entities(ids: Tensor) -> tuple[Tensor, Tensor]:
        with mixed_precision(ids.device):
            vectors = names(encoder.spell([graph.names[i] for i in ids.tolist()])).float()
        return vectors, vectors

    for _ in trange(recipe.embedding.graph_steps, desc="embed the graph", disable=None):
        take_step(loss(entities, relations))
    return names
