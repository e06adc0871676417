"""Turning RDF literals into typed values."""

import datetime
import math
import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa
from pyoxigraph import Literal

from kgqa.formats.exports.rdf.statements import XSD
from kgqa.formats.tabular.cells import clean
from kgqa.graph.builder import GraphBuilder
from kgqa.graph.edges import Ints

LONG = "a long description is not a value"

_MAX_TEXT, _MAX_WORDS = 200, 12
_INTEGER = re.compile(rf"{XSD}(\w*[iI]nteger|(unsigned)?([iI]nt|[lL]ong|[sS]hort|[bB]yte))")
_DATE_TYPES = re.compile(rf"{XSD}(date|dateTime|dateTimeStamp|gYear|gYearMonth)|https?://schema\.org/Date(Time)?")
_DATE = re.compile(r"\+?(\d{4})(?:-(\d\d))?(?:-(\d\d))?(?:T(\d\d):(\d\d)(?::(\d\d))?(?:\.\d+)?)?(?:Z|[+-]\d\d:\d\d)?")
_PLAIN_NUMBER = re.compile(r"-?(0|[1-9]\d{0,14})(\.\d+)?")
_CODE_LABEL = re.compile(r"(?i)(\b|_)(id|no)$|(?-i:Id|ID)$|code|zip|phone|fax|number$|identifier|isbn|version|notation")
_ARROW_TYPES = {
    str: pa.string(),
    bool: pa.bool_(),
    int: pa.int64(),
    float: pa.float64(),
    datetime.datetime: pa.timestamp("s"),
}


def is_foreign(literal: Literal) -> bool:
    return (literal.language or "en").partition("-")[0] not in ("en", "mul")


def is_long(text: str) -> bool:
    """Whether a text is prose, which nobody would name in a question or expect as an answer."""
    return len(text) > _MAX_TEXT or len(text.split()) > _MAX_WORDS


def typed_values(literals: Sequence[Literal], relation: str) -> list[tuple[Any, str | None]]:
    """Return each literal of one relation as a Python value, with its text where that is not the value's plain form.

    Literals without a datatype are numbers, or dates, only if all of the relation's look like that.
    """
    untyped = [literal.value.strip() for literal in literals if literal.datatype.value == f"{XSD}string"]
    assumed = f"{XSD}string"
    if all(map(_PLAIN_NUMBER.fullmatch, untyped)) and not _CODE_LABEL.search(relation):
        assumed = f"{XSD}decimal"
    elif all(len(text) >= len("2024-02-01") and _DATE.fullmatch(text) for text in untyped):
        assumed = f"{XSD}date"
    datatypes = (literal.datatype.value for literal in literals)
    return [
        _typed(clean(literal.value), assumed if datatype == f"{XSD}string" else datatype)
        for literal, datatype in zip(literals, datatypes, strict=True)
    ]


def _typed(text: str, datatype: str) -> tuple[Any, str | None]:
    """A literal that does not fit its datatype, or a date before the year 1, stays text."""
    with suppress(ValueError):
        if _INTEGER.fullmatch(datatype) and abs(integer := int(text)) < 2**63:
            return integer, None
        if datatype in (f"{XSD}decimal", f"{XSD}double", f"{XSD}float") and math.isfinite(number := float(text)):
            return number, None
        if datatype == f"{XSD}boolean" and text in ("true", "false", "1", "0"):
            return text in ("true", "1"), None
        if _DATE_TYPES.fullmatch(datatype) and (date := _DATE.fullmatch(text)):
            year, month, day, hour, minute, second = (int(part or 0) for part in date.groups())
            shown = None if date[3] else "-".join(filter(None, date.groups()))
            return datetime.datetime(year, month or 1, day or 1, hour, minute, second), shown
    return text, None


def add_values(builder: GraphBuilder, values: Sequence[tuple[Any, str | None]]) -> Ints:
    """Add values of mixed types to the builder, and return their handles."""
    rows_by_type = defaultdict(list)
    for row, (value, _) in enumerate(values):
        rows_by_type[type(value)].append(row)
    handles = np.full(len(values), -1)
    for value_type, rows in rows_by_type.items():
        column = pa.array([values[row][0] for row in rows], _ARROW_TYPES[value_type])
        handles[rows] = builder.add_values(column, pa.array([values[row][1] for row in rows], pa.string()))
    return handles
