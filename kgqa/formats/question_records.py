"""Reading a file with a question in each row (text, CSV, a workbook, JSON or JSON Lines) as records of named fields."""

import ast
import io
import json
import re
import sys
import warnings
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple, TypeVar

from kgqa.errors import KgqaError
from kgqa.formats.limits import MAX_COLUMNS
from kgqa.formats.report import Report
from kgqa.formats.tabular.decoding import decode
from kgqa.formats.tabular.delimited import split_rows
from kgqa.formats.tabular.rows import Row
from kgqa.formats.tabular.workbooks import read_sheets
from kgqa.formats.unpacking import Source, unpacked

MAX_BYTES = 200_000_000
MAX_ROWS = 1_000_000
_HEADER_WITHIN = 10  # rows

# Titles are matched in lower case, without spaces and punctuation. A field's earlier pattern beats its later ones.
_QUALIFIER = "(expected|gold|golden|correct|true|right|reference|target|ideal|accepted|groundtruth)"
_FIELD_TITLES = {
    "question": [
        "questions?",
        "(user|test|input|raw|nl|naturallanguage)?questions?(text|string)?",
        "(user)?(query|queries|prompt|utterance)(text)?",
        "text|input|q",
    ],
    "answers": [
        "answers?",
        rf"{_QUALIFIER}{{0,2}}answers?(text|texts|name|names|list|\d+)?",
        f"gold|expected|groundtruths?|{_QUALIFIER}(output|result|response|entity|entities)s?|a",
    ],
    "hops": ["(n|num|numberof)?hops?(count)?"],
    "choices": ["choices", "options"],
}
GOLD_TITLES = "|".join(_FIELD_TITLES["answers"])
_ANSWER_NAME_KEYS = ("text", "name", "label", "entityname", "answer", "value", "title", "answerargument")
_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_QUOTED_LIST = re.compile(rf"[\[({{](?:\s*+(?:{_QUOTED})\s*+,?)++\s*+[\])}}]")
_JSON_GAP = re.compile(r"[\s,]*")
_Item = TypeVar("_Item")


class Record(NamedTuple):
    """One row of a file. `question`, `answers`, `hops` and `choices` have those keys whatever the file calls them."""

    line: int
    fields: dict[str, Any]  # other columns go by their titles in lower case


def read_records(
    path: str,
    content: bytes | None = None,
    max_bytes: int = MAX_BYTES,
    need_answers: bool = True,
    max_rows: int = MAX_ROWS,
) -> list[Record]:
    """Read the file at `path`, or standard input for `-`. If `content` is given, `path` only names it.

    `max_bytes` bounds the unpacked size. Without `need_answers`, a line that has no tab is a whole question.
    """
    if content is None and path == "-":
        content = sys.stdin.buffer.read(max_bytes + 1)
    with TemporaryDirectory(prefix="kgqa-") as folder:
        file = Path(path) if content is None else Path(folder, "questions")
        if content is not None:
            file.write_bytes(content)
        with unpacked(Source(path, file), max_bytes) as sources:
            if len(sources) != 1:
                raise KgqaError(f"{path} holds {len(sources)} files. Give the one with the questions.")
            if sources[0].suffix in (".xlsx", ".xlsm"):
                return _at_most(path, _workbook_records(sources[0], need_answers), max_rows)
            text = decode(sources[0].path.read_bytes(), path)
    if re.match(r"\s*(\[\s*)?\{|\s*\[\s*(\"|\]\s*$)", text):
        return _at_most(path, object_records(path, _json_values(path, text)), max_rows)
    return _at_most(path, _text_records(path, text, need_answers, max_rows), max_rows)


def _at_most(path: str, rows: Iterable[_Item], limit: int, spare: int = 0) -> list[_Item]:
    """Return the rows as a list, but refuse the file as soon as they pass the limit by more than `spare`."""
    if len(found := list(islice(rows, limit + spare + 1))) > limit + spare:
        raise KgqaError(f"{path} has more than {limit:,} questions, which is the limit. Give a part of them.")
    return found


def answer_list(cell: Any) -> tuple[str, ...]:
    """Return the distinct names in a cell: `a|b`, a list, a list printed by Python or JSON, or objects with a name."""
    if isinstance(cell, str):
        cell = _printed_list(cell.strip())
    items = cell if isinstance(cell, list | tuple) else [cell]
    return tuple(dict.fromkeys(name for item in items for name in _names(item) if name))


