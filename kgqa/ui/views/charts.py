"""The geometry of the two charts: a bar for each score, and a line for each candidate's rank through the stages."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from kgqa.answer.explanation import Candidate, Explanation

EMBEDDING_SCORES = ("forward", "backward")
STAGES = ("text", "forward", "backward", "graph")
CHART_LEFT, CHART_RIGHT, CHART_TOP, ROW_HEIGHT = 48, 232, 28, 17


@dataclass(frozen=True)
class Bar:
    kind: str
    value: float | None
    left: float = 0.0  # per cent of the cell
    width: float = 0.0


@dataclass(frozen=True)
class Row:
    candidate: Candidate
    is_answer: bool
    bars: list[Bar]
    climb: int | None  # places gained against the baseline; None if the baseline does not list it


@dataclass(frozen=True)
class Line:
    name: str
    is_answer: bool
    points: list[tuple[float, float, int]]  # x, y, rank


@dataclass(frozen=True)
class RankChart:
    stages: list[tuple[float, str]]
    lines: list[Line]
    height: int


def bars(kind: str, values: Sequence[float | None], also_on_scale: Sequence[float | None] = ()) -> list[Bar]:
    """Lay out a bar from zero to each value, on a scale that just holds them all."""
    ends = [value or 0.0 for value in (0.0, *values, *also_on_scale)]
    low, span = min(ends), max(ends) - min(ends) or 1.0
    return [Bar(kind, value, 100 * (min(value or 0, 0) - low) / span, 100 * abs(value or 0) / span) for value in values]


def score_rows(explanation: Explanation, baseline: Explanation | None, columns: Sequence[str]) -> list[Row]:
    """Give each candidate a bar in each column. Forward and backward share a scale, so that they can be compared."""
    candidates = explanation.candidates
    before = {candidate.name: index for index, candidate in enumerate((baseline or explanation).candidates)}

    def values(kind: str) -> list[float | None]:
        return [getattr(candidate, kind) for candidate in candidates]

    shared = [value for kind in EMBEDDING_SCORES for value in values(kind)]
    scales = dict.fromkeys(EMBEDDING_SCORES, shared) | {"probability": [1.0]}
    by_column = [bars(kind, values(kind), scales.get(kind, ())) for kind in columns]
    return [
        Row(
            candidate,
            candidate.name in explanation.answer_names,
            [column[index] for column in by_column],
            before[candidate.name] - index if candidate.name in before else None,
        )
        for index, candidate in enumerate(candidates)
    ]


def stage_orders(explanation: Explanation) -> dict[str, list[tuple[int, int | None]]]:
    """For each stage that is on, list the candidates' indexes with their ranks: the best first, the unranked last."""
    orders = {}
    for stage in STAGES:
        if stage == "forward" or getattr(explanation.switches, stage):
            ranks = [getattr(candidate.ranks, stage) for candidate in explanation.candidates]
            orders[stage] = sorted(enumerate(ranks), key=lambda pair: pair[1] or math.inf)
    return orders


def rank_chart(explanation: Explanation) -> RankChart:
    """Lay out a line for each candidate. A point's row is its rank among those listed, and its label that among all."""
    candidates = explanation.candidates
    orders = stage_orders(explanation)
    stages = list(orders)
    gap = (CHART_RIGHT - CHART_LEFT) / max(len(stages) - 1, 1)
    xs = [CHART_RIGHT - gap * (len(stages) - 1 - index) for index in range(len(stages))]
    lines = [Line(candidate.name, candidate.name in explanation.answer_names, []) for candidate in candidates]
    for x, stage in zip(xs, stages, strict=True):
        for row, (index, rank) in enumerate(orders[stage]):
            if rank:
                lines[index].points.append((x, CHART_TOP + ROW_HEIGHT * row, rank))
    titles = [(x, "+ " * (stage != stages[0]) + stage) for x, stage in zip(xs, stages, strict=True)]
    return RankChart(titles, [line for line in lines if line.points], CHART_TOP + ROW_HEIGHT * len(lines) - 6)
