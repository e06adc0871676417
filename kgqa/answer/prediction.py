"""What `Answerer.predict` takes and gives. A Prediction is the whole decision, without the cost of explaining it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from kgqa.answer.explanation import Leaders, Status
from kgqa.answer.options import MAX_QUESTION, normalised_length
from kgqa.answer.switches import Switches
from kgqa.formats.choices import Choices, choice_key
from kgqa.text.words import split
from kgqa.unicode import tidy


class QuestionInput(NamedTuple):
    """One question, with the options that may differ between the questions of a batch."""

    question: str
    choices: Choices = Choices()
    omitted: tuple[str, ...] = ()  # words to leave out, in lower case
    way_back: bool = True  # whether candidates get their `topic_rank`, which scores every entity again for each


@dataclass(frozen=True, eq=False)
class Prediction:
    """The decision on one question. Its fields have the same values as those of its Explanation.

    A question that has no candidates gets this class itself. The subclasses also hold the scores behind the decision.
    """

    asked: QuestionInput
    switches: Switches
    status: Status
    message: str = ""
    confidence: float = 0.0
    candidates: Sequence[str] = ()  # the names of all of them, best first
    answers: tuple[str, ...] = ()
    leaders: Leaders | None = None
    unused_words: tuple[str, ...] = ()

    @property
    def form(self) -> str:
        """Which of `FORMS` the question was read as. It is empty if it was not read as a query."""
        return ""

    def as_candidates(self, names: Iterable[str]) -> set[str]:
        """Spell names as `candidates` does, so that they can be compared. Choices match in any case and spacing."""
        spelling = {choice_key(name): name for name in self.candidates}
        return {spelling.get(choice_key(name), choice_key(name)) for name in names}

    @property
    def first_scores(self) -> tuple[float | None, float | None]:
        """The first candidate's forward and backward scores."""
        return None, None

    def leaders_by_alpha(self, alphas: Sequence[float]) -> list[str]:
        """Name the candidate that the embedding scores favour at each α. It is empty without a backward score."""
        return []


def unreadable(question: str) -> str:
    """Say why a question is too long or has no word. The result is empty if it can be read."""
    if (length := normalised_length(question)) > MAX_QUESTION:
        return f"The question has {length:,} characters, and the limit is {MAX_QUESTION:,}."
    if not split(tidy(question).replace("[", "")):
        return "The question has no words." if tidy(question) else "The question is empty. Type one first."
    return ""


def unused_message(words: tuple[str, ...]) -> str:
    """Say that these words stop the answer."""
    quoted = [f"“{word}”" for word in words[:8]]
    listed = " or ".join(filter(None, [", ".join(quoted[:-1]), quoted[-1]]))
    return f"The model could not use {listed}, so its answer could be wrong."
