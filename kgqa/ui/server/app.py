"""The web application. The page is one Gradio component, which keeps its own state and calls the server for views.

The page is served before PyTorch is imported, so nothing here may import a model.
"""

import asyncio
import os
from concurrent.futures import Future
from importlib.util import find_spec
from pathlib import Path

import gradio as gr
from fastapi import FastAPI
from gradio.route_utils import CustomCORSMiddleware
from starlette.middleware import Middleware
from starlette.middleware.gzip import GZipMiddleware
from starlette.requests import Request
from starlette.responses import FileResponse
from starlette.routing import BaseRoute, Route
from starlette.types import ASGIApp, Receive, Scope, Send

from kgqa.ui.server.access_control import AccessControl
from kgqa.ui.views.rendering import PAGE, page_script, render, styles

VIS_FILE = Path(str(getattr(find_spec("pyvis"), "origin", ""))).parent / "lib" / "vis-9.1.2" / "vis-network.min.js"
_VIS_ADDRESS = "kgqa/vis-network.min.js"
_FONTS = ["Inter", "ui-sans-serif", "system-ui", "sans-serif"]  # They are named, and never fetched.


class _WhenReady:
    """An ASGI application that holds each request until the one that will answer it has been built."""

    def __init__(self, app: Future[ASGIApp]) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if not self._app.done():
            await asyncio.shield(asyncio.wrap_future(self._app))
        await self._app.result()(scope, receive, send)


async def _vis_network(_: Request) -> FileResponse:
    return FileResponse(VIS_FILE, headers={"Cache-Control": "max-age=86400"})


def create_app(api: Future[ASGIApp], local: bool) -> FastAPI:
    """Build the page, and pass the routes that need a model to `api`, which may be set later."""
    routes: list[BaseRoute] = [
        Route(f"/{_VIS_ADDRESS}", _vis_network, middleware=[Middleware(GZipMiddleware, compresslevel=2)]),
        *(Route(path, _WhenReady(api)) for path in ("/api/{name}", "/kgqa/{name:path}", "/docs", "/openapi.json")),
    ]
    middleware = [
        Middleware(CustomCORSMiddleware),  # Other sites may call a public host, and never one on loopback.
        Middleware(AccessControl, local=local, password=os.environ.get("KGQA_PASSWORD", "")),
    ]
    root_path = os.environ.get("GRADIO_ROOT_PATH", "")
    app = FastAPI(routes=routes, middleware=middleware, root_path=root_path, openapi_url=None)
    with gr.Blocks(title="kgqa", analytics_enabled=False, fill_width=True) as blocks:
        gr.HTML(
            render("shell", local=local),
            head=f'<script src="{_VIS_ADDRESS}"></script>',
            js_on_load=page_script("calls"),
            apply_default_css=False,
        )
    gr.mount_gradio_app(
        app,
        blocks,
        "/",
        theme=gr.themes.Base(font=_FONTS, font_mono=["ui-monospace", "monospace"]),
        css=styles(),
        favicon_path=str(PAGE / "icon.svg"),
        footer_links=[],
        run_history=False,
        enable_monitoring=False,
        ssr_mode=False,
    )
    return app
