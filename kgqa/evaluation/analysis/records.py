"""What an analysis keeps of each question, and the causes that an error can have."""

from typing import NamedTuple

ALPHAS = tuple(tenths / 10 for tenths in range(11))
CAUSES = {
    "entity": "wrong entity linked, or none",
    "unused-words": "declined, for words that it could not use",
    "withheld": "declined, though it had the right answer",
    "no-reading": "declined: no query fits the question",
    "reading": "the result of its query is not gold",
    "relation": "wrong relation or hop count",
    "missing-edge": "the question's chain lacks an edge to gold",
    "no-path": "no path to gold in the graph",
    "top-k": "gold outside the top K",
    "overturned": "a later stage overturned a right answer",
    "condition": "gold is only part of what the chain reaches",
    "gold": "supported by the graph, but missing from gold",
    "text": "the language model prefers another choice",
    "outranked": "gold is a candidate, and is outranked",
    "unanswerable": "answered, though it has no answer",
}


class Record(NamedTuple):
    """One question, and how the model fared on it."""

    question: str  # as it was asked
    gold: tuple[str, ...]
    choices: tuple[str, ...]
    best: str | None  # the first candidate, or the first values of a query's result, whatever the status
    answered: bool
    gold_rank: int | None  # among the ranked candidates
    confidence: float
    hops: int | None  # as the question's file gives it, or else the length of `chain`
    chain: str  # the relations that the model reads in the question; among choices, those of the best path
    forward: float | None  # the first candidate's two embedding scores
    backward: float | None
    by_alpha: int  # bit i says whether the leader by BSEM's Eq. 11 at ALPHAS[i] is gold
    cause: str = ""  # a key of CAUSES; empty when the question is right
    form: str = ""  # as the model read the question: a path, a count, a superlative and so on
    reading: str = ""  # the query in plain English, where the answer is its result and so is not ranked
    result_right: bool | None = None  # that result is gold as a whole, whatever the status
    whole: bool = False  # it was answered with every gold answer and nothing else
    unused_words: tuple[str, ...] = ()

    @property
    def hit(self) -> bool:
        """Whether the first candidate is gold, even if the question was declined. Hits@1 counts these."""
        return self.gold_rank == 1

    @property
    def correct(self) -> bool:
        """Whether the answer is right, or would have been if it had not been withheld."""
        return self.gold_rank == 1 if self.result_right is None else self.result_right

    @property
    def right(self) -> bool:
        """Whether the question was answered correctly, or has no answer and got none."""
        return self.answered and self.correct if self.gold else not self.answered


class Row(NamedTuple):
    """A listed record. A fixed or broken one comes with the baseline's record of the same question."""

    record: Record
    baseline: Record | None = None
