"""From the page's state to everything that it shows. Templates escape all text."""

import logging
from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from pydantic import ValidationError

from kgqa.answer.base import Answerer
from kgqa.answer.choice.proposing import MAX_PROPOSED
from kgqa.answer.explanation import Explanation
from kgqa.answer.sources import sources
from kgqa.errors import KgqaError
from kgqa.evaluation.results import read_results
from kgqa.model.variants import VARIANTS
from kgqa.paths import ASSETS
from kgqa.text.choices import choice_key
from kgqa.text.words import short_label
from kgqa.ui.charts import rank_chart, score_rows
from kgqa.ui.comparison import compare
from kgqa.ui.requests import Ask, complaint
from kgqa.ui.shelf import Shelf
from kgqa.ui.subgraph import subgraph
from kgqa.ui.tree import tree

PAGE = ASSETS / "page"
CANDIDATES = 8
MOST_K = 200  # on the slider
_PANELS = ("answer", "scores", "ranks", "tree", "edits")

log = logging.getLogger(__name__)


class State(Ask):
    selected: str | None = None  # the candidate whose paths are highlighted
    fresh: bool = False  # the workspace was just chosen, so its examples and variants are wanted too

    def with_default_switches(self) -> Ask:
        return Ask(question=self.question, choices=self.choices, topic=self.topic, top=self.top)


class Page:
    def __init__(self, shelf: Shelf, local: bool) -> None:
        self._shelf, self._local = shelf, local
        self._templates = Environment(
            loader=FileSystemLoader(PAGE / "templates"),
            autoescape=True,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            auto_reload=False,
        )
        self._templates.filters["short"] = short_label

    def shell(self) -> str:
        return self._render("shell", manifests=self._shelf.manifests)

    def warm_up(self, name: str) -> None:
        """Load what the first toggles would otherwise wait for."""
        for variant in self._shelf.open(name).manifest.variants:
            self.view({"question": "", "workspace": name, "fresh": True, "variant": variant, "predicted": True})

    def view(self, given: Any) -> dict[str, Any]:
        return self._guarded(lambda: self._view(State.model_validate(given)))

    def fetch(self, workspace: Any) -> dict[str, Any]:
        if not self._local:
            return {"error": "Data is fetched from the page only when it is served with --local."}
        return self._guarded(lambda: self._shelf.fetch(self._shelf.resolve(str(workspace))))

    def progress(self, workspace: Any) -> dict[str, Any]:
        step, share = self._shelf.progress.get(str(workspace), ("", None))
        return {"step": step, "share": share}

    def _guarded(self, action: Callable[[], dict[str, Any] | None]) -> dict[str, Any]:
        try:
            return action() or {}
        except (ValidationError, KgqaError) as error:
            return {"error": complaint(error)}
        except Exception as error:
            log.exception("The page could not be drawn")
            return {"error": f"Something went wrong: {error!r}" if self._local else "Something went wrong."}

    def _view(self, state: State) -> dict[str, Any]:
        name, manifests = self._shelf.resolve(state.workspace), self._shelf.manifests
        if lacking := self._shelf.lacking(name):
            return {"missing": self._render("missing", manifest=manifests[name], lacking=lacking, local=self._local)}
        workspace, examples, html = self._shelf.open(name), manifests[name].examples, {}
        choosing = workspace.manifest.choosing
        if state.fresh:
            if examples and not state.question:
                state.question, state.choices = examples[0].question, list(examples[0].choices)
            variants = [VARIANTS[variant] for variant in workspace.manifest.variants]
            others = [m for m in manifests.values() if m.name != name and m.graph == workspace.manifest.graph]
            html["examples"] = self._render("examples", examples=examples, others=others[:1])
            results = read_results(workspace.folder)
            html["variants"] = self._render("variants", variants=variants, results=results, choosing=choosing)
        state.top = CANDIDATES
        explanation = state.answer(workspace)
        changed = explanation.switches != workspace.switches()
        baseline = state.with_default_switches().answer(workspace) if changed else None
        candidates = {candidate.name: candidate for candidate in explanation.candidates}
        selected = state.selected if state.selected in candidates else None
        drawn = subgraph(explanation, selected)
        context = {
            "e": explanation,
            "variant": workspace.manifest.shape.parts(state.variant),
            "settings": workspace.manifest.variants[state.variant],
            "choosing": choosing,
            "sources": sources(explanation),
            "selected": selected,
            "focus": candidates[selected] if selected else next(iter(candidates.values()), None),
            "comparison": baseline and compare(explanation, baseline),
            "rows": score_rows(explanation, baseline),
            "chart": rank_chart(explanation),
            "tree": tree(explanation),
        }
        html |= {panel: self._render(panel, **context) for panel in _PANELS}
        html["caption"] = self._render("caption", drawn=drawn, **context)
        return {
            "html": html,
            "question": state.question,
            "choices": state.choices or [],
            "network": drawn.network,
            "topics": [topic.name for topic in explanation.topics],
            "switches": asdict(explanation.switches),
            "unavailable": _unavailable(workspace, explanation, any(map(choice_key, state.choices or ()))),
            "absent": ["learned", "predicted", *["book"] * (not choosing.facts)] if choosing else ["text", "book"],
            "most_k": MAX_PROPOSED if choosing else MOST_K,
            "changed": changed,
        }

    def _render(self, template: str, **context: Any) -> str:
        return self._templates.get_template(f"{template}.html").render(context)


def _unavailable(workspace: Answerer, explanation: Explanation, has_choices: bool) -> dict[str, str]:
    """The switches that would do nothing now, each with the reason."""
    switches = explanation.switches
    variant, reasons = workspace.manifest.shape.parts(switches.variant), {}
    if not switches.backward:
        reasons["alpha"] = "needs backward" if variant.backward else "not in this variant"
    if not switches.graph:
        reasons |= dict.fromkeys(("learned", "predicted"), "needs graph stage")
    if has_choices:
        reasons["top_k"] = "the choices are the candidates"
    if not switches.text:
        reasons["book"] = "needs language model"
    if not workspace.num_learned:
        reasons["learned"] = "there are none"
    return reasons | {stage: "not in this variant" for stage in ("backward", "graph") if not getattr(variant, stage)}
