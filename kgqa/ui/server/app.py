"""The Gradio app. The page is one component that keeps its own state and asks the routes of `http.py` what to draw.

It is served before PyTorch is imported, so nothing here may import a model.
"""

import os
import sys
from collections.abc import Sequence
from concurrent.futures import Future
from typing import TYPE_CHECKING

import gradio as gr
from starlette.middleware import Middleware

from kgqa.errors import KgqaError
from kgqa.ui.server.access_control import AccessControl, is_loopback
from kgqa.ui.server.routes import MAX_UPLOAD, VIS_NETWORK, routes
from kgqa.ui.views.rendering import PAGE, SCRIPTS, render, script, styles
from kgqa.workspace.locations import find_workspace, shipped_workspaces, trained_workspaces

if TYPE_CHECKING:
    pass

_FONTS = ["Inter", "ui-sans-serif", "system-ui", "sans-serif"]  # named, never fetched


def build(local: bool) -> gr.Blocks:
    with gr.Blocks(title="kgqa", analytics_enabled=False, fill_width=True) as blocks:
        gr.HTML(
            render("shell", local=local, most_bytes=MAX_UPLOAD[local]),
            head=f'<script src="{VIS_NETWORK}"></script>',
            js_on_load=script("calls", *SCRIPTS),
            apply_default_css=False,
        )
    return blocks


def serve(
    names: Sequence[str] | None, port: int | None, local: bool, open_browser: bool = False, parser: str | None = None
) -> None:
    host = os.environ.get("GRADIO_SERVER_NAME", "127.0.0.1")
    if local and not is_loopback(host):
        raise KgqaError(f"--local works on loopback only, and GRADIO_SERVER_NAME is {host}. Drop one of the two.")
    folders = list(map(find_workspace, names or shipped_workspaces()))
    blocks, handlers = build(local), Future["Handlers"]()
    try:
        blocks.launch(
            server_name=host,
            server_port=port,
            inbrowser=open_browser,
            prevent_thread_lock=True,
            share=False,
            app_kwargs={
                "routes": routes(handlers, local),
                "middleware": [Middleware(AccessControl, local=local, password=os.environ.get("KGQA_PASSWORD", ""))],
            },
            theme=gr.themes.Base(font=_FONTS, font_mono=["ui-monospace", "monospace"]),
            css=styles(),
            favicon_path=PAGE / "icon.svg",
            footer_links=[],
            enable_monitoring=False,
            ssr_mode=False,
        )
    except OSError as error:
        raise KgqaError(f"The page cannot listen on {host}; try another --port. {error}") from error
    sys.stdout.flush()
    usual = sys.getswitchinterval()
    sys.setswitchinterval(0.0002)  # the thread that serves the page's files waits less for the one that imports
    from kgqa.ui.server.handlers import Handlers

    opened = Handlers(folders, local, parser, trained_workspaces() if local and not names else [])
    sys.setswitchinterval(usual)
    opened.warm_up(lambda: handlers.set_result(opened), everything=bool(names))
    blocks.block_thread()
