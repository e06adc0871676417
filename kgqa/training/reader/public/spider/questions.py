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
    for line in (folder / "train.jsonl").read_text(encoding="utf-8").splitlines():
        row = json.loads(line)
        rows[row["database"]].append(row)
    schemas = {schema["db_id"]: schema for schema in json.loads((folder / "tables.json").read_bytes())}
    found, skipped = [], Counter() if skipped is None else skipped
    for name in sorted(rows):
        database = read_schema(schemas[name], folder / "databases" / f"{name}.sqlite")
        found.append(domain := Domain(name, database.catalog))
        for row in rows[name]:
            question = " ".join(row["question"].split())
            try:
                domain.examples.append(Example(question, convert(question, row["sql"], database)))
            except UnsupportedError as error:
                skipped[str(error)] += 1
    return found


def convert(question: str, sql: str, database: Database) -> Sketch:
    """Return the sketch as a corpus file would give it back."""
    sketch = sketch_of_sql(sql, question, database)
    try:
        return canonical(parse_sketch(write_sketch(sketch, database.catalog), database.catalog))
    except KgqaError as error:
        raise UnsupportedError("the notation does not allow it") from error
