"""The grid of the output rasters: the photo's grid, cropped to the area of interest and resampled if needed."""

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

MAX_UPSAMPLING = 10
"""The largest automatic upsampling. A coarser photo shows nothing that the model knows, and would grow 100-fold."""


@dataclass(frozen=True)
class OutputGrid:
    """The pixel grid on which a photo is segmented.

    Attributes:
        box: The part of the photo that is segmented, in the photo's pixels.
        grid: The grid of the outputs, which covers exactly ``box``.
        polygons: The polygons of the mask, if there is one.
        notice: A warning that the photo is resampled to suit the model, or that its pixel size is unknown.
    """

    box: Window
    grid: Grid
    polygons: shapely.STRtree | None
    notice: MapTriageError | None

    @classmethod
    def of(
        cls,
        photo_grid: Grid,
        path: Path,
        area: AreaOfInterest,
        requested: float | str | None,
        model_resolution: float | None,
    ) -> OutputGrid:
        """Choose the output grid for a photo.

        Args:
            photo_grid: The photo's own grid.
            path: The photo's file, for messages.
            area: The extent or mask to segment.
            requested: The user's pixel size in metres, ``"native"`` for the photo's own, or None for the model's.
            model_resolution: The model's pixel size in metres, if its card states one.
        """
        box, polygons = area.clip_to(photo_grid, path)
        shape, notice = (box.height, box.width), None
        metres = None if requested == "native" else float(requested or model_resolution or 0)
        if metres and not photo_grid.crs:
            if requested:
                raise MapTriageError("no_pixel_size", path=path)
            notice = MapTriageError("pixel_size_unknown", path=path, model=f"{metres:.3g}")
        elif metres and not same_size(size := pixel_size(photo_grid, box), metres):
            found = " × ".join(dict.fromkeys(f"{side:.3g}" for side in size[::-1]))
            if not requested and min(size) > MAX_UPSAMPLING * metres:
                raise MapTriageError("too_coarse", path=path, found=found, model=f"{metres:.3g}")
            height, width = (max(1, round(count * side / metres)) for count, side in zip(shape, size))
            shape = height, width
            require_size(path, shape)
            notice = None if requested else MapTriageError("resampled", path=path, found=found, model=f"{metres:.3g}")
        return cls(box, photo_grid.over(box, shape), polygons, notice)


@dataclass(frozen=True)
class ResampledPhoto:
    """A view of a photo on its output grid, which is read like a ``Photo``.

    Pixels outside the mask's polygons are invalid but keep their values, so that the network has them as context.
    """

    photo: Photo
    output_grid: OutputGrid

    @property
    def shape(self) -> tuple[int, int]:
        """The height and width of the output grid."""
        return self.output_grid.grid.shape

    def read(self, window: Window) -> tuple[np.ndarray, np.ndarray]:
        """Return the scaled pixels (band, row, column) in a window of the output grid, and the mask of valid ones."""
        output_grid = self.output_grid
        inside = np.True_ if output_grid.polygons is None else covered(output_grid.polygons, output_grid.grid, window)
        if not inside.any():
            return np.zeros((len(self.photo.bands), *inside.shape), np.float32), np.asarray(inside)
        values, valid = resampled(self.photo.raw, output_grid.box, self.shape, window)
        return self.photo.scaled(values, valid), valid & inside
