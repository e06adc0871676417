"""Tags and notes on questions, kept in one SQLite file in the user's data folder."""

import os
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from platformdirs import user_data_path

from kgqa.errors import KgqaError
from kgqa.evaluation.analysis.csv_export import as_csv
from kgqa.unicode import tidy

FORMAT_VERSION = 1
MAX_NOTE, MAX_TAGS = 10_000, 1_000  # characters
_APPLICATION_ID = int.from_bytes(b"kgqa")
_CREATION = (
    """CREATE TABLE notes (
    workspace TEXT NOT NULL, key TEXT NOT NULL, question TEXT NOT NULL, tags TEXT NOT NULL, text TEXT NOT NULL,
    changed TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ')), PRIMARY KEY (workspace, key))""",
    f"PRAGMA application_id = {_APPLICATION_ID}",
    f"PRAGMA user_version = {FORMAT_VERSION}",
)

Tags = str | Sequence[str]
"""Tags in a list, or in one text with commas between them."""


class Note(NamedTuple):
    workspace: str
    question: str
    tags: tuple[str, ...]
    text: str
    changed: str  # in UTC

    @property
    def searched(self) -> str:
        """The text in which a search looks."""
        return " ".join([self.question, *self.tags, self.text]).casefold()


class NoteConflictError(KgqaError):
    """Someone else changed the note since the writer last read it."""


def note_key(question: str) -> str:
    """Normalise a question, so that its note is found in any case, and with or without brackets or a question mark."""
    return tidy(question).replace("[", "").replace("]", "").casefold().rstrip("? ")


def notes_by_question(notes: Iterable[Note], questions: Iterable[str]) -> dict[str, Note]:
    """Find the note of each question that has one."""
    by_key = {note_key(note.question): note for note in notes}
    return {question: note for question in questions if (note := by_key.get(note_key(question)))} if by_key else {}


class Notes:
    """The file of notes: `path`, or else KGQA_NOTES, or else the default. The first note creates it."""

    def __init__(self, path: str | os.PathLike[str] | None = None) -> None:
        self.path = Path(path or os.environ.get("KGQA_NOTES") or user_data_path("kgqa") / "notes.sqlite").expanduser()

    def put(
        self,
        workspace: str,
        question: str,
        tags: Tags | None = None,
        text: str | None = None,
        *,
        replaces: Sequence[tuple[Tags, str]] | None = None,
    ) -> None:
        """Set a question's tags, its text or both. A note that is left with neither is removed.

        `replaces` lists the tags and text of each version that the writer has seen. If it is given and the stored note
        is none of these, nothing changes and NoteConflictError is raised.
        """
        joined = None if tags is None else _join_tags(tags)
        if len(text or "") > MAX_NOTE or len(joined or "") > MAX_TAGS:
            raise KgqaError(f"A note has at most {MAX_NOTE:,} characters, and its tags {MAX_TAGS:,}.")
        if not (key := note_key(question)):
            raise KgqaError("A note needs a question.")
        with self._transaction(writing=True) as store:
            found = store.execute("SELECT tags, text FROM notes WHERE workspace = ? AND key = ?", (workspace, key))
            old = found.fetchone() or ("", "")
            new = (old[0] if joined is None else joined, old[1] if text is None else text)
            if replaces is not None and _content(*old) not in [_content(*seen) for seen in (new, *replaces)]:
                raise NoteConflictError("This note was changed elsewhere, so yours was not saved.")
            store.execute("DELETE FROM notes WHERE workspace = ? AND key = ?", (workspace, key))
            if any(_content(*new)):
                row = (workspace, key, tidy(question), *new)
                store.execute("INSERT INTO notes (workspace, key, question, tags, text) VALUES (?, ?, ?, ?, ?)", row)

    def get(self, workspace: str, question: str) -> Note | None:
        return next(iter(self._select("workspace = ? AND key = ?", workspace, note_key(question))), None)

    def all(self, workspace: str | None = None, search: str = "") -> list[Note]:
        """List the notes that have every word of `search` in their question, tags or text, oldest first."""
        notes, words = self._select("workspace = coalesce(?, workspace)", workspace), search.casefold().split()
        return [note for note in notes if all(word in note.searched for word in words)]

    def csv(self, workspace: str | None = None) -> str:
        return as_csv(Note._fields, self.all(workspace))

    def rename_workspace(self, old: str, new: str) -> None:
        """Move a renamed workspace's notes. One whose question already has a note under the new name stays behind."""
        if self.path.exists():
            with self._transaction(writing=True) as store:
                store.execute("UPDATE OR IGNORE notes SET workspace = ? WHERE workspace = ?", (new, old))

    def _select(self, condition: str, *values: str | None) -> list[Note]:
        if not self.path.exists():
            return []
        with self._transaction(writing=False) as store:
            if not store.execute("PRAGMA user_version").fetchone()[0]:
                return []
            columns = ", ".join(Note._fields)
            rows = store.execute(f"SELECT {columns} FROM notes WHERE {condition} ORDER BY rowid", values)
            return [
                Note(workspace, question, tuple(filter(None, tags.split(","))), text, changed)
                for workspace, question, tags, text, changed in rows
            ]

    @contextmanager
    def _transaction(self, writing: bool) -> Iterator[sqlite3.Connection]:
        """Open the file for one transaction. A file that is not kgqa's, or is of a later format, is never changed."""
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(self.path, timeout=10, isolation_level=None)) as store, store:
                store.execute("BEGIN IMMEDIATE" if writing else "BEGIN")
                (application,) = store.execute("PRAGMA application_id").fetchone()
                (version,) = store.execute("PRAGMA user_version").fetchone()
                empty = not version and not store.execute("SELECT 1 FROM sqlite_master").fetchone()
                if application != _APPLICATION_ID and not empty:
                    raise KgqaError(f"{self.path} is not a file of kgqa's notes. Point KGQA_NOTES at another.")
                if version > FORMAT_VERSION:
                    raise KgqaError(
                        f"{self.path} has format {version}, and this kgqa reads {FORMAT_VERSION}. Upgrade kgqa."
                    )
                for statement in _CREATION if empty and writing else ():
                    store.execute(statement)
                yield store
        except (sqlite3.Error, OSError, UnicodeError) as error:
            raise KgqaError(f"The notes in {self.path} cannot be used: {error}. Nothing was changed.") from error


def _join_tags(tags: Tags) -> str:
    parts = ",".join([tags] if isinstance(tags, str) else tags).split(",")
    return ",".join(dict.fromkeys(filter(None, map(tidy, parts))))


def _content(tags: Tags, text: str) -> tuple[str, str]:
    """The form in which two versions of a note are compared."""
    return _join_tags(tags), text.strip()
