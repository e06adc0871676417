"""The reader's network: the encoder, a decoder that points at labels and mentions, and the backward check."""

from collections.abc import Mapping
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import gelu

from kgqa.model.losses import HIDDEN
from kgqa.model.reader.encoder import WIDTH, SchemaEncoder, attend
from kgqa.model.reader.inputs import NUM_RELATIONS, ReaderInput, Steps
from kgqa.query.sketch.grammar import KEYWORDS, Slot

SIZE, _HEADS, _BLOCKS = 256, 8, 2
Memory = tuple[Tensor, Tensor]
"""The state of the decoder's LSTM."""


class Encoded(NamedTuple):
    """A batch of questions, with all that the decoder and the check need of them."""

    words: Tensor  # [batch, words, size]
    word_mask: Tensor  # [batch, words], 0 or, for padding, a large negative number
    actions: Tensor  # [batch, actions, size]
    links: Tensor  # [batch, words, actions], how each word is related to what each action points at
    token_mask: Tensor  # [batch, 1, 1, tokens]
    keys_and_values: Tensor  # [batch, blocks, 2, heads, tokens, size / heads]

    def rows(self, rows: Tensor) -> "Encoded":
        return Encoded(*(tensor[rows] for tensor in self))


class Decoded(NamedTuple):
    logits: Tensor  # [batch, steps, actions]
    attention: Tensor  # [batch, steps, words], the words that each step rests on
    states: Tensor  # [batch, steps, size]


class Checked(NamedTuple):
    """Logits that a sketch accounts for each word, and that the question asks for each of its actions."""

    words: Tensor  # [batch, words]
    steps: Tensor  # [batch, steps]

    def log_probability(self) -> Tensor:
        """[batch]: that all of them hold, and so that the sketch restores the question."""
        return nn.functional.logsigmoid(self.words).sum(1) + nn.functional.logsigmoid(self.steps).sum(1)


class Block(nn.Module):
    """Attention to another sequence, then a feed-forward layer."""

    def __init__(self) -> None:
        super().__init__()
        self.query, self.out = nn.Linear(SIZE, SIZE), nn.Linear(SIZE, SIZE)
        self.up, self.down = nn.Linear(SIZE, 2 * SIZE), nn.Linear(2 * SIZE, SIZE)
        self.before, self.after = nn.LayerNorm(SIZE), nn.LayerNorm(SIZE)

    def forward(self, states: Tensor, keys: Tensor, values: Tensor, bias: Tensor) -> Tensor:
        queries = self.query(self.before(states)).unflatten(2, (_HEADS, -1)).transpose(1, 2)
        attended = attend(queries, keys, values, bias)
        states = states + self.out(attended.transpose(1, 2).flatten(2))
        return states + self.down(gelu(self.up(self.after(states))))


