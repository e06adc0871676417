"""How many of the foreign keys in Spider's databases are found when all declared keys are hidden.

Spider (Yu et al. 2018) must be in the folder `spider` of KGQA_DATA, with `databases/*.sqlite` and `dev.jsonl`.
A key counts for each of its columns. It is found if that column is linked to the declared table.
"""

import argparse
import json
from dataclasses import replace

from kgqa.datasets.catalogue import data_folder
from kgqa.formats.inference.guess import plan_tables
from kgqa.formats.mapping import Mapping
from kgqa.formats.report import Report
from kgqa.formats.tabular.sqlite import read_database
from kgqa.formats.tabular.table import Table
from kgqa.formats.unpacking import Source

Key = tuple[str, str, str]  # the table, the column, and the table that it points at


def declared_keys(tables: list[Table]) -> set[Key]:
    return {(table.name, column, key.table) for table in tables for key in table.foreign_keys for column in key.columns}


def found_keys(tables: list[Table]) -> set[Key]:
    hidden = [replace(table, primary_key=(), foreign_keys=()) for table in tables]
    return {
        (plan.table.name, part.title, column.link.tables[0].table.name)
        for plan in plan_tables(hidden, Mapping(), (), Report())
        for column in plan.columns
        if column.link
        for part in (column, *column.link.with_columns)
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split", choices=("train", "dev"), default="dev")
    parser.add_argument("--list", action="store_true", help="print each key that is missed or is not declared")
    options = parser.parse_args()
    folder = data_folder() / "spider"
    dev = {json.loads(line)["database"] for line in (folder / "dev.jsonl").read_text(encoding="utf-8").splitlines()}
    paths = [
        path for path in sorted(folder.glob("databases/*.sqlite")) if (path.stem in dev) == (options.split == "dev")
    ]
    declared_count = found_count = both = 0
    for path in paths:
        tables = read_database(Source(path.name, path), Report())
        declared, found = declared_keys(tables), found_keys(tables)
        declared_count, found_count = declared_count + len(declared), found_count + len(found)
        both += len(declared & found)
        for verdict, keys in (("missed", declared - found), ("not declared", found - declared)) if options.list else ():
            for table, column, target in sorted(keys):
                print(f"{verdict:13}{path.stem}: {table}.{column} -> {target}")
    print(f"{len(paths)} {options.split} databases")
    print(f"declared keys that are found: {both} of {declared_count}, {both / declared_count:.1%}")
    print(f"found keys that are declared: {both} of {found_count}, {both / found_count:.1%}")


if __name__ == "__main__":
    main()
