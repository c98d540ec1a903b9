"""Reading any tool's raster of class probabilities."""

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
from ..files.atomic import signature
from ..legend import MAX_CLASSES, Legend
from ..progress import Progress
from ..rasters.fill_values import NO_FILL, FillValues
from ..rasters.grid import Grid
from ..rasters.probabilities import (
    SCALES,
    band_descriptions,
    check_sums,
    probability_bands,
    read_probabilities,
    read_sigmoid,
)
from ..rasters.reading import open_raster, pixel_digest, read, strips
from ..rasters.tags import Tags
from ..rasters.warping import source_window, warped
from ..vectors.reading import crs_transformer
from .band_roles import BandRoles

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
    the file cannot hold probabilities. It does not keep the file open. Pixels that are ``fill`` have no probabilities.

    Attributes:
        label_band: The band beside the probabilities that holds the winning class, if there is one.
        class_like_values: The number of different values, if a single band looks like class codes, and otherwise 0.
        confidence_like: Whether a single band looks like the confidence in the winning class.
    """

    def __init__(self, path: Path, progress: Progress, fill: FillValues = NO_FILL) -> None:
        self.path, self._fill = path, fill
        self.class_like_values, self.confidence_like = 0, False
        with open_raster(path) as raster:
            self.grid, self.tags = Grid.of(raster), Tags.decode(raster.tags(), path)
            unusable = raster.colorinterp[0] == ColorInterp.palette or raster.dtypes[0].startswith("complex")
            if unusable or raster.count > MAX_CLASSES + 1 or (self.tags and self.tags.kind != "probabilities"):
                raise MapTriageError("not_a_probability_raster", path=path)
            roles = None if self.tags else BandRoles(raster, fill)
            self._bands = roles.probability_bands if roles else list(raster.indexes)
            self.label_band = roles.label_band if roles else None
            if roles and len(roles.bands) == 2 and roles.confidence_band:
                raise MapTriageError("looks_like_confidence", path=path)
            names, first = band_descriptions(raster), self.label_band.first if self.label_band else None
            self.classes = _model_classes([names[band - 1] for band in self._bands], self.tags, path, first)
            if len(self.classes.legend) == raster.count:
                self._bands = probability_bands(raster, self.classes.legend)
            self._full_scale = 1.0
            if roles and self.classes.sigmoid:
                self._check_single_band(raster, roles, progress.part(0, 0))
            elif roles:
                check_sums(raster, self._bands, progress.part(0, 0), fill)
            self.digest = pixel_digest(raster, progress)
            if fill or (roles and len(self._bands) < len(roles.bands)):
                self.digest = signature(self.digest, self._bands, repr(fill))

    def _check_single_band(self, raster: DatasetReader, roles: BandRoles, progress: Progress) -> None:
        """Find the band's scale, and note whether it looks like classes or like confidence."""
        self._full_scale = _full_scale(raster, self._fill, progress)
        values, unnamed = roles.distinct, not self.classes.named
        binary = set(values.tolist()) <= {0, self._full_scale}
        patchy = not (values % 1).any() and not roles.is_graded and not binary
        if patchy and len(values) <= _MOST_CODES and not roles.names[1].lower().startswith(("prob", "p_")):
            self.class_like_values = len(values)
        # The winner of two classes never has less than half. A 0 may be fill.
        sure = values[values > 0]
        high = not binary and sure.size > 0 and sure[0] >= 0.49 * self._full_scale
        self.confidence_like = "conf" in roles.names[1].lower() or (unnamed and bool(high))

    def winners(self, raster: DatasetReader, window: Window, probabilities: np.ndarray) -> np.ndarray:
        """Return scores whose largest is the mapped class: the label band's class if any, else the most likely one."""
        if not self.label_band or self.label_band.first is None:
            return probabilities
        values = np.arange(len(probabilities)) + self.label_band.first
        chosen = read(raster, self.label_band.band, window) == values[:, None, None]
        return np.asarray(probabilities + 2 * chosen, np.float32)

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
            return read_probabilities(raster, self._bands, window, self._fill)
        values, valid = read_sigmoid(raster, window, self._fill)
        values = np.minimum(values / np.float32(self._full_scale), 1)
        return np.stack([1 - values, values]), valid

    def _transformer_from(self, grid: Grid, other: Path) -> Transformer | None:
        """Return the transformer from the CRS of ``grid`` to this raster's, or None if none is needed or possible."""
        if not (grid.crs and self.grid.crs and _on_earth(grid, self.grid)):
            return None
        return crs_transformer(grid.crs.to_wkt(), self.grid.crs.to_wkt(), other, self.path)


def _on_earth(*grids: Grid) -> bool:
    """Return whether every grid has a projected or geographic CRS, and not a local one or none."""
    return all(grid.crs and (grid.crs.is_projected or grid.crs.is_geographic) for grid in grids)


def _model_classes(names: list[str], tags: Tags | None, path: Path, first: int | None) -> ModelClasses:
    """Return the model's classes from the raster's tags, or else from ``names``, which are its band descriptions.

    ``first`` is the code of the first class, if a band of labels shows it.
    """
    if tags and len(tags.legend) == len(names):
        return ModelClasses(tags.legend, named=True, coded=True, sigmoid=False)
    sigmoid, distinct = len(names) == 1, len({name.casefold() for name in names}) == len(names)
    coded = distinct and not sigmoid and all(re.fullmatch(r"[0-9]{1,4}", name) for name in names)
    named = distinct and not any(_GENERIC_BAND_NAME.fullmatch(name) or name.isdecimal() for name in names)
    if not (named or coded):
        names = [f"Band {number}" for number in range(1, len(names) + 1)]
    rows = [{"code": int(name) if coded else code, "name": name} for code, name in enumerate(names, first or sigmoid)]
    if sigmoid:
        rows.insert(0, {"code": 0, "name": "Rest" if names[0].casefold() == "other" else "Other", "background": "yes"})
    return ModelClasses(Legend.from_json(rows, path), named, coded or first is not None, sigmoid)


def _full_scale(raster: DatasetReader, fill: FillValues, progress: Progress) -> float:
    """Return the value that means a probability of 1 in a single band.

    It is the scale that the file states if the values fit it, or else the smallest of ``SCALES`` that they fit.
    """
    windows = progress.over(strips(raster.shape))
    largest = max(float(read_sigmoid(raster, window, fill)[0].max()) for window in windows)
    stated = [1 / raster.scales[0]] if 0 < raster.scales[0] < 1 else []
    scale = next((scale for scale in (*stated, *SCALES) if largest <= scale * 1.001), None)
    if scale is None:
        raise MapTriageError("not_a_probability_raster", path=raster.name)
    if scale != 1 and not stated and (scale, raster.dtypes[0]) not in ((255, "uint8"), (65_535, "uint16")):
        progress.warn(MapTriageError("scale_assumed", path=raster.name, value=scale))
    return float(scale)
