"""`kgqa export-space` writes a folder to upload as a Hugging Face Space."""

import argparse
import shlex
from pathlib import Path

import kgqa
from kgqa.cli.options import Commands


def add_commands(commands: Commands) -> None:
    space = commands.add_parser("export-space", help="write a folder to upload as a Hugging Face Space")
    space.add_argument("folder", type=Path, metavar="FOLDER")
    space.add_argument("--workspace", action="append", metavar="W", help="a name or a folder, besides the atlas")
    space.add_argument("--static", action="store_true", help="a gallery of explanations, for a free static Space")
    space.add_argument("--questions", metavar="FILE", help="with --static: more questions for the first workspace")
    space.add_argument("--force", action="store_true", help="replace an earlier export")
    space.set_defaults(run=run)


def run(options: argparse.Namespace) -> None:
    from kgqa.formats.question_files import read_texts

    questions = read_texts(options.questions) if options.questions else []
    given = {"static": options.static, "questions": questions, "force": options.force}
    public = kgqa.export_space(options.folder, options.workspace or (), **given)
    print(f"Wrote {options.folder}. Uploading it makes this data public:", *public, sep="\n  - ")
    print("\nUpload it with:\n  hf auth login")
    print(f"  hf repos create USER/kgqa --type space --sdk {'static' if options.static else 'gradio'}")
    print(f"  hf upload USER/kgqa {shlex.quote(str(options.folder))} . --type space --delete '*'")
    if not options.static:
        print("A Gradio Space needs a paid plan; --static writes a gallery for a free one.")
