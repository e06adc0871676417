"""Fitting ComplEx to the graph (BSEM 3.2, DSSAGN 2.2.1)."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from kgqa.model.complex import conjugate, forward_probe, n3
from kgqa.model.losses import HIDDEN
from kgqa.model.precision import mixed_precision
from kgqa.progress import track
from kgqa.training.prepared import Prepared
from kgqa.training.recipe import EmbeddingSettings
from kgqa.training.walks import Pool, edge_pairs, pool_pairs, walk_pairs

BATCH = 512
NEGATIVES = 512
_KIND_SPREAD = 0.3  # of the kinds' parts at the start

Lookup = Callable[[Tensor], tuple[Tensor, Tensor]]
"""A function that gives some entities' vectors, and the parts of them that N3 penalises."""


class EdgeLoss:
    """A batch is drawn from one pool, and scored against shared negatives that are mostly ends of that pool."""

    def __init__(self, pools: list[Pool], kinds: Tensor, n3_weight: float) -> None:
        """`kinds` has each entity's kind."""
        self._pools, self._n3 = pools, n3_weight
        self._chances = torch.tensor([float(pool.cumulative[-1]) for pool in pools])
        by_kind = kinds.bincount()[kinds].double() ** -1  # so that a small kind is among the negatives too
        anywhere = (by_kind / by_kind.sum() + 1 / len(kinds)) / 2
        self._anywhere = anywhere.cumsum(0)[:-1]
        self._correction = _log_chance_in_batch(pools[0], anywhere) if len(pools) == 1 else None

    def __call__(self, entities: Lookup, vectors: Callable[[Tensor], Tensor]) -> Tensor:
        """Draw a batch and return its loss. `vectors` looks up relations and chains."""
        pool, device = self._pools[int(torch.multinomial(self._chances, 1))], self._anywhere.device
        drawn = torch.rand(min(BATCH, len(pool.starts)), device=device, dtype=torch.float64) * pool.cumulative[-1]
        rows = torch.searchsorted(pool.cumulative[:-1], drawn)
        start, end = pool.starts[rows], pool.ends[rows]
        likely = pool.distinct_ends[torch.randint(len(pool.distinct_ends), (NEGATIVES,))]
        anywhere = torch.searchsorted(self._anywhere, torch.rand(NEGATIVES // 4, device=device).double())
        columns, place = torch.cat([end, likely, anywhere]).unique(return_inverse=True)
        (starts, own_starts), (candidates, own_ends) = entities(start), entities(columns)
        relations, label = vectors(pool.vectors[rows]), place[: len(end)]
        probes = forward_probe(starts, torch.where(pool.reversed[rows, None], conjugate(relations), relations))
        with mixed_precision(device):
            scores = (probes @ candidates.T).float()
        if self._correction is not None:
            scores = scores - self._correction[columns]
        at_start = torch.searchsorted(columns, start).clamp(max=len(columns) - 1)
        hidden = ((columns[at_start] == start) & (start != end)).nonzero()[:, 0]
        scores[hidden, at_start[hidden]] = HIDDEN  # a topic is never a candidate
        penalty = n3(own_starts) + n3(relations) + n3(own_ends[label])
        return nn.functional.cross_entropy(scores, label) + self._n3 * penalty


def _log_chance_in_batch(pool: Pool, anywhere: Tensor) -> Tensor:
    """The logarithm of each entity's chance of being a candidate in a batch.

    Subtracting it from the scores makes the softmax over a batch estimate the softmax over all entities. Without
    that, a frequent end is so often a negative that it is ranked too low.
    """
    expected = anywhere * (NEGATIVES // 4)
    expected[pool.distinct_ends] += NEGATIVES / len(pool.distinct_ends)
    chances = pool.cumulative.diff(prepend=pool.cumulative.new_zeros(1))
    expected.index_add_(0, pool.ends, chances * min(BATCH, len(pool.starts)))
    return (-(-expected).expm1()).log().float()


class GraphEmbedding(nn.Module):
    """The entity and relation tables, with the sparse optimiser that fits them.

    A question's query has to do the work of a whole chain of relations in one product. A table that was fitted only
    to edges does not allow that, so each chain is fitted too, as one more relation, whose vector is then discarded.
    An entity's vector is its own part plus a part that its kind shares, which lets a query prefer a whole kind.
    """

    def __init__(
        self, edges: Tensor, kinds: Tensor, num_relations: int, chains: Tensor, settings: EmbeddingSettings
    ) -> None:
        """`kinds` has each entity's kind. `edges` and `chains` are as for `walk_pairs`."""
        super().__init__()
        self._num_relations, self._kind_of, self._mixed = num_relations, kinds, settings.mixed_batches
        walks = walk_pairs(edges, chains) if settings.path_share else []
        stated = edge_pairs(edges, power=1.0 if self._mixed else 0.5)
        pools = pool_pairs(stated, walks, settings.path_share, num_relations, self._mixed)
        self._loss = EdgeLoss(pools, kinds, settings.n3)
        width = 2 * settings.dimensions
        self._own = nn.Embedding(len(kinds), width, sparse=True)
        self._kinds = nn.Parameter(torch.randn(int(kinds.max()) + 1, width) * _KIND_SPREAD)
        self._vectors = nn.Embedding(num_relations + len(walks), width, sparse=True)
        nn.init.normal_(self._own.weight, std=0.001)
        nn.init.normal_(self._vectors.weight, std=0.5)
        self.to(edges.device)
        self.optimizer = torch.optim.Adagrad(self.parameters(), lr=settings.graph_learning_rate)

    @classmethod
    def of(cls, data: Prepared, settings: EmbeddingSettings) -> "GraphEmbedding":
        """Make the tables for a training set. Its chains are those that best explain its prompts' answers."""
        chains = data.chains[data.chain_weights[:, 0] > 0, 0]
        return cls(data.edges, data.entity_kinds, len(data.relation_vectors), chains, settings)

    def entities(self, ids: Tensor) -> tuple[Tensor, Tensor]:
        """Look up the entities' vectors, and what N3 penalises: the whole with mixed batches, else the own part."""
        own = self._own(ids)
        whole = own + nn.functional.embedding(self._kind_of[ids], self._kinds)
        return whole, whole if self._mixed else own

    @torch.no_grad()
    def tables(self) -> dict[str, Tensor]:
        entities = self._own.weight + self._kinds[self._kind_of]
        return {"entities": entities, "relations": self._vectors.weight[: self._num_relations].clone()}

    def loss(self) -> Tensor:
        return self._loss(self.entities, self._vectors)

    def update(self) -> None:
        """Apply and clear the gradients gathered so far."""
        with torch.sparse.check_sparse_tensor_invariants(False):
            self.optimizer.step()
        self.optimizer.zero_grad()

    def fit(self, steps: int) -> None:
        for _ in track(range(steps), "Embedding the graph"):
            self.loss().backward()
            self.update()
