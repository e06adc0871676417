"""The reader's checkpoint: `reader.json` beside safetensors files.

Each matrix is stored in one byte a number, with a scale for each row. Of MiniLM's layers only the change from the
pretrained weights is stored, which is small enough to lose nothing to rounding.
"""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from pydantic import TypeAdapter
from safetensors.torch import load, save
from torch import Tensor

from kgqa.model.reader.encoder import pretrained_layers
from kgqa.model.reader.network import ReaderNetwork
from kgqa.output_files import replacing
from kgqa.paths import CHECKPOINTS
from kgqa.workspace.stored_files import damaged

SHIPPED = CHECKPOINTS / "reader"
MANIFEST = "reader.json"
_LOWER, _UPPER = "reader-lower.safetensors", "reader-upper.safetensors"
_SCALE = ".scale"
_LARGE = 20_000  # numbers
_FIRST_FILE = tuple(f"encoder.layers.{depth}." for depth in range(4))  # so that neither file passes 10 MB


@dataclass(frozen=True)
class ReaderManifest:
    encoder: str
    encoder_revision: str
    recipe: dict[str, Any]
    sha256: dict[str, str]  # of each weights file
    calibration: dict[str, float]  # the weight of each feature in the confidence, chosen on dev
    known_words: tuple[str, ...] = ()  # of the user's questions, in a reader that was fitted to them
    format_version: Literal[1] = 1


_ADAPTER = TypeAdapter(ReaderManifest)


def read_reader_manifest(folder: Path) -> ReaderManifest:
    try:
        return _ADAPTER.validate_json((folder / MANIFEST).read_bytes())
    except (OSError, ValueError) as error:
        raise damaged(folder / MANIFEST, " ".join(str(error).split()[:30])) from error


def write_reader_manifest(folder: Path, manifest: ReaderManifest) -> None:
    with replacing(folder / MANIFEST) as path:
        path.write_bytes(_ADAPTER.dump_json(manifest, indent=1) + b"\n")


def read_reader_network(folder: Path, manifest: ReaderManifest, pretrained: Mapping[str, Tensor]) -> ReaderNetwork:
    stored: dict[str, Tensor] = {}
    for name, checksum in manifest.sha256.items():
        path = folder / Path(name).name
        if not path.is_file() or hashlib.sha256(content := path.read_bytes()).hexdigest() != checksum:
            raise damaged(path, f"its checksum is not the one in {MANIFEST}")
        stored |= load(content)
    network, base = ReaderNetwork(pretrained), _base(pretrained)
    network.load_state_dict(
        {name: stored[name].float() * stored.get(name + _SCALE, 1) + base.get(name, 0) for name in network.state_dict()}
    )
    return network.eval().requires_grad_(False)


def write_reader_weights(
    folder: Path, weights: Mapping[str, Tensor], pretrained: Mapping[str, Tensor]
) -> dict[str, str]:
    """Write the weights, and return each file's checksum."""
    files: dict[str, dict[str, Tensor]] = {_LOWER: {}, _UPPER: {}}
    base = _base(pretrained)
    for name, tensor in weights.items():
        change, file = tensor.cpu() - base.get(name, 0), files[_LOWER if name.startswith(_FIRST_FILE) else _UPPER]
        if change.numel() > _LARGE:
            file[name + _SCALE] = (
                change.abs().flatten(1).amax(1).clamp(min=1e-8).view(-1, *[1] * (change.dim() - 1)) / 127
            )
            change = (change / file[name + _SCALE]).round().char()
        file[name] = change.contiguous()
    contents = {name: save(tensors) for name, tensors in files.items()}
    for name, content in contents.items():
        with replacing(folder / name) as path:
            path.write_bytes(content)
    return {name: hashlib.sha256(content).hexdigest() for name, content in contents.items()}


def _base(pretrained: Mapping[str, Tensor]) -> dict[str, Tensor]:
    return {f"encoder.{name}": tensor for name, tensor in pretrained_layers(pretrained).items()}
