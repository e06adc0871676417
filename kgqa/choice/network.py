"""The network of one multiple-choice variant, and the entity vectors that all variants share."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import layer_norm, softplus
from torch.nn.utils.rnn import pad_sequence

from kgqa.model.attention import HopConv
from kgqa.model.losses import HIDDEN
from kgqa.model.network import PooledHead, probe
from kgqa.model.question_encoder import QuestionEncoder
from kgqa.model.shape import Shape
from kgqa.model.variants import Variant

HOPS = 2
TRAITS = 2  # of a topic: the log of its degree, and its share of the question's content words
NAME_WIDTH = 256
_LABEL_WIDTH = 32
_SCALE = 1500  # of what a path carries. It is fixed, so that scores stay readable where paths are given little weight.
_SECOND_HOP = -3.0  # the logit of its stop before training: paths of two hops are many, and mostly say little


class Stem(NamedTuple):
    """A question without its choices, as tensors. Its topics are the concepts linked in it."""

    vectors: Tensor  # [words, encoder width]
    heads: Tensor  # [words]
    arcs: Tensor  # [words]
    topics: Tensor  # [topics, 2d]
    topic_at: Tensor  # [topics], the place of its last word; -1 for padding
    traits: Tensor  # [topics, TRAITS]

    @staticmethod
    def stack(stems: Sequence["Stem"]) -> "Stem":
        fields = zip(*stems, strict=True)
        return Stem(*(pad_sequence(list(rows), True, 0 if rows[0].is_floating_point() else -1) for rows in fields))


class ConceptSubgraph(NamedTuple):
    """The edges on paths of one or two hops from a topic to a choice's concept, with nodes numbered from 0."""

    degrees: Tensor  # [nodes], logs
    starts: Tensor  # [topics], their nodes
    reach: Tensor  # [topics], the greatest share of the choices that one step from the topic leads to
    edges: Tensor  # [edges, 4]: start, end, hop and step
    links: Tensor  # [links, 2]: a node, and the choice that names it
    shares: Tensor  # [links], of that choice's content words


class PathWeights(NamedTuple):
    """The weights on a batch's subgraphs, end to end. A path carries its edges' attention × stop × link."""

    start: Tensor  # [batch, topics]
    attention: Tensor  # [edges]
    stop: Tensor  # [batch, HOPS]
    link: Tensor  # [links]
    sums: Tensor  # [batch, choices, topics], over the paths between the two

    @property
    def scores(self) -> Tensor:
        """The graph scores [batch, choices]: Σ start · log(1 + sum). A second topic adds more than a second path."""
        return (self.start[:, None] * self.sums.log1p()).sum(2)


class ChoiceOutput(NamedTuple):
    """What a ChoiceNetwork gives for a batch of questions."""

    words: Tensor  # [batch, words], the forward head's attention
    focus: Tensor  # [batch, topics], each one's weight in the embedding scores
    forward: Tensor  # [batch, 2d], whose dot product with a choice's vector is its score
    backward: Tensor | None
    fit: Tensor | None  # [batch, HOPS, steps], from 0 to 1 for the best step
    flow: PathWeights | None


class NameVectors(nn.Module):
    """Computes an entity's ComplEx vector from the word pieces of its name, so that any name has one."""

    def __init__(self, encoder_width: int, dimensions: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            nn.Linear(encoder_width, NAME_WIDTH), nn.GELU(), nn.Linear(NAME_WIDTH, 2 * dimensions)
        )

    def forward(self, spelled: Tensor) -> Tensor:
        return self.layers(layer_norm(spelled, spelled.shape[-1:]))


