"""The mapping file, in which a user says how tables are to be read. Whatever it does not say is guessed."""

import tomllib
from os import PathLike
from pathlib import Path
from typing import Any, Literal, Self

import tomlkit
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from kgqa.errors import KgqaError
from kgqa.formats.tabular.decoding import decode

TableRole = Literal["things", "edges", "left out"]
"""A row is a thing; or an edge, as in edge lists and link tables; or the table is not read."""

ColumnRole = Literal[
    "key", "name", "alias", "kind", "value", "link",
    "head", "relation", "tail", "head kind", "tail kind", "head id", "tail id",
    "left out",
]  # fmt: skip
ValueType = Literal["category", "text", "number", "year", "date", "boolean"]
"""A category is a thing that is known by its name alone, such as a department. The others are typed values."""

ValueFormat = Literal["day first", "month first", "decimal point", "decimal comma"]

COLUMN_ROLES: dict[str, tuple[ColumnRole, ...]] = {
    "things": ("key", "name", "alias", "kind", "value", "link", "left out"),
    "edges": ("head", "relation", "tail", "head kind", "tail kind", "head id", "tail id", "value", "link", "left out"),
}
"""The roles that a column can have in a table of each role."""

_MAX_BYTES = 5_000_000


class _Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, str_strip_whitespace=True)

    def given(self) -> dict[str, Any]:
        """The settings that have a value."""
        return self.model_dump(exclude_defaults=True)


class ColumnMapping(_Settings):
    """How one column is read."""

    role: ColumnRole | None = None
    type: ValueType | None = None
    label: str | None = Field(default=None, min_length=1, max_length=200)  # of the relation; columns may share one
    to: str | None = None  # the table or id space whose rows a link, a head or a tail points at
    by: str | None = None  # the column of that table which the cells match; by default its key, or its names
    separator: str | None = None  # between the items of a list in one cell; "" for none
    format: ValueFormat | None = None


class TableMapping(_Settings):
    """How one table is read."""

    role: TableRole | None = None
    kind: str | None = Field(default=None, min_length=1, max_length=200)  # of the rows, where no column gives it
    relation: str | None = Field(default=None, min_length=1, max_length=200)  # of the edges, where no column gives it
    header: bool | None = None  # whether the first row holds titles
    id_space: str | None = None  # tables of things that share one also share their keys
    columns: dict[str, ColumnMapping] = {}

    def overridden_by(self, other: "TableMapping") -> "TableMapping":
        """Return these settings, with those that `other` gives in their place."""
        columns = self.columns | {
            title: self.columns.get(title, column).model_copy(update=column.given())
            for title, column in other.columns.items()
        }
        return self.model_copy(update=other.given() | {"columns": columns})


class Mapping(_Settings):
    """How tables are read, by their names."""

    version: Literal[1] = 1
    tables: dict[str, TableMapping] = {}

    @classmethod
    def of(cls, given: "MappingLike") -> "Mapping":
        """Accept a mapping, its content as a dictionary, the path of its file, or nothing."""
        if given is None or isinstance(given, Mapping):
            return given or cls()
        if not isinstance(given, str | PathLike):
            return cls._validated(given, "The mapping")
        try:
            with Path(given).open("rb") as file:
                content = file.read(_MAX_BYTES + 1)
        except OSError as error:
            raise KgqaError(f"{given} cannot be read: {error.strerror}.") from error
        if len(content) > _MAX_BYTES:
            raise KgqaError(f"{given} is larger than {_MAX_BYTES // 10**6} MB, which is the limit for a mapping.")
        return cls.from_toml(decode(content, str(given)), str(given))

    @classmethod
    def from_toml(cls, text: str, name: str = "The mapping") -> Self:
        try:
            return cls._validated(tomllib.loads(text), name)
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            raise KgqaError(f"{name} is not valid TOML: {error}.") from error

    @classmethod
    def _validated(cls, content: Any, name: str) -> Self:
        try:
            return cls.model_validate(content)
        except ValidationError as error:
            first = error.errors()[0]
            if first["loc"] == ("version",):
                raise KgqaError(f"{name} has a version other than 1. A later kgqa may read it.") from error
            cause = "There is no such setting" if first["type"] == "extra_forbidden" else first["msg"]
            raise KgqaError(f"{name}, at {'.'.join(map(str, first['loc'])) or 'its top'}: {cause}.") from error

    def to_toml(self) -> str:
        """Write the file, with one line for each column."""
        tables = tomlkit.table(is_super_table=True)
        for name, table in self.tables.items():
            entry = {setting: value for setting, value in table.given().items() if setting != "columns"}
            columns = tomlkit.table()
            for title, column in table.columns.items():
                settings = tomlkit.inline_table()
                settings.update(column.given())
                columns[title] = settings
            tables[name] = entry | ({"columns": columns} if columns else {})
        return tomlkit.dumps({"version": self.version, "tables": tables})


MappingLike = Mapping | dict[str, Any] | str | PathLike[str] | None
