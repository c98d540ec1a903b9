"""The grid that a photo is mapped on: its own, or a part of it, at its own or another pixel size."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import shapely
from rasterio.windows import Window

from ..errors import MapTriageError
from ..files.paths import require_size
from ..rasters.grid import Grid
from ..rasters.photo import Photo
from ..rasters.pixel_area import pixel_size, same_size
from ..rasters.resampling import resampled
from ..vectors.area_of_interest import AreaOfInterest, covered

MOST_ENLARGEMENT = 10
"""A photo that is coarser still shows nothing that the model knows, and would grow a hundredfold."""


@dataclass(frozen=True)
class OutputGrid:
    """``grid`` covers exactly ``box`` of the photo. ``notice`` tells the user of its pixel size."""

    box: Window
    grid: Grid
    polygons: shapely.STRtree | None
    notice: MapTriageError | None

    @classmethod
    def of(
        cls, own: Grid, path: Path, area: AreaOfInterest, asked: float | str | None, stated: float | None
    ) -> OutputGrid:
        """``asked`` is the user's resolution and ``stated`` the model's, in metres."""
        box, polygons = area.on(own, path)
        shape, notice = (box.height, box.width), None
        metres = None if asked == "native" else float(asked or stated or 0)
        if metres and not own.crs:
            if asked:
                raise MapTriageError("no_pixel_size", path=path)
            notice = MapTriageError("pixel_size_unknown", path=path, model=f"{metres:.3g}")
        elif metres and not same_size(size := pixel_size(own, box), metres):
            found = " × ".join(dict.fromkeys(f"{side:.3g}" for side in size[::-1]))
            if not asked and min(size) > MOST_ENLARGEMENT * metres:
                raise MapTriageError("too_coarse", path=path, found=found, model=f"{metres:.3g}")
            height, width = (max(1, round(count * side / metres)) for count, side in zip(shape, size))
            shape = height, width
            require_size(path, shape)
            notice = None if asked else MapTriageError("resampled", path=path, found=found, model=f"{metres:.3g}")
        return cls(box, own.over(box, shape), polygons, notice)


@dataclass(frozen=True)
class ResampledPhoto:
    """It reads as a ``Photo`` does. Outside the polygons nothing is valid, but the network still sees the ground."""

    photo: Photo
    frame: OutputGrid

    @property
    def shape(self) -> tuple[int, int]:
        return self.frame.grid.shape

    def read(self, window: Window) -> tuple[np.ndarray, np.ndarray]:
        frame = self.frame
        inside = np.True_ if frame.polygons is None else covered(frame.polygons, frame.grid, window)
        if not inside.any():
            return np.zeros((len(self.photo.bands), *inside.shape), np.float32), np.asarray(inside)
        values, valid = resampled(self.photo.raw, frame.box, self.shape, window)
        return self.photo.scaled(values, valid), valid & inside
