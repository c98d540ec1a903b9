"""Which sheets there are, on which grids, when maps and probabilities need not match one to one."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import shapely
from rasterio.crs import CRS
from rasterio.transform import Affine

from ..errors import MapTriageError
from ..legend import Legend
from ..mosaic.sheets import class_tags, photo_of
from ..progress import Progress
from ..rasters.grid import Grid
from ..rasters.reading import open_raster
from ..vectors.polygon_map import PolygonMap
from .derived_rasters import SheetPlan
from .probability_raster import ProbabilityRaster

_SIDES = (2048, 16_384)
"""The least and the most pixels along the longer side of a grid that is made for a polygon map."""
_SMALL_FEATURE = 64
"""On such a grid, nine features in ten have at least this many pixels."""


def plan_sheets(
    maps: Sequence[Path | PolygonMap],
    opinions: Sequence[ProbabilityRaster],
    photos: Sequence[Path],
    legend: Legend,
    progress: Progress,
) -> list[SheetPlan]:
    """A class raster keeps its grid. Polygons take those of the probabilities or the photos, or else their own."""
    sheets = [] if maps else [SheetPlan(_stem(x.path), x.grid, None, [x], _photo([x])) for x in opinions]
    for number, source in enumerate(maps):
        own = [opinions[number]] if len(maps) == len(opinions) else []
        if isinstance(source, Path):
            sheets.append(_of_raster(source, opinions, own))
        else:
            frames = [SheetPlan(_stem(x.path), x.grid, source, [x], _photo([x])) for x in opinions]
            frames = frames or [SheetPlan(photo.stem, _grid(photo), source, [], photo) for photo in photos]
            # Rasters without georeferencing all lie in one place.
            if frames and frames[0].grid.transform is None and len(frames) > 1:
                frames = [_in_order(frames, number, len(maps), bool(opinions))]
            sheets += _of_polygons(source, frames, legend, progress)
    used = {item.path for sheet in sheets for item in sheet.opinions}
    for opinion in opinions:
        if opinion.path not in used:
            progress.warn(MapTriageError("probabilities_unused", path=opinion.path))
    if not photos or (not opinions and all(isinstance(source, PolygonMap) for source in maps)):
        return sheets
    # Photos go with the sheets in order, or with the probability rasters where some of those lie on no map.
    by_opinion = dict(zip((item.path for item in opinions), photos))
    if len(photos) not in (len(sheets), len(opinions)):
        raise MapTriageError("pair_count", option="image", count=len(photos), sheets=len(sheets))
    chosen = photos if len(photos) == len(sheets) else [by_opinion[sheet.opinions[0].path] for sheet in sheets]
    return [replace(sheet, photo=photo) for sheet, photo in zip(sheets, chosen)]


def _in_order(frames: Sequence[SheetPlan], number: int, maps: int, are_opinions: bool) -> SheetPlan:
    if len(frames) != maps:
        option = "probability-raster" if are_opinions else "image"
        raise MapTriageError("pair_count", option=option, count=len(frames), sheets=maps)
    return frames[number]


def _of_raster(source: Path, opinions: Sequence[ProbabilityRaster], own: list[ProbabilityRaster]) -> SheetPlan:
    """``own`` is the probability raster in the same position, which alone can tell where there is no georeferencing."""
    grid, tags = _grid(source), class_tags(source)
    placed = grid.transform is not None and all(item.grid.transform is not None for item in opinions)
    if opinions and not placed and not own:
        raise MapTriageError("probabilities_unplaced", path=source, other=opinions[0].path)
    found = [item for item in (dict.fromkeys([*own, *opinions]) if placed else own) if item.reaches(grid, source)]
    found.sort(key=lambda item: not item.is_on(grid))
    if opinions and not found and placed:
        raise MapTriageError("map_elsewhere", path=source, other=(own or opinions)[0].path)
    if opinions and not found:
        raise MapTriageError("grid_mismatch", path=own[0].path, other=source)
    return SheetPlan(source.stem.removesuffix("_classes"), grid, source, found, _photo(found) or photo_of(tags, source))


def _of_polygons(source: PolygonMap, frames: list[SheetPlan], legend: Legend, progress: Progress) -> list[SheetPlan]:
    if not frames:
        return [SheetPlan(source.stem, _own_grid(source, legend), source, [], None)]
    found = []
    for frame in frames:
        other, grid = frame.opinions[0].path if frame.opinions else frame.photo or source.path, frame.grid
        shapes = source.placed(legend, grid.crs.to_wkt() if grid.crs else None, other).shapes
        shapes = shapes[shapely.intersects(shapely.envelope(shapes), grid.outline())]
        if any(shape.intersection(grid.outline()).area > abs(grid.placement.determinant) / 2 for shape in shapes):
            found.append(frame)
    if not found:
        raise MapTriageError("map_elsewhere", path=source.path, other=other)
    if found[0].grid.crs and not source.layer.crs:
        progress.warn(MapTriageError("crs_assumed", path=source.path))
    return [replace(x, stem=f"{source.stem}_{x.stem}" if len(found) > 1 else source.stem) for x in found]


def _own_grid(source: PolygonMap, legend: Legend) -> Grid:
    """Its pixel size is 1, 2 or 5 times a power of ten."""
    shapes = source.placed(legend, None, source.path).shapes
    if not len(shapes):
        raise MapTriageError("empty_map", path=source.path)
    left, bottom, right, top = shapely.total_bounds(shapes)
    length, wanted = max(right - left, top - bottom), math.sqrt(np.quantile(shapely.area(shapes), 0.1) / _SMALL_FEATURE)
    power = 10.0 ** math.floor(math.log10(length / _SIDES[1]))
    sizes = [size for step in (1, 2, 5, 10, 20, 50) if length / (size := step * power) <= _SIDES[1]]
    size = max((size for size in sizes if size <= min(wanted, length / _SIDES[0])), default=sizes[0])
    (first_col, first_row), ends = np.floor(np.array([left, -top]) / size), np.ceil(np.array([right, -bottom]) / size)
    transform = Affine(size, 0, first_col * size, 0, -size, -first_row * size)
    crs = CRS.from_user_input(source.layer.crs) if source.layer.crs else None
    return Grid((int(ends[1] - first_row), int(ends[0] - first_col)), transform, crs)


def _grid(path: Path) -> Grid:
    with open_raster(path) as raster:
        return Grid.of(raster)


def _stem(path: Path) -> str:
    return re.sub(r"(?<=.)_(probabilities|probs?)$", "", path.stem)


def _photo(opinions: Sequence[ProbabilityRaster]) -> Path | None:
    return next(filter(None, (photo_of(item.tags, item.path) for item in opinions)), None)
