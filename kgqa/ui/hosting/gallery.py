"""The page without a server: each example is explained beforehand, for every variant, switch and candidate."""

import base64
import gzip
import json
import shutil
from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any

from kgqa.answer.answerer import Answerer
from kgqa.answer.switches import Switches
from kgqa.errors import KgqaError
from kgqa.progress import track
from kgqa.ui.hosting.public_data import Exhibit
from kgqa.ui.server.app import VIS_FILE
from kgqa.ui.tabs.ask_tab import CANDIDATES, Page
from kgqa.ui.views.rendering import PAGE, page_script, render, styles
from kgqa.ui.workspace_registry import WorkspaceRegistry
from kgqa.workspace.checkpoint import Example

MAX_QUESTIONS = 100
_SWITCHES = ("variant", "graph", "backward", "predicted", "learned", "text", "book")  # as in gallery.js


def write_gallery(out: Path, shown: list[Exhibit], questions: Sequence[tuple[str, Sequence[str]]]) -> None:
    if len(questions) > MAX_QUESTIONS:
        raise KgqaError(f"A gallery takes at most {MAX_QUESTIONS} questions, and there are {len(questions):,}.")
    registry = WorkspaceRegistry([own.folder for own in shown])
    page, index = Page(registry, local=False, static=True), {}
    (out / "views").mkdir()
    for place, name in enumerate(registry.manifests):
        workspace = registry.open(name)
        own = [Example(text, choices=tuple(choices)) for text, choices in ([] if place else questions)]
        examples = tuple({example.question: example for example in (*own, *workspace.manifest.examples)}.values())
        if not examples:
            raise KgqaError(f"{name} has no example questions. Name it first, and give some with --questions.")
        workspace.manifest, files = replace(workspace.manifest, examples=examples), []
        for number, example in enumerate(track(examples, f"Explaining the examples of {name}")):
            files.append((example.question, file := f"views/{place}-{number}.js"))
            packed = gzip.compress(json.dumps(_views(page, workspace, example)).encode(), mtime=0)
            (out / file).write_text(f'kgqaViews["{file}"]("{base64.b64encode(packed).decode()}");\n', encoding="ascii")
        index[name] = {"files": files, "furniture": page.furniture(workspace)}
    about = {"workspaces": page.workspaces(None), "index": list(index.items())}
    code = f"const element = document.body;\nconst GALLERY = {json.dumps(about)};\n{page_script('gallery')}"
    (out / "page.js").write_text(code, encoding="utf-8")
    (out / "index.html").write_text(render("gallery", styles=styles(), local=False, most_bytes=0), encoding="utf-8")
    for path in (VIS_FILE, PAGE / "icon.svg"):
        shutil.copyfile(path, out / path.name)


def _views(page: Page, workspace: Answerer, example: Example) -> dict[str, Any]:
    """`settings` leads from the switches as the page may send them to a list of views, one for each selection."""
    asked = {"workspace": workspace.name, "question": example.question, "choices": list(example.choices)}
    texts: dict[str, int] = {}
    places: dict[Switches, int] = {}
    settings, views = {}, list[Any]()

    def interned(value: Any) -> int:
        return texts.setdefault(json.dumps(value), len(texts))

    for values in product(
        workspace.manifest.variants, *[(True, False)] * 2, *[(None, True, False)] * 2, *[(True, False)] * 2
    ):
        given: dict[str, Any] = dict(zip(_SWITCHES, values, strict=True))
        switches = workspace.switches(**given)
        if not switches.graph or not workspace.num_learned:  # the page cannot change those then
            usual = workspace.switches(switches.variant)
            given |= {"learned": usual.learned} | ({} if switches.graph else {"predicted": usual.predicted})
            switches = workspace.switches(**given)
        if switches not in places:
            places[switches], tree = len(views), page.effects(asked | given)
            found = workspace.ask(example.question, choices=example.choices, top=CANDIDATES, **given).candidates
            selections = []
            for name in (None, *(candidate.name for candidate in found)):
                if error := (view := page.view(asked | given | {"selected": name})).get("error"):
                    raise KgqaError(f"{example.question[:100]}: {error}")
                html = {panel: interned(text) for panel, text in (view.pop("html") | tree).items()}
                selections.append([name, html, interned(view.pop("network")), interned(view | {"measure": False})])
            views.append(selections)
        settings[json.dumps(values, separators=(",", ":"))] = places[switches]
    return {"settings": settings, "views": views, "texts": list(texts)}
