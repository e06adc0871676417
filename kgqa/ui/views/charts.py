"""The geometry of the two charts: a bar for each score, and a line for each candidate's rank through the stages."""

import math
from dataclasses import dataclass

from kgqa.answer.explanation import Candidate, Explanation

SCORES = ("forward", "backward", "graph", "score")
CHOICE_SCORES = ("text", "forward", "backward", "graph", "probability")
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
    climb: int | None  # places gained against the full model; None when that did not list it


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


def score_rows(explanation: Explanation, baseline: Explanation | None) -> list[Row]:
    """Bars start at zero. Forward and backward share one scale, so that they can be compared."""
    candidates = explanation.candidates
    before = {candidate.name: place for place, candidate in enumerate((baseline or explanation).candidates)}

    def extent(*kinds: str) -> tuple[float, float]:
        values = [0.0, *(getattr(candidate, kind) or 0.0 for candidate in candidates for kind in kinds)]
        return min(values), max(values) - min(values) or 1.0

    def bar(kind: str, value: float | None) -> Bar:
        low, span = scales[kind]
        return (
            Bar(kind, None)
            if value is None
            else Bar(kind, value, 100 * (min(value, 0) - low) / span, 100 * abs(value) / span)
        )

    kinds = CHOICE_SCORES if any(candidate.parts for candidate in candidates) else SCORES
    scales = {kind: extent(*SCORES[:2]) if kind in SCORES[:2] else extent(kind) for kind in kinds}
    scales["probability"] = 0.0, 1.0
    return [
        Row(
            candidate,
            candidate.name in explanation.answers,
            [bar(kind, getattr(candidate, kind)) for kind in kinds],
            before[candidate.name] - place if candidate.name in before else None,
        )
        for place, candidate in enumerate(candidates)
    ]


def rank_chart(explanation: Explanation) -> RankChart:
    """At each stage the listed candidates stand in their order there, labelled with their rank among all entities."""
    candidates = explanation.candidates
    stages = [stage for stage in STAGES if stage == "forward" or getattr(explanation.switches, stage)]
    gap = (CHART_RIGHT - CHART_LEFT) / max(len(stages) - 1, 1)
    xs = [CHART_RIGHT - gap * (len(stages) - 1 - place) for place in range(len(stages))]
    lines = [Line(candidate.name, candidate.name in explanation.answers, []) for candidate in candidates]
    for x, stage in zip(xs, stages, strict=True):
        ranks = [getattr(candidate.ranks, stage) for candidate in candidates]
        for row, place in enumerate(sorted(range(len(ranks)), key=lambda i: ranks[i] or math.inf)):
            if ranks[place]:
                lines[place].points.append((x, CHART_TOP + ROW_HEIGHT * row, ranks[place]))
    titles = [(x, "+ " * (stage != stages[0]) + stage) for x, stage in zip(xs, stages, strict=True)]
    return RankChart(titles, [line for line in lines if line.points], CHART_TOP + ROW_HEIGHT * len(lines) - 6)
