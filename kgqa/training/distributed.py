"""The processes that `torchrun` or Accelerate started. Without a launcher, there is a single process.

The processes need no common disk: what one has saved reaches the others through the process group.
"""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any, TypeVar

import torch
from torch import Tensor, distributed

Value = TypeVar("Value")
_TIMEOUT = timedelta(days=1)  # the other processes wait while the first prepares


@contextmanager
def process_group() -> Iterator[None]:
    """Join the launcher's other processes, if there are any, for the length of the block."""
    if int(os.environ.get("WORLD_SIZE", 1)) == 1:
        yield
        return
    if cuda := torch.cuda.is_available():
        torch.cuda.set_device(int(os.environ.get("LOCAL_RANK", 0)))
    distributed.init_process_group("cpu:gloo,cuda:nccl" if cuda else "gloo", timeout=_TIMEOUT)
    try:
        yield
    finally:
        distributed.destroy_process_group()


def size() -> int:
    return distributed.get_world_size() if distributed.is_initialized() else 1


def rank() -> int:
    return distributed.get_rank() if distributed.is_initialized() else 0


def is_first() -> bool:
    """Whether this is the process of rank 0, which alone writes the workspace."""
    return rank() == 0


def broadcast(value: Value, source: int = 0) -> Value:
    """Return, in every process, the value that the process of rank `source` passed."""
    box: list[Any] = [value]
    if size() > 1:
        distributed.broadcast_object_list(box, source)
    return box[0]


def sum_in_place(tensors: Iterable[Tensor]) -> None:
    """Replace each tensor's values by their sum over all processes."""
    if size() > 1:
        parts = list(tensors)
        distributed.all_reduce(flat := torch.cat([tensor.flatten() for tensor in parts]))
        for tensor, total in zip(parts, flat.split([tensor.numel() for tensor in parts]), strict=True):
            tensor.copy_(total.view_as(tensor))
