"""Turning the further columns of a user's file into slices."""

import math
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Sequence

from kgqa.evaluation.analysis.records import BUILT_IN_SLICES, Record
from kgqa.formats.questions import Columns

_FEW_NUMBERS, _FEW_TEXTS = 10, 20  # distinct values, up to which each is a slice
_MAX_SLICES = 200  # of one column: its commonest values
_QUANTILES = 4


def with_columns(records: Sequence[Record], columns: Sequence[Columns]) -> list[Record]:
    """Give each record its row's columns, and the slices that it is in by them."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for row in columns:
        for title, value in row:
            counts[title][value] += 1
    if not counts:
        return list(records)
    slices = {
        (title, value): (f"given {title}" if title in BUILT_IN_SLICES else title, label)
        for title, values in counts.items()
        for value, label in _labels(values).items()
    }
    return [
        record._replace(columns=row, slices=tuple(dict.fromkeys(slices[pair] for pair in row if pair in slices)))
        for record, row in zip(records, columns, strict=True)
    ]


def _labels(counts: Counter[str]) -> dict[str, str]:
    """Name the slice of each value. Many numbers are cut into quarters. Of many texts, ids and remarks get none."""
    numbers = {value: number for value in counts if (number := _number(value)) is not None}
    if len(numbers) > _FEW_NUMBERS and len(counts) - len(numbers) <= 1:  # the one other may be "n/a"
        return {value: value for value in counts} | _ranges(numbers, counts)
    least = 1 if len(counts) <= _FEW_TEXTS else 2
    return {value: value for value, count in counts.most_common(_MAX_SLICES) if count >= least}


def _ranges(numbers: dict[str, float], counts: Counter[str]) -> dict[str, str]:
    ordered = sorted(numbers[value] for value in counts.elements() if value in numbers)
    tops = sorted({ordered[len(ordered) * part // _QUANTILES - 1] for part in range(1, _QUANTILES + 1)})
    members: dict[int, list[str]] = defaultdict(list)
    for value in sorted(numbers, key=numbers.__getitem__):
        members[bisect_left(tops, numbers[value])].append(value)
    labels: dict[str, str] = {}
    for values in members.values():
        ends = dict.fromkeys(f"{numbers[value]:.6g}" if len(value) > 12 else value for value in (values[0], values[-1]))
        labels |= dict.fromkeys(values, " to ".join(ends))
    return labels


def _number(text: str) -> float | None:
    try:
        return number if math.isfinite(number := float(text)) else None
    except ValueError:
        return None
