"""CSV files for a spreadsheet, in which no cell can run as a formula."""

import csv
import io
from collections.abc import Iterable, Sequence

from kgqa.evaluation.analysis.records import Record, Row
from kgqa.formats.write_csv import escape_formula

_COLUMNS = (
    *("question", "gold", "choices", "best", "right", "cause", "gold_rank", "confidence"),
    *("hops", "chain", "forward", "backward", "answered", "unused_words", "whole", "form", "reading"),
    *("misreading", "false_edge"),
)
_BASELINE_COLUMNS = ("best", "answered", "right", "cause", "confidence")


def records_csv(records: Iterable[Record | Row]) -> str:
    """Write a line for each record, with its file's own columns. A comparison's also gets the baseline's answer."""
    rows = [item if isinstance(item, Row) else Row(item) for item in records]
    compared = _BASELINE_COLUMNS if any(row.baseline for row in rows) else ()
    titles = list(dict.fromkeys(title for record, _ in rows for title, _ in record.columns))
    lines = (
        [
            *(getattr(record, name) for name in _COLUMNS),
            *(getattr(baseline, name, None) for name in compared),
            *(tuple(value for key, value in record.columns if key == title) for title in titles),
        ]
        for record, baseline in rows
    )
    header = [*_COLUMNS, *(f"baseline_{name}" for name in compared)]
    return as_csv([*header, *(f"given {title}" if title in header else title for title in titles)], lines)


def as_csv(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Write CSV that starts with a byte-order mark, by which Excel recognises UTF-8. Tuples are joined by `|`."""
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(map(_cell, row) for row in (header, *rows))
    return "\ufeff" + text.getvalue()


def _cell(value: object) -> object:
    text = "|".join(value) if isinstance(value, tuple) else value
    return escape_formula(text) if isinstance(text, str) else text
