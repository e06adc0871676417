"""The Gradio app. The page is one component that keeps its own state and asks `Page.view` for what to draw."""

import ipaddress
import os
from collections.abc import Sequence
from typing import Any

import gradio as gr

import kgqa
from kgqa.errors import KgqaError
from kgqa.paths import shipped_workspaces
from kgqa.ui.http import VIS_NETWORK, routes
from kgqa.ui.page import PAGE, Page

_FONTS = ["Inter", "ui-sans-serif", "system-ui", "sans-serif"]  # named, never fetched


def build(page: Page) -> gr.Blocks:
    def view(state: Any) -> dict[str, Any]:
        return page.view(state)

    script = "\n".join((PAGE / name).read_text(encoding="utf-8") for name in ("subgraph.js", "page.js"))
    with gr.Blocks(title="kgqa", analytics_enabled=False, fill_width=True) as blocks:
        gr.HTML(
            page.shell(),
            head=f'<script src="{VIS_NETWORK}"></script>',
            js_on_load=script,
            server_functions=[view],
            apply_default_css=False,
        )
    return blocks


def serve(names: Sequence[str] | None, port: int | None, local: bool, open_browser: bool = False) -> None:
    host = os.environ.get("GRADIO_SERVER_NAME", "127.0.0.1")
    if local and not _is_loopback(host):
        raise KgqaError(f"--local works on loopback only, and GRADIO_SERVER_NAME is {host}. Drop one of the two.")
    workspaces = {}
    for name in dict.fromkeys(names or shipped_workspaces()):
        workspace = kgqa.load(name)
        if workspace.name in workspaces:
            raise KgqaError(f"Two of the workspaces are named '{workspace.name}'. Serve them apart.")
        workspaces[workspace.name] = workspace
    page = Page(workspaces, local)
    page.warm_up()
    try:
        build(page).launch(
            server_name=host,
            server_port=port,
            inbrowser=open_browser,
            app_kwargs={"routes": routes(workspaces)},
            theme=gr.themes.Base(font=_FONTS, font_mono=["ui-monospace", "monospace"]),
            css_paths=PAGE / "page.css",
            favicon_path=PAGE / "icon.svg",
            footer_links=[],
            max_file_size=1,  # the page takes no uploads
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
