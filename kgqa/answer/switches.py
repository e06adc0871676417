"""The ablations that act at inference."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from kgqa.errors import KgqaError

MAX_TOP_K = 10_000
MAX_EDITS = 100

EdgeSpec = str | Sequence[str]
"""`"HEAD|RELATION|TAIL"`, or the three names."""
HopSpec = str | Sequence[int | str | bool]
"""`"HOP|RELATION"`, with `~` before a relation that is walked from tail to head; or as in `Switches.forced`."""
Triples = tuple[tuple[str, str, str], ...]


@dataclass(frozen=True)
class Switches:
    """The switches in force for one answer. A stage that the variant lacks is off."""

    variant: str
    alpha: float
    top_k: int
    backward: bool
    graph: bool
    learned: bool
    predicted: bool
    cut: Triples = ()
    added: Triples = ()
    text: bool = False
    book: bool = False
    omitted: tuple[str, ...] = ()  # words, in lower case
    forced: tuple[tuple[int, str, bool], ...] = ()  # a hop counted from 1, its relation, and whether that is reversed

    @property
    def shown(self) -> "Switches":
        """For the edges that an explanation shows: without the graph stage, only stated ones."""
        return self if self.graph else replace(self, learned=False, predicted=False)

    def __post_init__(self) -> None:
        if not 0 <= self.alpha <= 1:
            raise KgqaError(f"alpha must be between 0 and 1, not {self.alpha}.")
        if not 1 <= self.top_k <= MAX_TOP_K:
            raise KgqaError(f"top_k must be between 1 and {MAX_TOP_K:,}, not {self.top_k}.")
