"""A multiple-choice workspace: an adapted encoder and trained variants, over any copy of ConceptNet."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import islice
from pathlib import Path

from rapidfuzz import fuzz, process

from kgqa.answer.answerer import Answerer, Asked, unreadable
from kgqa.answer.edited_graph import EditedGraph
from kgqa.answer.explanation import Explanation
from kgqa.answer.options import SwitchOptions
from kgqa.answer.switches import Switches
from kgqa.choice.candidate_filter import MAX_PROPOSED
from kgqa.choice.concept_linker import MAX_CONCEPTS
from kgqa.choice.encoded_question import EncodedQuestions, Key
from kgqa.choice.explain import explain
from kgqa.choice.network import Chooser, NameVectors
from kgqa.choice.question_stem import StemReader
from kgqa.choice.scoring import Weighed, weigh
from kgqa.choice.shared_resources import load_adapted, load_book, load_concepts
from kgqa.datasets.catalogue import require
from kgqa.datasets.exams import EXAMS, read_exam
from kgqa.errors import KgqaError
from kgqa.formats.questions import Question
from kgqa.text.names import unknown
from kgqa.text.parser import workspace_parser
from kgqa.text.words import leave_out
from kgqa.unicode import tidy
from kgqa.workspace.checkpoint import TABLES, damaged, load_weights, read_manifest
from kgqa.workspace.locations import MANIFEST

CHUNK = 256  # questions read at once


class ChoiceWorkspace(Answerer):
    def __init__(self, folder: Path, parser: str | None = None, cached: int = 512) -> None:
        """`cached` is how many recent questions keep their parse and encoding."""
        self.folder, self._parser = folder, parser
        self.manifest = manifest = read_manifest(folder)
        if not (choosing := manifest.choosing) or manifest.graph not in EXAMS:
            raise damaged(folder / MANIFEST, "it is not that of a multiple-choice workspace")
        require(manifest.graph)
        self.graph = load_concepts().shuffled(manifest.seed) if choosing.shuffled else load_concepts()
        self.encoder = encoder = load_adapted(folder, manifest, choosing)
        self._entity_width = 2 * choosing.dimensions
        names = load_weights(NameVectors(encoder.width, choosing.dimensions), folder, manifest, TABLES)
        self.reader = StemReader(self.graph, workspace_parser(manifest.parser, parser), encoder, names)
        self.network, self._book = cache(self._load_network), load_book(choosing)
        self.encoded_questions = EncodedQuestions(
            self.reader, encoder, self._book, choosing.word_layer, lambda: self.network("full"), cached
        )

    @property
    def stamp(self) -> object:
        return self.manifest, self._parser, self.graph.fingerprint, self._book and self._book.facts

    @property
    def num_learned(self) -> int:
        return 0

    def _resolve(self, given: SwitchOptions) -> Switches:
        chosen = super()._resolve(given)
        return replace(chosen, top_k=min(chosen.top_k, MAX_PROPOSED))

    def named(self, name: str) -> list[int]:
        if entities := self.reader.linker.named(name):
            return entities
        near = process.extract(name.lower(), self.graph.names, scorer=fuzz.ratio, score_cutoff=65)
        raise unknown(name, [found for found, _, _ in near])

    def questions(self, split: str) -> list[Question]:
        return read_exam(self.manifest.graph, split)

    def forget(self) -> None:
        self.encoded_questions.clear()

    def weigh(
        self, asked: Iterable[Asked], switches: Switches, topics: Sequence[str] = ()
    ) -> Iterator[tuple[Asked, Weighed | None]]:
        """None for a question that cannot be read, or that has no choices and gets none from the graph."""
        if len(topics) > MAX_CONCEPTS:
            raise KgqaError(f"A question can have at most {MAX_CONCEPTS} topics.")
        given, remaining = tuple(self.named(name)[0] for name in topics), iter(asked)
        network, settings = self.network(switches.variant), self.manifest.variants[switches.variant]
        edited_graph = self.edited_graph(switches)
        while chunk := list(islice(remaining, CHUNK)):
            readable = (own for own in chunk if not unreadable(own.question, switches))
            keys = {
                own: Key(text, tuple(map(tidy, own.choices.names)), given)
                for own in readable
                if not unreadable(text := leave_out(tidy(own.question), own.omitted), switches)
            }
            encoded_questions = self.encoded_questions.get(list(keys.values()))
            for own in chunk:
                if own in keys and (encoded_question := encoded_questions[keys[own]]).choices:
                    yield own, weigh(encoded_question, network, self.reader.relations, edited_graph, switches, settings)
                else:
                    yield own, None

    def answer(
        self, asked: Iterable[Asked], switches: Switches, topics: tuple[str, ...], top: int
    ) -> Iterator[Explanation]:
        message = "No word of the question names a concept with edges, so the graph has no candidate. Give choices."
        for own, weighed in self.weigh(asked, switches, topics):
            if weighed:
                yield explain(self.graph, own, weighed, switches, top)
            else:
                yield unreadable(own.question, switches) or Explanation(own.question, "no_entity", message, switches)

    def edited_graph(self, switches: Switches) -> EditedGraph:
        return EditedGraph(self.graph, self.graph.edges, switches.cut, switches.added)

    def _load_network(self, variant: str) -> Chooser:
        shape = self.manifest.shape
        network = Chooser(shape.parts(variant), shape, self.encoder.width, self._entity_width)
        return load_weights(network, self.folder, self.manifest, variant)
