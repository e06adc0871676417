"""The geometry of the workbench's three plots."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from kgqa.evaluation.analysis.records import Record
from kgqa.evaluation.analysis.selection import Bin

LEFT, RIGHT, TOP, BOTTOM = 44, 288, 10, 168
_POINTS = 250  # of right answers, and as many of wrong ones


class Point(NamedTuple):
    x: float
    y: float
    kind: str
    radius: float
    title: str


class Plot(NamedTuple):
    points: list[Point]
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]


def alpha_plot(accuracies: dict[float, float]) -> Plot | None:
    points = [Point(alpha, 100 * own, "right", 3, f"α {alpha}: {own:.1%}") for alpha, own in accuracies.items()]
    return _placed(points, (0, 1), _extent((own.y for own in points), 1)) if points else None


def score_plot(records: Sequence[Record]) -> Plot | None:
    """Of the first candidates, sampled at even steps."""
    points = []
    for right in (True, False):
        scored = [r for r in records if r.right == right and r.backward is not None and r.gold]
        sample = scored[:: len(scored) // _POINTS + 1]
        points += [Point(r.forward or 0, r.backward or 0, "right" if right else "wrong", 2, "") for r in sample]
    return _placed(points, _extent((p.x for p in points), 1), _extent((p.y for p in points), 1)) if points else None


def reliability_plot(bins: Sequence[Bin]) -> Plot | None:
    most = max((own.questions for own in bins), default=1)
    points = [
        Point(sure, hits, "right", 2.5 + 6 * (count / most) ** 0.5, f"{count:,} at {sure:.0%}: {hits:.0%} right")
        for sure, hits, count in bins
    ]
    return _placed(points, (0, 1), (0, 1)) if points else None


def _extent(values: Iterable[float], least: float) -> tuple[float, float]:
    ordered = sorted(values)
    margin = max(least - (ordered[-1] - ordered[0]), 0) / 2
    return ordered[0] - margin, ordered[-1] + margin


def _placed(points: list[Point], xs: tuple[float, float], ys: tuple[float, float]) -> Plot:
    def x(value: float) -> float:
        return round(LEFT + (RIGHT - LEFT) * (value - xs[0]) / (xs[1] - xs[0]), 1)

    def y(value: float) -> float:
        return round(BOTTOM + (TOP - BOTTOM) * (value - ys[0]) / (ys[1] - ys[0]), 1)

    ticks = ([(at(v), f"{v:.1f}") for v in (low, (low + high) / 2, high)] for at, (low, high) in ((x, xs), (y, ys)))
    return Plot([point._replace(x=x(point.x), y=y(point.y)) for point in points], *ticks)
