"""What the templates need to draw one explanation, on the page or in a file."""

from collections.abc import Mapping, Sequence
from typing import Any

from kgqa.answer.answerer import Answerer
from kgqa.answer.explanation import Explanation
from kgqa.formats.choices import choice_key
from kgqa.ui.views.charts import rank_chart, score_rows
from kgqa.ui.views.comparison import compare
from kgqa.ui.views.modes import mode_of
from kgqa.ui.views.reason_subgraph import reason_subgraph
from kgqa.ui.views.result_table import shown_result
from kgqa.ui.views.tree import tree


def panel_context(
    workspace: Answerer,
    explanation: Explanation,
    baseline: Explanation | None = None,
    selected: str | None = None,
    gold: Sequence[str] = (),
    effects: Mapping[str, float] | None = None,
    unfolded: tuple[str, ...] = (),
) -> dict[str, Any]:
    """Build the context of the panels' templates, in which `e` is the explanation.

    `baseline` answers the same question with other settings. `selected` is the candidate whose paths are highlighted,
    and `effects` says what the first candidate loses without each word. `unfolded` is the predicted edge whose facts
    are drawn.
    """
    candidates = {candidate.name: candidate for candidate in explanation.candidates}
    selected = selected if selected in candidates else None
    mode, variant = mode_of(workspace, explanation), explanation.switches.variant
    reason = reason_subgraph(explanation, unfolded) if unfolded else None
    return {
        "e": explanation,
        "mode": mode,
        "trained": workspace.traits.has_embeddings,
        "variant": workspace.manifest.shape.parts(variant),
        "settings": workspace.manifest.variants[variant],
        "selected": selected,
        "focus": candidates[selected] if selected else next(iter(candidates.values()), None),
        "gold": gold,
        "golden": _gold_names(explanation, baseline, gold),
        "described": workspace.describe(explanation.switches),
        "baseline": baseline,
        "baseline_title": workspace.describe(baseline.switches) if baseline else "",
        "comparison": baseline and compare(explanation, baseline),
        "rows": score_rows(explanation, baseline, mode.score_columns),
        "chart": rank_chart(explanation),
        "tree": tree(explanation, effects),
        "unfolded": unfolded if reason else (),
        "drawn": reason or mode.subgraph(explanation, selected),
        "result": shown_result(explanation),
    }


def _gold_names(explanation: Explanation, baseline: Explanation | None, gold: Sequence[str]) -> set[str]:
    """Return the shown names that are gold. Typed choices match in any case, but two entities can differ by case."""
    candidates = (*explanation.candidates, *(baseline.candidates if baseline else ()))
    shown = {*explanation.answer_names, *(candidate.name for candidate in candidates)}
    if any(candidate.concepts or not candidate.in_graph for candidate in explanation.candidates):
        keys = set(map(choice_key, gold))
        return {name for name in shown if choice_key(name) in keys}
    return shown.intersection(gold)