class PathHead(nn.Module):
    """Stage 5. An edge's attention is how well its step fits the hop, lowered where either end is a hub."""

    def __init__(self, width: int, topic_width: int, shape: Shape) -> None:
        super().__init__()
        self.start = _topic_scorer(topic_width + 1)
        self.ask = PooledHead(width, shape.head_width, HOPS * _LABEL_WIDTH + HOPS)
        self.labels = nn.Linear(shape.width, 2 * _LABEL_WIDTH)
        self.hubs = nn.Parameter(torch.full((HOPS, 2), -1.5))  # the powers of the degrees at an edge's ends
        self.sharpness = nn.Parameter(torch.ones(()))  # the power of a concept's share of its choice
        self.convolution = HopConv()

    def predict_hops(self, features: Tensor, labels: Tensor) -> tuple[Tensor, Tensor]:
        """Predict each step's fit [batch, HOPS, steps] and each hop's stop [batch, HOPS] from the relations' labels."""
        asked = self.ask(features)[0]
        fit = asked[:, HOPS:].view(len(asked), HOPS, -1) @ self.labels(labels).view(-1, _LABEL_WIDTH).T
        fit, stop = fit.sigmoid(), (asked[:, :HOPS] + asked.new_tensor([0, _SECOND_HOP])).softmax(1)
        return fit / fit.amax(2, keepdim=True).clamp(min=1e-9), _SCALE * stop

    def forward(
        self,
        fit: Tensor,
        stop: Tensor,
        about: Tensor,
        present: Tensor,
        subgraphs: Sequence[ConceptSubgraph],
        count: int,
    ) -> PathWeights:
        """Move weight over the subgraphs. `about` is [batch, topics, topic width]; `count` is the most choices."""
        reach = pad_sequence([subgraph.reach for subgraph in subgraphs], True)
        start = _softmax_over_present(self.start(torch.cat([about, 4 * reach[..., None]], 2)), present)
        degrees, starts, _, edges, links, shares = map(torch.cat, zip(*subgraphs, strict=True))
        sizes = torch.tensor([[len(b.degrees), len(b.edges), len(b.links)] for b in subgraphs], device=edges.device)
        offsets = sizes[:, 0].cumsum(0) - sizes[:, 0]
        node_owner, owner, link_owner = map(torch.repeat_interleave, sizes.T)
        pairs, hop, step = edges[:, :2] + offsets[owner, None], edges[:, 2], edges[:, 3]
        attention = fit[owner, hop, step] * (-(softplus(self.hubs)[hop] * degrees[pairs]).sum(1)).exp()
        question, topic = present.nonzero().T
        weight = degrees.new_zeros(len(degrees), present.shape[1])  # a column for each topic
        weight[starts + offsets[question], topic] = 1
        stopped = torch.zeros_like(weight)
        for number in range(HOPS):
            weight = self.convolution(weight, pairs[hop == number].T, attention[hop == number, None], len(degrees))
            stopped = stopped + stop[node_owner, number, None] * weight
        link = shares ** softplus(self.sharpness)
        arriving = link[:, None] * stopped[links[:, 0] + offsets[link_owner]]
        sums = arriving.new_zeros(len(subgraphs), count, present.shape[1])
        return PathWeights(
            start, attention, stop, link, sums.index_put((link_owner, links[:, 1]), arriving, accumulate=True)
        )


class ChoiceNetwork(nn.Module):
    """The question encoder (stored as `reader`), a head for each direction, and the path head."""

    def __init__(
        self, variant: Variant, shape: Shape, encoder_width: int, entity_width: int, dropout: float = 0.0
    ) -> None:
        super().__init__()
        self.variant = variant
        self.reader = QuestionEncoder(encoder_width, shape, variant, dropout)
        self.concept = nn.Linear(entity_width, shape.width)
        width = self.reader.width
        topic_width = width + shape.width + TRAITS
        self.focus = _topic_scorer(topic_width)
        self.forward_head = PooledHead(width, shape.head_width, entity_width)
        self.backward_head = PooledHead(width, shape.head_width, entity_width) if variant.backward else None
        self.path_head = PathHead(width, topic_width, shape) if variant.graph else None
        self.linear = None if variant.complex_scorer else nn.Linear(shape.width, entity_width, bias=False)

    def forward(
        self,
        stems: Stem,
        relations: Tensor,
        subgraphs: Sequence[ConceptSubgraph] = (),
        count: int = 0,
        forced: Iterable[tuple[int, int]] = (),
    ) -> ChoiceOutput:
        """Score a batch. Without `subgraphs` no weight moves. `forced` has pairs of a hop and its only step."""
        concepts, present = self.concept(stems.topics), stems.topic_at >= 0
        features = self.reader.mix(self.reader.words(stems.vectors), stems.heads, stems.arcs, concepts, stems.topic_at)
        at_word = features.gather(1, stems.topic_at.clamp(min=0)[..., None].expand(-1, -1, features.shape[2]))
        about = torch.cat([at_word, concepts, stems.traits], 2)
        focus = _softmax_over_present(self.focus(about), present)
        topic = (focus[..., None] * (concepts if self.linear else stems.topics)).sum(1)
        query, attention = self.forward_head(features)
        backward = probe(self.linear, topic, self.backward_head(features)[0], True) if self.backward_head else None
        fit, flow = None, None
        if self.path_head:
            fit, stop = self.path_head.predict_hops(features, self.reader.embed(relations))
            for hop, step in forced:
                fit[:, hop] = torch.arange(fit.shape[2]) == step
            flow = self.path_head(fit, stop, about, present, subgraphs, count) if subgraphs else None
        return ChoiceOutput(attention, focus, probe(self.linear, topic, query), backward, fit, flow)


def _topic_scorer(width: int) -> nn.Module:
    return nn.Sequential(nn.Linear(width, 32), nn.Tanh(), nn.Linear(32, 1))


def _softmax_over_present(logits: Tensor, present: Tensor) -> Tensor:
    """Turn logits [batch, topics, 1] into weights [batch, topics] that add up to 1 over the topics present."""
    return logits[..., 0].masked_fill(~present, HIDDEN).softmax(1) * present
