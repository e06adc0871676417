"""The Gradio app. The page is one component that keeps its own state and asks `Page.view` for what to draw."""

import ipaddress
import os
from collections.abc import Callable, Sequence
from itertools import starmap
from typing import Any

import gradio as gr

from kgqa.errors import KgqaError
from kgqa.graph.data.catalogue import NEEDS
from kgqa.paths import shipped_workspaces
from kgqa.ui.bench import Bench
from kgqa.ui.http import VIS_NETWORK, routes
from kgqa.ui.page import Page
from kgqa.ui.rendering import PAGE, styles
from kgqa.ui.shelf import Shelf

_SCRIPTS = ("subgraph", "choices", "link", "bench", "keeping", "page")
_FONTS = ["Inter", "ui-sans-serif", "system-ui", "sans-serif"]  # named, never fetched


def build(page: Page, bench: Bench) -> gr.Blocks:
    def exposed(name: str, method: Callable[[Any], dict[str, Any]]) -> Callable[[Any], dict[str, Any]]:
        """Gradio marks a server function, which a bound method does not allow."""

        def function(given: Any) -> dict[str, Any]:
            return method(given)

        function.__name__ = name
        return function

    methods = {
        "view": page.view,
        "effects": page.effects,
        "export_file": page.export,
        "save_note": page.note,
        "fetch_data": page.fetch,
        "progress": page.progress,
        "bench": bench.view,
        "upload_questions": bench.upload,
    }
    script = "\n".join((PAGE / f"{name}.js").read_text(encoding="utf-8") for name in _SCRIPTS)
    with gr.Blocks(title="kgqa", analytics_enabled=False, fill_width=True) as blocks:
        gr.HTML(
            page.shell(),
            head=f'<script src="{VIS_NETWORK}"></script>',
            js_on_load=script,
            server_functions=list(starmap(exposed, methods.items())),
            apply_default_css=False,
        )
    return blocks


def serve(names: Sequence[str] | None, port: int | None, local: bool, open_browser: bool = False) -> None:
    host = os.environ.get("GRADIO_SERVER_NAME", "127.0.0.1")
    if local and not _is_loopback(host):
        raise KgqaError(f"--local works on loopback only, and GRADIO_SERVER_NAME is {host}. Drop one of the two.")
    shelf = Shelf(names or shipped_workspaces())
    page = Page(shelf, local)
    for name, manifest in shelf.manifests.items():  # a large encoder waits for its first visitor
        if (names or manifest.graph not in NEEDS) and not (manifest.choosing or shelf.lacking(name)):
            page.warm_up(name)
    try:
        build(page, Bench(shelf, local, page.notes)).launch(
            server_name=host,
            server_port=port,
            inbrowser=open_browser,
            app_kwargs={"routes": routes(shelf)},
            theme=gr.themes.Base(font=_FONTS, font_mono=["ui-monospace", "monospace"]),
            css=styles(),
            favicon_path=PAGE / "icon.svg",
            footer_links=[],
            max_file_size=1,  # Gradio's own upload route is not used
            enable_monitoring=False,
            ssr_mode=False,
        )
    except OSError as error:
        raise KgqaError(f"The page cannot listen on {host}; try another --port. {error}") from error


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host == "localhost"
