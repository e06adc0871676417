"""What every workspace offers, whether it finds its answers in the graph or is built for multiple choice."""

import reprlib
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from kgqa.answer.edited_graph import EditedGraph, resolve_edges, resolve_hops
from kgqa.answer.explanation import Explanation
from kgqa.answer.options import MAX_QUESTION, Options, SwitchOptions, normalised_length
from kgqa.answer.switches import Switches
from kgqa.choice.network import HOPS
from kgqa.errors import KgqaError
from kgqa.formats.choices import Choices, clean_choices
from kgqa.formats.questions import Question
from kgqa.graph.graph import Graph
from kgqa.text.words import plain, split
from kgqa.unicode import tidy
from kgqa.workspace.checkpoint import Manifest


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
        """Answer a question and explain the answer. The keywords are the fields of `Options`."""
        return self.request(question, **options).ask()

    def ask_many(self, questions: Iterable[str | tuple[str, Sequence[str]]], **options: Any) -> Iterator[Explanation]:
        """Answer questions in order, reading them in batches. One may come paired with choices of its own."""
        if isinstance(questions, str | bytes) or not isinstance(questions, Iterable):
            raise KgqaError("ask_many takes a list of questions. Use ask for a single one.")
        _, shared, switches, topics, top = self.request("", **options)
        return self.answer((_batch_item(item, n, shared) for n, item in enumerate(questions, 1)), switches, topics, top)

    def request(self, question: str, **options: Any) -> Request:
        """Check a question and its options, so that it can be asked several times with changes."""
        if not isinstance(question, str):
            raise KgqaError(f"A question must be text, not {reprlib.repr(question)}.")
        given = Options.parse(options)
        switches = self._resolve(given)
        asked = Asked(question, clean_choices(given.choices), switches.omitted)
        return Request(self, asked, switches, given.topic, given.top)

    def switches(self, variant: str = "full", **options: Any) -> Switches:
        """Return the switches that are in force for these `SwitchOptions`."""
        return self._resolve(SwitchOptions.parse({"variant": variant, **options}))

    def _resolve(self, given: SwitchOptions) -> Switches:
        variant = given.variant
        if variant not in self.manifest.variants:
            raise KgqaError(f"{self.name} has no variant '{variant}'. It has: {', '.join(self.manifest.variants)}.")
        settings, parts = self.manifest.variants[variant], self.manifest.shape.parts(variant)
        choosing = self.manifest.choosing
        chosen = Switches(
            variant,
            settings.alpha if given.alpha is None else given.alpha,
            settings.top_k if given.top_k is None else given.top_k,
            given.backward and parts.backward,
            given.graph and parts.graph,
            (settings.learned if given.learned is None else given.learned) and not choosing,
            (settings.predicted if given.predicted is None else given.predicted) and not choosing,
            added=resolve_edges(self.graph, self.named, given.add),
            text=bool(given.text and choosing),
            book=bool(given.book and given.text and choosing and choosing.facts),
            omitted=tuple(dict.fromkeys(plain(tidy(word)) for word in given.omit)),
            forced=resolve_hops(self.graph, given.force, self.max_hops),
        )
        edges = resolve_edges(self.graph, self.named, given.cut)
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


def _batch_item(item: object, number: int, shared: Asked) -> Asked:
    match item:
        case str():
            return shared._replace(question=item)
        case (str() as question, choices):
            given = Options.parse({"choices": choices}).choices
            return shared._replace(question=question, choices=clean_choices(given) if given else shared.choices)
    raise KgqaError(f"Question {number} must be text, or a pair of text and choices, not {reprlib.repr(item)}.")


def unreadable(question: str, switches: Switches) -> Explanation | None:
    """The result for a question that is too long or has no word."""
    if (length := normalised_length(question)) > MAX_QUESTION:
        message = f"The question has {length:,} characters, and the limit is {MAX_QUESTION:,}."
        return Explanation(question[:MAX_QUESTION], "no_entity", message, switches)
    if not split(tidy(question).replace("[", "")):
        message = "The question has no words." if tidy(question) else "The question is empty. Type one first."
        return Explanation(question, "no_entity", message, switches)
    return None
