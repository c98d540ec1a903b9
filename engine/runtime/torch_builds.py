"""Which build of torch suits a machine, and where uv gets it.

The default index has torch with CUDA for Linux, and without it for Windows and macOS. The other builds are on
PyTorch's own index, which uv knows as a torch backend.
"""

from __future__ import annotations

import os
import platform
import shutil
from dataclasses import dataclass
from pathlib import Path

from ..errors import MapTriageError

# QGIS stores a choice by its position, so new choices go at the end.
BUILDS = ("auto", "cpu", "cuda", "default")
_MACHINES = {"Linux": ("x86_64", "aarch64"), "Windows": ("AMD64",), "Darwin": ("arm64",)}


@dataclass(frozen=True)
class Build:
    """A build of torch. ``backend`` is uv's ``--torch-backend``, or None for the default package index."""

    backend: str | None
    cuda: bool

    @property
    def download(self) -> float:
        """The rough size of the engine's download with this build, in GB."""
        return 3.2 if self.cuda else 0.4

    @property
    def on_disk(self) -> float:
        """The rough disk space that the installation needs, in GB."""
        return 6.5 if self.cuda else 1.5


def has_nvidia_driver() -> bool:
    """Return whether an NVIDIA driver seems to be installed, without loading CUDA."""
    library = Path(os.environ.get("SYSTEMROOT", "C:/Windows"), "System32", "nvcuda.dll")
    return bool(shutil.which("nvidia-smi")) or library.exists() or Path("/proc/driver/nvidia/version").exists()


def builds_to_try(wanted: str) -> list[Build]:
    """Return the builds for the choice ``wanted`` on this machine, with the best first.

    ``auto`` falls back to the default index, since many offices reach only a mirror of that. An unsupported machine
    raises ``setup_platform``, and CUDA on macOS raises ``setup_no_cuda``.
    """
    system, machine = platform.system(), platform.machine()
    if machine not in _MACHINES.get(system, ()):
        raise MapTriageError("setup_platform", system=system, machine=machine)
    default = Build(None, cuda=system == "Linux")
    if system == "Darwin" and wanted == "cuda":
        raise MapTriageError("setup_no_cuda")
    if system == "Darwin" or wanted == "default":
        return [default]
    if wanted == "cuda" or (wanted == "auto" and has_nvidia_driver()):
        best = Build("auto", cuda=True)
    else:
        best = Build("cpu", cuda=False) if default.cuda else default
    return [best, default] if best != default and (wanted == "auto" or best.cuda == default.cuda) else [best]
