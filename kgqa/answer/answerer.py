"""What every workspace offers: checking options, predicting answers and explaining them."""

import reprlib
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from kgqa.answer.edited_graph import EditedGraph, resolve_edges, resolve_hops
from kgqa.answer.explanation import Explanation
from kgqa.answer.options import MAX_QUESTION, EdgeSpec, Options, SwitchOptions
from kgqa.answer.prediction import Prediction, QuestionInput
from kgqa.answer.switches import Switches, Triples
from kgqa.answer.traits import Traits
from kgqa.errors import KgqaError
from kgqa.formats.choices import clean_choices
from kgqa.formats.questions import Question
from kgqa.graph.graph import Graph
from kgqa.text.words import plain
from kgqa.unicode import tidy
from kgqa.workspace.checkpoint import Example, Manifest

if TYPE_CHECKING:
    from kgqa.answer.probes.why_not import WhyNot
    from kgqa.answer.teaching.corrections import Corrections, SavedCorrection


class Request(NamedTuple):
    """A question with its options checked, which can be asked several times with changes."""

    workspace: "Answerer"
    asked: QuestionInput
    switches: Switches
    topics: tuple[str, ...]
    top: int

    def predict(self, **changes: Any) -> Prediction:
        """Decide without explaining. The keywords replace fields of `switches`."""
        switches = replace(self.switches, **changes) if changes else self.switches
        return next(self.workspace.predict([self.asked], switches, self.topics))

    def ask(self, **changes: Any) -> Explanation:
        """Decide and explain. The keywords replace fields of `switches`."""
        return self.workspace.explain(self.predict(**changes), self.top)

    def quick(self) -> "Request":
        """Return the same request without `topic_rank`, for a probe that asks many times."""
        return self._replace(asked=self.asked._replace(way_back=False))


