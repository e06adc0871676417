"""The processes that `torchrun` or Accelerate started. Without them, each function here acts for a team of one.

They need no common disk: what one has saved reaches the others through the process group.
"""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any, TypeVar

import torch
from torch import Tensor, distributed

Value = TypeVar("Value")
_PATIENCE = timedelta(days=1)  # the others wait while the leader prepares


@contextmanager
def joined() -> Iterator[None]:
    if int(os.environ.get("WORLD_SIZE", 1)) == 1:
        yield
        return
    if cuda := torch.cuda.is_available():
        torch.cuda.set_device(int(os.environ.get("LOCAL_RANK", 0)))
    distributed.init_process_group("cpu:gloo,cuda:nccl" if cuda else "gloo", timeout=_PATIENCE)
    try:
        yield
    finally:
        distributed.destroy_process_group()


def size() -> int:
    return distributed.get_world_size() if distributed.is_initialized() else 1


def rank() -> int:
    return distributed.get_rank() if distributed.is_initialized() else 0


def leads() -> bool:
    return rank() == 0


def told(value: Value, by: int = 0) -> Value:
    """The value that one process has."""
    box: list[Any] = [value]
    if size() > 1:
        distributed.broadcast_object_list(box, by)
    return box[0]


def add_up(tensors: Iterable[Tensor]) -> None:
    """Each becomes its sum over the team."""
    if size() > 1:
        own = list(tensors)
        distributed.all_reduce(flat := torch.cat([tensor.flatten() for tensor in own]))
        for tensor, total in zip(own, flat.split([tensor.numel() for tensor in own]), strict=True):
            tensor.copy_(total.view_as(tensor))
