"""Rasterizes a polygon layer into reference labels."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

import numpy as np
import shapely
from rasterio.features import rasterize
from rasterio.transform import Affine
from rasterio.windows import Window

from ..errors import MapTriageError
from ..legend import NO_CLASS, Legend
from ..options import DatasetOptions
from ..rasters.grid import Grid
from ..vectors.attributes import first_non_ascii
from ..vectors.class_fields import class_field, class_indices, class_texts, value_notices
from ..vectors.reading import read_polygons, source_encoding

MAX_FEATURES = 5_000_000


class PolygonLabels:
    """A polygon layer that is held in memory and rasterized window by window onto the grids of photos.

    A pixel takes the class of the smallest polygon that contains its centre. A polygon with an empty class value, or
    one that the option ``nodata`` lists, makes its pixels unlabelled.

    Attributes:
        notices: Warnings about the encoding, and about values that are left out or merged.
    """

    def __init__(self, path: Path, layer: str | None, legend: Legend | None, options: DatasetOptions) -> None:
        self._path = path
        self._fill = NO_CLASS
        if options.uncovered == "background":
            if legend and legend.background is None:
                raise MapTriageError("no_background_to_fill", path=path)
            self._fill = (legend and legend.background) or 0
        too_many = MapTriageError("too_many_labels", path=path, limit=MAX_FEATURES)
        fields = (lambda names: [self._field(names, options.label_field, legend.styled_field)]) if legend else None
        encoding = source_encoding(options.labels or "", options.encoding)
        self._layer = found = read_polygons(path, layer, MAX_FEATURES, too_many, fields, encoding=encoding)
        indices = np.zeros(len(found.shapes), np.uint8)
        self.notices: list[MapTriageError] = []
        if legend and found.values:
            texts = class_texts(next(iter(found.values.values())), options.nodata)
            indices, distinct = class_indices(texts, legend, path), list(filter(None, dict.fromkeys(texts)))
            self.notices = found.text.notices(first_non_ascii(distinct)) + value_notices(distinct, legend, path)
        self._order = np.argsort(-shapely.area(found.shapes), kind="stable")
        self._classes, self.crs = indices[self._order], found.crs
        self.touched = False
        """Whether a polygon has touched a photo yet."""
        self._trees: dict[str | None, shapely.STRtree] = {}

    def __len__(self) -> int:
        return len(self._order)

    def _field(self, fields: list[str], chosen: str, styled: str) -> str:
        if (field := class_field(fields, chosen, styled)) is None:
            raise MapTriageError("which_field", path=self._path, fields=", ".join(fields) or "none")
        return field

    def reader(self, grid: Grid, photo: Path) -> Callable[[Window], np.ndarray]:
        """Return a function that rasterizes a window of the photo's grid into class indices.

        A layer without a CRS is assumed to have the photo's. ``photo`` is used only in error messages.
        """
        if self.crs and grid.transform is None:
            raise MapTriageError("crs_unreachable", path=self._path, other=photo)
        tree = self._tree(grid.crs.to_wkt() if grid.crs and self.crs else None, photo)

        self.touched = self.touched or len(tree.query(grid.outline())) > 0

        def read(window: Window) -> np.ndarray:
            found = np.sort(tree.query(grid.outline(window)))
            labels = np.full((window.height, window.width), self._fill, np.uint8)
            if len(found):
                shapes = zip(tree.geometries[found], self._classes[found].tolist())
                rasterize(
                    shapes, out=labels, transform=grid.placement @ Affine.translation(window.col_off, window.row_off)
                )
            return labels

        return read

    def _tree(self, crs: str | None, photo: Path) -> shapely.STRtree:
        """Return the spatial index of the polygons in ``crs``, ordered from the largest to the smallest."""
        if crs not in self._trees:
            self._trees[crs] = shapely.STRtree(self._layer.shapes_in(crs, photo)[self._order])
        return self._trees[crs]
