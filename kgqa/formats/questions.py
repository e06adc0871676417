"""A question with its answers, how it is graded, and how a workspace stores its held-out ones."""

import gzip
import json
import zlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from kgqa.errors import KgqaError

SPLITS = ("train", "dev", "test")
GENERATED = "generated"  # the generated test questions of a workspace whose test split is its user's own
NATURAL, NATURAL_FILE = "natural", "questions.jsonl"  # the split of a built-in graph that is worded as people type
MAX_SPLIT = 500_000_000  # bytes

Columns = tuple[tuple[str, str], ...]
"""The further columns of a row, as pairs of a title and a value. A cell that is a list gives a pair for each item."""


@dataclass(frozen=True, slots=True)
class Question:
    text: str  # a known topic is written as `[its name]`
    answers: tuple[str, ...]  # empty when the graph holds no answer
    hops: int | None = None  # for reports only; never shown to a model
    typed: str = ""  # as it was asked, where that names the topic in other words
    choices: tuple[str, ...] = ()
    line: int = field(default=0, compare=False, repr=False)  # in a user's file
    columns: Columns = field(default=(), compare=False, repr=False)  # for slices only; never shown to a model

    @property
    def unmarked(self) -> str:
        """The text without brackets, so that the linker has to find the topic."""
        return self.typed or self.text.replace("[", "").replace("]", "")

    def as_asked(self, link: bool) -> str:
        """Return the text to ask: unmarked and in lower case if the linker is to find the topic, else as stored."""
        return self.unmarked.lower() if link else self.text


def f1(num_right: int, num_given: int, num_gold: int) -> float:
    return 2 * num_right / (num_given + num_gold) if num_gold else 0.0


def spread(questions: list[Question], most: int) -> list[Question]:
    """Return at most `most` of the questions, taken at even steps through the list."""
    return questions[:: -(-len(questions) // most) or 1]


def write_split(folder: Path, split: str, questions: Iterable[Question]) -> None:
    rows = ({"text": question.text, "answers": question.answers, "hops": question.hops} for question in questions)
    lines = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
    (folder / f"{split}.jsonl.gz").write_bytes(gzip.compress(lines.encode(), mtime=0))


def read_split(folder: Path, split: str) -> list[Question]:
    try:
        with gzip.open(folder / f"{split}.jsonl.gz") as file:
            if len(content := file.read(MAX_SPLIT)) == MAX_SPLIT:
                raise ValueError(f"they pass the limit of {MAX_SPLIT // 10**6} MB")
        rows = map(json.loads, content.splitlines())
        return [Question(row["text"], tuple(row["answers"]), row["hops"]) for row in rows]
    except (OSError, ValueError, EOFError, zlib.error, KeyError, TypeError) as error:
        raise KgqaError(f"The {split} questions of {folder} cannot be read: {error}") from error
