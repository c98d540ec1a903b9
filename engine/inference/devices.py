"""Choosing the device (CPU or CUDA GPU) and the precision for a network, and handling out-of-memory errors."""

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
"""The numbers of two ``mallopt`` parameters in glibc's ``malloc.h``."""


@dataclass(frozen=True)
class Device:
    """Where a network runs (``name`` is cpu or cuda), and its ``precision`` (fp32 or bf16)."""

    name: str
    precision: str

    @classmethod
    def choose(cls, options: NetworkOptions, progress: Progress | None = None) -> Device:
        """Resolve the ``device`` and ``precision`` options, either of which may be ``auto``.

        If a GPU is present but cannot compute, ``auto`` warns and uses the CPU. If ``cuda`` was asked for and cannot be
        used, ``MapTriageError`` is raised.
        """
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
        """The torch data type of the precision."""
        return torch.bfloat16 if self.precision == "bf16" else torch.float32

    @property
    def strip_values(self) -> int:
        """How many floats to process at once: half of a typical core's cache per thread, or enough to fill a GPU."""
        return 2**25 if self.name == "cuda" else 2**17 * torch.get_num_threads()

    def autocast(self) -> torch.autocast:
        """Return torch's autocast context, which is enabled only for bf16."""
        return torch.autocast(self.name, torch.bfloat16, enabled=self.precision == "bf16")


def cuda_error() -> str | None:
    """Try a small convolution on the GPU, and return the error message, or None if it works.

    torch reports a GPU as available even if it is too old for torch's kernels or its memory is full.
    """
    try:
        ones = torch.ones(1, 1, 4, 4, device="cuda")
        torch.nn.functional.conv2d(ones, ones).item()
    except (RuntimeError, AssertionError) as error:
        return str(error).strip().partition("\n")[0] or type(error).__name__
    return None


def native_bf16(cuda: bool) -> bool:
    """Return whether the GPU, or else the CPU, has bf16 instructions. Emulated bf16 is slower than fp32."""
    if cuda:
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def keep_freed_memory() -> None:
    """Make glibc keep large freed blocks for reuse.

    By default it returns each block to the system, so every layer pays for page faults again.
    """
    if platform.libc_ver()[0] == "glibc":
        for setting, size in ((_MMAP_THRESHOLD, 2**28), (_TRIM_THRESHOLD, 2**30)):
            ctypes.CDLL(None).mallopt(setting, size)


def is_out_of_memory(error: Exception) -> bool:
    """Return whether ``error`` means that the host or the GPU ran out of memory.

    The message is checked too, as the CPU allocator, the driver, cuBLAS and cuDNN raise a plain ``RuntimeError``.
    """
    in_message = re.search(r"can't allocate memory|out of memory|ALLOC(ATION)?_FAILED", str(error))
    return isinstance(error, (MemoryError, torch.OutOfMemoryError)) or bool(in_message)


@contextmanager
def memory_guard() -> Iterator[None]:
    """Turn an out-of-memory error inside the block into a ``MapTriageError``."""
    try:
        yield
    except (MemoryError, RuntimeError) as error:
        if is_out_of_memory(error):
            raise MapTriageError("out_of_memory") from error
        raise