def _printed_list(text: str) -> list[Any]:
    if _QUOTED_LIST.fullmatch(text) or re.match(r"\[\s*([\d{\]-])|\{\s*['\"]", text):
        with suppress(ValueError, RecursionError):
            return [parsed] if isinstance(parsed := json.loads(text), dict) else parsed
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError), warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about backslashes that escape nothing
            if _QUOTED_LIST.fullmatch(text):  # item by item, because NumPy prints no commas
                return [ast.literal_eval(item) for item in re.findall(_QUOTED, text)]
            return list(parsed) if isinstance(parsed := ast.literal_eval(text), list | tuple) else [parsed]
    return re.split(r"[|\n]", text)


def _names(answer: Any) -> list[str]:
    if isinstance(answer, dict):
        values = {squeezed(str(key)): value for key, value in answer.items() if value is not None}
        key = next((key for key in _ANSWER_NAME_KEYS if key in values), None)
        if key is None:
            raise KgqaError('an answer that is an object needs a "text", a "name" or a "label".')
        answer = values[key]
    names = []
    for item in answer if isinstance(answer, list) else [answer]:
        if isinstance(item, dict | list):
            raise KgqaError("the answers are nested too deeply. Give a list of names.")
        if isinstance(item, bool):
            names.append("yes" if item else "no")
        elif item is not None and item == item:  # NaN is how pandas writes an empty cell
            names.append(str(int(item) if isinstance(item, float) and item.is_integer() else item).strip())
    return names


def squeezed(title: str) -> str:
    return re.sub(r"[\W_]", "", title.lower())


def _field_names(titles: list[str]) -> list[str]:
    """Return the key of each column: a field's standard name, or else the column's own title in lower case."""
    titles = titles[:MAX_COLUMNS]
    names, keys = [title.strip().lower() for title in titles], list(map(squeezed, titles))
    for field, patterns in _FIELD_TITLES.items():
        for pattern in patterns:
            if columns := [i for i, title in enumerate(keys) if re.fullmatch(pattern, title)]:
                names[columns[0]] = field
                break
    if "answers" in names:  # answer 1, answer 2 and so on are one list
        stem = keys[names.index("answers")].rstrip("0123456789")
        for column, title in enumerate(keys):
            if re.fullmatch(rf"{stem}\d+", title):
                names[column] = "answers"
    return names


def _record(line: int, names: list[str], values: list[Any]) -> Record:
    fields = dict(zip(names, values, strict=False))
    if names.count("answers") > 1:
        fields["answers"] = [value for name, value in zip(names, values, strict=False) if name == "answers"]
    return Record(line, fields)


def object_records(path: str, values: Iterable[tuple[int, Any]]) -> Iterator[Record]:
    """Turn objects such as JSON has, each given with its line, into records."""
    names_by_keys: dict[tuple[str, ...], list[str]] = {}
    for line, value in values:
        for item in _unwrapped(value):
            item = {"question": item} if isinstance(item, str) else item
            if not isinstance(item, dict):
                raise KgqaError(f'{path}, line {line}: expected an object, such as {{"question": …, "answers": […]}}.')
            if (keys := tuple(item)) not in names_by_keys:
                names_by_keys[keys] = _field_names(list(map(str, keys)))
            record = _record(line, names_by_keys[keys], list(item.values()))
            if isinstance(nested := record.fields.get("question"), dict):  # as CommonsenseQA and OpenBookQA have it
                record.fields.update(question=nested.get("stem"), choices=nested.get("choices"))
            if not isinstance(record.fields.get("question"), str):
                raise KgqaError(f'{path}, line {line}: the object needs a "question" that is a string.')
            yield record


def _unwrapped(value: Any) -> list[Any]:
    """Return the list inside a wrapper such as {"questions": [...]}, or else a list of the value alone."""
    if isinstance(value, dict) and "question" not in value:
        for key, inner in value.items():
            if key.lower() in ("questions", "data", "examples", "items", "rows") and isinstance(inner, list):
                return inner
    return [value]


