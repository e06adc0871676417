"""The Ask tab: from its state to everything that it shows."""

from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from typing import Any

from pydantic import BaseModel, Field

from kgqa.answer.answerer import MAX_QUESTION, Answerer
from kgqa.answer.explanation import Explanation
from kgqa.answer.probes.cuts import smallest_cut
from kgqa.answer.probes.why_not import why_not
from kgqa.answer.probes.words import word_effects
from kgqa.choice.candidate_filter import MAX_PROPOSED
from kgqa.errors import KgqaError
from kgqa.evaluation.analysis.notes import Notes
from kgqa.evaluation.results import read_results
from kgqa.formats.choices import MAX_CHOICE, choice_key
from kgqa.model.variants import VARIANTS
from kgqa.ui.requests import Ask, Switching, guarded
from kgqa.ui.views.export import export
from kgqa.ui.views.panels import panel_context
from kgqa.ui.views.rendering import render
from kgqa.ui.workspace_registry import WorkspaceRegistry
from kgqa.workspace.checkpoint import GRAPH_FOLDER

CANDIDATES = 8
MOST_K = 200  # on the slider
_PREDICTED_AHEAD = 1_000_000  # triples; a larger graph predicts its edges only when asked to
_PANELS = ("answer", "scores", "ranks", "tree", "edits", "caption", "probe", "beside")


class State(Ask):
    top: int = Field(CANDIDATES, ge=CANDIDATES, le=CANDIDATES)
    selected: str | None = None  # the candidate whose paths are highlighted
    fresh: bool = False  # the workspace was just chosen, so its examples and variants are wanted too
    gold: list[str] = Field([], max_length=1_000)
    baseline: Switching = Switching()  # the settings that these are compared with
    why_not: str | None = Field(None, max_length=MAX_CHOICE)
    find_cut: bool = False
    form: str = "json"  # of an export


class NoteEdit(BaseModel):
    workspace: str
    question: str = Field(max_length=MAX_QUESTION)
    tags: str
    text: str


class Page:
    def __init__(self, registry: WorkspaceRegistry, local: bool, static: bool = False) -> None:
        """Only a local visitor has notes, which are a file of the server's. A `static` page takes no edits."""
        self._render = partial(render, static=static)
        self._registry, self._local, self.notes = registry, local, Notes() if local else None

    def workspaces(self, _: Any) -> dict[str, Any]:
        return {"html": render("workspaces", manifests=self._registry.manifests), "first": self._registry.resolve(None)}

    def warm_up(self, name: str) -> None:
        """Load what the first toggles would otherwise wait for."""
        workspace = self._registry.open(name)
        for variant in workspace.manifest.variants:
            predicted = len(workspace.graph.triples) < _PREDICTED_AHEAD
            self.view({"question": "", "workspace": name, "fresh": True, "variant": variant, "predicted": predicted})

    def view(self, given: Any) -> dict[str, Any]:
        return self._with_workspace(given, self._view)

    def effects(self, given: Any) -> dict[str, Any]:
        """The tree again, with its words measured. That takes several passes, so the page asks for it afterwards."""

        def measured(workspace: Answerer, state: State) -> dict[str, Any]:
            effects = word_effects(workspace, state.question, **state.options)
            return {"tree": self._render("tree", **panel_context(workspace, state.answer(workspace), effects=effects))}

        return self._with_workspace(given, measured)

    def export(self, given: Any) -> dict[str, Any]:
        def file(workspace: Answerer, state: State) -> dict[str, Any]:
            content = export(workspace, state.question, state.form, state.gold, **state.options)
            return {"file": f"explanation.{state.form}", "content": content}

        return self._with_workspace(given, file)

    def note(self, given: Any) -> dict[str, Any]:
        def save() -> None:
            if not self.notes:
                raise KgqaError("Notes are kept only when the page is served with --local.")
            own = NoteEdit.model_validate(given)
            self.notes.put(self._registry.resolve(own.workspace), own.question, own.tags, own.text)

        return guarded(save, self._local)

    def fetch(self, workspace: Any) -> dict[str, Any]:
        if not self._local:
            return {"error": "Data is fetched from the page only when it is served with --local."}
        return guarded(lambda: self._registry.fetch(self._registry.resolve(str(workspace))), self._local)

    def progress(self, workspace: Any) -> dict[str, Any]:
        step, share = self._registry.progress.get(str(workspace), ("", None))
        return {"step": step, "share": share}

    def _with_workspace(self, given: Any, action: Callable[[Answerer, State], dict[str, Any]]) -> dict[str, Any]:
        def act() -> dict[str, Any]:
            state = State.model_validate(given)
            name = self._registry.resolve(state.workspace)
            if lacking := self._registry.lacking(name):
                return {
                    "missing": render(
                        "missing", manifest=self._registry.manifests[name], lacking=lacking, local=self._local
                    )
                }
            return action(self._registry.open(name), state)

        return guarded(act, self._local)

    def _view(self, workspace: Answerer, state: State) -> dict[str, Any]:
        manifest, choosing = workspace.manifest, workspace.manifest.choosing
        if state.fresh and manifest.examples and not state.question:
            state.question, state.choices = manifest.examples[0].question, list(manifest.examples[0].choices)
        explanation, pinned = state.answer(workspace), workspace.switches(**state.baseline.options)
        baseline = None
        if explanation.switches != pinned:
            baseline = workspace.request(state.question, **state.options | state.baseline.options).quick().ask()
        context = panel_context(workspace, explanation, baseline, state.selected, state.gold)
        probed = bool(state.why_not and explanation.candidates)
        context["why"] = why_not(workspace, state.question, state.why_not or "", **state.options) if probed else None
        context["cut"] = smallest_cut(workspace, state.question, **state.options) if state.find_cut else None
        html = {panel: self._render(panel, **context) for panel in _PANELS}
        return {
            "html": html | (self.furniture(workspace) if state.fresh else {}),
            "question": state.question,
            "choices": state.choices or [],
            "network": context["drawn"].network,
            "topics": [topic.name for topic in explanation.topics],
            "switches": asdict(explanation.switches),
            "unavailable": _unavailable(workspace, explanation, any(map(choice_key, state.choices or ()))),
            "absent": ["learned", "predicted", *["book"] * (not choosing.facts)] if choosing else ["text", "book"],
            "most_k": MAX_PROPOSED if choosing else MOST_K,
            "changed": explanation.switches != workspace.switches(),
            "pinned": workspace.describe(pinned),
            "can_pin": baseline is not None,
            "measure": bool(explanation.tokens) and not choosing,
            "note": self._note(workspace, state.question),
        }

    def furniture(self, workspace: Answerer) -> dict[str, str]:
        """The panels that change only with the workspace."""
        manifest = workspace.manifest
        others = [
            own
            for own in self._registry.manifests.values()
            if own.name != manifest.name and own.graph == manifest.graph != GRAPH_FOLDER
        ]
        variants, results = [VARIANTS[name] for name in manifest.variants], read_results(workspace.folder)
        return {
            "examples": render("examples", examples=manifest.examples, others=others[:1]),
            "variants": render("variants", variants=variants, results=results, choosing=manifest.choosing),
            "hops": render("hops", max_hops=workspace.max_hops, relations=workspace.graph.relations),
        }

    def _note(self, workspace: Answerer, question: str) -> dict[str, Any]:
        """Notes that cannot be read do not keep a question from being answered."""

        def read() -> dict[str, Any] | None:
            note = self.notes.get(workspace.name, question) if self.notes else None
            return {"tags": ", ".join(note.tags), "text": note.text} if note else None

        return guarded(read, self._local)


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
