"""Operations on whole columns of cells."""

import datetime
import re
import unicodedata
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from kgqa.graph.edges import Ints

Mask = NDArray[np.bool_]
TEXT = pa.large_string()
_UNTIDY = r"[^ -~]|  "  # anything but printable ASCII with single spaces
_FULL_WIDTH = re.compile("[\\uff0e\\uff10-\\uff19\\uff21-\\uff3a\\uff41-\\uff5a]+")  # digits and Latin letters
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")  # of a terminal


def as_text(value: Any) -> str:
    """Write a value as a person would type it: 1984 and not 1984.0, and a date without its midnight."""
    if isinstance(value, str):
        return value.strip()
    if value is None or type(value).__name__ in ("NAType", "NaTType") or (isinstance(value, float) and value != value):
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return np.format_float_positional(value, trim="-") if 1e-9 < abs(value) < 1e16 else f"{value:g}"
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date().isoformat()
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)


def clean(text: str) -> str:
    """Put a text on one line and in one Unicode form, without invisible characters."""
    if text.isascii() and text.isprintable():
        return " ".join(text.split())
    text = _COLOUR_CODE.sub("", _FULL_WIDTH.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text))
    text = " ".join(unicodedata.normalize("NFC", text).split())
    if text.isprintable():
        return text
    seen = (char for char in text if unicodedata.category(char) not in ("Cc", "Cs") and char not in "\u200b\ufeff")
    return " ".join("".join(seen).split())


def cleaned(texts: pa.Array) -> pa.Array:
    """Apply `clean` to each text, and make the empty ones null."""
    texts = pc.utf8_trim_whitespace(texts.cast(TEXT))
    if (untidy := matches(texts, _UNTIDY)).any():
        tidied = pa.array(map(clean, texts.filter(untidy).to_pylist()), TEXT)
        texts = pc.replace_with_mask(texts, pa.array(untidy), tidied)
    return nulled(texts, mask(pc.equal(texts, "")))


def texts_of(values: pa.Array) -> pa.Array:
    """Write a column of any simple type as `as_text` would."""
    kind = values.type
    if pa.types.is_floating(kind):
        return nulled(values.cast(TEXT), mask(pc.is_nan(values)) | ~mask(pc.less(pc.abs(values), np.inf)))
    if pa.types.is_timestamp(kind):
        local = pc.local_timestamp(values) if kind.tz else values
        return pc.replace_substring_regex(local.cast(pa.timestamp("s"), safe=False).cast(TEXT), " 00:00:00$", "")
    if pa.types.is_duration(kind) or pa.types.is_time(kind) or isinstance(kind, pa.BaseExtensionType):
        return pa.array(map(as_text, values.to_pylist()), TEXT)
    return values.cast(TEXT)


def is_list(values: pa.Array) -> bool:
    return bool(pa.types.is_list(values.type) or pa.types.is_large_list(values.type))


def mask(flags: pa.Array) -> Mask:
    """Convert Arrow's booleans to NumPy's, with null as false."""
    return np.asarray(flags.fill_null(False).to_numpy(zero_copy_only=False))


def matches(texts: pa.Array, pattern: str) -> Mask:
    """Whether each text holds a match of the regular expression, in RE2's syntax."""
    return mask(pc.match_substring_regex(texts, pattern))


def nulled(values: pa.Array, where: Mask) -> pa.Array:
    return pc.if_else(pa.array(where), pa.scalar(None, values.type), values) if where.any() else values


def positions(values: pa.Array, among: pa.Array) -> Ints:
    """The first position of each value in `among`, or -1."""
    return integers(pc.index_in(values, among, skip_nulls=True))


def integers(numbers: pa.Array) -> Ints:
    """Convert Arrow's integers to NumPy's, with null as -1."""
    return np.asarray(numbers.fill_null(-1).to_numpy(), np.int64)


def pick(values: pa.Array, indices: Ints) -> pa.Array:
    """The values at the indices, with null for -1."""
    return values.take(pa.array(indices, mask=indices < 0))


def look_up(numbers: Ints, indices: Ints) -> Ints:
    """The numbers at the indices, with -1 for -1."""
    return np.append(numbers, -1)[indices]
