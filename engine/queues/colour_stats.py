"""The mean colour and the contrast of the photo in each unit, which are features for active learning.

They are optional, so a photo that is missing or unusable gives NaN and no error.
"""

from __future__ import annotations

from contextlib import ExitStack, suppress

import numpy as np
from rasterio.io import DatasetReader
from rasterio.windows import Window

from ..errors import MapTriageError
from ..mosaic.sheets import Sheet
from ..rasters.bands import RGB, choose_bands, palette_of
from ..rasters.class_codes import unique_with_inverse
from ..rasters.grid import Grid, require_same_grid
from ..rasters.reading import open_raster, read
from ..vectors.writing import Columns

SAMPLED = np.s_[::2, ::2]
"""Selects every second row and column. A quarter of the pixels is enough for a mean."""


class PhotoColours:
    """A reader of the photo's colours in the windows of a sheet.

    The photo is used only if it has no palette, and is on the sheet's grid or on the grid that the sheet was cut or
    resampled from. It stays open until ``files`` is closed.

    Attributes:
        dataset: The photo, or None if it is unusable.
        scale: The photo's rows for each row of the sheet, or 1 if they are fewer.
    """

    def __init__(self, sheet: Sheet, classes: DatasetReader, files: ExitStack) -> None:
        self._shape, self.scale = sheet.grid.shape, 1.0
        self.dataset: DatasetReader | None = None
        if sheet.photo is None:
            return
        with suppress(MapTriageError):
            dataset = files.enter_context(open_raster(sheet.photo))
            box = Grid.of(dataset).box_under(sheet.grid)
            if box is None:
                require_same_grid(dataset, classes)
            self._box = box or Window(0, 0, dataset.width, dataset.height)
            self.scale = max(1.0, self._box.height / self._shape[0])
            self._bands = choose_bands(dataset, RGB if dataset.count >= len(RGB) else ("gray",), ())
            self.dataset = dataset if palette_of(dataset) is None else None

    def read(self, window: Window) -> np.ndarray | None:
        """Return red, green and blue at the ``SAMPLED`` pixels of ``window``, or None if the photo is unusable.

        The shape is (3, rows, columns), and nodata is NaN. A grey photo gives three equal bands.
        """
        if self.dataset is None:
            return None
        box = self._box
        row_scale, col_scale = box.height / self._shape[0], box.width / self._shape[1]
        left, top = box.col_off + window.col_off * col_scale, box.row_off + window.row_off * row_scale
        photo_window = Window(left, top, window.width * col_scale, window.height * row_scale)
        try:
            bands = read(
                self.dataset, self._bands, photo_window, out_shape=(len(self._bands), window.height, window.width)
            )
        except MapTriageError:
            self.dataset = None
            return None
        values = bands[(slice(None), *SAMPLED)].astype(np.float32)
        if self.dataset.nodata is not None:
            values[:, (values == self.dataset.nodata).all(axis=0)] = np.nan
        return np.broadcast_to(values, (len(RGB), *values.shape[1:]))


class ColourStats:
    """Running sums of the photo's colours for each of ``count`` units."""

    def __init__(self, count: int) -> None:
        # The rows are the pixel count and the sums of red, green, blue and squared brightness.
        self._sums = np.zeros((5, count))

    def add(self, colours: np.ndarray, labels: np.ndarray, counted: np.ndarray) -> None:
        """Add one block's ``colours``, as ``PhotoColours.read`` returns them.

        ``labels`` has each pixel's unit, and ``counted`` marks the pixels to include. Both are at full resolution.
        """
        brightness = colours.mean(axis=0)
        known = counted[SAMPLED] & np.isfinite(brightness)
        present, local = unique_with_inverse(labels[SAMPLED][known])
        squares = np.square(brightness[known], dtype=np.float64)
        for sums, values in zip(self._sums, (None, *(band[known] for band in colours), squares)):
            sums[present] += np.bincount(local, values, len(present))

    def columns(self, kept: np.ndarray) -> Columns:
        """Return the columns ``red``, ``green``, ``blue`` and ``contrast`` of the units numbered ``kept``.

        The colours are means, and contrast is the standard deviation of brightness. A unit with no sampled colour has
        NaN.
        """
        with np.errstate(invalid="ignore"):
            *means, squares = self._sums[1:, kept] / self._sums[0, kept]
            return {**dict(zip(RGB, means)), "contrast": np.sqrt(np.maximum(squares - np.mean(means, axis=0) ** 2, 0))}
