"""Where and at what precision a model runs. Answering uses the CPU, and float32 except in an adapted encoder."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch

ALL_THREADS = torch.get_num_threads()


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def use_threads(count: int = ALL_THREADS) -> None:
    """Set how many threads PyTorch uses for what the calling thread computes from now on."""
    if torch.get_num_threads() != count:
        torch.set_num_threads(count)


@contextmanager
def half_the_threads() -> Iterator[None]:
    """Use half of the threads. A small network hardly slows, and no longer stalls when another program takes a core."""
    before = torch.get_num_threads()
    use_threads(max(ALL_THREADS // 2, 1))
    try:
        yield
    finally:
        use_threads(before)


def has_bfloat16(device: torch.device) -> bool:
    """Say whether the hardware has bfloat16 products. Emulated ones are slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return any(torch.cpu.get_capabilities().get(flag) for flag in ("avx512_bf16", "amx_bf16"))


def mixed_precision(device: torch.device) -> torch.autocast:
    return torch.autocast(device.type, torch.bfloat16, enabled=has_bfloat16(device))
