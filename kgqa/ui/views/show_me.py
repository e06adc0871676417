"""The "show me" of a switch or variant: what it changes on test, and a question on which to see that."""

from contextlib import suppress
from typing import Any

from kgqa.answer.answerer import Answerer
from kgqa.errors import KgqaError
from kgqa.evaluation.effects import Effect
from kgqa.evaluation.natural_examples import as_typed
from kgqa.model.variants import VARIANTS
from kgqa.ui.views.rendering import render
from kgqa.workspace.results_file import read_effects


def show_me(workspace: Answerer, name: str) -> dict[str, Any]:
    """Return the card's HTML and, if there is an example, the question and the two settings that the page compares."""
    if not (stored := read_effects(workspace.folder).get(name)):
        raise KgqaError(f"The effect of '{name:.50}' was not measured in {workspace.name}.")
    effect, example, first = Effect(**stored), {}, []
    with suppress(KgqaError, IndexError):  # an exported Space may leave its questions out
        if effect.example:
            question = as_typed(workspace.questions(effect.example[0])[effect.example[1]])
            predictions = [workspace.request(question.text, **side).predict() for side in (effect.on, effect.off)]
            first = [(each.answers or ("",))[0] for each in predictions]
            example = {
                "question": question.text,
                "gold": question.answers,
                "switches": effect.off,
                "baseline": effect.on,
            }
    return {"html": render("show_me", name=name, is_variant=name in VARIANTS, effect=effect, first=first), **example}
