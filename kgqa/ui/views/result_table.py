"""The rows of a query as the answer's card shows them: a list, one row, or a table that may have a bar chart."""

from dataclasses import dataclass
from typing import Literal

from kgqa.answer.explanation import Explanation, Table
from kgqa.query.result import Cell, cell_text
from kgqa.ui.views.charts import Bar, bars

MAX_ROWS = 200
_CHARTED_FORMS = ("superlative", "ranking", "group", "comparison")
_GROUPED_FROM = 10_000  # a smaller number may be a year, and needs no thousands separator


@dataclass(frozen=True)
class ShownCell:
    text: str
    number: float | None
    sort_key: float | str | None  # a date sorts by its ISO text, however its source wrote it


@dataclass(frozen=True)
class ShownResult:
    layout: Literal["list", "row", "table"]
    rows: list[list[ShownCell]]
    numeric: list[int]  # the indexes of the columns that hold only numbers
    bars: list[Bar]  # one for each row, or none if there is no chart


def shown_result(explanation: Explanation) -> ShownResult | None:
    """Format the first rows of the table. A ranking or a grouping gets a bar for its last column of numbers."""
    if not (table := explanation.shown_table):
        return None
    rows = shown_cells(table, MAX_ROWS)
    columns = [[cell for cell in column if cell.sort_key is not None] for column in zip(*rows, strict=True)]
    numeric = [index for index, cells in enumerate(columns) if cells and all(c.number is not None for c in cells)]
    if len(table.columns) == 1:
        return ShownResult("list", rows, numeric, [])
    charted = numeric and explanation.form in _CHARTED_FORMS
    chart = bars("value", [row[numeric[-1]].number for row in rows]) if charted else []
    return ShownResult("row" if len(rows) == 1 and explanation.form != "columns" else "table", rows, numeric, chart)


def shown_cells(table: Table, max_rows: int | None = None) -> list[list[ShownCell]]:
    """Format the rows of a table, or only the first ones."""
    values = table.rows[:max_rows]
    texts = table.texts[:max_rows] or [tuple(map(cell_text, row)) for row in values]
    return [[_shown_cell(*cell) for cell in zip(*row, strict=True)] for row in zip(values, texts, strict=True)]


def _shown_cell(value: Cell, text: str) -> ShownCell:
    """Keep the source's own spelling, such as "15%". Round a plain number, and group the digits of a large one."""
    if value is None or isinstance(value, bool | str):
        return ShownCell(text, None, None if value is None else cell_text(value))
    if text == cell_text(value):
        rounded = round(value, 2) if abs(value) >= 1 else float(f"{value:.3g}")
        text = f"{rounded:{',' * (abs(value) >= _GROUPED_FROM)}}".removesuffix(".0")
    return ShownCell(text, value, value)
