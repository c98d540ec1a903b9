"""Choosing where, and in what precision, a network runs."""

from __future__ import annotations

import ctypes
import platform
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import torch

from ..errors import MapTriageError
from ..options import NetworkOptions
from ..progress import Progress

_TRIM_THRESHOLD, _MMAP_THRESHOLD = -1, -3


@dataclass(frozen=True)
class Device:
    """``name`` is cpu or cuda, and ``precision`` is fp32 or bf16."""

    name: str
    precision: str

    @classmethod
    def choose(cls, options: NetworkOptions, progress: Progress | None = None) -> Device:
        cuda = options.device != "cpu" and torch.cuda.is_available()
        if options.device == "cuda" and not cuda:
            raise MapTriageError("no_cuda")
        if cuda and (cause := cuda_error()):
            if options.device == "cuda":
                raise MapTriageError("cuda_fault", cause=cause)
            (progress or Progress.of(None)).warn(MapTriageError("cuda_fallback", cause=cause))
            cuda = False
        precision = options.precision
        if precision == "auto":
            precision = "bf16" if native_bf16(cuda) else "fp32"
        return cls("cuda" if cuda else "cpu", precision)

    @property
    def dtype(self) -> torch.dtype:
        return torch.bfloat16 if self.precision == "bf16" else torch.float32

    @property
    def strip_values(self) -> int:
        """How many floats are best worked on at once: half of a core's usual cache, or enough to fill a card."""
        return 2**25 if self.name == "cuda" else 2**17 * torch.get_num_threads()

    def autocast(self) -> torch.autocast:
        return torch.autocast(self.name, torch.bfloat16, enabled=self.precision == "bf16")


def cuda_error() -> str | None:
    """Why the card cannot compute. torch calls one available that is too old for its kernels, or full."""
    try:
        ones = torch.ones(1, 1, 4, 4, device="cuda")
        torch.nn.functional.conv2d(ones, ones).item()
    except (RuntimeError, AssertionError) as error:
        return str(error).strip().partition("\n")[0] or type(error).__name__
    return None


def native_bf16(cuda: bool) -> bool:
    """Emulated bf16 is slower than fp32."""
    if cuda:
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def keep_freed_memory() -> None:
    """Have glibc reuse large blocks. By default it gives each back, and every layer then faults its pages in anew."""
    if platform.libc_ver()[0] == "glibc":
        for setting, size in ((_MMAP_THRESHOLD, 2**28), (_TRIM_THRESHOLD, 2**30)):
            ctypes.CDLL(None).mallopt(setting, size)


def is_out_of_memory(error: Exception) -> bool:
    """The CPU's allocator, the driver, cuBLAS and cuDNN each raise a bare ``RuntimeError`` for it."""
    said = re.search(r"can't allocate memory|out of memory|ALLOC(ATION)?_FAILED", str(error))
    return isinstance(error, (MemoryError, torch.OutOfMemoryError)) or bool(said)


@contextmanager
def memory_guard() -> Iterator[None]:
    """Turn running out of memory into a message."""
    try:
        yield
    except (MemoryError, RuntimeError) as error:
        if is_out_of_memory(error):
            raise MapTriageError("out_of_memory") from error
        raise
