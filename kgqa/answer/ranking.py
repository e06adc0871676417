"""Stage 6: from the three scores to one ranking, a set of answers and a confidence."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kgqa.answer.switches import Switches
from kgqa.answer.walk import Walk
from kgqa.graph.edges import Floats, Ints
from kgqa.model.checkpoint import Settings

Reals = NDArray[np.float64]
FULL_SUPPORT = 0.999  # allows for rounding


@dataclass(frozen=True)
class Evidence:
    """The candidates, which are the forward top K and all that the graph stage reached, with their scores."""

    entities: Ints
    shortlisted: NDArray[np.bool_]  # in the forward top K
    forward: Floats
    backward: Floats | None
    graph: Reals  # with several topics, the least of their sums
    support: Reals  # the graph score, counted in stated paths along the likeliest chain
    precedence: Ints  # decides between equal scores; lower comes first
    certainty: float


class Ranking(NamedTuple):
    order: Ints  # places in the evidence, best first
    scores: Reals  # by place in the evidence
    num_answers: int
    confidence: float


def gather(
    forward: Floats,
    backward: Floats | None,
    top_k: int,
    walks: Sequence[tuple[Walk, float]],
    prominence: Reals,
    certainty: float,
) -> Evidence:
    """`forward` and `backward` score every entity. Each walk comes with the weight of its likeliest chain."""
    shortlist = np.argpartition(-forward, min(top_k, len(forward)) - 1)[:top_k]
    shortlist = shortlist[np.isfinite(forward[shortlist])]
    reached = walks[0][0].entities if walks else shortlist[:0]
    for walk, _ in walks[1:]:
        reached = np.intersect1d(reached, walk.entities)
    entities = np.union1d(shortlist, reached)
    shortlisted = np.zeros(len(entities), bool)
    shortlisted[entities.searchsorted(shortlist)] = True
    graph, support, order = np.zeros((3, len(entities)))
    if walks:
        places = entities.searchsorted(reached)
        rows = [(walk, unit, walk.entities.searchsorted(reached)) for walk, unit in walks]
        graph[places] = np.min([walk.scores[row] for walk, _, row in rows], 0)
        support[places] = np.min([walk.scores[row] / unit for walk, unit, row in rows], 0)
        order[places] = np.sum([walk.order[row] for walk, _, row in rows], 0)
    precedence = np.lexsort((-prominence[entities], order.round(), -support.round())).argsort()
    on_way_back = None if backward is None else backward[entities]
    return Evidence(entities, shortlisted, forward[entities], on_way_back, graph, support, precedence, certainty)


def rescore(forward: Floats, backward: Floats, alpha: float) -> Floats:
    """BSEM Eq. 11."""
    return (1 - alpha) * forward + alpha * backward


def embedding_scores(evidence: Evidence, switches: Switches) -> Reals:
    """Eq. 11 within the top K, and minus infinity outside it."""
    scores, kept = np.full(len(evidence.entities), -np.inf), evidence.shortlisted
    scores[kept] = evidence.forward[kept]
    if switches.backward and evidence.backward is not None:
        scores[kept] = rescore(evidence.forward[kept], evidence.backward[kept], switches.alpha)
    return scores


def rank(evidence: Evidence, switches: Switches, settings: Settings) -> Ranking:
    """With the graph stage, score = g + λ (1 − g) e, so that the embedding speaks only where paths fall short.

    g is the support, up to 1; e is the exponential of the embedding score, as a share of the best candidate's.
    """
    scores = embedding_scores(evidence, switches)
    shares = np.exp(scores - scores.max())
    if switches.graph:
        support = np.where(evidence.support < FULL_SUPPORT, evidence.support, 1.0)
        scores = support + settings.embedding_weight * (1 - support) * shares
        order = np.lexsort((evidence.precedence, -scores))
        num_answers = np.count_nonzero(scores >= settings.graph_answer_share * scores[order[0]])
        return Ranking(order, scores, int(num_answers), evidence.certainty * float(support[order[0]]))
    order = np.lexsort((evidence.precedence, -scores))
    return Ranking(order, scores, int(np.count_nonzero(shares >= settings.embedding_answer_share)), evidence.certainty)
