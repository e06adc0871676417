"""CSV files for a spreadsheet, in which no cell can run as a formula."""

import csv
import io
from collections.abc import Iterable, Sequence

from kgqa.evaluation.analysis.records import Record, Row
from kgqa.formats.write_csv import escape_formula

_COLUMNS = (
    *("question", "gold", "choices", "best", "right", "cause", "gold_rank", "confidence"),
    *("hops", "chain", "forward", "backward", "answered", "unused_words", "whole", "form", "reading"),
)
_BASELINE_COLUMNS = ("best", "answered", "right", "cause", "confidence")


def records_csv(records: Iterable[Record | Row]) -> str:
    """Write a line for each record. The rows of a comparison also get the baseline's answer, in further columns."""
    rows = [item if isinstance(item, Row) else Row(item) for item in records]
    compared = _BASELINE_COLUMNS if any(row.baseline for row in rows) else ()
    lines = (
        [*(getattr(record, name) for name in _COLUMNS), *(getattr(baseline, name, None) for name in compared)]
        for record, baseline in rows
    )
    return as_csv([*_COLUMNS, *(f"baseline_{name}" for name in compared)], lines)


def as_csv(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Write CSV that starts with a byte-order mark, by which Excel recognises UTF-8. Tuples are joined by `|`."""
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(map(_cell, row) for row in (header, *rows))
    return "\ufeff" + text.getvalue()


def _cell(value: object) -> object:
    text = "|".join(value) if isinstance(value, tuple) else value
    return escape_formula(text) if isinstance(text, str) else text
