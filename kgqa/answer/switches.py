"""The ablations that act at inference."""

from dataclasses import dataclass, replace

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
    reader: bool = False
    reading: int | None = None  # one that the user chose, counted from 1

    @property
    def shown(self) -> "Switches":
        """The switches for the edges that an explanation shows. Without the graph stage, those are the stated ones."""
        return self if self.graph else replace(self, learned=False, predicted=False)
