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


def score_rows(explanation: Explanation, baseline: Explanation | None, columns: Sequence[str]) -> list[Row]:
    """Give each candidate a bar in each column. Bars start at zero, and forward and backward share one scale."""
    candidates = explanation.candidates
    before = {candidate.name: index for index, candidate in enumerate((baseline or explanation).candidates)}

    def extent(*kinds: str) -> tuple[float, float]:
        values = [0.0, *(getattr(candidate, kind) or 0.0 for candidate in candidates for kind in kinds)]
        return min(values), max(values) - min(values) or 1.0

    def bar(kind: str, value: float | None) -> Bar:
        if value is None:
            return Bar(kind, None)
        low, span = scales[kind]
        return Bar(kind, value, 100 * (min(value, 0) - low) / span, 100 * abs(value) / span)

    scales = {kind: extent(*EMBEDDING_SCORES) if kind in EMBEDDING_SCORES else extent(kind) for kind in columns}
    scales["probability"] = 0.0, 1.0
    return [
        Row(
            candidate,
            candidate.name in explanation.answer_names,
            [bar(kind, getattr(candidate, kind)) for kind in columns],
            before[candidate.name] - index if candidate.name in before else None,
        )
        for index, candidate in enumerate(candidates)
    ]


def rank_chart(explanation: Explanation) -> RankChart:
    """Lay out a line for each candidate. A point's row is its rank among those listed, and its label that among all."""
    candidates = explanation.candidates
    stages = [stage for stage in STAGES if stage == "forward" or getattr(explanation.switches, stage)]
    gap = (CHART_RIGHT - CHART_LEFT) / max(len(stages) - 1, 1)
    xs = [CHART_RIGHT - gap * (len(stages) - 1 - index) for index in range(len(stages))]
    lines = [Line(candidate.name, candidate.name in explanation.answer_names, []) for candidate in candidates]
    for x, stage in zip(xs, stages, strict=True):
        ranks = [getattr(candidate.ranks, stage) for candidate in candidates]
        for row, index in enumerate(sorted(range(len(ranks)), key=lambda i: ranks[i] or math.inf)):
            if ranks[index]:
                lines[index].points.append((x, CHART_TOP + ROW_HEIGHT * row, ranks[index]))
    titles = [(x, "+ " * (stage != stages[0]) + stage) for x, stage in zip(xs, stages, strict=True)]
    return RankChart(titles, [line for line in lines if line.points], CHART_TOP + ROW_HEIGHT * len(lines) - 6)
