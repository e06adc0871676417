"""The three ways of showing an explanation: ranked entities, ranked choices, and the rows of a query.

`mode_of` is the only place where the page tells them apart. Views read a `Mode`'s fields, and templates call the
macros of its template.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from kgqa.answer.answerer import Answerer
from kgqa.answer.explanation import Explanation
from kgqa.ui.views.network import Subgraph
from kgqa.ui.views.query_subgraph import query_subgraph
from kgqa.ui.views.subgraph import attention_subgraph


@dataclass(frozen=True)
class Mode:
    template: str
    panels: str  # the folder with the templates of its result, scores, ranks, caption and variants
    subgraph: Callable[[Explanation, str | None], Subgraph]  # it also takes the selected candidate
    score_columns: tuple[str, ...]  # the fields of a candidate that get a bar; there are none if nothing is scored


OPEN_QUESTIONS = Mode(
    "modes/open_questions.html", "ranked", attention_subgraph, ("forward", "backward", "graph", "score")
)
MULTIPLE_CHOICE = Mode(
    "modes/multiple_choice.html",
    "ranked",
    partial(attention_subgraph, dense=True),
    ("text", "forward", "backward", "graph", "probability"),
)
QUERIES = Mode("modes/queries.html", "query", query_subgraph, ())


def mode_of(workspace: Answerer, explanation: Explanation | None = None) -> Mode:
    """Choose the mode of an explanation, or without one, the workspace's usual mode."""
    if not workspace.traits.has_embeddings or (explanation and explanation.exact):
        return QUERIES
    return MULTIPLE_CHOICE if workspace.traits.sums_scores else OPEN_QUESTIONS
