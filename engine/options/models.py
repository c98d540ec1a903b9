"""The options of the jobs that import or teach a model."""

from __future__ import annotations

from dataclasses import dataclass

from ..option_specs import option
from .common import JobOptions, TextOptions
from .inference import NetworkOptions, SegmentOptions


@dataclass(frozen=True)
class ImportOptions(JobOptions, TextOptions):
    """The options of ``import-model``."""

    revision: str = option("", "The branch, tag or commit of a model on the hub. It may also follow the id after @.")
    dropout: float | None = option(
        None, "The dropout rate of the MC passes. Default: the source's, or else the paper's.", float, (0.01, 0.9)
    )
    resolution: float | None = option(
        None, "The ground size of a pixel that the model was trained on, in metres.", float, (0.001, 10_000)
    )


@dataclass(frozen=True)
class TeachOptions(NetworkOptions, TextOptions):
    """The options of ``teach``."""

    bands: tuple[int, ...] = option(
        (), "The photo's bands to use, with red, green and blue first, such as 3,2,1,4. Default: all.", int, (1, 1024)
    )
    class_field: str = option("", "The samples' field with the class's code or name. Default: class, code or label.")
    nodata: tuple[str, ...] = option((), "Values of the samples that mean unlabelled, such as 0, -9999 or black.", str)
    class_band: int | None = option(None, "The band that holds the classes, in a map with several.", int, (1, 65535))
    photo_nodata: tuple[str, ...] = option((), "Values of the photo that mean no data, such as 0, 255 or black.", str)
    collar: str = option(
        "auto",
        "Whether a black or white border that no mask marks is left out. keep maps it.",
        choices=("auto", "keep"),
    )

    def for_photos(self) -> SegmentOptions:
        """Return the options with which ``segment`` would read the photos in the same way."""
        shared = {name: getattr(self, name) for name in (*NetworkOptions.specs(), "collar")}
        return SegmentOptions(**shared, nodata=self.photo_nodata)
