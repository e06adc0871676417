"""What the Your graph tab shows of a reading: the schema, what was left out, and the editor of tables and columns."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple, get_args

from kgqa.formats.inspection import Inspection, TableSummary
from kgqa.formats.mapping import COLUMN_ROLES, ColumnMapping, Mapping, TableMapping, TableRole, ValueType
from kgqa.ui.views import schema_picture
from kgqa.ui.views.rendering import render

LISTED = 200  # relations, skipped rows for each reason, and unmatched questions; a download has them all

_SEPARATORS = ";,|/"
_FORMATS = {
    "date": (r"^\d\d?[-/]\d\d?[-/]", ("day first", "month first")),
    "number": (r"\d[.,]\d{3}(?!\d)", ("decimal point", "decimal comma")),
}
"""For each type, how a cell looks that can be read in two ways, and those ways."""


class EditedColumn(NamedTuple):
    title: str
    example: str
    remark: str
    is_list: bool
    current: ColumnMapping  # the settings in force
    given: ColumnMapping  # those among them that the user chose

    @property
    def separators(self) -> list[str]:
        """The marks at which the cells could be split into lists, where that is in question."""
        if self.current.role != "link" and self.current.type not in ("category", "text"):
            return []
        marks = [mark for mark in _SEPARATORS if mark in self.example and not self.is_list]
        return list(dict.fromkeys(filter(None, [self.current.separator, *marks])))

    @property
    def formats(self) -> tuple[str, ...]:
        """The ways to read the cells, where they can be read in more than one."""
        doubtful, formats = _FORMATS.get(self.current.type or "", ("", ()))
        return formats if self.current.format or self.remark or re.search(doubtful, self.example) else ()


class EditedTable(NamedTuple):
    summary: TableSummary
    current: TableMapping
    given: TableMapping

    @property
    def columns(self) -> list[EditedColumn]:
        unset = ColumnMapping()
        return [
            EditedColumn(
                column.title,
                column.sample,
                column.remark,
                column.is_list,
                self.current.columns.get(column.title, unset),
                self.given.columns.get(column.title, unset),
            )
            for column in self.summary.columns
        ]

    def has(self, role: str) -> bool:
        return any(column.role == role for column in self.current.columns.values())


def preview_html(found: Inspection, questions: int, reword: Callable[[str], str]) -> str:
    """Render the counts, the schema, the notes and the skipped rows. `reword` puts a note into the page's words."""
    return render(
        "upload_preview",
        found=found,
        notes=list(map(reword, found.notes)),
        reword=reword,
        questions=questions,
        listed=LISTED,
        picture=schema_picture.schema_picture(found.schema, {table.kind for table in found.tables if table.kind}),
        box_width=schema_picture.BOX_WIDTH,
        title_height=schema_picture.TITLE_HEIGHT,
        line_height=schema_picture.LINE_HEIGHT,
    )


def columns_html(tables: Sequence[TableSummary], current: Mapping, given: Mapping) -> str:
    """Render the editor. `current` has every setting in force, and `given` the user's corrections among them."""
    things = {name: table for name, table in current.tables.items() if table.role == "things"}
    return render(
        "upload_columns",
        tables=[EditedTable(t, current.tables[t.name], given.tables.get(t.name, TableMapping())) for t in tables],
        corrected=bool(given.tables),
        table_roles=get_args(TableRole),
        column_roles=COLUMN_ROLES,
        value_types=get_args(ValueType),
        targets=sorted({table.id_space or name for name, table in things.items()}),
    )
