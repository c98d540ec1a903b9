"""Reading samples from a class raster, which may be sparse and may have another grid or CRS than the photos."""

from __future__ import annotations

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from rasterio.windows import Window

from ..errors import MapTriageError
from ..external.class_scan import ClassScan, scan_classes
from ..legend import NO_CLASS, Legend
from ..models.taught.features import CELL
from ..progress import Progress
from ..rasters.class_codes import ClassCoding
from ..rasters.classes import ClassRaster
from ..rasters.grid import Grid
from ..rasters.reading import blocks, open_raster
from ..vectors.reading import crs_transformer
from .labelled_pixels import MAX_PIXELS, LabelledPixels
from .photos import TeachingPhoto

_BLOCK_SIDE = 1024


class RasterOnPhoto:
    """The relation between the pixels of a class raster and those of one photo.

    A raster without georeferencing is taken to cover the photo exactly. One with a local CRS, or none, is taken to have
    the photo's.

    Attributes:
        windows: The blocks of the raster that may touch the photo.
    """

    def __init__(self, grid: Grid, path: Path, number: int, photo: TeachingPhoto) -> None:
        self._grid, self._number, self._photo = grid, number, photo
        crs = [x.to_wkt() if x and (x.is_projected or x.is_geographic) else None for x in (grid.crs, photo.grid.crs)]
        self._transformer = crs_transformer(crs[0], crs[1], path, photo.path)
        middle = np.array(grid.shape) // 2
        rows, cols = self._on_photo(middle[0] + np.array([0, 1]), middle[1] + np.array([0, 1]))
        photo_pixels = float(np.nan_to_num(np.hypot(np.ptp(rows), np.ptp(cols)) / math.sqrt(2), nan=1.0)) or 1.0
        cell = max(CELL, math.sqrt(math.prod(photo.grid.shape) / MAX_PIXELS))
        self._step = min(max(1, round(cell / photo_pixels)), _BLOCK_SIDE)
        side = _BLOCK_SIDE // self._step * self._step
        self.windows = [window for window in blocks(grid.shape, side, side) if self._touches(window)]

    def labelled(self, window: Window, indices: np.ndarray, sample: int) -> LabelledPixels:
        """Return one labelled pixel for each cell of the photo, given the class indices of one of ``windows``.

        It is the labelled pixel nearest to the cell's middle, so that thin lines and single pixels are found too.
        """
        step, (height, width) = self._step, indices.shape
        padded = np.pad(indices, ((0, -height % step), (0, -width % step)), constant_values=NO_CLASS)
        squares = padded.reshape(-1, step, padded.shape[1] // step, step).swapaxes(1, 2).reshape(-1, step**2)
        order = np.argsort(np.square(np.indices((step, step)) - step // 2).sum(axis=0), axis=None, kind="stable")
        nearest = order[(squares[:, order] != NO_CLASS).argmax(axis=1)]
        square_rows, square_cols = np.divmod(np.arange(len(squares)), padded.shape[1] // step)
        rows, cols = square_rows * step + nearest // step, square_cols * step + nearest % step
        labels = padded[rows, cols]
        rows, cols = self._on_photo(rows + window.row_off + 0.5, cols + window.col_off + 0.5)
        limits = self._photo.grid.shape
        kept = (labels != NO_CLASS) & (rows >= 0) & (rows < limits[0]) & (cols >= 0) & (cols < limits[1])
        return LabelledPixels.of(self._number, rows[kept], cols[kept], labels[kept], sample)

    def _on_photo(self, rows: np.ndarray, cols: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        target = self._photo.grid
        if self._grid.transform is None:
            return rows * target.shape[0] / self._grid.shape[0], cols * target.shape[1] / self._grid.shape[1]
        xs, ys = self._grid.to_map(cols, rows)
        with np.errstate(invalid="ignore"):
            cols, rows = target.to_pixels(*(self._transformer.transform(xs, ys) if self._transformer else (xs, ys)))
        return rows, cols

    def _touches(self, window: Window) -> bool:
        lattice = np.meshgrid(*(np.linspace(start, end, 3) for start, end in window.toranges()))
        on_photo = zip(self._on_photo(*lattice), self._photo.grid.shape)
        return all(values.max() > 0 and values.min() < limit for values, limit in on_photo)


class SampleRaster:
    """A class raster as samples.

    Args:
        path: The raster.
        position: Its position among the files of samples. Without georeferencing, it labels the photo at that position.
        encoding: The text encoding of its attribute table.
        coding: The band that holds the classes, and the values that mean no class.
    """

    def __init__(self, path: Path, position: int, encoding: str, coding: ClassCoding) -> None:
        self.path, self._position, self._encoding = path, position, encoding
        self._coding = coding

    def scan(self, scan: ClassScan, progress: Progress) -> None:
        """Add the raster's classes to ``scan``."""
        found = scan_classes([self.path], {self.path: self._coding}, self._encoding, progress)
        scan.nodata_values |= found.nodata_values
        for entry in found.entries:
            scan.add(entry, self.path)

    def labelled(self, legend: Legend, photos: Sequence[TeachingPhoto], progress: Progress) -> LabelledPixels:
        """Return about one labelled pixel for each cell of the photos that the raster labels."""
        parts = []
        with open_raster(self.path) as dataset:
            raster, grid = ClassRaster(dataset, legend, coding=self._coding, warn=progress.warn), Grid.of(dataset)
            numbered = list(enumerate(photos))
            if grid.transform is None:
                numbered = [numbered[min(self._position, len(photos) - 1)]]
                if (photo := numbered[0][1]).reader.photo.shape != grid.shape:
                    raise MapTriageError("grid_mismatch", path=self.path, other=photo.path)
            for (number, photo), part in progress.shares(numbered):
                pair = RasterOnPhoto(grid, self.path, number, photo)
                parts += [pair.labelled(window, raster.read(window), 0) for window in part.over(pair.windows)]
        return LabelledPixels.join(parts)
