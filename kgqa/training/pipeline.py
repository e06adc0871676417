"""A recipe from start to finish: prepare, fit, choose settings, and put the workspace in its place."""

from dataclasses import replace
from pathlib import Path

from kgqa.answer.workspace import Workspace
from kgqa.formats.graph_folder import BUILT_IN, write_graph
from kgqa.formats.questions import Question, read_split, spread, write_split
from kgqa.model.precision import best_device
from kgqa.progress import report
from kgqa.text.encoder import open_encoder
from kgqa.text.parser import load_parser
from kgqa.training import distributed
from kgqa.training.calibrating import calibrate
from kgqa.training.preparation import prepare
from kgqa.training.recipe import Recipe
from kgqa.training.stages import Stages, numeric_settings
from kgqa.training.training_data import TrainingData
from kgqa.training.tuning import tune
from kgqa.training.variants import LEARNED, fit_variants
from kgqa.training.work_folder import PREPARED
from kgqa.workspace.checkpoint import GRAPH_FOLDER, TABLES, Example, Manifest, Settings, write_manifest, write_weights


class Run(Stages):
    def __init__(self, recipe: Recipe, training_data: TrainingData | Path, out: Path, force: bool = False) -> None:
        """A path is the folder of the recipe, which then names what it learns from."""
        super().__init__(out, force)
        self._recipe = recipe
        self._training_data = TrainingData(recipe, training_data) if isinstance(training_data, Path) else training_data
        self._begin(recipe, self._training_data.stamp)
        self._words = self.work.folder / "question-words.txt"
        self._held_out = self.work.folder if recipe.benchmark else self.work.draft  # a benchmark's holds no questions

    def prepare(self) -> None:
        recipe, work, training_data = self._recipe, self.work, self._training_data
        if work.has(PREPARED) or not distributed.leads():
            return
        report("Gathering questions")
        encoder = open_encoder(recipe.encoder, recipe.encoder_revision)
        given, generated, garbled, held_out, words = training_data.lessons(encoder)
        for split, questions in held_out.items():
            write_split(self._held_out, split, questions)
        self._words.write_text(" ".join(words), encoding="utf-8")
        encoder.move(best_device())
        data = prepare(
            training_data.graph, given, generated, garbled, load_parser(recipe.parser), encoder, recipe.shape
        )
        work.save(PREPARED, data.tensors())

    def fit(self, processes: bool = True) -> None:
        report(f"Fitting on {best_device()}")
        self._training_data.given = {}  # hundreds of megabytes, which are now in the prepared tensors
        fit_variants(self._recipe, self.work, processes)

    def assemble(self) -> Workspace:
        recipe, work, graph = self._recipe, self.work, self._training_data.graph
        report("Choosing settings on dev")
        weights = {TABLES: work.load(TABLES) | work.load(LEARNED)} | {name: work.load(name) for name in recipe.variants}
        source = recipe.benchmark or (recipe.graph if recipe.graph in BUILT_IN else GRAPH_FOLDER)
        if source == GRAPH_FOLDER:
            (work.draft / GRAPH_FOLDER).mkdir(exist_ok=True)
            write_graph(self._training_data.whole, work.draft / GRAPH_FOLDER)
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
        workspace = Workspace(work.draft, recipe.parser, cached=max(3 * recipe.held_out_texts, 4096))
        dev = self._dev(workspace)
        workspace.manifest = replace(
            manifest, variants={name: tune(workspace, name, dev, recipe) for name in recipe.variants}
        )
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
