"""One variant's own weights in a multiple-choice workspace, and the entity vectors that all its variants share."""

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
    """A question with its topics, which are the concepts linked in it. In a batch, all have as many words."""

    vectors: Tensor  # [words, encoder width]
    heads: Tensor  # [words]
    arcs: Tensor  # [words]
    topics: Tensor  # [topics, 2d]
    topic_at: Tensor  # [topics], the place of its last word; -1 for padding
    traits: Tensor  # [topics, TRAITS]

    @staticmethod
    def stack(stems: Sequence["Stem"]) -> "Stem":
        fields = zip(*stems, strict=True)
        return Stem(*(pad_sequence(list(own), True, 0 if own[0].is_floating_point() else -1) for own in fields))


class ConceptSubgraph(NamedTuple):
    """The edges that lie on a path of one or two hops from a topic to a choice's concept, over nodes of their own."""

    degrees: Tensor  # [nodes], logs
    starts: Tensor  # [topics], their nodes
    reach: Tensor  # [topics], the greatest share of the choices that one step from the topic leads to
    edges: Tensor  # [edges, 4]: start, end, hop and step
    links: Tensor  # [links, 2]: a node, and the choice that names it
    shares: Tensor  # [links], of that choice's content words


class PathWeights(NamedTuple):
    """A path carries the attention of its edges × stop × link. Edges and links are those of all bridges in turn."""

    start: Tensor  # [batch, topics]
    attention: Tensor  # [edges]
    stop: Tensor  # [batch, HOPS]
    link: Tensor  # [links]
    sums: Tensor  # [batch, choices, topics], over the paths between the two

    @property
    def scores(self) -> Tensor:
        """[batch, choices]: Σ start · log(1 + sum), so that a second topic adds more than a second path."""
        return (self.start[:, None] * self.sums.log1p()).sum(2)


class ChoiceOutput(NamedTuple):
    words: Tensor  # [batch, words], the forward head's attention
    focus: Tensor  # [batch, topics], each one's weight in the embedding scores
    forward: Tensor  # [batch, 2d], whose dot product with a choice's vector is its score
    backward: Tensor | None
    fit: Tensor | None  # [batch, HOPS, steps], from 0 to 1 for the best step
    flow: PathWeights | None


class NameVectors(nn.Module):
    """An entity's ComplEx vector, from the word pieces of its name. Any name has one, in the graph or not."""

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
        self.start = _weigher(topic_width + 1)
        self.ask = PooledHead(width, shape.head_width, HOPS * _LABEL_WIDTH + HOPS)
        self.labels = nn.Linear(shape.width, 2 * _LABEL_WIDTH)
        self.hubs = nn.Parameter(torch.full((HOPS, 2), -1.5))  # the powers of the degrees at an edge's ends
        self.sharpness = nn.Parameter(torch.ones(()))  # the power of a concept's share of its choice
        self.convolution = HopConv()

    def route(self, features: Tensor, labels: Tensor) -> tuple[Tensor, Tensor]:
        """labels [relations, shape.width] → each step's fit [batch, HOPS, steps], and each hop's stop [batch, HOPS]."""
        asked = self.ask(features)[0]
        fit = asked[:, HOPS:].view(len(asked), HOPS, -1) @ self.labels(labels).view(-1, _LABEL_WIDTH).T
        fit, stop = fit.sigmoid(), (asked[:, :HOPS] + asked.new_tensor([0, _SECOND_HOP])).softmax(1)
        return fit / fit.amax(2, keepdim=True).clamp(min=1e-9), _SCALE * stop

    def forward(
        self, fit: Tensor, stop: Tensor, about: Tensor, present: Tensor, bridges: Sequence[ConceptSubgraph], count: int
    ) -> PathWeights:
        """about [batch, topics, topic width]; `count` is the most choices."""
        reach = pad_sequence([bridge.reach for bridge in bridges], True)
        start = _share_out(self.start(torch.cat([about, 4 * reach[..., None]], 2)), present)
        degrees, starts, _, edges, links, shares = map(torch.cat, zip(*bridges, strict=True))
        sizes = torch.tensor([[len(b.degrees), len(b.edges), len(b.links)] for b in bridges], device=edges.device)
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
        sums = arriving.new_zeros(len(bridges), count, present.shape[1])
        return PathWeights(
            start, attention, stop, link, sums.index_put((link_owner, links[:, 1]), arriving, accumulate=True)
        )


class ChoiceNetwork(nn.Module):
    def __init__(
        self, variant: Variant, shape: Shape, encoder_width: int, entity_width: int, dropout: float = 0.0
    ) -> None:
        super().__init__()
        self.variant = variant
        self.reader = QuestionEncoder(encoder_width, shape, variant, dropout)
        self.concept = nn.Linear(entity_width, shape.width)
        width = self.reader.width
        topic_width = width + shape.width + TRAITS
        self.focus = _weigher(topic_width)
        self.forward_head = PooledHead(width, shape.head_width, entity_width)
        self.backward_head = PooledHead(width, shape.head_width, entity_width) if variant.backward else None
        self.path_head = PathHead(width, topic_width, shape) if variant.graph else None
        self.linear = None if variant.complex_scorer else nn.Linear(shape.width, entity_width, bias=False)

    def forward(
        self,
        stems: Stem,
        relations: Tensor,
        bridges: Sequence[ConceptSubgraph] = (),
        count: int = 0,
        forced: Iterable[tuple[int, int]] = (),
    ) -> ChoiceOutput:
        """relations [relations, encoder width]. Without `bridges`, no weight moves. `forced` has hops and steps."""
        concepts, present = self.concept(stems.topics), stems.topic_at >= 0
        features = self.reader.mix(self.reader.words(stems.vectors), stems.heads, stems.arcs, concepts, stems.topic_at)
        at_word = features.gather(1, stems.topic_at.clamp(min=0)[..., None].expand(-1, -1, features.shape[2]))
        about = torch.cat([at_word, concepts, stems.traits], 2)
        focus = _share_out(self.focus(about), present)
        topic = (focus[..., None] * (concepts if self.linear else stems.topics)).sum(1)
        query, attention = self.forward_head(features)
        backward = probe(self.linear, topic, self.backward_head(features)[0], True) if self.backward_head else None
        fit, flow = None, None
        if self.path_head:
            fit, stop = self.path_head.route(features, self.reader.embed(relations))
            for hop, step in forced:
                fit[:, hop] = torch.arange(fit.shape[2]) == step
            flow = self.path_head(fit, stop, about, present, bridges, count) if bridges else None
        return ChoiceOutput(attention, focus, probe(self.linear, topic, query), backward, fit, flow)


def _weigher(width: int) -> nn.Module:
    return nn.Sequential(nn.Linear(width, 32), nn.Tanh(), nn.Linear(32, 1))


def _share_out(logits: Tensor, present: Tensor) -> Tensor:
    """[batch, topics, 1] → [batch, topics]: weights that add up to 1 over the topics present."""
    return logits[..., 0].masked_fill(~present, HIDDEN).softmax(1) * present


# TEMPORARY aliases
Chooser, Bridge = ChoiceNetwork, ConceptSubgraph
