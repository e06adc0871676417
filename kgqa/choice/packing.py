"""A question and all its choices as one sequence, so that the encoder reads the question once.

Every choice starts at the position after the question, and a mask lets it see only the question and itself.
With facts from a book, each choice is there twice: once as before, and once seeing the facts too.
"""

from collections.abc import Sequence
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from kgqa.text.words import Word

if TYPE_CHECKING:
    from transformers import PreTrainedTokenizerFast

PADDING, QUESTION, FACTS, FIRST_CHOICE = -1, 0, 1, 2  # segments. Choice i is 2 + 2i, and 3 + 2i with the facts.
_MOST_QUESTION, _MOST_CHOICE, _MOST_FACTS = 310, 70, 120  # word pieces; together they fit 512 positions
_CUE = " Answer:"  # after a question mark; any other stem is continued by its choice


class Item(NamedTuple):
    question: str
    choices: tuple[str, ...]
    facts: tuple[str, ...] = ()


class Packer:
    def __init__(self, tokenizer: "PreTrainedTokenizerFast") -> None:
        self._tokenizer, self._open, self._close = (
            tokenizer.backend_tokenizer,
            tokenizer.cls_token_id,
            tokenizer.sep_token_id,
        )
        self._tokenizer.encode_special_tokens = True  # a typed "<mask>" stays text

    def pieces(self, texts: Sequence[str]) -> list[list[int]]:
        """Split each text into the word pieces that it would have inside a sentence."""
        encoded = self._tokenizer.encode_batch_fast([" " + text for text in texts], add_special_tokens=False)
        return [piece.ids for piece in encoded]

    def pack(self, item: Item, words: Sequence[Word] = ()) -> Tensor:
        """Return [pieces, 4]: each piece's id, position and segment, and the index of its word in `words` or -1."""
        asked = self._tokenizer.encode(item.question + _CUE * item.question.endswith("?"), add_special_tokens=False)
        word_at = {char: place for place, word in enumerate(words) for char in range(word.start, word.end)}
        owners = [-1, *(word_at.get(end - 1, -1) for _, end in asked.offsets)]
        question = [self._open, *asked.ids[:_MOST_QUESTION]]
        choices = [[*ids[:_MOST_CHOICE], self._close] for ids in self.pieces(item.choices)]
        parts = [(ids, len(question), FIRST_CHOICE + 2 * i) for i, ids in enumerate(choices)]
        if item.facts:
            parts += [(ids, start, segment + 1) for ids, start, segment in parts]
            facts = [*chain(*self.pieces([fact.rstrip(".") + "." for fact in item.facts]))][:_MOST_FACTS]
            parts.append((facts, len(question) + max(map(len, choices)), FACTS))
        rows = [(piece, at, QUESTION, owners[at]) for at, piece in enumerate(question)]
        rows += [(piece, at, segment, -1) for ids, start, segment in parts for at, piece in enumerate(ids, start)]
        return torch.tensor(rows)


def stack(packs: Sequence[Tensor]) -> Tensor:
    """Pad packs into one tensor [batch, pieces, 4]."""
    return pad_sequence(list(packs), batch_first=True, padding_value=PADDING)


def visible(segments: Tensor, mutual: bool) -> Tensor:
    """Build the attention mask [batch, pieces, pieces]: whether a row's piece attends to a column's.

    When `mutual`, the question also sees the choices, and the facts see the choices that see them.
    """
    row, column = segments[:, :, None], segments[:, None, :]
    seen = (column == QUESTION) | (column == row) | ((column == FACTS) & (row % 2 == 1))
    return seen | ((column >= FIRST_CHOICE) & (row == column % 2)) if mutual else seen


def by_size(packs: Sequence[Tensor], pieces: int) -> list[list[int]]:
    """Group the indices of `packs` into batches of similar lengths that hold about this many pieces."""
    batches: list[list[int]] = []
    for place in sorted(range(len(packs)), key=lambda place: len(packs[place])):
        if not batches or (len(batches[-1]) + 1) * len(packs[place]) > pieces:
            batches.append([])
        batches[-1].append(place)
    return batches
