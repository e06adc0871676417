"""Users' question files: a question a line, `question<TAB>answer|answer`, CSV or JSON Lines."""

import io
import json
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from kgqa.errors import KgqaError
from kgqa.formats.choices import choice_key, clean_choices
from kgqa.formats.delimited import SAVE_AS_UTF8, UNDECODED, Row, split_rows
from kgqa.formats.questions import Question
from kgqa.formats.tables import sheets
from kgqa.formats.unpacking import Source, unpacked
from kgqa.unicode import tidy

MAX_BYTES = 200_000_000
_QUESTION_HEADERS = {"question", "questions", "query", "text"}
_ANSWER_HEADERS = {"answer", "answers", "gold"}


def read_texts(path: str) -> list[tuple[str, tuple[str, ...]]]:
    """The questions of a file for `ask`, with their choices. Blank lines are skipped, and whatever follows a tab."""
    text = _read(path)
    if _is_json(text):
        return [(row["question"], row["choices"]) for _, row in _json_rows(path, text)]
    return [(line.strip().split("\t")[0], ()) for line in text.split("\n") if line.strip()]


def read_questions(path: str, content: bytes | None = None) -> list[Question]:
    """Questions with their answers. An empty answer marks a question that the graph cannot answer.

    Where the `content` is given, `path` is only a name for messages.
    """
    text = _read(path, content)
    questions = list(_from_json(path, text) if _is_json(text) else _from_table(path, text))
    if not questions:
        raise KgqaError(f"{path} holds no questions.")
    return questions


def _read(path: str, content: bytes | None = None) -> str:
    """A file may be compressed; a workbook's first sheet is read as tab-separated text."""
    if content is not None or path == "-":
        return _decoded(path, sys.stdin.buffer.read(MAX_BYTES + 1) if content is None else content)
    with unpacked(Source(path, Path(path))) as sources:
        if len(sources) != 1:
            raise KgqaError(f"{path} holds {len(sources)} files. Give the one with the questions.")
        if sources[0].suffix != ".xlsx":
            with sources[0].path.open("rb") as file:
                return _decoded(path, file.read(MAX_BYTES + 1))
        rows = next(dict(own) for _, own in sheets(sources[0]))
    return "\n".join("\t".join(map(tidy, rows.get(line + 1, ()))) for line in range(max(rows, default=0)))


def _decoded(path: str, content: bytes) -> str:
    if len(content) > MAX_BYTES:
        raise KgqaError(f"{path} is larger than {MAX_BYTES // 10**6} MB. Split it.")
    text = content.decode("utf-8-sig", "surrogateescape").replace("\r\n", "\n").replace("\r", "\n")
    if bad := UNDECODED.search(text):
        raise KgqaError(
            f"{path}, line {text.count(chr(10), 0, bad.start()) + 1}: this is not UTF-8 text. {SAVE_AS_UTF8}"
        )
    return text


def _is_json(text: str) -> bool:
    return text.lstrip().removeprefix("[").lstrip().startswith("{")


def _json_rows(path: str, text: str) -> Iterator[tuple[int, dict[str, Any]]]:
    for number, line in enumerate(text.split("\n"), 1):
        if not line.strip():
            continue
        try:
            row = {key.strip().lower(): value for key, value in json.loads(line).items()}
        except (ValueError, AttributeError, RecursionError) as error:
            raise KgqaError(f"{path}, line {number}: JSON Lines needs one whole object on each line.") from error
        if isinstance(official := row.get("question"), dict):
            row |= {"question": official.get("stem"), "choices": official.get("choices")}
        if not isinstance(row.get("question"), str):
            raise KgqaError(f'{path}, line {number}: the object needs a "question" that is a string.')
        yield number, row | _choices(f"{path}, line {number}", row)


def _choices(where: str, row: dict[str, Any]) -> dict[str, Any]:
    """Strings or numbers; or, as the benchmarks' publishers write them, labelled texts with an `answerKey`."""
    given, found = row.get("choices") or [], {}
    if not isinstance(given, list):
        raise KgqaError(f'{where}: "choices" must be a list of strings.')
    labelled = [choice for choice in given if isinstance(choice, dict)]
    if "answerkey" in row and (right := [c.get("text") for c in labelled if c.get("label") == row["answerkey"]]):
        found["answers"] = right
    texts = [choice.get("text") if isinstance(choice, dict) else choice for choice in given]
    choices = tuple(str(text) if type(text) in (int, float) else text for text in texts)
    return found | {"choices": _checked(where, choices)}


def _checked(where: str, choices: Any, answers: Sequence[str] = ()) -> tuple[str, ...]:
    try:
        keys = set(map(choice_key, clean_choices(choices).names))
    except KgqaError as error:
        raise KgqaError(f"{where}: {error}") from error
    if keys and (stray := [answer for answer in answers if choice_key(answer) not in keys]):
        raise KgqaError(f"{where}: the answer '{stray[0]}' is none of the choices. Give its text, not its letter.")
    return tuple(choices) if keys else ()


def _from_json(path: str, text: str) -> Iterator[Question]:
    for number, row in _json_rows(path, text):
        key = next((key for key in row if key in _ANSWER_HEADERS), None)
        if key is None:
            raise KgqaError(f'{path}, line {number}: the object needs "answers", which may be an empty list.')
        given = [] if row[key] is None else row[key] if isinstance(row[key], list) else str(row[key]).split("|")
        yield _question(path, number, row["question"], given, row.get("hops"), row["choices"])


def _from_table(path: str, text: str) -> Iterator[Question]:
    for delimiter in "\t,;":
        rows = _table(path, text, delimiter)
        for place, (_, header) in enumerate(rows[:10]):
            titles = [cell.lower() for cell in header]
            columns = [
                next((i for i, t in enumerate(titles) if t in names), -1)
                for names in (_QUESTION_HEADERS, _ANSWER_HEADERS)
            ]
            if min(columns) >= 0:
                return _questions(path, rows[place + 1 :], titles, *columns)
    rows = _table(path, text, "\t" if "\t" in text else ",")
    if rows and rows[0][1][-1].lower() in _ANSWER_HEADERS - {"gold"}:
        raise KgqaError(f"{path}, line {rows[0][0]}: the header has no column named question.")
    return _questions(path, rows, ["question", "answers"], 0, 1)


def _table(path: str, text: str, delimiter: str) -> list[Row]:
    return list(split_rows(path, io.StringIO(text), delimiter))


def _questions(path: str, rows: list[Row], titles: list[str], asked: int, given: int) -> Iterator[Question]:
    for number, row in rows:
        if (
            len(row) <= max(asked, given)
            or any(row[len(titles) :])
            or not row[asked]
            or "\n" in row[asked] + row[given]
        ):
            raise KgqaError(
                f"{path}, line {number}: expected a question and its answers, as question<TAB>answer|answer or as CSV "
                "under the header question,answers. Quote a cell that holds the separator, and keep it on one line."
            )
        cells = dict(zip(titles, row, strict=False))
        if [cell.lower() for cell in row] != titles:  # files joined end to end repeat the header
            choices = [choice.strip() for choice in cells.get("choices", "").split("|")]
            yield _question(path, number, row[asked], row[given].split("|"), cells.get("hops"), choices)


def _question(path: str, line: int, text: str, answers: list[Any], hops: Any, choices: Sequence[str]) -> Question:
    names = tuple(dict.fromkeys(filter(None, (str(answer).strip() for answer in answers))))
    count = int(hops) if str(hops).isdecimal() else None
    return Question(text.strip(), names, count, choices=_checked(f"{path}, line {line}", choices, names), line=line)
