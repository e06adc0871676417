"""A table as it was loaded: titles, Arrow columns, and the line of each row."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from kgqa.errors import KgqaError
from kgqa.formats import limits
from kgqa.formats.mapping import TableMapping
from kgqa.formats.report import MAX_LISTED, Report
from kgqa.formats.tabular.cells import TEXT, Mask, as_text, clean
from kgqa.graph.edges import Ints


class ForeignKey(NamedTuple):
    """Columns whose values, taken together, are those of columns in another table."""

    columns: tuple[str, ...]
    table: str
    targets: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Table:
    """Columns hold text, which is typed later; or numbers, dates or booleans; or lists of one of these."""

    name: str  # what a mapping calls it: the file's stem, the sheet's title or the database table's name
    source: str  # what messages call it, such as "staff.xlsx, sheet People"
    header: tuple[str, ...]  # as written, so perhaps empty or repeated
    columns: tuple[pa.Array, ...]
    lines: Ints
    header_line: int | None = None  # set where the header is only the first row of a file, and so may be data
    declared: TableMapping = field(default_factory=TableMapping)  # what the format itself says of its reading
    primary_key: tuple[str, ...] = ()
    foreign_keys: tuple[ForeignKey, ...] = ()
    decimal_mark: str = ""  # "." where the format writes numbers so; else it is guessed
    separator: str = ""  # between the cells of a text file
    other_name: str = ""  # of the file, where it has only this sheet

    @classmethod
    def of(cls, name: str, source: str, columns: dict[str, pa.Array], declared: TableMapping | None = None) -> "Table":
        """Make a table from columns by their titles, with rows numbered from 1."""
        lines = np.arange(1, 1 + max(map(len, columns.values()), default=0))
        declared = declared or TableMapping()
        return cls(name, source, tuple(columns), tuple(columns.values()), lines, declared=declared, decimal_mark=".")

    def __len__(self) -> int:
        return len(self.lines)

    def __getitem__(self, title: str) -> pa.Array:
        return self.columns[self.titles.index(title)]

    @cached_property
    def titles(self) -> tuple[str, ...]:
        """The header, with "column 3" for an empty title and a number after a repeated one."""
        return distinct_names(clean(title)[:200] or f"column {i}" for i, title in enumerate(self.header, 1))

    def take(self, rows: Ints | Mask) -> "Table":
        """Keep the rows with these indices, or those that the mask selects."""
        indices = np.flatnonzero(rows) if rows.dtype == bool else rows
        return replace(self, columns=tuple(column.take(indices) for column in self.columns), lines=self.lines[indices])

    def without_header(self, titles: Sequence[str] = ()) -> "Table":
        """Read the header as the first row of data, under the given titles or none."""
        header = (*titles, *[""] * len(self.header))[: len(self.header)]
        if self.header_line is None:
            return replace(self, header=header)
        columns = tuple(
            pa.concat_arrays([pa.array([title], TEXT), column.cast(TEXT)])
            for title, column in zip(self.header, self.columns, strict=True)
        )
        lines = np.append(self.header_line, self.lines)
        return replace(self, header=header, columns=columns, lines=lines, header_line=None)

    def skip(self, report: Report, rows: Ints | Mask, reason: str, title: str | None = None) -> None:
        """List these rows as skipped, or only their cells in the column with this title."""
        indices = np.flatnonzero(rows) if rows.dtype == bool else rows
        listed = self.take(indices[:MAX_LISTED])
        if title is None:
            cells = zip(*(column.to_pylist() for column in listed.columns), strict=True)
            texts = (" | ".join(map(as_text, row)).rstrip("| ") for row in cells)
        else:
            texts = (f"{title}: {as_text(cell)}" for cell in listed[title].to_pylist())
        report.skip_many(self.source, reason, len(indices), zip(listed.lines.tolist(), texts, strict=True))


def distinct_names(names: Iterable[str]) -> tuple[str, ...]:
    """Put a number after each name that repeats an earlier one."""
    last_number: dict[str, int] = {}
    for name in names:
        distinct = name
        while distinct in last_number:
            last_number[name] += 1
            distinct = f"{name} {last_number[name]}"
        last_number[distinct] = 1
    return tuple(last_number)


def check_shape(source: str, rows: int, columns: int, cells: int = 0) -> None:
    """Refuse a table that passes a limit, before its cells are loaded."""
    sizes = (
        (rows, limits.MAX_TRIPLES, "rows"),
        (columns, limits.MAX_COLUMNS, "columns"),
        (max(cells, rows * columns), limits.MAX_CELLS, "cells"),
    )
    for size, limit, unit in sizes:
        if size > limit:
            raise KgqaError(f"{source} has more than {limit:,} {unit}, which is the limit. Give a part of it.")


def check_table_count(source: str, tables: int) -> None:
    if tables > limits.MAX_TABLES:
        raise KgqaError(f"{source} has more than {limits.MAX_TABLES:,} tables, which is the limit. Give some of them.")
