"""Reading Spider's training questions, and keeping those whose SQL a sketch can express."""

import json
from collections import Counter, defaultdict
from pathlib import Path

from kgqa.errors import KgqaError
from kgqa.query.sketch.canonical import canonical
from kgqa.query.sketch.notation import parse_sketch, write_sketch
from kgqa.query.sketch.tree import Sketch
from kgqa.training.reader.corpus import Domain, Example
from kgqa.training.reader.public.spider.database import Database, UnsupportedError, read_schema
from kgqa.training.reader.public.spider.statements import sketch_of_sql

HELD_OUT = frozenset(
    {
        *("aircraft", "apartment_rentals", "climbing", "cinema", "dorm_1", "driving_school"),
        *("e_learning", "film_rank", "match_season", "ship_1", "storm_record", "tracking_orders"),
    }
)
"""Training databases with files and rows, which serve as dev. `domains` includes them, under these names."""


def domains(folder: Path, skipped: Counter[str] | None = None) -> list[Domain]:
    """Return a domain for each training database. `skipped` counts the questions that are left out, by reason."""
    rows = defaultdict(list)
    for row in _rows(folder):
        rows[row["database"]].append(row)
    schemas = {schema["db_id"]: schema for schema in json.loads((folder / "tables.json").read_bytes())}
    found, skipped = [], Counter() if skipped is None else skipped
    for name in sorted(rows):
        published = folder / "database" / name / f"{name}.sqlite"
        database = read_schema(
            schemas[name], published if published.exists() else folder / "databases" / published.name
        )
        found.append(domain := Domain(name, database.catalog))
        for row in rows[name]:
            question = " ".join(row["question"].split())
            try:
                domain.examples.append(Example(question, convert(question, row["sql"], database)))
            except UnsupportedError as error:
                skipped[str(error)] += 1
    return found


def _rows(folder: Path) -> list[dict[str, str]]:
    """Read `train.jsonl`, or else the publishers' `train_spider.json`."""
    if (path := folder / "train.jsonl").exists():
        return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
    published = json.loads((folder / "train_spider.json").read_bytes())
    return [{"database": row["db_id"], "question": row["question"], "sql": row["query"]} for row in published]


def convert(question: str, sql: str, database: Database) -> Sketch:
    """Return the sketch as a corpus file would give it back."""
    sketch = sketch_of_sql(sql, question, database)
    try:
        return canonical(parse_sketch(write_sketch(sketch, database.catalog), database.catalog))
    except KgqaError as error:
        raise UnsupportedError("the notation does not allow it") from error
