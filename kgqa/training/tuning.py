"""Choosing each variant's settings on dev."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from kgqa.answer.ranking import Evidence, Ranking, rank
from kgqa.answer.switches import Switches
from kgqa.answer.workspace import Workspace
from kgqa.model.checkpoint import Settings
from kgqa.training.questions import Question, f1

# Of values that do equally well, the first is taken.
ALPHAS = (0.5, 0.3, 0.7, 0.1, 0.9)
EMBEDDING_WEIGHTS = (0.1, 0.3, 0.6, 0.9)
ANSWER_SHARES = (0.5, 0.3, 0.15, 0.05, 0.75)
CONFIDENCES = (0.5, 0.4, 0.6, 0.3, 0.7, 0.2, 0.8, 0.1)
WITHHOLDING = 2  # the cost of withholding a right answer, against giving a wrong one
WORTHWHILE = 0.003  # a smaller gain on dev is noise


class Item(NamedTuple):
    evidence: Evidence
    gold: np.ndarray  # by place in the evidence
    num_gold: int


def tune(workspace: Workspace, variant: str, dev: Sequence[Question]) -> Settings:
    settings, switches = workspace.manifest.variants[variant], workspace.switches(variant, predicted=False)
    items = _items(workspace, switches, dev)
    answerable = [item for item in items if item.num_gold]
    if not answerable:
        return settings

    def search(name: str, values: Iterable[Any], measure: Callable[[Settings], float]) -> Settings:
        options = [(measure(option), option) for option in (replace(settings, **{name: value}) for value in values)]
        return next(option for result, option in options if result >= max(r for r, _ in options) - WORTHWHILE)

    def mean(metric: Callable[[Item, Ranking], float], over: list[Item], option: Settings, **changes: Any) -> float:
        chosen = replace(switches, alpha=option.alpha, **changes)
        return float(np.mean([metric(item, rank(item.evidence, chosen, option)) for item in over]))

    if switches.backward:
        settings = search("alpha", ALPHAS, lambda option: mean(_hit, answerable, option, graph=False))
    settings = search(
        "embedding_answer_share", ANSWER_SHARES, lambda option: mean(_f1, answerable, option, graph=False)
    )
    if switches.graph:
        guessing = _items(workspace, replace(switches, predicted=True), dev)
        by_switch = {False: answerable, True: [item for item in guessing if item.num_gold]}
        settings = search("predicted", (False, True), lambda option: mean(_hit, by_switch[option.predicted], option))
        items, answerable = guessing if settings.predicted else items, by_switch[settings.predicted]
        settings = search("embedding_weight", EMBEDDING_WEIGHTS, lambda option: mean(_hit, answerable, option))
        settings = search("graph_answer_share", ANSWER_SHARES, lambda option: mean(_f1, answerable, option))

    rankings = [rank(item.evidence, replace(switches, alpha=settings.alpha), settings) for item in items]
    right = np.array([_hit(item, ranking) for item, ranking in zip(items, rankings, strict=True)], bool)
    confidence = np.array([ranking.confidence for ranking in rankings])
    cost = np.where(right, WITHHOLDING, 1)
    return search("min_confidence", CONFIDENCES, lambda o: -np.mean(cost * ((confidence >= o.min_confidence) != right)))


def _items(workspace: Workspace, switches: Switches, dev: Sequence[Question]) -> list[Item]:
    items = []
    for question, (_, scored) in zip(dev, workspace.score((question.text for question in dev), switches), strict=True):
        if scored:
            gold = [workspace.graph.ids[name] for name in question.answers]
            items.append(Item(scored.evidence, np.isin(scored.evidence.entities, gold), len(gold)))
    return items


def _hit(item: Item, ranking: Ranking) -> float:
    return float(item.gold[ranking.order[0]])


def _f1(item: Item, ranking: Ranking) -> float:
    return f1(item.gold[ranking.order[: ranking.num_answers]].sum(), ranking.num_answers, item.num_gold)
