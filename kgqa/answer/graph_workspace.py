"""A workspace that needs no training: a graph, whose questions the reader turns into queries."""

import copy
import re
import threading
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, Self

from kgqa.answer.answerer import Answerer, Request
from kgqa.answer.batching import chunks
from kgqa.answer.edited_graph import EditedGraph, numbered
from kgqa.answer.explanation import Explanation
from kgqa.answer.options import SwitchOptions
from kgqa.answer.prediction import Prediction, QuestionInput, unreadable
from kgqa.answer.reader.example_questions import example_questions
from kgqa.answer.reader.graph_reader import GraphReader, reader_stamp
from kgqa.answer.reader.query_explain import explain_query
from kgqa.answer.reader.query_guesses import with_guesses
from kgqa.answer.reader.query_prediction import QueryPrediction, QueryReading
from kgqa.answer.reader.sketch_reader import Reader
from kgqa.answer.reasons import Reasons, with_reasons
from kgqa.answer.source_rows import SourceRows, with_guessed_kinds
from kgqa.answer.switches import Switches
from kgqa.answer.teaching.corrections import Corrections, SavedCorrection, corrections_used
from kgqa.answer.teaching.lessons import Lesson, draft_of
from kgqa.answer.traits import graph_traits
from kgqa.errors import KgqaError
from kgqa.formats.graph_folder import BUILT_IN, with_values, write_graph
from kgqa.formats.questions import Question
from kgqa.graph.edges import Edges
from kgqa.graph.graph import Graph
from kgqa.model.guesses import find_guesses
from kgqa.model.predicted_edges import PredictedEdges
from kgqa.output_files import write_errors
from kgqa.query import executor
from kgqa.query.result import Result
from kgqa.query.serialization import from_json
from kgqa.query.tree import Query
from kgqa.text.encoder import SMALL, SMALL_REVISION, load_encoder
from kgqa.text.linker import Linker
from kgqa.text.names import name_key
from kgqa.unicode import tidy
from kgqa.workspace import reader_weights
from kgqa.workspace.checkpoint import Example, Manifest, Settings, write_manifest
from kgqa.workspace.corrections_file import CORRECTIONS, CorrectionsFile, corrections_of_files, corrections_of_workspace
from kgqa.workspace.sources_file import Sources, record_sources
from kgqa.workspace.stored_files import GRAPH_FOLDER, record_files, verify_files

if TYPE_CHECKING:
    from kgqa.answer.probes.why_not import WhyNot

READ_AHEAD = 64  # questions that are read before the first of them is answered
READER_VARIANTS = ("full", "no-syntax", "no-gcn")
_QUALIFIER = re.compile(r" \(.*\)$|, [^,]*$")  # what tells namesakes apart: "Paris (film)", "Paris, Texas"


