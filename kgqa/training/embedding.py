"""Fitting ComplEx to the graph (BSEM 3.2, DSSAGN 2.2.1)."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from kgqa.graph.steps import Step
from kgqa.model.complex import backward_probe, forward_probe, n3
from kgqa.model.precision import mixed_precision
from kgqa.progress import track
from kgqa.training.prepared import Prepared
from kgqa.training.recipe import Recipe

BATCH = 512
NEGATIVES = 512


class EdgeLoss:
    """A batch holds edges of one step, scored against shared negatives that are mostly ends of that step."""

    def __init__(self, edges: Tensor, num_entities: int, n3_weight: float) -> None:
        """`edges` is [3, edges]: start, step and end."""
        self._num_entities, self._n3 = num_entities, n3_weight
        counts = edges[1].bincount()
        self._by_step = edges[:, edges[1].argsort(stable=True)].split(counts.tolist(), 1)
        self._ends = [of_step[2].unique() for of_step in self._by_step]
        self._chances = counts.float().sqrt()

    def __call__(self, entities: Callable[[Tensor], Tensor], relations: Callable[[Tensor], Tensor]) -> Tensor:
        """Draw a batch and return its loss. The arguments look up the vectors of entity and relation ids."""
        step = Step(int(torch.multinomial(self._chances, 1)))
        edges, ends = self._by_step[step], self._ends[step]
        start, _, end = edges[:, torch.randint(edges.shape[1], (min(BATCH, edges.shape[1]),))]
        anywhere = torch.randint(self._num_entities, (NEGATIVES // 4,), device=end.device)
        columns, place = torch.cat([end, ends[torch.randint(len(ends), (NEGATIVES,))], anywhere]).unique(
            return_inverse=True
        )
        starts, candidates, label = entities(start), entities(columns), place[: len(end)]
        relation = relations(end.new_tensor([step.relation]))
        with mixed_precision(end.device):
            scores = ((backward_probe if step.reversed else forward_probe)(starts, relation) @ candidates.T).float()
        penalty = n3(starts) + n3(relation) + n3(candidates[label])
        return nn.functional.cross_entropy(scores, label) + self._n3 * penalty


class GraphEmbedding(nn.Module):
    """The entity and relation tables, with the sparse optimiser that fits them."""

    def __init__(self, data: Prepared, recipe: Recipe) -> None:
        super().__init__()
        self.entities = nn.Embedding(len(data.entity_kinds), 2 * recipe.embedding.dimensions, sparse=True)
        self.relations = nn.Embedding(len(data.relation_vectors), 2 * recipe.embedding.dimensions, sparse=True)
        nn.init.normal_(self.entities.weight, std=0.001)
        nn.init.normal_(self.relations.weight, std=0.5)
        self.to(data.edges.device)
        self._loss = EdgeLoss(data.edges, len(data.entity_kinds), recipe.embedding.n3)
        self.optimizer = torch.optim.Adagrad(self.parameters(), lr=recipe.embedding.graph_learning_rate)

    def loss(self) -> Tensor:
        return self._loss(self.entities, self.relations)

    def update(self) -> None:
        """Apply and clear the gradients gathered so far."""
        with torch.sparse.check_sparse_tensor_invariants(False):
            self.optimizer.step()
        self.optimizer.zero_grad()

    def fit(self, steps: int) -> None:
        for _ in track(range(steps), "Embedding the graph"):
            self.loss().backward()
            self.update()
