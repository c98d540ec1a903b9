"""The ``doctor`` job: a self-test of the installation, with a report of its versions and its device.

The libraries are imported inside the functions, so that the job can say which one is missing.
"""

from __future__ import annotations

import os
import platform
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

from ... import __version__
from ..errors import MapTriageError, import_failure
from ..files.drafts import scratch_dir
from ..options import SegmentOptions
from ..progress import Feedback, Progress
from ..runtime.gpus import cuda_backend, has_nvidia_driver, nvidia_gpus
from ..runtime.torch_builds import unusable_gpu_error
from ..runtime.vc_runtime import naming_missing_runtime

PACKAGES = (
    *("torch", "torchvision", "segmentation-models-pytorch", "transformers", "safetensors", "onnxruntime", "numpy"),
    *("scipy", "rasterio", "pyogrio", "pyproj", "shapely", "matplotlib", "jinja2", "pydantic"),
)
_SIDE = 96


@dataclass(frozen=True)
class DoctorResult:
    """The result of ``doctor``.

    Attributes:
        python: The path of the Python interpreter that runs the engine.
        versions: The versions of MapTriage, Python, the main libraries, GDAL and PROJ, by name.
        device: The device that jobs use by default, ``cpu`` or ``cuda``.
        precision: The precision that the starter model runs in by default, ``fp32`` or ``bf16``.
        cuda: The name of the GPU, or the reason why none is in use.
        self_test_seconds: The duration of the self-test.
        report: All of this as text for a bug report, together with the operating system.
    """

    python: str
    versions: dict[str, str]
    device: str
    precision: str
    cuda: str
    self_test_seconds: float
    report: str


def doctor(*, feedback: Feedback | None = None) -> DoctorResult:
    """Check the installation by segmenting and ranking a small generated photo with the starter model.

    Args:
        feedback: Receives progress, and can cancel the job.

    Returns:
        The versions, the device and the duration of the self-test.

    Raises:
        MapTriageError: A library is missing or does not load, or the self-test fails.
        Cancelled: ``feedback`` cancelled the job.
    """
    progress = Progress.of(feedback)
    progress.part(0, 0, "Loading the libraries").report(0)
    try:
        versions = {name: metadata.version(name) for name in PACKAGES}
        import rasterio
        import torch

        from ..inference.ensemble import Ensemble

        device = Ensemble([], SegmentOptions(), Progress.of(None)).device
        seconds = _self_test(progress.part(0.5, 1, "Running the self-test"))
    except (ImportError, OSError) as error:  # torch raises OSError for a library that will not load.
        with naming_missing_runtime(sys.executable):
            raise import_failure(error) from error
    versions = {
        "maptriage": __version__,
        "python": platform.python_version(),
        **versions,
        "gdal": rasterio.__gdal_version__,
        "proj": rasterio.__proj_version__,
    }
    cuda = torch.cuda.get_device_name() if device.name == "cuda" else f"not in use: {_why_no_cuda()}"
    lines = [
        f"System: {platform.platform()}",
        f"Python: {sys.executable}",
        "Versions: " + ", ".join(f"{name} {version}" for name, version in versions.items()),
        f"Device: {device.name}, {device.precision}, {torch.get_num_threads()} threads",
        f"CUDA: {cuda}",
        f"Self-test: passed in {seconds:.1f} s",
    ]
    progress.finish()
    return DoctorResult(sys.executable, versions, device.name, device.precision, cuda, seconds, "\n".join(lines))


def _why_no_cuda() -> str:
    import torch

    from ..inference.devices import cuda_error

    if sys.platform == "darwin":
        return "macOS has no CUDA."
    if os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1"):
        return "CUDA_VISIBLE_DEVICES hides every GPU."
    if not has_nvidia_driver():
        return "no NVIDIA driver was found. CUDA needs an NVIDIA GPU and its driver."
    gpus = nvidia_gpus()
    if (backend := cuda_backend(gpus)) is None:
        return str(unusable_gpu_error())
    remedy = "Set the engine up again with the CUDA build"
    if backend == "cu126":
        remedy += ", which takes cu126 here, or install torch's cu126 build yourself"
    if torch.version.cuda is None:
        return f"this torch is a CPU build. {remedy}."
    built = f"torch, built for CUDA {torch.version.cuda}, cannot use"
    is_cuda_12 = torch.version.cuda.startswith("12.")
    if gpus and not any(gpu.runs_cu126 if is_cuda_12 else gpu.runs_cuda_13 for gpu in gpus):
        return f"{built} the {gpus[0]}. {remedy}."
    # A driver that cannot tell its cards' capabilities is from before 2022.
    return f"{built} the GPU ({cuda_error()})." + ("" if gpus else " A newer driver may help.")


def _self_test(progress: Progress) -> float:
    """Run the ``run`` job on a photo of random pixels, check its outputs, and return the seconds that this took.

    On a CPU that job needs no torch, so a small encoder is run in torch as well.
    """
    import numpy as np
    import rasterio
    import torch
    from segmentation_models_pytorch.encoders import get_encoder

    from .run import run

    progress.report(0)
    start, passed = time.perf_counter(), False
    with scratch_dir() as folder, suppress(rasterio.errors.CRSError):
        photo = Path(folder, "photo.tif")
        georeferencing = {"crs": "EPSG:32652", "transform": rasterio.Affine(0.5, 0, 500_000, 0, -0.5, 4_000_000)}
        with rasterio.open(photo, "w", "GTiff", _SIDE, _SIDE, 3, dtype="uint8", **georeferencing) as raster:
            raster.write(np.random.default_rng(0).integers(0, 256, (3, _SIDE, _SIDE), np.uint8))
        result = run(photo, folder, audit=0)
        with rasterio.open(result.sheets[0].uncertainty) as raster:
            risk = raster.read(1)
            passed = raster.crs.to_epsg() == 32652 and ((risk >= 0) & (risk <= 1)).all() and result.pixels == _SIDE**2
    with torch.inference_mode():
        features = get_encoder("resnet18", weights=None).eval()(torch.ones(1, 3, 32, 32))[-1]
    if not (passed and features.isfinite().all()):
        raise MapTriageError("self_test", path=sys.executable)
    return time.perf_counter() - start
