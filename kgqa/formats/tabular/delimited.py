"""Splitting text into rows of cells, by whichever separator it uses."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from kgqa.errors import KgqaError
from kgqa.formats.limits import MAX_COLUMNS, MAX_LINE
from kgqa.formats.tabular.cells import TEXT, integers
from kgqa.formats.tabular.rows import Row, Rows
from kgqa.formats.tabular.table import check_shape

_SEPARATORS = "\t|;,"  # of two that fit equally, the first is less likely to be part of a name
_SAMPLE = 500  # lines
_QUOTED = r'"[^"]*(?:""[^"]*)*"'
_CELLS = {
    separator: re.compile(rf"(?:^|[{separator}])( *{_QUOTED} *(?=[{separator}]|$)|[^{separator}]*)")
    for separator in "\t|"
}
csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))


def read_rows(text: str, name: str) -> Rows:
    """Split by tabs, pipes, semicolons, commas or spaces: whichever gives the most lines the same number of cells."""
    check_shape(name, text.count("\n"), 1)
    lines = pc.split_pattern(pa.array([text], TEXT), "\n").values
    if len(too_long := np.flatnonzero(integers(pc.utf8_length(lines)) >= MAX_LINE)):
        raise KgqaError(f"{name}, line {too_long[0] + 1}: it passes the limit of {MAX_LINE:,} characters.")
    separator = _separator(name, list(islice(filter(str.strip, _each(lines)), _SAMPLE)))
    check_shape(name, 1, 1, text.count(separator))
    numbers = np.arange(1, len(lines) + 1)
    if '"' not in text:
        split = pc.split_pattern(lines, separator)
        if separator == " ":
            split = pc.utf8_split_whitespace(pc.utf8_trim_whitespace(lines))
        return Rows.from_lists(split, numbers, separator)
    if separator in ",;" and f'{separator} "' not in text and (regular := _regular_rows(text, separator)) is not None:
        return Rows.from_lists(regular, numbers[: len(regular)], separator)
    try:
        return Rows.of(name, _quoted_rows(name, (f"{line}\n" for line in _each(lines)), separator), separator)
    except _RunsOn:
        if separator not in _CELLS:
            raise
    return Rows.of(name, split_rows(name, _each(lines), separator), separator)


def split_rows(name: str, lines: Iterable[str], separator: str) -> Iterator[Row]:
    """The rows that are not blank. With tabs or pipes a row is one line, so a stray quotation mark swallows nothing."""
    if separator in _CELLS:
        rows: Iterable[Row] = enumerate((_line_cells(line, separator) for line in lines), 1)
    else:
        rows = _quoted_rows(name, lines, separator)
    for number, row in rows:
        if any(cells := list(map(str.strip, row))):
            yield number, cells


class _RunsOn(KgqaError):
    """A quotation mark is not where the rules of CSV allow one."""


def _regular_rows(text: str, separator: str) -> pa.Array | None:
    """Parse quickly, with Arrow, if each line is one row and all have the same number of cells."""
    width = len(next(csv.reader([text[:MAX_LINE].partition("\n")[0]], delimiter=separator), []))
    if not 1 < width <= MAX_COLUMNS:
        return None
    titles = list(map(str, range(width)))
    try:
        table = arrow_csv.read_csv(
            pa.BufferReader(text.encode()),
            arrow_csv.ReadOptions(column_names=titles, block_size=8 * MAX_LINE),
            arrow_csv.ParseOptions(delimiter=separator),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(titles, TEXT)),
        )
    except pa.ArrowInvalid:
        return None
    if len(table) != text.count("\n") + (not text.endswith("\n")):
        return None
    by_column = pa.concat_arrays([chunk for column in table.columns for chunk in column.chunks])
    by_row = by_column.take(np.arange(len(by_column)).reshape(width, -1).T.ravel())
    return pa.LargeListArray.from_arrays(np.arange(0, len(by_row) + 1, width), by_row)


def _each(lines: pa.Array) -> Iterator[str]:
    for start in range(0, len(lines), 10_000):
        yield from lines.slice(start, 10_000).to_pylist()


def _line_cells(line: str, separator: str) -> list[str]:
    if '"' not in line:
        return line.split(separator)
    cells = map(str.strip, _CELLS[separator].findall(line.rstrip("\n")))
    return [cell[1:-1].replace('""', '"') if re.fullmatch(_QUOTED, cell) else cell for cell in cells]


def _quoted_rows(name: str, lines: Iterable[str], separator: str) -> Iterator[Row]:
    """Rows by the rules of CSV, under which a quoted cell may hold line breaks."""
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=separator in _CELLS)
    number = width = 1
    try:
        for row in reader:
            if reader.line_num > number and _swallows_rows(row, separator, width):
                raise _RunsOn(f"{name}, line {number}: a cell runs on into the next rows. Check its quotation marks.")
            yield number, row
            number, width = reader.line_num + 1, len(row) or width
    except csv.Error as error:
        raise _RunsOn(f"{name}, line {number}: {error}. Check its quotation marks.") from error


def _swallows_rows(row: list[str], separator: str, width: int) -> bool:
    """Whether a line break in a cell comes from an unclosed quotation mark: the next line then looks like a row."""
    following = [cell.split("\n")[1] for cell in row if "\n" in cell]
    if separator in _CELLS:
        return any(separator in line for line in following)
    like_a_row = max(width, len(row), 2) - 1
    return any(line.count(separator) - line.count(f"{separator} ") >= like_a_row for line in following)


def _separator(name: str, sample: list[str]) -> str:
    def commonest_width(separator: str) -> tuple[float, int, int]:
        widths = Counter(len(cells) for line in sample for _, cells in split_rows(name, [line], separator))
        fits = ((count * (1 if width > 2 else 0.6), width, count) for width, count in widths.items() if width > 1)
        return max(fits, default=(0, 0, 0))

    def splits_header(separator: str) -> bool:
        """Decimal commas and lists split the rows evenly too, but not the titles."""
        return any(len(cells) == fits[separator][1] for _, cells in split_rows(name, sample[:1], separator))

    if sample and (stated := re.fullmatch(r'"?sep=([\t|;,])"?', sample[0])):
        return stated[1]
    fits = {separator: commonest_width(separator) for separator in _SEPARATORS}
    best = max(_SEPARATORS, key=lambda separator: fits[separator][0] * (2 if splits_header(separator) else 1))
    if fits[best][2] < len(sample) / 2 and _is_space_separated(name, [line for line in sample if line[0] not in "#%"]):
        return " "
    return best if fits[best][2] else ","


def _is_space_separated(name: str, sample: list[str]) -> bool:
    """Whether the lines are triples with a relation's name in the middle, or numbers, rather than plain names."""
    rows = [list(filter(None, cells)) for line in sample for _, cells in split_rows(name, [line], " ")]
    triples = [cells for cells in rows if len(cells) == 3 and not cells[1].istitle()]
    numbers = [cells for cells in rows if len(cells) in (2, 3) and cells[0].isdecimal() and cells[1].isdecimal()]
    evident = len(rows) > 1 or any(not cells[1].isalpha() for cells in triples)
    return evident and max(len(triples), len(numbers)) >= 0.8 * len(rows)
