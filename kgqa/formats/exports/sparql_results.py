"""Results of a SPARQL query, as the Wikidata Query Service gives them: `river`, `riverLabel`, `countryLabel`.

The first variable that holds things is what each row is about, and every other variable is a relation of it. A thing
that has several values fills several rows, which are merged. Where those values belong together, as a year and a
population do, each row is a record of its own.
"""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pyarrow as pa

from kgqa.formats.exports.property_graph import edge_table, node_tables
from kgqa.formats.exports.rdf.names import local_name
from kgqa.formats.exports.rdf.wikidata import UNKNOWN_IRI, UNKNOWN_VALUE
from kgqa.formats.mapping import ColumnMapping, TableMapping
from kgqa.formats.report import Report
from kgqa.formats.tabular.cells import TEXT, is_list, matches, nulled, texts_of
from kgqa.formats.tabular.table import Table

_ID_SPACE = "IRIs"
_WIKIDATA_ENTITY = r"^<?https?://www\.wikidata\.org/entity/"
_EDGE_LIST_VARIABLES = {"p", "predicate", "property", "prop", "relation", "wd", "source", "head"}
_TSV_TERM = re.compile(r'<(\S*)>|"?(.*?)"?(?:@[a-zA-Z]{2,3}(?:-\w+)*|\^\^<\S*>)', re.DOTALL)
_KEY, _NAME, _ALIASES, _KINDS = "IRI", "Label", "AltLabel", "Kind"

Things = dict[str, dict[str, dict[str, None]]]
"""For each IRI, the distinct values of each of its properties, in the order in which they came."""


def bindings_table(document: dict[str, Any], name: str, source: str) -> Table | None:
    """Return the table in a document of the SPARQL JSON results format, or None if it is not one."""
    head, results = document.get("head"), document.get("results")
    if not (isinstance(head, dict) and isinstance(results, dict) and "bindings" in results):
        return None
    rows = results["bindings"]
    columns = {title: pa.array([row.get(title, {}).get("value") for row in rows], TEXT) for title in head["vars"]}
    return Table.of(name, source, columns)


def translate_query_results(tables: list[Table], report: Report) -> list[Table]:
    """Replace all tables of query results by tables of the things in them and of the links between those things."""
    results = [table for table in tables if _is_results(table)]
    if not results:
        return tables
    things: Things = {}
    links = [link for table in results for link in _gather(table, things, report)]
    return [*(table for table in tables if table not in results), *_thing_tables(results[0], things), *links]


def _variables(table: Table) -> list[str]:
    return [title.removeprefix("?") for title in table.titles]


def _is_results(table: Table) -> bool:
    variables = _variables(table)
    if table.declared.role or not len(table) or not variables or any(map(is_list, table.columns)):
        return False
    if {variable.removesuffix("Label").lower() for variable in variables} & _EDGE_LIST_VARIABLES:
        return False
    return any(re.fullmatch(r"[a-z]\w*Label", variable) for variable in variables) and _subject(table) is not None


def _subject(table: Table) -> str | None:
    """The first variable that has a thing in every row, as an IRI or, in the first column, as a label."""
    variables = _variables(table)
    for variable, column in zip(variables, table.columns, strict=True):
        pattern = "^<?https?://" if f"{variable}Label" in variables else _WIKIDATA_ENTITY
        if matches(texts_of(column), pattern).all() or (variable == variables[0] and variable.endswith("Label")):
            return variable.removesuffix("Label")
    return None


def _plain(cell: str | None) -> str:
    """Strip the brackets, language tag or datatype that the TSV format puts around a term."""
    term = _TSV_TERM.fullmatch(cell) if cell and ("<" in cell or '"@' in cell) else None
    return (term[1] or term[2] or "") if term else cell or ""


def _cells(table: Table, report: Report) -> dict[str, list[str]]:
    """Return each variable's texts, with those that stand for an unknown value empty."""
    cells = {}
    for variable, title, column in zip(_variables(table), table.titles, table.columns, strict=True):
        unknown = matches(texts := texts_of(column), re.escape(UNKNOWN_IRI))
        if variable.removesuffix("Label") not in cells:
            table.skip(report, unknown, UNKNOWN_VALUE, title)
        cells[variable] = list(map(_plain, nulled(texts, unknown).to_pylist()))
    return cells


