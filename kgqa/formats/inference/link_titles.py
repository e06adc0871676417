"""How strongly a column's title says that it points at a table."""

from enum import IntEnum

from kgqa.formats.inference import titles
from kgqa.formats.inference.plan import Column, Plan

_COUNTING = frozenset({"count", "total", "of", "amount"})
_MEANINGLESS = ("id", "name", "title", "no", "number", "key", "label")


class Evidence(IntEnum):
    NONE = 0
    HINTS = 1  # dept_no at departments; owner at a table of people
    MENTIONS = 2  # host_city_id at cities; manager at its own table
    NAMES = 3  # customer_id at customers; the title of that table's key


def aboutness(column: Column, plan: Plan) -> int:
    """2 if a title such as "Product name" names the table's kind, 1 if it begins it as emp_no does, and else 0."""
    stem, kind = "".join(titles.stem_of(column.words)), plan.kind.lower().split()
    endings = ["".join(map(titles.singular, kind[start:])) for start in range(len(kind))]
    return 2 if stem in endings else int(len(stem) > 2 and any(ending.startswith(stem) for ending in endings))


def holds_people(plan: Plan) -> bool:
    return bool(titles.PEOPLE.intersection(plan.kind.lower().split())) or len(plan.having("name")) > 1


def title_evidence(plan: Plan, column: Column, target: Plan, by: Column, is_main: bool) -> Evidence:
    """Judge a column of `plan` against the column `by` of `target`, which `is_main` if it is the key or the name."""
    words = tuple(word for word in column.words if not word.isdecimal())
    stem, title, their_title = titles.stem_of(words), "".join(words), "".join(by.words)
    if not stem:
        is_shared_code = title == their_title and title not in _MEANINGLESS and by.role == "key" and plan is not target
        return Evidence.MENTIONS if is_shared_code else Evidence.NONE
    counts = _COUNTING.intersection(words) or words[0] in ("num", "n", "no")
    if counts or (titles.is_plural(words[-1]) and words[-1] != "ids" and column.is_integer and len(words) > 1):
        return Evidence.NONE
    kind, their_stem = tuple(map(titles.singular, target.kind.lower().split())), titles.stem_of(by.words)
    is_id = titles.is_id(words)
    ends_alike = bool(kind and stem[-len(kind) :] == kind) or bool(their_stem and words[-len(by.words) :] == by.words)
    is_role = holds_people(target) and bool(titles.ROLES.intersection((*stem[-1:], *words[-1:], *words[:1])))
    if plan is target:
        if is_main and (titles.HIERARCHY.intersection(words) or (ends_alike and is_id)):
            return Evidence.MENTIONS
        return Evidence.HINTS if is_main and is_role else Evidence.NONE
    if "".join(stem) == "".join(kind) or (their_stem and (title == their_title or stem == their_stem)):
        return Evidence.NAMES if is_main or aboutness(by, target) or not their_stem else Evidence.NONE
    if not is_main:
        return Evidence.NONE
    if ends_alike or (kind and (is_id or len(stem) == 1) and stem[-1] in (kind[-1], *their_stem[-1:])):
        return Evidence.MENTIONS
    is_short_form = any(_abbreviates(stem[-1], word) for word in (*kind, "".join(kind)))
    if kind and words[1:] == ("via",) and kind[-1].startswith(words[0]):  # ship_via at shippers
        return Evidence.HINTS
    if is_id and kind and (stem[-1] in kind or stem[0] == kind[-1] or is_short_form):
        return Evidence.HINTS
    # customer_id may well mean a table that was not given, so only names can show that it means these people.
    is_person = holds_people(target) and stem[-1] in titles.PEOPLE and not column.is_integer
    return Evidence.HINTS if is_role or is_person else Evidence.NONE


def _abbreviates(short: str, word: str) -> bool:
    """Whether the letters of `short` begin `word` and follow in order, as those of dept do in department."""
    letters = iter(word)
    return len(short) <= 5 and short[0] == word[:1] and all(letter in letters for letter in short)
