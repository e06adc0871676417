"""The folder in which a run keeps each finished stage, so that an interrupted run resumes."""

import json
import shutil
from dataclasses import asdict
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor

from kgqa.errors import KgqaError
from kgqa.training.prepared import Prepared

PREPARED = "prepared"


class Work:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.draft = folder / "workspace"  # moved to its place only when it is whole

    def begin(self, recipe: Any, inputs: str) -> None:
        """Keep the stages of an earlier run only if it had the same recipe and the same `inputs`."""
        stamp, key = self.folder / "recipe.json", json.dumps([asdict(recipe), inputs])
        if self.folder.exists() and not stamp.exists() and any(self.folder.iterdir()):
            raise KgqaError(f"Training keeps its progress in {self.folder}, which holds other files. Move it away.")
        if stamp.exists() and stamp.read_text(encoding="utf-8") != key:
            shutil.rmtree(self.folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        stamp.write_text(key, encoding="utf-8")
        self.draft.mkdir(exist_ok=True)

    def has(self, stage: str) -> bool:
        return self._path(stage).exists()

    def save(self, stage: str, tensors: dict[str, Tensor]) -> None:
        partial = self._path(stage).with_suffix(".partial")
        save_file({name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}, partial)
        partial.replace(self._path(stage))

    def load(self, stage: str, device: torch.device | str = "cpu") -> dict[str, Tensor]:
        return load_file(self._path(stage), device=str(device))

    def drop(self, stage: str) -> None:
        self._path(stage).unlink(missing_ok=True)

    def prepared(self, device: torch.device) -> Prepared:
        return Prepared(**self.load(PREPARED, device))

    def _path(self, stage: str) -> Path:
        return self.folder / f"{stage}.safetensors"
