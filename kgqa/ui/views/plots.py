"""The geometry of the Errors tab's three plots."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from kgqa.evaluation.analysis.analysis import Bin
from kgqa.evaluation.analysis.records import Record

LEFT, RIGHT, TOP, BOTTOM = 44, 288, 10, 168  # the plot's area within its SVG
_MAX_POINTS = 250  # of each kind in the plot of scores


class Point(NamedTuple):
    x: float
    y: float
    kind: str  # "right" is drawn as a dot, and "wrong" as a cross
    radius: float
    title: str


class Plot(NamedTuple):
    points: list[Point]
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]


def alpha_plot(accuracies: dict[float, float]) -> Plot | None:
    """Plot hits@1 against α."""
    points = [Point(alpha, 100 * hits, "right", 3, f"α {alpha}: {hits:.1%}") for alpha, hits in accuracies.items()]
    return _scale(points, (0, 1), _extent(point.y for point in points)) if points else None


def score_plot(records: Sequence[Record]) -> Plot | None:
    """Plot the first candidates' forward against their backward scores."""
    points = score_points(records)
    return _scale(points, _extent(p.x for p in points), _extent(p.y for p in points)) if points else None


def score_points(records: Sequence[Record]) -> list[Point]:
    """Sample the first candidates' forward and backward scores at even steps."""
    points = []
    for hit in (True, False):
        scored = [r for r in records if r.hit == hit and r.backward is not None and r.gold]
        sample = scored[:: len(scored) // _MAX_POINTS + 1]
        points += [Point(r.forward or 0, r.backward or 0, "right" if hit else "wrong", 2, "") for r in sample]
    return points


def reliability_plot(bins: Sequence[Bin]) -> Plot | None:
    """Plot accuracy against confidence. A point's area grows with the number of its questions."""
    most = max((count for _, _, count in bins), default=1)
    points = [
        Point(sure, hits, "right", 2.5 + 6 * (count / most) ** 0.5, f"{count:,} at {sure:.0%}: {hits:.0%} gold first")
        for sure, hits, count in bins
    ]
    return _scale(points, (0, 1), (0, 1)) if points else None


def _extent(values: Iterable[float]) -> tuple[float, float]:
    """Find the range of an axis, which is at least 1 wide."""
    ordered = sorted(values)
    margin = max(1 - (ordered[-1] - ordered[0]), 0) / 2
    return ordered[0] - margin, ordered[-1] + margin


def _scale(points: list[Point], xs: tuple[float, float], ys: tuple[float, float]) -> Plot:
    """Turn data into SVG coordinates, with three ticks on each axis."""

    def x(value: float) -> float:
        return round(LEFT + (RIGHT - LEFT) * (value - xs[0]) / (xs[1] - xs[0]), 1)

    def y(value: float) -> float:
        return round(BOTTOM + (TOP - BOTTOM) * (value - ys[0]) / (ys[1] - ys[0]), 1)

    ticks = ([(at(v), f"{v:.1f}") for v in (low, (low + high) / 2, high)] for at, (low, high) in ((x, xs), (y, ys)))
    return Plot([point._replace(x=x(point.x), y=y(point.y)) for point in points], *ticks)
