"""Dates as people write them: 2024-02-01, 1/2/2024, 1 Feb 24, February 1st, 2024 and 2024-02, perhaps with a time."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kgqa.formats.tabular.cells import Mask, integers, mask, matches, nulled, positions
from kgqa.graph.edges import Ints

DAY_FIRST, MONTH_FIRST = "day first", "month first"
LAST_SHORT_YEAR = 2039  # a year of two digits is at most this one
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_NAME = (
    r"(?P<name>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    r"|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\.?"
)
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
_DAY, _YEAR = r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?", r"(?P<year>\d{4}|\d\d)"
_TIME = (
    r"(?:(?:t|,? |,? at )(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,]\d+)?)?"
    r" ?(?P<half>[ap]m)? ?(?:z|utc|[a-z]{2,3}t)? ?(?:[-+]\d\d?(?::?\d\d)?)?)?"
)
_FORMS = (
    r"(?P<year>\d{4})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)" + _TIME,
    r"(?P<day>\d\d?)[-/](?P<unsure>\d\d?)[-/]" + _YEAR + _TIME,
    r"(?P<day>\d\d?)\. ?(?P<month>\d\d?)\. ?(?P<year>\d{4})" + _TIME,
    r"(?P<day>\d\d)\.(?P<month>\d\d)\.(?P<year>\d\d)" + _TIME,
    rf"{_WEEKDAY}{_DAY}(?: of |[-/ ]?){_NAME},?[-/ ]?{_YEAR}{_TIME}",
    rf"{_WEEKDAY}{_NAME}[-/ ]{_DAY}(?:, ?|[-/ ]){_YEAR}{_TIME}",
    rf"{_NAME},?[-/ ](?P<year>\d{{4}})",
    r"(?P<year>[12]\d{3})[-/](?P<month>\d\d)",
    r"(?P<month>\d\d)/(?P<year>[12]\d{3})",
)
_COMPACT = r"(?P<year>(?:19|20)\d\d)(?P<month>\d\d)(?P<day>\d\d)"
_SERIAL = r"^[2-5]\d{4}(\.\d+)?$"  # days since 1900, from 1954 to 2064
_FIELDS = ("year", "month", "unsure", "day", "hour", "minute", "second")


class Dates:
    """The texts of a column, read as dates with either the day or the month first."""

    def __init__(self, texts: pa.Array, are_dates: bool = False) -> None:
        """If they `are_dates` by their title, 20240201 and a spreadsheet's serial number 45323 are read too."""
        self.are_serial = are_dates and len(texts) > 0 and bool(matches(texts, _SERIAL).all())
        if self.are_serial:
            seconds = np.rint(np.asarray(texts.cast(pa.float64())) * 86_400).astype(np.int64)
            texts = pa.array(np.datetime64("1899-12-30", "s") + seconds).cast(texts.type)
        self._fields = {name: np.full(len(texts), -1) for name in _FIELDS}
        self.has_short_year = np.zeros(len(texts), bool)
        remaining = np.flatnonzero(matches(texts, r"^\d{8}$|\d[-/.]\d+[-/.]|\d\d[-/]\d\d|\pL.*\d\d|\. \d"))
        for form in (*_FORMS, *[_COMPACT] * are_dates):
            if len(remaining):
                parts = pc.extract_regex(texts.take(remaining), f"(?i)^{form}$")
                found = mask(parts.is_valid())
                self._store(remaining[found], parts.filter(found))
                remaining = remaining[~found]
        self._readings = {order: self._moments(order) for order in (DAY_FIRST, MONTH_FIRST)}
        self.fits = {order: ~np.isnat(moments) for order, moments in self._readings.items()}
        self.readable = self.fits[DAY_FIRST] | self.fits[MONTH_FIRST]
        self.ambiguous = self.fits[DAY_FIRST] & self.fits[MONTH_FIRST] & np.not_equal(*self._readings.values())
        self.lacks_day = self.readable & (self._fields["day"] < 0)

    @property
    def formats(self) -> set[str]:
        """The orders that some text can only be read in."""
        pairs = ((DAY_FIRST, MONTH_FIRST), (MONTH_FIRST, DAY_FIRST))
        return {order for order, other in pairs if (self.fits[order] & ~self.fits[other]).any()}

    def read(self, order: str | None) -> pa.Array:
        """Return each date, or null. A text that fits only the other order is read in that one."""
        moments = np.where(self.fits[DAY_FIRST], self._readings[DAY_FIRST], self._readings[MONTH_FIRST])
        moments[self.ambiguous] = self._readings[order][self.ambiguous] if order in self.fits else np.datetime64("NaT")
        return pa.array(moments, from_pandas=True)

    def _store(self, rows: Ints, parts: pa.Array) -> None:
        part = {field.name: values for field, values in zip(parts.type, parts.flatten(), strict=True)}
        for name in part.keys() & self._fields.keys():
            self._fields[name][rows] = integers(nulled(part[name], mask(pc.equal(part[name], ""))).cast(pa.int64()))
        if "name" in part:
            short_names = pc.utf8_lower(pc.utf8_slice_codeunits(part["name"], 0, 3))
            self._fields["month"][rows] = positions(short_names, pa.array(_MONTHS, short_names.type)) + 1
        if "half" in part:
            hours, has_half = self._fields["hour"][rows], matches(part["half"], ".")
            self._fields["hour"][rows] = np.where(has_half, hours % 12 + 12 * matches(part["half"], "[pP]"), hours)
        short = rows[integers(pc.utf8_length(part["year"])) == 2]
        self._fields["year"][short] = LAST_SHORT_YEAR - (LAST_SHORT_YEAR - self._fields["year"][short]) % 100
        self.has_short_year[short] = True

    def _moments(self, order: str) -> np.ndarray:
        year, month, unsure, day, hour, minute, second = self._fields.values()
        swapped: Mask = (unsure >= 0) & (order == MONTH_FIRST)
        month, day = np.where(swapped, day, np.maximum(month, unsure)), np.where(swapped, unsure, np.abs(day))
        months = ((year - 1970) * 12 + month - 1).astype("datetime64[M]")
        days = months.astype("datetime64[D]") + (day - 1)
        valid = (year > 0) & (month >= 1) & (month <= 12) & (days.astype("datetime64[M]") == months)
        valid &= (hour < 24) & (minute < 60) & (second < 61)
        seconds = hour.clip(0) * 3600 + minute.clip(0) * 60 + second.clip(0)
        return np.where(valid, days.astype("datetime64[s]") + seconds, np.datetime64("NaT"))
