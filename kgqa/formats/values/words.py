"""The words that people write for true, false and nothing."""

import pyarrow as pa
import pyarrow.compute as pc

from kgqa.formats.tabular.cells import Mask, mask, matches, nulled

_TRUE = ("true", "yes", "y", "t", "1", "1.0", "✓", "✔", "☑", "x", "checked")
_FALSE = ("false", "no", "n", "f", "0", "0.0", "✗", "✘", "☐", "unchecked")
_EMPTY = (
    *("-", "--", "---", "–", "—", "?", ".", "..", "...", r"\N", "<NA>", "NaT", "nan", "NaN", "nil", "undefined"),
    *("n/a", "N/A", "N/a", "n.a.", "N.A.", "null", "NULL", "(null)", "None", "none", "NONE", "(none)", "(blank)"),
    *("#N/A", "#DIV/0!", "#REF!", "#VALUE!", "#NAME?", "#NUM!", "#NULL!", "(empty)", "[]"),
)
_PLACEHOLDER = (
    r"(?i)^(na|null|tb[acd]|unknown|missing|not (available|applicable|known|set)|no data|0+[-/]0+[-/]0+( .*)?)$"
)


def is_among(texts: pa.Array, words: tuple[str, ...]) -> Mask:
    return mask(pc.is_in(texts, pa.array(words, texts.type)))


def read_booleans(texts: pa.Array) -> pa.Array:
    """Return true, false or null for each text."""
    lower = pc.utf8_lower(texts)
    true = is_among(lower, _TRUE)
    return nulled(pa.array(true), ~true & ~is_among(lower, _FALSE))


def means_empty(texts: pa.Array) -> Mask:
    """Which texts stand for an empty cell in any column."""
    return is_among(texts, _EMPTY)


def is_placeholder(texts: pa.Array) -> Mask:
    """Which texts stand for an empty cell among numbers, dates or booleans. Elsewhere they may be names."""
    return matches(texts, _PLACEHOLDER)
