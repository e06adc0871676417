"""Files of another system's answers: a row for each question, with ranked names and perhaps a confidence and paths."""

import ast
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

from kgqa.errors import KgqaError
from kgqa.formats.question_files import MAX_ANSWERS, checked_names, located, to_question
from kgqa.formats.question_records import (
    GOLD_TITLES,
    MAX_BYTES,
    MAX_ROWS,
    Record,
    object_records,
    read_records,
    squeezed,
)
from kgqa.formats.questions import Question
from kgqa.formats.tabular.cells import as_text, clean

MAX_CITED = 1_000  # edges in the paths of one row
_MAX_LITERAL = 200_000  # characters of a cell that holds a printed list

# As in question files, titles are matched in lower case, without spaces and punctuation.
_TITLES = {
    "prediction": r"(model|system|llm)?pred(iction|icted)?s?(answers?|names?|entity|entities|list|text)?\d*|top\d+",
    "output": r"(model|system|llm|generated)(answer|output|response|text)s?|outputs?|responses?|candidates",
    "confidence": r"(model|pred|prediction)?(confidence|conf|probability|prob)(score)?",
    "paths": r"(cited|reasoning|predicted)?paths?",
    "gold": rf"{GOLD_TITLES}|labels?|targets?|references?",
}
_ARROW = re.compile(r"\s*(?:-+>|<-+|=>|→|←|\|)\s*")
_PATH_FORMS = "Write a path as a list of [head, relation, tail], or as Peru -> capital -> Lima."

CitedEdge = tuple[str, str, str]


class PredictionRow(NamedTuple):
    """What a system gave for one question."""

    question: Question  # with its gold answers, if the file has them, and the row's further columns
    names: tuple[str, ...]  # the best first; empty if the system declined
    confidence: float | None = None
    cited: tuple[CitedEdge, ...] = ()  # the edges of its paths: a head, a relation and a tail


class Predictions(NamedTuple):
    """The rows of one system."""

    name: str
    rows: list[PredictionRow]
    has_gold: bool


def read_predictions(
    path: str,
    content: bytes | None = None,
    max_bytes: int = MAX_BYTES,
    max_answers: int = MAX_ANSWERS,
    max_questions: int = MAX_ROWS,
) -> Predictions:
    """Read a file in any form that a question file may have. The parameters are those of `read_questions`."""
    return _predictions(path, read_records(path, content, max_bytes, False, max_questions), max_answers)


def as_predictions(name: str, rows: Iterable[Mapping[str, Any]]) -> Predictions:
    """Check rows that a program made, which have the keys of a file's rows. `name` stands for the system."""
    return _predictions(name, list(object_records(name, enumerate(rows, 1))), MAX_ANSWERS)


def _predictions(path: str, records: Sequence[Record], max_answers: int) -> Predictions:
    if not records:
        raise KgqaError(f"{path} holds no predictions.")
    titles = [_titles_by_field(tuple(record.fields)) for record in records]
    if not any("prediction" in fields for fields in titles):
        line, fields = records[0]
        found = (
            f"It has: {', '.join(fields)[:200]}" if len(fields) > 1 else f"Line {line} is: {fields['question'][:60]}"
        )
        raise KgqaError(
            f"{path} has no column named prediction, for the system's answers. It should start with a header or a "
            f"JSON object that has question, answers and prediction. {found}"
        )
    has_gold = any("answers" in found for found in titles) or "answerkey" in records[0].fields
    rows = [_row(path, record, found, has_gold, max_answers) for record, found in zip(records, titles, strict=True)]
    return Predictions(path, rows, has_gold)


@lru_cache(64)
def _titles_by_field(titles: tuple[str, ...]) -> dict[str, list[str]]:
    """Find the columns of the gold answers, the prediction, the confidence and the paths, for those that there are."""
    found = {field: [t for t in titles if re.fullmatch(pattern, squeezed(t))] for field, pattern in _TITLES.items()}
    gold = ["answers"] * ("answers" in titles) + [title for title in found["gold"] if title != "answers"]
    numbered = [title for title in found["prediction"] if title[-1].isdecimal()]
    numbered.sort(key=lambda title: (len(title), title))
    prediction = (
        [title for title in found["prediction"] if title not in numbered][:1] or numbered or found["output"][:1]
    )
    if not prediction and len(gold) > 1:  # "answer" beside "ground truth" is the system's
        prediction = [gold.pop(0)]
    chosen = {"answers": gold[:1], "prediction": prediction} | {f: found[f][:1] for f in ("confidence", "paths")}
    return {field: columns for field, columns in chosen.items() if columns}


