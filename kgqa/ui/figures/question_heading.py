"""The heading that the figures of one question share."""

from kgqa.answer.explanation import Explanation
from kgqa.ui.figures.drawing import Drawing

_NAMED_ANSWERS = 5


def question_heading(drawing: Drawing, explanation: Explanation) -> None:
    """Head a figure with the question and its answer. Any edit that changed the answer is stated too."""
    answers, switches = explanation.answers, explanation.switches
    if explanation.status != "answered":
        outcome = "No answer was given."
    else:
        more = f" and {len(answers) - _NAMED_ANSWERS:,} more" if len(answers) > _NAMED_ANSWERS else ""
        outcome = f"Answer: {'; '.join(answers[:_NAMED_ANSWERS]) or 'none'}{more}"
    edits = [f"Left out of the question: {', '.join(switches.omitted)}"] * bool(switches.omitted)
    edits += [f"Cut from the graph: {' → '.join(edge)}" for edge in switches.cut]
    edits += [f"Hop {hop} was forced to take {relation}." for hop, relation, _ in switches.forced]
    drawing.heading(explanation.question, outcome, *edits)
