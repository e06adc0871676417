"""The page without a server: each question is explained beforehand, for every variant, switch and candidate."""

import base64
import gzip
import json
import shutil
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any

from kgqa.answer.answerer import Answerer
from kgqa.answer.explanation import Explanation
from kgqa.answer.switches import Switches
from kgqa.errors import KgqaError
from kgqa.progress import track
from kgqa.ui.hosting.public_data import ExportedWorkspace
from kgqa.ui.hosting.redaction import Redactor
from kgqa.ui.server.app import VIS_FILE
from kgqa.ui.tabs.ask_tab import CANDIDATES, AskTab
from kgqa.ui.views.rendering import PAGE, page_script, render, styles
from kgqa.ui.workspace_registry import WorkspaceRegistry
from kgqa.workspace.checkpoint import Example

MAX_QUESTIONS = 100
_SWITCHES = ("variant", "graph", "backward", "predicted", "learned", "text", "book")


def write_gallery(
    out: Path, workspaces: list[ExportedWorkspace], questions: Sequence[tuple[str, Sequence[str]]]
) -> None:
    """`questions` are for the first workspace. If its graph is private, they take the place of its examples."""
    if len(questions) > MAX_QUESTIONS:
        raise KgqaError(f"A gallery takes at most {MAX_QUESTIONS} questions, and there are {len(questions):,}.")
    registry = WorkspaceRegistry([exported.folder for exported in workspaces])
    tab, index = AskTab(registry, local=False, static=True), {}
    (out / "views").mkdir()
    for position, exported in enumerate(workspaces):
        workspace = registry.open(exported.name)
        examples = [Example(text, choices=tuple(choices)) for text, choices in ([] if position else questions)]
        if not (examples and exported.is_private):
            examples += workspace.manifest.examples
        if not (examples := list({example.question: example for example in examples}.values())):
            raise KgqaError(f"{exported.name} has no example questions. Name it first, and give some with --questions.")
        workspace.manifest, files = replace(workspace.manifest, examples=tuple(examples)), []
        for number, example in enumerate(track(examples, f"Explaining the examples of {exported.name}")):
            try:
                redact = Redactor(workspace, example) if exported.is_private else lambda explanation: explanation
                views = _views(registry, workspace, example, redact)
            except KgqaError as error:
                raise KgqaError(f"{example.question[:100]}: {error}") from error
            files.append((example.question, file := f"views/{position}-{number}.js"))
            packed = base64.b64encode(gzip.compress(json.dumps(views).encode(), mtime=0)).decode()
            (out / file).write_text(f'kgqaViews["{file}"]("{packed}");\n', encoding="ascii")
        panels = tab.workspace_panels(workspace) | {"hops": ""}  # That panel would list every relation.
        index[exported.name] = {"files": files, "panels": panels}
    contents = {"workspaces": tab.workspaces(None), "index": list(index.items()), "switches": _SWITCHES}
    code = f"const element = document.body;\nconst GALLERY = {json.dumps(contents)};\n{page_script('gallery')}"
    (out / "page.js").write_text(code, encoding="utf-8")
    (out / "index.html").write_text(render("gallery", styles=styles(), local=False), encoding="utf-8")
    for path in (VIS_FILE, PAGE / "icon.svg"):
        shutil.copyfile(path, out / path.name)


def _views(
    registry: WorkspaceRegistry, workspace: Answerer, example: Example, redact: Callable[[Explanation], Explanation]
) -> dict[str, Any]:
    """Render a question's views in the form that `gallery.js` reads.

    `settings` maps the switches, as the page may send them, to a position in `views`. There lies a list with a view
    for each selected candidate. A view's parts are positions in `texts`, which holds each distinct part once.
    """
    tab = AskTab(registry, local=False, static=True, redact=redact)
    asked = {"workspace": workspace.name, "question": example.question, "choices": list(example.choices)}
    texts: dict[str, int] = {}
    positions: dict[Switches, int] = {}
    settings, views = {}, list[Any]()

    def position_of(value: Any) -> int:
        return texts.setdefault(json.dumps(value), len(texts))

    on_off, on_off_default = (True, False), (None, True, False)
    for values in product(workspace.manifest.variants, on_off, on_off, on_off_default, on_off_default, on_off, on_off):
        given: dict[str, Any] = dict(zip(_SWITCHES, values, strict=True))
        switches = workspace.switches(**given)
        if not switches.graph or not workspace.num_learned:  # The page cannot change these switches then.
            usual = workspace.switches(switches.variant)
            given |= {"learned": usual.learned} | ({} if switches.graph else {"predicted": usual.predicted})
            switches = workspace.switches(**given)
        if switches not in positions:
            positions[switches], tree = len(views), tab.effects(asked | given)
            explanation = redact(workspace.ask(example.question, choices=example.choices, top=CANDIDATES, **given))
            selections = []
            for name in (None, *(candidate.name for candidate in explanation.candidates)):
                view = tab.view(asked | given | {"selected": name})
                html = {panel: position_of(text) for panel, text in (view.pop("html") | tree).items()}
                network = position_of(view.pop("network"))
                selections.append([name, html, network, position_of(view | {"measure": False})])
            views.append(selections)
        settings[json.dumps(values, separators=(",", ":"))] = positions[switches]
    return {"settings": settings, "views": views, "texts": list(texts)}
