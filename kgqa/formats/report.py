"""What the readers skipped, guessed or left out, so that nothing in a file vanishes silently."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from kgqa.unicode import tidy

MAX_LISTED = 10_000  # rows for each reason; further ones are only counted
_EXCERPT = 120  # characters


class Skipped(NamedTuple):
    """A row, cell or statement that did not become part of the graph."""

    file: str
    line: int | None  # None where the format has no lines
    reason: str
    text: str


@dataclass
class Report:
    """Gathers the skipped rows and the notes of one reading."""

    skipped: list[Skipped] = field(default_factory=list)
    counts: Counter[str] = field(default_factory=Counter)  # of skipped rows by reason, listed or not
    notes: list[str] = field(default_factory=list)

    def note(self, sentence: str) -> None:
        """Tell the user of a guess, or of something that was left out as a whole."""
        if sentence not in self.notes:
            self.notes.append(sentence)

    def skip(self, file: str, line: int | None, reason: str, text: str) -> None:
        """Record one skipped row. The reason completes the sentence "Skipped 3: ..."."""
        self.skip_many(file, reason, 1, [(line, text)])

    def skip_many(self, file: str, reason: str, count: int, rows: Iterable[tuple[int | None, str]]) -> None:
        """Record `count` skipped rows. Their lines and texts are read from `rows` only as far as they are listed."""
        if count:
            listed = islice(rows, max(MAX_LISTED - self.counts[reason], 0))
            self.skipped += [Skipped(file, line, reason, tidy(text[:_EXCERPT])) for line, text in listed]
            self.counts[reason] += count
