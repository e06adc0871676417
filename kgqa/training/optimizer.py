"""The optimiser that every small network is fitted with."""

from collections.abc import Callable, Iterable

import torch
from torch import Tensor, nn


def make_optimizer(parameters: Iterable[Tensor], learning_rate: float, steps: int) -> Callable[[Tensor], None]:
    """Return a function that takes one step of AdamW on a loss, with a short warm-up and a linear decay."""
    weights = list(parameters)
    optimizer = torch.optim.AdamW(weights, learning_rate, betas=(0.9, 0.98), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda i: min((i + 1) / 50, 1 - i / max(steps, 1)))

    def take_step(loss: Tensor) -> None:
        optimizer.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(weights, 1.0, foreach=True)
        optimizer.step()
        schedule.step()

    return take_step
