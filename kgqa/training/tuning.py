"""Choosing each variant's settings on dev."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from kgqa.answer.hops.deciding import EntityPrediction
from kgqa.answer.hops.ranking import Evidence, Ranking, rank
from kgqa.answer.switches import Switches
from kgqa.answer.workspace import Workspace
from kgqa.formats.questions import Question, f1
from kgqa.training.recipe import Recipe
from kgqa.workspace.checkpoint import Settings

# Of values that do equally well, the first is taken.
ALPHAS = (0.5, 0.3, 0.7, 0.1, 0.9, 0.4, 0.6, 0.2, 0.8)
EMBEDDING_WEIGHTS = (0.1, 0.3, 0.6, 0.9, 0.01)
ANSWER_SHARES = (0.5, 0.3, 0.15, 0.05, 0.75)
CONFIDENCES = (0.5, 0.4, 0.6, 0.3, 0.7, 0.2, 0.8, 0.1)
WITHHOLDING_COST = 2  # of withholding a right answer, where giving a wrong one costs 1
# A gain on dev is taken for noise if it is below both this share of the questions and this number of them.
NOISE_SHARE, NOISE_QUESTIONS = 0.003, 9


class Item(NamedTuple):
    """A dev question's candidates with their scores, and which of them are right."""

    evidence: Evidence
    gold: np.ndarray  # by place in the evidence
    num_gold: int


def tune(workspace: Workspace, variant: str, dev: Sequence[Question], recipe: Recipe) -> Settings:
    """Choose one setting after another, each by the metric that it affects, with the earlier choices fixed."""
    settings, switches = workspace.manifest.variants[variant], workspace.switches(variant, reader=False)

    @cache
    def scored(predicted: bool) -> list[Item]:
        return _items(workspace, replace(switches, predicted=predicted), dev)

    if not any(item.num_gold for item in scored(False)):
        return settings

    def search(name: str, values: Iterable[Any], measure: Callable[[Settings], float]) -> Settings:
        options = [(measure(option), option) for option in (replace(settings, **{name: value}) for value in values)]
        enough = max(result for result, _ in options) - min(NOISE_SHARE, NOISE_QUESTIONS / len(dev))
        return next(option for result, option in options if result >= enough)

    def mean(metric: Callable[[Item, Ranking], float], option: Settings, **changes: Any) -> float:
        chosen = replace(switches, alpha=option.alpha, **changes)
        over = (item for item in scored(option.predicted) if item.num_gold)
        return float(np.mean([metric(item, rank(item.evidence, chosen, option)) for item in over]))

    if switches.backward:
        settings = search("alpha", ALPHAS, lambda option: mean(_hit, option, graph=False))
    settings = search("embedding_answer_share", ANSWER_SHARES, lambda option: mean(_f1, option, graph=False))
    if switches.graph:
        settings = search(
            "predicted", (False, True)[: 1 + recipe.answering.try_predicted], lambda option: mean(_hit, option)
        )
        settings = search("embedding_weight", EMBEDDING_WEIGHTS, lambda option: mean(_hit, option))
        settings = search("graph_answer_share", ANSWER_SHARES, lambda option: mean(_f1, option))

    items = scored(settings.predicted)
    rankings = [rank(item.evidence, replace(switches, alpha=settings.alpha), settings) for item in items]
    right = np.array([_hit(item, ranking) for item, ranking in zip(items, rankings, strict=True)], bool)
    confidence = np.array([ranking.confidence for ranking in rankings])
    cost = np.where(right, WITHHOLDING_COST, 1)
    allowed = [max(value, min(recipe.answering.least_confidence, 1)) for value in CONFIDENCES]
    return search("min_confidence", allowed, lambda o: -np.mean(cost * ((confidence >= o.min_confidence) != right)))


def _items(workspace: Workspace, switches: Switches, dev: Sequence[Question]) -> list[Item]:
    """Predict each question once. Only its evidence is kept, which can be ranked again under other settings."""
    items, predictions = [], workspace.predict((question.text for question in dev), switches)
    for question, prediction in zip(dev, predictions, strict=True):
        if isinstance(prediction, EntityPrediction):
            evidence, gold = prediction.scored.evidence, [workspace.graph.ids.get(a, -1) for a in question.answers]
            items.append(Item(evidence, np.isin(evidence.entities, gold), len(gold)))
    return items


def _hit(item: Item, ranking: Ranking) -> float:
    return float(item.gold[ranking.order[0]])


def _f1(item: Item, ranking: Ranking) -> float:
    return f1(item.gold[ranking.order[: ranking.num_answers]].sum(), ranking.num_answers, item.num_gold)
