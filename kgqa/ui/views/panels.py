"""What the templates need to draw one explanation, on the page or in a file."""

from collections.abc import Mapping, Sequence
from typing import Any

from kgqa.answer.answerer import Answerer
from kgqa.answer.explanation import Explanation
from kgqa.answer.sources import sources
from kgqa.formats.choices import choice_key
from kgqa.ui.views.charts import rank_chart, score_rows
from kgqa.ui.views.comparison import compare
from kgqa.ui.views.subgraph import subgraph
from kgqa.ui.views.tree import tree


def panel_context(
    workspace: Answerer,
    explanation: Explanation,
    baseline: Explanation | None = None,
    selected: str | None = None,
    gold: Sequence[str] = (),
    effects: Mapping[str, float] | None = None,
) -> dict[str, Any]:
    """`selected` is the candidate whose paths are highlighted, and `effects` are the words'."""
    candidates, variant = {own.name: own for own in explanation.candidates}, explanation.switches.variant
    selected = selected if selected in candidates else None
    shown = [*candidates, *explanation.answers, *(own.name for own in (baseline.candidates if baseline else ()))]
    exact, keys = set(gold), set(map(choice_key, gold))
    by_text = any(own.concepts or not own.in_graph for own in explanation.candidates)  # two entities can differ by case
    return {
        "e": explanation,
        "variant": workspace.manifest.shape.parts(variant),
        "settings": workspace.manifest.variants[variant],
        "choosing": workspace.manifest.choosing,
        "sources": sources(explanation),
        "selected": selected,
        "focus": candidates[selected] if selected else next(iter(candidates.values()), None),
        "gold": gold,
        "golden": {name for name in shown if name in exact or (by_text and choice_key(name) in keys)},
        "described": workspace.describe(explanation.switches),
        "baseline": baseline,
        "baseline_title": workspace.describe(baseline.switches) if baseline else "",
        "comparison": baseline and compare(explanation, baseline),
        "rows": score_rows(explanation, baseline),
        "chart": rank_chart(explanation),
        "tree": tree(explanation, effects),
        "drawn": subgraph(explanation, selected),
    }
