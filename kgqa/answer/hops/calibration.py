"""Confidence: the chance that the first candidate is right, by a logistic model fitted on dev."""

import math

import numpy as np
from scipy.special import expit

from kgqa.answer.hops.ranking import Ranking, embedding_scores
from kgqa.answer.hops.scoring import Scored
from kgqa.answer.switches import Switches
from kgqa.workspace.checkpoint import Settings


def signs(scored: Scored, ranking: Ranking, switches: Switches) -> list[float]:
    """List the logistic model's features.

    They are a constant, how clear the question is, the first candidate's support and its share of the embedding
    scores, and the number of answers.
    """
    evidence, best = scored.evidence, ranking.order[0]
    embedding = embedding_scores(evidence, switches)
    shares = np.exp(embedding - embedding.max())
    return [
        1.0,
        math.log(evidence.certainty + 0.01),
        math.log(1.01 - evidence.certainty),
        evidence.support.item(best),
        math.log(1.01 - evidence.support.item(best)),
        math.log(shares.item(best) / shares.sum() + 0.001),
        math.log(max(ranking.num_answers, 1)),
    ]


def answerable(scored: Scored) -> float:
    """Return the chance that the graph can answer. It is kept out of the fit, as benchmarks lack counterexamples.

    The network's own judgement is too doubtful once every word is accounted for, so its square root is taken then.
    """
    judged = min(output.answerable for output in scored.outputs)
    return math.sqrt(judged) if scored.coverage.complete else judged


def confidence(scored: Scored, ranking: Ranking, switches: Switches, settings: Settings) -> float:
    """Estimate the chance that the first candidate is right. Without a calibration, it is the ranking's own."""
    weights = settings.calibration if switches.graph else settings.embedding_calibration
    if not weights:
        return ranking.confidence
    return answerable(scored) * float(expit(np.dot(weights, signs(scored, ranking, switches))))
