"""Infers missing edges that no single training answer gives, by intersecting the answers to multi-hop questions.

If a question's path reaches an entity m before its last step, all of m's partners along that step are among its
answers. So they lie in the intersection of the answers of all such questions: a film's year is among the years of its
director's films, and of each of its actors' films.
"""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, vstack

from kgqa.graph.edges import Floats, Ints, as_triples, incidence
from kgqa.graph.graph import Chain, Graph

MAX_CANDIDATES = 12  # a larger intersection says too little
MIN_CONFIDENCE = 0.25
MAX_CONFIDENCE = 0.95
_KNOWN = 4  # a count of stated partners is capped here
_PRIOR = 5  # false candidates added to every group, so that a small one is not trusted

Asked = tuple[Ints, csr_array]
"""Questions of one chain: their topics, and their answers [questions, entities]."""


def implied_triples(graph: Graph, questions: Mapping[Chain, Asked], kept: float) -> tuple[Ints, Floats]:
    """Return [edges, 4] triples and their confidences, surest first. The graph has a random share `kept` of its edges.

    Candidates are grouped by step, by the size of their intersection and by how many others in it are stated. A group
    of which a share p is stated has a share p / kept of true edges, so the stated ones calibrate the rest.
    """
    size, bounds = len(graph.entities), _intersections(graph, questions)
    triples, confidences = [np.zeros((0, 4), np.int64)], [np.zeros(0)]
    for step, (codes, _) in bounds.items():
        start, end = divmod(codes, size)
        if other := bounds.get(graph.opposite(step)):
            possible = ~other[1][end] | np.isin(end * size + start, other[0])
            codes, start, end = codes[possible], start[possible], end[possible]
        stated = np.isin(codes, graph.along[step].start * size + graph.along[step].end)
        count, others = np.bincount(start)[start], np.bincount(start, stated).astype(np.int64)[start] - stated
        group = count.clip(max=MAX_CANDIDATES + 1) * (_KNOWN + 1) + others.clip(max=_KNOWN)
        found, members = np.bincount(group, stated)[group], np.bincount(group)[group]
        confidence = (found / kept - found) / (members - found + _PRIOR)
        new = ~stated & (count <= MAX_CANDIDATES) & (confidence >= MIN_CONFIDENCE)
        triples.append(as_triples(start[new], step, end[new]))
        confidences.append(confidence[new].clip(max=MAX_CONFIDENCE))
    confidence = np.concatenate(confidences).astype(np.float32)
    surest_first = np.argsort(-confidence, kind="stable")
    return np.concatenate(triples)[surest_first], confidence[surest_first]


def _intersections(graph: Graph, questions: Mapping[Chain, Asked]) -> dict[int, tuple[Ints, NDArray[np.bool_]]]:
    """Return for each last step the possible edges, and a mask of the entities that any question passes through.

    An edge from m is possible if its end is among the answers of every question through m. It is coded as one number.
    """
    size, by_step = len(graph.entities), defaultdict(list)
    for chain, (topics, answers) in questions.items():
        reached = at_topic = incidence(topics[:, None].tolist(), size)
        for step in chain[:-1]:
            reached = reached @ graph.adjacency(step) > at_topic  # a topic may be left out of paths and answers
        by_step[chain[-1]].append((reached, answers + at_topic))
    bounds = {}
    for step, parts in by_step.items():
        through, allowed = (vstack(column).astype(np.int32) for column in zip(*parts, strict=True))
        votes, asked = (through.T.tocsr() @ allowed).tocoo(), through.sum(0)
        unanimous = (votes.data == asked[votes.row]) & (votes.row != votes.col)
        bounds[step] = (votes.row[unanimous].astype(np.int64) * size + votes.col[unanimous], asked > 0)
    return bounds
