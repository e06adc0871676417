"""The way in which a figure or a table shows an explanation."""

from kgqa.answer.explanation import Explanation
from kgqa.ui.views.modes import MULTIPLE_CHOICE, OPEN_QUESTIONS, QUERIES, Mode


def mode_for(explanation: Explanation) -> Mode:
    """Choose the mode from the explanation alone, so that a figure needs no workspace."""
    if explanation.exact or not (explanation.candidates or explanation.leaders):
        return QUERIES
    return MULTIPLE_CHOICE if any(candidate.parts for candidate in explanation.candidates) else OPEN_QUESTIONS
