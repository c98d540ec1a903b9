"""MapTriage's Python API. It needs no QGIS. The names in ``__all__`` are stable; everything else is internal.

Jobs are imported on first use, so that QGIS can load the light modules without torch or rasterio.
"""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .errors import Cancelled, MapTriageError
from .progress import Feedback

if TYPE_CHECKING:
    from .export.object_lookup import object_at
    from .jobs.apply import apply
    from .jobs.calibrate import calibrate
    from .jobs.doctor import doctor
    from .jobs.estimate import estimate
    from .jobs.evaluate import evaluate
    from .jobs.import_model import import_model
    from .jobs.queue import queue
    from .jobs.report import report
    from .jobs.run import run
    from .jobs.segment import segment
    from .jobs.simulate import simulate
    from .jobs.split import split
    from .jobs.train import train
    from .review.api import Review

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
    "Review": ".review.api",
    "apply": ".jobs.apply",
    "calibrate": ".jobs.calibrate",
    "doctor": ".jobs.doctor",
    "estimate": ".jobs.estimate",
    "evaluate": ".jobs.evaluate",
    "import_model": ".jobs.import_model",
    "object_at": ".export.object_lookup",
    "queue": ".jobs.queue",
    "report": ".jobs.report",
    "run": ".jobs.run",
    "segment": ".jobs.segment",
    "simulate": ".jobs.simulate",
    "split": ".jobs.split",
    "train": ".jobs.train",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_MODULES[name], __name__), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
