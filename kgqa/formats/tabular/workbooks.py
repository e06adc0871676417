"""Reading a workbook's sheets as they are shown: 15%, 007, and a merged cell in each of its rows."""

import io
import re
import warnings
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from kgqa.errors import KgqaError
from kgqa.formats.report import Report
from kgqa.formats.tabular.cells import as_text
from kgqa.formats.tabular.rows import Row, Rows
from kgqa.formats.tabular.table import check_shape
from kgqa.formats.unpacking import Source

_ERROR = "the cell shows an error; mend its formula"
_NOT_CALCULATED = "the cell's formula was never calculated; open the workbook in a spreadsheet and save it"
# In its read-only mode, which keeps memory low, openpyxl does not report these three.
_MERGED = re.compile(rb'<(?:\w+:)?mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')
_HIDDEN = re.compile(rb'<(?:\w+:)?col (?=[^<>]*hidden="(?:1|true)")(?=[^<>]*min="(\d+)")(?=[^<>]*max="(\d+)")')
_NO_VALUE = re.compile(rb'<c r="([A-Z]+)(\d+)"(?![^<>]*t="str")[^<>]*><f>([^<]*)</f>(?:<v ?/>|<v></v>)?</c>')


def read_sheets(source: Source, report: Report) -> list[tuple[str, Rows]]:
    """Return the title and the rows of each visible sheet. Hidden sheets and columns are left out and noted."""
    from openpyxl import load_workbook

    content, sheets = source.path.read_bytes(), []
    try:
        with warnings.catch_warnings(action="ignore"), zipfile.ZipFile(io.BytesIO(content)) as archive:
            for sheet in load_workbook(io.BytesIO(content), read_only=True, data_only=True).worksheets:
                name = f"{source.name}, sheet {sheet.title}"
                if sheet.sheet_state != "visible":
                    report.note(f"{name} is hidden, and is left out. Unhide it to have it read.")
                    continue
                xml = archive.read(sheet._worksheet_path)  # type: ignore[attr-defined]
                sheets.append((sheet.title, Rows.of(name, _rows(sheet, xml, name, report))))
    except KgqaError:
        raise
    except Exception as error:  # openpyxl passes on whatever its parsers raise
        raise KgqaError(
            f"{source.name} is not a workbook that can be read ({str(error)[:200]}). Save it again."
        ) from error
    return sheets


def _rows(sheet: Any, xml: bytes, name: str, report: Report) -> Iterator[Row]:
    from openpyxl.utils import get_column_letter, range_boundaries

    for letters, line, formula in _NO_VALUE.findall(xml):
        report.skip(name, int(line), _NOT_CALCULATED, f"{letters.decode()}{int(line)}: ={formula.decode()}")
    merged_from = defaultdict(list)  # by first row: the column's index, and the last row
    for reference in _MERGED.findall(xml):
        column, first, _, last = range_boundaries(reference.decode())
        merged_from[first].append(((column or 1) - 1, last or 0))
    hidden = [range(int(first) - 1, int(last)) for first, last in _HIDDEN.findall(xml)]
    left_out: dict[int, str] = {}  # the first text of each hidden column
    merged: dict[int, tuple[str, int]] = {}  # by column: the text, and the last row
    seen = 0
    sheet.reset_dimensions()  # those that a file states are often wrong
    for line, row in enumerate(sheet.iter_rows(), 1):
        check_shape(name, line, 1, seen := seen + len(row))
        cells = [_shown(cell) for cell in row]
        for cell in row:
            if cell.data_type == "e":
                report.skip(name, line, _ERROR, f"{cell.coordinate}: {cell.value}")
        if any(cells):
            for column, (text, last) in merged.items():
                if last >= line:
                    cells += [""] * (column + 1 - len(cells))
                    cells[column] = text
        merged |= {column: (cells[column], last) for column, last in merged_from.get(line, ()) if column < len(cells)}
        for columns in hidden:
            for column in columns[: max(len(cells) - columns.start, 0)]:
                if cells[column]:
                    left_out.setdefault(column, cells[column])
                cells[column] = ""
        while cells and not cells[-1]:
            cells.pop()
        yield line, cells
    if left_out:
        letters = ", ".join(get_column_letter(column + 1) for column in sorted(left_out))
        report.note(f"{name}: these columns are hidden, and are left out: {letters}. Unhide them to have them read.")


def _shown(cell: Any) -> str:
    """A cell's value, with the percent sign, the currency or the leading zeros that its format shows."""
    value = cell.value
    if value is None or cell.data_type == "e":
        return ""
    if isinstance(value, bool) or not isinstance(value, int | float):
        return as_text(value)
    form = cell.number_format.partition(";")[0]
    if "%" in re.sub(r'"[^"]*"|\\.', "", form):
        return f"{_number(value * 100)}%"
    if isinstance(value, int) and value >= 0 and set(form) == {"0"}:
        return str(value).zfill(len(form))
    if currency := re.search(r"[$€£¥₹]", form.replace("[$", "")):
        amount = f"{abs(value):.2f}" if ".00" in form and round(value, 2) == value else _number(abs(value))
        return "-" * (value < 0) + currency[0] + amount
    return _number(value)


def _number(value: float) -> str:
    """Spreadsheets show fifteen digits, so that 0.1 + 0.2 is 0.3."""
    return as_text(value if isinstance(value, int) else float(f"{value:.15g}"))
