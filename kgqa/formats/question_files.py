"""Users' question files, read as questions to ask or as questions with gold answers."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from kgqa.errors import KgqaError
from kgqa.formats.choices import MAX_CHOICE, choice_key, clean_choices
from kgqa.formats.question_records import MAX_BYTES, MAX_ROWS, Record, answer_list, read_records
from kgqa.formats.questions import Columns, Question
from kgqa.formats.tabular.cells import as_text, clean

MAX_ANSWERS = 100_000  # of one question
MAX_COLUMNS, MAX_ITEMS, MAX_VALUE = 30, 20, 200  # further columns, items of a list in one, and characters of an item
_KNOWN_FIELDS = frozenset({"question", "answers", "answerkey", "hops", "choices"})


def read_texts(path: str) -> list[tuple[str, tuple[str, ...]]]:
    """Return the text and the choices of each question in a file. Any answers that it has are ignored."""
    texts = []
    for line, fields in read_records(path, need_answers=False):
        with located(path, line):
            texts.append((clean(fields["question"]), _choices(fields)))
    return texts


def read_questions(
    path: str,
    content: bytes | None = None,
    max_bytes: int = MAX_BYTES,
    max_answers: int = MAX_ANSWERS,
    max_questions: int = MAX_ROWS,
) -> list[Question]:
    """Return the questions of a file with their answers. An empty answer marks one that the graph cannot answer.

    If `content` is given, `path` only names it, and its ending tells the format. `max_bytes` bounds the unpacked size.
    """
    records = read_records(path, content, max_bytes, max_rows=max_questions)
    questions = [to_question(path, record, max_answers) for record in records]
    if not questions:
        raise KgqaError(f"{path} holds no questions.")
    return questions


def to_question(path: str, record: Record, max_answers: int = MAX_ANSWERS) -> Question:
    """Check a record of the file `path`, and return it as a question."""
    fields = record.fields
    with located(path, record.line):
        answers, choices = checked_names(_answers(fields), max_answers), _choices(fields)
        keys = set(map(choice_key, choices))
        if keys and (stray := [answer for answer in answers if choice_key(answer) not in keys]):
            raise KgqaError(f"the answer '{stray[0]}' is none of the choices. Give its text, not its letter.")
        text, columns = clean(fields["question"]), _further_columns(fields)
        return Question(text, answers, _hops(fields), choices=choices, line=record.line, columns=columns)


def checked_names(cell: Any, max_answers: int) -> tuple[str, ...]:
    """Return the distinct names in a cell, cleaned. A cell that has too many is refused before it is split."""
    if (count := _most_items(cell)) > max_answers:
        raise KgqaError(f"the question has {count:,} answers, and the limit is {max_answers:,}.")
    return tuple(dict.fromkeys(filter(None, map(clean, answer_list(cell)))))


@contextmanager
def located(path: str, line: int) -> Iterator[None]:
    """Put the file and the line before the message of an error."""
    try:
        yield
    except KgqaError as error:
        raise KgqaError(f"{path}, line {line}: {error}") from error


def _further_columns(fields: dict[str, Any]) -> Columns:
    """Return the columns that kgqa has no use of its own for. Empty cells, long texts and objects are left out."""
    titles = [title for title in fields if title and title not in _KNOWN_FIELDS][:MAX_COLUMNS]
    return tuple(
        (clean(title[:MAX_VALUE]), clean(text))
        for title in titles
        for item in (fields[title][:MAX_ITEMS] if isinstance(fields[title], list) else [fields[title]])
        if not isinstance(item, dict | list) and 0 < len(text := as_text(item)) <= MAX_VALUE
    )


def _most_items(cell: Any) -> int:
    """Return how many answers a cell can hold at most, without splitting it."""
    if isinstance(cell, str):
        is_printed_list = cell.lstrip().startswith(("[", "(", "{"))
        return 1 + cell.count("|") + cell.count("\n") + is_printed_list * max(cell.count(","), cell.count("'") // 2)
    return len(cell) if isinstance(cell, list) else 1


def _answers(fields: dict[str, Any]) -> Any:
    """Return the cell that holds the gold answers."""
    if "answerkey" in fields and isinstance(choices := fields.get("choices"), list):
        labelled = [choice for choice in choices if isinstance(choice, dict)]
        if right := [choice for choice in labelled if choice.get("label") == fields["answerkey"]]:
            return right
    if "answers" not in fields:
        raise KgqaError('the object needs "answers", which may be an empty list.')
    return fields["answers"]


def _choices(fields: dict[str, Any]) -> tuple[str, ...]:
    """Return the choices, given as `a|b`, as a list, or as the labelled texts of the benchmarks' own files."""
    given = fields.get("choices") or []
    if isinstance(given, str):
        given = list(answer_list(given[: MAX_CHOICE * 100]))  # that much is enough to be refused
    if not isinstance(given, list):
        raise KgqaError('"choices" must be a list of strings.')
    texts = [choice.get("text") if isinstance(choice, dict) else choice for choice in given]
    choices: tuple[Any, ...] = tuple(str(text) if type(text) in (int, float) else text for text in texts)
    return tuple(map(clean, choices)) if choices and clean_choices(choices).names else ()


def _hops(fields: dict[str, Any]) -> int | None:
    """Return the count in `2`, `2.0` or `2-hop`. Other words, such as `n/a`, mean that it is not known."""
    text = str(fields.get("hops")).strip()
    if count := re.fullmatch(r"(\d{1,2})(?:[.,]0*|[ -]?hops?)?", text, re.IGNORECASE):
        return int(count[1])
    if re.fullmatch(r"-?\d[\d.,]*", text):
        raise KgqaError(f"hops must be a whole number from 0 to 99, and is {text[:20]}{'…' * (len(text) > 20)}.")
    return None
