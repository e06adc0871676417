"""A table as LaTeX, in which no cell can run as a command. It needs the packages booktabs and array."""

import re
from collections.abc import Sequence

from kgqa.ui.figures.tables import Cell, Number, PaperTable
from kgqa.unicode import tidy

MAX_FLOATING_ROWS = 45  # a longer table is a longtable, which runs over several pages
_LINE_CHARACTERS = 50  # what a column of a paper holds in a small font
_COLUMN_GAP = 3  # in characters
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


def as_latex(table: PaperTable) -> str:
    """Write a table with its caption. If it would be wider than a column of a paper, its text columns wrap."""
    is_long = len(table.rows) > MAX_FLOATING_ROWS
    columns = _column_types(table)
    caption = f"\\caption{{{escape(table.caption)}}}"
    head = [r"\toprule", _row(table.columns), r"\midrule"]
    body = [*map(_row, table.rows), r"\bottomrule"]
    if is_long:
        lines = [r"{\small", f"\\begin{{longtable}}{{{columns}}}", f"{caption} \\\\", *head, r"\endfirsthead", *head]
        lines += [r"\endhead", *body, r"\end{longtable}}"]
    else:
        lines = [r"\begin{table}", r"\centering\small", caption, f"\\begin{{tabular}}{{{columns}}}", *head, *body]
        lines += [r"\end{tabular}", r"\end{table}"]
    return "\n".join([f"% Needs \\usepackage{{array,booktabs{',longtable' * is_long}}}", *lines, ""])


def escape(text: str) -> str:
    """Put a text on one line, and escape whatever LaTeX would not print as it is."""
    return re.sub(r"([-',])(?=\1)", r"\1{}", tidy(text).translate(_ESCAPES))  # doubled, these would be ligatures


def _row(cells: Sequence[Cell]) -> str:
    return " & ".join(_cell(cell) for cell in cells) + r" \\"


def _cell(cell: Cell) -> str:
    text = _text(cell)
    return escape(text.replace("-", "−", 1) if isinstance(cell, Number) and text.startswith("-") else text)


def _text(cell: Cell) -> str:
    if isinstance(cell, bool):
        return "yes" if cell else "no"
    return cell.text if isinstance(cell, Number) else "–" if cell is None else cell


def _column_types(table: PaperTable) -> str:
    """Align numbers to the right. Where the table is too wide, the widest columns share the room that is left."""
    columns = [[row[index] for row in table.rows] for index in range(len(table.columns))]
    numeric = [all(isinstance(c, Number) or _NUMERIC.fullmatch(_text(c)) for c in cells) for cells in columns]
    texts = [[title, *map(_text, cells)] for title, cells in zip(table.columns, columns, strict=True)]
    full = [max(map(len, column)) for column in texts]
    least = [min(max((len(word) for text in column for word in text.split()), default=1), 16) for column in texts]
    room = _LINE_CHARACTERS - _COLUMN_GAP * (len(full) - 1)
    if sum(full) <= room:
        return f"@{{}}{''.join('r' if right else 'l' for right in numeric)}@{{}}"
    choices = (
        [max(low, min(high, limit)) for low, high in zip(least, full, strict=True)] for limit in range(room, 0, -1)
    )
    widths = next((choice for choice in choices if sum(choice) <= room), least)
    gaps = f"{2 * (len(full) - 1)}\\tabcolsep"
    types = (
        f"\n  >{{\\ragged{'left' if right else 'right'}\\arraybackslash}}"
        f"p{{\\dimexpr(\\linewidth-{gaps})*{width}/{sum(widths)}\\relax}}"
        for right, width in zip(numeric, widths, strict=True)
    )
    return f"@{{}}{''.join(types)}@{{}}"
