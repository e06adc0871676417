"""Filtering an analysis, and the figures of what is left."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from kgqa.errors import KgqaError
from kgqa.evaluation.analysis.records import ALPHAS, CAUSES, Record
from kgqa.evaluation.comparison import mcnemar
from kgqa.evaluation.measure import wilson

BINS = 10  # of confidence, equally wide


class Slice(NamedTuple):
    by: str  # "hops" or "chain"
    value: str | int
    questions: int
    accuracy: float
    interval: tuple[float, float]


class Bin(NamedTuple):
    confidence: float  # their mean
    accuracy: float
    questions: int


@dataclass(frozen=True, eq=False)
class Analysis:
    records: Sequence[Record]
    title: str = ""  # the variant, and the switches that were not at its defaults
    source: str = ""  # of the questions

    def __len__(self) -> int:
        return len(self.records)

    def __iter__(self) -> Iterator[Record]:
        return iter(self.records)

    def where(
        self,
        search: str = "",
        hops: int | None = None,
        chain: str | None = None,
        right: bool | None = None,
        cause: str | None = None,
        min_confidence: float = 0.0,
        max_confidence: float = 1.0,
    ) -> Self:
        """`search` finds the records that have all its words in their question, gold answers or first candidate."""
        _check(cause)
        places: Sequence[int] = range(len(self))
        for word in search.casefold().split():
            places = [place for place in places if word in self._texts[place]]
        found = [
            record
            for record in map(self.records.__getitem__, places)
            if hops in (None, record.hops)
            and chain in (None, record.chain)
            and (right is None or right == record.right)
            and (not cause or cause == record.cause)
            and min_confidence <= record.confidence <= max_confidence
        ]
        return replace(self, records=found)

    @cached_property
    def _texts(self) -> list[str]:
        return [f"{own.question} {own.best or ''} {' '.join(own.gold)}".casefold() for own in self]

    @cached_property
    def accuracy(self) -> float | None:
        return sum(record.right for record in self) / len(self) if self.records else None

    @property
    def interval(self) -> tuple[float, float] | None:
        return None if (accuracy := self.accuracy) is None else wilson(accuracy, len(self))

    def causes(self) -> dict[str, int]:
        """The commonest first."""
        return dict(Counter(record.cause for record in self if record.cause).most_common())

    def slices(self) -> list[Slice]:
        """By hop count and by chain. The worst come first: by the top of their interval, lest a few misses lead."""
        groups: dict[tuple[str, str | int], list[bool]] = defaultdict(list)
        for record in self:
            if record.hops:
                groups["hops", record.hops].append(record.right)
            if record.chain:
                groups["chain", record.chain].append(record.right)
        shares = ((key, len(own), sum(own) / len(own)) for key, own in groups.items())
        found = [Slice(*key, count, share, wilson(share, count)) for key, count, share in shares]
        return sorted(found, key=lambda own: (round(own.interval[1], 6), own.accuracy, -own.questions))

    def reliability(self) -> list[Bin]:
        """How often the first candidate is gold, by confidence. Empty bins are left out."""
        sure, hit = np.array([own.confidence for own in self]), np.array([own.gold_rank == 1 for own in self])
        place = np.minimum(sure * BINS, BINS - 1).astype(int)
        members = (place == own for own in np.unique(place))
        return [Bin(float(sure[own].mean()), float(hit[own].mean()), int(own.sum())) for own in members]

    @property
    def calibration_error(self) -> float:
        return expected_error(self.reliability())

    def by_alpha(self) -> dict[float, float]:
        """Accuracy where α acts: before the graph stage, or in the end where the scores are added up."""
        bits = np.array([record.by_alpha for record in self if record.gold and record.backward is not None], int)
        total = sum(1 for record in self if record.gold)
        return {alpha: float((bits >> i & 1).sum() / total) for i, alpha in enumerate(ALPHAS)} if len(bits) else {}

    def listing(
        self, show: str, cause: str | None, difference: "Difference | None"
    ) -> list[tuple[Record, Record | None]]:
        """The wrong, right, fixed or broken records, or else all; a fixed or broken one with its baseline's."""
        _check(cause)
        pairs: list[tuple[Record, Record | None]]
        if show in ("fixed", "broken"):
            pairs = getattr(difference, show) if difference else []
        else:
            pairs = [(record, None) for record in self.where(right={"right": True, "wrong": False}.get(show))]
        return [(now, before) for now, before in pairs if not cause or cause in (now.cause, before and before.cause)]

    def against(self, baseline: "Analysis", among: "Analysis | None" = None) -> "Difference":
        """Both must be of the same questions. `among` is a part of this one, from `where`."""
        if [record.gold for record in self] != [record.gold for record in baseline]:
            raise KgqaError("Only analyses of the same questions can be compared.")
        kept = set(map(id, self if among is None else among))
        pairs = [(now, before) for now, before in zip(self, baseline, strict=True) if id(now) in kept]
        changed = [(now, before) for now, before in pairs if now.right != before.right]
        p = mcnemar([now.right for now, _ in changed], [before.right for _, before in changed])
        return Difference([p for p in changed if p[0].right], [p for p in changed if not p[0].right], len(pairs), p)


class Difference(NamedTuple):
    """Pairs of a record and its baseline's."""

    fixed: list[tuple[Record, Record]]
    broken: list[tuple[Record, Record]]
    questions: int
    p: float  # of an exact McNemar test

    @property
    def gain(self) -> float:
        return (len(self.fixed) - len(self.broken)) / max(self.questions, 1)


def _check(cause: str | None) -> None:
    if cause and cause not in CAUSES:
        raise KgqaError(f"There is no cause '{cause}'. There is: {', '.join(CAUSES)}.")


def expected_error(bins: Sequence[Bin]) -> float:
    """The mean distance between confidence and accuracy, weighted by questions."""
    return sum(abs(own.confidence - own.accuracy) * own.questions for own in bins) / max(
        sum(b.questions for b in bins), 1
    )
