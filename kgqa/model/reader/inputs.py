"""What the reader's network is given. Fitting needs only these tensors.

A question is one sequence of tokens: its word pieces, then a token for each kind, field and link, then one for each
mention. `Relation` names how two tokens are related, which biases the attention between them.
"""

from collections.abc import Sequence
from enum import IntEnum, auto
from typing import NamedTuple, Self, TypeVar

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

NUM_FEATURES = 40
LABEL_PIECES = 6  # of a label or a mention; the rest are left out
LABEL_POSITION = 0
WORD_PIECES = 4  # of a word of the question


class Relation(IntEnum):
    """From the token of a row to that of a column. The other way round, the number is larger by `len(Relation)`."""

    NONE = 0
    # between words, in the dependency tree
    HEAD = auto()
    GRANDPARENT = auto()
    SIBLING = auto()
    # from a word to a label
    SAME_WORD = auto()
    WHOLE_LABEL = auto()
    ABBREVIATED = auto()
    SIMILAR = auto()
    MORE_SIMILAR = auto()
    MOST_SIMILAR = auto()
    # from a mention, or a word in it, to a label or a word
    COVERS = auto()
    STANDS_FOR = auto()
    STANDS_NEAR = auto()  # the kind that has that field, or a link that leads to that kind
    FITS_TYPE = auto()
    OVERLAPS = auto()
    # between labels
    OWNER = auto()
    SAME_OWNER = auto()
    LINK_HEAD = auto()
    LINK_TAIL = auto()
    LINK_BOTH = auto()
    LINKED_KIND = auto()


NUM_RELATIONS = 2 * len(Relation)
SYNTAX = (Relation.HEAD, Relation.GRANDPARENT, Relation.SIBLING)


class ReaderInput(NamedTuple):
    """One question or, with a first dimension more, a batch padded with zeros."""

    pieces: Tensor  # [tokens, LABEL_PIECES], word piece ids, whose embeddings are averaged
    positions: Tensor  # [tokens]
    features: Tensor  # [tokens, NUM_FEATURES]
    arcs: Tensor  # [tokens], 1 + the index of a word's dependency label, or 0
    owners: Tensor  # [tokens, 2], the tokens of a field's kind, or of a link's head and tail; else 0
    relations: Tensor  # [tokens, tokens]
    word_tokens: Tensor  # [words], the first piece of each word
    word_heads: Tensor  # [words], each word's head in the dependency tree
    action_tokens: Tensor  # [actions], the token that each action points at, or 0 for a keyword
    action_roles: Tensor  # [actions], 0 for a keyword or padding, 1 for a pointer, 2 for a link followed backwards

    def to(self, device: torch.device) -> Self:
        return type(self)(*(tensor.to(device) for tensor in self))


class Steps(NamedTuple):
    """A sketch as actions or, with a first dimension more, a batch of them."""

    actions: Tensor  # [steps]
    slots: Tensor  # [steps], 1 + what each action is for, or 0 for padding
    kinds: Tensor  # [steps], the action of the kind that each is about


Tensors = TypeVar("Tensors", ReaderInput, Steps)


def stack(rows: Sequence[Tensors]) -> Tensors:
    """Pad to one size, and stack. Stored integers of any width become `long`."""
    return type(rows[0])(*(padded(column) for column in zip(*rows, strict=True)))


def padded(tensors: Sequence[Tensor]) -> Tensor:
    if tensors[0].dim() == 1:
        whole = pad_sequence(list(tensors), batch_first=True)
    else:
        whole = tensors[0].new_zeros(len(tensors), *(max(t.shape[side] for t in tensors) for side in (0, 1)))
        for row, tensor in zip(whole, tensors, strict=True):
            row[: tensor.shape[0], : tensor.shape[1]] = tensor
    return whole if whole.dtype == torch.bool else whole.float() if whole.is_floating_point() else whole.long()
