"""One explanation as a file."""

from collections.abc import Sequence
from typing import Any

from kgqa.answer.answerer import Answerer
from kgqa.answer.probes.cuts import smallest_cut
from kgqa.answer.probes.why_not import why_not as find_why_not
from kgqa.answer.probes.words import word_effects
from kgqa.errors import KgqaError
from kgqa.ui.views.modes import mode_of
from kgqa.ui.views.panels import panel_context
from kgqa.ui.views.rendering import render, styles
from kgqa.ui.views.subgraph_svg import subgraph_svg

FORMATS = ("json", "svg", "html")


def export(
    workspace: Answerer,
    question: str,
    form: str,
    gold: Sequence[str] = (),
    why_not: str | None = None,
    find_cut: bool = False,
    **options: Any,
) -> str:
    """Write an explanation as json, as svg of its subgraph, or as html with every view in a file that loads nothing.

    The HTML also has the findings of the probes that `why_not` and `find_cut` ask for.
    """
    if form not in FORMATS:
        raise KgqaError(f"An explanation is exported as {', '.join(FORMATS)}, and not as '{form}'.")
    explanation = workspace.ask(question, **options)
    if form == "json":
        return explanation.to_json()
    svg = subgraph_svg(explanation, mode_of(workspace, explanation))
    if form == "svg":
        return svg
    effects = None if explanation.exact else word_effects(workspace, question, **options)
    context = panel_context(workspace, explanation, gold=gold, effects=effects)
    context["why"] = find_why_not(workspace, question, why_not, **options) if why_not and explanation.tokens else None
    context["cut"] = smallest_cut(workspace, question, **options) if find_cut else None
    return render("exported", static=True, name=workspace.name, styles=styles(), svg=svg, **context)
