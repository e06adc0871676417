"""The two ways of showing an explanation: for open questions, and for multiple choice.

`mode_of` is the only place where the page tells them apart. Views read a `Mode`'s fields, and templates call the
macros of its template, which has the same macros in each mode.
"""

from dataclasses import dataclass

from kgqa.answer.answerer import Answerer
from kgqa.choice.candidate_filter import MAX_PROPOSED


@dataclass(frozen=True)
class Mode:
    template: str
    score_columns: tuple[str, ...]  # the fields of a candidate that get a bar
    hidden_switches: tuple[str, ...]
    max_top_k: int  # where the K slider ends
    measures_words: bool  # whether the words' effects are cheap enough to measure without being asked
    dense_graph: bool  # whether so many paths lead to each candidate that the subgraph must pick a few


OPEN_QUESTIONS = Mode(
    template="modes/open_questions.html",
    score_columns=("forward", "backward", "graph", "score"),
    hidden_switches=("text", "book"),
    max_top_k=200,
    measures_words=True,
    dense_graph=False,
)
MULTIPLE_CHOICE = Mode(
    template="modes/multiple_choice.html",
    score_columns=("text", "forward", "backward", "graph", "probability"),
    hidden_switches=("learned", "predicted"),
    max_top_k=MAX_PROPOSED,
    measures_words=False,
    dense_graph=True,
)


def mode_of(workspace: Answerer) -> Mode:
    return MULTIPLE_CHOICE if workspace.manifest.choosing else OPEN_QUESTIONS
