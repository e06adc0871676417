"""The stages of every training run."""

import json
from abc import ABC, abstractmethod
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from kgqa.answer.answerer import Answerer
from kgqa.training import distributed
from kgqa.training.destination import Destination
from kgqa.training.work_folder import Work


class Stages(ABC):
    """Call `prepare`, `fit`, `assemble` and `publish` in order. A stage that an earlier run finished is skipped."""

    def __init__(self, out: Path, force: bool) -> None:
        """Only a team's leader writes to `out`, and assembles."""
        if not distributed.leads():
            self._scratch = TemporaryDirectory(prefix="kgqa-")
            out = Path(self._scratch.name) / out.resolve().name
        self.destination = Destination(out, force)
        self.work = Work(self.destination.work)

    def _begin(self, recipe: Any, inputs: str) -> None:
        self.destination.claim(json.dumps([asdict(recipe), inputs]))
        self.work.draft.mkdir(exist_ok=True)

    @abstractmethod
    def prepare(self) -> None:
        """All that needs the encoder or the parser."""

    @abstractmethod
    def fit(self) -> None: ...

    @abstractmethod
    def assemble(self) -> Answerer:
        """Write the draft workspace, with its settings chosen on dev."""

    def publish(self) -> None:
        self.destination.publish(self.work.draft)


def numeric_settings(recipe: Any) -> dict[str, float]:
    """What a manifest records of a recipe: no path of the machine that trained it."""
    return {key: value for key, value in asdict(recipe).items() if isinstance(value, int | float)}
