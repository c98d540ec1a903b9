"""Finding the photos under each sheet of a map, and reading them on the sheet's grid."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
from pyproj import Transformer
from rasterio.windows import Window

from ..errors import MapTriageError
from ..external.derived_rasters import SheetPlan
from ..inference.output_grid import OutputGrid, ResampledPhoto
from ..models.taught.places import new_frame, pixels_to_places
from ..progress import Progress
from ..rasters.grid import Grid
from ..rasters.photo import Photo, fill_gaps
from ..rasters.reading import open_raster
from ..rasters.warping import source_window, warped
from ..teaching.photos import TeachingPhoto, TeachingPhotos
from ..vectors.reading import crs_transformer

_MOST_SUBDIVISION = 8
"""The most parts into which the side of a map's pixel is divided, to use the detail of a finer photo."""


@dataclass(frozen=True)
class PhotoUnder:
    """A photo that shows part of a sheet.

    Attributes:
        path: The photo.
        grid: Its grid.
        transformer: From the sheet's CRS to the photo's, or None if none is needed.
        is_aligned: Whether it has the same pixels as the sheet.
        pixels_across: The number of its pixels along the side of one of the sheet's.
        share: About how much of the sheet it covers.
    """

    path: Path
    grid: Grid
    transformer: Transformer | None = None
    is_aligned: bool = True
    pixels_across: float = 1.0
    share: float = 1.0


def photos_under(plans: Sequence[SheetPlan], photos: Sequence[Path], progress: Progress) -> list[list[PhotoUnder]]:
    """Return the photos that show each sheet, with the one that shows most of it first.

    Raises:
        MapTriageError: No photo shows any sheet, or a sheet cannot be matched with a photo.
    """
    grids, found = {}, []
    for photo in photos:
        with open_raster(photo) as dataset:
            grids[photo] = Grid.of(dataset)
    for number, plan in enumerate(plans):
        unplaced = [path for path, grid in grids.items() if None in (grid.transform, plan.grid.transform)]
        if not isinstance(plan.source, Path):
            found.append([PhotoUnder(plan.photo, plan.grid)] if plan.photo else [])
        elif unplaced:
            if len(photos) != len(plans) or grids[photos[number]].shape != plan.grid.shape:
                raise MapTriageError("photo_unplaced", path=plan.path, other=unplaced[min(number, len(unplaced) - 1)])
            found.append([PhotoUnder(photos[number], grids[photos[number]])])
        else:
            under = filter(None, (_under(plan, path, grid) for path, grid in grids.items()))
            found.append(sorted(under, key=lambda item: (-round(item.share, 3), not item.is_aligned)))
    if not any(found):
        raise MapTriageError("map_elsewhere", path=plans[0].path, other=photos[0])
    for photo in grids.keys() - {item.path for under in found for item in under}:
        progress.warn(MapTriageError("photo_unused", path=photo))
    for plan in (plan for plan, under in zip(plans, found) if not under):
        progress.warn(MapTriageError("sheet_without_photo", path=plan.path))
    return found


def _under(plan: SheetPlan, path: Path, grid: Grid) -> PhotoUnder | None:
    """Return how a photo lies under a sheet, or None if it lies elsewhere. A local CRS is taken to equal the other."""
    sheet, transformer = plan.grid, None
    if all(crs and (crs.is_projected or crs.is_geographic) for crs in (sheet.crs, grid.crs)):
        source, target = (x.crs and x.crs.to_wkt() for x in (sheet, grid))
        transformer = crs_transformer(source, target, plan.path, path)
    height, width = sheet.shape
    window = source_window(grid, sheet, transformer, Window(0, 0, width, height))
    if window is None:
        return None
    corners = sheet.to_map(width / 2 + np.array([0, 1, 0]), height / 2 + np.array([0, 0, 1]))
    cols, rows = grid.to_pixels(*(transformer.transform(*corners) if transformer else corners))
    area = abs(float(np.linalg.det([cols[1:] - cols[0], rows[1:] - rows[0]])))
    area = area if 0 < area < np.inf else 1.0
    is_aligned = not transformer and grid.shape == sheet.shape and grid.box_under(sheet) == Window(0, 0, width, height)
    share = min(1, window.width * window.height / area / (width * height))
    return PhotoUnder(path, grid, transformer, is_aligned, area**0.5, share)


@dataclass(frozen=True)
class _WarpedPhotos(ResampledPhoto):
    """A view of several photos on any grid. Where they overlap, the first that has data counts."""

    sources: Sequence[tuple[Photo, PhotoUnder]]

    def read(self, window: Window) -> tuple[np.ndarray, np.ndarray]:
        bands = len(self.photo.bands)
        values = np.full((bands, window.height, window.width), np.nan, np.float32)
        for photo, under in self.sources:
            if (missing := np.isnan(values[0])).any():
                more = warped(
                    partial(_scaled, photo), bands, under.grid, self.output_grid.grid, under.transformer, window
                )
                np.copyto(values, more, where=missing)
        valid = ~np.isnan(values[0])
        return fill_gaps(np.nan_to_num(values), valid), valid


def _scaled(photo: Photo, window: Window) -> tuple[np.ndarray, np.ndarray]:
    values, valid = photo.raw(window)
    return photo.scaled(values, np.ones_like(valid)), valid


def subdivision(under: Sequence[PhotoUnder]) -> int:
    """Return the number of parts into which the side of a sheet's pixel is divided for the comparison."""
    return min(max(round(under[0].pixels_across), 1), _MOST_SUBDIVISION)


def on_sheets(photos: TeachingPhotos, sheets: Sequence[tuple[Grid, Sequence[PhotoUnder]]]) -> TeachingPhotos:
    """Return one photo for each sheet, on the sheet's grid or on its ``subdivision``."""
    by_path, items, frames = {item.path: item for item in photos.items}, [], list(photos.frames[:0])
    for grid, under in sheets:
        first, (height, width) = by_path[under[0].path], grid.shape
        factor, photo = subdivision(under), first.reader.photo
        grid = grid.over(Window(0, 0, width, height), (height * factor, width * factor))
        output_grid = OutputGrid(Window(0, 0, *grid.shape[::-1]), grid, None, None)
        sources = [(by_path[item.path].reader.photo, item) for item in under]
        reader = (
            ResampledPhoto(photo, output_grid) if under[0].is_aligned else _WarpedPhotos(photo, output_grid, sources)
        )
        if pixels_to_places(frames, photo.dataset, grid) is None:
            frames.append(new_frame(len(frames), photo.dataset, grid))
        items.append(TeachingPhoto(first.path, reader, first.stats, pixels_to_places(frames, photo.dataset, grid)))
    return replace(photos, items=items, frames=frames)
