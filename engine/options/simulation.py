"""The options of the simulated review."""

from __future__ import annotations

from dataclasses import dataclass

from ..option_specs import option
from .common import JobOptions


@dataclass(frozen=True)
class SimulateOptions(JobOptions):
    """The options of ``simulate``."""

    budget: float = option(1.0, "Stop at this share of the effort of a full review. 1 reviews all.", limits=(0, 1))
    mistakes: float = option(0.0, "The share of units that the simulated reviewer misjudges.", limits=(0, 0.5))
    learning: bool = option(False, "Review the copy in active-learning order. The curves show both orders anyway.")
    nodata: tuple[str, ...] = option(
        (), "Values of the labels that mean unlabelled, such as 0, -9999 or black.", str, added=True
    )
    actions: int = option(
        100,
        "Keys and clicks for the reviewer who uses the real tools. 0 leaves them out.",
        limits=(0, 100_000),
        added=True,
    )
    sam: bool = option(True, "Let that reviewer outline with SAM, if it is installed.", added=True)
    proposals: bool = option(
        False, "Also give that reviewer suggestions and Fix similar, which takes several times as long.", added=True
    )
