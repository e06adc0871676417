"""A workspace: a graph with its trained variants, ready to be asked."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, lru_cache
from itertools import chain, islice
from pathlib import Path

import numpy as np
import torch

from kgqa.answer.answerer import Answerer, Asked, unreadable
from kgqa.answer.calibration import confidence
from kgqa.answer.declining import doubt, mislinked
from kgqa.answer.edited_graph import EditedGraph
from kgqa.answer.explain import Explainer
from kgqa.answer.explanation import Explanation
from kgqa.answer.given_choices import as_choices, offered_entities
from kgqa.answer.options import MAX_QUESTION, normalised_length
from kgqa.answer.prompts import describe_graph
from kgqa.answer.ranking import rank
from kgqa.answer.reading import Reading, Readings
from kgqa.answer.scoring import Scored, Scorer, topic_ranks, with_forced
from kgqa.answer.switches import Switches
from kgqa.answer.topics import Subject, TopicChooser, is_open
from kgqa.errors import KgqaError
from kgqa.formats.choices import Choices
from kgqa.formats.questions import Question
from kgqa.graph.edges import Edges
from kgqa.model.inputs import Schema
from kgqa.model.network import Network
from kgqa.model.prediction import predict_edges
from kgqa.model.variants import VARIANTS
from kgqa.text.encoder import load_encoder
from kgqa.text.linker import MAX_TOPICS, Linker, Linking
from kgqa.text.parser import workspace_parser
from kgqa.unicode import tidy
from kgqa.workspace.checkpoint import TABLES, load_weights, read_manifest, read_weights
from kgqa.workspace.workspace_data import WorkspaceData

CHUNK = 512  # questions read at once,
BATCH = 128  # and scored at once


class Workspace(Answerer):
    def __init__(self, folder: Path, parser: str | None = None, cached: int = 1024) -> None:
        """`cached` is how many recent questions keep their parse and encoding."""
        self.folder, self._parser = folder, parser
        self.manifest = manifest = read_manifest(folder)
        self.tables = read_weights(folder, manifest, TABLES)
        self._columns = self.tables["entities"].T.contiguous()
        self.data = WorkspaceData(folder, manifest, self.tables)
        self.graph = graph = self.data.graph
        self._encoder = encoder = load_encoder(manifest.encoder, manifest.encoder_revision)
        self.network, self.edges = cache(self._load_network), cache(self._join_edges)
        self.linker = Linker(graph, self.data.question_words, encoder.vocabulary)
        described = self.data.derive(
            "schema", lambda: [t.numpy() for t in describe_graph(graph, encoder, manifest.shape)]
        )
        schema = Schema(*map(torch.from_numpy, described))
        self.readings = Readings(workspace_parser(manifest.parser, parser), encoder, schema, self.network, cached)
        self._chooser = TopicChooser(graph)
        self._link = lru_cache(cached)(self._link_afresh)

    @property
    def stamp(self) -> object:
        benchmark = self.data.benchmark
        return self.manifest, self._parser, benchmark.stamp if benchmark else self.graph.entities

    @property
    def num_learned(self) -> int:
        return len(self.data.learned)

    @property
    def splits(self) -> tuple[str, ...]:
        return self.data.splits

    def named(self, name: str) -> list[int]:
        return [match.entity for match in self.linker.names.required(name)]

    def questions(self, split: str) -> list[Question]:
        return self.data.questions(split)

    def score(
        self,
        questions: Iterable[str | Asked],
        switches: Switches,
        topics: tuple[str, ...] = (),
        edited_graph: EditedGraph | None = None,
    ) -> Iterator[tuple[Asked, Scored | None]]:
        """Stages 1 to 5 for each question, over `edited_graph` if that is given; None for one that has no topic."""
        network, settings = self.network(switches.variant), self.manifest.variants[switches.variant]
        scorer = Scorer(
            switches,
            network,
            self.tables["entities"],
            self._columns,
            edited_graph or self.edited_graph(switches),
            settings.absent_step,
        )
        remaining = (Asked(own, omitted=switches.omitted) if isinstance(own, str) else own for own in questions)
        while chunk := list(islice(remaining, CHUNK)):
            found = zip(chunk, self.subjects([own.question for own in chunk], topics), strict=True)
            subjects = [subject.without(own.omitted) if subject and own.omitted else subject for own, subject in found]
            linked = [subject for subject in subjects if subject]
            readings = self.readings.get((p for subject in linked for p in subject.prompts), switches.variant)
            batches = (linked[start : start + BATCH] for start in range(0, len(linked), BATCH))
            scored = chain.from_iterable(
                scorer.score(batch, [readings[p] for subject in batch for p in subject.prompts]) for batch in batches
            )
            yield from zip(chunk, (next(scored) if subject else None for subject in subjects), strict=True)

    def subjects(self, questions: Sequence[str], topics: tuple[str, ...] = ()) -> list[Subject | None]:
        """Stage 1. `full` settles an ambiguous name for every variant, so that a toggle never changes the topic."""
        options = [self._link(text, topics) if normalised_length(text) <= MAX_QUESTION else [] for text in questions]
        prompts = (prompt for linkings in options if is_open(linkings) for prompt in self._chooser.prompts(linkings))
        readings = self.readings.get(prompts, "full")
        return [self._chooser.choose(linkings, readings) if linkings else None for linkings in options]

    def as_read(self, scored: Scored, switches: Switches) -> list[Reading]:
        """What the question asks of each topic, whichever edges that has. `full` reads for a variant that cannot."""
        prompts, parts = scored.subject.prompts, self.manifest.shape.parts(switches.variant)
        readings = self.readings.get(prompts, switches.variant if parts.graph else "full")
        return [with_forced(readings[prompt], self.graph, switches) for prompt in prompts]

    def forget(self) -> None:
        self._link.cache_clear()
        self.readings.clear()

    def _link_afresh(self, question: str, topics: tuple[str, ...]) -> list[Linking]:
        if len(topics) > MAX_TOPICS:
            raise KgqaError(f"A question can have at most {MAX_TOPICS} topics.")
        text = tidy(question)
        linkings = self.linker.link(text, [self.linker.names.required(name) for name in topics]) if text else []
        return [linking for linking in linkings if len(linking.mentions) <= MAX_TOPICS]

    def answer(
        self, asked: Iterable[Asked], switches: Switches, topics: tuple[str, ...], top: int
    ) -> Iterator[Explanation]:
        for (question, choices, _, way_back), scored in self.score(asked, switches, topics):
            if not scored or mislinked(scored, self.manifest.variants[switches.variant]):
                yield self._no_entity(question, switches)
            elif choices.names:
                yield self._choose(question, choices, scored, switches, way_back)
            else:
                yield self.explain(question, scored, switches, top, way_back)

    def _choose(
        self, question: str, choices: Choices, scored: Scored, switches: Switches, way_back: bool
    ) -> Explanation:
        offered = offered_entities(self.linker.names, choices)
        entities = np.unique(np.fromiter(chain.from_iterable(offered), np.int64))
        if len(entities):
            explanation = self.explain(question, scored.among(entities), switches, len(entities), way_back)
            if explanation.status == "unsure" and self.explain(question, scored, switches, 1).status == "answered":
                explanation = replace(explanation, message="The graph has an answer, but it is none of the choices.")
        else:
            free, message = self.explain(question, scored, switches, 1), "None of the choices is in this graph."
            explanation = Explanation(question, "unsure", message, switches, topics=free.topics, tokens=free.tokens)
        least = (
            0.0 if switches.graph else min([float(scored.forward.min()), *(c.score for c in explanation.candidates)])
        )
        return as_choices(explanation, choices, [[self.graph.names[i] for i in own] for own in offered], least)

    def explain(
        self, question: str, scored: Scored, switches: Switches, top: int, way_back: bool = False
    ) -> Explanation:
        settings = self.manifest.variants[switches.variant]
        ranking = rank(scored.evidence, switches, settings)
        reason = doubt(self.graph, scored, ranking, settings)
        top = min(top, len(ranking.order) if switches.graph else int(scored.evidence.shortlisted.sum()))
        query = scored.readings[0].backward
        ranks: Sequence[int | None] = [None] * top
        if way_back and switches.backward and query is not None and VARIANTS[switches.variant].complex_scorer:
            shown = scored.evidence.entities[ranking.order[:top]]
            ranks = topic_ranks(self.tables["entities"], self._columns, shown, query, scored.subject.topics[0])
        explainer = Explainer(self.graph, self.edited_graph(switches.shown), switches)
        ranking = ranking._replace(confidence=confidence(scored, ranking, switches, settings))
        return explainer.explain(question, scored, ranking, reason, top, ranks)

    def _no_entity(self, question: str, switches: Switches) -> Explanation:
        if refusal := unreadable(question, switches):
            return refusal
        text = tidy(question)
        if any(len(linking.mentions) > MAX_TOPICS for linking in self.linker.link(text)):
            message = (
                f"The question names more than {MAX_TOPICS} entities. Put [brackets] around those that it is about."
            )
            return Explanation(question, "no_entity", message, switches)
        message = "Nothing in the question names an entity of this graph."
        return Explanation(question, "no_entity", message, switches, suggestions=self.linker.suggest(text))

    def edited_graph(self, switches: Switches) -> EditedGraph:
        return EditedGraph(self.graph, self.edges(switches.learned, switches.predicted), switches.cut, switches.added)

    def _join_edges(self, learned: bool, predicted: bool) -> Edges:
        if learned:
            return Edges.join([self.graph.edges, self.data.learned, self.edges(False, predicted)])
        if predicted:
            vectors = (self.tables["entities"], self.tables["relations"])
            guessed = self.data.derive("predicted", lambda: predict_edges(self.graph, *vectors).columns)
            return Edges.join([self.graph.edges, Edges(*guessed)])
        return self.graph.edges

    def _load_network(self, variant: str) -> Network:
        widths = (self._encoder.width, self.tables["entities"].shape[1])
        network = Network(self.manifest.shape.parts(variant), self.manifest.shape, *widths)
        return load_weights(network, self.folder, self.manifest, variant)
