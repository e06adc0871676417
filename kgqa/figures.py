"""Figures and tables for a paper, from Python. `docs/guide/figures.md` lists them."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from kgqa.answer.answerer import Answerer
from kgqa.errors import KgqaError
from kgqa.evaluation.analysis.analysis import Analysis
from kgqa.evaluation.analysis.listing import Filters, select
from kgqa.output_files import FilePath, write_output
from kgqa.ui.figures.files import Source, make_file
from kgqa.ui.figures.names import COLUMN_WIDTH

__all__ = ["export", "save"]


def export(
    source: Source | Analysis,
    name: str,
    form: str,
    *,
    width: float = COLUMN_WIDTH,
    baseline: Analysis | None = None,
    effects: Mapping[str, float] | None = None,
    workspace: Answerer | None = None,
) -> str | bytes:
    """Return a figure as "svg" or "pdf", or a table as "tex" or "csv". Only a PDF is bytes.

    The source is a workspace, or what `ask`, `workbench.analyse` or `kgqa.inspect` returned. The width is in
    centimetres. An analysis is compared with its `baseline`. The tree shows the `effects` that `workbench.word_effects`
    gives, and the table of variants needs the `workspace`.
    """
    if isinstance(source, Analysis):
        source = select(source, Filters(), baseline)
    elif baseline is not None:
        raise KgqaError("Only an analysis can have a baseline.")
    return make_file(source, name, form, width, workspace, effects)


def save(source: Source | Analysis, name: str, path: FilePath, **options: Any) -> None:
    """Write a figure or a table in the format that the path ends with. The keywords are those of `export`."""
    write_output(path, export(source, name, Path(path).suffix[1:].lower(), **options))
