"""Whether one model is better than another on the same questions."""

from collections.abc import Sequence

from scipy.stats import binomtest


def mcnemar(right: Sequence[bool], reference: Sequence[bool]) -> float:
    """Give the two-sided p-value of the exact McNemar test. It allows for the choice of questions, but not of seed."""
    gained, lost = (sum(a > b for a, b in zip(x, y, strict=True)) for x, y in ((right, reference), (reference, right)))
    return float(binomtest(gained, gained + lost).pvalue) if gained + lost else 1.0
