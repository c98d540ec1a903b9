"""MapTriage's Python API. It needs no QGIS. The names in ``__all__`` are stable; everything else is internal.

Jobs are imported on first use, so that QGIS can load the light modules without torch or rasterio.
"""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .errors import Cancelled, MapTriageError
from .progress import Feedback

if TYPE_CHECKING:
    from .inference.job import segment
    from .pipeline import run
    from .queues.job import queue
    from .training.calibration import calibrate
    from .training.job import train

__all__ = ["Cancelled", "Feedback", "MapTriageError", "calibrate", "queue", "run", "segment", "train"]

_JOBS = {
    "calibrate": ".training.calibration",
    "queue": ".queues.job",
    "run": ".pipeline",
    "segment": ".inference.job",
    "train": ".training.job",
}


def __getattr__(name: str) -> Any:
    if name not in _JOBS:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_JOBS[name], __name__), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
