"""A recipe from start to finish: prepare, fit, choose settings, and put the workspace in its place."""

import logging
from dataclasses import replace
from pathlib import Path

from kgqa.answer.workspace import Workspace
from kgqa.graph.files import BUILT_IN, write_graph
from kgqa.graph.questions import Question, read_split, spread, write_split
from kgqa.model.checkpoint import GRAPH_FOLDER, TABLES, Example, Manifest, Settings, write_manifest, write_weights
from kgqa.model.precision import best_device
from kgqa.text.encoder import open_encoder
from kgqa.text.grouping import group_questions
from kgqa.text.parser import load_parser
from kgqa.training.calibrating import calibrate
from kgqa.training.garbling import garble
from kgqa.training.preparation import find_chains, prepare
from kgqa.training.recipe import Recipe
from kgqa.training.stages import Stages, numeric_settings
from kgqa.training.syllabus import Syllabus
from kgqa.training.tuning import tune
from kgqa.training.variants import LEARNED, fit_variants
from kgqa.training.work import PREPARED

log = logging.getLogger(__name__)


class Run(Stages):
    def __init__(self, recipe: Recipe, beside: Path, out: Path, force: bool = False) -> None:
        super().__init__(out, force)
        self._recipe = recipe
        self._syllabus = Syllabus(recipe, beside)
        self.work.begin(recipe, self._syllabus.stamp)
        self._words = self.work.folder / "question-words.txt"
        self._held_out = self.work.folder if recipe.benchmark else self.work.draft  # a benchmark's holds no questions

    def prepare(self) -> None:
        recipe, work, syllabus = self._recipe, self.work, self._syllabus
        if work.has(PREPARED):
            return
        log.info("Gathering questions, and the chains that explain their answers")
        encoder = open_encoder(recipe.encoder, recipe.encoder_revision)
        given = find_chains(syllabus.graph, syllabus.given, recipe, given=True)
        questions = syllabus.generate(encoder, given.chains)
        grouped = {
            text: own for text, own in group_questions(questions.pop("train")).items() if text not in syllabus.given
        }
        generated = find_chains(syllabus.graph, grouped, recipe, given=False)
        for split, held_out in questions.items():
            write_split(self._held_out, split, held_out)
        self._words.write_text(" ".join(syllabus.own_words(grouped)), encoding="utf-8")
        log.info("Parsing and encoding %s texts", f"{len(syllabus.given) + len(grouped) + recipe.garbled_texts:,}")
        encoder.move(best_device())
        garbled = garble(given, encoder, recipe.garbled_texts, recipe.seed)
        data = prepare(syllabus.graph, given, generated, garbled, load_parser(recipe.parser), encoder, recipe.shape)
        work.save(PREPARED, data.tensors())

    def fit(self) -> None:
        log.info("Fitting on %s", best_device())
        self._syllabus.given = {}  # hundreds of megabytes, which are now in the prepared tensors
        fit_variants(self._recipe, self.work)

    def assemble(self) -> Workspace:
        recipe, work, graph = self._recipe, self.work, self._syllabus.graph
        log.info("Choosing settings on dev")
        weights = {TABLES: work.load(TABLES) | work.load(LEARNED)} | {name: work.load(name) for name in recipe.variants}
        source = recipe.benchmark or (recipe.graph if recipe.graph in BUILT_IN else GRAPH_FOLDER)
        if source == GRAPH_FOLDER:
            (work.draft / GRAPH_FOLDER).mkdir(exist_ok=True)
            write_graph(self._syllabus.whole, work.draft / GRAPH_FOLDER)
        given = Settings(
            top_k=recipe.top_k, learned=recipe.learned, tie_weight=recipe.tie_weight, absent_step=recipe.absent_step
        )
        manifest = Manifest(
            name=recipe.name,
            description=recipe.description,
            graph=source,
            half=recipe.half,
            fingerprint=graph.fingerprint,
            encoder=recipe.encoder,
            encoder_revision=recipe.encoder_revision,
            parser=recipe.parser,
            seed=recipe.seed,
            recipe=numeric_settings(recipe),
            relations=() if recipe.benchmark else graph.relations,
            question_words=self._words.read_text(encoding="utf-8"),
            variants=dict.fromkeys(recipe.variants, given),
            sha256={name: write_weights(work.draft, name, tensors) for name, tensors in weights.items()},
            examples=tuple(map(Example, recipe.examples)),
            shape=recipe.shape,
            only_hops=recipe.only_hops,
        )
        write_manifest(work.draft, manifest)
        workspace = Workspace(work.draft, cached=max(3 * recipe.held_out_texts, 4096))
        dev = self._dev(workspace)
        workspace.manifest = replace(manifest, variants={name: tune(workspace, name, dev) for name in recipe.variants})
        calibrate(workspace)
        return workspace

    def _dev(self, workspace: Workspace) -> list[Question]:
        """A benchmark has no unanswerable questions and may have few wordings, so some generated ones join its own.

        On a half graph their answers are incomplete, which leaves only the unanswerable ones.
        """
        recipe, generated = self._recipe, read_split(self._held_out, "dev")
        if not recipe.benchmark:
            return generated
        own = spread(workspace.questions("dev"), recipe.dev_questions)
        return own + spread([q for q in generated if not (recipe.half and q.answers)], len(own) // 3 + 1)
