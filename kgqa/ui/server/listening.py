"""`serve()`: open a port, show the page at once, and load the models behind it."""

import ctypes
import gc
import os
import platform
import signal
import socket
import sys
import threading
import webbrowser
from collections.abc import Sequence
from concurrent.futures import Future
from contextlib import suppress

import uvicorn
from starlette.types import ASGIApp

from kgqa.errors import KgqaError
from kgqa.ui.server.access_control import is_loopback
from kgqa.ui.server.connections import SEND_BUFFER_BYTES, BoundedProtocol
from kgqa.ui.server.visitors import trusted_proxies
from kgqa.workspace.locations import find_workspace, shipped_workspaces, trained_workspaces

_MAX_PORT, _PORTS_TRIED = 65_535, 100
_BACKLOG, _ACCEPTED_AT_ONCE = 2_048, 16  # A burst of connections waits, and does not push out unread ones.
_SWITCH_SECONDS = 0.0002  # A thread waits this long for the interpreter each time that another one has it.


def serve(
    names: Sequence[str] | None, port: int | None, local: bool, open_browser: bool = False, parser: str | None = None
) -> None:
    """Serve the named workspaces, or else all, until the process is interrupted or terminated."""
    host = os.environ.get("GRADIO_SERVER_NAME", "127.0.0.1")
    if local and not is_loopback(host):
        raise KgqaError(f"--local works on loopback only, and GRADIO_SERVER_NAME is {host}. Drop one of the two.")
    folders, proxies = list(map(find_workspace, names or shipped_workspaces())), trusted_proxies()
    listener = _listen(host.strip("[]"), port)
    from kgqa.ui.server.app import create_app  # Gradio takes seconds to import, so mistakes are reported before it.

    routes = Future[ASGIApp]()
    thread = start_server(create_app(routes, local), listener, local, proxies)
    shown_host = {"0.0.0.0": "localhost", "::": "localhost"}.get(host.strip("[]"), host)
    address = f"http://{shown_host}:{listener.getsockname()[1]}"
    print(f"* Running on local URL:  {address}", flush=True)
    if open_browser:
        webbrowser.open(address)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # Either signal ends it normally, and clean-ups run.
    sys.setswitchinterval(_SWITCH_SECONDS)
    with suppress(KeyboardInterrupt):
        from kgqa.ui.server.api import create_api  # These import PyTorch, for which the page need not wait.
        from kgqa.ui.server.backend import Backend

        gc.freeze()  # A full collection of the libraries' objects would pause every visitor for a third of a second.
        backend = Backend(folders, local, parser, trained_workspaces() if local and not names else [])
        api = create_api(backend)
        backend.warm_up(lambda: routes.set_result(api), everything=bool(names))
        while thread.is_alive():
            thread.join(2)
            _release_free_memory()


def start_server(app: ASGIApp, listener: socket.socket, local: bool, proxies: list[str]) -> threading.Thread:
    """Run uvicorn on a listening socket, in a thread that ends with the process."""
    if not local:
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, SEND_BUFFER_BYTES)
    protocol = "h11" if local else BoundedProtocol
    config = uvicorn.Config(
        app, http=protocol, loop="asyncio", ws="none", forwarded_allow_ips=proxies, log_level="error"
    )
    config.backlog, server = _ACCEPTED_AT_ONCE, uvicorn.Server(config)
    thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
    thread.start()
    while not server.started:
        thread.join(0.005)
        if not thread.is_alive():
            raise KgqaError("The web server did not start.")
    listener.listen(_BACKLOG)  # asyncio has one setting for both numbers.
    return thread


def _release_free_memory() -> None:
    """glibc keeps freed memory apart for each thread, so the peaks of unrelated requests would otherwise add up."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)


def _listen(host: str, port: int | None) -> socket.socket:
    """Listen on `port`, or else on the first free one from GRADIO_SERVER_PORT or 7860."""
    first = os.environ.get("GRADIO_SERVER_PORT", "7860")
    for name, value in (("--port", str(port or 0)), ("GRADIO_SERVER_PORT", first)):
        if not (value.isdecimal() and len(value) <= 5 and int(value) <= _MAX_PORT):
            raise KgqaError(f"{name} must be a number from 0 to {_MAX_PORT}, not {value[:20]}.")
    ports = [port] if port is not None else range(int(first), min(int(first) + _PORTS_TRIED, _MAX_PORT + 1))
    family, reason = socket.AF_INET6 if ":" in host else socket.AF_INET, None
    for tried in ports:
        try:
            bound = socket.create_server((host, tried), family=family)
        except OSError as error:
            reason = (error.strerror or str(error)).partition(" (while")[0]
        else:  # asyncio turns off Nagle's delay only on a socket that names its protocol.
            return socket.socket(family, socket.SOCK_STREAM, socket.IPPROTO_TCP, bound.detach())
    raise KgqaError(f"The page cannot listen on {host}, port {ports[0]}: {reason}. Try another --port.")