class GraphWorkspace(Answerer):
    """It answers with the reader alone. `Workspace` adds the embeddings and the hop head."""

    def __init__(
        self,
        folder: Path | None,
        manifest: Manifest,
        graph: Graph,
        question_words: Sequence[str] = (),
        rows: SourceRows | None = None,
    ) -> None:
        """`question_words` are the words of the training questions, the most frequent first."""
        if not manifest.variants:
            manifest = replace(manifest, variants=dict.fromkeys(READER_VARIANTS, Settings()))
        super().__init__(folder, manifest, graph, graph_traits(manifest))
        self._question_words, self._graph_words = question_words, frozenset[str]()
        self._graph_reader: GraphReader | None = None
        self._reader_lock, self.source_rows = threading.Lock(), rows or SourceRows()
        self._corrections = Corrections(CorrectionsFile(self._corrections_path()), self._plain_reader)

    @staticmethod
    def of(graph: Graph, name: str, sources: Sources | None = None) -> "GraphWorkspace":
        """Make a workspace of a graph, in memory. With `sources`, it has the corrections of those files."""
        graph = with_guessed_kinds(graph, SMALL, SMALL_REVISION)
        manifest = Manifest(
            name=name,
            description="",
            graph=GRAPH_FOLDER,
            half=False,
            fingerprint=graph.fingerprint,
            encoder=SMALL,
            encoder_revision=SMALL_REVISION,
            parser="",
            seed=0,
            recipe={},
            relations=graph.relations,
            question_words="",
            variants={},
            sha256={},
        )
        return GraphWorkspace(None, manifest, graph, rows=SourceRows(sources, sources and sources.first_signature))

    @cached_property
    def linker(self) -> Linker:
        english = load_encoder(self.manifest.encoder, self.manifest.encoder_revision).vocabulary
        return Linker(self.graph, self._question_words, english, self._graph_words)

    @cached_property
    def queried_graph(self) -> Graph:
        source = BUILT_IN.get(self.manifest.graph)
        return with_values(self.graph, source) if source else self.graph

    @property
    def reader(self) -> GraphReader:
        """The reader with this graph's catalog, names and corrections. It is built when a question first needs it."""
        return self._corrections.reader

    def _plain_reader(self) -> GraphReader:
        with self._reader_lock:
            if not self._graph_reader:
                tuned = Reader(self.folder) if self._tuned_reader else None
                self._graph_reader = GraphReader(self.queried_graph, tuned)
            return self._graph_reader

    @cached_property
    def _tuned_reader(self) -> reader_weights.ReaderManifest | None:
        """The manifest of the reader that was fine-tuned on the owner's questions, if the workspace has one."""
        is_stored = self.manifest.sha256 and verify_files(self.folder, reader_weights.MANIFEST)
        return reader_weights.read_reader_manifest(self.folder) if is_stored else None

    @property
    def _reader_stamp(self) -> object:
        return reader_stamp(), self._tuned_reader

    @property
    def corrections(self) -> Corrections:
        return self._corrections

    def teach(self, question: str | None = None, **lesson: Any) -> SavedCorrection:
        return self._corrections.add(draft_of(self, Lesson.parse({"question": question, **lesson})).correction)

    def with_corrections(self, corrections: Corrections) -> Self:
        """Return a workspace that follows other corrections, and shares everything else with this one."""
        other = copy.copy(self)
        other._corrections = corrections
        return other

    def readings_of(self, prediction: Prediction) -> Sequence[QueryReading]:
        """Return the readings that the prediction's explanation lists."""
        return prediction.readings if isinstance(prediction, QueryPrediction) else ()

    def _corrections_path(self) -> Path | None:
        sources = self.source_rows.sources
        if sources and (sources.temporary or not self._folder):
            return corrections_of_files(sources.files)
        return self._folder and corrections_of_workspace(self._folder)

    @cached_property
    def examples(self) -> tuple[Example, ...]:
        if self.traits.has_embeddings:
            return self.manifest.examples
        reader, switches = self.reader, self.switches()
        return example_questions(reader.catalog, lambda text: reader.predict(QuestionInput(text), switches))

    def named(self, name: str) -> list[int]:
        if name in self.graph.ids:  # which spares building the linker
            return [self.graph.ids[name]]
        return [match.entity for match in self.linker.names.required(name)]

    def gold_names(self, name: str) -> tuple[str, ...]:
        graph = self.graph
        found = [match.entity for match in self.linker.names.matches.get(name_key(name), ())]
        namesakes = [node for node in found if _is_called(graph, node, name)] or found  # aliases count only then
        return tuple(dict.fromkeys([*[name] * (name in graph.ids), *(graph.names[node] for node in namesakes)]))

    def run(self, query: Query | str) -> Result:
        """Run a query, given as a tree or as its JSON, on the stated facts."""
        if not isinstance(query, Query | str):
            raise KgqaError(f"A query must be a Query or its JSON text, not {type(query).__name__}.")
        return executor.run(from_json(query) if isinstance(query, str) else query, self.queried_graph)

    def save(self, folder: str | PathLike[str], *, temporary: bool = False) -> None:
        """Store a workspace that has no trained model in a new or empty folder, from which `kgqa.load` opens it.

        Its corrections are copied there, unless the folder is only a `temporary` stand-in for the source files.
        """
        target = Path(folder).resolve()
        if self.traits.has_embeddings:
            raise KgqaError(f"The workspace {self.name} is stored already. Copy its folder, {self.folder}.")
        if sources := (rows := self.source_rows).sources:
            sources = sources.model_copy(update={"digest": rows.revision or sources.digest, "temporary": temporary})
        with write_errors(folder):
            if target.exists() and (target.is_file() or any(target.iterdir())):
                raise KgqaError(f"{folder} is not empty. Give a new folder.")
            target.parent.mkdir(parents=True, exist_ok=True)
            with TemporaryDirectory(prefix=".kgqa-", dir=target.parent) as scratch:
                draft = Path(scratch) / "workspace"
                (draft / GRAPH_FOLDER).mkdir(parents=True)
                write_graph(self.graph, draft / GRAPH_FOLDER)
                write_manifest(draft, replace(self.manifest, variants={}))
                record_files(draft, (draft / GRAPH_FOLDER).iterdir())
                if self._corrections and not (temporary and sources):
                    (draft / CORRECTIONS).write_bytes(self._corrections.stored.to_bytes())
                draft.replace(target)
        record_sources(target, sources)
        self._folder, self.source_rows = target, replace(rows, sources=sources)
        self._corrections = Corrections(CorrectionsFile(self._corrections_path()), self._plain_reader)

    def edited_graph(self, switches: Switches) -> EditedGraph:
        if not switches.predicted:
            return EditedGraph(self.graph, self.graph.edges, switches.cut, switches.added)
        return EditedGraph(self.graph, self._with_predicted, switches.cut, switches.added, self.predicted_edges)

    @cached_property
    def predicted_edges(self) -> PredictedEdges:
        """The edges that the graph lacks and its path rules expect. They are mined when they are first needed."""
        return PredictedEdges(self.graph, *find_guesses(self.graph, None), None)

    @cached_property
    def _with_predicted(self) -> Edges:
        return Edges.join([self.graph.edges, self.predicted_edges.edges])

    @cached_property
    def _reasons(self) -> Reasons:
        return Reasons(self.predicted_edges, saw_answers=False)

    @property
    def splits(self) -> tuple[str, ...]:
        return ()

    def questions(self, split: str) -> list[Question]:
        raise KgqaError(f"The workspace {self.name} has no questions of its own. Give a file of them.")

    def why_not(self, request: Request, name: str) -> "WhyNot":
        from kgqa.answer.probes.why_not import why_not_in_query  # the probes import this module

        return why_not_in_query(request, name)

    def forget(self) -> None:
        if self._graph_reader:
            self.reader.clear()

    @property
    def revision(self) -> str:
        return f"{self.source_rows.revision}/{self._corrections.revision}"

    def is_outdated(self) -> bool:
        return self.source_rows.is_outdated()

    @property
    def stamp(self) -> object:
        return self.manifest, self.graph.entities, self._reader_stamp, self.revision

    def _resolve(self, given: SwitchOptions) -> Switches:
        if not self.traits.has_embeddings and (given.force or not given.graph):
            raise self._needs_training("Forcing a hop" if given.force else "Answering without the graph stage")
        return super()._resolve(given)

    def _predict(
        self, asked: Iterator[QuestionInput], switches: Switches, topics: tuple[str, ...]
    ) -> Iterator[Prediction]:
        for chunk in chunks(asked, READ_AHEAD):
            if topics or any(question.choices.names for question in chunk):
                raise self._needs_training("Giving a topic" if topics else "Ranking choices")
            self.reader.read_ahead([question for question in chunk if not unreadable(question.question)], switches)
            for question in chunk:
                if reason := unreadable(question.question):
                    yield Prediction(question, switches, "no_entity", reason)
                else:
                    prediction = self.reader.predict(question, switches)
                    yield with_guesses(prediction, self.predicted_edges) if switches.predicted else prediction

    def explain(self, prediction: Prediction, top: int = 10) -> Explanation:
        explanation, numbers = self._explain(prediction, top), corrections_used(prediction)
        switches = prediction.switches
        reasons = self._reasons if switches.shown.predicted else None
        explanation = with_reasons(explanation, reasons, numbered(self.graph, switches.cut))
        if notes := (*self._corrections.notes(prediction.asked.question, numbers), *self.source_rows.notes):
            return replace(explanation, corrections=numbers, notes=(*notes, *explanation.notes))
        return explanation

    def _explain(self, prediction: Prediction, top: int) -> Explanation:
        if not isinstance(prediction, QueryPrediction):
            return super().explain(prediction, top)
        explanation, asked = explain_query(self.queried_graph, prediction, top), prediction.asked
        if prediction.status == "answered" or not prediction.unused_words or not asked.way_back:
            return explanation
        shorter = asked._replace(omitted=(*asked.omitted, *prediction.unused_words))
        return replace(explanation, without_unused=next(self.predict([shorter], prediction.switches)).answers)

    def _needs_training(self, what: str) -> KgqaError:
        return KgqaError(f"{what} needs a trained workspace, and {self.name} is not. `kgqa train --graph` makes one.")


def _is_called(graph: Graph, node: int, name: str) -> bool:
    """Say whether this is a value's text, or a thing's own name with or without its qualifier."""
    if graph.is_value[node]:
        return graph.texts[node].casefold() == tidy(name).casefold()
    return name_key(name) in (name_key(graph.names[node]), name_key(_QUALIFIER.sub("", graph.names[node])))
