"""The nodes of a graph, stored in columns. A Python object is made for a node only when one is asked for."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, Self, overload

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from kgqa.graph.arrays import Doubles, as_array, first_rows, group_codes, sorted_codes
from kgqa.graph.edges import Ints
from kgqa.graph.values import TEXT, THING, TYPES, NodeType


@dataclass(frozen=True)
class Entity:
    """A node: a thing, or a typed value. Where names collide or answers tie, the more prominent one comes first."""

    name: str  # unique in its graph
    kind: str = "thing"  # the main kind, which the model sees; a value's is the label of its relation
    aliases: tuple[str, ...] = ()
    prominence: float = 0.0
    other_kinds: tuple[str, ...] = ()
    source_id: str | None = None  # the id or IRI that the user's file gave it
    type: NodeType = "thing"
    number: float = 0.0  # a number's value, a date's seconds since 1970, or a boolean's 0 or 1
    plain_name: str | None = None  # set where the name had to be extended to be unique

    @property
    def text(self) -> str:
        """The node as its source wrote it: "1999" for the node named "1999 (price)"."""
        return self.plain_name or self.name


COLUMNS = pa.schema(
    {
        "name": pa.string(),
        "kind": pa.string(),
        "aliases": pa.list_(pa.string()),
        "prominence": pa.float64(),
        "other_kinds": pa.list_(pa.string()),
        "source_id": pa.string(),
        "type": pa.int8(),
        "number": pa.float64(),
        "plain_name": pa.string(),
    }
)
"""A column for each field of `Entity`. The type is stored as its index in `TYPES`."""


class Nodes(Sequence[Entity]):
    """A sequence of `Entity` that is backed by an Arrow table with the schema `COLUMNS`."""

    def __init__(self, table: pa.Table) -> None:
        self.table = table.select(COLUMNS.names).cast(COLUMNS).combine_chunks()
        self._entities: tuple[Entity, ...] | None = None
        self._numbers_by_type: dict[int, Doubles] = {}

    @classmethod
    def of(cls, entities: Iterable[Entity]) -> Self:
        """Store entities in columns."""
        given = tuple(entities)
        columns = {field.name: [getattr(entity, field.name) for entity in given] for field in fields(Entity)}
        columns["type"] = list(map(TYPES.index, columns["type"]))
        nodes = cls(pa.table(columns, COLUMNS))
        nodes._entities = given
        return nodes

    @classmethod
    def named(cls, names: Sequence[str] | pa.Array, kind: str = Entity.kind) -> Self:
        """Make things of one kind that have nothing but their names, without making an object for each."""
        blank = cls.of([Entity("", kind)]).table.take(np.zeros(len(names), np.int64))
        return cls(blank).with_columns(name=names)

    def with_columns(self, **columns: Any) -> Self:
        """Return the same nodes with some columns replaced, as in `with_columns(kind=kinds)`."""
        replaced = {name: as_array(column, COLUMNS.field(name).type) for name, column in columns.items()}
        return type(self)(pa.table({name: self.table[name] for name in COLUMNS.names} | replaced))

    def column(self, name: str) -> pa.Array:
        """Return one of `COLUMNS` as an Arrow array."""
        column = self.table[name]
        return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()

    @cached_property
    def texts(self) -> pa.Array:
        """Each node as its source wrote it. Unlike names, these can repeat."""
        return self.column("plain_name").fill_null(self.column("name"))

    @cached_property
    def types(self) -> NDArray[np.int8]:
        """Each node's index in `TYPES`."""
        return np.asarray(self.column("type"))

    @cached_property
    def numbers(self) -> Doubles:
        """Each node's `Entity.number`."""
        return np.asarray(self.column("number"))

    def numbers_of(self, value_type: int) -> Doubles:
        """Return `numbers` with NaN for the nodes of other types, and one more NaN at the end for the node -1."""
        if value_type not in self._numbers_by_type:
            numbers = np.where(self.types == value_type, self.numbers, np.nan)
            self._numbers_by_type[value_type] = np.append(numbers, np.nan)
        return self._numbers_by_type[value_type]

    @property
    def has_namesakes(self) -> bool:
        """Whether any node's name differs from its text."""
        return self.table["plain_name"].null_count < len(self)

    @cached_property
    def main_kinds(self) -> tuple[Ints, tuple[str, ...]]:
        """The index of each node's main kind, and the sorted kinds that those indices refer to."""
        codes, kinds = sorted_codes(self.column("kind"))
        return codes, tuple(kinds.to_pylist())

    @cached_property
    def canonical(self) -> Ints:
        """For each node, the first node that equals it. The price 1999 and the weight 1999 are equal, as numbers.

        One more entry at the end maps -1, which stands for no node, to itself.
        """
        canonical = np.append(np.arange(len(self)), -1)
        values = np.flatnonzero((self.types != THING) & (self.types != TEXT))
        codes, count = group_codes(self.numbers[values], self.types[values])
        canonical[values] = values[first_rows(codes, count)[codes]]
        return canonical

    def __len__(self) -> int:
        return self.table.num_rows

    @overload
    def __getitem__(self, index: int) -> Entity: ...
    @overload
    def __getitem__(self, index: slice) -> tuple[Entity, ...]: ...
    def __getitem__(self, index: int | slice) -> Entity | tuple[Entity, ...]:
        if self._entities is not None:
            return self._entities[index]
        if isinstance(index, slice):
            return _entities(self.table.take(np.arange(len(self))[index]))
        return _entities(self.table.slice(range(len(self))[index], 1))[0]

    def __iter__(self) -> Iterator[Entity]:
        if self._entities is None:
            self._entities = _entities(self.table)
        return iter(self._entities)

    def __eq__(self, other: object) -> bool:
        return self.table.equals(other.table) if isinstance(other, Nodes) else NotImplemented

    def __hash__(self) -> int:
        return hash(self.digest)

    def __repr__(self) -> str:
        return f"Nodes({len(self)}, sha256={self.digest})"

    @cached_property
    def digest(self) -> str:
        """A hash of every column, by which a cache can tell that the nodes have changed."""
        digest = hashlib.sha256()
        for name in COLUMNS.names:
            column = self.column(name)
            if pa.types.is_list(column.type):
                column = pc.binary_join(column, "\0")
            if pa.types.is_string(column.type):
                whole = pa.ListArray.from_arrays([0, len(column)], column.fill_null(""))
                digest.update(pc.binary_join(whole, "\1")[0].as_buffer())
            else:
                digest.update(np.asarray(column).tobytes())
        return digest.hexdigest()


def _entities(table: pa.Table) -> tuple[Entity, ...]:
    columns: dict[str, Iterable[Any]] = table.to_pydict()
    columns["type"] = map(TYPES.__getitem__, columns["type"])
    for name in ("aliases", "other_kinds"):
        columns[name] = map(tuple, columns[name])
    return tuple(map(Entity, *columns.values()))