def _json_values(path: str, text: str) -> Iterator[tuple[int, Any]]:
    """Yield the items of one JSON list, or values that follow one another, each with the line on which it starts."""
    decoder, text = json.JSONDecoder(), text.rstrip()
    start, end, line, counted = 0, len(text), 1, 0
    if text.lstrip().startswith("["):
        if not text.endswith("]"):
            raise KgqaError(f"{path}, line {text.count(chr(10)) + 1}: the JSON list is not closed. Is the file whole?")
        start, end = text.index("[") + 1, end - 1
    while (gap := _JSON_GAP.match(text, start)) and (start := gap.end()) < end:
        line, counted = line + text.count("\n", counted, start), start
        try:
            value, start = decoder.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            cause = getattr(error, "msg", "a number is too long, or the nesting too deep")
            raise KgqaError(f"{path}, line {line}: this is not valid JSON: {cause}. Mend it.") from error
        yield line, value


def _workbook_records(source: Source, need_answers: bool) -> list[Record]:
    """Read the first sheet that has a header of questions, or else the first sheet that has any rows."""
    tables = [table for _, rows in read_sheets(source, Report()) if (table := list(rows))]
    for rows in tables:
        width = max(2, *(len(cells) for _, cells in rows))
        for _, cells in rows:  # a workbook does not store the empty cells at a row's end
            cells += [""] * (width - len(cells))
        if (header := _find_header(rows, need_answers)) is not None:
            return _table_records(source.name, rows, header, need_answers)
    return _table_records(source.name, next(iter(tables), []), None, need_answers)


def _text_records(path: str, text: str, need_answers: bool, max_rows: int) -> list[Record]:
    opening = text.lstrip("\n")[:100_000].split("\n")[: 2 * _HEADER_WITHIN]
    for delimiter in "\t,;":
        sample = [row for line in opening for row in split_rows(path, [line], delimiter)]
        header = _find_header(sample, need_answers)
        if header is not None and len(sample[header][1]) > 1:
            break
    else:
        delimiter = "\t" if "\t" in text or not need_answers else ","
    rows = _at_most(path, split_rows(path, io.StringIO(text), delimiter), max_rows, spare=_HEADER_WITHIN)
    header = _find_header(rows, need_answers)
    records = _table_records(path, rows, header, need_answers)
    for line, fields in records:
        if "\n" in fields["question"] or "\n" in fields.get("answers", ""):  # a quotation mark was not closed
            raise _malformed(path, line)
    return records


def _find_header(rows: list[Row], need_answers: bool) -> int | None:
    """Return the index of the row that titles a column of questions, and one of answers if those are needed."""
    for index, (_, cells) in enumerate(rows[:_HEADER_WITHIN]):
        names = _field_names(cells)
        if "question" in names and ("answers" in names or (not need_answers and (index == 0 or len(cells) > 1))):
            return index
    return None


def _table_records(path: str, rows: list[Row], header: int | None, need_answers: bool) -> list[Record]:
    if header is None and not need_answers:
        return [Record(line, {"question": next(filter(None, cells))}) for line, cells in rows]
    if header is None:
        _refuse_unknown_header(path, rows)
        titles, names = [], ["question", "answers"]
    else:
        titles, rows = rows[header][1], rows[header + 1 :]
        names = _field_names(titles)
    needed = max(names.index("question"), names.index("answers") if need_answers else 0)
    records = []
    for line, cells in rows:
        if cells == titles:  # files joined end to end repeat the header
            continue
        if len(cells) <= needed or any(cells[len(names) :]) or not cells[names.index("question")]:
            raise _malformed(path, line)
        records.append(_record(line, names, cells))
    return records


def _refuse_unknown_header(path: str, rows: list[Row]) -> None:
    """Refuse a first row that is plainly a header, though its titles do not name both questions and answers."""
    if not rows:
        return
    line, cells = rows[0]
    names = _field_names([cell if len(cell) > 1 and cell.lower() != "gold" else "" for cell in cells])
    one_word = cells[0].isalpha() and len(rows) > 1 and all(" " in later[0] for _, later in rows[1:])
    if "question" in names or "answers" in names or (one_word and len(cells[0]) > 1):
        missing = "answers" if "question" in names else "question"
        raise KgqaError(
            f"{path}, line {line}: the header has no column named {missing}. It has: {', '.join(cells)[:200]}. "
            "Title the two columns question and answers."
        )


def _malformed(path: str, line: int) -> KgqaError:
    return KgqaError(
        f"{path}, line {line}: expected a question and its answers, as question<TAB>answer|answer or as CSV "
        "under the header question,answers. Quote a cell that holds the separator, and keep it on one line."
    )
