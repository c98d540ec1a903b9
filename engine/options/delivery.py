"""The options of the job that delivers the corrected map."""

from __future__ import annotations

from dataclasses import dataclass

from ..option_specs import option
from .common import JobOptions


@dataclass(frozen=True)
class ApplyOptions(JobOptions):
    """The options of ``apply``."""

    polygons: bool = option(True, "Also write the corrected map as polygons.")
    min_area: float = option(
        0.0, "Minimum mapping unit of the polygons, in square metres (pixels without a CRS).", limits=(0, 1e12)
    )
    simplify: float = option(
        0.0, "Tolerance of the polygons' edges, in metres (pixels without a CRS).", limits=(0, 1e6)
    )
    dataset: bool = option(False, "Also export the reviewed units as a training dataset.")
