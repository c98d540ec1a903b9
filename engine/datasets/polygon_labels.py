"""Reference labels from a polygon layer."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pyogrio
import shapely
from pyogrio import raw
from pyproj import Transformer
from pyproj.exceptions import ProjError
from rasterio.features import rasterize
from rasterio.transform import Affine
from rasterio.windows import Window

from ..errors import MapTriageError
from ..legend import NO_CLASS, Legend
from ..options import DatasetOptions
from ..rasters.grid import Grid
from ..rasters.polygon_files import known_crs, open_polygons, polygonal

MAX_FEATURES = 5_000_000
_USUAL_FIELDS = ("class", "code", "label", "class_name", "dn", "ann_cd")


class PolygonLabels:
    """A pixel takes the class of the smallest polygon that holds its centre. An empty class is unlabelled."""

    def __init__(self, path: Path, layer: str | None, legend: Legend | None, options: DatasetOptions) -> None:
        self._path = path
        self._fill = NO_CLASS
        if options.uncovered == "background":
            if legend and legend.background is None:
                raise MapTriageError("no_background_to_fill", path=path)
            self._fill = (legend and legend.background) or 0
        with open_polygons(path, layer) as (address, name):
            info = pyogrio.read_info(address, layer=name)
            columns = [self._field(list(info["fields"]), options.label_field)] if legend and info["features"] else []
            _, _, wkb, values = raw.read(
                address, layer=name, columns=columns, force_2d=True, max_features=MAX_FEATURES + 1
            )
            shapes = polygonal(shapely.from_wkb(wkb, on_invalid="fix"))
        if len(shapes) > MAX_FEATURES:
            raise MapTriageError("too_many_labels", path=path, limit=MAX_FEATURES)
        indices = self._indices(values[0].tolist(), legend) if legend and columns else np.zeros(len(shapes), np.uint8)
        order = np.argsort(-shapely.area(shapes), kind="stable")
        self._shapes, self._classes, self.crs = shapes[order], indices[order], known_crs(info["crs"])
        self.touched = False
        """Whether a polygon has touched a photo yet."""
        self._trees: dict[str | None, shapely.STRtree] = {}

    def __len__(self) -> int:
        return len(self._shapes)

    def _field(self, fields: list[str], chosen: str) -> str:
        named = {field.casefold(): field for field in fields}
        for name in [chosen.casefold()] if chosen else _USUAL_FIELDS:
            if name in named:
                return named[name]
        if len(fields) == 1 and not chosen:
            return fields[0]
        raise MapTriageError("which_field", path=self._path, fields=", ".join(fields) or "none")

    def _indices(self, values: list[Any], legend: Legend) -> np.ndarray:
        texts = [f"{value:g}" if isinstance(value, float) else str(value).strip() for value in values]
        known = dict.fromkeys(("", "None", "nan", str(NO_CLASS)), NO_CLASS)
        for text in dict.fromkeys(texts):
            try:
                known[text] = legend.codes.index(legend.code_of(int(text) if text.isdecimal() else text))
            except MapTriageError:
                if text not in known:
                    raise MapTriageError("unknown_code", path=self._path, value=text) from None
        return np.array([known[text] for text in texts], np.uint8)

    def on(self, grid: Grid, photo: Path) -> Callable[[Window], np.ndarray]:
        """A reader of windows of the photo's grid. A layer without a CRS is taken to have the photo's."""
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
        if crs not in self._trees:
            shapes = self._shapes
            if crs:
                try:
                    transformer = Transformer.from_crs(self.crs, crs, always_xy=True)
                except ProjError as error:
                    raise MapTriageError("crs_unreachable", path=self._path, other=photo) from error
                shapes = shapely.transform(shapes, transformer.transform, interleaved=False)
            self._trees[crs] = shapely.STRtree(
                np.where(np.isfinite(shapely.bounds(shapes)).all(axis=1), shapes, shapely.Polygon())
            )
        return self._trees[crs]
