"""Dates as people write them: "2021", "March 3rd, 2021", "27/08/2017", "Q2 2020", "the 90s", "last month"."""

import calendar
import re
from collections.abc import Container, Iterator, Sequence
from datetime import date

from dateutil.relativedelta import relativedelta

from kgqa.query.sketch.mentions import Mention
from kgqa.text.mentions.numbers import find_numbers

_NAMES = "january february march april may june july august september october november december"
_MONTHS = {form: number for number, name in enumerate(_NAMES.split(), 1) for form in (name, name[:3])} | {"sept": 9}
_PARTS = {
    "Y": r"(?P<year>1\d{3}|2[01]\d\d)",
    "M": f"(?P<month>{'|'.join(_MONTHS)})(?: \\.)?",
    "D": r"(?P<day>[0-3]?\d)(?:st|nd|rd|th)?",
    "U": r"(?P<unit>day|week|month|quarter|year|decade)s?",
}
_FORMS = (
    *(r"Y", r"M(?: ,| of)? Y", r"D(?: of)? M(?: ,)? Y", r"M(?: the)? D(?: ,)? Y", r"M"),
    r"Y[-/](?P<month>\d\d?)(?:[-/]D)?",
    r"(?P<first>\d\d?)[-/.](?P<second>\d\d?)[-/.]Y",
    r"q(?P<quarter>[1-4])(?: of)? Y",
    r"(?P<half>first|second|1st|2nd) half(?: of)? Y",
    r"(?P<decade>(?:1\d|20)?\d0)(?:s| 's)",
    r"(?P<named>today|now|tonight|yesterday|tomorrow)",
    r"(?P<which>this|last|next|past|previous|coming)(?: (?P<count>\w+))? U",
    r"(?P<count>\w+) U ago",
)
_PATTERNS = [re.compile(re.sub(r"(?<!\?)[YMDU]", lambda part: _PARTS[part[0]], form)) for form in _FORMS]
# In "June to August 2024", June has that year too.
_LATER_MONTH = re.compile(f"(?:and|or|to|until|through) {_PARTS['M']} {_PARTS['Y']}")
_CLUE = re.compile(f"\\d|day|now|tonight|tomorrow|week|month|quarter|year|decade|{'|'.join(_MONTHS)}")
_LONGEST = 6  # words
_MONTHS_IN = {"month": 1, "quarter": 3, "year": 12, "decade": 120}


def find_dates(words: Sequence[str], today: date, known_days: Container[str] = ()) -> Iterator[Mention]:
    """Yield the dates among words in lower case.

    "04/08/2017" is read in the one way that gives a day among `known_days`. If both or neither do, it has no date.
    """
    start = 0 if _CLUE.search(" ".join(words)) else len(words)
    while start < len(words):
        spans = (range(start, end) for end in range(min(start + _LONGEST, len(words)), start, -1))
        texts = ((span, " ".join(words[span.start : span.stop])) for span in spans)
        matches = ((span, match) for span, text in texts for pattern in _PATTERNS if (match := pattern.fullmatch(text)))
        span, match = next(matches, (range(start, start + 1), None))
        if match:
            parts = {name: text for name, text in match.groupdict().items() if text}
            if parts.keys() == {"month"} and (later := _LATER_MONTH.match(" ".join(words[span.stop :]))):
                is_same_year = _MONTHS[parts["month"]] < _MONTHS[later["month"]]
                parts["year"] = str(int(later["year"]) - (not is_same_year))
            if parts.keys() == {"month"}:
                yield Mention(match[0], span, month=_MONTHS[parts["month"]], certain=len(match[0]) > 3)
            elif (period := _period(parts, today, known_days)) or "first" in parts:
                yield Mention(match[0], span, date=period, certain=parts.get("named") not in ("now", "today"))
        start = span.stop


def _period(parts: dict[str, str], today: date, known_days: Container[str]) -> str | None:
    if "named" in parts:
        return str(today + relativedelta(days={"yesterday": -1, "tomorrow": 1}.get(parts["named"], 0)))
    if "unit" in parts:
        return _relative(parts, today)
    if decade := parts.get("decade"):
        year = int(decade) + (len(decade) == 2) * (1900 if int(decade) > today.year % 100 else 2000)
        return f"{year}/{year + (99 if len(decade) == 4 and year % 100 == 0 and year < 2000 else 9)}"
    year = int(parts["year"])
    if quarter := int(parts.get("quarter", 0)):
        return f"{year}-{3 * quarter - 2:02}/{year}-{3 * quarter:02}"
    if half := parts.get("half"):
        return f"{year}-01/{year}-06" if half in ("first", "1st") else f"{year}-07/{year}-12"
    if "first" in parts:
        first, second = int(parts["first"]), int(parts["second"])
        days = {day for day in (_day(year, first, second), _day(year, second, first)) if day}
        days = days if len(days) == 1 else {day for day in days if day in known_days}
        return days.pop() if len(days) == 1 else None
    if "month" not in parts:
        return str(year)
    month = _MONTHS.get(parts["month"]) or int(parts["month"])
    return (
        _day(year, month, int(parts["day"])) if "day" in parts else f"{year}-{month:02}" if 1 <= month <= 12 else None
    )


def _day(year: int, month: int, day: int) -> str | None:
    return str(date(year, month, day)) if 1 <= month <= 12 and 1 <= day <= calendar.monthrange(year, month)[1] else None


def _relative(parts: dict[str, str], today: date) -> str | None:
    """ "Last year" is a calendar year. "The past year" and "the last 3 years" end today."""
    unit, which, said = parts["unit"], parts.get("which"), parts.get("count", "one")
    count = 1 if said in ("a", "an") else next((m.number for m in find_numbers([said])), None)
    if count is None or count > 200 * (365 if unit == "day" else 1):
        return None
    size = (
        relativedelta(months=_MONTHS_IN[unit]) if unit in _MONTHS_IN else relativedelta(days=1 if unit == "day" else 7)
    )
    direction = 0 if which == "this" else 1 if which in ("next", "coming") else -1
    if unit == "decade" and count > 100:
        return None
    other = today + size * int(count) * direction
    if not which:
        return str(other)
    if "count" in parts or which in ("past", "coming") or unit == "decade":
        return f"{min(today, other)}/{max(today, other)}"
    if unit == "week":
        monday = other - relativedelta(days=other.weekday())
        return f"{monday}/{monday + relativedelta(days=6)}"
    if unit == "quarter":
        return _period({"year": str(other.year), "quarter": str((other.month + 2) // 3)}, today, ())
    return str(other)[: {"year": 4, "month": 7, "day": 10}[unit]]
