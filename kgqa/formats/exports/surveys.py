"""The exports of Qualtrics and SurveyMonkey, whose headers take several rows."""

import re
from dataclasses import replace

import numpy as np

from kgqa.formats.mapping import ColumnMapping, TableMapping
from kgqa.formats.tabular.cells import as_text, clean
from kgqa.formats.tabular.table import Table

_QUALTRICS_ID = re.compile(r"_?Response_?I[dD]")
_ANSWER_FORMS = ("Response", "Open-Ended Response")


def translate_survey(table: Table) -> list[Table] | None:
    """Return a survey's responses under the texts of its questions, or None if the table is no such export."""
    if table.header_line is None or len(table) < 2:
        return None
    second, third = ([as_text(column[row].as_py()) for column in table.columns] for row in (0, 1))
    if any(
        _QUALTRICS_ID.fullmatch(title) and text == "Response ID"
        for title, text in zip(table.header, second, strict=True)
    ):
        header, labels, rows = second, dict[str, ColumnMapping](), 2 if third[0].startswith('{"ImportId"') else 1
    elif table.header[0].lower().replace("_", " ") == "respondent id" and not second[0] and any(second):
        (header, labels), rows = _with_parts(table, second), 1
    else:
        return None
    responses = table.take(np.arange(rows, len(table)))
    declared = TableMapping(role="things", kind="response", columns=labels)
    return [replace(responses, header=tuple(header), header_line=None, declared=declared)]


def _with_parts(table: Table, parts: list[str]) -> tuple[list[str], dict[str, ColumnMapping]]:
    """SurveyMonkey writes a question above the first of its columns, and each column's option or part below that.

    Return the titles, and the labels that make the options of one question a single relation.
    """
    titles, labels, question = [], {}, ""
    for title, part, cells in zip(table.header, parts, table.columns, strict=True):
        question = clean(title)[:150] or question
        titles.append(clean(f"{question} {part}")[:200] if part and part not in _ANSWER_FORMS else question)
        if part and {as_text(cell) for cell in cells.unique().to_pylist()} <= {part, ""}:
            labels[titles[-1].strip()] = ColumnMapping(label=question, separator="")
    return titles, labels
