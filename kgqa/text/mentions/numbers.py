"""Numbers as people write them: "1,200", "1.5m", "3rd", "twenty five", "a dozen", "half a million"."""

import re
from collections.abc import Iterator, Sequence

from kgqa.query.sketch.mentions import Mention

_UNITS = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth"
_SMALL = {word: number for number, word in enumerate([*_UNITS.split(), "seventeen", "eighteen", "nineteen"])}
_SMALL |= {word: 10 * tens for tens, word in enumerate(_TENS.split(), 2)}
_ALONE = {word: place for place, word in enumerate(_ORDINALS.split(), 1)}
_ALONE |= {"once": 1, "single": 1, "twice": 2, "couple": 2, "fiver": 5, "tenner": 10}
_SCALES = {"dozen": 12, "hundred": 100, "thousand": 1e3, "grand": 1e3, "k": 1e3, "million": 1e6, "mil": 1e6}
_SCALES |= {"m": 1e6, "mn": 1e6, "billion": 1e9, "bn": 1e9, "b": 1e9, "trillion": 1e12}
_DIGITS = re.compile(r"([-+]?(?:\d{1,3}(?:,\d{3})+|\d*)(?:\.\d+)?)([a-z]*)")
_MAY_BE_WORDS = frozenset({"one", "first", "second", "single", "once", "couple", "grand"})


def find_numbers(words: Sequence[str]) -> Iterator[Mention]:
    """Yield the numbers among words in lower case. "5m" gives five million and, since it may be metres, five."""
    place, words = 0, list(words)
    while place < len(words):
        end, number, unscaled = _number_at(words, place)
        if number is not None:
            number *= _shared_scale(words, place, end, number)
            text, span = " ".join(words[place:end]), range(place, end)
            yield Mention(text, span, number=number, certain=text not in _MAY_BE_WORDS and number != 1)
            if unscaled is not None:
                yield Mention(text, span, number=unscaled, exact=False)
        place = max(end, place + 1)


def _shared_scale(words: Sequence[str], start: int, end: int, number: float) -> float:
    """A million for the 5 of "between 5 and 10 million", and otherwise 1."""
    joins = words[end : end + 1] in (["to"], ["or"]) or (words[end : end + 1], words[start - 1]) == (["and"], "between")
    if not joins or end + 1 == len(words):
        return 1
    last, other, unscaled = _number_at(words, end + 1)
    scale = _SCALES.get(words[last - 1].lstrip("0123456789.,"), 1)
    is_unit = unscaled is not None and not words[last - 1].endswith("k")  # "between 5 and 10 m" may be metres
    return scale if other and scale >= 1e3 and not is_unit and number < other / scale else 1


def _number_at(words: Sequence[str], start: int) -> tuple[int, float | None, float | None]:
    """Where the number that begins here ends, its value, and its value if its last letter is a unit and no scale."""
    rest, word = [*words[start : start + 8], "", ""], words[start]
    digits = _DIGITS.fullmatch(word)
    if digits and digits[1].strip("+-"):
        value = float(digits[1].replace(",", ""))
        scale, end = (digits[2], 1) if digits[2] or rest[1] not in _SCALES else (rest[1], 2)
        return start + end, round(value * _SCALES.get(scale, 1), 6), value if scale in ("m", "b", "k") else None
    if word in _ALONE:
        return start + 1, float(_ALONE[word]), None
    if rest[:2] == ["half", "a"] and rest[2] in _SCALES:
        return start + 3, _SCALES[rest[2]] / 2, None
    total = group = 0.0
    for size, word in enumerate(rest):
        if word in _SMALL and (group % 100 == 0 or (group % 10 == 0 and _SMALL[word] < 10)):
            group += _SMALL[word]
        elif word in _SCALES and len(word) > 3:
            group = (group or 1) * _SCALES[word]
            total, group = (total + group, 0) if _SCALES[word] >= 1e3 else (total, group)
        elif not (word == "and" and size and rest[size - 1] == "hundred" and rest[size + 1] in _SMALL):
            break
    return start + size, total + group if size else None, None
