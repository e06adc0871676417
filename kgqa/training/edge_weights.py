"""Learning on dev how far to trust ComplEx and the rules for a guessed edge."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit, log_expit

from kgqa.answer.hops.deciding import EntityPrediction
from kgqa.answer.hops.ranking import Reals
from kgqa.answer.workspace import Workspace
from kgqa.formats.questions import Question
from kgqa.model.predicted_edges import RISING, guess_features

MIN_GUESSES = 200  # that dev must judge, or else the usual weights are kept
_RIDGE = 1.0
_LEAST_WEIGHT = 0.02


def fit_edge_weights(workspace: Workspace, dev: Sequence[Question]) -> tuple[float, ...]:
    """Fit the confidence of predicted edges to dev's questions of one hop, whose answers say which guesses are true."""
    graph, guesses, size = workspace.graph, workspace.model.guesses[1], len(workspace.graph.entities)
    asked = [question for question in dev if question.hops == 1 and question.answers]
    switches, gold = workspace.switches(learned=False, predicted=False, reader=False), dict[int, set[int]]()
    for question, prediction in zip(asked, workspace.predict((q.text for q in asked), switches), strict=True):
        if isinstance(prediction, EntityPrediction) and list(map(len, prediction.scored.chains)) == [1]:
            (topic,), ((step,),) = prediction.scored.linked.topics, prediction.scored.chains
            answers = {graph.ids[name] for name in question.answers if name in graph.ids}
            is_read_rightly = answers.issuperset(graph.follow(topic, (step,)).tolist()) and all(
                graph.arrives[step, kind] or graph.unplaced[kind] for kind in graph.kind_of[list(answers)]
            )
            if is_read_rightly:
                gold[step * size + topic] = answers
    rows, right = [], []
    for row, (step, start, end) in enumerate(zip(*(column.tolist() for column in guesses[:3]), strict=True)):
        for key, other in ((step * size + start, end), (graph.opposite(step) * size + end, start)):
            if key in gold:
                rows.append(row)
                right.append(other in gold[key])
                break
    if len(rows) < MIN_GUESSES:
        return ()
    features = guess_features(graph, guesses.take(np.array(rows)))
    return _fit_logistic(features, np.array(right))


def _fit_logistic(features: Reals, right: NDArray[np.bool_]) -> tuple[float, ...]:
    """Fit a logistic model with a ridge penalty, in which more evidence never lowers the chance."""

    def loss(weights: Reals) -> tuple[float, Reals]:
        logits = features @ weights
        misfit = _RIDGE * weights @ weights / 2 - log_expit(np.where(right, logits, -logits)).sum()
        return float(misfit), features.T @ (expit(logits) - right) + _RIDGE * weights

    bounds = [(_LEAST_WEIGHT if place in RISING else None, None) for place in range(features.shape[1])]
    return tuple(minimize(loss, np.zeros(len(bounds)), jac=True, method="L-BFGS-B", bounds=bounds).x.round(3).tolist())
