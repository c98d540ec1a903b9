"""Reading any tool's raster of class probabilities, and telling such a raster from a class raster."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from pyproj import Transformer
from rasterio.enums import ColorInterp
from rasterio.io import DatasetReader
from rasterio.windows import Window

from ..errors import MapTriageError
from ..legend import MAX_CLASSES, Legend
from ..progress import Progress
from ..rasters.class_codes import UNKNOWN, ClassCodes
from ..rasters.grid import Grid
from ..rasters.probabilities import (
    band_descriptions,
    class_bands_of,
    probability_bands,
    read_probabilities,
    read_sigmoid,
    sums_are_constant,
)
from ..rasters.reading import open_raster, pixel_digest, read_decimated, strips
from ..rasters.tags import Tags
from ..rasters.warping import source_window, warped
from ..vectors.reading import crs_transformer

_SCALES = (1, 100, 255, 1000, 10_000, 65_535)
_MOST_CODES = 60
_GENERIC_BAND_NAME = re.compile(
    r"((band|b|layer|lyr|channel)[ _.]?\d+|prob[a-z]*|gr[ae]y|red|green|blue|alpha)?", re.IGNORECASE
)


@dataclass(frozen=True)
class ModelClasses:
    """The classes that the bands of a probability raster stand for.

    Attributes:
        legend: The classes in band order. If the file gives no codes, they count from 0. If it gives no names either,
            they are ``Band 1`` and so on.
        named: Whether the names come from the file.
        coded: Whether the codes come from the file.
        sigmoid: Whether the raster has a single band. It then has two classes, which are everything else and the band's
            own class.
    """

    legend: Legend
    named: bool
    coded: bool
    sigmoid: bool


class ProbabilityRaster:
    """A raster with one band of probabilities for each class of a model, or with a single sigmoid band.

    The constructor reads the whole file to compute ``digest``, which is a hash of its pixels, and raises an error if
    the file cannot hold probabilities. It does not keep the file open.
    """

    def __init__(self, path: Path, progress: Progress) -> None:
        self.path = path
        with open_raster(path) as raster:
            self.grid, self.tags = Grid.of(raster), Tags.decode(raster.tags(), path)
            self._bands = class_bands_of(raster)
            unusable = raster.colorinterp[0] == ColorInterp.palette or raster.dtypes[0].startswith("complex")
            if unusable or len(self._bands) > MAX_CLASSES or (self.tags and self.tags.kind != "probabilities"):
                raise MapTriageError("not_a_probability_raster", path=path)
            self.classes = _model_classes(band_descriptions(raster)[: len(self._bands)], self.tags, path)
            if len(self.classes.legend) == raster.count:
                self._bands = probability_bands(raster, self.classes.legend)
            self._full_scale = _full_scale(raster, progress.part(0, 0)) if self.classes.sigmoid else 1
            self.digest = pixel_digest(raster, progress)

    def overlaps(self, grid: Grid, other: Path) -> bool:
        """Return whether this raster overlaps ``grid``. ``other`` is the grid's file, which error messages name."""
        whole = Window(0, 0, *grid.shape[::-1])
        if self.is_on(grid):
            return True
        if self.grid.transform is None or grid.transform is None:
            return False
        return source_window(self.grid, grid, self._transformer_from(grid, other), whole) is not None

    def is_on(self, grid: Grid) -> bool:
        """Return whether this raster has the same pixels as ``grid``, so that it needs no resampling.

        A local or missing CRS is assumed to equal the other CRS. Without a geotransform, only the sizes are compared.
        """
        if self.grid.shape != grid.shape or self.grid.transform is None or grid.transform is None:
            return self.grid.shape == grid.shape
        aligned = self.grid.box_under(grid) == Window(0, 0, *grid.shape[::-1])
        return aligned and (not _on_earth(self.grid, grid) or self.grid.crs == grid.crs)

    def read(self, raster: DatasetReader, grid: Grid, other: Path, window: Window) -> np.ndarray:
        """Return the probabilities in ``window`` of ``grid``, resampled if necessary.

        ``raster`` is this file, already open, and ``other`` is the grid's file, which error messages name. The result
        has shape (classes, rows, columns), with NaN for nodata.
        """
        if self.is_on(grid):
            values, valid = self._read(raster, window)
            return np.where(valid, values, np.float32("nan"))
        count, transformer = len(self.classes.legend), self._transformer_from(grid, other)
        return warped(partial(self._read, raster), count, self.grid, grid, transformer, window)

    def _read(self, raster: DatasetReader, window: Window) -> tuple[np.ndarray, np.ndarray]:
        """Return the probabilities in a window of this raster's own grid, and a mask of the valid pixels."""
        if not self.classes.sigmoid:
            return read_probabilities(raster, self._bands, window)
        values, valid = read_sigmoid(raster, window)
        values = np.minimum(values / np.float32(self._full_scale), 1)
        return np.stack([1 - values, values]), valid

    def _transformer_from(self, grid: Grid, other: Path) -> Transformer | None:
        """Return the transformer from the CRS of ``grid`` to this raster's, or None if none is needed or possible."""
        if not (grid.crs and self.grid.crs and _on_earth(grid, self.grid)):
            return None
        return crs_transformer(grid.crs.to_wkt(), self.grid.crs.to_wkt(), other, self.path)


