"""Choosing on dev how much each score counts."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp

from kgqa.answer.hops.ranking import Reals
from kgqa.answer.prediction import QuestionInput
from kgqa.choice.prediction import ChoicePrediction
from kgqa.choice.workspace import ChoiceWorkspace
from kgqa.formats.choices import MAX_CHOICES, clean_choices
from kgqa.formats.questions import Question
from kgqa.training.choice.adapter import as_item
from kgqa.workspace.checkpoint import Settings

_WEIGHT_BOUNDS = (0.01, 10)  # no weight is 0, so that every switch has an effect


def tune(workspace: ChoiceWorkspace, variant: str, dev: Sequence[Question]) -> Settings:
    """Find the weights under which the right choices are likeliest, which also calibrates the probabilities."""
    switches = workspace.switches(variant)
    scores, absent = np.zeros((len(dev), MAX_CHOICES, 4)), np.full((len(dev), MAX_CHOICES), -np.inf)
    asked = (QuestionInput(question.text, clean_choices(question.choices)) for question in dev)
    for row, prediction in enumerate(workspace.predict(asked, switches)):
        scored = prediction.scored if isinstance(prediction, ChoicePrediction) else None
        absent[row, : len(scored.forward) if scored else None] = 0
        if scored:
            for column, values in enumerate((scored.text, scored.forward, scored.backward, scored.graph)):
                if values is not None:
                    scores[row, : len(values), column] = values
    right = scores[np.arange(len(dev)), [as_item(question)[1] for question in dev]]

    def negative_log_likelihood(weights: Reals) -> float:
        return float((logsumexp(scores @ weights + absent, axis=1) - right @ weights).mean())

    text, forward, backward, path = minimize(
        negative_log_likelihood, [1, 0.1, 0.1, 0.5], bounds=[_WEIGHT_BOUNDS] * 4
    ).x.tolist()
    backward *= switches.backward
    return replace(
        workspace.manifest.variants[variant],
        alpha=round(20 * backward / (forward + backward)) / 20,
        text_weight=round(text, 3),
        rescored_weight=round(forward + backward, 3),
        path_weight=round(path * switches.graph, 3),
    )