class Answerer(ABC):
    """The base class of all workspaces. Every way of asking goes through `predict`, and then perhaps `explain`."""

    def __init__(self, folder: Path | None, manifest: Manifest, graph: Graph, traits: Traits) -> None:
        self._folder, self.manifest, self.graph, self.traits = folder, manifest, graph, traits

    @property
    def folder(self) -> Path:
        if self._folder is None:
            raise KgqaError(f"The workspace {self.name} is only in memory. Call its save(folder) first.")
        return self._folder

    @property
    def name(self) -> str:
        return self.manifest.name

    @property
    def max_hops(self) -> int:
        return self.traits.max_hops

    def ask(self, question: str, **options: Any) -> Explanation:
        """Answer a question and explain the answer. The keywords are the fields of `Options`."""
        return self.request(question, **options).ask()

    def ask_many(self, questions: Iterable[str | tuple[str, Sequence[str]]], **options: Any) -> Iterator[Explanation]:
        """Answer questions in order, reading them in batches. One may come paired with choices of its own."""
        if isinstance(questions, str | bytes) or not isinstance(questions, Iterable):
            raise KgqaError("ask_many takes a list of questions. Use ask for a single one.")
        _, shared, switches, topics, top = self.request("", **options)
        return self.answer((_batch_item(item, n, shared) for n, item in enumerate(questions, 1)), switches, topics, top)

    def answer(
        self, asked: Iterable[QuestionInput], switches: Switches, topics: tuple[str, ...], top: int
    ) -> Iterator[Explanation]:
        """Predict and explain, for questions whose options are already checked."""
        return (self.explain(prediction, top) for prediction in self.predict(asked, switches, topics))

    def predict(
        self, questions: Iterable[str | QuestionInput], switches: Switches, topics: tuple[str, ...] = ()
    ) -> Iterator[Prediction]:
        """Rank the candidates of each question, and decide whether to answer. `topics` overrides the linked ones."""
        return self._predict(as_inputs(questions, switches), switches, topics)

    @abstractmethod
    def _predict(
        self, asked: Iterator[QuestionInput], switches: Switches, topics: tuple[str, ...]
    ) -> Iterator[Prediction]: ...

    def explain(self, prediction: Prediction, top: int = 10) -> Explanation:
        """Write up one of this workspace's predictions, with the paths of its first `top` candidates."""
        question = prediction.asked.question[:MAX_QUESTION]
        return Explanation(question, prediction.status, prediction.message, prediction.switches)

    def request(self, question: str, **options: Any) -> Request:
        """Check a question and its options, so that it can be asked several times with changes."""
        if not isinstance(question, str):
            raise KgqaError(f"A question must be text, not {reprlib.repr(question)}.")
        given = Options.parse(options)
        switches = self._resolve(given)
        asked = QuestionInput(question, clean_choices(given.choices), switches.omitted)
        return Request(self, asked, switches, given.topic, given.top)

    def switches(self, variant: str = "full", **options: Any) -> Switches:
        """Return the switches that are in force for these `SwitchOptions`."""
        return self._resolve(SwitchOptions.parse({"variant": variant, **options}))

    def _resolve(self, given: SwitchOptions) -> Switches:
        variant, offered = given.variant, self.traits.switches
        if variant not in self.manifest.variants:
            raise KgqaError(f"{self.name} has no variant '{variant}'. It has: {', '.join(self.manifest.variants)}.")
        settings, parts = self.manifest.variants[variant], self.manifest.shape.parts(variant)
        switches = Switches(
            variant,
            settings.alpha if given.alpha is None else given.alpha,
            min(given.top_k or settings.top_k, self.traits.max_top_k),
            given.backward and parts.backward,
            given.graph and parts.graph,
            "learned" in offered and (settings.learned if given.learned is None else given.learned),
            "predicted" in offered and (settings.predicted if given.predicted is None else given.predicted),
            added=self._resolve_edges(given.add),
            text="text" in offered and given.text,
            book="book" in offered and given.book and given.text,
            omitted=tuple(dict.fromkeys(plain(tidy(word)) for word in given.omit)),
            forced=resolve_hops(self.graph, given.force, self.max_hops),
            reader="reader" in offered and given.reader,
            reading=given.reading,
        )
        if not given.cut:
            return switches
        cut, queried = self._resolve_edges(given.cut), self.queried_graph
        in_force = (self.edited_graph(switches), EditedGraph(queried, queried.edges, added=switches.added))
        for edge in cut:
            if any(edges.has(*edge) for edges in in_force):  # which spares predicting edges
                continue
            if not self.edited_graph(replace(switches, learned=True, predicted=True)).has(*edge):
                raise KgqaError(f"There is no edge {'|'.join(edge)} to cut. Edges run as HEAD|RELATION|TAIL.")
        return replace(switches, cut=cut)

    def _resolve_edges(self, specs: Sequence[EdgeSpec]) -> Triples:
        if not specs:
            return ()
        queried = self.queried_graph

        def named(name: str) -> list[int]:
            is_added_value = name in queried.ids and name not in self.graph.ids
            names = [name] if is_added_value else [self.graph.names[entity] for entity in self.named(name)]
            return [queried.ids[each] for each in names]

        return resolve_edges(queried, named, specs)

    def describe(self, switches: Switches) -> str:
        """Name the variant, and the switches that are not at its defaults."""
        defaults = vars(self.switches(switches.variant))
        changed = (f"{name} {_shown(value)}" for name, value in vars(switches).items() if value != defaults[name])
        return ", ".join([switches.variant, *changed])

    @property
    def queried_graph(self) -> Graph:
        """The graph that queries run on. The atlas adds numbers to `graph`, and so numbers its nodes otherwise."""
        return self.graph

    @property
    def examples(self) -> tuple[Example, ...]:
        """Questions that show what this workspace can answer."""
        return self.manifest.examples

    @property
    def splits(self) -> tuple[str, ...]:
        """The names of the held-out sets of questions."""
        return "dev", "test"

    @property
    def num_learned(self) -> int:
        """How many edges were learned from training answers."""
        return 0

    def teach(self, question: str | None = None, **lesson: Any) -> "SavedCorrection":
        """Save a correction, which is in force at once. The keywords are the fields of `Lesson`."""
        raise self.cannot_be_taught()

    @property
    def corrections(self) -> "Corrections":
        """The saved corrections, which can be listed, forgotten and exported."""
        raise self.cannot_be_taught()

    def cannot_be_taught(self) -> KgqaError:
        """The error for teaching a workspace that has no reader."""
        return KgqaError(f"{self.name} ranks choices with a language model and runs no query, so it cannot be taught.")

    @property
    def revision(self) -> str:
        """A text that changes with the corrections, and with the rows that were taken from the source files."""
        return ""

    def is_outdated(self) -> bool:
        """Whether the source files have changed since this object was opened, so that it should be opened again."""
        return False

    @abstractmethod
    def named(self, name: str) -> list[int]:
        """Find the entities that a name can mean, the likeliest first. It is an error if there is none."""

    @abstractmethod
    def gold_names(self, name: str) -> tuple[str, ...]:
        """List the candidates that a gold answer can mean, an exact match first. No typo is forgiven."""

    @abstractmethod
    def questions(self, split: str) -> list[Question]:
        """Read the questions of one split."""

    @abstractmethod
    def why_not(self, request: Request, name: str) -> "WhyNot":
        """Find out why this entity or choice is not the answer to the request."""

    @abstractmethod
    def edited_graph(self, switches: Switches) -> EditedGraph:
        """Return the edges that a question may walk under these switches."""

    @abstractmethod
    def forget(self) -> None:
        """Empty the caches of recent questions."""

    @property
    @abstractmethod
    def stamp(self) -> object:
        """A value that changes with anything that an answer depends on, except the question and the switches."""


def as_inputs(questions: Iterable[str | QuestionInput], switches: Switches) -> Iterator[QuestionInput]:
    """Give each plain text the omitted words of the switches."""
    return (QuestionInput(item, omitted=switches.omitted) if isinstance(item, str) else item for item in questions)


def _batch_item(item: object, number: int, shared: QuestionInput) -> QuestionInput:
    match item:
        case str():
            return shared._replace(question=item)
        case (str() as question, choices):
            given = Options.parse({"choices": choices}).choices
            return shared._replace(question=question, choices=clean_choices(given) if given else shared.choices)
    raise KgqaError(f"Question {number} must be text, or a pair of text and choices, not {reprlib.repr(item)}.")


def _shown(value: object) -> object:
    if isinstance(value, bool):
        return "on" if value else "off"
    return len(value) if isinstance(value, tuple) else value
