"""A table as LaTeX, in which no cell can run as a command."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from kgqa.ui.figures.labels import one_line
from kgqa.ui.figures.tables import Cell, Number, PaperTable

MAX_FLOATING_ROWS = 30  # a longer table is a longtable, which runs over several pages
_LINE, _PAGE_LINE = 56, 80  # the characters that a column of a paper holds in a small font, and that a page does
_COLUMN_GAP = 2  # characters
_NARROW = 12  # characters; a column that is no wider never wraps
_TO_ONE_COLUMN = (  # a longtable cannot be set in two columns
    r"\csname if@twocolumn\endcsname\onecolumn\let\afterlongtable\twocolumn\else\let\afterlongtable\relax\fi"
)
_NUMERIC = re.compile(r"[<–\d\s.,%+-]*")
_MATHS = {"<": "<", ">": ">", "|": "|", "→": r"\rightarrow", "←": r"\leftarrow", "−": "-", "α": r"\alpha"}
_MATHS |= {"≤": r"\leq", "≥": r"\geq", "≠": r"\neq"}
_ESCAPES = str.maketrans(
    {char: f"\\{char}" for char in "&%$#_{}"}
    | {char: f"${command}$" for char, command in _MATHS.items()}
    | {char: f"{{{char}}}" for char in "[]*"}  # at the start of a row, these would belong to the last line's end
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "`": r"\textasciigrave{}"}
    | {'"': r"\texttt{\char34}"}  # babel makes a command of it in some languages
)


class _Column(NamedTuple):
    width: int  # of its longest cell
    is_numeric: bool


def as_latex(table: PaperTable) -> str:
    """Write a table with its caption.

    If it is wider than a column of a paper, its wide columns wrap. If that is not enough, it spans the page.
    """
    columns = _columns(table)
    full = sum(column.width + _COLUMN_GAP for column in columns)
    least = sum(min(column.width, _NARROW) + _COLUMN_GAP for column in columns)
    is_long, spans_page = len(table.rows) > MAX_FLOATING_ROWS, least > _LINE
    room, num_wide = _PAGE_LINE if is_long or spans_page else _LINE, sum(column.width > _NARROW for column in columns)
    wrapping = ""
    if full > room and num_wide:
        share = (max(room - least, 0) / num_wide + _NARROW) / room
        wrapping = f"p{{{share:.2f}\\linewidth}}" if is_long else "X"
    types = f"{{@{{}}{''.join(_column_type(column, wrapping) for column in columns)}@{{}}}}"
    caption, small = f"\\caption{{{escape(table.caption)}}}", r"\small\setlength{\tabcolsep}{4pt}"
    head, body = [r"\toprule", _row(table.columns), r"\midrule"], [*map(_row, table.rows), r"\bottomrule"]
    if is_long:
        lines = [_TO_ONE_COLUMN, "{" + small, r"\begin{longtable}" + types, caption + r" \\", *head, r"\endfirsthead"]
        lines += [*head, r"\endhead", *body, r"\end{longtable}}", r"\afterlongtable"]
    else:
        outer, inner = "{table*}" if spans_page else "{table}", "{tabularx}" if wrapping else "{tabular}"
        lines = [r"\begin" + outer, r"\centering" + small, caption + r"\smallskip"]
        lines += [r"\begin" + inner + r"{\linewidth}" * bool(wrapping) + types, *head, *body]
        lines += [r"\end" + inner, r"\end" + outer]
    return "\n".join([r"% Needs \usepackage{booktabs,longtable,tabularx}", *lines, ""])


def escape(text: str) -> str:
    """Put a text on one line, and escape whatever LaTeX would not print as it is."""
    return re.sub(r"([-',])(?=\1)", r"\1{}", one_line(text).translate(_ESCAPES))  # doubled, these would be ligatures


def _row(cells: Sequence[Cell]) -> str:
    return " & ".join(_cell(cell) for cell in cells) + r" \\"


def _cell(cell: Cell) -> str:
    text = _text(cell)
    return escape(text.replace("-", "−", 1) if isinstance(cell, Number) and text.startswith("-") else text)


def _text(cell: Cell) -> str:
    if isinstance(cell, bool):
        return "yes" if cell else "no"
    return cell.text if isinstance(cell, Number) else "–" if cell is None else cell


def _columns(table: PaperTable) -> list[_Column]:
    columns = []
    for index, title in enumerate(table.columns):
        cells = [row[index] for row in table.rows]
        is_numeric = all(isinstance(cell, Number) or _NUMERIC.fullmatch(_text(cell)) for cell in cells)
        columns.append(_Column(max(map(len, (title, *map(_text, cells)))), is_numeric))
    return columns


def _column_type(column: _Column, wrapping: str) -> str:
    """Align numbers to the right. `wrapping` is the type that a wide column gets, or empty if there is room for it."""
    if wrapping and column.width > _NARROW:
        return f">{{\\ragged{'left' if column.is_numeric else 'right'}\\arraybackslash}}{wrapping}"
    return "r" if column.is_numeric else "l"
