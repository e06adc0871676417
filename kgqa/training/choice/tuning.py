"""Choosing on dev how much each score counts."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp

from kgqa.answer.answerer import Asked
from kgqa.answer.ranking import Reals
from kgqa.choice.workspace import ChoiceWorkspace
from kgqa.formats.choices import MAX_CHOICES, clean_choices
from kgqa.formats.questions import Question
from kgqa.training.choice.adapter import as_item
from kgqa.workspace.checkpoint import Settings

LEAST = 0.01  # of a weight, so that every switch acts
_MOST = 10


def tune(workspace: ChoiceWorkspace, variant: str, dev: Sequence[Question]) -> Settings:
    """Find the weights under which the right choices are likeliest, which also calibrates the probabilities."""
    switches = workspace.switches(variant)
    scores, absent = np.zeros((len(dev), MAX_CHOICES, 4)), np.full((len(dev), MAX_CHOICES), -np.inf)
    asked = (Asked(question.text, clean_choices(question.choices)) for question in dev)
    for row, (_, weighed) in enumerate(workspace.weigh(asked, switches)):
        absent[row, : len(weighed.forward) if weighed else None] = 0
        if weighed:
            for column, values in enumerate((weighed.text, weighed.forward, weighed.backward, weighed.graph)):
                if values is not None:
                    scores[row, : len(values), column] = values
    right = scores[np.arange(len(dev)), [as_item(question)[1] for question in dev]]

    def negative_log_likelihood(weights: Reals) -> float:
        return float((logsumexp(scores @ weights + absent, axis=1) - right @ weights).mean())

    text, forward, backward, path = minimize(
        negative_log_likelihood, [1, 0.1, 0.1, 0.5], bounds=[(LEAST, _MOST)] * 4
    ).x.tolist()
    backward *= switches.backward
    return replace(
        workspace.manifest.variants[variant],
        alpha=round(20 * backward / (forward + backward)) / 20,
        text_weight=round(text, 3),
        rescored_weight=round(forward + backward, 3),
        path_weight=round(path * switches.graph, 3),
    )