def _gather(table: Table, things: Things, report: Report) -> list[Table]:
    """Add the table's things and their values to `things`, and return the tables of its links or of its records."""
    cells, subject = _cells(table, report), str(_subject(table))
    cells.setdefault(subject, cells.get(f"{subject}Label", []))
    linked = [
        variable
        for variable, values in cells.items()
        if variable != subject and (f"{variable}Label" in cells or any(re.match(_WIKIDATA_ENTITY, v) for v in values))
    ]
    linked = [variable for variable in linked if not variable.endswith(("Label", "Description"))]
    for variable in (subject, *linked):
        _add(things, cells[variable], _KINDS, [variable] * len(table))
        _add(things, cells[variable], _NAME, cells.pop(f"{variable}Label", []))
        _add(things, cells[variable], "description", cells.pop(f"{variable}Description", []))
        for key, aliases in zip(cells[variable], cells.pop(f"{variable}AltLabel", []), strict=False):
            _add(things, [key] * (aliases.count(", ") + 1), _ALIASES, aliases.split(", "))
    if (paired := _paired_rows(cells, subject)) > len(table) / 2:
        return [_records(table, cells, subject, linked)]
    if paired:
        report.note(
            f"{table.source}: the rows about one {subject} are merged. In {paired:,} rows, that loses which of its "
            "values stood together."
        )
    for variable, values in cells.items():
        if variable not in (subject, *linked):
            _add(things, cells[subject], variable.removesuffix("Label") or variable, values)
    return [_links(table, variable, cells[subject], cells[variable]) for variable in linked if any(cells[variable])]


def _paired_rows(cells: dict[str, list[str]], subject: str) -> int:
    """Count the rows of the things whose rows are not simply every combination of their values."""
    rows = defaultdict(set)
    for key, row in zip(cells[subject], zip(*cells.values(), strict=True), strict=True):
        rows[key].add(row)
    return sum(
        len(own) for own in rows.values() if len(own) < math.prod(len(set(values)) for values in zip(*own, strict=True))
    )


def _records(table: Table, cells: dict[str, list[str]], subject: str, linked: Sequence[str]) -> Table:
    columns = {variable.removesuffix("Label") or variable: pa.array(texts, TEXT) for variable, texts in cells.items()}
    roles = dict.fromkeys(columns, ColumnMapping(role="value", separator=""))
    roles |= dict.fromkeys((subject, *linked), ColumnMapping(role="link", to=_ID_SPACE))
    declared = TableMapping(role="things", kind=f"{subject} record", columns=roles)
    return replace(Table.of(f"{table.name} records", table.source, columns, declared), lines=table.lines)


def _add(things: Things, keys: Sequence[str], title: str, values: Sequence[str]) -> None:
    for key, value in zip(keys, values, strict=False):
        if key and value:
            things.setdefault(key, {}).setdefault(title, {})[value] = None


def _links(table: Table, variable: str, heads: Sequence[str], tails: Sequence[str]) -> Table:
    pairs = list(dict.fromkeys(pair for pair in zip(heads, tails, strict=True) if all(pair)))
    columns = {"from": pa.array([head for head, _ in pairs], TEXT), "to": pa.array([tail for _, tail in pairs], TEXT)}
    links = Table.of(f"{table.name} {variable}", table.source, columns)
    return edge_table(links, list(columns), None, (_ID_SPACE, _ID_SPACE), default_relation=variable)


def _thing_tables(first: Table, things: Things) -> list[Table]:
    names = [min(properties.get(_NAME, [local_name(key)])) for key, properties in things.items()]
    columns = {_KEY: pa.array(things, TEXT), _NAME: pa.array(names, TEXT)}
    declared = {
        _NAME: ColumnMapping(role="name"),
        _ALIASES: ColumnMapping(role="alias"),
        _KINDS: ColumnMapping(role="kind"),
    }
    for title in dict.fromkeys(title for properties in things.values() for title in properties if title not in columns):
        lists = [list(properties.get(title, ())) for properties in things.values()]
        if max(map(len, lists)) > 1:
            columns[title] = pa.array(lists, pa.list_(TEXT))
        else:
            columns[title] = pa.array([next(iter(values), None) for values in lists], TEXT)
        declared.setdefault(title, ColumnMapping(role="value", separator=""))
    return node_tables(Table.of(first.name, first.source, columns), _KEY, None, _ID_SPACE, declared)
