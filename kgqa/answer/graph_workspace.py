"""A workspace that needs no embeddings: a graph and its linker."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from kgqa.answer.answerer import Answerer, Request
from kgqa.answer.edited_graph import EditedGraph
from kgqa.answer.options import SwitchOptions
from kgqa.answer.prediction import Prediction, QuestionInput
from kgqa.answer.switches import Switches
from kgqa.answer.traits import graph_traits
from kgqa.errors import KgqaError
from kgqa.formats.graph_folder import write_graph
from kgqa.formats.questions import Question
from kgqa.graph.graph import Graph
from kgqa.output_files import write_errors
from kgqa.query import executor
from kgqa.query.result import Result
from kgqa.query.serialization import from_json
from kgqa.query.tree import Query
from kgqa.text.encoder import SMALL, SMALL_REVISION, load_encoder
from kgqa.text.linker import Linker
from kgqa.text.names import name_key
from kgqa.unicode import tidy
from kgqa.workspace.checkpoint import Manifest, Settings, write_manifest
from kgqa.workspace.stored_files import GRAPH_FOLDER, record_files

if TYPE_CHECKING:
    from kgqa.answer.probes.why_not import WhyNot

READER_VARIANTS = ("full", "no-syntax", "no-gcn")
_QUALIFIER = re.compile(r" \(.*\)$|, [^,]*$")  # what tells namesakes apart: "Paris (film)", "Paris, Texas"


class GraphWorkspace(Answerer):
    """It looks up names and runs queries. Answering questions takes a trained model, which `Workspace` adds."""

    def __init__(
        self, folder: Path | None, manifest: Manifest, graph: Graph, question_words: Sequence[str] = ()
    ) -> None:
        """`question_words` are the words of the training questions, the most frequent first."""
        if not manifest.variants:
            manifest = replace(manifest, variants=dict.fromkeys(READER_VARIANTS, Settings()))
        super().__init__(folder, manifest, graph, graph_traits(manifest))
        self._question_words, self._graph_words = question_words, frozenset[str]()

    @staticmethod
    def of(graph: Graph, name: str) -> "GraphWorkspace":
        """Make a workspace of a graph, in memory."""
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
        return GraphWorkspace(None, manifest, graph)

    @cached_property
    def linker(self) -> Linker:
        english = load_encoder(self.manifest.encoder, self.manifest.encoder_revision).vocabulary
        return Linker(self.graph, self._question_words, english, self._graph_words)

    def named(self, name: str) -> list[int]:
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
        return executor.run(from_json(query) if isinstance(query, str) else query, self.graph)

    def save(self, folder: str | PathLike[str]) -> None:
        """Store a workspace that has no trained model in a new or empty folder, from which `kgqa.load` opens it."""
        target = Path(folder).resolve()
        if self.traits.has_embeddings:
            raise KgqaError(f"The workspace {self.name} is stored already. Copy its folder, {self.folder}.")
        with write_errors(folder):
            if target.exists() and (target.is_file() or any(target.iterdir())):
                raise KgqaError(f"{folder} is not empty. Give a new folder.")
            target.parent.mkdir(parents=True, exist_ok=True)
            with TemporaryDirectory(prefix=".kgqa-", dir=target.parent) as temporary:
                draft = Path(temporary) / "workspace"
                (draft / GRAPH_FOLDER).mkdir(parents=True)
                write_graph(self.graph, draft / GRAPH_FOLDER)
                write_manifest(draft, replace(self.manifest, variants={}))
                record_files(draft, (draft / GRAPH_FOLDER).iterdir())
                draft.replace(target)
        self._folder = target

    def edited_graph(self, switches: Switches) -> EditedGraph:
        return EditedGraph(self.graph, self.graph.edges, switches.cut, switches.added)

    @property
    def splits(self) -> tuple[str, ...]:
        return ()

    def questions(self, split: str) -> list[Question]:
        raise self._untrained()

    def why_not(self, request: Request, name: str) -> "WhyNot":
        raise self._untrained()

    def forget(self) -> None:
        """It keeps nothing of recent questions."""

    @property
    def stamp(self) -> object:
        return self.manifest

    def _resolve(self, given: SwitchOptions) -> Switches:
        if not self.traits.has_embeddings:
            raise self._untrained()
        return super()._resolve(given)

    def _predict(
        self, asked: Iterator[QuestionInput], switches: Switches, topics: tuple[str, ...]
    ) -> Iterator[Prediction]:
        raise self._untrained()

    def _untrained(self) -> KgqaError:
        return KgqaError(
            f"The workspace {self.name} has a graph but no trained model, so it cannot read questions. "
            "Train one with `kgqa train --graph FILE`."
        )


def _is_called(graph: Graph, node: int, name: str) -> bool:
    """Say whether this is a value's text, or a thing's own name with or without its qualifier."""
    if graph.is_value[node]:
        return graph.texts[node].casefold() == tidy(name).casefold()
    return name_key(name) in (name_key(graph.names[node]), name_key(_QUALIFIER.sub("", graph.names[node])))
