"""The network of one variant: the question encoder, a head for each direction, the hop head and the judge."""

from typing import NamedTuple

from torch import Tensor, nn

from kgqa.model.complex import backward_probe, forward_probe
from kgqa.model.hops import HopHead, Hops
from kgqa.model.inputs import GraphFeatures, QuestionBatch
from kgqa.model.question_encoder import QuestionEncoder
from kgqa.model.shape import Shape
from kgqa.model.variants import Variant


class Output(NamedTuple):
    answerable: Tensor  # [batch], a logit
    words: Tensor  # [batch, words], the forward head's attention
    forward: Tensor  # [batch, 2d], the query of BSEM Eq. 5
    backward: Tensor | None  # [batch, 2d], the query of BSEM Eq. 7
    hops: Hops | None


class PooledHead(nn.Module):
    """Attention pooling, then the two fully connected layers of BSEM 3.3."""

    def __init__(self, width: int, hidden: int, out: int) -> None:
        super().__init__()
        self.attend = nn.Linear(width, 1, bias=False)
        self.layers = nn.Sequential(nn.Linear(width, hidden), nn.ReLU(), nn.Linear(hidden, out))

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor]:
        """Pool features [batch, words, width] into [batch, out], and return the attention [batch, words] too."""
        weights = self.attend(features).softmax(1)
        return self.layers((weights * features).sum(1)), weights[..., 0]


class Network(nn.Module):
    """The judge says whether the graph can answer. Checkpoints store the question encoder under the name `reader`."""

    def __init__(
        self, variant: Variant, shape: Shape, encoder_width: int, entity_width: int, dropout: float = 0.0
    ) -> None:
        super().__init__()
        self.variant = variant
        self.reader = QuestionEncoder(encoder_width, shape, variant, dropout)
        width = self.reader.width
        self.judge = PooledHead(width, 48, 1)
        self.forward_head = PooledHead(width, shape.head_width, entity_width)
        self.backward_head = PooledHead(width, shape.head_width, entity_width) if variant.backward else None
        separate = variant.backward and shape.separate
        self.backward_reader = QuestionEncoder(encoder_width, shape, variant, dropout) if separate else None
        self.hop_head = HopHead(width, shape) if variant.graph else None
        self.linear = None if variant.complex_scorer else nn.Linear(entity_width, entity_width, bias=False)

    def forward(self, questions: QuestionBatch, graph: GraphFeatures) -> Output:
        features, words = self.reader(questions, graph.kinds)
        query, attention = self.forward_head(features)
        hops = None
        if self.hop_head:
            hops = self.hop_head(features, words, self.reader.embed(graph.relations), questions, graph)
        returning = self.backward_reader(questions, graph.kinds)[0] if self.backward_reader else features
        backward = self.backward_head(returning)[0] if self.backward_head else None
        return Output(self.judge(features)[0][:, 0], attention, query, backward, hops)

    def probe(self, topics: Tensor, query: Tensor, backward: bool = False) -> Tensor:
        return probe(self.linear, topics, query, backward)


def probe(linear: nn.Linear | None, topics: Tensor, query: Tensor, backward: bool = False) -> Tensor:
    """Return the vectors [n, 2d] whose dot product with an entity is its score, by `linear` or else by ComplEx."""
    if linear:
        return linear(topics) + query
    return backward_probe(topics, query) if backward else forward_probe(topics, query)
