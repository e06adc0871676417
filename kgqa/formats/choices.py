"""A question's choices, in a form that does not depend on the order in which they were given."""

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
    """Choices that differ only in case or spacing are one."""
    return tidy(choice).casefold()


def clean_choices(given: Sequence[str]) -> Choices:
    """Empty choices are dropped and equal ones merged. No choice at all is allowed, but a single one is not."""
    if isinstance(given, str) or not all(isinstance(choice, str) for choice in given):
        raise KgqaError("The choices must be a list of strings.")
    if len(given) > _MAX_GIVEN:
        raise KgqaError(f"A question can have at most {MAX_CHOICES} choices, and this one has {len(given):,}.")
    if (longest := max(map(len, given), default=0)) > MAX_CHOICE:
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
    notes = (f"“{tidy(own[0])}” was given {len(own)} times, and counts once." for own in groups if len(own) > 1)
    return Choices(tuple(own[0] for own in groups), tuple(notes))
