"""Fitting each variant's confidence on dev."""

from dataclasses import replace

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from kgqa.answer.hops.calibration import answerable, signs
from kgqa.answer.hops.deciding import EntityPrediction
from kgqa.answer.hops.ranking import Reals
from kgqa.answer.workspace import Workspace
from kgqa.formats.questions import Question, spread
from kgqa.workspace.checkpoint import Calibration, write_manifest

MAX_QUESTIONS = 4_000  # of dev
_RIDGE = 0.5


def calibrate(workspace: Workspace) -> None:
    """Fit each variant's confidence with the graph stage and without it, and write the weights to the manifest."""
    dev, variants = spread(workspace.questions("dev"), MAX_QUESTIONS), {}
    for name, settings in workspace.manifest.variants.items():
        with_graph = _fit(workspace, dev, name, True) if workspace.switches(name).graph else ()
        variants[name] = replace(
            settings, calibration=with_graph, embedding_calibration=_fit(workspace, dev, name, False)
        )
    workspace.manifest = replace(workspace.manifest, variants=variants)
    write_manifest(workspace.folder, workspace.manifest)


def _fit(workspace: Workspace, dev: list[Question], variant: str, graph: bool) -> Calibration:
    """Fit the logistic model of whether the first candidate is right, with a ridge penalty."""
    switches, rows = workspace.switches(variant, graph=graph, reader=False), []
    for question, prediction in zip(dev, workspace.predict((q.text for q in dev), switches), strict=True):
        if isinstance(prediction, EntityPrediction):
            scored, right = prediction.scored, prediction.candidates[0] in question.answers
            rows.append([right, answerable(scored), *signs(scored, prediction.ranking, switches)])
    if not rows:
        return ()
    table = np.array(rows)
    is_right, gate, features = table[:, 0] > 0, table[:, 1], table[:, 2:]

    def negative_log_likelihood(weights: Reals) -> float:
        chance = gate * expit(features @ weights)
        return float(_RIDGE * weights[1:] @ weights[1:] - np.log(np.where(is_right, chance, 1 - chance) + 1e-9).sum())

    return tuple(minimize(negative_log_likelihood, np.zeros(features.shape[1]), method="L-BFGS-B").x.round(3).tolist())
