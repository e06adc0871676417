"""A checkpoint: `workspace.json` beside safetensors files. Nothing in it is ever run."""

import hashlib
import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import Field, TypeAdapter
from safetensors.torch import load, save_file
from torch import Tensor, nn

from kgqa.errors import KgqaError
from kgqa.model.shape import Shape
from kgqa.model.variants import VARIANTS
from kgqa.workspace.locations import MANIFEST

FORMAT_VERSION = 3
GRAPH_FOLDER = "graph"
TABLES = "tables"  # the weights that all variants share: entities, relations, and one of these two:
LEARNED_TRIPLES = "learned"  # [edges, 4] triples
TEXT_CHAINS = "text_chains"  # [texts, 1 + hops]: a masked text's digest, and the chain that it asks for
ADAPTER = "adapter"  # a multiple-choice workspace has this too, and its TABLES turn a name into an entity's vector
_SCALE = ".scale"
_LARGE = 2_500_000  # numbers; a larger table is stored in one byte each

Module = TypeVar("Module", bound=nn.Module)
Share = Annotated[float, Field(ge=0, le=1)]
Calibration = tuple[()] | tuple[float, float, float, float, float, float, float]
Weight = Annotated[float, Field(ge=0, le=100)]


@dataclass(frozen=True)
class Settings:
    """A variant's defaults at inference, chosen on dev."""

    alpha: Share = 0.5
    top_k: Annotated[int, Field(ge=1)] = 100
    learned: bool = False
    predicted: bool = False
    embedding_weight: Share = 0.1  # the most that the embedding score adds where paths are missing
    graph_answer_share: Share = 0.5  # an answer has at least this share of the best score: with the graph stage,
    embedding_answer_share: Share = 0.5  # and without it
    min_confidence: Share = 0.5
    tie_weight: Share = 0.0  # above 0, equal scores go by the log of the graph score plus this much of Eq. 11
    absent_step: Annotated[float, Field(gt=0, le=1)] = 1.0  # multiplies the fit of a first step that the topic lacks
    calibration: Calibration = ()  # the weights that turn a ranking into a confidence: with the graph stage,
    embedding_calibration: Calibration = ()  # and without it
    text_weight: Weight = 0.0  # multiple choice adds up the text score, Eq. 11 and the graph score,
    rescored_weight: Weight = 0.0  # with these weights
    path_weight: Weight = 0.0


@dataclass(frozen=True)
class Choosing:
    """How a multiple-choice workspace reads."""

    rank: Annotated[int, Field(ge=1, le=256)]  # of the adapter
    word_layer: Annotated[int, Field(ge=1)]
    dimensions: Annotated[int, Field(ge=1, le=4096)]
    facts: Annotated[int, Field(ge=0)]  # from the open book, for each question
    retriever: str
    retriever_revision: str
    shuffled: bool


@dataclass(frozen=True)
class Example:
    question: str
    note: str = ""  # what to try with it
    graph: bool = True  # whether it is shown with the graph stage on
    choices: tuple[str, ...] = ()


@dataclass(frozen=True)
class Manifest:
    name: str
    description: str
    graph: str  # a built-in graph's name, a benchmark's, or GRAPH_FOLDER
    half: bool
    fingerprint: str
    encoder: str
    encoder_revision: str
    parser: str
    seed: int
    recipe: dict[str, Any]
    relations: tuple[str, ...]
    question_words: str  # separated by spaces, most frequent first
    variants: dict[str, Settings]
    sha256: dict[str, str]  # of each weights file
    examples: tuple[Example, ...] = ()
    shape: Shape = field(default_factory=Shape)
    only_hops: int = 0
    choosing: Choosing | None = None
    format_version: int = field(default=FORMAT_VERSION)


def read_manifest(folder: Path) -> Manifest:
    try:
        stored = json.loads((folder / MANIFEST).read_bytes())
        version = stored["format_version"]
        if version > FORMAT_VERSION:
            raise KgqaError(f"{folder} has format {version}, and this kgqa reads up to {FORMAT_VERSION}. Upgrade kgqa.")
        manifest = TypeAdapter(Manifest).validate_python(stored)
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise damaged(folder / MANIFEST, " ".join(str(error).split()[:30])) from error
    if "full" not in manifest.variants or not manifest.variants.keys() <= VARIANTS.keys():
        raise damaged(folder / MANIFEST, "its variants are not those that kgqa trains")
    return manifest


def write_manifest(folder: Path, manifest: Manifest) -> None:
    (folder / MANIFEST).write_text(
        json.dumps(asdict(manifest) | {"format_version": FORMAT_VERSION}, indent=1, ensure_ascii=False) + "\n",
        encoding="utf-8",
    )


def read_weights(folder: Path, manifest: Manifest, name: str) -> dict[str, Tensor]:
    path = folder / f"{name}.safetensors"
    try:
        content = path.read_bytes()
    except OSError as error:
        raise damaged(path, str(error.strerror)) from error
    if hashlib.sha256(content).hexdigest() != manifest.sha256.get(name):
        raise damaged(path, f"its checksum is not the one in {MANIFEST}")
    tensors = {key: tensor.float() if tensor.is_floating_point() else tensor for key, tensor in load(content).items()}
    for key in [key for key in tensors if key + _SCALE in tensors]:
        tensors[key] = tensors[key] * tensors.pop(key + _SCALE)
    return tensors


def load_weights(module: Module, folder: Path, manifest: Manifest, name: str) -> Module:
    """`module` with the stored weights, ready to answer."""
    try:
        module.load_state_dict(read_weights(folder, manifest, name))
    except RuntimeError as error:
        raise damaged(folder / f"{name}.safetensors", "its weights do not fit this model") from error
    return module.eval().requires_grad_(False)


def write_weights(folder: Path, name: str, tensors: dict[str, Tensor]) -> str:
    """Store at half precision, or a large table as int8 with a scale for each row. Return the checksum."""
    path, tensors = folder / f"{name}.safetensors", dict(tensors)
    for key in [key for key, tensor in tensors.items() if tensor.is_floating_point() and tensor.numel() > _LARGE]:
        tensors[key + _SCALE] = scale = tensors[key].abs().amax(1, keepdim=True).clamp(min=0.01) / 127
        tensors[key] = (tensors[key] / scale).round().char()
    save_file({key: (t.half() if t.is_floating_point() else t).contiguous() for key, t in tensors.items()}, path)
    path.chmod(0o644)
    return hashlib.sha256(path.read_bytes()).hexdigest()


def damaged(path: Path, cause: str) -> KgqaError:
    return KgqaError(
        f"The checkpoint file {path} is damaged or missing ({cause}). Restore it by reinstalling kgqa or from "
        "your copy, or make it again with `kgqa train`."
    )
