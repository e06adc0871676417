"""Rows of text cells, as a text file or a sheet has them, and finding the table among them."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kgqa.errors import KgqaError
from kgqa.formats.report import Report
from kgqa.formats.tabular.cells import TEXT, integers, mask, matches, pick
from kgqa.formats.tabular.table import Table, check_shape
from kgqa.graph.edges import Ints

Row = tuple[int, list[str]]
"""The line on which a row starts, and its cells."""

_BATCH = 20_000  # rows
_SAMPLE = 500  # rows
_HEADER_WITHIN = 30  # rows
_TOO_WIDE = "it has more cells than the others; put quotation marks around a name that holds the separator"
_SHIFTED = "it has fewer cells than the others, and they do not fit their columns; add the missing separator"
_NUMERIC = r"^[-+(]?\D?\d[\d\s.,:/%)-]*$"


@dataclass(frozen=True)
class Rows:
    """The rows that are not blank. They may differ in length."""

    cells: pa.Array  # of all rows, end to end, without spaces around them
    starts: Ints  # of each row in `cells`
    lengths: Ints
    widths: Ints  # the lengths without the empty cells at the end
    lines: Ints
    separator: str = ""

    @classmethod
    def of(cls, name: str, rows: Iterable[Row], separator: str = "") -> "Rows":
        """Gather rows in batches, and stop as soon as they pass a limit."""
        lines: list[int] = []
        batches, remaining, cells = [pa.array([], pa.large_list(TEXT))], iter(rows), 0
        while batch := list(islice(remaining, _BATCH)):
            lines += [line for line, _ in batch]
            batches.append(pa.array([row for _, row in batch], pa.large_list(TEXT)))
            check_shape(name, len(lines), 1, cells := cells + len(batches[-1].values))
        return cls.from_lists(pa.concat_arrays(batches), np.array(lines, np.int64), separator)

    @classmethod
    def from_lists(cls, lists: pa.Array, lines: Ints, separator: str = "") -> "Rows":
        cells, offsets = pc.utf8_trim_whitespace(lists.values), integers(lists.offsets)
        filled = np.append(-1, np.flatnonzero(mask(pc.not_equal(cells, ""))))
        widths = filled[filled.searchsorted(offsets[1:]) - 1] + 1 - offsets[:-1]
        kept = widths > 0
        return cls(cells, offsets[:-1][kept], np.diff(offsets)[kept], widths[kept], lines[kept], separator)

    def __len__(self) -> int:
        return len(self.lines)

    def __getitem__(self, index: int) -> list[str]:
        return list(self.cells.slice(self.starts[index], self.lengths[index]).to_pylist())

    def __iter__(self) -> Iterator[Row]:
        return ((line, self[index]) for index, line in enumerate(self.lines.tolist()))

    def column(self, position: int, rows: Ints) -> pa.Array:
        """The cells at one position of these rows, with null where a row is too short."""
        return pick(self.cells, np.where(self.lengths[rows] > position, self.starts[rows] + position, -1))

    def skip(self, report: Report, source: str, rows: Ints, reason: str) -> None:
        texts = ((int(self.lines[row]), " | ".join(self[row]).strip("| ")) for row in rows)
        report.skip_many(source, reason, len(rows), texts)


def table_from_rows(rows: Rows, name: str, source: str, report: Report, **fields: Any) -> Table:
    """Take the first full row as the header. Title rows above it and ragged rows below it are listed."""
    if not len(rows):
        raise KgqaError(f"{source} is empty.")
    first = _header_row(rows)
    rows.skip(report, source, np.arange(first), "it is above the header")
    header, body = rows[first], np.arange(first + 1, len(rows))
    width = max(int(rows.widths[first]), _usual(rows.widths[first : first + _SAMPLE]))
    if not rows.separator:  # a sheet's cells cannot slip into another column
        width = int(rows.widths[first:].max())
    elif len(header) == width - 1 and len(body) > 1 and (rows.lengths[body] == width).all():
        header = ["", *header]  # R writes no title above its row names
    check_shape(source, len(body), width)
    header = (header + [""] * width)[:width]
    too_wide = rows.widths[body] > width
    rows.skip(report, source, body[too_wide], _TOO_WIDE)
    body = body[~too_wide]
    repeats = body[rows.widths[body] == rows.widths[first]]  # files that were joined end to end repeat the header
    for position, title in enumerate(header):
        repeats = repeats[mask(pc.equal(rows.column(position, repeats), title))]
    body = np.setdiff1d(body, repeats, assume_unique=True)
    if rows.separator:
        body = _without_shifted(rows, body, width, source, report)
    columns = [(title, rows.column(position, body)) for position, title in enumerate(header)]
    used = [(title, cells) for title, cells in columns if title or rows.separator or _is_filled(cells)]
    while not used[0][0] and not _is_filled(used[0][1]):
        del used[0]
    titles, arrays = zip(*used, strict=True)
    line = int(rows.lines[first])
    return Table(name, source, titles, arrays, rows.lines[body], line, separator=rows.separator, **fields)


def _is_filled(cells: pa.Array) -> bool:
    return bool(mask(pc.not_equal(cells, "")).any())


def _usual(counts: Ints) -> int:
    return int(np.sort(counts)[len(counts) * 3 // 5])


def _header_row(rows: Rows) -> int:
    """The index of the first row that is not a title, a comment or a line such as "Exported:, 3 May"."""
    sample = [rows[index] for index in range(min(len(rows), _SAMPLE))]
    filled = np.array([sum(map(bool, cells)) for cells in sample])
    usual = _usual(filled[filled > 1]) if (filled > 1).sum() > (filled == 1).sum() / 4 else 1
    usual_length = _usual(rows.lengths[:_SAMPLE])
    for index, cells in enumerate(sample[:_HEADER_WITHIN]):
        opening = next(filter(None, cells))
        set_apart = index + 1 < len(rows) and rows.lines[index + 1] > rows.lines[index] + 1
        remark = bool(re.search(r"^#|^//|^%|:$|: ", opening)) or set_apart or ", " in ",".join(cells)
        short = len(cells) < usual_length - 1
        is_longer = len(cells) > usual_length and bool(rows.separator)
        has_index = bool(rows.separator) and not cells[0] and filled[index] == len(cells) - 1 >= usual - 1
        if has_index or (filled[index] >= usual and not (opening[0] in "#%" and is_longer)):
            return index
        if filled[index] > max(usual / 2, 1) and not remark and not (short and rows.separator):
            following = sample[index + 1 : index + 2]
            if not (following and _all_words(following[0], usual) and not all(_all_words(row, 0) for row in sample)):
                return index
    return 0


def _all_words(cells: list[str], least: int) -> bool:
    return sum(map(bool, cells)) >= least and not any(re.match(_NUMERIC, cell) for cell in cells)


def _without_shifted(rows: Rows, body: Ints, width: int, source: str, report: Report) -> Ints:
    """A short row is read as if its last cells were empty, unless its cells fit better with a gap among them."""
    is_short = (rows.lengths[body] < width) & (rows.widths[body] > 1)
    short, whole = body[is_short], body[~is_short][:_SAMPLE]
    if not len(short) or not len(whole):
        return body

    def misfits(position: int, column: int) -> Ints:
        """Whether each short row has text at this position where the column has only numbers, or the reverse."""
        others, cells = rows.column(column, whole), rows.column(position, short)
        numeric = matches(others.filter(pc.not_equal(others, "")), _NUMERIC)
        if not len(numeric) or numeric.all() != numeric.any():
            return np.zeros(len(short), np.int64)
        return (mask(pc.not_equal(cells, "")) & (matches(cells, _NUMERIC) != numeric[0])).astype(np.int64)

    shifted, gain = np.zeros(len(short), bool), np.zeros(len(short), np.int64)
    for gap in reversed(range(width - 1) if width > 3 else ()):
        gain += misfits(gap, gap) - misfits(gap, gap + 1)
        shifted |= gain > 0
    rows.skip(report, source, short[shifted], _SHIFTED)
    if len(padded := rows.lines[short[~shifted]]) and width > 3:
        lines = ", ".join(f"line {line}" for line in padded[:5]) + f" and {len(padded) - 5:,} more" * (len(padded) > 5)
        report.note(f"{source}: rows with fewer cells than the header are read with their last ones empty: {lines}.")
    return np.setdiff1d(body, short[shifted], assume_unique=True)
