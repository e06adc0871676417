"""The one training runner. Every kind of workspace goes through its stages: prepare, fit, assemble, measure."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterable
from concurrent.futures import BrokenExecutor
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from kgqa.answer.answerer import Answerer
from kgqa.datasets.catalogue import NEEDS
from kgqa.errors import KgqaError
from kgqa.evaluation.results import record_results
from kgqa.progress import report
from kgqa.training import distributed
from kgqa.training.base_recipe import BaseRecipe
from kgqa.training.destination import DRAFT, Destination
from kgqa.training.work_folder import WorkFolder
from kgqa.workspace.checkpoint import Manifest, write_manifest
from kgqa.workspace.locations import MANIFEST
from kgqa.workspace.stored_files import record_files

Scores = dict[str, dict[str, Any]]
"""The figures of the variant `full`, by a description of the questions that they were measured on."""

_GENERATED_TEST = "generated test questions about held-out topics"


class TrainingRun(ABC):
    """A run into one folder. It skips each stage that an interrupted run with the same recipe and inputs finished."""

    def __init__(self, out: Path, force: bool, inputs: Iterable[Path] = ()) -> None:
        """Of several processes, only the first writes to `out`. The others work in temporary folders."""
        if not distributed.is_first():
            self._scratch = TemporaryDirectory(prefix="kgqa-")
            out = Path(self._scratch.name) / out.resolve().name
        self.destination = Destination(out, force, inputs)
        self.work = WorkFolder(self.destination.work)
        self.draft = self.destination.work / DRAFT

    def execute(self, until: str | None = None) -> Scores | None:
        """Run the stages and publish the workspace. `until` may be "prepare" or "fit", to stop after that stage.

        It returns None if it stops early, and in every process but the first.
        """
        resume = f"The finished stages are in {self.work.folder}, and the same command goes on from them."
        try:
            self.prepare()
            if until == "prepare":
                return None
            self.fit()
            if until == "fit" or not distributed.is_first():
                return None
            scores = self.measure(self.assemble())
            self.destination.publish()
            return scores
        except BrokenPipeError:
            raise
        except OSError as error:
            place = f" ({error.filename})" if error.filename else ""
            raise KgqaError(f"Training stopped: {error.strerror or error}{place}. {resume}") from error
        except BrokenExecutor as error:
            raise KgqaError(f"A training process was killed, perhaps for lack of memory. {resume}") from error
        finally:
            self.destination.close()
            report("")

    @abstractmethod
    def prepare(self) -> None:
        """Turn the questions into tensors. This is the only stage before `assemble` that needs encoder or parser."""

    @abstractmethod
    def fit(self) -> None:
        """Fit the weights of every variant."""

    @abstractmethod
    def assemble(self) -> Answerer:
        """Write the draft workspace, with its settings chosen on dev, and return it opened."""

    def measure(self, workspace: Answerer) -> Scores:
        """Measure every variant on the test questions, and store the figures in the draft."""
        source = workspace.manifest.graph
        asked = f"{source}'s test questions" if source in NEEDS else _GENERATED_TEST
        return {asked: record_results(workspace)["full"]}

    def _claim(self, recipe: BaseRecipe, inputs_digest: str) -> None:
        """Take the work folder. A subclass calls this once it has read and checked its inputs."""
        self.destination.claim(json.dumps([recipe.settings(), inputs_digest]))

    def _start_manifest(self, manifest: Manifest, files: Iterable[Path] = ()) -> None:
        """Write the draft's first manifest, with the checksums of `files`, in place of an interrupted run's."""
        (self.draft / MANIFEST).unlink(missing_ok=True)
        write_manifest(self.draft, manifest)
        record_files(self.draft, files)
