"""Learned edges: facts that the graph lacks and a one-hop training answer gives."""

import numpy as np

from kgqa.graph.edges import Ints, as_triples


def learned_triples(stated: Ints, topics: Ints, steps: Ints, counts: Ints, answers: Ints) -> Ints:
    """Return the [edges, 4] triples that one-hop questions give and the graph does not state.

    `stated` is [3, edges]: start, step and end. Question i asks `steps[i]` of `topics[i]`, and has the next `counts[i]`
    of `answers`.

    A mislabelled question must not make a fact. So most questions
    that ask the same of the same topic must agree, and a step that never has two ends gets no second one.
    """
    size = 1 + max(stated.max(initial=0), topics.max(initial=0), answers.max(initial=0))
    asked = steps * size + topics  # a step from an entity, as one number
    slots, times_asked = np.unique(asked, return_counts=True)
    edges, votes = np.unique(asked.repeat(counts) * size + answers, return_counts=True)
    known = (stated[1] * size + stated[0]) * size + stated[2]
    edges = edges[(2 * votes > times_asked[slots.searchsorted(edges // size)]) & ~np.isin(edges, known)]
    known_slots, known_ends = np.unique(known // size, return_counts=True)
    slots, ends = np.unique(np.concatenate([known, edges]) // size, return_counts=True)
    alone = ends[slots.searchsorted(edges // size)] == 1
    edges = edges[alone | np.isin(edges // size // size, known_slots[known_ends > 1] // size)]

    return np.unique(as_triples(edges // size % size, edges // size // size, edges % size), axis=0)
