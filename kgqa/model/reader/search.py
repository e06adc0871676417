"""Beam search over the actions that the grammar allows, and the backward check of what it finds."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch

from kgqa.graph.edges import Floats
from kgqa.model.reader.inputs import Steps, stack
from kgqa.model.reader.network import Encoded, ReaderNetwork
from kgqa.query.sketch.grammar import Actions, Choice, SketchWriter, Writing, replay
from kgqa.query.sketch.tree import Sketch

BEAM = 5
MAX_ACTIONS = 48
_MARGIN = 7.0  # in log-probability; a hypothesis so far behind the best is dropped


class Found(NamedTuple):
    """A finished sketch, with the decoder's score and the backward check's."""

    taken: tuple[int, ...]
    choices: list[Choice]
    forward: float  # the log-probability of its actions
    backward: float  # the log-probability that it restores the question
    accounted: Floats  # [words], the chance that it accounts for each
    asked_for: Floats  # [actions], the chance that the question asks for each
    attention: Floats  # [actions, words]


class _Hypothesis(NamedTuple):
    taken: tuple[int, ...]
    score: float
    choice: Choice
    writing: Writing[Sketch]


def search(network: ReaderNetwork, encoded: Encoded, actions: Actions, beam: int = BEAM) -> list[Found]:
    """Return the sketches of one question that the decoder likes best, in its order."""
    finished = sorted(_finish(network, encoded, actions, beam), key=lambda pair: -pair[1])[:beam]
    if not finished:
        return []
    choices = [replay(actions, taken)[0] for taken, _ in finished]
    steps = stack([as_steps(taken, each) for (taken, _), each in zip(finished, choices, strict=True)])
    copies = _copies(encoded, len(finished))
    decoded = network.follow(copies, steps)
    checked = network.check(copies, steps, decoded.states)
    backward, words, asked = (
        checked.log_probability().tolist(),
        checked.words.sigmoid().numpy(),
        checked.steps.sigmoid().numpy(),
    )
    attention = decoded.attention.numpy()
    return [
        Found(
            taken,
            choices[row],
            score,
            backward[row],
            words[row],
            asked[row, : len(taken)],
            attention[row, : len(taken)],
        )
        for row, (taken, score) in enumerate(finished)
    ]


def as_steps(taken: tuple[int, ...] | list[int], choices: list[Choice]) -> Steps:
    rows = [(action, 1 + choice.slot, choice.kind) for action, choice in zip(taken, choices, strict=True)]
    return Steps(*torch.tensor(rows, dtype=torch.int16).T)


def _finish(
    network: ReaderNetwork, encoded: Encoded, actions: Actions, beam: int
) -> Iterator[tuple[tuple[int, ...], float]]:
    writing = SketchWriter(actions).sketch()
    live, memory, best = [_Hypothesis((), 0.0, next(writing), writing)], None, -np.inf
    for _ in range(MAX_ACTIONS):
        taken, allowed = np.zeros((2, len(live), 1, actions.size), bool)
        for row, each in enumerate(live):
            taken[row, 0, list(each.taken)] = allowed[row, 0, each.choice.allowed] = True
        rows = [[(each.taken or (0,))[-1], 1 + each.choice.slot, each.choice.kind] for each in live]
        decoded = network.decode(
            _copies(encoded, len(live)), Steps(*torch.tensor(rows).T[..., None]), torch.from_numpy(taken), memory
        )
        scores = decoded.logits.masked_fill(torch.from_numpy(~allowed), -np.inf).log_softmax(2).numpy()[:, 0]
        scores = scores + np.array([each.score for each in live])[:, None]
        least = max(best, scores.max()) - _MARGIN
        following: list[_Hypothesis] = []
        parents, continued = [], set()
        for place in np.argsort(-scores, axis=None)[: 2 * beam].tolist():
            parent, action = divmod(place, actions.size)
            if (score := scores.item(place)) < least or len(following) == beam:
                break
            before = live[parent]
            writing = _rewound(actions, before.taken) if parent in continued else before.writing
            continued.add(parent)
            try:
                if (choice := writing.send(action)).allowed:
                    following.append(_Hypothesis((*before.taken, action), score, choice, writing))
                    parents.append(parent)
            except StopIteration:
                best = max(best, score)
                yield (*before.taken, action), score
        if not following:
            return
        live, memory = following, (decoded.memory[0][:, parents], decoded.memory[1][:, parents])


def _rewound(actions: Actions, taken: tuple[int, ...]) -> Writing[Sketch]:
    """A generator cannot be copied, so a hypothesis that branches is written again up to that point."""
    writing = SketchWriter(actions).sketch()
    next(writing)
    for action in taken:
        writing.send(action)
    return writing


def _copies(encoded: Encoded, count: int) -> Encoded:
    return Encoded(*(tensor.expand(count, *tensor.shape[1:]) for tensor in encoded))
