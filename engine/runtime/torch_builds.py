"""Which build of torch suits a machine, and where uv gets it.

The default index has torch with CUDA 13 for Linux, and without CUDA for Windows and macOS. The other builds are on
PyTorch's own index, which uv knows as a torch backend.
"""

from __future__ import annotations

from dataclasses import dataclass

from ..errors import MapTriageError
from .gpus import OLDEST_CARD, cuda_backend, has_nvidia_driver, nvidia_gpus
from .platforms import PLATFORMS, this_platform

# QGIS stores a choice by its position, so new choices go at the end.
BUILDS = ("auto", "cpu", "cuda", "default")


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

    @property
    def flags(self) -> list[str]:
        """The flags that make ``uv pip install`` take this build."""
        return ["--torch-backend", self.backend] if self.backend else []


def named_build(name: str, system: str) -> Build:
    """Return the build ``cpu``, ``default`` or one of uv's CUDA backends, for a system such as "Linux".

    CUDA on macOS raises ``setup_no_cuda``.
    """
    if name == "default" or (name == "cpu" and system != "Linux"):
        return Build(None, cuda=system == "Linux")
    if system == "Darwin":
        raise MapTriageError("setup_no_cuda")
    return Build(name, cuda=name != "cpu")


def builds_to_try(wanted: str) -> list[Build]:
    """Return the builds for the choice ``wanted`` on this machine, with the best first.

    ``auto`` falls back to the default index, since many offices reach only a mirror of that.

    Raises:
        MapTriageError: The engine cannot run on this machine, or CUDA was asked for and cannot.
    """
    system = PLATFORMS[this_platform()].system
    default = named_build("default", system)
    if wanted == "cuda" or (wanted == "auto" and system != "Darwin" and has_nvidia_driver()):
        backend = cuda_backend(nvidia_gpus())
        if backend is None and wanted == "cuda":
            raise unusable_gpu_error()
        best = named_build(backend or "cpu", system)
    else:
        best = named_build("default" if wanted == "default" else "cpu", system)
    serves_as_well = best.cuda == default.cuda and best.backend != "cu126"
    return [best, default] if best != default and (wanted == "auto" or serves_as_well) else [best]


def unusable_gpu_error() -> MapTriageError:
    """Return the error that says why no build can use this computer's newest card: its age, or its driver's."""
    gpu = max(nvidia_gpus(), key=lambda gpu: gpu.capability)
    if gpu.capability < OLDEST_CARD:
        return MapTriageError("gpu_too_old", gpu=gpu, oldest="{}.{}".format(*OLDEST_CARD))
    return MapTriageError("gpu_driver_too_old", gpu=gpu, oldest=gpu.driver_needed)
