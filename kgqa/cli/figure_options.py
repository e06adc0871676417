"""The options with which `ask`, `analyse` and `inspect` save figures and tables."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kgqa.errors import KgqaError
from kgqa.output_files import FilePath, check_output, write_output
from kgqa.ui.figures.names import COLUMN_WIDTH, FIGURES, TABLES, Subject, check_request

if TYPE_CHECKING:
    from kgqa.ui.figures.files import Source


def add_figure_options(parser: argparse.ArgumentParser, subject: Subject) -> None:
    group = parser.add_argument_group("for a paper", "Each option can be given several times.")
    repeated: dict[str, Any] = {"dest": "figures", "nargs": 2, "action": "append", "metavar": ("NAME", "FILE")}
    group.add_argument("--figure", help=f"save as .svg or .pdf: {', '.join(FIGURES[subject])}", **repeated)
    if TABLES[subject]:
        group.add_argument("--table", help=f"save as .tex or .csv: {', '.join(TABLES[subject])}", **repeated)
    group.add_argument(
        "--width", type=float, default=COLUMN_WIDTH, metavar="CM", help=f"of the figures (default: {COLUMN_WIDTH})"
    )
    parser.set_defaults(figures=[], figure_subject=subject)


def check_figures(options: argparse.Namespace, inputs: Sequence[FilePath | None]) -> None:
    """Refuse a wrong name, format, width or path, before the slow work begins."""
    if len({Path(path).resolve() for _, path in options.figures}) < len(options.figures):
        raise KgqaError("Give each figure and each table a file of its own.")
    for name, path in options.figures:
        check_request(options.figure_subject, name, _form(path), options.width)
        check_output(path, inputs)


def write_figures(
    options: argparse.Namespace, inputs: Sequence[FilePath | None], source: "Source", **more: Any
) -> None:
    """Write the files that the options ask for, or none if one cannot be made. The keywords go to `make_file`."""
    if not options.figures:
        return

    from kgqa.ui.figures.files import make_file

    contents = {path: make_file(source, name, _form(path), options.width, **more) for name, path in options.figures}
    for path, content in contents.items():
        write_output(path, content, inputs)
        print(f"Wrote {path}", file=sys.stderr)


def _form(path: str) -> str:
    return Path(path).suffix[1:].lower()
