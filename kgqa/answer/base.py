"""What every workspace offers, whether it finds its answers in the graph or is built for multiple choice."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from kgqa.answer.explanation import Explanation
from kgqa.answer.switches import EdgeSpec, Switches
from kgqa.answer.terrain import Terrain, resolve_edges
from kgqa.errors import KgqaError
from kgqa.graph.graph import Graph
from kgqa.graph.questions import Question
from kgqa.model.checkpoint import Manifest
from kgqa.text.choices import Choices, clean_choices
from kgqa.text.words import split, tidy

MAX_QUESTION = 1_000  # characters
MAX_TOP = 1_000  # candidates explained


class Asked(NamedTuple):
    question: str
    choices: Choices


class Answerer(ABC):
    folder: Path
    manifest: Manifest
    graph: Graph

    @property
    def name(self) -> str:
        return self.manifest.name

    def ask(self, question: str, **options: Any) -> Explanation:
        """Answer and explain. The keywords are those of `ask_many`."""
        return next(self.ask_many([question], **options))

    def ask_many(
        self,
        questions: Iterable[str | tuple[str, Sequence[str]]],
        *,
        choices: Sequence[str] = (),
        topic: str | Sequence[str] | None = None,
        top: int = 10,
        **switches: Any,
    ) -> Iterator[Explanation]:
        """In order, with the questions read in batches. A question may come paired with choices of its own.

        `topic` overrides the linked entity; the other keywords are those of `switches`.
        """
        if not 1 <= top <= MAX_TOP:
            raise KgqaError(f"top must be between 1 and {MAX_TOP:,}, not {top}.")
        chosen, usual = self.switches(**switches), clean_choices(choices or ())
        topics = (topic,) if isinstance(topic, str) else tuple(topic or ())
        pairs = ((question, ()) if isinstance(question, str) else question for question in questions)
        asked = (Asked(question, clean_choices(own) if own else usual) for question, own in pairs)
        yield from self._answer(asked, chosen, topics, top)

    def switches(
        self,
        variant: str = "full",
        alpha: float | None = None,
        top_k: int | None = None,
        backward: bool = True,
        graph: bool = True,
        learned: bool | None = None,
        predicted: bool | None = None,
        cut: Sequence[EdgeSpec] = (),
        add: Sequence[EdgeSpec] = (),
        text: bool = True,
        book: bool = True,
    ) -> Switches:
        """The switches in force; None stands for the value chosen on dev."""
        if variant not in self.manifest.variants:
            raise KgqaError(f"{self.name} has no variant '{variant}'. It has: {', '.join(self.manifest.variants)}.")
        settings, parts = self.manifest.variants[variant], self.manifest.shape.parts(variant)
        choosing = self.manifest.choosing
        chosen = Switches(
            variant,
            settings.alpha if alpha is None else alpha,
            settings.top_k if top_k is None else top_k,
            backward and parts.backward,
            graph and parts.graph,
            (settings.learned if learned is None else learned) and not choosing,
            (settings.predicted if predicted is None else predicted) and not choosing,
            added=resolve_edges(self.graph, self.named, add),
            text=bool(text and choosing),
            book=bool(book and text and choosing and choosing.facts),
        )
        edges = resolve_edges(self.graph, self.named, cut)
        for edge in edges:  # most are in force, and looking further means predicting edges
            if not any(self._terrain(s).has(*edge) for s in (chosen, replace(chosen, learned=True, predicted=True))):
                raise KgqaError(f"There is no edge {'|'.join(edge)} to cut. Edges run as HEAD|RELATION|TAIL.")
        return replace(chosen, cut=edges)

    @abstractmethod
    def named(self, name: str) -> list[int]:
        """The entities that a name given on its own can mean, the likeliest first. It is an error if there is none."""

    @abstractmethod
    def questions(self, split: str) -> list[Question]: ...

    @abstractmethod
    def forget(self) -> None:
        """Empty the caches of recent questions."""

    @property
    @abstractmethod
    def num_learned(self) -> int: ...

    @abstractmethod
    def _answer(
        self, asked: Iterable[Asked], switches: Switches, topics: tuple[str, ...], top: int
    ) -> Iterator[Explanation]: ...

    @abstractmethod
    def _terrain(self, switches: Switches) -> Terrain: ...


def unreadable(question: str, switches: Switches) -> Explanation | None:
    """The result for a question that is too long or has no word."""
    if len(question) > MAX_QUESTION:
        message = f"The question has {len(question):,} characters, and the limit is {MAX_QUESTION:,}."
        return Explanation(question[:MAX_QUESTION], "no_entity", message, switches)
    if not split(tidy(question).replace("[", "")):
        message = "The question has no words." if tidy(question) else "The question is empty. Type one first."
        return Explanation(question, "no_entity", message, switches)
    return None
