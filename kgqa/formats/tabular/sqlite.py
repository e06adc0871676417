"""The tables of an SQLite database, with their declared keys. The database is never written to."""

import shutil
import sqlite3
from collections.abc import Container, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from itertools import count, groupby
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from kgqa.errors import KgqaError
from kgqa.formats.limits import ANY_RATIO, check_size
from kgqa.formats.mapping import ColumnMapping, TableMapping
from kgqa.formats.report import Report
from kgqa.formats.tabular.json_tables import column_of
from kgqa.formats.tabular.table import ForeignKey, Table, check_shape, check_table_count
from kgqa.formats.unpacking import Source

SIGNATURE = b"SQLite format 3\0"
_BOOKKEEPING = ("sqlite_", "android_metadata", "alembic_version", "django_migrations", "schema_migrations")
_MAX_STEPS = 500_000  # thousands of SQLite's instructions for one view, which may never end
_UUID = 16  # bytes


def read_database(source: Source, report: Report, views: Container[str] = ()) -> list[Table]:
    """Read every table, and these views. Other views only repeat what the tables hold."""
    try:
        with _opened(source.path) as database:
            listed = database.execute("SELECT name, type FROM pragma_table_list WHERE schema = 'main' ORDER BY name")
            found = [(name, kind) for name, kind in listed if kind != "shadow" and not name.startswith(_BOOKKEEPING)]
            check_table_count(source.name, len(found))
            if others := [name for name, kind in found if kind != "table" and name not in views]:
                report.note(
                    f"{source.name}: these views and virtual tables are left out: {', '.join(others)}. "
                    "To read one, give it a role in a mapping."
                )
            names = [name for name, _ in found if name not in others]
            reader = _Reader(database, source, report)
            return [reader.table(name, names) for name in names]
    except sqlite3.Error as error:
        cause = "one of its views does not end" if str(error) == "interrupted" else str(error)
        raise KgqaError(f"{source.name} cannot be read as an SQLite database: {cause}.") from error


@contextmanager
def _opened(path: Path) -> Iterator[sqlite3.Connection]:
    """Connect without leaving a file behind, as even a read-only connection does with a write-ahead log."""
    path = path.resolve()
    log, shared = (path.with_name(path.name + ending) for ending in ("-wal", "-shm"))
    with path.open("rb") as file:
        uses_log = file.read(19)[18:] == b"\2"
    with TemporaryDirectory(prefix="kgqa-") as folder:
        at_rest = uses_log and not log.exists()
        if log.exists() and not shared.exists():  # no program has it open, but the log holds its latest rows
            shutil.copyfile(log, Path(folder, "copy-wal"))
            path = shutil.copyfile(path, Path(folder, "copy"))
        with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro{'&immutable=1' * at_rest}", uri=True)) as database:
            database.text_factory = lambda content: content.decode(errors="replace")
            database.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, ANY_RATIO)
            database.execute("PRAGMA trusted_schema = OFF")
            database.execute("BEGIN")  # so that all tables are read as they were at one moment
            yield database


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


class _Reader:
    """Reads one database's tables, and holds their total size to the limits."""

    def __init__(self, database: sqlite3.Connection, source: Source, report: Report) -> None:
        self._database, self._source, self._report = database, source, report
        self._file_size = self._one("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size")
        self._size = 0

    def table(self, name: str, names: list[str]) -> Table:
        source, steps = f"{self._source.name}, table {name}", count()
        self._database.set_progress_handler(lambda: next(steps) > _MAX_STEPS, 1_000)
        types = dict(self._database.execute("SELECT name, type FROM pragma_table_xinfo(?) WHERE hidden != 1", [name]))
        check_shape(source, self._one(f"SELECT count(*) FROM {_quoted(name)}"), len(types))
        primary_key, foreign_keys = self._primary_key(name), tuple(self._foreign_keys(name, names))
        keys = {*primary_key, *(column for key in foreign_keys for column in key.columns)}
        cells: dict[str, list[Any]] = {title: [] for title in types}
        selected = (f"iif(typeof({c}) = 'blob' AND length({c}) > {_UUID}, x'', {c})" for c in map(_quoted, types))
        cursor = self._database.execute(f"SELECT {', '.join(selected)} FROM {_quoted(name)}")
        for row in cursor:
            self._size += sum([len(cell) for cell in row if type(cell) is str])
            check_size(self._source.name, self._size, self._file_size)
            for column, cell in zip(cells.values(), row, strict=True):
                column.append(cell)
        for title, column in list(cells.items()):
            if bytes not in set(map(type, column)):
                continue
            cells[title] = [(cell.hex() if title in keys else None) if type(cell) is bytes else cell for cell in column]
            if title not in keys:
                self._report.note(f"{source}: the binary data (BLOBs) in the column {title} is left out.")
        booleans = {title: ColumnMapping(type="boolean") for title in types if types[title].upper().startswith("BOOL")}
        columns = {title: column_of(column) for title, column in cells.items()}
        table = Table.of(name, source, columns, TableMapping(columns=booleans))
        return replace(table, primary_key=primary_key, foreign_keys=foreign_keys)

    def _one(self, query: str) -> int:
        return int(self._database.execute(query).fetchone()[0])

    def _primary_key(self, name: str) -> tuple[str, ...]:
        rows = self._database.execute("SELECT name FROM pragma_table_info(?) WHERE pk ORDER BY pk", [name])
        return tuple(title for (title,) in rows)

    def _foreign_keys(self, name: str, names: list[str]) -> Iterator[ForeignKey]:
        """SQL's names are the same in any case. A key that names no columns refers to the primary key."""
        query = 'SELECT id, "table", "from", "to" FROM pragma_foreign_key_list(?) ORDER BY id, seq'
        for _, parts in groupby(self._database.execute(query, [name]).fetchall(), lambda part: part[0]):
            _, (written, *_), columns, targets = zip(*parts, strict=True)
            if (table := next((other for other in names if other.lower() == written.lower()), None)) is None:
                continue
            rows = self._database.execute("SELECT name FROM pragma_table_xinfo(?)", [table])
            titles = {title.lower(): title for (title,) in rows}
            targets = (
                tuple(titles.get(title.lower()) for title in targets) if all(targets) else self._primary_key(table)
            )
            if all(targets) and len(targets) == len(columns):
                yield ForeignKey(columns, table, targets)
