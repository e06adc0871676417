"""Converting an amount such as "an hour" into the unit that a graph's labels name, such as `duration_min`."""

from collections import defaultdict
from collections.abc import Container, Sequence

from kgqa.query.sketch.catalog import Catalog
from kgqa.query.sketch.mentions import Mention
from kgqa.text.word_classes import UNITS
from kgqa.text.words import label_words

# Months, years, tons, gallons, bytes and currencies have no one size, and so are never converted.
_SIZES: dict[str, float] = {"second": 1, "minute": 60, "hour": 3600, "day": 86_400, "week": 604_800}
_SIZES |= {"mg": 1e-3, "g": 1, "kg": 1e3, "lb": 453.59237, "oz": 28.349523125, "ml": 1e-3, "l": 1}
_SIZES |= {"mm": 1e-3, "cm": 1e-2, "m": 1, "km": 1e3, "inch": 0.0254, "ft": 0.3048, "mile": 1609.344}
_SIZE_OF = {UNITS[unit]: size for unit, size in _SIZES.items()}
_BOUNDS = frozenset({"than", "over", "under", "above", "below", "least", "most", "within", "<", ">", "<=", ">="})


class FieldUnits:
    """An amount is converted only after a word that compares, and only if the fields have one unit of its measure."""

    def __init__(self, catalog: Catalog) -> None:
        by_measure: dict[str, dict[tuple[str, str], str]] = defaultdict(dict)
        for field in (field for field in catalog.fields if field.type == "number"):
            *others, last = ["", *label_words(field.label).split()]
            if last in UNITS and UNITS[last] in _SIZE_OF and {"per", "sq", "square"}.isdisjoint(others):
                by_measure[UNITS[last][0]][UNITS[last]] = last
        self._units = {measure: next(iter(units.values())) for measure, units in by_measure.items() if len(units) == 1}

    def converted(self, words: Sequence[str], numbers: list[Mention], in_dates: Container[int]) -> list[Mention]:
        """Return the numbers among words in lower case, with those in another unit replaced."""
        for place, word in enumerate(words if self._units else ()):
            said = UNITS.get(word, ("", ""))
            unit = self._units.get(said[0])
            if not unit or said not in _SIZE_OF or said == UNITS[unit] or len(word) < 2 or place in in_dates:
                continue
            number = next((each for each in numbers if each.words.stop == place and each.exact), None)
            start, amount = (number.words.start, number.number) if number else _amount_in_words(words, place)
            if amount and start and words[start - 1] in _BOUNDS and words[place + 1 : place + 2] != ["and"]:
                value, span = round(amount * _SIZE_OF[said] / _SIZE_OF[UNITS[unit]], 9), range(start, place + 1)
                whole = Mention(" ".join(words[start : place + 1]), span, number=value, certain=True, unit=unit)
                numbers = [*(each for each in numbers if each.words.start not in span), whole]
        return numbers


def _amount_in_words(words: Sequence[str], unit: int) -> tuple[int, float | None]:
    """Where "an hour" or "half an hour" begins, and how many it is."""
    if unit < 2 or words[unit - 1] not in ("a", "an"):
        return 0, None
    return (unit - 2, 0.5) if words[unit - 2] == "half" else (unit - 1, 1.0)
