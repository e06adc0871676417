"""The records of a set of questions: their figures, filtering them, and comparing them with a baseline's."""

from collections import Counter, defaultdict, deque
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from kgqa.errors import KgqaError
from kgqa.evaluation.analysis.groups import Group, find_groups, phrase_key, wording_of
from kgqa.evaluation.analysis.notes import note_key
from kgqa.evaluation.analysis.records import ALPHAS, CAUSES, Record, Row
from kgqa.evaluation.comparison import mcnemar
from kgqa.evaluation.measure import mean, wilson

BINS = 10  # of confidence, equally wide


class Slice(NamedTuple):
    """The questions that share a form, a hop count, a chain or a value in a column of their file."""

    by: str  # "form", "hops", "chain" or the column's title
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
    """The questions that are right under only one of two settings, or for only one of two systems."""

    fixed: list[Row]
    broken: list[Row]
    questions: int  # all that were compared
    p: float  # of an exact McNemar test
    compared: tuple["Analysis", "Analysis"]  # the compared questions' records, and the baseline's
    unpaired: int  # questions that only one of the two has, and that were left out

    @property
    def titles(self) -> list[str]:
        """What the two sides are called. Beside another system, a variant is said to be kgqa's."""
        has_other = any(side.is_other_system for side in self.compared)
        return [
            f"kgqa {side.title}" if has_other and not side.is_other_system else side.title for side in self.compared
        ]

    @property
    def gain(self) -> float:
        """The accuracy less the baseline's."""
        return (len(self.fixed) - len(self.broken)) / max(self.questions, 1)


