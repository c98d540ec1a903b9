"""The options of the job that delivers the corrected map."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from ..errors import MapTriageError
from ..option_specs import option
from .common import JobOptions

DELIVERY_FORMATS = ("gpkg", "shapefile", "filegdb")
_LEAST_PIXELS = 16
"""The least number of pixels in a polygon of a first delivery."""


@dataclass(frozen=True)
class ApplyOptions(JobOptions):
    """The options of ``apply``."""

    polygons: bool = option(True, "Also write the corrected map as polygons.")
    min_area: float = option(
        0.0, "Minimum mapping unit of the polygons, in square metres (pixels without a CRS).", limits=(0, 1e12)
    )
    simplify: float = option(
        0.0,
        "Smooth the borders that follow pixels, to within this many metres (pixels without a CRS). Drawn edges stay.",
        limits=(0, 1e6),
    )
    dataset: bool = option(False, "Also export the reviewed units as a training dataset.")
    dissolve: bool = option(
        False, "Merge each corrected piece of a polygon map with its neighbour of the same class.", added=True
    )
    id_field: str = option("", "The field of the features' ids. New features get new, unique ids in it.", added=True)
    area_field: str = option("", "The field that gets each feature's area, in square metres.", added=True)
    square: tuple[str, ...] = option(
        (),
        "The classes that get straight edges and right angles, by name or code. Other borders are smoothed.",
        str,
        added=True,
    )
    change_fields: bool = option(
        False,
        "Add fields that say what changed, by whom and when, and name the parent feature. An id field adds them too.",
        added=True,
    )
    format: str = option(
        "gpkg", "Write the polygons in this format too, besides the GeoPackage.", choices=DELIVERY_FORMATS, added=True
    )
    by_sheet: bool = option(False, "Cut the polygons of a raster map at the edges of its sheets.", added=True)

    def __post_init__(self) -> None:
        # A class may be given by its code as a number.
        given: Any = self.square
        if given is not None and not isinstance(given, str):
            object.__setattr__(self, "square", [str(x) for x in (given if isinstance(given, Iterable) else [given])])
        super().__post_init__()

    def check(self) -> None:
        super().check()
        if self.id_field and self.id_field.casefold() == self.area_field.casefold():
            raise MapTriageError("id_is_area_field", field=self.id_field)
        if self.specification and not self.polygons:
            raise MapTriageError("option_needs_polygons", option=self.specification[0].replace("_", "-"))

    @property
    def specification(self) -> list[str]:
        """The names of the options of a specification that were given. Release 0.2.0 had none of them."""
        return [name for name, spec in self.specs().items() if spec.added and getattr(self, name) != spec.default]


def suited_defaults(pixel_area: float) -> dict[str, float]:
    """Return a ``min_area`` and a ``simplify`` that suit pixels of ``pixel_area`` square metres, or 1 without a CRS.

    The minimum mapping unit is the first round number that holds about 16 pixels, and the smoothing is one pixel.
    """
    least = 0.98 * _LEAST_PIXELS * pixel_area
    exponent = math.floor(math.log10(least))
    rounded = (float(f"{digit}e{exponent}") for digit in (1, 2, 5, 10))
    return {"min_area": next(area for area in rounded if area >= least), "simplify": float(f"{pixel_area**0.5:.2g}")}
