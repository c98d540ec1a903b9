"""The options of ``check``."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from ..option_specs import Spec, option
from .inference import SegmentOptions
from .models import TeachOptions
from .queues import MapQueueOptions

_FIXED = ("unit", "tile_size", "min_size", "max_size", "units", "policy", "measure", "statistic", "unit_cost")
"""The options of ``queue`` that mean nothing where the units are suspected changes."""


@dataclass(frozen=True)
class ChangeQueueOptions(MapQueueOptions):
    """The options that a queue of suspected changes is built with, and stores."""

    min_change: int = option(
        100, "Smaller changes than this many of the photo's pixels are left out.", limits=(16, 10**7)
    )


@dataclass(frozen=True)
class CheckOptions(ChangeQueueOptions, TeachOptions):
    """The options of ``check``. It reads maps as ``queue`` does, and photos as ``teach`` does."""

    gaps: str = option(
        "auto",
        "Whether the ground between the polygons is a class, as around buildings. auto says so if they stand apart.",
        choices=("auto", "class", "unmapped"),
    )

    @classmethod
    def specs(cls) -> dict[str, Spec]:
        """Return each option's declaration by its name, without those of the units and their ranking."""
        return {name: spec for name, spec in super().specs().items() if name not in _FIXED}

    @classmethod
    def of(cls, values: dict[str, Any]) -> CheckOptions:
        """Return the options with these values. An unknown name raises ``TypeError``, as in any other job."""
        for name in values.keys() & _FIXED:
            raise TypeError(f"check() got an unexpected keyword argument {name!r}")
        return cls(**values)

    def for_queue(self, units: str) -> ChangeQueueOptions:
        """Return the options of the queue whose units are the suspected changes in the file ``units``."""
        return ChangeQueueOptions(**{**ChangeQueueOptions.own(vars(self)), "unit": "polygon", "units": units})

    def for_model(self, model: str, bands: int) -> SegmentOptions:
        """Return the options with which a model that takes so many ``bands`` gives its probabilities."""
        values = {**vars(self.for_photos()), "bands": self.bands[:bands], "model": model, "probabilities": True}
        return SegmentOptions(**{**values, "passes": 0, "measures": "risk"})
