"""A multiple-choice workspace: an adapted encoder and trained variants, over any copy of ConceptNet."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path

from rapidfuzz import fuzz, process

from kgqa.answer.answerer import Answerer, Request
from kgqa.answer.batching import chunks
from kgqa.answer.edited_graph import EditedGraph
from kgqa.answer.explanation import Explanation
from kgqa.answer.prediction import Prediction, QuestionInput, unreadable
from kgqa.answer.probes.why_not import WhyNot
from kgqa.answer.switches import Switches
from kgqa.answer.traits import Traits
from kgqa.choice.candidate_filter import MAX_PROPOSED
from kgqa.choice.concept_linker import MAX_CONCEPTS
from kgqa.choice.encoded_question import EncodedQuestions, Key
from kgqa.choice.explain import explain
from kgqa.choice.network import HOPS, ChoiceNetwork, NameVectors
from kgqa.choice.prediction import ChoicePrediction, decide
from kgqa.choice.question_stem import StemEncoder
from kgqa.choice.scoring import ScoredChoices, score_choices
from kgqa.choice.shared_resources import load_adapted, load_book, load_concepts
from kgqa.choice.why_not import why_not_among_choices
from kgqa.datasets.catalogue import require
from kgqa.datasets.exams import EXAMS, read_exam
from kgqa.errors import KgqaError
from kgqa.formats.questions import Question
from kgqa.text.names import unknown
from kgqa.text.parser import workspace_parser
from kgqa.text.words import leave_out
from kgqa.unicode import tidy
from kgqa.workspace.checkpoint import TABLES, Choosing, load_weights, read_manifest
from kgqa.workspace.locations import MANIFEST
from kgqa.workspace.stored_files import damaged

CHUNK = 256  # questions that are encoded at once
_NO_CANDIDATE = "No word of the question names a concept with edges, so the graph has no candidate. Give choices."


def choice_traits(choosing: Choosing) -> Traits:
    """Return the traits of a multiple-choice workspace."""
    return Traits(
        max_hops=HOPS,
        switches=("text", "book") if choosing.facts else ("text",),
        max_top_k=MAX_PROPOSED,
        stages=("text", "forward", "backward", "graph"),
        topic_noun="concept",
        masks_topics=False,
        sums_scores=True,
        large_encoder=True,
    )


class ChoiceWorkspace(Answerer):
    def __init__(self, folder: Path, parser: str | None = None, cached: int = 512) -> None:
        """`cached` is how many recent questions keep their parse and encoding."""
        manifest, self._parser_name = read_manifest(folder), parser
        if not (choosing := manifest.choosing) or manifest.graph not in EXAMS:
            raise damaged(folder / MANIFEST, "it is not that of a multiple-choice workspace")
        require(manifest.graph)
        graph = load_concepts().shuffled(manifest.seed) if choosing.shuffled else load_concepts()
        super().__init__(folder, manifest, graph, choice_traits(choosing))
        self.encoder = encoder = load_adapted(folder, manifest, choosing)
        self._entity_width = 2 * choosing.dimensions
        names = load_weights(NameVectors(encoder.width, choosing.dimensions), folder, manifest, TABLES)
        self.stem_encoder = StemEncoder(self.graph, workspace_parser(manifest.parser, parser), encoder, names)
        self.network, self._book = cache(self._load_network), load_book(choosing)
        self._encoded = EncodedQuestions(
            self.stem_encoder, encoder, self._book, choosing.word_layer, lambda: self.network("full"), cached
        )

    def _predict(
        self, asked: Iterator[QuestionInput], switches: Switches, topics: tuple[str, ...]
    ) -> Iterator[Prediction]:
        for question, scored in self.score(asked, switches, topics):
            if scored:
                yield decide(question, scored, switches, self.manifest.variants[switches.variant].rescored_weight)
            else:
                yield Prediction(question, switches, "no_entity", unreadable(question.question) or _NO_CANDIDATE)

    def score(
        self, questions: Iterable[QuestionInput], switches: Switches, topics: Sequence[str] = ()
    ) -> Iterator[tuple[QuestionInput, ScoredChoices | None]]:
        """Score each question's choices. One that cannot be read, or has none and gets none proposed, gives None."""
        if len(topics) > MAX_CONCEPTS:
            raise KgqaError(f"A question can have at most {MAX_CONCEPTS} topics.")
        given = tuple(self.named(name)[0] for name in topics)
        network, settings = self.network(switches.variant), self.manifest.variants[switches.variant]
        edited_graph, relations = self.edited_graph(switches), self.stem_encoder.relations
        for chunk in chunks(questions, CHUNK):
            readable = (asked for asked in chunk if not unreadable(asked.question))
            keys = {
                asked: Key(text, tuple(map(tidy, asked.choices.names)), given)
                for asked in readable
                if not unreadable(text := leave_out(tidy(asked.question), asked.omitted))
            }
            encoded = self._encoded.get(list(keys.values()))
            for asked in chunk:
                if asked in keys and (question := encoded[keys[asked]]).choices:
                    yield asked, score_choices(question, network, relations, edited_graph, switches, settings)
                else:
                    yield asked, None

    def explain(self, prediction: Prediction, top: int = 10) -> Explanation:
        if isinstance(prediction, ChoicePrediction):
            return explain(self.graph, prediction, top)
        return super().explain(prediction, top)

    def why_not(self, request: Request, name: str) -> WhyNot:
        return why_not_among_choices(request, name)

    def named(self, name: str) -> list[int]:
        if entities := self.stem_encoder.linker.named(name):
            return entities
        near = process.extract(name.lower(), self.graph.names, scorer=fuzz.ratio, score_cutoff=65)
        raise unknown(name, [found for found, _, _ in near])

    def gold_names(self, name: str) -> tuple[str, ...]:
        return (name,)  # any text can be a choice

    def questions(self, split: str) -> list[Question]:
        return read_exam(self.manifest.graph, split)

    def edited_graph(self, switches: Switches) -> EditedGraph:
        return EditedGraph(self.graph, self.graph.edges, switches.cut, switches.added)

    def forget(self) -> None:
        self._encoded.clear()

    @property
    def stamp(self) -> object:
        return self.manifest, self._parser_name, self.graph.fingerprint, self._book and self._book.facts

    def _load_network(self, variant: str) -> ChoiceNetwork:
        shape = self.manifest.shape
        network = ChoiceNetwork(shape.parts(variant), shape, self.encoder.width, self._entity_width)
        return load_weights(network, self.folder, self.manifest, variant)
