"""From the page's state to everything that it shows. Templates escape all text."""

import logging
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from pydantic import ValidationError

from kgqa.answer.explanation import Explanation
from kgqa.answer.workspace import Workspace
from kgqa.errors import KgqaError
from kgqa.evaluation.results import read_results
from kgqa.model.variants import VARIANTS
from kgqa.paths import ASSETS
from kgqa.ui.charts import rank_chart, score_rows
from kgqa.ui.comparison import compare
from kgqa.ui.requests import Ask, complaint
from kgqa.ui.subgraph import subgraph
from kgqa.ui.tree import tree

PAGE = ASSETS / "page"
CANDIDATES = 8
_PANELS = ("answer", "scores", "ranks", "tree", "edits")

log = logging.getLogger(__name__)


class State(Ask):
    selected: str | None = None  # the candidate whose paths are highlighted
    fresh: bool = False  # the workspace was just chosen, so its examples and variants are wanted too


class Page:
    def __init__(self, workspaces: Mapping[str, Workspace], local: bool) -> None:
        self._workspaces, self._local = workspaces, local
        self._results = {name: read_results(workspace.folder) for name, workspace in workspaces.items()}
        self._templates = Environment(
            loader=FileSystemLoader(PAGE / "templates"),
            autoescape=True,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            auto_reload=False,
        )

    def shell(self) -> str:
        return self._render("shell", workspaces=self._workspaces)

    def warm_up(self) -> None:
        """Load what the first toggles would otherwise wait for."""
        for name, workspace in self._workspaces.items():
            for variant in workspace.manifest.variants:
                self.view({"question": "", "workspace": name, "fresh": True, "variant": variant, "predicted": True})

    def view(self, given: Any) -> dict[str, Any]:
        try:
            return self._view(State.model_validate(given))
        except (ValidationError, KgqaError) as error:
            return {"error": complaint(error)}
        except Exception as error:
            log.exception("The page could not be drawn")
            return {"error": f"Something went wrong: {error!r}" if self._local else "Something went wrong."}

    def _view(self, state: State) -> dict[str, Any]:
        workspace = state.find(self._workspaces)
        examples, html = workspace.manifest.examples, {}
        if state.fresh:
            state.question = state.question or (examples[0].question if examples else "")
            variants = [VARIANTS[name] for name in workspace.manifest.variants]
            others = [other.manifest for other in self._workspaces.values() if other is not workspace]
            html["examples"] = self._render("examples", examples=examples, others=others[:1])
            html["variants"] = self._render("variants", variants=variants, results=self._results[workspace.name])
        state.top = CANDIDATES
        explanation = state.answer(workspace)
        changed = explanation.switches != workspace.switches()
        baseline = workspace.ask(state.question, topic=state.topic, top=CANDIDATES) if changed else None
        candidates = {candidate.name: candidate for candidate in explanation.candidates}
        selected = state.selected if state.selected in candidates else None
        drawn = subgraph(explanation, selected)
        context = {
            "e": explanation,
            "variant": VARIANTS[state.variant],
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
            "network": drawn.network,
            "topics": [topic.name for topic in explanation.topics],
            "switches": asdict(explanation.switches),
            "unavailable": _unavailable(workspace, explanation),
            "changed": changed,
        }

    def _render(self, template: str, **context: Any) -> str:
        return self._templates.get_template(f"{template}.html").render(context)


def _unavailable(workspace: Workspace, explanation: Explanation) -> dict[str, str]:
    """The switches that would do nothing now, each with the reason."""
    switches = explanation.switches
    variant, reasons = VARIANTS[switches.variant], {}
    if not switches.backward:
        reasons["alpha"] = "needs backward" if variant.backward else "not in this variant"
    if not switches.graph:
        reasons |= dict.fromkeys(("learned", "predicted"), "needs graph stage")
    if not workspace.num_learned:
        reasons["learned"] = "none are missing"
    return reasons | {stage: "not in this variant" for stage in ("backward", "graph") if not getattr(variant, stage)}
