"""Stage 6: from the three scores to one ranking, a set of answers and a confidence."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kgqa.answer.hops.walk import Walk
from kgqa.answer.switches import Switches
from kgqa.graph.edges import Floats, Ints, firsts
from kgqa.workspace.checkpoint import Settings

Reals = NDArray[np.float64]
FULL_SUPPORT = 0.999  # allows for rounding
MOST_FROM_GUESSES = 0.99


@dataclass(frozen=True)
class Evidence:
    """The candidates, which are the forward top K and all that the graph stage reached, with their scores."""

    entities: Ints
    shortlisted: NDArray[np.bool_]  # in the forward top K
    forward: Floats
    backward: Floats | None
    graph: Reals  # with several topics, the least of their sums
    support: Reals  # from 0 to 1: how sure the paths make it
    precedence: Ints  # decides between equal scores; lower comes first
    certainty: float  # that the question was understood

    @property
    def forward_leader(self) -> int:
        """The index of the candidate with the best forward score. A topic never counts, even if a path reached it."""
        return int(np.where(self.shortlisted, self.forward, -np.inf).argmax())

    def only_shortlisted(self) -> "Evidence":
        arrays: dict[str, Any] = {
            name: array[self.shortlisted] for name, array in vars(self).items() if isinstance(array, np.ndarray)
        }
        return replace(self, **arrays)


class Ranking(NamedTuple):
    order: Ints  # places in the evidence, best first
    scores: Reals  # by place in the evidence
    num_answers: int
    confidence: float  # before calibration


def gather(
    forward: Floats,
    backward: tuple[Floats, Floats] | None,
    walks: Sequence[tuple[Walk, float]],
    prominence: Reals,
    certainty: float,
    shortlist: Ints,
) -> Evidence:
    """Collect the candidates' scores.

    `backward` is the entity table and the vector that scores it. Each walk comes with its likeliest chain's weight.
    """
    reached = walks[0][0].entities if walks else shortlist[:0]
    for walk, _ in walks[1:]:
        reached = np.intersect1d(reached, walk.entities)
    entities = np.sort(np.concatenate([shortlist, reached]))
    entities = entities[firsts(entities)]
    shortlisted = np.zeros(len(entities), bool)
    shortlisted[entities.searchsorted(shortlist)] = True
    graph, paths, heaviest, order = np.zeros((4, len(entities)))
    if walks:
        places = entities.searchsorted(reached)
        rows = [(walk, unit, walk.entities.searchsorted(reached)) for walk, unit in walks]
        graph[places] = reduce(np.minimum, [walk.scores[row] for walk, _, row in rows])
        paths[places] = reduce(np.minimum, [walk.scores[row] / unit for walk, unit, row in rows])
        heaviest[places] = reduce(np.minimum, [walk.heaviest[row] / unit for walk, unit, row in rows])
        order[places] = reduce(np.add, [walk.order[row] for walk, _, row in rows])
    precedence = np.lexsort((-prominence[entities], order.round(), -paths.round())).argsort()
    # Both are counted in stated paths along the likeliest chain. However many, guesses add up to less than one fact.
    support = np.minimum(1 - (1 - heaviest) * np.exp(heaviest - paths), MOST_FROM_GUESSES)
    support[heaviest >= FULL_SUPPORT] = 1
    on_way_back = None if backward is None else np.einsum("ij,j->i", backward[0][entities], backward[1])
    return Evidence(entities, shortlisted, forward[entities], on_way_back, graph, support, precedence, certainty)


def rescore(forward: NDArray[Any], backward: NDArray[Any], alpha: float | Reals) -> NDArray[Any]:
    """Mix the forward and backward scores (BSEM Eq. 11)."""
    return (1 - alpha) * forward + alpha * backward


def embedding_scores(evidence: Evidence, switches: Switches) -> Reals:
    """Score each candidate by Eq. 11 if it is in the forward top K, and as minus infinity if not."""
    return np.where(evidence.shortlisted, _rescored(evidence, switches).astype(float), -np.inf)


def _rescored(evidence: Evidence, switches: Switches) -> Floats:
    if switches.backward and evidence.backward is not None:
        return rescore(evidence.forward, evidence.backward, switches.alpha)
    return evidence.forward


def rank(evidence: Evidence, switches: Switches, settings: Settings) -> Ranking:
    """Order the candidates, and count how many of them are answers.

    With the graph stage, score = g + λ (1 − g) e, so that the embedding counts only where paths fall short.
    g is the support; e is the exponential of the embedding score, as a share of the best candidate's.
    """
    scores = embedding_scores(evidence, switches)
    shares = np.exp(scores - scores.max())
    if switches.graph:
        support = evidence.support
        scores = support + settings.embedding_weight * (1 - support) * shares
        keys = [evidence.precedence, -scores]
        if settings.tie_weight:
            keys.insert(1, -np.log(evidence.graph + 1e-30) - settings.tie_weight * _rescored(evidence, switches))
        order = np.lexsort(keys)
        num_answers = np.count_nonzero(scores >= settings.graph_answer_share * scores[order[0]])
        return Ranking(order, scores, int(num_answers), evidence.certainty * float(support[order[0]]))
    order = np.lexsort((evidence.precedence, -scores))
    return Ranking(order, scores, int(np.count_nonzero(shares >= settings.embedding_answer_share)), evidence.certainty)
