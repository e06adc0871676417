"""What was read: the graph, its schema, how each table was understood, and all that did not become part of it."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any, Self

import numpy as np

from kgqa.errors import KgqaError
from kgqa.formats.inference.plan import Column, Plan
from kgqa.formats.mapping import Mapping
from kgqa.formats.report import Skipped
from kgqa.formats.schema_text import aligned, draw_schema
from kgqa.graph.graph import Graph
from kgqa.graph.schema import Schema

EXAMPLES = 2  # for each relation
_SAMPLE_LENGTH = 60  # characters
_BATCH = 100_000  # triples


@dataclass(frozen=True)
class ColumnSummary:
    """How one column was read."""

    title: str
    role: str
    type: str | None  # of its values
    label: str | None  # of its relation, if it gives one
    to: str | None  # the table that it points at
    is_list: bool
    filled: int  # cells, or items of lists
    distinct: int
    sample: str  # its cell in the table's sample row
    guessed: bool  # false where the format or a mapping gave its role
    remark: str

    @classmethod
    def of(cls, column: Column, sample_row: int) -> Self:
        cells = column.texts.take(column.codes[slice(*column.rows.searchsorted([sample_row, sample_row + 1]))][:9])
        sample, settings = "; ".join(cells.to_pylist()), column.mapping()
        return cls(
            column.title,
            column.role or "left out",
            settings.type,
            column.label if column.is_fact else None,
            settings.to,
            column.has_lists,
            column.filled,
            len(column.texts),
            sample if len(sample) <= _SAMPLE_LENGTH else f"{sample[: _SAMPLE_LENGTH - 1]}…",
            column.given.role is None,
            column.why,
        )

    @property
    def reading(self) -> str:
        """Such as "number", "link to staff" or "list of category"."""
        what = f"{self.role} → {self.to}" if self.to else self.type if self.role == "value" else self.role
        renamed = f', as "{self.label}"' if self.label not in (None, self.title) else ""
        return f"{what}{' list' * self.is_list}{renamed}{f' ({self.remark})' if self.remark else ''}"


@dataclass(frozen=True)
class TableSummary:
    """How one table was read."""

    name: str  # in a mapping
    source: str
    role: str
    kind: str | None
    relation: str | None
    rows: int
    columns: tuple[ColumnSummary, ...]

    @classmethod
    def of(cls, plan: Plan) -> Self:
        """The sample row is the first of those with the most filled cells."""
        filled = sum((column.row_codes[:100] >= 0 for column in plan.columns), np.zeros(min(len(plan.table), 100)))
        sample_row, settings = int(filled.argmax()) if len(filled) else 0, plan.mapping()
        columns = tuple(ColumnSummary.of(column, sample_row) for column in plan.columns if plan.role != "left out")
        table, has_several = plan.table, any(len(column.texts) > 1 for column in plan.having("kind"))
        kind = None if has_several else settings.kind
        return cls(table.name, table.source, plan.role or "", kind, settings.relation, len(table), columns)

    @property
    def row_reading(self) -> str:
        """What each row is, such as "a thing (employee)"."""
        what, name = ("an edge", self.relation) if self.role == "edges" else ("a thing", self.kind)
        return f"{what} ({name})" if name else what

    def lines(self) -> list[str]:
        rows = [(column.title, column.reading, column.sample) for column in self.columns]
        heading = f"{self.source}: {self.rows:,} {'row' if self.rows == 1 else 'rows'}, each {self.row_reading}"
        return [heading, *(f"  {line}" for line in aligned([("column", "read as", "sample"), *rows]))]


class ReadingError(KgqaError):
    """The tables were understood, but give no graph as they are. It carries the guesses, for the user to correct."""

    def __init__(self, message: str, tables: tuple[TableSummary, ...] = (), mapping: Mapping | None = None) -> None:
        super().__init__(message)
        self.tables, self.mapping = tables, mapping or Mapping()


@dataclass(frozen=True)
class Inspection:
    """A graph together with the account of how it was read."""

    graph: Graph
    skipped: tuple[Skipped, ...]  # at most `report.MAX_LISTED` for each reason
    notes: tuple[str, ...]
    tables: tuple[TableSummary, ...] = ()
    mapping: Mapping = field(default_factory=Mapping)  # with every guess filled in
    skipped_counts: dict[str, int] = field(default_factory=dict)  # by reason

    @property
    def counts(self) -> dict[str, int]:
        """The entities are the things and their values. Values that only edges have are not counted."""
        graph = self.graph
        entities = int(np.count_nonzero(~graph.is_value | (graph.degrees > 0)))
        return {"entities": entities, "relations": len(graph.relations), "triples": len(graph.triples)}

    @cached_property
    def schema(self) -> Schema:
        return Schema.of(self.graph)

    def kinds(self) -> dict[str, int]:
        """How many things each kind has, the commonest first."""
        return self.schema.kinds

    def relations(self) -> list[dict[str, Any]]:
        """Each relation with its number of triples and some examples, the commonest first."""
        graph, listed = self.graph, []
        counts = np.bincount(graph.triples[:, 1], minlength=len(graph.relations))
        groups = np.split(graph.triples[:, 1].argsort(kind="stable"), counts.cumsum()[:-1])
        for label, rows in zip(graph.relations, groups, strict=True):
            chosen = graph.triples[np.unique(rows[[len(rows) * (i + 1) // (EXAMPLES + 1) for i in range(EXAMPLES)]])]
            examples = [[head, tail] for head, _, tail in self._named(chosen)]
            listed.append({"relation": label, "triples": len(rows), "examples": examples})
        return sorted(listed, key=lambda relation: -relation["triples"])

    def triples(self) -> Iterator[tuple[str, str, str]]:
        """Every fact as a head, a relation and a tail. A thing goes by its unique name, and a value by its text."""
        for start in range(0, len(self.graph.triples), _BATCH):
            yield from self._named(self.graph.triples[start : start + _BATCH])

    def _named(self, triples: np.ndarray) -> Iterator[tuple[str, str, str]]:
        nodes, (heads, relations, tails) = self.graph.entities, triples[:, :3].T
        names = nodes.column("name")
        choices = zip(names.take(tails).to_pylist(), nodes.texts.take(tails).to_pylist(), strict=True)
        shown = (
            choice[is_value] for choice, is_value in zip(choices, self.graph.is_value[tails].tolist(), strict=True)
        )
        return zip(names.take(heads).to_pylist(), map(self.graph.relations.__getitem__, relations), shown, strict=True)

    def by_reason(self) -> dict[str, list[Skipped]]:
        grouped = defaultdict(list)
        for row in self.skipped:
            grouped[row.reason].append(row)
        return dict(grouped)

    def to_dict(self) -> dict[str, Any]:
        parts = ("links", "attributes", "edge_attributes")
        return {
            **self.counts,
            "skipped": sum(self.skipped_counts.values()),
            "kinds": self.kinds(),
            "by_relation": self.relations(),
            "schema": {part: [row._asdict() for row in getattr(self.schema, part)] for part in parts},
            "tables": list(map(asdict, self.tables)),
            "skipped_rows": [row._asdict() for row in self.skipped],
            "notes": list(self.notes),
        }

    def summary(self, most: int | None = None) -> list[str]:
        """The counts, the notes and the skipped rows: at most this many for each reason."""
        lines = [", ".join(f"{count:,} {name}" for name, count in self.counts.items()), *self.notes]
        for reason, rows in self.by_reason().items():
            count, shown = self.skipped_counts.get(reason, len(rows)), rows[:most]
            lines.append(f"Skipped {count:,}: {reason}.")
            lines += [f"  {row.file}{f', line {row.line}' if row.line else ''}: {row.text}" for row in shown]
            if count > len(shown):
                lines.append(f"  and {count - len(shown):,} more{', which `kgqa inspect` lists' * (most is not None)}")
        return lines

    def __str__(self) -> str:
        counts, *remarks = self.summary()
        relations = [
            f"{relation['triples']:10,}  {relation['relation']}:  "
            + ";  ".join(f"{head} → {tail[:_SAMPLE_LENGTH]}" for head, tail in relation["examples"])
            for relation in self.relations()
        ]
        tables = [table.lines() for table in self.tables if table.columns]
        sections = [[counts, *relations], draw_schema(self.schema), *tables, remarks]
        return "\n\n".join("\n".join(lines) for lines in sections if lines)
