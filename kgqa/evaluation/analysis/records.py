"""What an analysis keeps of each question."""

from typing import NamedTuple

ALPHAS = tuple(step / 10 for step in range(11))
CAUSES = {
    "entity": "wrong entity linked, or none",
    "relation": "wrong relation or hop count",
    "no-path": "no path to gold in the graph",
    "top-k": "gold outside the top K",
    "overturned": "a later stage overturned a right answer",
    "gold": "supported by the graph, but missing from gold",
    "text": "the language model prefers another choice",
    "outranked": "gold is a candidate, and is outranked",
    "unanswerable": "answered, though it has no answer",
}


class Record(NamedTuple):
    question: str  # as it was asked
    gold: tuple[str, ...]
    choices: tuple[str, ...]
    best: str | None  # the first candidate, whatever the status
    answered: bool
    gold_rank: int | None
    confidence: float
    hops: int | None  # as the question's file gives it, or else the length of `chain`
    chain: str  # the relations that the model reads in the question; among choices, those of the best path
    forward: float | None  # of the first candidate,
    backward: float | None
    by_alpha: int  # bit i: whether the leader by Eq. 11 at ALPHAS[i] is gold; among choices, the final one
    cause: str = ""  # a key of CAUSES; empty when it is right

    @property
    def right(self) -> bool:
        """The first candidate is gold; or the question has no answer, and got none."""
        return self.gold_rank == 1 if self.gold else not self.answered
