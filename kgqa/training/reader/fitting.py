"""Fitting the reader on prepared tensors. It needs only PyTorch, and a run that was stopped goes on where it was."""

import logging
import random
import time
from collections.abc import Sequence
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from kgqa.model.precision import best_device, mixed_precision
from kgqa.model.reader.network import ReaderNetwork
from kgqa.output_files import replacing
from kgqa.progress import track
from kgqa.training.reader.losses import Prepared, reader_losses
from kgqa.training.reader.recipe import Phase, ReaderRecipe

log = logging.getLogger(__name__)
_SAVE_EVERY = 200  # steps
_POOL = 40  # batches, whose questions are sorted by length so that little is padded


def fit_phase(
    network: ReaderNetwork, examples: Sequence[Prepared], recipe: ReaderRecipe, phase: Phase, state: Path | None
) -> None:
    """Pass once over the examples. `state` holds the weights and the optimiser, from this phase or the one before."""
    device, batches = best_device(), _batches(examples, recipe.batch_size, random.Random(f"{recipe.seed} {phase.name}"))
    network.to(device).train().encoder.requires_grad_(phase.encoder)
    optimizer = _optimizer(network, recipe)
    rates, recent, started = [group["lr"] for group in optimizer.param_groups], torch.zeros(2), time.monotonic()
    number = recipe.phases.index(phase)
    first = _restore(network, optimizer, state, number, len(batches)) if state else 0
    for step in track(range(first, len(batches)), "Fitting the reader"):
        torch.manual_seed(hash((recipe.seed, number, step)))
        share = phase.rates[0] + (phase.rates[1] - phase.rates[0]) * step / len(batches)
        for group, rate in zip(optimizer.param_groups, rates, strict=True):
            group["lr"] = rate * share * (min(1.0, (step + 1) / recipe.warm_up) if number == 0 else 1)
        with mixed_precision(device):
            losses = reader_losses(network, Prepared.stack([examples[i] for i in batches[step]]).to(device))
        optimizer.zero_grad()
        losses.sum().backward()
        nn.utils.clip_grad_norm_(network.parameters(), recipe.max_gradient, foreach=True)
        optimizer.step()
        recent += (losses.detach().cpu() - recent) / min(step - first + 1, 50)
        if state and ((step + 1) % _SAVE_EVERY == 0 or step + 1 == len(batches)):
            _save(network, optimizer, state, number, step + 1)
            speed = (step + 1 - first) * recipe.batch_size / (time.monotonic() - started)
            log.info(
                "%s %d/%d: writing %.2f, checking %.2f, %.0f questions a second",
                phase.name,
                step + 1,
                len(batches),
                *recent,
                speed,
            )


def _batches(examples: Sequence[Prepared], size: int, rng: random.Random) -> list[list[int]]:
    order, batches = rng.sample(range(len(examples)), len(examples)), []
    for start in range(0, len(order), _POOL * size):
        pool = sorted(order[start : start + _POOL * size], key=lambda place: len(examples[place].given.pieces))
        batches += [pool[first : first + size] for first in range(0, len(pool), size)]
    rng.shuffle(batches)
    return batches


def _optimizer(network: ReaderNetwork, recipe: ReaderRecipe) -> torch.optim.AdamW:
    """The pretrained layers learn slowly, and the few weights that stand for a relation between tokens quickly."""
    groups: dict[float, list[Tensor]] = {}
    for name, weights in network.named_parameters():
        is_pretrained, is_bias = (
            name.startswith(("encoder.layers", "encoder.norm")),
            name.endswith(("biases", "link_scores")),
        )
        rate = recipe.encoder_rate if is_pretrained else recipe.bias_rate if is_bias else recipe.decoder_rate
        groups.setdefault(
            recipe.decoder_rate / 2 if name.startswith("encoder.") and not (is_pretrained or is_bias) else rate, []
        ).append(weights)
    settings = [{"params": weights, "lr": rate} for rate, weights in groups.items()]
    return torch.optim.AdamW(settings, betas=(0.9, 0.98), weight_decay=0.01, fused=True)


def _save(network: ReaderNetwork, optimizer: torch.optim.AdamW, state: Path, phase: int, step: int) -> None:
    moments = {
        f"{index} {name}": value
        for index, kept in optimizer.state_dict()["state"].items()
        for name, value in kept.items()
    }
    with replacing(state) as path:
        save_file({**network.state_dict(), **moments, "at": torch.tensor([phase, step])}, path)


def _restore(network: ReaderNetwork, optimizer: torch.optim.AdamW, state: Path, phase: int, steps: int) -> int:
    """Load the state if there is one, and return the step of this phase from which to go on."""
    if not state.exists():
        return 0
    stored = load_file(state)
    network.load_state_dict({name: stored[name] for name in network.state_dict()})
    moments: dict[int, dict[str, Tensor]] = {}
    for key, value in stored.items():
        if " " in key:
            moments.setdefault(int(key.split()[0]), {})[key.split()[1]] = value
    optimizer.load_state_dict(optimizer.state_dict() | {"state": moments})
    saved_phase, step = stored["at"].tolist()
    return 0 if saved_phase < phase else step if saved_phase == phase else steps
