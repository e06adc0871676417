"""A checkpoint: `workspace.json` beside safetensors files. Nothing in it is ever run."""

import hashlib
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import ConfigDict, Field, TypeAdapter, ValidationError
from safetensors.torch import load, save
from torch import Tensor, nn

from kgqa.model.shape import Shape
from kgqa.model.variants import VARIANTS
from kgqa.workspace.locations import MANIFEST
from kgqa.workspace.stored_files import FORMAT_VERSION, damaged, file_checksums, read_manifest_json, write_manifest_json

TABLES = "tables"  # the file of the weights that all variants share: entities, relations, and one of the next two
LEARNED_TRIPLES = "learned"  # [edges, 4]: the triples that training answers imply
TEXT_CHAINS = "text_chains"  # [texts, 1 + hops]: a masked text's digest, and the chain that it asks for
ADAPTER = "adapter"  # the file of a multiple-choice workspace's encoder adapter
_SCALE = ".scale"
_LARGE = 2_500_000  # a table with more numbers than this is stored with one byte for each

Module = TypeVar("Module", bound=nn.Module)
Share = Annotated[float, Field(ge=0, le=1)]
Calibration = tuple[()] | tuple[float, float, float, float, float, float, float]
EdgeWeights = Annotated[tuple[float, ...], Field(min_length=7, max_length=7)] | tuple[()]
Weight = Annotated[float, Field(ge=0, le=100)]


@dataclass(frozen=True)
class Settings:
    """A variant's defaults at inference, chosen on dev."""

    alpha: Share = 0.5
    top_k: Annotated[int, Field(ge=1)] = 100
    learned: bool = False
    predicted: bool = False
    embedding_weight: Share = 0.1  # the most that the embedding score adds where paths are missing
    graph_answer_share: Share = 0.5  # an answer has at least this share of the best score
    embedding_answer_share: Share = 0.5  # the same, when the graph stage is off
    min_confidence: Share = 0.5
    tie_weight: Share = 0.0  # above 0, equal scores go by the log of the graph score plus this much of Eq. 11
    absent_step: Annotated[float, Field(gt=0, le=1)] = 1.0  # multiplies the fit of a first step that the topic lacks
    calibration: Calibration = ()  # the weights that turn a ranking into a confidence
    embedding_calibration: Calibration = ()  # the same, when the graph stage is off
    text_weight: Weight = 0.0  # in multiple choice, the weight of the text score
    rescored_weight: Weight = 0.0  # in multiple choice, the weight of Eq. 11
    path_weight: Weight = 0.0  # in multiple choice, the weight of the graph score


@dataclass(frozen=True)
class Choosing:
    """The settings of a multiple-choice workspace's encoder and open book."""

    rank: Annotated[int, Field(ge=1, le=256)]  # of the adapter
    word_layer: Annotated[int, Field(ge=1)]
    dimensions: Annotated[int, Field(ge=1, le=4096)]
    facts: Annotated[int, Field(ge=0)]  # from the open book, for each question
    retriever: str
    retriever_revision: str
    shuffled: bool


@dataclass(frozen=True)
class Example:
    """A question that the page offers."""

    question: str
    note: str = ""  # what to try with it
    graph: bool = True  # whether it is shown with the graph stage on
    choices: tuple[str, ...] = ()


@dataclass(frozen=True)
class Manifest:
    """What `workspace.json` says of a workspace. `stored_files` keeps the checksums of all but the weights."""

    __pydantic_config__ = ConfigDict(extra="forbid")  # in a format without a checksum, an unknown key shows damage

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
    taught_words: dict[str, str] | None = None  # by chain, the words of the user's phrases and questions; from format 4
    edge_weights: EdgeWeights = ()  # the weights that turn a guess into a confidence, if dev could fit them
    format_version: int = field(default=FORMAT_VERSION)


_MANIFESTS = TypeAdapter(Manifest)


def read_manifest(folder: Path) -> Manifest:
    """Read the manifest of any format. What an older one lacks gets the default that reproduces its behaviour."""
    stored = read_manifest_json(folder)
    stored.pop("files", None)
    try:
        manifest = _MANIFESTS.validate_python(stored)
    except ValidationError as error:
        first = error.errors()[0]
        raise damaged(folder / MANIFEST, f"{'.'.join(map(str, first['loc']))}: {first['msg']}") from error
    is_trained = manifest.variants or manifest.sha256  # a workspace may also be a graph alone
    if is_trained and not {"full"} <= manifest.variants.keys() <= VARIANTS.keys():
        raise damaged(folder / MANIFEST, "its variants are not those that kgqa trains")
    return manifest


def write_manifest(folder: Path, manifest: Manifest) -> None:
    """Write the manifest in the current format, keeping the checksums that the folder's earlier one recorded."""
    files = file_checksums(folder) if (folder / MANIFEST).exists() else {}
    write_manifest_json(folder, asdict(manifest) | {"format_version": FORMAT_VERSION, "files": files})


def read_weights(folder: Path, manifest: Manifest, name: str) -> dict[str, Tensor]:
    """Read one weights file at full precision, after checking it against the manifest."""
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
    """Load the stored weights into `module`, and return it ready for inference."""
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
    content = save({key: (t.half() if t.is_floating_point() else t).contiguous() for key, t in tensors.items()})
    path.write_bytes(content)
    return hashlib.sha256(content).hexdigest()
