"""The constants that a question offers to its sketch."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from kgqa.query.sketch.catalog import Field


@dataclass(frozen=True)
class Mention:
    """Some words of a question, with everything that they can stand for. Mentions may overlap."""

    text: str
    words: range  # empty for a value of a small category, which a question may mean without naming it
    things: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # by kind, the names of the things
    texts: Mapping[Field, tuple[str, ...]] = field(default_factory=dict)  # by field, the values as the graph has them
    number: float | None = None
    date: str | None = None  # "2020", "2020-03", "2020-03-04", or a period from one to another: "2020-01/2020-03"
    month: int | None = None  # of any year
    quoted: bool = False
    exact: bool = True  # false for a typo, a plural, a part of a name or the like
    misspelled: bool = False
    certain: bool = False  # it cannot be a mere word, so a reading that leaves it out has dropped something
    unit: str = ""  # of the graph's fields, into which the number was converted from the question's
