"""The hop head of stage 5: which step fits each hop, where to stop, and whether to come back to the topic."""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize

from kgqa.model.inputs import GraphFeatures, QuestionBatch
from kgqa.model.losses import HIDDEN
from kgqa.model.shape import Shape

_WIDTH = 64
_SCALE = 0.25
_REREADING = 5.0  # the penalty, in logits, on a word that earlier hops read in full
_LEXICAL = 20.0  # logits for a cosine of 1, before training
_TINY = 1e-30


class Hops(NamedTuple):
    """A distribution over chains: a linear-chain CRF whose transitions are those that the graph allows."""

    words: Tensor  # [batch, hops, words], each hop's attention
    steps: Tensor  # [batch, hops, steps], log potentials
    lengths: Tensor  # [batch, hops], log potentials
    gate: Tensor  # [batch], the logit of coming back to the topic
    first: Tensor  # [batch, steps], 1 where the topic's kind can take the step
    follows: Tensor  # [groups, steps]
    arrivals: Tensor  # [steps], as in GraphFeatures

    def _onward(self, weights: Tensor) -> Tensor:
        return weights.new_zeros(len(weights), len(self.follows)).index_add(1, self.arrivals, weights) @ self.follows

    def _back(self, weights: Tensor) -> Tensor:
        return (weights @ self.follows.T)[:, self.arrivals]

    def _prefixes(self) -> Tensor:
        """Sum, in log space, the chains that end with each step at each hop. → [batch, hops, steps]."""
        prefixes: list[Tensor] = []
        for potential in self.steps.unbind(1):
            prefixes.append(
                potential + (_spread(prefixes[-1], self._onward) if prefixes else HIDDEN * (1 - self.first))
            )
        return torch.stack(prefixes, 1)

    def log_probability(self, chains: Tensor, returns: Tensor) -> Tensor:
        """Score `chains` [batch, n, hops], padded with -1, with the gate open where `returns`. → [batch, n]."""
        taken = chains >= 0
        potential = (self.steps.gather(2, chains.mT.clamp(min=0)).mT * taken).sum(2)
        potential = potential + self.lengths.gather(1, (taken.sum(2) - 1).clamp(min=0))
        total = (self._prefixes() + self.lengths[..., None]).logsumexp((1, 2))
        gate = nn.functional.logsigmoid(torch.where(returns, self.gate[:, None], -self.gate[:, None]))
        return potential - total[:, None] + gate

    def marginals(self) -> tuple[Tensor, Tensor]:
        """Return each step's chance at each hop that is taken [batch, hops, steps], and each stop's [batch, hops]."""
        prefixes, lengths = self._prefixes(), self.lengths[..., None]
        suffixes = [lengths[:, -1].expand_as(self.first)]
        for hop in range(self.steps.shape[1] - 1, 0, -1):
            onward = _spread(self.steps[:, hop] + suffixes[0], self._back)
            suffixes.insert(0, torch.logaddexp(lengths[:, hop - 1], onward))
        return (prefixes + torch.stack(suffixes, 1)).softmax(2), (prefixes + lengths).logsumexp(2).softmax(1)


def _spread(log_potentials: Tensor, move: Callable[[Tensor], Tensor]) -> Tensor:
    """Compute log(move(exp(x))) without overflow."""
    peak = log_potentials.detach().amax(1, keepdim=True)
    return (move((log_potentials - peak).exp()) + _TINY).log() + peak


class HopHead(nn.Module):
    """Each hop attends to words that the hops before it left unread, and matches them to the relations' labels.

    The question encoder's features decide only where to look. What is read there is the word's own vector, so
    that the weights shown on the page are those of the words that chose the relation.
    """

    def __init__(self, width: int, shape: Shape) -> None:
        super().__init__()
        word_width, hops = shape.width, shape.max_hops
        self.keys = nn.Linear(width, _WIDTH)
        self.values = nn.Linear(word_width, _WIDTH)
        self.queries = nn.Parameter(torch.randn(hops, _WIDTH) * 0.1)
        self.carry = nn.Linear(_WIDTH, _WIDTH, bias=False)
        self.labels = nn.Linear(word_width, 2 * _WIDTH)
        self.ending = nn.Linear(_WIDTH * hops + width, hops + 1)
        self.lexical = nn.Parameter(torch.ones(2)) if shape.lexical else None  # with a relation, and against it

    def forward(
        self, features: Tensor, words: Tensor, labels: Tensor, questions: QuestionBatch, graph: GraphFeatures
    ) -> Hops:
        """Take features [batch, words, width], words [batch, words, word width] and labels [relations, word width]."""
        keys, values = self.keys(features).tanh(), self.values(words)
        read, used = values.mean(1), keys.new_zeros(keys.shape[:2])
        attention, reads = [], []
        for query in self.queries:
            match = (keys * (query + self.carry(read).tanh())[:, None]).sum(2)
            weights = (_SCALE * match - _REREADING * used).softmax(1)
            read, used = (weights[..., None] * values).sum(1), used + weights
            attention.append(weights)
            reads.append(read)
        looks = torch.stack(attention, 1)
        steps = _SCALE * torch.stack(reads, 1) @ self.labels(labels).view(-1, _WIDTH).T
        if self.lexical is not None:
            said, named = looks @ normalize(questions.vectors, dim=2), graph.relations - graph.relations.mean(0)
            cosines = normalize(said, dim=2) @ normalize(named).T
            steps = steps + (_LEXICAL * cosines[..., None] * self.lexical).flatten(2)
        ending = self.ending(torch.cat([*reads, features.amax(1)], 1)).float()
        return Hops(
            looks,
            steps.float().log_softmax(2),
            ending[:, :-1].log_softmax(1),
            ending[:, -1],
            graph.leaves[questions.kind],
            graph.follows,
            graph.arrivals,
        )