class ReaderNetwork(nn.Module):
    """It holds no weight of any kind or relation: it knows them only by their labels."""

    def __init__(self, pretrained: Mapping[str, Tensor]) -> None:
        super().__init__()
        self.encoder = SchemaEncoder(pretrained)
        self.project, self.memory_norm = nn.Linear(WIDTH, SIZE), nn.LayerNorm(SIZE)
        self.reverse = nn.Linear(SIZE, SIZE)
        self.keywords = nn.Parameter(torch.randn(len(KEYWORDS), SIZE))
        self.slots = nn.Embedding(len(Slot) + 1, SIZE)
        self.step_input = nn.Linear(2 * SIZE, SIZE)
        self.lstm = nn.LSTM(SIZE, SIZE, batch_first=True)
        self.keys_and_values = nn.Linear(SIZE, 2 * _BLOCKS * SIZE)
        self.blocks = nn.ModuleList(Block() for _ in range(_BLOCKS))
        self.state_norm = nn.LayerNorm(SIZE)
        self.pointers = nn.Linear(SIZE, 2 * SIZE + 1)
        self.link_scores = nn.Parameter(torch.zeros(NUM_RELATIONS))
        self.step_summary = nn.Linear(3 * SIZE, SIZE)
        self.step_context = nn.Conv1d(SIZE, SIZE, 3, padding=1)
        self.step_keys_and_values = nn.Linear(SIZE, 2 * SIZE)
        self.check_biases = nn.Parameter(torch.zeros(NUM_RELATIONS, _HEADS))
        self.check_block, self.word_support = Block(), nn.Linear(NUM_RELATIONS, SIZE)
        self.word_check, self.step_check = (
            nn.Sequential(nn.LayerNorm(SIZE), nn.Linear(SIZE, SIZE), nn.GELU(), nn.Linear(SIZE, 1)) for _ in range(2)
        )
        self.own_words = nn.Linear(WIDTH, SIZE, bias=False)
        nn.init.zeros_(self.own_words.weight)
        nn.init.normal_(self.pointers.weight, std=0.01)
        for head in (self.word_check, self.step_check):
            nn.init.constant_(head[3].bias, 3.5)  # type: ignore[arg-type]

    def encode(self, given: ReaderInput, syntax: Tensor, gcn: Tensor) -> Encoded:
        """The encoder's layers make all the labels that no word matches alike, so each token's own words are added."""
        own = self.own_words(nn.functional.layer_norm(self.encoder.own_words(given), (WIDTH,)))
        tokens = self.memory_norm(self.project(self.encoder(given, syntax, gcn))) + own
        pointed = _take(
            torch.cat([tokens, self.reverse(tokens)], 1),
            given.action_tokens + tokens.shape[1] * (given.action_roles == 2),
        )
        actions = torch.cat([self.keywords.expand(len(tokens), -1, -1), pointed[:, len(KEYWORDS) :]], 1)
        links = _take(given.relations, given.word_tokens)
        links = links.gather(2, given.action_tokens[:, None].expand(-1, links.shape[1], -1))
        return Encoded(
            _take(tokens, given.word_tokens),
            HIDDEN * (given.word_tokens == 0),
            actions,
            links,
            HIDDEN * (given.pieces[:, None, None, :, 0] == 0),
            self.keys_and_values(tokens).unflatten(2, (_BLOCKS, 2, _HEADS, -1)).permute(0, 2, 3, 4, 1, 5),
        )

    def step(self, encoded: Encoded, previous: Steps, taken: Tensor, memory: Memory) -> tuple[Tensor, Memory]:
        """Score the next action of several unfinished sketches for each question: [batch, sketches, actions].

        `previous` has each one's last action, `taken` marks all its actions, and `memory` is [batch × sketches, size].
        """
        inputs = self._step_inputs(encoded, previous)
        hidden, cell = torch.lstm_cell(inputs.flatten(0, 1), memory, *self.lstm.all_weights[0])
        return self._point(encoded, inputs + hidden.view_as(inputs), taken).logits, (hidden, cell)

    def follow(self, encoded: Encoded, steps: Steps) -> Decoded:
        """Decode whole sketches at once."""
        chosen = nn.functional.one_hot(steps.actions, encoded.actions.shape[1])
        inputs = self._step_inputs(encoded, steps._replace(actions=nn.functional.pad(steps.actions[:, :-1], (1, 0))))
        with torch.autocast(inputs.device.type, enabled=False):
            recurrent, _ = self.lstm(inputs.float())
        return self._point(encoded, inputs + recurrent, chosen.cumsum(1) > chosen)

    def _step_inputs(self, encoded: Encoded, previous: Steps) -> Tensor:
        before, kind = _take(encoded.actions, previous.actions), _take(encoded.actions, previous.kinds)
        return self.step_input(torch.cat([before, kind], 2)) + self.slots(previous.slots)

    def _point(self, encoded: Encoded, states: Tensor, taken: Tensor) -> Decoded:
        for block, (keys, values) in zip(self.blocks, encoded.keys_and_values.permute(1, 2, 0, 3, 4, 5), strict=True):
            states = block(states, keys, values, encoded.token_mask)
        states = self.state_norm(states)
        to_action, to_word, repeating = self.pointers(states).split([SIZE, SIZE, 1], 2)
        attention = ((to_word @ encoded.words.mT).float() / 4 + encoded.word_mask[:, None]).softmax(2)
        logits = (to_action @ encoded.actions.mT).float() / 4 + (attention @ self.link_scores[encoded.links]).float()
        return Decoded(logits + repeating * taken, attention, states)

    def check(self, encoded: Encoded, steps: Steps, states: Tensor) -> Checked:
        """Go back from a sketch to the question, as BSEM goes back from an answer. `states` are the decoder's."""
        chosen, present = _take(encoded.actions, steps.actions), steps.slots > 0
        summary = self.step_summary(torch.cat([states, chosen, states * chosen], 2)) * present[..., None]
        summary = summary + self.step_context(gelu(summary).mT).mT
        keys, values = self.step_keys_and_values(summary).unflatten(2, (2, _HEADS, -1)).permute(2, 0, 3, 1, 4)
        links = encoded.links.gather(2, steps.actions[:, None].expand(-1, encoded.links.shape[1], -1))
        related = nn.functional.one_hot(links, NUM_RELATIONS) * present[:, None, :, None].float()
        bias = (related @ self.check_biases).permute(0, 3, 1, 2) + HIDDEN * ~present[:, None, None]
        words = self.check_block(encoded.words + self.word_support(related.amax(2)), keys, values, bias)
        return Checked(
            self.word_check(words)[..., 0].float() - encoded.word_mask,
            self.step_check(summary)[..., 0].float() - HIDDEN * ~present,
        )


def _take(rows: Tensor, places: Tensor) -> Tensor:
    """[batch, n, size] at [batch, m] → [batch, m, size]."""
    return rows.gather(1, places[..., None].expand(-1, -1, rows.shape[2]))
