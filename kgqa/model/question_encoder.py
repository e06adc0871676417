"""Stage 3 (DSSAGN 2.2, Figure 1): a BiLSTM with the dependency module, beside the word GCN."""

import torch
from torch import Tensor, nn
from torch_geometric.nn import GCNConv

from kgqa.model.attention import Uncompiled
from kgqa.model.inputs import ARC_LABELS, QuestionBatch
from kgqa.model.shape import Shape
from kgqa.model.variants import Variant

GCN_WIDTH = 64
WORD_DROPOUT = 0.02


class DependencyMixer(nn.Module):
    """DSSAGN 2.2.2: each word is mixed with its head and with the sum of its children, gated by arc label."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.gates = nn.Parameter(torch.zeros(len(ARC_LABELS), 2 * width))
        self.mix = nn.Linear(2 * width, width)

    def forward(self, words: Tensor, heads: Tensor, arcs: Tensor) -> Tensor:
        """Mix words [batch, words, width] along the tree. The result has the same shape."""
        length = words.shape[1]
        attached = nn.functional.one_hot(heads, length) * (1 - torch.eye(length, device=words.device))
        down, up = nn.functional.embedding(arcs, self.gates).sigmoid().chunk(2, -1)
        return words + self.mix(torch.cat([down * (attached @ words), attached.mT @ (up * words)], -1)).tanh()


class _Convolution(Uncompiled, GCNConv):
    pass


class WordGCN(nn.Module):
    """DSSAGN Eq. 5, σ(D̃^-½ Ã D̃^-½ H W), over the words and the concepts linked to them."""

    def __init__(self, width: int, out: int) -> None:
        super().__init__()
        self.convolution = _Convolution(width, out, bias=False)

    def forward(self, words: Tensor, heads: Tensor, concepts: Tensor, concept_at: Tensor) -> Tensor:
        """Convolve words [batch, words, width] with concepts [batch, n, width], each attached to a word or to -1."""
        batch, length, _ = words.shape
        size = length + concepts.shape[1]
        nodes = torch.cat([words, concepts], 1).flatten(0, 1)
        index = torch.arange(len(nodes), device=words.device)
        places = torch.cat([heads, concept_at], 1)
        parent = torch.where(places.flatten() < 0, index, (places + index[::size, None]).flatten())
        edge_index = torch.stack([torch.cat([index, parent]), torch.cat([parent, index])])
        return self.convolution(nodes, edge_index).relu().view(batch, size, -1)[:, :length]


class QuestionEncoder(nn.Module):
    """Turns the pretrained encoder's word vectors and the dependency tree into features for the heads."""

    def __init__(self, encoder_width: int, shape: Shape, variant: Variant, dropout: float) -> None:
        super().__init__()
        width = shape.width
        self.project = nn.Linear(encoder_width, width)
        self.lstm = nn.LSTM(width, width // 2, batch_first=True, bidirectional=True) if shape.lstm else None
        self.syntax = DependencyMixer(width) if variant.syntax else None
        self.gcn = WordGCN(width, GCN_WIDTH) if variant.gcn else None
        self.dropout = dropout
        self.width = width + GCN_WIDTH * variant.gcn

    def embed(self, vectors: Tensor) -> Tensor:
        """Project the pretrained encoder's vectors, of words or of labels, to this network's width."""
        return self.project(nn.functional.layer_norm(vectors, vectors.shape[-1:]))

    def forward(self, questions: QuestionBatch, kinds: Tensor) -> tuple[Tensor, Tensor]:
        """Return features [batch, words, self.width], and the words' own vectors [batch, words, shape.width].

        The topic stays masked: only its kind is added to its word.
        """
        concept, at = self.embed(kinds)[questions.kind][:, None], questions.topic_at[:, None]
        words = self.words(questions.vectors)
        words = words + (torch.arange(words.shape[1], device=words.device) == at)[..., None] * concept
        return self.mix(words, questions.heads, questions.arcs, concept, at), words

    def words(self, vectors: Tensor) -> Tensor:
        words = self.embed(vectors)
        if self.training:
            kept = (torch.rand_like(words) > self.dropout) & (torch.rand_like(words[..., :1]) > WORD_DROPOUT)
            words = words * kept / (1 - self.dropout)
        return words

    def mix(self, words: Tensor, heads: Tensor, arcs: Tensor, concepts: Tensor, concept_at: Tensor) -> Tensor:
        """Run both branches and join their features. Without syntax, the GCN links each word to the one before it."""
        features = self.lstm(words)[0] if self.lstm else words
        if self.syntax:
            features = self.syntax(features, heads, arcs)
        if self.gcn:
            if not self.syntax:
                heads = (torch.arange(words.shape[1], device=words.device) - 1).clamp(min=0).expand_as(heads)
            features = torch.cat([features, self.gcn(words, heads, concepts, concept_at)], -1)
        return features
