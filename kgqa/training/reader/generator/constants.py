"""Invented names, texts, numbers and dates, each with the words in which a question says it."""

import calendar

from kgqa.query.sketch.tree import Value
from kgqa.training.reader.generator.pools import KINDS, WORDINGS, WORDS, Dice, Entry, listed

Said = tuple[Value, str]
_SPELLED = listed(WORDS["numbers"])


def invented_word(dice: Dice) -> str:
    return dice.fill(WORDS["syllables"]).capitalize()


def invented_text(dice: Dice, pattern: str, kind: str = "") -> str:
    """Fill a pattern in which `#` is a digit, `^` a capital, and a slot is a list of `words.toml`."""
    slots = {name: dice.one_of(WORDS[name]) for name in WORDS["slots"] if f"{{{name}}}" in pattern}
    text = dice.fill(pattern, word=invented_word(dice), kind=kind, **slots).strip()
    drawn = {"#": "123456789", "^": "BCDFGHJKLNPRSTVWXZ"}
    text = "".join(dice.choice(drawn[letter]) if letter in drawn else letter for letter in text)
    return text.lower() if "@" in text else text


def invented_name(dice: Dice, role: str, kind: str) -> str:
    return invented_text(dice, dice.choice(KINDS["roles"][role]["names"]), kind)


def small_number(dice: Dice, number: int) -> Said:
    return Value(float(number)), _SPELLED[number] if number < len(_SPELLED) and dice.chance(0.35) else str(number)


def numbers(dice: Dice, entry: Entry, count: int) -> list[Said]:
    """Draw different round numbers in a field's range, in rising order."""
    low, high = entry.get("range") or dice.choice(((2, 12), (5, 100), (20, 5000), (1000, 900000)))
    found: set[float] = set()
    while len(found) < count:
        number = low * (high / low) ** dice.random()
        is_fine = high <= 20 and isinstance(low, float) and dice.chance(0.5)
        found.add(round(number, 1) if is_fine else float(round(float(f"{number:.{dice.choice((1, 2, 2, 3))}g}"))))
    unit = dice.one_of(entry["units"]) if "units" in entry and dice.chance(0.4) else "{}"
    return [(Value(number), unit.format(_number_words(dice, number))) for number in sorted(found)]


def _number_words(dice: Dice, number: float) -> str:
    if number % 1:
        return str(number)
    if number >= 1e6 and number % 1e5 == 0 and dice.chance(0.7):
        return f"{number / 1e6:g}{dice.choice((' million', ' million', 'm'))}"
    if 1e3 <= number < 1e6 and number % 1e3 == 0 and dice.chance(0.3):
        return f"{number / 1e3:g}{dice.choice(('k', 'k', ' thousand'))}"
    return f"{int(number):,}" if number >= 1e3 and dice.chance(0.4) else small_number(dice, int(number))[1]


def dates(dice: Dice, entry: Entry, count: int, precision: str) -> list[Said]:
    """Draw different years, months or days, in rising order."""
    low, high = entry.get("years", (2005, 2027))
    years, pattern = sorted(dice.sample(range(low, high), count)), dice.choice(WORDINGS[precision])
    found = []
    for year in years:
        month, day = dice.randint(1, 12), dice.randint(13 if "/" in pattern else 1, 28)
        iso = f"{year}-{month:02}-{day:02}"[: {"year": 4, "month": 7, "day": 10}[precision]]
        ordinal = f"{day}{'th' if 3 < day < 21 else {1: 'st', 2: 'nd', 3: 'rd'}.get(day % 10, 'th')}"
        name = calendar.month_name[month]
        parts = {"y": year, "m": f"{month:02}", "d": day, "month": name, "mon": name[:3], "nth": ordinal, "iso": iso}
        found.append((Value(iso), pattern.format_map(parts)))
    return found
