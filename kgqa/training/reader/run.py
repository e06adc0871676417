"""Training the reader from a recipe: gather the questions, prepare and fit each phase, and store the weights."""

import logging
import tomllib
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor

from kgqa.model.reader.inputs import ReaderInput, Steps
from kgqa.model.reader.network import ReaderNetwork
from kgqa.output_files import replacing
from kgqa.text.encoder import Pretrained
from kgqa.text.label_matching import LabelMatcher
from kgqa.text.parser import Parser
from kgqa.training.reader.fitting import fit_phase
from kgqa.training.reader.losses import Prepared
from kgqa.training.reader.preparation import Preparer
from kgqa.training.reader.recipe import Phase, ReaderRecipe
from kgqa.training.reader.sources import domains_of
from kgqa.workspace.reader_weights import ReaderManifest, write_reader_manifest, write_reader_weights

log = logging.getLogger(__name__)
UNCALIBRATED = {"forward": 0.5, "backward": 0.5}


def read_reader_recipe(path: Path) -> ReaderRecipe:
    return ReaderRecipe.model_validate(tomllib.loads(path.read_text(encoding="utf-8")))


def train_reader(recipe: ReaderRecipe, corpus: Path, work: Path, out: Path, only_prepare: bool = False) -> None:
    """Stages are kept in `work`, so the same call goes on after an interruption. `out` is written each phase."""
    work.mkdir(parents=True, exist_ok=True)
    encoder = Pretrained(recipe.encoder, recipe.encoder_revision)
    pretrained = encoder.model.state_dict()
    torch.manual_seed(recipe.seed)
    network, preparer = ReaderNetwork(pretrained), Preparer(LabelMatcher(encoder), Parser(), encoder.vocabulary)
    for number, phase in enumerate(recipe.phases):
        if not (path := work / f"{phase.name}.safetensors").exists():
            _store(_prepare(preparer, phase, corpus, recipe.seed + number), path)
        if only_prepare:
            continue
        fit_phase(network, _load(path), recipe, phase, work / "state.safetensors")
        out.mkdir(parents=True, exist_ok=True)
        checksums = write_reader_weights(out, network.state_dict(), pretrained)
        manifest = ReaderManifest(recipe.encoder, recipe.encoder_revision, recipe.model_dump(), checksums, UNCALIBRATED)
        write_reader_manifest(out, manifest)


def _prepare(preparer: Preparer, phase: Phase, corpus: Path, seed: int) -> list[Prepared]:
    examples: list[Prepared] = []
    for source, copies, domains in domains_of(phase, corpus, seed):
        outcomes = Counter[str]()
        examples += preparer.prepare(domains, copies, seed, outcomes)
        log.info("%s, %s: %s", phase.name, source, dict(outcomes))
    return examples


def _tensors(example: Prepared) -> list[Tensor]:
    return [tensor for part in example for tensor in (part if isinstance(part, tuple) else (part,))]


def _store(examples: Sequence[Prepared], path: Path) -> None:
    """Each of an example's tensors is joined, flat, to those of the other examples, and their shapes are kept."""
    stored = {}
    for number, column in enumerate(zip(*map(_tensors, examples), strict=True)):
        stored[f"{number}"] = torch.cat([tensor.flatten() for tensor in column])
        stored[f"{number} shapes"] = torch.tensor([tensor.shape for tensor in column])
    with replacing(path) as temporary:
        save_file(stored, temporary)


def _load(path: Path) -> list[Prepared]:
    stored = load_file(path)

    def column(number: int) -> Iterable[Tensor]:
        shapes = stored[f"{number} shapes"]
        return map(Tensor.view, stored[f"{number}"].split(shapes.prod(1).tolist()), shapes.tolist())

    given = len(ReaderInput._fields)
    return [
        Prepared(
            ReaderInput(*row[:given]),
            Steps(*row[given : given + 3]),
            row[given + 3],
            Steps(*row[given + 4 : given + 7]),
            *row[given + 7 :],
        )
        for row in zip(*map(column, range(len(stored) // 2)), strict=True)
    ]
