"""`kgqa export-space` writes a folder to upload as a Hugging Face Space."""

import argparse
from pathlib import Path

from kgqa.cli.options import Commands


def add_commands(commands: Commands) -> None:
    space = commands.add_parser("export-space", help="write a folder to upload as a Hugging Face Space")
    space.add_argument("folder", type=Path, metavar="FOLDER")
    space.add_argument("--workspace", action="append", metavar="W", help="a name or a folder, besides the atlas")
    space.add_argument("--static", action="store_true", help="a gallery of explanations, for a free static Space")
    space.add_argument(
        "--questions", metavar="FILE", help="with --static: the questions to show for the first workspace"
    )
    space.add_argument("--force", action="store_true", help="replace an earlier export")
    space.set_defaults(run=run)


def run(options: argparse.Namespace) -> None:
    from kgqa.formats.question_files import read_texts
    from kgqa.ui.hosting.export_folder import other_files, upload_command
    from kgqa.ui.hosting.space import write_space

    questions = read_texts(options.questions) if options.questions else []
    public = write_space(options.folder, options.workspace or (), options.static, questions, options.force)
    print(f"Wrote {options.folder}. Uploading it makes this data public:", *public, sep="\n  - ")
    if others := other_files(options.folder):
        print("\nThese files are yours. They were kept, and the command below leaves them out:", *others, sep="\n  - ")
    print("\nUpload it with:\n  hf auth login")
    print(f"  hf repos create USER/kgqa --type space --space-sdk {'static' if options.static else 'gradio'}")
    print(f"  {upload_command(options.folder)}")
    if not options.static:
        print("A Gradio Space needs a paid plan; --static writes a gallery for a free one.")
