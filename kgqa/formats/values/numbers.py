"""Numbers as people write them: 1,200.50, 1.200,50 €, (300), 15%, $1.2M and 12 kg."""

from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kgqa.formats.tabular.cells import Mask, mask, matches, nulled
from kgqa.graph.arrays import Doubles

POINT, COMMA = "decimal point", "decimal comma"
_CURRENCY = r"(?:[A-Z]{0,2}\$|[€£¥₹₩₽₺₪]|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|NZD|SEK|NOK|DKK|PLN|BRL|MXN|kr\.?|zł)"
_UNIT = r"(?i:[mk]?g|[mck]?m|[mk]?m[²2]|m?l|lbs?|oz|ft|mi|[kmgt]b|h|hrs?|hours?|mins?|minutes?|days?|years?|kwh?|°[cf])"
_SCALES = {"k": 1e3, "K": 1e3, "M": 1e6, "million": 1e6, "bn": 1e9, "billion": 1e9}
_MONEY_SCALES = {"m": 1e6, "B": 1e9}  # without a currency these are metres, or a seat
_WRITTEN = (
    rf"^(?P<sign>[-+−–(]?) ?(?P<before>{_CURRENCY}?) ?(?P<inner>[-−(]?)"
    r"(?P<digits>[.,]?\d(?:[\d.,'’ ]*\d)?)(?P<exponent>(?:[eE][-+]?\d{1,3})?)"
    rf" ?(?P<after>%|{_CURRENCY}|{'|'.join(_SCALES | _MONEY_SCALES)}|{_UNIT}|)(?P<close>[-)]?)$"
)
_ACCOUNTING_ZERO = rf"^({_CURRENCY}) ?[-–]$|^[-–] ?({_CURRENCY})$"  # a spreadsheet shows $0 as "$ -"
_PLAIN = r"^-?(?:0|[1-9]\d{0,14})(?:\.\d+)?$"
_GRAMMARS = {
    POINT: r"^(?:\d*|[1-9]\d{0,2}(?:[,'’ ]\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.\d+)?$",
    COMMA: r"^(?:\d*|[1-9]\d{0,2}(?:[.'’ ]\d{3})+)(?:,\d+)?$",
}
_CODE = r"^0\d|^\d{16,}$"  # 007, and what is too long to be stored exactly


class Numbers:
    """The texts of a column, read as numbers with either decimal mark."""

    def __init__(self, texts: pa.Array) -> None:
        self._texts, self._parts = texts, None
        if not matches(texts, _PLAIN).all():
            self._parts = pc.extract_regex(pc.replace_substring_regex(texts, _ACCOUNTING_ZERO, r"\10\2"), _WRITTEN)
        self._digits = texts if self._parts is None else self._part("digits")
        self.is_code = matches(self._digits, _CODE) | (self._has("sign", r"\+") & matches(self._digits, r"^[\d ]{9,}$"))

    @cached_property
    def fits(self) -> dict[str, Mask]:
        """For each decimal mark, which texts are numbers with it."""
        if self._parts is None:
            return {
                POINT: np.ones(len(self._texts), bool),
                COMMA: matches(self._texts, r"^-?(\d+|[1-9]\d?\d?\.\d{3})$"),
            }
        balanced = (self._has("sign", r"\(") | self._has("inner", r"\(")) == self._has("close", r"\)")
        seat = self._has("after", "^B$") & ~self._has("before", ".")
        valid = balanced & ~seat & ~self.is_code
        return {mark: valid & matches(self._digits, grammar) for mark, grammar in _GRAMMARS.items()}

    @property
    def readable(self) -> Mask:
        return self.fits[POINT] | self.fits[COMMA]

    @cached_property
    def ambiguous(self) -> Mask:
        """Which texts are different numbers with the two marks, as 1.234 is."""
        return self.fits[POINT] & self.fits[COMMA] & matches(self._digits, "[.,]")

    @property
    def formats(self) -> set[str]:
        """The decimal marks that some text can only be read with."""
        return {mark for mark, other in ((POINT, COMMA), (COMMA, POINT)) if (self.fits[mark] & ~self.fits[other]).any()}

    @property
    def has_unit(self) -> Mask:
        return self._has("before", ".") | self._has("after", ".")

    @property
    def units(self) -> list[str]:
        """The currencies and units that occur, without multipliers such as k."""
        if self._parts is None:
            return []
        after = nulled(self._part("after"), self._scales() != 1)
        found = (part.filter(self.readable).unique().to_pylist() for part in (self._part("before"), after))
        return sorted({unit.lower().rstrip("s") if unit.isalpha() else unit for part in found for unit in part if unit})

    def read(self, mark: str | None) -> Doubles:
        """Return each number, or NaN. A text that fits only the other mark is read with that one."""
        numbers = np.full(len(self._texts), np.nan)
        if self._parts is None and mark != COMMA and not (mark is None and self.ambiguous.any()):
            return np.asarray(self._texts.cast(pa.float64()))
        for used, grouping in ((POINT, "[,'’ ]"), (COMMA, "[.'’ ]")):
            if (chosen := self.fits[used] & (~self.ambiguous | (used == mark))).any():
                plain = pc.replace_substring(pc.replace_substring_regex(self._digits, grouping, ""), ",", ".")
                if self._parts is not None:  # written as an exponent, 7% is exactly 0.07
                    powers = pa.array(np.log10(self._scales()).round().astype(int)).cast(pa.string())
                    scaled = pc.binary_join_element_wise("e", powers, "")
                    given = self._part("exponent").cast(pa.string())
                    exponent = pc.if_else(pc.equal(given, ""), scaled, given)
                    plain = pc.binary_join_element_wise(plain.cast(pa.string()), exponent, "")
                numbers[chosen] = np.asarray(plain.filter(chosen).cast(pa.float64()))
        negative = self._has("sign", "[-−–(]") | self._has("inner", ".") | self._has("close", "-")
        return np.where(np.isfinite(numbers), np.where(negative, -numbers, numbers), np.nan)

    def _scales(self) -> Doubles:
        scales, is_money = np.ones(len(self._texts)), self._has("before", ".")
        for suffix, scale in (_SCALES | _MONEY_SCALES | {"%": 0.01}).items():
            scales[mask(pc.equal(self._part("after"), suffix)) & (is_money | (suffix not in _MONEY_SCALES))] = scale
        return scales

    def _part(self, name: str) -> pa.Array:
        return pc.struct_field(self._parts, name)

    def _has(self, part: str, pattern: str) -> Mask:
        return np.zeros(len(self._texts), bool) if self._parts is None else matches(self._part(part), pattern)
