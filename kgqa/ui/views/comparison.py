"""How an explanation differs from the baseline's explanation of the same question."""

from dataclasses import dataclass

from kgqa.answer.explanation import Explanation


@dataclass(frozen=True)
class Comparison:
    gained: tuple[str, ...]
    lost: tuple[str, ...]
    former_best: str | None  # the baseline's first candidate, if another comes first now
    former_status: str | None  # the baseline's status, if it differs
    moved: int  # how many of the listed candidates changed rank
    other_rows: bool  # the answers are the same, but the further columns of their table are not

    @property
    def differs(self) -> bool:
        return bool(self.gained or self.lost or self.former_best or self.former_status or self.other_rows)


def compare(now: Explanation, baseline: Explanation) -> Comparison:
    ranked, before = ([candidate.name for candidate in e.candidates] for e in (now, baseline))
    answers, former = set(now.answer_names), set(baseline.answer_names)
    return Comparison(
        tuple(name for name in now.answer_names if name not in former),
        tuple(name for name in baseline.answer_names if name not in answers),
        before[0] if before and ranked[:1] != before[:1] and not now.exact else None,
        baseline.status if baseline.status != now.status else None,
        sum(name != other for name, other in zip(ranked, before, strict=False)),
        answers == former and _rows(now) != _rows(baseline),
    )


def _rows(explanation: Explanation) -> set[tuple[object, ...]]:
    return set(explanation.table.rows if explanation.table else ())
