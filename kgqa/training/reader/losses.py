"""What the reader is trained to do: write the right sketch, and tell it from wrong ones by checking backwards."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, one_hot

from kgqa.model.losses import HIDDEN
from kgqa.model.reader.inputs import ReaderInput, Steps, padded, stack
from kgqa.model.reader.network import ReaderNetwork

WITHOUT_SYNTAX = WITHOUT_GCN = 0.1  # the shares of questions read so, which lets both be switched off afterwards
_SMOOTHING = 0.02
_CHECK_WEIGHT = 0.5


class Prepared(NamedTuple):
    """One training question as tensors or, with a first dimension more, a batch of them."""

    given: ReaderInput
    sketch: Steps  # the right one or, where the question cannot be answered, a tempting one
    allowed: Tensor  # [steps, actions]
    wrong: Steps  # a sketch with a part dropped, added or changed
    unmet: Tensor  # [words], those that the schema cannot express, where they are known
    classes: Tensor  # [actions], above 0 and equal for actions that can take one another's place
    flags: Tensor  # [2]: whether the decoder should learn `sketch`, and whether that answers the question

    @classmethod
    def stack(cls, rows: Sequence["Prepared"]) -> Self:
        columns = zip(*rows, strict=True)
        return cls._make(stack(column) if isinstance(column[0], tuple) else padded(column) for column in columns)

    def to(self, device: torch.device) -> Self:
        moved: list[Any] = [
            type(part)(*(tensor.to(device) for tensor in part)) if isinstance(part, tuple) else part.to(device)
            for part in self
        ]
        return type(self)(*moved)


def reader_losses(network: ReaderNetwork, batch: Prepared, syntax: bool = True, gcn: bool = True) -> Tensor:
    """Return the decoder's loss and the check's, each a mean over the questions."""
    count, (teaches, answers) = len(batch.flags), batch.flags.T
    chances = torch.rand(2, count, device=batch.flags.device)
    encoded = network.encode(batch.given, (chances[0] > WITHOUT_SYNTAX) & syntax, (chances[1] > WITHOUT_GCN) & gcn)
    decoded, present = network.follow(encoded, batch.sketch), batch.sketch.slots > 0
    scores = decoded.logits.masked_fill(~batch.allowed, HIDDEN).log_softmax(2)
    right = scores.gather(2, batch.sketch.actions[..., None])[..., 0]
    spread = (scores * batch.allowed).sum(2) / batch.allowed.sum(2).clamp(min=1)
    writing = -(((1 - _SMOOTHING) * right + _SMOOTHING * spread) * present * teaches[:, None]).sum()

    checked, has_unmet = network.check(encoded, batch.sketch, decoded.states), batch.unmet.any(1)
    by_word = binary_cross_entropy_with_logits(checked.words, (~batch.unmet).float(), reduction="none").sum(1)
    restores = checked.log_probability()
    checking = torch.where(answers, -restores, torch.where(has_unmet, 2 * by_word, _denying(restores))).sum()
    mistaken, exists = _likeliest_mistake(batch, scores.detach())
    for steps, counted in ((batch.wrong, batch.wrong.slots[:, 0] > 0), (mistaken, exists)):
        restores = network.check(encoded, steps, network.follow(encoded, steps).states).log_probability()
        checking = checking + 0.5 * (_denying(restores) * counted).sum()
    return torch.stack([writing, _CHECK_WEIGHT * checking]) / count


def _denying(log_probability: Tensor) -> Tensor:
    """−log(1 − p)."""
    return -torch.log(1e-4 - torch.expm1(log_probability))


def _likeliest_mistake(batch: Prepared, scores: Tensor) -> tuple[Steps, Tensor]:
    """The sketch with one action replaced by another of its class, drawn by how much the decoder likes it."""
    actions = batch.sketch.actions
    classes = batch.classes.gather(1, actions)[..., None]
    others = (
        batch.allowed & (batch.classes[:, None] == classes) & (classes > 0) & ~one_hot(actions, scores.shape[2]).bool()
    )
    noisy = (0.5 * scores - torch.empty_like(scores).exponential_().log()).masked_fill(~others, HIDDEN).flatten(1)
    best, place = noisy.max(1, keepdim=True)
    changed = actions.scatter(1, place // scores.shape[2], place % scores.shape[2])
    return batch.sketch._replace(actions=changed), best[:, 0] > HIDDEN / 2
