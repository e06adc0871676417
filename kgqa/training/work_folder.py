"""The folder in which a run keeps each finished stage, so that an interrupted run resumes."""

from collections.abc import Callable, Sequence
from pathlib import Path

import torch
from safetensors.torch import load, load_file, save_file
from torch import Tensor

from kgqa.training import distributed
from kgqa.training.prepared import Prepared

PREPARED = "prepared"


class Work:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.draft = folder / "workspace"  # moved to its place only when it is whole

    def has(self, stage: str) -> bool:
        return self._path(stage).exists()

    def save(self, stage: str, tensors: dict[str, Tensor]) -> None:
        partial = self._path(stage).with_suffix(".partial")
        save_file({name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}, partial)
        partial.replace(self._path(stage))

    def load(self, stage: str, device: torch.device | str = "cpu") -> dict[str, Tensor]:
        return load_file(self._path(stage), device=str(device))

    def share(self, stage: str, by: int = 0) -> None:
        """Give the whole team the stage that one process has."""
        if distributed.size() > 1:
            content = distributed.told(self._path(stage).read_bytes() if distributed.rank() == by else b"", by)
            if distributed.rank() != by:
                self.save(stage, load(content))

    def divide(self, jobs: Sequence[tuple[str, ...]], do: Callable[[tuple[str, ...]], None]) -> None:
        """Each job saves the stages that it names. The processes take one each, in rounds."""
        for start in range(0, len(jobs), distributed.size()):
            current = jobs[start : start + distributed.size()]
            if distributed.rank() < len(current):
                do(current[distributed.rank()])
            for by, stages in enumerate(current):
                for stage in stages:
                    self.share(stage, by)

    def drop(self, stage: str) -> None:
        self._path(stage).unlink(missing_ok=True)

    def prepared(self, device: torch.device) -> Prepared:
        return Prepared(**self.load(PREPARED, device))

    def _path(self, stage: str) -> Path:
        return self.folder / f"{stage}.safetensors"
