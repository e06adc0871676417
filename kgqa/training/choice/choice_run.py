"""The stages of training a multiple-choice workspace."""

import logging
from dataclasses import replace
from pathlib import Path

from kgqa.choice.adapted_encoder import AdaptedEncoder
from kgqa.choice.network import NameVectors
from kgqa.choice.question_stem import StemEncoder
from kgqa.choice.shared_resources import load_concepts
from kgqa.choice.workspace import ChoiceWorkspace
from kgqa.datasets.catalogue import require
from kgqa.model.precision import best_device
from kgqa.text.parser import load_parser
from kgqa.training import distributed
from kgqa.training.choice.adapter import AdapterTraining
from kgqa.training.choice.cases import RELATIONS, prepare_cases, unpack_cases
from kgqa.training.choice.fitting import fit_chooser
from kgqa.training.choice.name_vectors import fit_names
from kgqa.training.choice.recipe import ChoiceRecipe
from kgqa.training.choice.tuning import tune
from kgqa.training.runner import TrainingRun
from kgqa.training.work_folder import PREPARED
from kgqa.workspace.checkpoint import ADAPTER, TABLES, Example, Manifest, Settings, write_manifest, write_weights

log = logging.getLogger(__name__)


class ChoiceRun(TrainingRun):
    """A run of a `ChoiceRecipe`."""

    def __init__(self, recipe: ChoiceRecipe, out: Path, force: bool = False, adapters: Path | None = None) -> None:
        """`adapters` is the folder that keeps trained adapters, in place of the user's cache folder."""
        super().__init__(out, force)
        for exam in recipe.adapter.exams:
            require(exam)
        self._recipe, self.adapter_training = recipe, AdapterTraining(recipe.plan, adapters)
        self._graph = load_concepts().shuffled(recipe.seed) if recipe.data.shuffled else load_concepts()
        self._claim(recipe, self.adapter_training.stamp + self._graph.fingerprint)

    def prepare(self) -> None:
        recipe, work = self._recipe, self.work
        if distributed.broadcast(all(map(work.has, (ADAPTER, TABLES, PREPARED)))):
            return
        self.adapter_training.train()
        if not distributed.is_first():
            return
        adapter, first_scores = self.adapter_training.trained(recipe.data.benchmark)
        work.save(ADAPTER, adapter)
        encoder = AdaptedEncoder(recipe.encoder, recipe.encoder_revision, recipe.adapter.rank, best_device())
        encoder.adapter.load_state_dict(adapter)
        encoder.merge()
        if not work.has(TABLES):
            log.info("Embedding the graph")
            work.save(TABLES, fit_names(self._graph, encoder, recipe).state_dict())
        names = NameVectors(encoder.width, recipe.embedding.dimensions)
        names.load_state_dict(work.load(TABLES))
        log.info("Linking, parsing and encoding the training questions")
        reader = StemEncoder(self._graph, load_parser(recipe.parser), encoder, names)
        exam = self.adapter_training.exams[recipe.data.benchmark]
        work.save(PREPARED, prepare_cases(exam, first_scores, reader, encoder, recipe.network.word_layer))

    def fit(self) -> None:
        log.info("Fitting on %s", best_device())
        self.work.share(PREPARED)
        missing = distributed.broadcast([(name,) for name in self._recipe.variants if not self.work.has(name)])
        self.work.distribute(missing, lambda names: self.fit_variant(*names))

    def fit_variant(self, name: str) -> None:
        recipe, work = self._recipe, self.work
        if not work.has(name):
            tensors = work.load(PREPARED, best_device())
            network = fit_chooser(recipe.shape.parts(name), unpack_cases(tensors), tensors[RELATIONS], recipe)
            work.save(name, network.state_dict())

    def assemble(self) -> ChoiceWorkspace:
        recipe, work = self._recipe, self.work
        log.info("Choosing settings on dev")
        examples = (map(str.strip, example.split("|")) for example in recipe.examples)
        manifest = Manifest(
            name=recipe.name,
            description=recipe.description,
            graph=recipe.data.benchmark,
            half=False,
            fingerprint=self._graph.fingerprint,
            encoder=recipe.encoder,
            encoder_revision=recipe.encoder_revision,
            parser=recipe.parser,
            seed=recipe.seed,
            recipe=recipe.numeric_settings(),
            relations=(),
            question_words="",
            variants=dict.fromkeys(recipe.variants, Settings(top_k=recipe.fitting.top_k)),
            sha256={n: write_weights(self.draft, n, work.load(n)) for n in (ADAPTER, TABLES, *recipe.variants)},
            examples=tuple(Example(question, choices=tuple(choices)) for question, *choices in examples),
            shape=recipe.shape,
            choosing=recipe.choosing,
        )
        self._start_manifest(manifest)
        workspace = ChoiceWorkspace(self.draft, recipe.parser, cached=4096)
        dev = workspace.questions("dev")
        workspace.manifest = replace(manifest, variants={name: tune(workspace, name, dev) for name in recipe.variants})
        write_manifest(self.draft, workspace.manifest)
        return workspace
