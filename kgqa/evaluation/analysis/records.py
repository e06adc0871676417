"""What an analysis keeps of each question, and the causes that an error can have."""

from typing import NamedTuple

from kgqa.formats.questions import Columns

ALPHAS = tuple(tenths / 10 for tenths in range(11))
BUILT_IN_SLICES = ("form", "hops", "chain")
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
    "condition": "a condition is ignored or misread",
    "gold": "supported by the graph, but missing from gold",
    "text": "the language model prefers another choice",
    "outranked": "gold is a candidate, and is outranked",
    "unanswerable": "answered, though it has no answer",
    "no-answer": "no answer was given",
    "false-path": "it cites a path that the graph lacks",
    "not-in-graph": "the answer is not in the graph",
    "wrong-kind": "the answer is of the wrong kind",
    "topic": "the answer repeats a name in the question",
    "value": "a wrong number, yes or no, or comparison",
    "unrelated": "of the right kind, but not related to the topic",
    "choice": "another choice, or none of them",
}


class Record(NamedTuple):
    """One question, and how the model fared on it."""

    question: str  # as it was asked
    gold: tuple[str, ...]
    choices: tuple[str, ...]
    best: str | None  # the first candidate, or the first values of a query's result, whatever the status
    answered: bool
    gold_rank: int | None  # among the ranked candidates
    confidence: float | None  # another system may give none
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
    misreading: str = ""  # what went wrong, without the question's own names, so that like errors share it
    false_edge: str = ""  # the first edge that another system cites and the graph lacks
    columns: Columns = ()  # the further columns of the question's row
    slices: Columns = ()  # the title and the value of each slice that these put it in

    @property
    def misreadings(self) -> list[str]:
        """The keys of the groups of like errors that it belongs to."""
        if self.cause == "unused-words":
            return [f"could not use “{word}”" for word in self.unused_words]
        return [self.misreading] if self.misreading else []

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
