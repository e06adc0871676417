"""`kgqa notes` prints all notes, or changes one question's."""

import argparse
import json

from kgqa.cli.options import Commands
from kgqa.errors import KgqaError


def add_commands(commands: Commands) -> None:
    notes = commands.add_parser("notes", help="print all notes as CSV, or change one question's")
    notes.add_argument("question", nargs="?")
    notes.add_argument("--workspace", metavar="NAME", help="default: atlas for a question, and otherwise all")
    notes.add_argument("--tags", metavar="A,B", help="the question's tags; empty to remove them")
    notes.add_argument("--text", help="its note; empty to remove it")
    notes.add_argument("--search", default="", metavar="WORDS", help="in the question, the tags or the text")
    notes.add_argument("--json", action="store_true", help="print JSON, one object a line")
    notes.set_defaults(run=run)


def run(options: argparse.Namespace) -> None:
    from kgqa.evaluation.analysis.csv_export import as_csv
    from kgqa.evaluation.analysis.notes import Note, Notes

    store, changing = Notes(), options.tags is not None or options.text is not None
    if options.question is None and changing:
        raise KgqaError("--tags and --text need a question.")
    if changing:
        store.put(options.workspace or "atlas", options.question, options.tags, options.text)
    if options.question is None:
        found = store.all(options.workspace, options.search)
    else:
        found = list(filter(None, [store.get(options.workspace or "atlas", options.question)]))
    print(
        "".join(json.dumps(note._asdict()) + "\n" for note in found) if options.json else as_csv(Note._fields, found),
        end="",
    )
