"""MapTriage's engine and its Python API, which need no QGIS.

The names in ``__all__`` are stable, and everything else is internal. They are imported on first use, so that QGIS can
load the light modules without torch or rasterio.

The packages follow the data:

* ``jobs`` has one module for each command, and ``cli`` is the command line.
* ``models`` loads networks, and ``inference`` runs them with MC dropout to give classes and uncertainty.
* ``teaching`` fits a model to a few samples in any legend.
* ``queues`` cuts the map into units and ranks them. ``external`` prepares third-party maps for it.
* ``store`` reads the queue file and writes the journals of decisions.
* ``review`` is the review without its user interface, and ``active_learning`` re-ranks the units during it.
* ``auditing`` draws the random sample and has the accuracy estimators, which ``reporting`` presents.
* ``export`` writes the corrected map.
* ``datasets``, ``training`` and ``evaluation`` split labelled tiles, train models and score them.

These terms recur, and the manual's glossary has more:

* A *sheet* is one class raster of a map. A *unit* is a tile or polygon that is reviewed in one step.
* An *audit point* is a random pixel that is labelled to estimate accuracy. Its answer is *blind* if the reviewer has
  not seen the map there. An *item* is a unit or an audit point, and it is *open* until it is decided.
* *Risk* is the estimated probability that a pixel's class is wrong, and the *runner-up* is its likeliest other class.
* *The paper*, with its section and equation numbers, is "Uncertainty-Based Quality-Control Prioritization for
  High-Resolution Land-Cover Mapping Under Spatially Disjoint Evaluation".
"""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .errors import Cancelled, MapTriageError
from .progress import Feedback
from .runtime.garbage_collector import collector_paused

if TYPE_CHECKING:
    from .auditing.accuracy import Accuracy
    from .auditing.advice import Advice
    from .auditing.estimators import Estimate
    from .delivery.final_check import FinalCheck
    from .export.object_lookup import object_at
    from .jobs.apply import ApplyResult, apply
    from .jobs.audit import AuditResult, audit
    from .jobs.bundle import BundleResult, bundle
    from .jobs.calibrate import CalibrateResult, calibrate
    from .jobs.check import CheckResult, check
    from .jobs.doctor import DoctorResult, doctor
    from .jobs.estimate import estimate
    from .jobs.evaluate import EvaluateResult, evaluate
    from .jobs.import_model import ImportResult, import_model
    from .jobs.queue import queue
    from .jobs.reassign import reassign
    from .jobs.reopen import reopen
    from .jobs.report import report
    from .jobs.run import RunResult, run
    from .jobs.segment import SegmentResult, segment
    from .jobs.simulate import SimulateResult, simulate
    from .jobs.split import SplitResult, split
    from .jobs.teach import TeachResult, teach
    from .jobs.train import TrainResult, train
    from .outlining.lookup import outlines_at
    from .queues.building import QueueResult
    from .queues.carrying.summary import CarryResult
    from .reporting.result import ReportResult
    from .reporting.sheet_results import SheetVerdict
    from .review.api import Review
    from .review.suggestions import Suggestion
    from .store.history import Conflict
    from .store.journal import Decision
    from .store.queue_items import AuditPoint, Unit
    from .suggesting.lookup import suggestion_for
    from .team.changes import LeadChange
    from .team.concerns import Concern
    from .team.figures import ReviewerFigures, TeamFigures, WorkFigures
    from .team.lead import Team
    from .team.open_items import OpenItem

__all__ = [
    "Accuracy",
    "Advice",
    "ApplyResult",
    "AuditPoint",
    "AuditResult",
    "BundleResult",
    "CalibrateResult",
    "Cancelled",
    "CarryResult",
    "CheckResult",
    "Concern",
    "Conflict",
    "Decision",
    "DoctorResult",
    "Estimate",
    "EvaluateResult",
    "Feedback",
    "FinalCheck",
    "ImportResult",
    "LeadChange",
    "MapTriageError",
    "OpenItem",
    "QueueResult",
    "ReportResult",
    "Review",
    "ReviewerFigures",
    "RunResult",
    "SegmentResult",
    "SheetVerdict",
    "SimulateResult",
    "SplitResult",
    "Suggestion",
    "TeachResult",
    "Team",
    "TeamFigures",
    "TrainResult",
    "Unit",
    "WorkFigures",
    "apply",
    "audit",
    "bundle",
    "calibrate",
    "check",
    "doctor",
    "estimate",
    "evaluate",
    "import_model",
    "object_at",
    "outlines_at",
    "queue",
    "reassign",
    "reopen",
    "report",
    "run",
    "segment",
    "simulate",
    "split",
    "suggestion_for",
    "teach",
    "train",
]

_MODULES = {
    "Accuracy": ".auditing.accuracy",
    "Advice": ".auditing.advice",
    "ApplyResult": ".jobs.apply",
    "AuditPoint": ".store.queue_items",
    "AuditResult": ".jobs.audit",
    "BundleResult": ".jobs.bundle",
    "CalibrateResult": ".jobs.calibrate",
    "CarryResult": ".queues.carrying.summary",
    "CheckResult": ".jobs.check",
    "Concern": ".team.concerns",
    "Conflict": ".store.history",
    "Decision": ".store.journal",
    "DoctorResult": ".jobs.doctor",
    "Estimate": ".auditing.estimators",
    "EvaluateResult": ".jobs.evaluate",
    "FinalCheck": ".delivery.final_check",
    "ImportResult": ".jobs.import_model",
    "LeadChange": ".team.changes",
    "OpenItem": ".team.open_items",
    "QueueResult": ".queues.building",
    "ReportResult": ".reporting.result",
    "Review": ".review.api",
    "ReviewerFigures": ".team.figures",
    "RunResult": ".jobs.run",
    "SegmentResult": ".jobs.segment",
    "SheetVerdict": ".reporting.sheet_results",
    "SimulateResult": ".jobs.simulate",
    "SplitResult": ".jobs.split",
    "Suggestion": ".review.suggestions",
    "TeachResult": ".jobs.teach",
    "Team": ".team.lead",
    "TeamFigures": ".team.figures",
    "TrainResult": ".jobs.train",
    "Unit": ".store.queue_items",
    "WorkFigures": ".team.figures",
    "apply": ".jobs.apply",
    "audit": ".jobs.audit",
    "bundle": ".jobs.bundle",
    "calibrate": ".jobs.calibrate",
    "check": ".jobs.check",
    "doctor": ".jobs.doctor",
    "estimate": ".jobs.estimate",
    "evaluate": ".jobs.evaluate",
    "import_model": ".jobs.import_model",
    "object_at": ".export.object_lookup",
    "outlines_at": ".outlining.lookup",
    "queue": ".jobs.queue",
    "reassign": ".jobs.reassign",
    "reopen": ".jobs.reopen",
    "report": ".jobs.report",
    "run": ".jobs.run",
    "segment": ".jobs.segment",
    "simulate": ".jobs.simulate",
    "split": ".jobs.split",
    "suggestion_for": ".suggesting.lookup",
    "teach": ".jobs.teach",
    "train": ".jobs.train",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    with collector_paused():
        return getattr(import_module(_MODULES[name], __name__), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
