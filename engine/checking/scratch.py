"""Arrays of a sheet's size that are kept in temporary files, so that memory does not grow with the sheet."""

from __future__ import annotations

import math
from pathlib import Path

import numpy as np
from numpy.typing import DTypeLike
from rasterio.windows import Window

from ..files.atomic import writing
from ..geometry.boxes import overlap, within
from ..rasters.reading import box_of


class ScratchArray:
    """An uncompressed array on disk, whose first two axes are rows and columns. What was never written reads as 0.

    It is not memory-mapped, because mapped pages count as the job's memory, and a full disk would crash the process.
    An existing file keeps its content.
    """

    def __init__(self, path: Path, shape: tuple[int, ...], dtype: DTypeLike) -> None:
        self.shape, self._path, self._dtype = shape, path, np.dtype(dtype)
        self._item_bytes = math.prod(shape[2:]) * self._dtype.itemsize
        with writing(path), path.open("ab") as file:
            file.truncate(shape[0] * shape[1] * self._item_bytes)

    def write(self, window: Window, values: np.ndarray) -> None:
        """Write the values of a window that lies inside the array."""
        with writing(self._path), self._path.open("r+b", buffering=0) as file:
            for row, line in enumerate(np.ascontiguousarray(values, self._dtype), window.row_off):
                file.seek((row * self.shape[1] + window.col_off) * self._item_bytes)
                if file.write(line.data) != line.nbytes:
                    raise OSError(0, "part of it did not reach the disk")

    def read(self, window: Window, fill: float = 0) -> np.ndarray:
        """Return the values of any window, with ``fill`` where it goes beyond the array."""
        values, box = np.full((window.height, window.width, *self.shape[2:]), fill, self._dtype), box_of(window)
        if part := overlap(box, (0, 0, self.shape[0], self.shape[1])):
            with self._path.open("rb", buffering=0) as file:
                for row, line in enumerate(values[within(part, box)], part[0]):
                    file.seek((row * self.shape[1] + part[1]) * self._item_bytes)
                    file.readinto(line.data)
        return values

    def take(self, positions: np.ndarray) -> np.ndarray:
        """Return the values at single places, which are numbered row by row."""
        values = np.empty((len(positions), 1, *self.shape[2:]), self._dtype)
        with self._path.open("rb", buffering=0) as file:
            for position, item in zip(positions.tolist(), values):
                file.seek(position * self._item_bytes)
                file.readinto(item.data)
        return values[:, 0]
