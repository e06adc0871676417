"""A workspace: a graph with its trained variants, ready to be asked."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import Any

import torch

from kgqa.answer.doubt import doubt, mislinked
from kgqa.answer.explain import Explainer
from kgqa.answer.explanation import Explanation
from kgqa.answer.material import Material
from kgqa.answer.prompts import describe_graph
from kgqa.answer.ranking import rank
from kgqa.answer.reading import Readings
from kgqa.answer.scoring import Scored, Scorer, topic_ranks
from kgqa.answer.switches import EdgeSpec, Switches
from kgqa.answer.terrain import Terrain, resolve_edges
from kgqa.answer.topics import Subject, TopicChooser, is_open
from kgqa.errors import KgqaError
from kgqa.graph.edges import Edges
from kgqa.model.checkpoint import TABLES, damaged, read_manifest, read_weights
from kgqa.model.inputs import Schema
from kgqa.model.network import Network
from kgqa.model.prediction import predict_edges
from kgqa.model.variants import VARIANTS
from kgqa.text.encoder import load_encoder
from kgqa.text.linker import MAX_TOPICS, Linker, Linking
from kgqa.text.parser import load_parser
from kgqa.text.words import tidy

MAX_QUESTION = 1_000  # characters
MAX_TOP = 1_000  # candidates explained
CHUNK = 512  # questions read at once,
BATCH = 128  # and scored at once


class Workspace:
    def __init__(self, folder: Path, parser: str | None = None, cached: int = 1024) -> None:
        """`cached` is how many recent questions keep their parse and encoding."""
        self.folder = folder
        self.manifest = manifest = read_manifest(folder)
        self._tables = read_weights(folder, manifest, TABLES)
        self._columns = self._tables["entities"].T.contiguous()
        self.material = Material(folder, manifest, self._tables)
        self.graph = graph = self.material.graph
        self._encoder = encoder = load_encoder(manifest.encoder, manifest.encoder_revision)
        self.network, self.edges = cache(self._load_network), cache(self._join_edges)
        self.linker = Linker(graph, self.material.question_words, encoder.vocabulary)
        described = self.material.derive(
            "schema", lambda: [t.numpy() for t in describe_graph(graph, encoder, manifest.shape)]
        )
        schema = Schema(*map(torch.from_numpy, described))
        self.readings = Readings(load_parser(parser or manifest.parser), encoder, schema, self.network, cached)
        self._chooser = TopicChooser(graph)
        self._link = lru_cache(cached)(self._link_afresh)

    @property
    def name(self) -> str:
        return self.manifest.name

    @property
    def num_learned(self) -> int:
        return len(self.material.learned)

    def ask(
        self, question: str, *, topic: str | Sequence[str] | None = None, top: int = 10, **switches: Any
    ) -> Explanation:
        """Answer and explain. `topic` overrides the linked entity; the other keywords are those of `switches`."""
        return next(self.ask_many([question], topic=topic, top=top, **switches))

    def ask_many(
        self, questions: Iterable[str], *, topic: str | Sequence[str] | None = None, top: int = 10, **switches: Any
    ) -> Iterator[Explanation]:
        """As `ask`, in order, with the questions read in batches."""
        if not 1 <= top <= MAX_TOP:
            raise KgqaError(f"top must be between 1 and {MAX_TOP:,}, not {top}.")
        chosen = self.switches(**switches)
        topics = (topic,) if isinstance(topic, str) else tuple(topic or ())
        for question, scored in self.score(questions, chosen, topics):
            yield self._explain(question, scored, chosen, top) if scored else self._no_entity(question, chosen)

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
    ) -> Switches:
        """The switches in force; None stands for the value chosen on dev."""
        if variant not in self.manifest.variants:
            raise KgqaError(f"{self.name} has no variant '{variant}'. It has: {', '.join(self.manifest.variants)}.")
        settings, parts = self.manifest.variants[variant], self.manifest.shape.parts(variant)
        chosen = Switches(
            variant,
            settings.alpha if alpha is None else alpha,
            settings.top_k if top_k is None else top_k,
            backward and parts.backward,
            graph and parts.graph,
            settings.learned if learned is None else learned,
            settings.predicted if predicted is None else predicted,
            added=resolve_edges(self.graph, self.linker.names, add),
        )
        if not cut:
            return chosen
        chosen = replace(chosen, cut=resolve_edges(self.graph, self.linker.names, cut))
        uncut = replace(chosen, cut=())
        for edge in chosen.cut:  # most are in force, and looking further means predicting edges
            if not any(self._terrain(s).has(*edge) for s in (uncut, replace(uncut, learned=True, predicted=True))):
                raise KgqaError(f"There is no edge {'|'.join(edge)} to cut. Edges run as HEAD|RELATION|TAIL.")
        return chosen

    def score(
        self,
        questions: Iterable[str],
        switches: Switches,
        topics: tuple[str, ...] = (),
    ) -> Iterator[tuple[str, Scored | None]]:
        """Stages 1 to 5 for each question; None for one that has no topic."""
        network, settings = self.network(switches.variant), self.manifest.variants[switches.variant]
        scorer = Scorer(
            switches, network, self._tables["entities"], self._columns, self._terrain(switches), settings.absent_step
        )
        remaining = iter(questions)
        while chunk := list(islice(remaining, CHUNK)):
            subjects = self.subjects(chunk, topics)
            linked = [subject for subject in subjects if subject]
            readings = self.readings.get((p for subject in linked for p in subject.prompts), switches.variant)
            batches = (linked[start : start + BATCH] for start in range(0, len(linked), BATCH))
            scored = chain.from_iterable(
                scorer.score(batch, [readings[p] for subject in batch for p in subject.prompts]) for batch in batches
            )
            yield from zip(chunk, (next(scored) if subject else None for subject in subjects), strict=True)

    def subjects(self, questions: Sequence[str], topics: tuple[str, ...] = ()) -> list[Subject | None]:
        """Stage 1. `full` settles an ambiguous name for every variant, so that a toggle never changes the topic."""
        options = [self._link(question, topics) if len(question) <= MAX_QUESTION else [] for question in questions]
        prompts = (prompt for linkings in options if is_open(linkings) for prompt in self._chooser.prompts(linkings))
        readings = self.readings.get(prompts, "full")
        return [self._chooser.choose(linkings, readings) if linkings else None for linkings in options]

    def forget(self) -> None:
        """Empty the caches of recent questions."""
        self._link.cache_clear()
        self.readings.clear()

    def _link_afresh(self, question: str, topics: tuple[str, ...]) -> list[Linking]:
        if len(topics) > MAX_TOPICS:
            raise KgqaError(f"A question can have at most {MAX_TOPICS} topics.")
        text = tidy(question)
        linkings = self.linker.link(text, [self.linker.names.required(name) for name in topics]) if text else []
        return [linking for linking in linkings if len(linking.mentions) <= MAX_TOPICS]

    def _explain(self, question: str, scored: Scored, switches: Switches, top: int) -> Explanation:
        settings = self.manifest.variants[switches.variant]
        if mislinked(scored, settings):
            return self._no_entity(question, switches)
        ranking = rank(scored.evidence, switches, settings)
        reason = doubt(self.graph, scored, ranking, settings)
        top = min(top, len(ranking.order) if switches.graph else int(scored.evidence.shortlisted.sum()))
        query = scored.readings[0].backward
        ranks: Sequence[int | None] = [None] * top
        if switches.backward and query is not None and VARIANTS[switches.variant].complex_scorer:
            shown = scored.evidence.entities[ranking.order[:top]]
            ranks = topic_ranks(self._tables["entities"], shown, query, scored.subject.topics[0])
        walked = switches if switches.graph else replace(switches, learned=False, predicted=False)
        explainer = Explainer(self.graph, self._terrain(walked), switches)
        return explainer.explain(question, scored, ranking, reason, top, ranks)

    def _no_entity(self, question: str, switches: Switches) -> Explanation:
        if len(question) > MAX_QUESTION:
            message = f"The question has {len(question):,} characters, and the limit is {MAX_QUESTION:,}."
            return Explanation(question[:MAX_QUESTION], "no_entity", message, switches)
        text = tidy(question)
        if not text:
            return Explanation(question, "no_entity", "The question is empty. Type one first.", switches)
        if any(len(linking.mentions) > MAX_TOPICS for linking in self.linker.link(text)):
            message = (
                f"The question names more than {MAX_TOPICS} entities. Put [brackets] around those that it is about."
            )
            return Explanation(question, "no_entity", message, switches)
        message = "Nothing in the question names an entity of this graph."
        return Explanation(question, "no_entity", message, switches, suggestions=self.linker.suggest(text))

    def _terrain(self, switches: Switches) -> Terrain:
        return Terrain(self.graph, self.edges(switches.learned, switches.predicted), switches)

    def _join_edges(self, learned: bool, predicted: bool) -> Edges:
        if learned:
            return Edges.join([self.graph.edges, self.material.learned, self.edges(False, predicted)])
        if predicted:
            vectors = (self._tables["entities"], self._tables["relations"])
            guessed = self.material.derive("predicted", lambda: predict_edges(self.graph, *vectors).columns)
            return Edges.join([self.graph.edges, Edges(*guessed)])
        return self.graph.edges

    def _load_network(self, variant: str) -> Network:
        widths = (self._encoder.width, self._tables["entities"].shape[1])
        network = Network(self.manifest.shape.parts(variant), self.manifest.shape, *widths)
        try:
            network.load_state_dict(read_weights(self.folder, self.manifest, variant))
        except RuntimeError as error:
            raise damaged(self.folder / f"{variant}.safetensors", "its weights do not fit this variant") from error
        return network.eval().requires_grad_(False)
