"""A tile's reference labels as class indices, from a raster or from polygons."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from rasterio.io import DatasetReader
from rasterio.windows import Window

from ..errors import MapTriageError
from ..legend import NO_CLASS, Legend
from ..options import DatasetOptions
from ..rasters.class_codes import ClassCodes
from ..rasters.classes import ClassRaster, class_bands
from ..rasters.grid import Grid, require_same_grid
from ..rasters.reading import open_raster, read, read_valid
from .folders import VECTOR_SUFFIXES
from .polygon_labels import PolygonLabels
from .tiles import Tile

_LARGE = 2048**2
"""Above this many pixels, how a raster is coded is found out once. For a picture, that means reading all of it."""


@dataclass(frozen=True)
class OpenTile:
    """``frame`` is the raster that gives the tile its grid: its photo, or else its labels."""

    frame: DatasetReader
    labels: Callable[[Window], np.ndarray]


class Labels:
    """Opens tiles. A polygon layer is read once. Without a legend, whatever is labelled has the index 0."""

    def __init__(self, legend: Legend | None, options: DatasetOptions) -> None:
        self._legend, self._options = legend, options
        self._layers: dict[tuple[Path, str | None], PolygonLabels] = {}
        self._large: dict[Path, ClassCodes] = {}

    @contextmanager
    def open(self, tile: Tile) -> Iterator[OpenTile]:
        if tile.label is None:
            raise MapTriageError("unpaired", path=tile.path, folder="label")
        with ExitStack() as files:
            frame = files.enter_context(open_raster(tile.path))
            if (key := (tile.label, tile.layer)) in self._layers or holds_polygons(tile.label):
                if key not in self._layers:
                    self._layers[key] = PolygonLabels(*key, self._legend, self._options)
                yield OpenTile(frame, self._layers[key].on(Grid.of(frame), tile.path))
                return
            raster = files.enter_context(open_raster(tile.label))
            require_same_grid(raster, frame)
            if self._legend is None:
                yield OpenTile(frame, _presence(raster))
                return
            classes = ClassRaster(raster, self._legend, self._large.get(tile.label))
            if raster.width * raster.height > _LARGE:
                self._large[tile.label] = classes.codes
            yield OpenTile(frame, classes.read)

    def require_overlap(self) -> None:
        """Once the tiles have been opened. Polygons in a wrong CRS would otherwise leave all background."""
        filled = [(path, layer) for (path, _), layer in self._layers.items() if len(layer)]
        if filled and not any(layer.touched for _, layer in filled):
            path, layer = filled[0]
            raise MapTriageError("labels_astray", path=path, crs=str(layer.crs or "that of the photos")[:60])


def holds_polygons(path: Path) -> bool:
    if path.suffix.lower() in (".gpkg", ".gdb"):
        with suppress(MapTriageError), open_raster(path):
            return False
        return True
    return path.suffix.lower() in VECTOR_SUFFIXES


def _presence(raster: DatasetReader) -> Callable[[Window], np.ndarray]:
    bands = class_bands(raster)

    def labelled(window: Window) -> np.ndarray:
        known = read_valid(raster, bands, window) & ((read(raster, bands[0], window) != NO_CLASS) | (len(bands) > 1))
        return np.where(known, 0, NO_CLASS).astype(np.uint8)

    return labelled
