"""`kgqa serve` opens the page and the HTTP endpoint."""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

from kgqa.cli.options import Commands, add_graph_options, open_graph


def add_commands(commands: Commands) -> None:
    serve = commands.add_parser("serve", help="open the page and the HTTP endpoint")
    serve.add_argument("--workspace", action="append", metavar="W", help="a name or a folder (default: all shipped)")
    serve.add_argument("--port", type=int, help="default: GRADIO_SERVER_PORT, or the first free one from 7860")
    serve.add_argument("--local", action="store_true", help="visitors are you: loopback only, and errors in full")
    serve.add_argument("--open", action="store_true", help="open the page in a browser")
    serve.add_argument("--parser", metavar="NAME", help="a spaCy pipeline to use instead of each workspace's own")
    add_graph_options(serve)
    serve.set_defaults(run=run)


def run(options: argparse.Namespace) -> None:
    from kgqa.ui.server.listening import serve

    settings = (options.port, options.local, options.open, options.parser)
    if workspace := open_graph(options):
        with TemporaryDirectory(prefix="kgqa-") as temporary:  # the server opens workspaces from folders
            workspace.save(folder := Path(temporary) / "workspace", temporary=True)
            del workspace
            serve([str(folder)], *settings)
    else:
        serve(options.workspace, *settings)
