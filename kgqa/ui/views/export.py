"""One explanation as a file."""

from collections.abc import Sequence
from typing import Any

from kgqa.answer.answerer import Answerer
from kgqa.answer.probes.cuts import smallest_cut
from kgqa.answer.probes.why_not import why_not as find_why_not
from kgqa.answer.probes.words import word_effects
from kgqa.errors import KgqaError
from kgqa.ui.figures.files import download_reply, make_file
from kgqa.ui.figures.names import FIGURE_FORMATS, TABLE_FORMATS
from kgqa.ui.views.panels import panel_context
from kgqa.ui.views.rendering import render, styles

FORMATS = ("json", "html", *FIGURE_FORMATS, *TABLE_FORMATS)
_HTML_FIGURE_WIDTH = 17.0  # centimetres


def export(
    workspace: Answerer,
    question: str,
    form: str,
    gold: Sequence[str] = (),
    why_not: str | None = None,
    find_cut: bool = False,
    **options: Any,
) -> str | bytes:
    """Write an explanation as json, or as html with every view in a file that loads nothing. Only a PDF is bytes.

    As svg or pdf it is the subgraph, and as tex or csv the answers, unless the form names another, as `tree.pdf` does.
    The HTML also has the findings of the probes that `why_not` and `find_cut` ask for.
    """
    name, _, ending = form.rpartition(".")
    if ending not in FORMATS:
        raise KgqaError(f"An explanation is exported as {', '.join(FORMATS)}, and not as '{form}'.")
    explanation = workspace.ask(question, **options)
    if form == "json":
        return explanation.to_json()
    has_tree = form == "html" or name == "tree"
    effects = word_effects(workspace, question, **options) if has_tree and not explanation.exact else None
    if form != "html":
        name = name or ("subgraph" if ending in FIGURE_FORMATS else "answers")
        return make_file(explanation, name, ending, effects=effects)

    from kgqa.ui.figures.catalogue import draw  # it imports Matplotlib
    from kgqa.ui.figures.svg import as_svg

    svg = as_svg(draw(explanation, "subgraph", _HTML_FIGURE_WIDTH), embed_fonts=False)
    context = panel_context(workspace, explanation, gold=gold, effects=effects)
    context["why"] = find_why_not(workspace, question, why_not, **options) if why_not and explanation.tokens else None
    context["cut"] = smallest_cut(workspace, question, **options) if find_cut else None
    return render("exported", static=True, name=workspace.name, styles=styles(), svg=svg, **context)


def export_download(workspace: Answerer, question: str, form: str, gold: Sequence[str], **more: Any) -> dict[str, Any]:
    """Export an explanation, as the reply with which the page saves it."""
    stem = "" if "." in form else "answers." if form in TABLE_FORMATS else "explanation."
    return download_reply(stem + form, export(workspace, question, form, gold, **more))
