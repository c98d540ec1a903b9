"""This computer's NVIDIA cards, as their driver reports them, and which CUDA build of torch can use them.

The limits are those of the pinned torch, whose own table is ``torch.cuda.PYTORCH_RELEASES_CODE_CC``.
"""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from .subprocesses import output_of  # nosec B404

OLDEST_CARD, OLDEST_DRIVER = (5, 0), 525
"""The least compute capability and driver of the build for CUDA 12.6. No build takes less."""
CUDA_13_CARD, CUDA_13_DRIVER = (7, 5), 580
"""The least compute capability and driver of the builds for CUDA 13."""
FIRST_CARD_WITHOUT_CU126 = (10, 0)
_ROW = re.compile(r"^(.+), (\d+)\.(\d+), (\d+)[\d.]*\s*$", re.MULTILINE)


@dataclass(frozen=True)
class Gpu:
    """An NVIDIA card with its compute capability, and the major version of its driver."""

    name: str
    capability: tuple[int, int]
    driver: int

    def __str__(self) -> str:
        return "{} (compute capability {}.{}, driver {})".format(self.name, *self.capability, self.driver)

    @property
    def runs_cuda_13(self) -> bool:
        """Whether torch's builds for CUDA 13 can use the card."""
        return self.capability >= CUDA_13_CARD and self.driver >= CUDA_13_DRIVER

    @property
    def runs_cu126(self) -> bool:
        """Whether torch's build for CUDA 12.6 can use the card."""
        return OLDEST_CARD <= self.capability < FIRST_CARD_WITHOUT_CU126 and self.driver >= OLDEST_DRIVER

    @property
    def driver_needed(self) -> int:
        """The oldest driver with which some build can use the card, if any can."""
        return OLDEST_DRIVER if self.capability < FIRST_CARD_WITHOUT_CU126 else CUDA_13_DRIVER


def has_nvidia_driver() -> bool:
    """Return whether an NVIDIA driver seems to be installed, without loading CUDA."""
    library = Path(os.environ.get("SYSTEMROOT", "C:/Windows"), "System32", "nvcuda.dll")
    return bool(shutil.which("nvidia-smi")) or library.exists() or Path("/proc/driver/nvidia/version").exists()


@cache
def nvidia_gpus() -> tuple[Gpu, ...]:
    """Return the cards that ``nvidia-smi`` lists. There are none if it is missing, or too old to tell capabilities."""
    program = shutil.which("nvidia-smi")
    query = ["--query-gpu=name,compute_cap,driver_version", "--format=csv,noheader"]
    rows = _ROW.findall(output_of([program, *query])) if program else []
    return tuple(Gpu(name, (int(major), int(minor)), int(driver)) for name, major, minor, driver in rows)


def cuda_backend(gpus: Sequence[Gpu]) -> str | None:
    """Return uv's ``--torch-backend`` for these cards, or None if no build can use any of them.

    uv's own ``auto`` goes by the driver alone, so it is left to choose only where CUDA 13 suits, or nothing is known.
    """
    usable = [gpu for gpu in gpus if gpu.runs_cuda_13 or gpu.runs_cu126]
    if gpus and not usable:
        return None
    if all(gpu.runs_cu126 for gpu in usable) and not all(gpu.runs_cuda_13 for gpu in usable):
        return "cu126"
    return "auto"
