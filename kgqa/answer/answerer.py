"""What every workspace offers, whether it finds its answers in the graph or is built for multiple choice."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from kgqa.answer.edited_graph import EditedGraph, resolve_edges, resolve_hops
from kgqa.answer.explanation import Explanation
from kgqa.answer.switches import EdgeSpec, HopSpec, Switches
from kgqa.choice.network import HOPS
from kgqa.errors import KgqaError
from kgqa.formats.choices import Choices, clean_choices
from kgqa.formats.questions import Question
from kgqa.graph.graph import Graph
from kgqa.text.words import plain, split
from kgqa.unicode import tidy
from kgqa.workspace.checkpoint import Manifest

MAX_QUESTION = 1_000  # characters
MAX_TOP = 1_000  # candidates explained


class Asked(NamedTuple):
    question: str
    choices: Choices = Choices()
    omitted: tuple[str, ...] = ()
    way_back: bool = True  # whether candidates get their `topic_rank`, which scores every entity again for each


class Request(NamedTuple):
    """A question with its options checked, to be asked again with a change."""

    workspace: "Answerer"
    asked: Asked
    switches: Switches
    topics: tuple[str, ...]
    top: int

    def ask(self, **changes: Any) -> Explanation:
        """The keywords are fields of Switches."""
        return next(self.workspace.answer([self.asked], replace(self.switches, **changes), self.topics, self.top))

    def quick(self) -> "Request":
        """For a probe, which asks many times and shows no way back."""
        return self._replace(asked=self.asked._replace(way_back=False))


class Answerer(ABC):
    folder: Path
    manifest: Manifest
    graph: Graph

    @property
    def name(self) -> str:
        return self.manifest.name

    @property
    def max_hops(self) -> int:
        return HOPS if self.manifest.choosing else self.manifest.shape.max_hops

    def ask(self, question: str, **options: Any) -> Explanation:
        """Answer and explain. The keywords are those of `query`."""
        return self.request(question, **options).ask()

    def ask_many(self, questions: Iterable[str | tuple[str, Sequence[str]]], **options: Any) -> Iterator[Explanation]:
        """As `ask`, in order, with the questions read in batches. One may come paired with choices of its own."""
        _, usual, switches, topics, top = self.request("", **options)
        pairs = ((question, ()) if isinstance(question, str) else question for question in questions)
        asked = (Asked(text, clean_choices(own) if own else usual.choices, usual.omitted) for text, own in pairs)
        yield from self.answer(asked, switches, topics, top)

    def request(
        self,
        question: str,
        *,
        choices: Sequence[str] = (),
        topic: str | Sequence[str] | None = None,
        top: int = 10,
        **switches: Any,
    ) -> Request:
        """`topic` overrides the linked entity; the other keywords are those of `switches`."""
        if not 1 <= top <= MAX_TOP:
            raise KgqaError(f"top must be between 1 and {MAX_TOP:,}, not {top}.")
        chosen, topics = self.switches(**switches), (topic,) if isinstance(topic, str) else tuple(topic or ())
        return Request(self, Asked(question, clean_choices(choices or ()), chosen.omitted), chosen, topics, top)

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
        omit: Sequence[str] = (),
        force: Sequence[HopSpec] = (),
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
            omitted=tuple(dict.fromkeys(plain(tidy(word)) for word in ([omit] if isinstance(omit, str) else omit))),
            forced=resolve_hops(self.graph, force, self.max_hops),
        )
        edges = resolve_edges(self.graph, self.named, cut)
        for edge in edges:  # most are in force, and looking further means predicting edges
            if not any(
                self.edited_graph(s).has(*edge) for s in (chosen, replace(chosen, learned=True, predicted=True))
            ):
                raise KgqaError(f"There is no edge {'|'.join(edge)} to cut. Edges run as HEAD|RELATION|TAIL.")
        return replace(chosen, cut=edges)

    def describe(self, switches: Switches) -> str:
        """The variant, and the switches that are not at its defaults."""
        usual, parts = vars(self.switches(switches.variant)), [switches.variant]
        for name, value in vars(switches).items():
            if value != usual[name]:
                shown = (
                    len(value)
                    if isinstance(value, tuple)
                    else "on"
                    if value is True
                    else "off"
                    if value is False
                    else value
                )
                parts.append(f"{name} {shown}")
        return ", ".join(parts)

    @property
    def splits(self) -> tuple[str, ...]:
        """Those that are held out."""
        return "dev", "test"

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
    def stamp(self) -> object:
        """Changes with anything that an answer depends on, but for the question and the switches."""

    @property
    @abstractmethod
    def num_learned(self) -> int: ...

    @abstractmethod
    def answer(
        self, asked: Iterable[Asked], switches: Switches, topics: tuple[str, ...], top: int
    ) -> Iterator[Explanation]: ...

    @abstractmethod
    def edited_graph(self, switches: Switches) -> EditedGraph: ...


def unreadable(question: str, switches: Switches) -> Explanation | None:
    """The result for a question that is too long or has no word."""
    if len(question) > MAX_QUESTION:
        message = f"The question has {len(question):,} characters, and the limit is {MAX_QUESTION:,}."
        return Explanation(question[:MAX_QUESTION], "no_entity", message, switches)
    if not split(tidy(question).replace("[", "")):
        message = "The question has no words." if tidy(question) else "The question is empty. Type one first."
        return Explanation(question, "no_entity", message, switches)
    return None
