"""The stages of training a workspace that answers open questions over a graph."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from kgqa.answer.workspace import Workspace
from kgqa.formats.graph_folder import BUILT_IN, write_graph
from kgqa.formats.questions import Question, spread, write_split
from kgqa.model.precision import best_device
from kgqa.progress import report
from kgqa.text.encoder import open_encoder
from kgqa.text.parser import load_parser
from kgqa.training import distributed
from kgqa.training.calibration import calibrate
from kgqa.training.edge_weights import fit_edge_weights
from kgqa.training.preparation import prepare
from kgqa.training.recipe import Recipe
from kgqa.training.runner import TrainingRun
from kgqa.training.training_data import TrainingData
from kgqa.training.tuning import tune
from kgqa.training.variants import LEARNED, fit_variants
from kgqa.training.work_folder import PREPARED
from kgqa.workspace.checkpoint import TABLES, Example, Manifest, Settings, write_manifest, write_weights
from kgqa.workspace.stored_files import GRAPH_FOLDER

_TEXTS = "texts"  # the stage that holds the held-out questions and the words for the manifest


class GraphRun(TrainingRun):
    """A run of a `Recipe`."""

    def __init__(
        self, recipe: Recipe, data: TrainingData | Path, out: Path, force: bool = False, inputs: Iterable[Path] = ()
    ) -> None:
        """If `data` is a path, it is the recipe's folder, and the data is what the recipe names."""
        if isinstance(data, Path) and recipe.data.graph not in ("", *BUILT_IN):
            inputs = [*inputs, data / recipe.data.graph]
        super().__init__(out, force, inputs)
        self._recipe = recipe
        self._data = TrainingData(recipe, data) if isinstance(data, Path) else data
        self._claim(recipe, self._data.stamp)

    def prepare(self) -> None:
        recipe, work = self._recipe, self.work
        if not distributed.is_first() or (work.has(_TEXTS) and work.has(PREPARED)):
            return
        report("Gathering questions")
        encoder = open_encoder(recipe.encoder, recipe.encoder_revision)
        given, generated, garbled, held_out, words, taught = self._data.training_set(encoder)
        splits = {split: [(q.text, q.answers, q.hops) for q in questions] for split, questions in held_out.items()}
        work.save_json(_TEXTS, {"held_out": splits, "question_words": " ".join(words), "taught_words": taught})
        encoder.move(best_device())
        parser = load_parser(recipe.parser)
        work.save(
            PREPARED, prepare(self._data.graph, given, generated, garbled, parser, encoder, recipe.network).tensors()
        )

    def fit(self, processes: bool = True) -> None:
        report(f"Fitting on {best_device()}")
        self._data.given = {}  # hundreds of megabytes, which are now in the prepared tensors
        fit_variants(self._recipe, self.work, processes)

    def assemble(self) -> Workspace:
        recipe, texts = self._recipe, self.work.load_json(_TEXTS)
        report("Choosing settings on dev")
        held_out = {
            split: [Question(text, tuple(answers), hops) for text, answers, hops in rows]
            for split, rows in texts["held_out"].items()
        }
        manifest = self._write_weights(texts)
        self._start_manifest(manifest, self._write_data(manifest, held_out))
        open_draft = partial(Workspace, self.draft, recipe.parser, max(3 * recipe.questions.held_out_texts, 4096))
        workspace = open_draft()
        dev = self._dev_questions(workspace, held_out["dev"])
        if recipe.data.half and (weights := fit_edge_weights(workspace, dev)):
            write_manifest(self.draft, manifest := replace(manifest, edge_weights=weights))
            workspace = open_draft()
        tuned = {name: tune(workspace, name, dev, recipe) for name in recipe.variants}
        workspace.manifest = replace(manifest, variants=tuned)
        calibrate(workspace)
        return workspace

    def _write_weights(self, texts: dict[str, Any]) -> Manifest:
        """Write the draft's weights, and return a manifest for them whose settings are not yet tuned."""
        recipe, work, graph = self._recipe, self.work, self._data.graph
        data, answering = recipe.data, recipe.answering
        weights = {TABLES: work.load(TABLES) | work.load(LEARNED)} | {name: work.load(name) for name in recipe.variants}
        untuned = Settings(
            top_k=recipe.fitting.top_k,
            learned=answering.learned,
            tie_weight=answering.tie_weight,
            absent_step=answering.absent_step,
        )
        return Manifest(
            name=recipe.name,
            description=recipe.description,
            graph=data.benchmark or (data.graph if data.graph in BUILT_IN else GRAPH_FOLDER),
            half=data.half,
            fingerprint=graph.fingerprint,
            encoder=recipe.encoder,
            encoder_revision=recipe.encoder_revision,
            parser=recipe.parser,
            seed=recipe.seed,
            recipe=recipe.numeric_settings(),
            relations=() if data.benchmark else graph.relations,
            question_words=texts["question_words"],
            variants=dict.fromkeys(recipe.variants, untuned),
            sha256={name: write_weights(self.draft, name, tensors) for name, tensors in weights.items()},
            examples=tuple(map(Example, recipe.examples)),
            shape=recipe.network,
            only_hops=data.only_hops,
            taught_words=texts["taught_words"],
        )

    def _write_data(self, manifest: Manifest, held_out: dict[str, list[Question]]) -> list[Path]:
        """Write the draft's questions and graph, and return the files. A benchmark's workspace may hold neither."""
        if self._recipe.data.benchmark:
            return []
        for split, questions in held_out.items():
            write_split(self.draft, split, questions)
        if manifest.graph == GRAPH_FOLDER:
            (self.draft / GRAPH_FOLDER).mkdir(exist_ok=True)
            write_graph(self._data.whole, self.draft / GRAPH_FOLDER)
        return [*self.draft.glob("*.jsonl.gz"), *self.draft.glob(f"{GRAPH_FOLDER}/[!.]*")]

    def _dev_questions(self, workspace: Workspace, generated: list[Question]) -> list[Question]:
        """A benchmark has no unanswerable questions and may have few wordings, so some generated ones join its own.

        On a half graph their answers are incomplete, which leaves only the unanswerable ones.
        """
        recipe = self._recipe
        if not recipe.data.benchmark:
            return generated
        given = spread(workspace.questions("dev"), recipe.questions.dev_questions)
        return given + spread([q for q in generated if not (recipe.data.half and q.answers)], len(given) // 3 + 1)
