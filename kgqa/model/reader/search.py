"""Beam search over the actions that the grammar allows, and the backward check of what it finds."""

from collections.abc import Container, Sequence
from typing import NamedTuple

import numpy as np
import torch

from kgqa.graph.edges import Floats
from kgqa.model.reader.inputs import Steps, stack
from kgqa.model.reader.network import SIZE, Encoded, ReaderNetwork
from kgqa.query.sketch.grammar import Actions, Choice, SketchWriter, Writing, replay
from kgqa.query.sketch.tree import Sketch

BEAM = 5
MAX_ACTIONS = 48
_MARGIN = 6.0  # in log-probability; a hypothesis so far behind the best is dropped


class Found(NamedTuple):
    """A finished sketch, with the decoder's score and the backward check's."""

    taken: tuple[int, ...]
    choices: list[Choice]
    forward: float  # the log-probability of its actions
    backward: float  # the log-probability that it restores the question
    accounted: Floats  # [words], the chance that it accounts for each
    asked_for: Floats  # [actions], the chance that the question asks for each
    attention: Floats  # [actions, words]


Written = tuple[tuple[int, ...], float]
"""A finished sketch's actions, with their log-probability."""


class _Hypothesis(NamedTuple):
    taken: tuple[int, ...]
    score: float
    choice: Choice
    writing: Writing[Sketch]
    parent: int = 0  # its place in the beam one step earlier


class _Beam:
    """The unfinished and the finished sketches of one question."""

    def __init__(self, actions: Actions, width: int, margin: float, roots: Container[int] | None) -> None:
        self._actions, self._width, self._margin, writing = actions, width, margin, SketchWriter(actions).sketch()
        first = next(writing)
        first = first._replace(allowed=[kind for kind in first.allowed if roots is None or kind in roots])
        self.live = [_Hypothesis((), 0.0, first, writing)] if first.allowed else []
        self.finished: list[Written] = []

    def advance(self, scores: Floats) -> None:
        """Take the best next actions. `scores` [sketches, actions] are their log-probabilities."""
        scores = scores[: len(self.live)] + np.array([each.score for each in self.live])[:, None]
        least = max([scores.max(), *(score for _, score in self.finished)]) - self._margin
        following: list[_Hypothesis] = []
        continued = set()
        for place in np.argsort(-scores, axis=None)[: 2 * self._width].tolist():
            parent, action = divmod(place, scores.shape[1])
            if (score := scores.item(place)) < least or len(following) == self._width:
                break
            before = self.live[parent]
            writing = _rewound(self._actions, before.taken) if parent in continued else before.writing
            continued.add(parent)
            try:
                if (choice := writing.send(action)).allowed:
                    following.append(_Hypothesis((*before.taken, action), score, choice, writing, parent))
            except StopIteration:
                self.finished.append(((*before.taken, action), score))
        self.live = following


def search(
    network: ReaderNetwork,
    encoded: Encoded,
    actions: Sequence[Actions],
    width: int = BEAM,
    margin: float = _MARGIN,
    roots: Container[int] | None = None,
) -> list[list[Written]]:
    """Return the sketches of each question that the decoder likes best, in its order. `roots` limits their kinds."""
    running = beams = [_Beam(each, width, margin, roots) for each in actions]
    hidden = cell = torch.zeros(len(beams), 1, SIZE)
    for _ in range(MAX_ACTIONS):
        if not (rows := [row for row, beam in enumerate(running) if beam.live]):
            break
        if len(rows) < len(running):
            running, encoded = [running[row] for row in rows], encoded.rows(torch.tensor(rows))
        shape = len(running), max(len(beam.live) for beam in running)
        taken, allowed = np.zeros((2, *shape, encoded.actions.shape[1]), bool)
        previous = np.zeros((4, *shape), np.int64)
        for row, beam in enumerate(running):
            for place, each in enumerate(beam.live):
                taken[row, place, list(each.taken)] = allowed[row, place, each.choice.allowed] = True
                previous[:, row, place] = (each.taken or (0,))[-1], 1 + each.choice.slot, each.choice.kind, each.parent
        *steps, parents = torch.from_numpy(previous)
        kept = torch.tensor(rows)[:, None], parents
        memory = hidden[kept].flatten(0, 1), cell[kept].flatten(0, 1)
        logits, memory = network.step(encoded, Steps(*steps), torch.from_numpy(taken), memory)
        hidden, cell = (state.view(*shape, SIZE) for state in memory)
        scores = logits.masked_fill(torch.from_numpy(~allowed), -np.inf).log_softmax(2).numpy()
        for beam, of_beam in zip(running, scores, strict=True):
            beam.advance(of_beam)
    return [sorted(beam.finished, key=lambda pair: -pair[1])[:width] for beam in beams]


def checked(
    network: ReaderNetwork, encoded: Encoded, actions: Sequence[Actions], written: Sequence[Sequence[Written]]
) -> list[list[Found]]:
    """Check each question's sketches backwards."""
    found: list[list[Found]] = [[] for _ in written]
    rows = [
        (owner, taken, score, replay(actions[owner], taken)[0])
        for owner, sketches in enumerate(written)
        for taken, score in sketches
    ]
    if not rows:
        return found
    steps = stack([as_steps(taken, choices) for _, taken, _, choices in rows])
    copies = encoded.rows(torch.tensor([owner for owner, *_ in rows]))
    decoded = network.follow(copies, steps)
    check = network.check(copies, steps, decoded.states)
    backward, attention = check.log_probability().tolist(), decoded.attention.numpy()
    accounted, asked_for = check.words.sigmoid().numpy(), check.steps.sigmoid().numpy()
    for row, (owner, taken, score, choices) in enumerate(rows):
        words, own = slice(len(actions[owner].words)), slice(len(taken))
        by_place = accounted[row, words], asked_for[row, own], attention[row, own, words]
        found[owner].append(Found(taken, choices, score, backward[row], *by_place))
    return found


def likelihoods(network: ReaderNetwork, encoded: Encoded, actions: Actions, taken: Sequence[int]) -> Floats:
    """Return one sketch's forward plus backward log-probability, for each of several encodings of one question."""
    choices = replay(actions, taken)[0]
    steps = stack([as_steps(taken, choices)] * len(encoded.words))
    allowed = torch.zeros(len(taken), encoded.actions.shape[1], dtype=torch.bool)
    for row, choice in zip(allowed, choices, strict=True):
        row[choice.allowed] = True
    decoded = network.follow(encoded, steps)
    forward = decoded.logits.masked_fill(~allowed, -np.inf).log_softmax(2).gather(2, steps.actions[..., None])
    return (forward.sum((1, 2)) + network.check(encoded, steps, decoded.states).log_probability()).numpy()


def as_steps(taken: Sequence[int], choices: list[Choice]) -> Steps:
    rows = [(action, 1 + choice.slot, choice.kind) for action, choice in zip(taken, choices, strict=True)]
    return Steps(*torch.tensor(rows, dtype=torch.int16).T)


def _rewound(actions: Actions, taken: tuple[int, ...]) -> Writing[Sketch]:
    """A generator cannot be copied, so a hypothesis that branches is written again up to that point."""
    writing = SketchWriter(actions).sketch()
    next(writing)
    for action in taken:
        writing.send(action)
    return writing
