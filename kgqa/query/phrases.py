"""The stretches of text from which a query's description is put together."""

from dataclasses import dataclass
from typing import Literal

Role = Literal["text", "kind", "name", "relation", "condition", "result"]


@dataclass(frozen=True)
class Phrase:
    """A stretch of the description. One with the role "text" only joins the others."""

    text: str
    role: Role = "text"
    words: tuple[int, ...] = ()  # places of the question's tokens


Phrases = list[Phrase]


def join(*items: str | Phrase | Phrases) -> Phrases:
    """Put phrases end to end. A plain string only joins the others."""
    phrases: Phrases = []
    for item in filter(None, items):
        phrases += item if isinstance(item, list) else [Phrase(item) if isinstance(item, str) else item]
    return phrases


def listed(items: list[Phrases], conjunction: str) -> Phrases:
    """Join items as in "a, b and c"."""
    joints = ["", *[", "] * (len(items) - 2), conjunction]
    return join(*(piece for pair in zip(joints, items, strict=False) for piece in pair))


def ordinal(number: int) -> str:
    suffix = "th" if number % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number}{suffix}"
