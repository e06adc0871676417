"""The two ways of showing an explanation: for open questions, and for multiple choice.

`mode_of` is the only place where the page tells them apart. Views read a `Mode`'s fields, and templates call the
macros of its template, which has the same macros in each mode.
"""

from dataclasses import dataclass

from kgqa.answer.answerer import Answerer


@dataclass(frozen=True)
class Mode:
    template: str
    score_columns: tuple[str, ...]  # the fields of a candidate that get a bar
    dense_graph: bool  # whether so many paths lead to each candidate that the subgraph must pick a few


OPEN_QUESTIONS = Mode(
    template="modes/open_questions.html",
    score_columns=("forward", "backward", "graph", "score"),
    dense_graph=False,
)
MULTIPLE_CHOICE = Mode(
    template="modes/multiple_choice.html",
    score_columns=("text", "forward", "backward", "graph", "probability"),
    dense_graph=True,
)


def mode_of(workspace: Answerer) -> Mode:
    return MULTIPLE_CHOICE if workspace.traits.sums_scores else OPEN_QUESTIONS
