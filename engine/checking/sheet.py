"""One sheet of a map together with its photo, read tile by tile."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from rasterio.windows import Window
from torch import Tensor

from ..models.taught.features import CELL
from ..models.taught.places import places_of
from ..rasters.reading import blocks
from ..teaching.feature_cache import FeatureCache
from ..teaching.photos import TeachingPhoto
from .scratch import ScratchArray

TILE = 1024
"""The side in pixels of the windows that are worked on at once."""


@dataclass(frozen=True)
class ObjectRaster:
    """The object of the map at each pixel of a sheet.

    Attributes:
        pieces: A number for each pixel, which is 0 where the map has no class.
        objects: The object that each such number stands for, or -1.
    """

    pieces: ScratchArray
    objects: np.ndarray

    def read(self, window: Window) -> np.ndarray:
        """Return each pixel's object or -1, in any window."""
        return np.asarray(self.objects[self.pieces.read(window)])


@dataclass(frozen=True)
class Tile:
    """The map and the photo in a window of whole cells.

    Attributes:
        window: The window.
        objects: Each pixel's object, or -1 where the map has no class or the photo no data.
        colours: The main components of each pixel's colour, of shape (channel, row, column).
        places: The cells' places, of shape (cell row, cell column, 2).
    """

    window: Window
    objects: np.ndarray
    colours: Tensor
    places: np.ndarray


class ComparedSheet:
    """A sheet's objects, its photo and the features of its cells, all on the photo's grid in ``cache``.

    Args:
        cache: Computes the features.
        number: The photo's position in it.
        objects: The map's objects on the same grid.
        folder: The folder for the features. Those that it already has are not computed again.

    Attributes:
        shift: The rows and columns by which the map is moved to fit the photo.
        opinion: A model's probabilities for each cell, with NaN where it has none, if a model is used.
    """

    def __init__(self, cache: FeatureCache, number: int, objects: ObjectRaster, folder: Path) -> None:
        self._cache, self._number, self.objects = cache, number, objects
        self.photo: TeachingPhoto = cache.photos.items[number]
        self.cell_shape = rows, cols = tuple(-(-side // CELL) for side in self.photo.grid.shape)
        self.windows = blocks((rows * CELL, cols * CELL), TILE, TILE)
        self.features = ScratchArray(
            folder / f"features{number}", (rows, cols, sum(cache.extractor.sizes.values())), "f2"
        )
        self._computed = ScratchArray(
            folder / f"computed{number}", (rows * CELL // TILE + 1, cols * CELL // TILE + 1), "u1"
        )
        self.shift = 0, 0
        self.opinion: ScratchArray | None = None

    def tile(self, window: Window) -> Tile | None:
        """Read a window of whole cells that starts inside the sheet, or return None if it has nothing to compare."""
        objects = self.objects.read(moved(window, -self.shift[0], -self.shift[1]))
        if objects.max() < 0:
            return None
        pixels, valid = self.photo.read(window)
        objects[~valid] = -1
        if objects.max() < 0:
            return None
        rows, cols = (np.arange(start + CELL // 2, end, CELL) for start, end in window.toranges())
        places = np.moveaxis(places_of(self.photo.to_places, rows[:, None], cols), 0, 2)
        return Tile(window, objects, self._cache.extractor.guide(torch.from_numpy(pixels)[None])[0], places)

    def compute_features(self, window: Window) -> None:
        """Compute and keep the features of one of ``windows``."""
        flag = Window(window.col_off // TILE, window.row_off // TILE, 1, 1)
        if not self._computed.read(flag).item():
            self.features.write(in_cells(window), self._cache.compute(self._number, window).clamp(-1e3, 1e3).numpy())
            self._computed.write(flag, np.ones((1, 1)))

    def cell_features(self, window: Window) -> np.ndarray:
        """Return the features (cell, feature) in a window of whole cells. Those that were not computed are 0."""
        return torch.from_numpy(self.features.read(in_cells(window))).flatten(0, 1).float().numpy()

    def cell_places(self, cells: np.ndarray) -> np.ndarray:
        """Return the places (cell, 2) of cells, which are numbered row by row over the sheet."""
        rows, cols = np.divmod(cells, self.cell_shape[1])
        return places_of(self.photo.to_places, (rows + 0.5) * CELL, (cols + 0.5) * CELL).T


def moved(window: Window, rows: int, cols: int) -> Window:
    """Return a window that is moved down by ``rows`` and right by ``cols``."""
    return Window(window.col_off + cols, window.row_off + rows, window.width, window.height)


def grown(window: Window, margin: int) -> Window:
    """Return a window with a margin on each side, whether or not that lies on the sheet."""
    return Window(
        window.col_off - margin, window.row_off - margin, window.width + 2 * margin, window.height + 2 * margin
    )


def in_cells(window: Window) -> Window:
    """Return a window of whole cells in the unit of cells."""
    return Window(*(value // CELL for value in window.flatten()))
