"""Choosing the device (CPU or CUDA GPU) and the precision for a network, and handling out-of-memory errors.

torch is imported only where it is used, because the starter model runs on a CPU without it.
"""

from __future__ import annotations

import ctypes
import os
import platform
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import MapTriageError
from ..options import NetworkOptions
from ..progress import Progress
from ..runtime.garbage_collector import collector_paused
from ..runtime.gpus import has_nvidia_driver

if TYPE_CHECKING:
    import torch

_TRIM_THRESHOLD, _MMAP_THRESHOLD = -1, -3
"""The numbers of two ``mallopt`` parameters in glibc's ``malloc.h``."""


@dataclass(frozen=True)
class Device:
    """Where a network runs (``name`` is cpu or cuda), and its ``precision`` (fp32, bf16 or int8)."""

    name: str
    precision: str

    @classmethod
    def choose(cls, options: NetworkOptions, progress: Progress | None = None) -> Device:
        """Resolve the ``device`` and ``precision`` options for a network that runs in torch.

        Either may be ``auto``. torch has no int8 here, so that causes a warning and counts as ``auto``.
        """
        return cls.for_torch(device_name(options, progress), options.precision, progress)

    @classmethod
    def for_torch(cls, name: str, precision: str, progress: Progress | None = None) -> Device:
        """Return the result of ``choose`` on the device ``name``."""
        chosen = precision if precision in ("fp32", "bf16") else "bf16" if native_bf16(name == "cuda") else "fp32"
        if precision == "int8":
            (progress or Progress.of(None)).warn(MapTriageError("int8_unused", precision=chosen))
        return cls(name, chosen)

    @property
    def dtype(self) -> torch.dtype:
        """The torch data type of the precision."""
        import torch

        return torch.bfloat16 if self.precision == "bf16" else torch.float32

    @property
    def strip_values(self) -> int:
        """How many floats to process at once: half of a typical core's cache per thread, or enough to fill a GPU."""
        return 2**25 if self.name == "cuda" else 2**17 * cpu_threads()

    def autocast(self) -> torch.autocast:
        """Return torch's autocast context, which is enabled only for bf16."""
        import torch

        return torch.autocast(self.name, torch.bfloat16, enabled=self.precision == "bf16")


def device_name(options: NetworkOptions, progress: Progress | None = None) -> str:
    """Resolve the ``device`` option to cpu or cuda. With int8, ``auto`` means the CPU.

    If a GPU is present but cannot compute, ``auto`` warns and uses the CPU. If ``cuda`` was asked for and cannot be
    used, ``MapTriageError`` is raised.
    """
    if options.device == "cpu" or options.precision == "int8":
        return "cpu"
    if options.device == "auto" and not (sys.modules.get("torch") or _may_have_gpu()):
        return "cpu"
    with collector_paused():
        import torch

    if not torch.cuda.is_available():
        if options.device == "cuda":
            raise MapTriageError("no_cuda")
        return "cpu"
    if cause := cuda_error():
        if options.device == "cuda":
            raise MapTriageError("cuda_fault", cause=cause)
        (progress or Progress.of(None)).warn(MapTriageError("cuda_fallback", cause=cause))
        return "cpu"
    return "cuda"


def _may_have_gpu() -> bool:
    """Return whether there is a GPU's driver and a build of torch for GPUs, without importing torch."""
    # torch's builds for AMD cards also call them cuda. Their driver has the device file kfd.
    if not (has_nvidia_driver() or Path("/dev/kfd").exists()):
        return False
    spec = find_spec("torch")
    version = Path(spec.origin).with_name("version.py") if spec and spec.origin else Path()
    return not version.is_file() or bool(re.search(r"(?m)^(cuda|hip)\b.*= *['\"]", version.read_text("utf-8")))


def cpu_threads() -> int:
    """Return how many threads a job may use: torch's number if it is loaded, or ``OMP_NUM_THREADS``, or all cores."""
    if loaded := sys.modules.get("torch"):
        return int(loaded.get_num_threads())
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    stated = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()
    return min(int(stated) or cores, cores) if stated.isdecimal() else cores


def cuda_error() -> str | None:
    """Try a small convolution on the GPU, and return the error message, or None if it works.

    torch reports a GPU as available even if it is too old for torch's kernels or its memory is full.
    """
    import torch

    try:
        ones = torch.ones(1, 1, 4, 4, device="cuda")
        torch.nn.functional.conv2d(ones, ones).item()
    except (RuntimeError, AssertionError) as error:
        return str(error).strip().partition("\n")[0] or type(error).__name__
    return None


def native_bf16(cuda: bool) -> bool:
    """Return whether the GPU, or else the CPU, has bf16 instructions. Emulated bf16 is slower than fp32."""
    with collector_paused():
        import torch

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
    return isinstance(error, MemoryError) or type(error).__name__ == "OutOfMemoryError" or bool(in_message)


@contextmanager
def memory_guard() -> Iterator[None]:
    """Turn an out-of-memory error inside the block into a ``MapTriageError``."""
    try:
        yield
    except (MemoryError, RuntimeError) as error:
        if is_out_of_memory(error):
            raise MapTriageError("out_of_memory") from error
        raise
