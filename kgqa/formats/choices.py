"""A question's choices, in a form that does not depend on the order in which they were given."""

import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from kgqa.errors import KgqaError
from kgqa.unicode import tidy

MAX_CHOICES = 8
MAX_CHOICE = 300  # characters
_MAX_GIVEN = 100  # with the empty and the repeated ones


class Choices(NamedTuple):
    names: tuple[str, ...] = ()  # as given, sorted by `choice_key`
    notes: tuple[str, ...] = ()


def choice_key(choice: str) -> str:
    """Return a key that is equal for choices that differ only in case or spacing."""
    return tidy(choice).casefold()


def clean_choices(given: Sequence[str]) -> Choices:
    """Drop empty choices and merge equal ones. A question may have no choices, but not exactly one."""
    if isinstance(given, str) or not all(isinstance(choice, str) for choice in given):
        raise KgqaError("The choices must be a list of strings.")
    if len(given) > _MAX_GIVEN:
        raise KgqaError(f"A question can have at most {MAX_CHOICES} choices, and this one has {len(given):,}.")
    if (longest := max(map(_length, given), default=0)) > MAX_CHOICE:
        raise KgqaError(f"A choice has {longest:,} characters, and the limit is {MAX_CHOICE}.")
    spellings = defaultdict(list)
    for choice in given:
        if key := choice_key(choice):
            spellings[key].append(choice)
    if len(spellings) > MAX_CHOICES:
        raise KgqaError(f"A question can have at most {MAX_CHOICES} choices, and this one has {len(spellings)}.")
    if len(spellings) == 1:
        raise KgqaError("Give at least two different choices, or none.")
    groups = [sorted(spellings[key], key=lambda choice: (len(choice), choice)) for key in sorted(spellings)]
    notes = (f"“{tidy(group[0])}” was given {len(group)} times, and counts once." for group in groups if group[1:])
    return Choices(tuple(group[0] for group in groups), tuple(notes))


def _length(choice: str) -> int:
    """Return the length as typed or in Unicode form NFKC, in which one character can become eighteen."""
    return max(len(choice), len(unicodedata.normalize("NFKC", choice[: MAX_CHOICE + 1])))
