"""Tables for a spreadsheet, in which no cell can run as a formula."""

import csv
import io
import unicodedata
from collections.abc import Iterable, Sequence

from kgqa.evaluation.analysis.records import Record

_COLUMNS = (
    "question",
    "gold",
    "choices",
    "best",
    "right",
    "cause",
    "gold_rank",
    "confidence",
    "hops",
    "chain",
    "forward",
    "backward",
)


def records_csv(records: Iterable[Record]) -> str:
    return as_csv(_COLUMNS, ([getattr(record, column) for column in _COLUMNS] for record in records))


def as_csv(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """With a byte-order mark, by which Excel knows UTF-8. Lists are joined by `|`."""
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows([header, *(map(_inert, row) for row in rows)])
    return "\ufeff" + text.getvalue()


def _inert(cell: object) -> object:
    """A spreadsheet that splits at semicolons or tabs ignores the quotes, so what follows those is disarmed too."""
    if isinstance(cell, tuple):
        cell = "|".join(cell)
    if not isinstance(cell, str):
        return cell
    parts = " ".join(cell.split()).split(";")
    starts = (unicodedata.normalize("NFKC", part).lstrip(' "')[:1] for part in parts)
    return ";".join("'" * (start in ("=", "+", "-", "@")) + part for start, part in zip(starts, parts, strict=True))
