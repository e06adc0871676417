"""The types of node, and how a typed value is stored and written.

Every value but a text is stored as one float: a date as seconds since 1970, and a boolean as 0 or 1.
"""

from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kgqa.graph.arrays import Doubles

NodeType = Literal["thing", "number", "date", "boolean", "text"]
TYPES: tuple[NodeType, ...] = ("thing", "number", "date", "boolean", "text")
THING, NUMBER, DATE, BOOLEAN, TEXT = range(5)

EXACT_INTEGERS = 2**53  # a float holds every integer below this
_LARGEST_INTEGER = 2.0**63


def type_of(arrow_type: pa.DataType) -> int:
    """Return the index in `TYPES` for values of an Arrow type. Whatever is no number, date or boolean is text."""
    if pa.types.is_integer(arrow_type) or pa.types.is_floating(arrow_type) or pa.types.is_decimal(arrow_type):
        return NUMBER
    if pa.types.is_date(arrow_type) or pa.types.is_timestamp(arrow_type):
        return DATE
    return BOOLEAN if pa.types.is_boolean(arrow_type) else TEXT


def stored_numbers(values: pa.Array) -> Doubles:
    """Return the float that stands for each value. A date with a time zone keeps its local time, to the second."""
    value_type = type_of(values.type)
    if value_type == TEXT:
        return np.zeros(len(values))
    if value_type == DATE:
        if getattr(values.type, "tz", None):
            values = pc.local_timestamp(values)
        return values.to_numpy(zero_copy_only=False).astype("datetime64[s]").astype(np.float64)
    if pa.types.is_float32(values.type) or pa.types.is_decimal(values.type):
        values = values.cast(pa.string())  # so that 0.1 does not become 0.10000000149
    return values.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False) + 0.0  # adding turns -0.0 into 0.0


def plain_texts(value_type: int, numbers: Doubles) -> pa.Array:
    """Write stored numbers of one type plainly: 3449299, 0.15, 2024-02-01, 2024-02-01 09:30:00, yes or no."""
    if value_type == BOOLEAN:
        return pc.if_else(numbers != 0, "yes", "no")
    if value_type == DATE:
        moments = pa.array(numbers.astype(np.int64), pa.timestamp("s")).cast(pa.string())
        return pc.replace_substring(moments, " 00:00:00", "")
    whole = (numbers == np.floor(numbers)) & (np.abs(numbers) < _LARGEST_INTEGER)
    texts = pa.array(np.where(whole, numbers, 0).astype(np.int64)).cast(pa.string())
    return pc.replace_with_mask(texts, pa.array(~whole), pa.array(numbers[~whole]).cast(pa.string()))
