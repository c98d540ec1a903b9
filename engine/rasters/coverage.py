"""A sheet of labelled regions as polygons whose neighbours share every vertex, a few at a time.

GDAL traces the whole sheet from a temporary raster. Joining the parts of blocks would take gigabytes for one road net.
"""

from __future__ import annotations

import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import rasterio
import shapely
from rasterio import features
from rasterio._err import CPLE_BaseError
from rasterio.errors import RasterioError
from rasterio.io import DatasetReader
from rasterio.windows import Window

from ..outputs import writing
from ..progress import Progress
from .reading import read, strips
from .writing import require_whole

LOT_VERTICES = 2**20
_LINE = 2**31
"""A corner's key is its line times this, plus its place along the line."""
_LAYOUT = {"tiled": True, "compress": "deflate", "zlevel": 1, "bigtiff": "if_safer"}


class Coverage:
    """``blocks`` cover ``shape``. Each label from 0 is one 4-connected region, and a negative one is nothing."""

    def __init__(self, blocks: Iterable[tuple[Window, np.ndarray]], shape: tuple[int, int], progress: Progress) -> None:
        self._rings: dict[int, tuple[np.ndarray, list[int]]] = {}
        with writing(Path(tempfile.gettempdir()), RasterioError, CPLE_BaseError), tempfile.TemporaryDirectory() as work:
            path = Path(work, "labels.tif")
            with rasterio.open(path, "w", "GTiff", *shape[::-1], 1, dtype="int32", **_LAYOUT) as dataset:
                for window, labels in blocks:
                    dataset.write(labels.astype(np.int32), 1, window=window)
            require_whole(path, path.parent.parent)
            with rasterio.open(path) as dataset:
                xs, ys = _junctions(dataset, progress)
                for geometry, label in features.shapes(rasterio.band(dataset, 1), connectivity=4):
                    if label >= 0:
                        rings = [np.array(ring, np.int32) for ring in geometry.pop("coordinates")]
                        self._rings[int(label)] = np.concatenate(rings), [len(ring) for ring in rings]
        self._junctions = np.sort(ys * _LINE + xs), np.sort(xs * _LINE + ys)

    def lots(self) -> Iterator[np.ndarray]:
        """The polygons in pixel coordinates, by label. Each is given once, and then forgotten."""
        lot, vertices = [], 0
        for label in range(len(self._rings)):
            lot.append(self._rings.pop(label))
            vertices += len(lot[-1][0])
            if vertices >= LOT_VERTICES or not self._rings:
                yield self._polygons(lot)
                lot, vertices = [], 0

    def _polygons(self, lot: list[tuple[np.ndarray, list[int]]]) -> np.ndarray:
        corners = np.concatenate([corners for corners, _ in lot])
        ends = np.cumsum([0, *(length for _, lengths in lot for length in lengths)])
        found = [_passed(corners, ends, keys, axis) for axis, keys in enumerate(self._junctions)]
        places, points = (np.concatenate(parts) for parts in zip(*found))
        offsets = ends + np.searchsorted(np.sort(places), ends), np.cumsum([0, *(len(lengths) for _, lengths in lot)])
        vertices = np.insert(corners, places, points, axis=0).astype(float)
        return np.asarray(shapely.from_ragged_array(shapely.GeometryType.POLYGON, vertices, offsets))


def _junctions(dataset: DatasetReader, progress: Progress) -> np.ndarray:
    """The x and y of the pixel corners where three borders meet, so that one region's edge runs straight on."""
    found = []
    for strip in progress.over(strips(dataset.shape)):
        top = max(strip.row_off - 1, 0)
        labels = read(dataset, 1, Window(0, top, strip.width, strip.row_off + strip.height - top))
        upright, level = (labels[:, 1:] != labels[:, :-1]).view(np.uint8), (labels[1:] != labels[:-1]).view(np.uint8)
        rows, cols = np.nonzero(upright[1:] + upright[:-1] + level[:, 1:] + level[:, :-1] == 3)
        found.append([cols + 1, rows + top + 1])
    return np.concatenate(found, axis=1).astype(np.int64)


def _passed(corners: np.ndarray, ends: np.ndarray, junctions: np.ndarray, axis: int) -> tuple[np.ndarray, np.ndarray]:
    """The junctions inside the rings' edges along ``axis``, in order: the corner after each, and its x and y."""
    along = corners[1:, 1 - axis] == corners[:-1, 1 - axis]
    along[ends[1:-1] - 1] = False
    edges = np.flatnonzero(along)
    start, end = (corners[at, 1 - axis].astype(np.int64) * _LINE + corners[at, axis] for at in (edges, edges + 1))
    low = np.searchsorted(junctions, np.minimum(start, end), "right")
    counts = np.searchsorted(junctions, np.maximum(start, end)) - low
    edge = np.repeat(np.arange(len(edges)), counts)
    turn = np.arange(len(edge)) - np.searchsorted(edge, edge)
    line, place = np.divmod(
        junctions[low[edge] + np.where(start[edge] < end[edge], turn, counts[edge] - 1 - turn)], _LINE
    )
    return edges[edge] + 1, np.column_stack([line, place] if axis else [place, line])
