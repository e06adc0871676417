"""A multiple-choice workspace's encoder: a pretrained model, a low-rank adapter, and a head that scores a choice."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding_bag, linear

from kgqa.choice.packing import FIRST_CHOICE, Packer, by_size, stack, visible
from kgqa.errors import KgqaError
from kgqa.model.losses import HIDDEN
from kgqa.model.precision import has_bfloat16, mixed_precision
from kgqa.text.encoder import load_pretrained

FROZEN_SHARE = 4  # the lowest quarter of the layers has no adapter
APART = 3  # in this many layers the question does not see the choices, so its words can be read without any
_BATCH = 768  # word pieces read at once


class EncoderOutput(NamedTuple):
    scores: Tensor  # [batch, choices, 2]: the text score without the book's facts, and with them; HIDDEN if absent
    words: Tensor  # [batch, words, width]: the mean of each question word's pieces, at one layer


class Adapter(nn.Module):
    """The low-rank updates W + up · down of LoRA (Hu et al. 2021), and the head that scores a choice."""

    def __init__(self, layers: Sequence[nn.Linear], width: int, rank: int) -> None:
        super().__init__()
        self.down = nn.ParameterList(torch.randn(rank, layer.in_features) / layer.in_features**0.5 for layer in layers)
        self.up = nn.ParameterList(torch.zeros(layer.out_features, rank) for layer in layers)
        self.head = nn.Linear(width, 1, bias=False)


class _Prepacked(nn.Module):
    """A linear layer kept in oneDNN's own layout. Reordering it at every call takes a quarter of a short pass."""

    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        self._weight, self._bias = torch.ops.mkldnn._reorder_linear_weight(layer.weight), layer.bias.data

    def forward(self, x: Tensor) -> Tensor:
        return torch.ops.mkldnn._linear_pointwise(x.bfloat16(), self._weight, self._bias, "none", [], "")


class AdaptedEncoder:
    def __init__(self, name: str, revision: str, rank: int, device: torch.device | None = None) -> None:
        """Call `attach` to train the adapter, or `merge` to use a trained one."""
        self.device = device or torch.device("cpu")
        self._products = torch.bfloat16 if has_bfloat16(self.device) else torch.float32  # sums and norms stay float32
        model, tokenizer = load_pretrained(name, revision, attn_implementation="eager")  # the fastest at these lengths
        if model.config.model_type not in ("bert", "roberta"):
            raise KgqaError(f"Multiple choice needs a BERT or RoBERTa encoder, and {name} is neither.")
        model.pooler = None
        self.model, self.packer, self.width = model.requires_grad_(False), Packer(tokenizer), model.config.hidden_size
        self._first_position = getattr(model.embeddings, "padding_idx", -1) + 1
        self.adapter = Adapter(self._upper(), self.width, rank)

    def attach(self) -> None:
        for layer, (down, up) in self._adapted().items():
            layer.register_forward_hook(lambda _, x, y, down=down, up=up: y + linear(linear(x[0], down), up))
        for _, layer in _linears(self.model):
            layer.to(self._products)
        self.model.to(self.device)
        self.adapter.to(self.device)

    def merge(self) -> None:
        """Fold the adapter into the model's own weights, one layer at a time, after which it costs no time."""
        self.adapter.requires_grad_(False)
        adapted = self._adapted()
        packs = self.device.type == "cpu" and self._products == torch.bfloat16 and torch.backends.mkldnn.is_available()
        for name, layer in _linears(self.model):
            if layer in adapted:
                layer.weight.data = torch.addmm(layer.weight, *reversed(adapted[layer]))
            layer.to(self._products)
            if packs:
                self.model.set_submodule(name, _Prepacked(layer))
                layer.to("meta")
        for weight in self.model.parameters():  # the loaded ones keep the whole file mapped into memory
            weight.data = weight.data.to(self.device, copy=True)
        self.adapter.to(self.device)

    def _upper(self) -> list[nn.Linear]:
        layers = self.model.encoder.layer
        return [layer for _, layer in _linears(layers[len(layers) // FROZEN_SHARE :])]

    def _adapted(self) -> dict[nn.Linear, tuple[Tensor, Tensor]]:
        return dict(zip(self._upper(), zip(self.adapter.down, self.adapter.up, strict=True), strict=True))

    def read(self, packs: Sequence[Tensor], word_layer: int = APART) -> EncoderOutput:
        """Encode packed questions in one batch. If none has a choice, the pass ends at `word_layer`."""
        ids, positions, segments, owners = stack(packs).to(self.device).unbind(2)
        count = int(segments.max()) // 2  # of choices
        masks = [HIDDEN * ~visible(segments, mutual)[:, None] for mutual in (False, True)]
        with mixed_precision(self.device):
            layers = [
                self.model.embeddings(
                    input_ids=ids.clamp(min=0),
                    position_ids=positions.clamp(min=0) + self._first_position,
                    token_type_ids=torch.zeros_like(ids),
                )
            ]
            for depth, layer in enumerate(self.model.encoder.layer[: None if count else word_layer]):
                layers.append(layer(layers[-1], masks[depth >= APART]))
        members = _members(segments - FIRST_CHOICE, 2 * count)
        scores = (members @ self.adapter.head(layers[-1].float()))[..., 0].masked_fill(members.sum(2) == 0, HIDDEN)
        words = _members(owners, int(owners.max()) + 1) @ layers[min(word_layer, len(layers) - 1)].detach().float()
        return EncoderOutput(scores.view(len(ids), count, 2), words)

    def read_each(self, packs: Sequence[Tensor], word_layer: int) -> Iterator[tuple[int, EncoderOutput]]:
        """Encode in batches of similar length, and yield each pack's index with its output, which may be padded."""
        for places in by_size(packs, _BATCH):
            with torch.no_grad():
                scores, words = self.read([packs[place] for place in places], word_layer)
            yield from zip(places, map(EncoderOutput, scores.cpu(), words.cpu()), strict=True)

    def spell(self, names: Sequence[str]) -> Tensor:
        """Return the mean input embedding of each name's word pieces, [names, width], without running the encoder."""
        pieces = self.packer.pieces(names)
        ids = torch.tensor([piece for of_name in pieces for piece in of_name], dtype=torch.long, device=self.device)
        offsets = torch.tensor([0, *map(len, pieces)], device=self.device).cumsum(0)[:-1]
        return embedding_bag(ids, self.model.get_input_embeddings().weight, offsets, mode="mean").cpu()


def _linears(model: nn.Module) -> list[tuple[str, nn.Linear]]:
    return [(name, module) for name, module in model.named_modules() if isinstance(module, nn.Linear)]


def _members(groups: Tensor, count: int) -> Tensor:
    """Turn group numbers [batch, pieces] into weights [batch, count, pieces] that average each group's pieces."""
    members = (groups[:, None, :] == torch.arange(count, device=groups.device)[:, None]).float()
    return members / members.sum(2, keepdim=True).clamp(min=1)