def holds_probabilities(path: Path, legend: Legend | None) -> bool:
    """Return whether a raster that was given as a map holds probabilities, and not class codes or class colours.

    MapTriage's tags decide if the raster has them. Otherwise this is a guess from a decimated read of its values.
    """
    with open_raster(path) as raster:
        if tags := Tags.decode(raster.tags(), path):
            return tags.kind == "probabilities"
        if raster.dtypes[0].startswith("complex"):
            return False
        bands = class_bands_of(raster)
        values = read_decimated(raster, bands).reshape(len(bands), -1).astype(np.float64)
        values = values[:, np.isfinite(values).all(axis=0) & (values != raster.nodata).any(axis=0) & values.any(axis=0)]
        if not values.size or values.min() < 0:
            return False
        if len(bands) == 1:
            graded = values.max() <= 255 and (legend is None or len(legend) == 2) and _is_graded(raster, values)
            return bool(graded or ((values % 1).any() and values.max() <= 1.001))
        if len(bands) == 3 and raster.dtypes[0] == "uint8":
            return _rgb_holds_probabilities(values.astype(np.uint8)[:, None], legend)
        return sums_are_constant(values.sum(axis=0), len(bands) * ("int" in raster.dtypes[0])) or bool(
            values.max() <= 1.001
        )


def _is_graded(raster: DatasetReader, values: np.ndarray) -> bool:
    """Return whether one band takes most of the values in a long range, as percentages do and class codes do not."""
    count = len(np.unique(values.round()))
    return raster.colorinterp[0] != ColorInterp.palette and count > max(_MOST_CODES, np.ptp(values) / 2)


def _rgb_holds_probabilities(colours: np.ndarray, legend: Legend | None) -> bool:
    """Return whether three bands of bytes are probabilities and not class colours.

    They are if they sum to about 255 or 100, unless they are all colours of the legend or, without a legend, pure red,
    green and blue.
    """
    sums = colours.sum(axis=0, dtype=np.int64)
    if not any((np.abs(sums - total) <= 3).all() for total in (100, 255)):
        return False
    if legend is None:
        return not np.isin(colours, (0, 255)).all()
    codes = ClassCodes(legend, preview=colours)
    return bool((codes.indices(codes.values(colours)) == UNKNOWN).any())


def _on_earth(*grids: Grid) -> bool:
    """Return whether every grid has a projected or geographic CRS, and not a local one or none."""
    return all(grid.crs and (grid.crs.is_projected or grid.crs.is_geographic) for grid in grids)


def _model_classes(names: list[str], tags: Tags | None, path: Path) -> ModelClasses:
    """Return the model's classes from the raster's tags, or else from ``names``, which are its band descriptions."""
    if tags and len(tags.legend) == len(names):
        return ModelClasses(tags.legend, named=True, coded=True, sigmoid=False)
    sigmoid, distinct = len(names) == 1, len({name.casefold() for name in names}) == len(names)
    coded = distinct and not sigmoid and all(re.fullmatch(r"[0-9]{1,4}", name) for name in names)
    named = distinct and not any(_GENERIC_BAND_NAME.fullmatch(name) or name.isdecimal() for name in names)
    if not (named or coded):
        names = [f"Band {number}" for number in range(1, len(names) + 1)]
    rows = [{"code": int(name) if coded else code, "name": name} for code, name in enumerate(names, sigmoid)]
    if sigmoid:
        rows.insert(0, {"code": 0, "name": "Rest" if names[0].casefold() == "other" else "Other", "background": "yes"})
    return ModelClasses(Legend.from_json(rows, path), named, coded, sigmoid)


def _full_scale(raster: DatasetReader, progress: Progress) -> float:
    """Return the value that means a probability of 1 in a single band.

    It is the scale that the file states if the values fit it, or else the smallest of ``_SCALES`` that they fit.
    """
    largest = max(float(read_sigmoid(raster, window)[0].max()) for window in progress.over(strips(raster.shape)))
    stated = [1 / raster.scales[0]] if 0 < raster.scales[0] < 1 else []
    scale = next((scale for scale in (*stated, *_SCALES) if largest <= scale * 1.001), None)
    if scale is None:
        raise MapTriageError("not_a_probability_raster", path=raster.name)
    if scale != 1 and not stated and (scale, raster.dtypes[0]) not in ((255, "uint8"), (65_535, "uint16")):
        progress.warn(MapTriageError("scale_assumed", path=raster.name, value=scale))
    return float(scale)
