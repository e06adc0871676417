"""A recipe from start to finish: prepare, fit, choose settings, and put the workspace in its place."""

import hashlib
import logging
import shutil
from dataclasses import asdict, replace
from pathlib import Path

from kgqa.answer.workspace import Workspace
from kgqa.errors import KgqaError
from kgqa.graph.files import BUILT_IN, read_graph, write_graph
from kgqa.graph.graph import Graph
from kgqa.model.checkpoint import GRAPH_FOLDER, TABLES, Example, Manifest, Settings, write_manifest, write_weights
from kgqa.model.precision import best_device
from kgqa.paths import MANIFEST
from kgqa.text.encoder import Encoder
from kgqa.text.parser import load_parser
from kgqa.training.generator import Generator
from kgqa.training.phrases import GRAMMAR, read_phrases
from kgqa.training.preparation import group_questions, prepare, question_words
from kgqa.training.questions import read_split, write_split
from kgqa.training.recipe import Recipe
from kgqa.training.tuning import tune
from kgqa.training.variants import LEARNED, fit_variants
from kgqa.training.vocabulary import unrelated_words
from kgqa.training.work import PREPARED, Work

log = logging.getLogger(__name__)


class Run:
    """Call `prepare`, `fit`, `assemble` and `publish` in order. A stage that an earlier run finished is skipped."""

    def __init__(self, recipe: Recipe, beside: Path, out: Path, force: bool = False) -> None:
        self._recipe, self._out = recipe, out.resolve()
        if out.exists() and (out.is_file() or any(out.iterdir())):
            if not (out / MANIFEST).exists():
                raise KgqaError(f"{out} exists and is not a workspace. Give --out another folder.")
            if not force:
                raise KgqaError(f"{out} already holds a workspace. Pass --force to replace it, or give --out.")
        source = BUILT_IN.get(recipe.graph, beside / recipe.graph)
        self._whole = read_graph(source)
        self._graph: Graph = self._whole.half() if recipe.half else self._whole
        phrases = source / "phrases.toml"
        self._book = read_phrases(self._whole, phrases if phrases.exists() else None)
        self.work = Work(self._out.with_name(self._out.name + ".work"))
        inputs = repr((self._whole.fingerprint, self._whole.entities, self._book, GRAMMAR))
        self.work.begin(recipe, hashlib.sha256(inputs.encode()).hexdigest())
        self._words = self.work.folder / "question-words.txt"

    def prepare(self) -> None:
        recipe, work = self._recipe, self.work
        if work.has(PREPARED):
            return
        log.info("Generating questions")
        encoder = Encoder(recipe.encoder, recipe.encoder_revision)
        generator = Generator(self._whole, self._book, unrelated_words(encoder, self._whole, self._book), recipe.seed)
        grouped = group_questions(self._graph, generator.questions("train", recipe.train_texts, recipe.topics_per_text))
        for split in ("dev", "test"):
            write_split(work.draft, split, generator.questions(split, recipe.held_out_texts))
        self._words.write_text(" ".join(question_words(grouped)), encoding="utf-8")
        log.info("Parsing and encoding %s texts", f"{len(grouped):,}")
        encoder.model.to(best_device())
        work.save(PREPARED, prepare(self._graph, grouped, load_parser(recipe.parser), encoder).tensors())

    def fit(self) -> None:
        log.info("Fitting on %s", best_device())
        fit_variants(self._recipe, self.work)

    def assemble(self) -> Workspace:
        """Write the draft workspace, with its settings chosen on dev."""
        recipe, work = self._recipe, self.work
        log.info("Choosing settings on dev")
        weights = {TABLES: work.load(TABLES) | work.load(LEARNED)} | {name: work.load(name) for name in recipe.variants}
        if recipe.graph not in BUILT_IN:
            (work.draft / GRAPH_FOLDER).mkdir(exist_ok=True)
            write_graph(self._whole, work.draft / GRAPH_FOLDER)
        manifest = Manifest(
            name=recipe.name,
            description=recipe.description,
            graph=recipe.graph if recipe.graph in BUILT_IN else GRAPH_FOLDER,
            half=recipe.half,
            fingerprint=self._graph.fingerprint,
            encoder=recipe.encoder,
            encoder_revision=recipe.encoder_revision,
            parser=recipe.parser,
            seed=recipe.seed,
            recipe={key: value for key, value in asdict(recipe).items() if isinstance(value, int | float)},
            relations=self._graph.relations,
            question_words=self._words.read_text(encoding="utf-8"),
            variants={name: Settings(top_k=recipe.top_k) for name in recipe.variants},
            sha256={name: write_weights(work.draft, name, tensors) for name, tensors in weights.items()},
            examples=tuple(map(Example, recipe.examples)),
        )
        write_manifest(work.draft, manifest)
        workspace, dev = Workspace(work.draft, cached=3 * recipe.held_out_texts), read_split(work.draft, "dev")
        workspace.manifest = replace(manifest, variants={name: tune(workspace, name, dev) for name in recipe.variants})
        write_manifest(work.draft, workspace.manifest)
        return workspace

    def publish(self) -> None:
        if self._out.exists():
            self._out.rename(self.work.folder / "replaced")
        self.work.draft.rename(self._out)
        shutil.rmtree(self.work.folder)
