"""Predicting the edges that the graph lacks and ComplEx expects."""

import math
from collections.abc import Iterator

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from kgqa.graph.edges import PREDICTED, Edges, Ints, as_triples
from kgqa.graph.graph import Graph
from kgqa.graph.steps import Step
from kgqa.model.complex import backward_probe, forward_probe
from kgqa.model.losses import HIDDEN

PER_ENTITY = 3
MIN_CONFIDENCE = 0.05
MAX_CONFIDENCE = 0.9  # a guess never weighs as much as a fact
SHARPNESS = 3.0  # where one partner is the rule, ComplEx is right far more often than its softmax says
USUAL_START = 0.05  # a relation is predicted for a whole kind when this share of it has the relation,
USUAL_END = 0.01  # and towards a whole kind when this share of it is reached
MAX_PAIRS = 8_000_000_000  # scored in all, which takes about half a minute
_CHUNK = 256


@torch.no_grad()
def predict_edges(graph: Graph, entities: Tensor, relations: Tensor) -> Edges:
    """Predict the likeliest missing partners of each entity, from the end of each relation that has fewer partners.

    Confidence is the softmax of the ComplEx score over the entities of the right kinds, stated partners included,
    times the number of partners among which that probability is shared.
    """
    stated = graph.edges
    triples, confidences = [np.zeros((0, 4), np.int64)], [np.zeros(0, np.float32)]
    for step, starts, ends in _affordable(graph):
        vector, partners = relations[step.relation], graph.partners(step)
        table = entities[ends]
        sharpness = SHARPNESS if partners.sum() < 1.1 * len(partners) else 1.0
        probe = backward_probe if step.reversed else forward_probe
        for chunk in np.split(starts, range(_CHUNK, len(starts), _CHUNK)):
            known = stated.leaving(chunk, np.array([step]))
            rows, columns = chunk.searchsorted(known.start), ends.searchsorted(known.end)
            scores = probe(entities[chunk], sharpness * vector) @ table.T
            scores[np.intersect1d(chunk, ends, assume_unique=True, return_indices=True)[1:]] = HIDDEN
            shares = scores.softmax(1)
            shares *= torch.from_numpy(np.bincount(rows, minlength=len(chunk)).clip(min=1))[:, None]
            shares[rows, columns] = 0
            best, places = (part.numpy() for part in shares.topk(min(PER_ENTITY, len(ends))))
            row, place = np.nonzero(best >= MIN_CONFIDENCE)
            triples.append(as_triples(chunk[row], step, ends[places[row, place]]))
            confidences.append(MAX_CONFIDENCE * best[row, place].clip(max=1))
    confidence = np.concatenate(confidences)
    surest_first = np.argsort(-confidence, kind="stable")
    return graph.both_ways(np.concatenate(triples)[surest_first], confidence[surest_first], PREDICTED)


def _affordable(graph: Graph) -> Iterator[tuple[Step, Ints, Ints]]:
    """Yield each relation's step, with the entities to predict from and to. Past MAX_PAIRS, skip the costliest."""

    def sides(step: int) -> tuple[Ints, Ints]:
        edges = graph.along[step]
        ends = _like(graph, edges.end, USUAL_END) | graph.unplaced[graph.kind_of]
        return np.flatnonzero(_like(graph, edges.start, USUAL_START)), np.flatnonzero(ends)

    both = ((there, graph.opposite(there)) for there in range(0, graph.num_steps, 2) if len(graph.along[there]))
    steps = np.array([max(pair, key=lambda step: len(graph.partners(step))) for pair in both], np.int64)
    pairs = np.array([math.prod(map(len, sides(step))) for step in steps])
    cheapest = pairs.argsort(kind="stable")
    chosen = np.sort(steps[cheapest[pairs[cheapest].cumsum() <= MAX_PAIRS]])
    return ((Step(step), *sides(step)) for step in chosen.tolist())


def _like(graph: Graph, members: Ints, share: float) -> NDArray[np.bool_]:
    """Mark `members`, and every entity of a kind of which they make up at least that share."""
    chosen = np.zeros(len(graph.entities), bool)
    chosen[members] = True
    return chosen | (np.bincount(graph.kind_of, chosen) >= share * np.bincount(graph.kind_of))[graph.kind_of]
