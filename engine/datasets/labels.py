"""Reads a tile's reference labels as class indices, from a label raster or from polygons."""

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
from ..progress import Progress
from ..rasters.class_codes import ClassCodes, ClassCoding, fill_of
from ..rasters.classes import ClassRaster, class_bands, palette_of
from ..rasters.grid import Grid, require_same_grid
from ..rasters.reading import open_raster, read, read_valid
from .folders import VECTOR_SUFFIXES
from .polygon_labels import PolygonLabels
from .tiles import Tile

_LARGE = 2048**2
"""Above this many pixels, a label raster's coding is cached. For a colour picture, finding it reads every pixel."""


@dataclass(frozen=True)
class OpenTile:
    """A tile whose files are open.

    Attributes:
        base_raster: The raster that defines the tile's grid, which is the photo, or the labels if there is no photo.
        labels: A function that reads a window as class indices, with ``NO_CLASS`` for unlabelled pixels.
    """

    base_raster: DatasetReader
    labels: Callable[[Window], np.ndarray]


class Labels:
    """Opens tiles to read their labels, and caches each polygon layer so that it is read only once.

    Without a legend, every labelled pixel has the class index 0. ``progress`` is warned of values that are read in a
    way that the user did not ask for, once for each kind of warning and value.
    """

    def __init__(self, legend: Legend | None, options: DatasetOptions, progress: Progress | None = None) -> None:
        self._legend, self._options, self._progress = legend, options, progress
        self._coding = ClassCoding(nodata=options.nodata)
        self._warned: set[tuple[str, object]] = set()
        self._layers: dict[tuple[Path, str | None], PolygonLabels] = {}
        self._large_raster_codes: dict[Path, ClassCodes] = {}

    @contextmanager
    def open(self, tile: Tile) -> Iterator[OpenTile]:
        """Open a tile's files. A label raster that is not on the photo's grid raises a ``MapTriageError``."""
        if tile.label is None:
            raise MapTriageError("unpaired", path=tile.path, folder="label")
        with ExitStack() as files:
            base_raster = files.enter_context(open_raster(tile.path))
            if (key := (tile.label, tile.layer)) in self._layers or holds_polygons(tile.label):
                if key not in self._layers:
                    self._layers[key] = PolygonLabels(*key, self._legend, self._options)
                    for notice in self._layers[key].notices:
                        self._warn(notice)
                yield OpenTile(base_raster, self._layers[key].reader(Grid.of(base_raster), tile.path))
                return
            raster = files.enter_context(open_raster(tile.label))
            require_same_grid(raster, base_raster)
            if self._legend is None:
                yield OpenTile(base_raster, self._presence(raster))
                return
            codes, warn = self._large_raster_codes.get(tile.label), self._warn if self._progress else None
            classes = ClassRaster(raster, self._legend, codes, self._coding, warn)
            if raster.width * raster.height > _LARGE:
                self._large_raster_codes[tile.label] = classes.codes
            yield OpenTile(base_raster, classes.read)

    def _warn(self, problem: MapTriageError) -> None:
        key = (problem.code, problem.params.get("value", problem.params.get("values")))
        if self._progress and key not in self._warned:
            self._warned.add(key)
            self._progress.warn(problem)

    def _presence(self, raster: DatasetReader) -> Callable[[Window], np.ndarray]:
        """Return a window reader that gives 0 for labelled pixels and ``NO_CLASS`` for the others."""
        bands = class_bands(raster)
        fill = fill_of(self._coding, palette_of(raster, bands))

        def labelled(window: Window) -> np.ndarray:
            stored = read(raster, bands, window)
            known = read_valid(raster, bands, window) & ~fill.mask(stored)
            if len(bands) == 1 and (unmarked := known & (stored[0] == NO_CLASS)).any():
                self._warn(MapTriageError("fill_assumed", path=raster.name, value=str(NO_CLASS)))
                known &= ~unmarked
            return np.where(known, 0, NO_CLASS).astype(np.uint8)

        return labelled

    def require_overlap(self) -> None:
        """Raise a ``MapTriageError`` if there are label polygons and none touched a photo that has been opened.

        Call this after opening the tiles. Polygons in a wrong CRS would otherwise turn every pixel into background.
        """
        filled = [(path, layer) for (path, _), layer in self._layers.items() if len(layer)]
        if filled and not any(layer.touched for _, layer in filled):
            path, layer = filled[0]
            raise MapTriageError("labels_astray", path=path, crs=str(layer.crs or "that of the photos")[:60])


def holds_polygons(path: Path) -> bool:
    """Return whether a label file is a vector file. A GeoPackage or geodatabase is one unless it opens as a raster."""
    if path.suffix.lower() in (".gpkg", ".gdb"):
        with suppress(MapTriageError), open_raster(path):
            return False
        return True
    return path.suffix.lower() in VECTOR_SUFFIXES
