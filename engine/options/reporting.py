"""The options of the jobs that measure a map's accuracy."""

from __future__ import annotations

from dataclasses import dataclass

from ..option_specs import option
from .common import JobOptions


@dataclass(frozen=True)
class ReportOptions(JobOptions):
    """The options of ``report``."""

    target: float = option(0.85, "The overall accuracy that the corrected map must reach.", limits=(0.01, 0.9999))
    margin: float = option(0.05, "The half-width that the overall accuracy's interval should have.", limits=(1e-3, 0.5))
    title: str = option("Accuracy report", "The page's heading.")
