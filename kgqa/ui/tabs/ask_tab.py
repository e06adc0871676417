"""The Ask tab's calls, which turn the state that the page sends into the panels that it shows."""

from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from typing import Any

from pydantic import BaseModel, Field

from kgqa.answer.answerer import Answerer
from kgqa.answer.explanation import Explanation
from kgqa.answer.graph_workspace import GraphWorkspace
from kgqa.answer.options import Options, SwitchOptions
from kgqa.answer.probes.cuts import smallest_cut
from kgqa.answer.probes.why_not import why_not
from kgqa.answer.probes.words import word_effects
from kgqa.formats.choices import MAX_CHOICE, choice_key
from kgqa.model.variants import VARIANTS
from kgqa.ui.server.calls import Call
from kgqa.ui.views.export import export_download
from kgqa.ui.views.modes import QUERIES, mode_of
from kgqa.ui.views.panels import panel_context
from kgqa.ui.views.rendering import render
from kgqa.ui.views.show_me import show_me
from kgqa.ui.workspace_registry import WorkspaceRegistry
from kgqa.workspace.results_file import read_effects, read_results
from kgqa.workspace.stored_files import GRAPH_FOLDER

CANDIDATES = 8
_SLIDER_TOP_K = 200
_TRAINED_SWITCHES = ("graph", "alpha", "top_k")
_PANELS = ("answer", "scores", "ranks", "tree", "edits", "caption", "probe", "beside")


class State(Options):
    """Everything that the page knows about the question on show. `state.js` has the same fields."""

    question: str
    workspace: str | None = None
    top: int = Field(CANDIDATES, ge=CANDIDATES, le=CANDIDATES)
    selected: str | None = None  # the candidate whose paths are highlighted
    unfolded: tuple[str, str, str] | None = None  # the predicted edge whose facts are drawn
    fresh: bool = False  # the workspace was just chosen, so its examples and variants are wanted too
    gold: list[str] = Field([], max_length=1_000)
    baseline: SwitchOptions = SwitchOptions.parse({})  # the settings that these are compared with
    why_not: str | None = Field(None, max_length=MAX_CHOICE)
    find_cut: bool = False
    form: str = "json"  # the file format of an export, or a figure's file name such as tree.pdf

    def ask(self, workspace: Answerer) -> Explanation:
        return workspace.ask(self.question, **self.keywords)


class ShowMe(BaseModel):
    workspace: str
    name: str  # of a switch or a variant


def calls(registry: WorkspaceRegistry, local: bool) -> list[Call]:
    tab = AskTab(registry, local)
    return [
        Call("view", tab.view, lambda state: "slow" if state.get("find_cut") else "quick"),
        Call("effects", tab.effects, "slow"),
        Call("export_file", tab.export, "slow"),
        Call("show_me", tab.show_me, "slow"),
        Call("progress", tab.progress),
        Call("workspaces", tab.workspaces),
        Call("fetch_data", tab.fetch, local_only=True),
    ]


