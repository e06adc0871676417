"""The records of a set of questions: their figures, filtering them, and comparing them with a baseline's."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from kgqa.errors import KgqaError
from kgqa.evaluation.analysis.records import ALPHAS, CAUSES, Record, Row
from kgqa.evaluation.comparison import mcnemar
from kgqa.evaluation.measure import mean, wilson

BINS = 10  # of confidence, equally wide


class Slice(NamedTuple):
    """The questions that share a form, a hop count or a chain."""

    by: str  # "form", "hops" or "chain"
    value: str | int
    questions: int
    accuracy: float
    interval: tuple[float, float]


class Bin(NamedTuple):
    """The questions in one tenth of the range of confidence."""

    confidence: float  # their mean
    accuracy: float
    questions: int


class Difference(NamedTuple):
    """The questions that are right under only one of two settings."""

    fixed: list[Row]
    broken: list[Row]
    questions: int  # all that were compared
    p: float  # of an exact McNemar test

    @property
    def gain(self) -> float:
        """The accuracy less the baseline's."""
        return (len(self.fixed) - len(self.broken)) / max(self.questions, 1)


@dataclass(frozen=True, eq=False)
class Analysis:
    """A record of each question of a set, under one setting of the switches."""

    records: Sequence[Record]
    title: str = ""  # the variant, and the switches that were not at its defaults
    source: str = ""  # where the questions came from
    linked: bool = False  # brackets and capitals were removed, so that the linker had to find the topics
    absent_gold: tuple[str, ...] = ()  # gold answers that the graph lacks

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
        form: str | None = None,
        note_texts: Mapping[str, str] | None = None,
    ) -> Self:
        """Keep the records that pass every filter.

        Each word of `search` must occur in a record's question, gold answers or first candidate, or else in the text
        that `note_texts` has for its question.
        """
        check_cause(cause)
        places: Sequence[int] = range(len(self))
        for word in search.casefold().split():
            noted = {question for question, text in (note_texts or {}).items() if word in text.casefold()}
            places = [i for i in places if word in self._searched[i] or (noted and self.records[i].question in noted)]
        found = [
            record
            for record in map(self.records.__getitem__, places)
            if hops in (None, record.hops)
            and form in (None, record.form)
            and chain in (None, record.chain)
            and (right is None or right == record.right)
            and (not cause or cause == record.cause)
            and min_confidence <= record.confidence <= max_confidence
        ]
        return replace(self, records=found)

    @cached_property
    def _searched(self) -> list[str]:
        return [f"{record.question} {record.best or ''} {' '.join(record.gold)}".casefold() for record in self]

    @cached_property
    def _right(self) -> list[bool]:
        return [record.right for record in self]

    @cached_property
    def accuracy(self) -> float | None:
        """The share of questions that are right. A declined question is right only if it has no answer."""
        return sum(self._right) / len(self) if self.records else None

    @property
    def interval(self) -> tuple[float, float] | None:
        """The 95% interval of `accuracy`."""
        return None if self.accuracy is None else wilson(self.accuracy, len(self))

    @cached_property
    def num_answerable(self) -> int:
        return sum(bool(record.gold) for record in self)

    @cached_property
    def hits(self) -> float | None:
        """Hits@1 as `kgqa eval` gives it: how often gold is the first candidate, even of a declined question."""
        return mean([record.hit for record in self if record.gold])

    @cached_property
    def whole_answers(self) -> float | None:
        """The share of answerable questions that were answered with every gold answer and nothing else."""
        return mean([record.whole for record in self if record.gold])

    @cached_property
    def num_queries(self) -> int:
        """How many answers are results of queries. These have no ranking, and are right only as a whole."""
        return sum(bool(record.reading) for record in self)

    @cached_property
    def is_ranked(self) -> bool:
        """Whether any question has ranked candidates, without which hits@1 means nothing."""
        return any(record.forward is not None or record.gold_rank for record in self)

    def causes(self) -> dict[str, int]:
        """Count the errors of each cause, with the commonest first."""
        return dict(Counter(record.cause for record in self if record.cause).most_common())

    def slices(self) -> list[Slice]:
        """Group the questions by form, by hop count and by chain, with the worst first.

        Slices are sorted by the top of their interval, so that one with a few questions, all missed, does not lead.
        """
        groups: dict[tuple[str, str | int], list[bool]] = defaultdict(list)
        for record, right in zip(self, self._right, strict=True):
            if record.form:
                groups["form", record.form].append(right)
            if record.hops:
                groups["hops", record.hops].append(right)
            if record.chain:
                groups["chain", record.chain].append(right)
        shares = ((key, len(rights), sum(rights) / len(rights)) for key, rights in groups.items())
        slices = [Slice(*key, count, share, wilson(share, count)) for key, count, share in shares]
        return sorted(slices, key=lambda part: (round(part.interval[1], 6), part.accuracy, -part.questions))

    def reliability(self) -> list[Bin]:
        """Find how often the first candidate or reading is right at each confidence. Empty bins are left out.

        So are questions that were declined for unused words, since their confidence of 0 makes no claim.
        """
        return reliability([(record.confidence, record.correct) for record in self if not record.unused_words])

    @cached_property
    def calibration_error(self) -> float:
        """The expected calibration error over the bins of `reliability`."""
        return calibration_error(self.reliability())

    def by_alpha(self) -> dict[float, float]:
        """Hits@1 for each α, at the stage where α acts: before the graph stage, or in the sum of a choice's scores."""
        bits = np.array([record.by_alpha for record in self if record.gold and record.backward is not None], int)
        if not len(bits):
            return {}
        return {alpha: float((bits >> i & 1).sum() / self.num_answerable) for i, alpha in enumerate(ALPHAS)}

    def against(self, baseline: "Analysis", among: "Analysis | None" = None) -> Difference:
        """Compare with another analysis of the same questions. `among` is a part of this one, from `where`."""
        # With and without linking, a question's text differs; and a gold name may stand for another of its namesakes.
        same = len(self) == len(baseline) and all(
            now.question == before.question or now.gold == before.gold
            for now, before in zip(self, baseline, strict=True)
        )
        if not same:
            raise KgqaError("Only analyses of the same questions can be compared.")
        places = np.flatnonzero(np.not_equal(self._right, baseline._right)).tolist()
        changed = [Row(self.records[place], baseline.records[place]) for place in places]
        if among is not None:
            kept = set(map(id, among))
            changed = [row for row in changed if id(row.record) in kept]
        fixed = [row for row in changed if row.record.right]
        broken = [row for row in changed if not row.record.right]
        gained = [row.record.right for row in changed]
        p = mcnemar(gained, [not right for right in gained])
        return Difference(fixed, broken, len(self if among is None else among), p)


def reliability(claims: Sequence[tuple[float, bool]]) -> list[Bin]:
    """Sort pairs of a confidence and whether it came true into bins."""
    confidences, hits = np.array(claims, float).reshape(-1, 2).T
    bins = np.minimum(confidences * BINS, BINS - 1).astype(int)
    members = (bins == number for number in np.unique(bins))
    return [Bin(float(confidences[rows].mean()), float(hits[rows].mean()), int(rows.sum())) for rows in members]


def calibration_error(bins: Sequence[Bin]) -> float:
    """Give the mean distance between a bin's confidence and its accuracy, weighted by its questions."""
    gaps = (abs(confidence - accuracy) * questions for confidence, accuracy, questions in bins)
    return sum(gaps) / max(sum(questions for _, _, questions in bins), 1)


def check_cause(cause: str | None) -> None:
    if cause and cause not in CAUSES:
        raise KgqaError(f"There is no cause '{cause}'. There is: {', '.join(CAUSES)}.")
