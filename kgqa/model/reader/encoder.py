"""The reader's encoder: MiniLM over a question and a schema at once, with relations as attention biases."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding, gelu, scaled_dot_product_attention

from kgqa.model.inputs import ARC_LABELS
from kgqa.model.losses import HIDDEN
from kgqa.model.reader.inputs import NUM_FEATURES, NUM_RELATIONS, SYNTAX, ReaderInput, Relation

WIDTH, HEADS, LAYERS, INNER = 384, 12, 6, 1536
_GCN_AFTER = 2  # layers


def attend(queries: Tensor, keys: Tensor, values: Tensor, bias: Tensor) -> Tensor:
    """Scaled dot-product attention. On a CPU the fused kernel is the faster only where no gradient is needed."""
    if torch.is_grad_enabled():
        return (queries @ keys.mT * queries.shape[-1] ** -0.5 + bias).softmax(3) @ values
    return scaled_dot_product_attention(queries, keys, values, bias.to(queries.dtype))


class Layer(nn.Module):
    """A layer of BERT, with the queries, keys and values in one matrix."""

    def __init__(self) -> None:
        super().__init__()
        self.qkv, self.out = nn.Linear(WIDTH, 3 * WIDTH), nn.Linear(WIDTH, WIDTH)
        self.up, self.down = nn.Linear(WIDTH, INNER), nn.Linear(INNER, WIDTH)
        self.attention_norm, self.output_norm = nn.LayerNorm(WIDTH, 1e-12), nn.LayerNorm(WIDTH, 1e-12)

    def forward(self, states: Tensor, bias: Tensor) -> Tensor:
        """states [batch, tokens, width], bias [batch, heads, tokens, tokens]."""
        queries, keys, values = self.qkv(states).unflatten(2, (3, HEADS, -1)).permute(2, 0, 3, 1, 4)
        attended = attend(queries, keys, values, bias)
        states = self.attention_norm(states + self.out(attended.transpose(1, 2).flatten(2)))
        return self.output_norm(states + self.down(gelu(self.up(states))))


class SchemaEncoder(nn.Module):
    """Every label has the same position, so their order means nothing. The word embeddings are frozen."""

    def __init__(self, pretrained: Mapping[str, Tensor]) -> None:
        """`pretrained` is MiniLM's state. What is added to it starts at zero, so that the encoder starts as MiniLM."""
        super().__init__()
        self.words: Tensor
        self.register_buffer("words", pretrained["embeddings.word_embeddings.weight"], persistent=False)
        self.positions: Tensor
        positions = pretrained["embeddings.position_embeddings.weight"]
        self.register_buffer("positions", positions + pretrained["embeddings.token_type_embeddings.weight"][0], False)
        self.norm = nn.LayerNorm(WIDTH, 1e-12)
        self.layers = nn.ModuleList(Layer() for _ in range(LAYERS))
        self.features = nn.Linear(NUM_FEATURES, WIDTH, bias=False)
        self.arcs = nn.Embedding(len(ARC_LABELS) + 1, WIDTH, padding_idx=0)
        self.owners = nn.Linear(2 * WIDTH, WIDTH, bias=False)
        self.convolution = nn.Linear(WIDTH, WIDTH, bias=False)
        self.convolved = nn.Linear(WIDTH, WIDTH, bias=False)
        self.biases = nn.Parameter(torch.zeros(LAYERS, HEADS, NUM_RELATIONS))
        for module in (self.features, self.arcs, self.owners, self.convolved):
            nn.init.zeros_(module.weight)
        self.load_state_dict(pretrained_layers(pretrained), strict=False)
        with torch.no_grad():  # some heads start out following the links between words, labels and mentions
            for relation in (Relation.SAME_WORD, Relation.WHOLE_LABEL, Relation.STANDS_FOR, Relation.COVERS):
                self.biases[:, :4, [relation, relation + len(Relation)]] = 3.0
            self.biases[:, 4:7, [Relation.OWNER, Relation.LINK_HEAD, Relation.LINK_TAIL]] = 2.0

    def forward(self, given: ReaderInput, syntax: Tensor, gcn: Tensor) -> Tensor:
        """→ [batch, tokens, width]. `syntax` and `gcn` [batch] say whether the tree and the word GCN are used."""
        counts = (given.pieces > 0).sum(2, keepdim=True)
        words = self.own_words(given)
        owners = words.gather(1, given.owners.flatten(1)[..., None].expand(-1, -1, WIDTH)).view(*given.owners.shape, -1)
        added = self.owners((owners * (given.owners > 0)[..., None]).flatten(2)) + self.features(given.features)
        states = self.norm(words + self.positions[given.positions] + added + self.arcs(given.arcs * syntax[:, None]))
        is_syntax = torch.isin(given.relations % len(Relation), given.relations.new_tensor(SYNTAX))
        relations = given.relations.masked_fill(is_syntax & ~syntax[:, None, None], 0)
        related = (
            nn.functional.one_hot(relations.flatten(1), NUM_RELATIONS).float().mT
        )  # a product trains faster than a look-up
        padding = (HIDDEN * (counts == 0)).mT[:, None]
        for depth, layer in enumerate(self.layers):
            bias = (self.biases[depth] @ related).unflatten(2, relations.shape[1:])
            states = layer(states, bias + padding.to(bias.dtype))
            if depth + 1 == _GCN_AFTER:
                states = states + self._convolve(states, given, syntax) * gcn[:, None, None]
        return states

    def own_words(self, given: ReaderInput) -> Tensor:
        """→ [batch, tokens, width]: each token's word pieces, before any context."""
        present = (given.pieces > 0)[..., None]
        return (embedding(given.pieces, self.words) * present).sum(2) / present.sum(2).clamp(min=1).sqrt()

    def _convolve(self, states: Tensor, given: ReaderInput, syntax: Tensor) -> Tensor:
        """DSSAGN Eq. 5 over the words, joined by their arcs or, without syntax, each to the one before it."""
        count, present = given.word_tokens.shape[1], given.word_tokens > 0
        before = (torch.arange(count, device=states.device) - 1).clamp(min=0)
        arcs = nn.functional.one_hot(torch.where(syntax[:, None], given.word_heads, before), count) * present[..., None]
        adjacency = (arcs + arcs.mT + torch.eye(count, device=states.device)).clamp(max=1)
        scale = adjacency.sum(2).rsqrt()
        tokens = nn.functional.one_hot(given.word_tokens, states.shape[1]).float() * present[..., None]
        mixed = (scale[..., None] * adjacency * scale[:, None]) @ self.convolution(tokens @ states)
        return tokens.mT @ self.convolved(mixed.relu())


def pretrained_layers(pretrained: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """Return MiniLM's layers under the names of `SchemaEncoder`."""
    names = {"out": "attention.output.dense", "up": "intermediate.dense", "down": "output.dense"}
    names |= {"attention_norm": "attention.output.LayerNorm", "output_norm": "output.LayerNorm"}
    found = {}
    for part in ("weight", "bias"):
        found[f"norm.{part}"] = pretrained[f"embeddings.LayerNorm.{part}"]
        for depth in range(LAYERS):
            theirs, ours = f"encoder.layer.{depth}", f"layers.{depth}"
            matrices = [pretrained[f"{theirs}.attention.self.{name}.{part}"] for name in ("query", "key", "value")]
            found[f"{ours}.qkv.{part}"] = torch.cat(matrices)
            found |= {f"{ours}.{name}.{part}": pretrained[f"{theirs}.{path}.{part}"] for name, path in names.items()}
    return found
