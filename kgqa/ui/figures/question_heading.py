"""The heading that the figures of one question share."""

from kgqa.answer.explanation import Explanation
from kgqa.ui.figures.drawing import Drawing
from kgqa.ui.views.result_table import shown_cells

_NAMED_ANSWERS = 5


def question_heading(
    drawing: Drawing, explanation: Explanation, with_answer: bool = True, with_reading: bool = False
) -> None:
    """Head a figure with the question and its answer, and with any edit or correction that the answer rests on."""
    switches = explanation.switches
    remarks = [f"Read as: {explanation.query.text}"] if with_reading and explanation.query else []
    remarks += [_outcome(explanation)] * with_answer
    remarks += [f"Left out of the question: {', '.join(switches.omitted)}"] * bool(switches.omitted)
    remarks += [f"Cut from the graph: {' → '.join(edge)}" for edge in switches.cut]
    remarks += [f"Added to the graph: {' → '.join(edge)}" for edge in switches.added]
    remarks += [f"Hop {hop} was forced to take {'~' * back}{relation}." for hop, relation, back in switches.forced]
    remarks += ["The answer rests on a correction."] * bool(explanation.corrections)
    drawing.heading(explanation.question, *remarks)


def _outcome(explanation: Explanation) -> str:
    if explanation.status != "answered":
        return "No answer was given."
    named, count = explanation.answers[:_NAMED_ANSWERS], len(explanation.answers)
    if explanation.exact and (table := explanation.table) and len(table.columns) > 1:
        rows = ([cell.text or "–" for cell in row] for row in shown_cells(table, _NAMED_ANSWERS))
        named, count = tuple(f"{first} ({', '.join(others)})" for first, *others in rows), len(table.rows)
    return f"Answer: {'; '.join(named) or 'none'}" + f"; and {count - len(named):,} more" * (count > len(named))
