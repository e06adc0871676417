"""Making the file of a named figure or table. Matplotlib is imported only when a figure is drawn."""

import base64
from collections.abc import Callable, Mapping
from typing import Any

from kgqa.answer.answerer import Answerer
from kgqa.answer.explanation import Explanation
from kgqa.errors import KgqaError
from kgqa.evaluation.analysis.csv_export import as_csv
from kgqa.evaluation.analysis.listing import Selection
from kgqa.formats.inspection import Inspection
from kgqa.ui.figures import tables
from kgqa.ui.figures.latex import as_latex
from kgqa.ui.figures.names import COLUMN_WIDTH, TABLE_FORMATS, Subject, check_request

Source = Explanation | Selection | Inspection | Answerer

_TABLES: dict[str, Callable[[Any], tables.PaperTable]] = {
    "answers": tables.answers_table,
    "scores": tables.scores_table,
    "causes": tables.causes_table,
    "groups": tables.groups_table,
    "slices": tables.slices_table,
    "reliability": tables.reliability_table,
    "comparison": tables.comparison_table,
}


def make_file(
    source: Source,
    name: str,
    form: str,
    width: float = COLUMN_WIDTH,
    workspace: Answerer | None = None,
    effects: Mapping[str, float] | None = None,
) -> str | bytes:
    """Return a figure as svg or pdf, or a table as tex or csv. Only a PDF is bytes.

    The width is in centimetres. The table of variants needs the `workspace`, and the tree shows the words' `effects`.
    """
    check_request(_subject(source), name, form, width)
    if form in TABLE_FORMATS:
        if name != "variants":
            return _table_file(_TABLES[name](source), form)
        if not workspace:
            raise KgqaError("The table of variants needs the workspace.")
        return _table_file(tables.variants_table(workspace), form)

    from kgqa.ui.figures.catalogue import draw

    drawing = draw(source, name, width, effects)
    if form == "pdf":
        from kgqa.ui.figures.pdf import as_pdf

        return as_pdf(drawing)

    from kgqa.ui.figures.svg import as_svg

    return as_svg(drawing)


def figure_download(source: Source, file_name: str, workspace: Answerer | None = None) -> dict[str, Any]:
    """Make a file such as `slices.pdf`, as the reply with which the page saves it."""
    name, _, form = file_name.rpartition(".")
    return download_reply(file_name, make_file(source, name, form, workspace=workspace))


def download_reply(file_name: str, content: str | bytes) -> dict[str, Any]:
    """Return what `download` in `sharing.js` takes. JSON cannot hold bytes, so those go in base 64."""
    if isinstance(content, bytes):
        return {"file": file_name, "content": base64.b64encode(content).decode(), "base64": True}
    return {"file": file_name, "content": content}


def _subject(source: Source) -> Subject:
    if not isinstance(source, Source):
        raise KgqaError(f"A figure shows an explanation, an analysis or a graph, and not a {type(source).__name__}.")
    return "question" if isinstance(source, Explanation) else "analysis" if isinstance(source, Selection) else "graph"


def _table_file(table: tables.PaperTable, form: str) -> str:
    if form == "tex":
        return as_latex(table)
    rows = ([cell.value if isinstance(cell, tables.Number) else cell for cell in row] for row in table.rows)
    return as_csv(table.columns, rows)
