"""Tags and notes on questions, in one SQLite file of the user's own."""

import os
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from platformdirs import user_data_path

from kgqa.errors import KgqaError
from kgqa.evaluation.analysis.sheets import as_csv
from kgqa.unicode import tidy

FORMAT_VERSION = 1
MAX_NOTE, MAX_TAGS = 10_000, 1_000  # characters
_APPLICATION = int.from_bytes(b"kgqa")
_TABLE = """CREATE TABLE notes (
    workspace TEXT NOT NULL, key TEXT NOT NULL, question TEXT NOT NULL, tags TEXT NOT NULL, text TEXT NOT NULL,
    changed TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ')), PRIMARY KEY (workspace, key))"""


class Note(NamedTuple):
    workspace: str
    question: str
    tags: tuple[str, ...]
    text: str
    changed: str  # in UTC


def note_key(question: str) -> str:
    """A note stays with its question in any case, and with or without brackets and a question mark."""
    return tidy(question).replace("[", "").replace("]", "").casefold().rstrip("? ")


class Notes:
    def __init__(self, path: str | os.PathLike[str] | None = None) -> None:
        """By default KGQA_NOTES, or else a file in the user's data folder. It is made by the first note."""
        self.path = Path(path or os.environ.get("KGQA_NOTES") or user_data_path("kgqa") / "notes.sqlite").expanduser()

    def put(self, workspace: str, question: str, tags: Sequence[str] | None = None, text: str | None = None) -> None:
        """What is None stays as it is. A note left with no tags and no text is removed."""
        if tags is not None:
            parts = ",".join([tags] if isinstance(tags, str) else tags).split(",")
            tags = ",".join(dict.fromkeys(filter(None, map(tidy, parts))))
        if len(text or "") > MAX_NOTE or len(tags or "") > MAX_TAGS:
            raise KgqaError(f"A note has at most {MAX_NOTE:,} characters, and its tags {MAX_TAGS:,}.")
        if not (key := note_key(question)):
            raise KgqaError("A note needs a question.")
        with self._opened(writing=True) as store:
            old = store.execute(
                "SELECT tags, text FROM notes WHERE workspace = ? AND key = ?", (workspace, key)
            ).fetchone()
            new = [before if now is None else now for now, before in zip((tags, text), old or ("", ""), strict=True)]
            store.execute("DELETE FROM notes WHERE workspace = ? AND key = ?", (workspace, key))
            if any(part.strip() for part in new):
                row = (workspace, key, tidy(question), *new)
                store.execute("INSERT INTO notes (workspace, key, question, tags, text) VALUES (?, ?, ?, ?, ?)", row)

    def get(self, workspace: str, question: str) -> Note | None:
        return next(iter(self._select("workspace = ? AND key = ?", workspace, note_key(question))), None)

    def all(self, workspace: str | None = None) -> list[Note]:
        """Oldest first."""
        return self._select("workspace = coalesce(?, workspace)", workspace)

    def by_key(self, workspace: str) -> dict[str, Note]:
        """By `note_key`."""
        return {note_key(note.question): note for note in self.all(workspace)}

    def csv(self, workspace: str | None = None) -> str:
        return as_csv(Note._fields, self.all(workspace))

    def _select(self, condition: str, *values: str | None) -> list[Note]:
        if not self.path.exists():
            return []
        with self._opened(writing=False) as store:
            if not store.execute("PRAGMA user_version").fetchone()[0]:
                return []
            rows = store.execute(
                f"SELECT {', '.join(Note._fields)} FROM notes WHERE {condition} ORDER BY rowid", values
            )
            return [Note(own, asked, tuple(filter(None, tags.split(","))), *rest) for own, asked, tags, *rest in rows]

    @contextmanager
    def _opened(self, writing: bool) -> Iterator[sqlite3.Connection]:
        """One transaction. A file that is not kgqa's, or is of a later format, is never changed."""
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(self.path, timeout=10, isolation_level=None)) as store, store:
                store.execute("BEGIN IMMEDIATE" if writing else "BEGIN")
                owner, version = (
                    store.execute(f"PRAGMA {own}").fetchone()[0] for own in ("application_id", "user_version")
                )
                empty = not version and not store.execute("SELECT 1 FROM sqlite_master").fetchone()
                if owner != _APPLICATION and not empty:
                    raise KgqaError(f"{self.path} is not a file of kgqa's notes. Point KGQA_NOTES at another.")
                if version > FORMAT_VERSION:
                    raise KgqaError(
                        f"{self.path} has format {version}, and this kgqa reads {FORMAT_VERSION}. Upgrade kgqa."
                    )
                if empty and writing:
                    for order in (
                        _TABLE,
                        f"PRAGMA application_id = {_APPLICATION}",
                        f"PRAGMA user_version = {FORMAT_VERSION}",
                    ):
                        store.execute(order)
                yield store
        except (sqlite3.Error, OSError, UnicodeError) as error:
            raise KgqaError(f"The notes in {self.path} cannot be used: {error}. Nothing was changed.") from error