class AskTab:
    """Each public method takes a request's unchecked JSON body.

    A `static` tab renders no control that needs a server. Every explanation passes through `redact` before it is drawn.
    """

    def __init__(
        self,
        registry: WorkspaceRegistry,
        local: bool,
        static: bool = False,
        redact: Callable[[Explanation], Explanation] = lambda explanation: explanation,
    ) -> None:
        self._render = partial(render, static=static)
        self._registry, self._local, self._redact = registry, local, redact

    def workspaces(self, _: Any) -> dict[str, Any]:
        """Render the header's buttons, and name the workspace that the page opens on."""
        return {"html": render("workspaces", manifests=self._registry.manifests), "first": self._registry.resolve(None)}

    def view(self, body: Any) -> dict[str, Any]:
        """Answer the question, and return every panel with the values that the controls should show."""
        return self._with_workspace(body, self._view)

    def effects(self, body: Any) -> dict[str, Any]:
        """Render the tree with each word's effect. That takes a pass a word, so the page asks for it afterwards."""

        def measure(workspace: Answerer, state: State) -> dict[str, Any]:
            effects = word_effects(workspace, state.question, **state.keywords)
            context = panel_context(workspace, self._redact(state.ask(workspace)), effects=effects)
            return {"tree": self._render("tree", **context)}

        return self._with_workspace(body, measure)

    def export(self, body: Any) -> dict[str, Any]:
        """Return the name and the content of a file for the browser to save."""

        def write(workspace: Answerer, state: State) -> dict[str, Any]:
            probes: dict[str, Any] = {"why_not": state.why_not, "find_cut": state.find_cut}
            return export_download(workspace, state.question, state.form, state.gold, **probes, **state.keywords)

        return self._with_workspace(body, write)

    def show_me(self, body: Any) -> dict[str, Any]:
        """Say what a switch or variant changes, with a question that shows it."""
        asked = ShowMe.model_validate(body)
        return show_me(self._registry.open(self._registry.resolve(asked.workspace)), asked.name)

    def fetch(self, workspace_name: Any) -> None:
        """Download the data that a workspace lacks."""
        self._registry.fetch(self._registry.resolve(str(workspace_name)))

    def progress(self, workspace_name: Any) -> dict[str, Any]:
        """Say how far the opening of a workspace has come."""
        step, share = self._registry.progress.get(str(workspace_name), ("", None))
        return {"step": step, "share": share}

    def workspace_panels(self, workspace: Answerer) -> dict[str, str]:
        """Render the panels that change only with the workspace."""
        manifest = workspace.manifest
        on_same_graph = [
            other
            for other in self._registry.manifests.values()
            if other.name != manifest.name and other.graph == manifest.graph != GRAPH_FOLDER
        ]
        variants, mode = [VARIANTS[name] for name in manifest.variants], mode_of(workspace)
        results = read_results(workspace.folder) if workspace.traits.has_embeddings else {}
        return {
            "examples": render("examples", examples=workspace.examples, others=on_same_graph[:1]),
            "variants": render(f"{mode.panels}/variants", variants=variants, results=results, mode=mode),
            "hops": render("hops", max_hops=workspace.max_hops, relations=workspace.graph.relations),
        }

    def _with_workspace(self, body: Any, action: Callable[[Answerer, State], dict[str, Any]]) -> dict[str, Any]:
        """Check the state and run the action on its workspace, or say which data that workspace lacks."""
        state = State.model_validate(body)
        name = self._registry.resolve(state.workspace)
        if lacking := self._registry.lacking(name):
            manifest = self._registry.manifests[name]
            return {"missing": render("missing", manifest=manifest, lacking=lacking, local=self._local)}
        return action(self._registry.open(name), state)

    def _view(self, workspace: Answerer, state: State) -> dict[str, Any]:
        traits = workspace.traits
        if state.fresh and not state.question and (examples := workspace.examples):
            state = state.model_copy(update={"question": examples[0].question, "choices": examples[0].choices})
        explanation, pinned = self._redact(state.ask(workspace)), workspace.switches(**state.baseline.switch_keywords)
        baseline = None
        if explanation.switches != pinned:
            keywords = state.keywords | state.baseline.switch_keywords
            baseline = self._redact(workspace.request(state.question, **keywords).quick().ask())
        context = panel_context(
            workspace, explanation, baseline, state.selected, state.gold, None, state.unfolded or ()
        )
        context |= _probe(workspace, state, explanation)
        context["teachable"] = self._local and isinstance(workspace, GraphWorkspace) and not any(state.choices)
        html = {panel: self._render(panel, **context) for panel in _PANELS}
        usual = workspace.switches()
        return {
            "html": html | (self.workspace_panels(workspace) if state.fresh else {}),
            "effects": (list(read_effects(workspace.folder)) if traits.has_embeddings else []) if state.fresh else None,
            "unfolded": bool(context["unfolded"]),
            "question": state.question,
            "choices": list(state.choices),
            "network": context["drawn"].network,
            "topics": [topic.name for topic in explanation.topics],
            "switches": asdict(explanation.switches),
            "unavailable": _unavailable_switches(workspace, explanation, any(map(choice_key, state.choices))),
            "hidden": [*traits.absent_switches, *(() if traits.has_embeddings else _TRAINED_SWITCHES)],
            "trained": traits.has_embeddings,
            "by_query": context["mode"] is QUERIES,
            "max_top_k": min(traits.max_top_k, _SLIDER_TOP_K),
            "changed": explanation.switches != usual,
            "pinned": None if pinned == usual else workspace.describe(pinned),
            "can_pin": baseline is not None,
            "measure": bool(explanation.tokens) and not (traits.large_encoder or explanation.exact),
        }


def _probe(workspace: Answerer, state: State, explanation: Explanation) -> dict[str, Any]:
    """Run the probes that the state asks for."""
    findings: dict[str, Any] = {"why": None, "cut": None}
    if state.why_not and (explanation.candidates or explanation.query):
        findings["why"] = why_not(workspace, state.question, state.why_not, **state.keywords)
    if state.find_cut:
        findings["cut"] = smallest_cut(workspace, state.question, **state.keywords)
    return findings


def _unavailable_switches(workspace: Answerer, explanation: Explanation, has_choices: bool) -> dict[str, str]:
    """Return the switches that would do nothing now, each with the reason."""
    switches = explanation.switches
    variant, reasons = workspace.manifest.shape.parts(switches.variant), {}
    if not switches.backward:
        reasons["alpha"] = "needs backward" if variant.backward else "not in this variant"
    if not switches.graph:
        reasons |= dict.fromkeys(("learned", "predicted", "reader"), "needs graph stage")
    if has_choices:
        reasons["top_k"] = "the choices are the candidates"
    if not switches.text:
        reasons["book"] = "needs language model"
    if not workspace.num_learned:
        reasons["learned"] = "there are none"
    return reasons | {stage: "not in this variant" for stage in ("backward", "graph") if not getattr(variant, stage)}
