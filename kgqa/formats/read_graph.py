"""Reading a user's data as one graph: load the tables, guess how each is read, and build."""

from collections.abc import Sequence
from typing import Any

import pyarrow as pa

from kgqa.errors import KgqaError
from kgqa.formats.assembly.assemble import add_tables
from kgqa.formats.inference.guess import plan_tables
from kgqa.formats.inference.link_tables import separate_id_spaces
from kgqa.formats.inference.plan import Plan
from kgqa.formats.inspection import Inspection, ReadingError, TableSummary
from kgqa.formats.mapping import Mapping, MappingLike
from kgqa.formats.report import Report
from kgqa.formats.sources import load_tables
from kgqa.graph.builder import GraphBuilder


def inspect(given: Any, columns: str | Sequence[str] = (), mapping: MappingLike = None) -> Inspection:
    """Read a file, a folder, a data frame, a dictionary of data frames or a NetworkX graph, or a list of them.

    `columns` names the head, relation and tail of an edge list. `mapping` corrects what would be guessed of tables.
    """
    titles = [str(title).strip() for title in (columns.split(",") if isinstance(columns, str) and columns else columns)]
    if titles and (len(titles) not in (2, 3) or len(set(titles)) < len(titles)):
        raise KgqaError("--columns takes HEAD,RELATION,TAIL or HEAD,TAIL: different titles, or numbers from 1.")
    mapping, builder, report = Mapping.of(mapping), GraphBuilder(), Report()
    views = {name for name, table in mapping.tables.items() if table.role != "left out"}
    plans = plan_tables(load_tables(given, views, builder, report), mapping, titles, report)
    try:
        separate_id_spaces(plans)
        stated = add_tables(plans, builder, report)
    except KgqaError as error:
        raise ReadingError(str(error), *_described(plans)) from error
    tables, guessed = _described(plans)
    del plans  # their cells take as much memory as building does
    pa.default_memory_pool().release_unused()
    graph = builder.build()
    if not len(graph.triples):
        causes = [f"{row.file}, line {row.line or 1} was skipped: {row.reason}." for row in report.skipped[-1:]]
        raise ReadingError(
            "No triples were found. A table needs a row for each thing and at least two columns, or a head, a relation "
            f"and a tail in each row. {' '.join(causes or report.notes[-1:])}".strip(),
            tables,
            guessed,
        )
    if stated > len(graph.triples) and not graph.edge_values:
        report.note(f"Triples that repeat another are counted once: {stated - len(graph.triples):,}.")
    return Inspection(graph, tuple(report.skipped), tuple(report.notes), tables, guessed, dict(report.counts))


def _described(plans: list[Plan]) -> tuple[tuple[TableSummary, ...], Mapping]:
    return tuple(map(TableSummary.of, plans)), Mapping(tables={plan.table.name: plan.mapping() for plan in plans})