@dataclass(frozen=True, eq=False)
class Analysis:
    """A record of each question of a set, under one setting of the switches or as another system answered it."""

    records: Sequence[Record]
    title: str = ""  # the variant, and the switches that were not at its defaults; or the system's file
    source: str = ""  # where the questions came from
    linked: bool = False  # brackets and capitals were removed, so that the linker had to find the topics
    absent_gold: tuple[str, ...] = ()  # gold answers that the graph lacks
    is_other_system: bool = False  # the answers were read from a file of predictions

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
        wording: str | None = None,
        misreading: str | None = None,
        slices: Mapping[str, str] | None = None,
    ) -> Self:
        """Keep the records that pass every filter.

        Each word of `search` must occur in a record's question, gold answers or first candidate, or else in the text
        that `note_texts` has for its question. `wording` and `misreading` are values of groups, and `slices` gives a
        value by a column's title.
        """
        check_cause(cause)
        places: Sequence[int] = range(len(self))
        for word in search.casefold().split():
            noted = {question for question, text in (note_texts or {}).items() if word in text.casefold()}
            places = [i for i in places if word in self._searched[i] or (noted and self.records[i].question in noted)]
        if wording:
            phrase = phrase_key(wording)
            places = [i for i in places if phrase in self._wordings[i]]
        wanted, any_confidence = set((slices or {}).items()), (min_confidence, max_confidence) == (0, 1)
        found = [
            record
            for record in map(self.records.__getitem__, places)
            if hops in (None, record.hops)
            and form in (None, record.form)
            and chain in (None, record.chain)
            and (right is None or right == record.right)
            and (not cause or cause == record.cause)
            and (not misreading or misreading in record.misreadings)
            and (not wanted or wanted.issubset(record.slices))
            and (any_confidence if record.confidence is None else min_confidence <= record.confidence <= max_confidence)
        ]
        return replace(self, records=found)

    @cached_property
    def _searched(self) -> list[str]:
        return [f"{record.question} {record.best or ''} {' '.join(record.gold)}".casefold() for record in self]

    @cached_property
    def _wordings(self) -> list[str]:
        return [wording_of(record.question) for record in self]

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
    def answered(self) -> float | None:
        """The share of questions that were not declined."""
        return mean([record.answered for record in self])

    @cached_property
    def num_queries(self) -> int:
        """How many answers are results of queries. These have no ranking, and are right only as a whole."""
        return sum(bool(record.reading) for record in self)

    @cached_property
    def is_ranked(self) -> bool:
        """Whether any question has ranked candidates, without which hits@1 means nothing."""
        return self.is_other_system or any(record.forward is not None or record.gold_rank for record in self)

    def causes(self) -> dict[str, int]:
        """Count the errors of each cause, with the commonest first."""
        return dict(Counter(record.cause for record in self if record.cause).most_common())

    def groups(self) -> list[Group]:
        """Group the errors by a phrase that they share and by what went wrong, with the largest group first."""
        return find_groups(self.records, self._wordings)

    def slices(self) -> list[Slice]:
        """Group the questions by form, hop count, chain and each column of their file, with the worst first.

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
            for title, value in record.slices:
                groups[title, value].append(right)
        shares = ((key, len(rights), sum(rights) / len(rights)) for key, rights in groups.items())
        slices = [Slice(*key, count, share, wilson(share, count)) for key, count, share in shares]
        return sorted(slices, key=lambda part: (round(part.interval[1], 6), part.accuracy, -part.questions))

    def reliability(self) -> list[Bin]:
        """Find how often the first candidate or reading is right at each confidence. Empty bins are left out.

        So are questions that were declined for unused words, since their confidence of 0 makes no claim.
        """
        return reliability([(r.confidence, r.correct) for r in self if r.confidence is not None and not r.unused_words])

    @cached_property
    def calibration_error(self) -> float | None:
        """The expected calibration error over the bins of `reliability`, or None if a system gives no confidence."""
        bins = self.reliability()
        return calibration_error(bins) if bins or not self.is_other_system else None

    def by_alpha(self) -> dict[float, float]:
        """Hits@1 for each α, at the stage where α acts: before the graph stage, or in the sum of a choice's scores."""
        bits = np.array([record.by_alpha for record in self if record.gold and record.backward is not None], int)
        if not len(bits):
            return {}
        return {alpha: float((bits >> i & 1).sum() / self.num_answerable) for i, alpha in enumerate(ALPHAS)}

    def against(self, baseline: "Analysis", among: "Analysis | None" = None) -> Difference:
        """Compare on the questions that both analyses have, in any order. `among` is a part of this one."""
        pairs = self._pairs(baseline)
        if len(self) and not pairs:
            raise KgqaError(
                f"{self.title} and {baseline.title} have no question in common, so they cannot be compared."
            )
        unpaired = len(self) + len(baseline) - 2 * len(pairs)
        if among is not None:
            kept = set(map(id, among))
            pairs = [pair for pair in pairs if id(self.records[pair[0]]) in kept]
        changed = [Row(self.records[i], baseline.records[j]) for i, j in pairs if self._right[i] != baseline._right[j]]
        fixed = [row for row in changed if row.record.right]
        broken = [row for row in changed if not row.record.right]
        gained = [row.record.right for row in changed]
        p = mcnemar(gained, [not right for right in gained])
        now, before = (side._part([pair[k] for pair in pairs]) for k, side in enumerate((self, baseline)))
        return Difference(fixed, broken, len(pairs), p, (now, before), unpaired)

    def _pairs(self, baseline: "Analysis") -> list[tuple[int, int]]:
        """Pair the places of the same questions. Of several that are worded the same, those with one gold go first."""
        # With and without linking, a question's text differs; and a gold name may stand for another of its namesakes.
        is_relinked = self.linked != baseline.linked
        if len(self) == len(baseline) and all(
            now.question == before.question or (is_relinked and now.gold == before.gold)
            for now, before in zip(self, baseline, strict=True)
        ):
            return [(place, place) for place in range(len(self))]
        with_gold = [list(zip(side._keys, (frozenset(r.gold) for r in side), strict=True)) for side in (self, baseline)]
        return sorted(pair_up((with_gold[0], with_gold[1]), (self._keys, baseline._keys)).items())

    @cached_property
    def _keys(self) -> list[str]:
        return [note_key(record.question) for record in self]

    def _part(self, places: list[int]) -> "Analysis":
        is_whole = places == list(range(len(self)))  # it then keeps the figures that it has computed
        return self if is_whole else replace(self, records=[self.records[place] for place in places])


def pair_up(*keyings: tuple[Sequence[Hashable], Sequence[Hashable]]) -> dict[int, int]:
    """Map places in one list to places in another that have the same key, using each once.

    Each keying gives the keys of both lists. A later one pairs only what the earlier ones left.
    """
    pairs: dict[int, int] = {}
    for keys, other_keys in keyings:
        taken, free = set(pairs.values()), defaultdict[Hashable, deque[int]](deque)
        for place, key in enumerate(other_keys):
            if place not in taken:
                free[key].append(place)
        pairs |= {place: free[key].popleft() for place, key in enumerate(keys) if place not in pairs and free.get(key)}
    return pairs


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
