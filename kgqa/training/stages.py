"""What every training run does about its folders: it replaces nothing unasked, and publishes only a whole workspace."""

import shutil
from abc import ABC, abstractmethod
from dataclasses import asdict
from pathlib import Path
from typing import Any

from kgqa.answer.base import Answerer
from kgqa.errors import KgqaError
from kgqa.paths import MANIFEST
from kgqa.training.work import Work


class Stages(ABC):
    """Call `prepare`, `fit`, `assemble` and `publish` in order. A stage that an earlier run finished is skipped."""

    def __init__(self, out: Path, force: bool) -> None:
        if out.exists() and (out.is_file() or any(out.iterdir())):
            if not (out / MANIFEST).exists():
                raise KgqaError(f"{out} exists and is not a workspace. Give --out another folder.")
            if not force:
                raise KgqaError(f"{out} already holds a workspace. Pass --force to replace it, or give --out.")
        self._out = out.resolve()
        self.work = Work(self._out.with_name(self._out.name + ".work"))

    @abstractmethod
    def prepare(self) -> None:
        """All that needs the encoder or the parser."""

    @abstractmethod
    def fit(self) -> None: ...

    @abstractmethod
    def assemble(self) -> Answerer:
        """Write the draft workspace, with its settings chosen on dev."""

    def publish(self) -> None:
        if self._out.exists():
            self._out.rename(self.work.folder / "replaced")
        self.work.draft.rename(self._out)
        shutil.rmtree(self.work.folder)


def numeric_settings(recipe: Any) -> dict[str, float]:
    """What a manifest records of a recipe: no path of the machine that trained it."""
    return {key: value for key, value in asdict(recipe).items() if isinstance(value, int | float)}
