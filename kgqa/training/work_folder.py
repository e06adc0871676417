"""The folder in which a run keeps the tensors of each finished stage, so that an interrupted run resumes."""

import json
import logging
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from safetensors.torch import load, load_file, save_file
from torch import Tensor

from kgqa.output_files import checksum
from kgqa.training import distributed
from kgqa.training.prepared import Prepared

PREPARED = "prepared"

log = logging.getLogger(__name__)


class WorkFolder:
    """Each stage is a safetensors file, with its checksum in a file beside it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def has(self, stage: str) -> bool:
        """Whether the stage is finished. A damaged file counts as missing, so that the stage is run again."""
        path, recorded = self._path(stage), self._path(stage, "sha256")
        if path.exists() and recorded.exists() and recorded.read_bytes() != checksum(path).encode():
            log.warning("%s is damaged, so it is made again", path)
            self.drop(stage)
        return path.exists()

    def save(self, stage: str, tensors: dict[str, Tensor]) -> None:
        partial, recorded = self._path(stage, "partial"), self._path(stage, "sha256")
        try:
            save_file({name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}, partial)
        except SafetensorError as error:  # the library's form of a full disk
            partial.unlink(missing_ok=True)
            raise OSError(None, str(error).rpartition(": ")[2].partition(" (")[0], str(self._path(stage))) from error
        recorded.unlink(missing_ok=True)
        partial.replace(self._path(stage))
        partial.write_bytes(checksum(self._path(stage)).encode())
        partial.replace(recorded)

    def load(self, stage: str, device: torch.device | str = "cpu") -> dict[str, Tensor]:
        return load_file(self._path(stage), device=str(device))

    def save_json(self, stage: str, value: Any) -> None:
        """Store plain data as a stage, so that it has a checksum like the others."""
        self.save(stage, {stage: torch.frombuffer(bytearray(json.dumps(value).encode()), dtype=torch.uint8)})

    def load_json(self, stage: str) -> Any:
        return json.loads(self.load(stage)[stage].numpy().tobytes())

    def share(self, stage: str, source: int = 0) -> None:
        """Copy a stage from the process of rank `source` to all the others."""
        if distributed.size() > 1:
            is_source = distributed.rank() == source
            content = distributed.broadcast(self._path(stage).read_bytes() if is_source else b"", source)
            if not is_source:
                self.save(stage, load(content))

    def distribute(self, jobs: Sequence[tuple[str, ...]], run_job: Callable[[tuple[str, ...]], None]) -> None:
        """Run the jobs in rounds of one for each process. A job saves the stages that it names, and all get them."""
        for start in range(0, len(jobs), distributed.size()):
            current = jobs[start : start + distributed.size()]
            if distributed.rank() < len(current):
                run_job(current[distributed.rank()])
            for rank, stages in enumerate(current):
                for stage in stages:
                    self.share(stage, rank)

    def drop(self, stage: str) -> None:
        self._path(stage).unlink(missing_ok=True)
        self._path(stage, "sha256").unlink(missing_ok=True)

    def prepared(self, device: torch.device) -> Prepared:
        return Prepared(**self.load(PREPARED, device))

    def _path(self, stage: str, suffix: str = "safetensors") -> Path:
        return self.folder / f"{stage}.{suffix}"
