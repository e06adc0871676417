"""One explanation as a file."""

from collections.abc import Sequence
from typing import Any

from kgqa.answer.answerer import Answerer
from kgqa.answer.probes.words import word_effects
from kgqa.errors import KgqaError
from kgqa.ui.views.panels import panel_context
from kgqa.ui.views.rendering import render, styles
from kgqa.ui.views.subgraph_svg import subgraph_svg

FORMATS = ("json", "svg", "html")


def export(workspace: Answerer, question: str, form: str, gold: Sequence[str] = (), **options: Any) -> str:
    """`form` is json; svg, for the subgraph; or html, for every view in one file that loads nothing."""
    if form not in FORMATS:
        raise KgqaError(f"An explanation is exported as {', '.join(FORMATS)}, and not as '{form}'.")
    explanation = workspace.ask(question, **options)
    if form != "html":
        return explanation.to_json() if form == "json" else subgraph_svg(explanation)
    context = panel_context(workspace, explanation, gold=gold, effects=word_effects(workspace, question, **options))
    return render(
        "exported", static=True, name=workspace.name, styles=styles(), svg=subgraph_svg(explanation), **context
    )
