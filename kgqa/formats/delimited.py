"""Lines of text as numbered rows of cells."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice

from kgqa.errors import KgqaError
from kgqa.formats.limits import MAX_LINE
from kgqa.formats.unpacking import Source

Row = tuple[int, list[str]]
"""The line on which it starts, and its cells."""

SAVE_AS_UTF8 = "Save it as UTF-8 (in a spreadsheet: CSV UTF-8)."
_DELIMITERS = "\t|;,"  # of two that fit equally, the first is less likely to be part of a name
_SAMPLE = 500  # lines
UNDECODED = re.compile("[\0\udc80-\udcff]")
_CELLS = {
    own: re.compile(rf'(?:^|{re.escape(own)})( *"(?:[^"]|"")*" *(?={re.escape(own)}|$)|[^{own}]*)') for own in "\t|"
}


def lines_of(source: Source) -> Iterator[str]:
    with source.path.open(encoding="utf-8-sig", errors="surrogateescape") as file:
        for number, line in enumerate(iter(partial(file.readline, MAX_LINE), ""), 1):
            if ("\0" in line or not line.isascii()) and UNDECODED.search(line):
                raise KgqaError(f"{source.name}, line {number}: this is not UTF-8 text. {SAVE_AS_UTF8}")
            if len(line) == MAX_LINE:
                raise KgqaError(f"{source.name}, line {number}: it passes the limit of {MAX_LINE:,} characters.")
            yield line


def delimited_rows(source: Source) -> Iterator[Row]:
    """Split by the separator that gives the most lines the same number of cells."""
    sample = list(islice(filter(str.strip, lines_of(source)), _SAMPLE))

    def fit(delimiter: str) -> tuple[float, bool]:
        rows = (next(split_rows(source.name, [line], delimiter), (0, []))[1] for line in sample)
        widths = Counter(len(cells) for cells in rows if len(cells) > 1)
        return max(
            ((count * (1 if width > 2 else 0.6), width > 2) for width, count in widths.items()), default=(0, False)
        )

    return split_rows(source.name, lines_of(source), max(_DELIMITERS, key=fit))


def split_rows(name: str, lines: Iterable[str], delimiter: str) -> Iterator[Row]:
    """The rows that are not blank. With tabs or pipes a row is one line, so a stray quotation mark swallows nothing."""
    if delimiter in _CELLS:
        for number, line in enumerate(lines, 1):
            if '"' in line:
                cells = [_unquoted(cell.strip()) for cell in _CELLS[delimiter].findall(line.rstrip("\n"))]
            else:
                cells = list(map(str.strip, line.split(delimiter)))
            if any(cells):
                yield number, cells
        return
    reader, number = csv.reader(lines, delimiter=delimiter, skipinitialspace=True), 1
    try:
        for row in reader:
            if any(cells := list(map(str.strip, row))):
                yield number, cells
            number = reader.line_num + 1
    except csv.Error as error:
        raise KgqaError(f"{name}, line {number}: {error}. Check its quotation marks.") from error


def _unquoted(cell: str) -> str:
    return cell[1:-1].replace('""', '"').strip() if re.fullmatch(r'"(?:[^"]|"")*"', cell) else cell
