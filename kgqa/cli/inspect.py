"""`kgqa inspect` shows how graph files are read."""

import argparse
import json

import kgqa
from kgqa.cli.options import Commands


def add_commands(commands: Commands) -> None:
    inspect = commands.add_parser("inspect", help="show how graph files read, and every row that is skipped")
    inspect.add_argument("files", nargs="+", metavar="FILE")
    inspect.add_argument(
        "--columns", metavar="HEAD,RELATION,TAIL", help="a table's columns, by title or by number from 1"
    )
    inspect.add_argument("--json", action="store_true", help="print one JSON object")
    inspect.set_defaults(run=run)


def run(options: argparse.Namespace) -> None:
    found = kgqa.inspect(options.files, options.columns or ())
    print(json.dumps(found.to_dict()) if options.json else found)
