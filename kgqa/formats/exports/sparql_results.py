"""Results of a SPARQL query, as the Wikidata Query Service gives them: `river`, `riverLabel`, `countryLabel`.

The first variable is what each row is about, and every other variable is a relation of it. A thing that has several
values fills several rows, which are merged.
"""

import re
from collections.abc import Sequence
from typing import Any

import pyarrow as pa

from kgqa.formats.exports.property_graph import edge_table, node_tables
from kgqa.formats.exports.rdf.names import local_name
from kgqa.formats.mapping import ColumnMapping
from kgqa.formats.tabular.cells import TEXT, is_list, matches, texts_of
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


def translate_query_results(tables: list[Table]) -> list[Table]:
    """Replace all tables of query results by tables of the things in them and of the links between those things."""
    results = [table for table in tables if _is_results(table)]
    if not results:
        return tables
    things: Things = {}
    links = [link for table in results for link in _gather(table, things)]
    return [*(table for table in tables if table not in results), *_thing_tables(results[0], things), *links]


def _variables(table: Table) -> list[str]:
    return [title.removeprefix("?") for title in table.titles]


def _is_results(table: Table) -> bool:
    variables = _variables(table)
    if table.declared.role or not len(table) or not variables or any(map(is_list, table.columns)):
        return False
    if {variable.removesuffix("Label").lower() for variable in variables} & _EDGE_LIST_VARIABLES:
        return False
    first = texts_of(table.columns[0])
    if f"{variables[0]}Label" in variables:
        return bool(matches(first, "^<?https?://").all())
    is_label = [bool(re.fullmatch(r"[a-z]\w*Label", variable)) for variable in variables]
    return any(is_label) and (is_label[0] or bool(matches(first, _WIKIDATA_ENTITY).all()))


def _plain(cell: str | None) -> str:
    """Strip the brackets, language tag or datatype that the TSV format puts around a term."""
    term = _TSV_TERM.fullmatch(cell) if cell and ("<" in cell or '"@' in cell) else None
    return (term[1] or term[2] or "") if term else cell or ""


def _gather(table: Table, things: Things) -> list[Table]:
    """Add the table's things and their values to `things`, and return a table of edges for each linking variable."""
    cells = {
        variable: list(map(_plain, texts_of(column).to_pylist()))
        for variable, column in zip(_variables(table), table.columns, strict=True)
    }
    subject = next(iter(cells)).removesuffix("Label")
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
    for variable, values in cells.items():
        if variable not in (subject, *linked):
            _add(things, cells[subject], variable.removesuffix("Label") or variable, values)
    return [_links(table, variable, cells[subject], cells[variable]) for variable in linked if any(cells[variable])]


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
    declared = {_NAME: ColumnMapping(role="name"), _ALIASES: ColumnMapping(role="alias")}
    for title in dict.fromkeys(title for properties in things.values() for title in properties if title not in columns):
        lists = [list(properties.get(title, ())) for properties in things.values()]
        if max(map(len, lists)) > 1:
            columns[title] = pa.array(lists, pa.list_(TEXT))
        else:
            columns[title] = pa.array([next(iter(values), None) for values in lists], TEXT)
        declared.setdefault(title, ColumnMapping(role="value", separator=""))
    return node_tables(Table.of(first.name, first.source, columns), _KEY, _KINDS, _ID_SPACE, declared)
