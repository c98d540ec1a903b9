"""MapTriage's Python API. It needs no QGIS. The names in ``__all__`` are stable; everything else is internal.

Jobs are imported on first use, so that QGIS can load the light modules without torch or rasterio.
"""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .errors import Cancelled, MapTriageError
from .progress import Feedback

if TYPE_CHECKING:
    from .datasets.splitting import split
    from .delivery.applying import apply
    from .delivery.estimating import estimate
    from .delivery.picking import object_at
    from .delivery.reporting import report
    from .delivery.simulation import simulate
    from .diagnosis import doctor
    from .evaluation.job import evaluate
    from .inference.job import segment
    from .models.importing.job import import_model
    from .pipeline import run
    from .queues.job import queue
    from .review.session import Review
    from .training.calibration import calibrate
    from .training.job import train

__all__ = [
    "Cancelled",
    "Feedback",
    "MapTriageError",
    "Review",
    "apply",
    "calibrate",
    "doctor",
    "estimate",
    "evaluate",
    "import_model",
    "object_at",
    "queue",
    "report",
    "run",
    "segment",
    "simulate",
    "split",
    "train",
]

_MODULES = {
    "Review": ".review.session",
    "apply": ".delivery.applying",
    "calibrate": ".training.calibration",
    "doctor": ".diagnosis",
    "estimate": ".delivery.estimating",
    "evaluate": ".evaluation.job",
    "import_model": ".models.importing.job",
    "object_at": ".delivery.picking",
    "queue": ".queues.job",
    "report": ".delivery.reporting",
    "run": ".pipeline",
    "segment": ".inference.job",
    "simulate": ".delivery.simulation",
    "split": ".datasets.splitting",
    "train": ".training.job",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_MODULES[name], __name__), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