def _row(path: str, record: Record, titles: dict[str, list[str]], has_gold: bool, max_answers: int) -> PredictionRow:
    others = dict(record.fields)
    cells = {field: [others.pop(title) for title in columns] for field, columns in titles.items()}
    if "answers" in cells or not has_gold:
        others["answers"] = cells.get("answers", [None])[0]
    question = to_question(path, Record(record.line, others), max_answers)
    with located(path, record.line):
        if "prediction" not in cells:
            raise KgqaError('the row needs a "prediction", which is an empty list or cell if the system declined.')
        names = (name for cell in cells["prediction"] for name in checked_names(_without_scores(cell), max_answers))
        confidence, cited = _confidence(*cells.get("confidence", [None])), _cited(*cells.get("paths", [None]))
        return PredictionRow(question, tuple(dict.fromkeys(names)), confidence, cited)


def _without_scores(cell: Any) -> Any:
    """Return the names alone if the cell has a score for each, as pairs or as an object."""
    items = _literal(cell) if isinstance(cell, str) and re.match(r"\[\s*[\[(]|\{\s*['\"]", cell) else cell
    pairs = list(items.items()) if isinstance(items, dict) else items
    if isinstance(pairs, list) and pairs and all(map(_is_scored, pairs)):
        ranked = sorted(pairs, key=lambda pair: -pair[1]) if isinstance(items, dict) else pairs
        return [name for name, _ in ranked]
    return cell


def _is_scored(item: Any) -> bool:
    return isinstance(item, list | tuple) and len(item) == 2 and type(item[1]) in (int, float)


def _literal(text: str) -> Any:
    """Read a list or an object that JSON or Python printed into a cell. Any other text is returned as it is."""
    with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return ast.literal_eval(text[:_MAX_LITERAL])
    return text


def _confidence(cell: Any) -> float | None:
    """Read `0.87`, `0,87` or `87%`. Of a list, which has one for each name, the first counts."""
    cell = _literal(cell) if isinstance(cell, str) and cell.startswith("[") else cell
    text = clean(as_text(next(iter(cell), None) if isinstance(cell, list | tuple) else cell))
    if text.lower() in ("", "nan", "na", "n/a", "#n/a", "null", "none", "-"):
        return None
    with suppress(ValueError):
        if 0 <= (share := float(text.replace(",", ".").removesuffix("%")) / (100 if text[-1] == "%" else 1)) <= 1:
            return share
    raise KgqaError(
        f"the confidence must be a probability from 0 to 1, or end in %, and is {text[:20]}. "
        "Title the column score to keep other numbers as a slice."
    )


def _cited(cell: Any) -> tuple[CitedEdge, ...]:
    try:
        edges = tuple(dict.fromkeys(_edges(_literal(cell) if isinstance(cell, str) and cell[:1] in "[({" else cell)))
    except RecursionError:
        raise KgqaError(f"the paths are nested too deeply. {_PATH_FORMS}") from None
    if len(edges) > MAX_CITED:
        raise KgqaError(f"the paths have {len(edges):,} edges, and the limit is {MAX_CITED:,}.")
    return edges


def _edges(paths: Any) -> Iterator[CitedEdge]:
    """Yield the edges of an edge, a path or a list of paths, in any of their forms."""
    if isinstance(paths, str):
        for text in filter(str.strip, re.split(r"[;\n]", paths)):
            yield from _walked(_ARROW.split(text))
    elif isinstance(paths, dict):
        triple = [paths[key] for key in ("head", "relation", "tail") if key in paths]
        yield from _edges(paths["edges"]) if "edges" in paths else _walked(triple)
    elif isinstance(paths, list | tuple):
        is_one_path = paths and not any(isinstance(p, dict | list | tuple) or _ARROW.search(str(p)) for p in paths)
        yield from _walked(paths) if is_one_path else (edge for path in paths for edge in _edges(path))
    elif as_text(paths):
        yield from _walked([paths])


def _walked(parts: Sequence[Any]) -> Iterable[CitedEdge]:
    """Return the edges of a path in which things and relations alternate."""
    texts = [clean(as_text(part)) for part in parts]
    if len(texts) < 3 or len(texts) % 2 == 0:
        raise KgqaError(f"'{' -> '.join(texts)[:100]}' is not a path. {_PATH_FORMS}")
    return zip(texts[:-1:2], texts[1::2], texts[2::2], strict=True)
