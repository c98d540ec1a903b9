"""Each job's options: the one place for their defaults, limits and help.

The command line and the Processing algorithms are generated from these classes. QGIS stores a choice by its position,
so a new choice goes at the end of its list.
"""

from .bundling import BundleOptions
from .checking import CheckOptions
from .common import JobOptions, TextOptions
from .datasets import (
    ARCHITECTURES,
    CalibrateOptions,
    DatasetOptions,
    EvaluateOptions,
    LabelledNetworkOptions,
    SplitOptions,
    TrainOptions,
)
from .delivery import ApplyOptions
from .inference import MEASURES, SINGLE_PASS_MEASURES, BatchOptions, InferenceOptions, NetworkOptions, SegmentOptions
from .models import ImportOptions, TeachOptions
from .queues import POLICIES, STATISTICS, MapQueueOptions, QueueOptions
from .reporting import AcceptanceOptions, AuditOptions, ReportOptions
from .simulation import SimulateOptions
from .team import ReassignOptions, ReopenOptions

__all__ = [
    "ARCHITECTURES",
    "MEASURES",
    "POLICIES",
    "SINGLE_PASS_MEASURES",
    "STATISTICS",
    "AcceptanceOptions",
    "ApplyOptions",
    "AuditOptions",
    "BatchOptions",
    "BundleOptions",
    "CalibrateOptions",
    "CheckOptions",
    "DatasetOptions",
    "EvaluateOptions",
    "ImportOptions",
    "InferenceOptions",
    "JobOptions",
    "LabelledNetworkOptions",
    "MapQueueOptions",
    "NetworkOptions",
    "QueueOptions",
    "ReassignOptions",
    "ReopenOptions",
    "ReportOptions",
    "SegmentOptions",
    "SimulateOptions",
    "SplitOptions",
    "TeachOptions",
    "TextOptions",
    "TrainOptions",
]
