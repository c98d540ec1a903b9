"""Choosing the sheets and their pixel grids, for maps and probability rasters that need not match one to one."""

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

_SIDE_LIMITS = (2048, 16_384)
"""The least and the most pixels along the longer side of a grid that is made for a polygon map."""
_SMALL_FEATURE_PIXELS = 64
"""On such a grid, nine features in ten have at least this many pixels, as far as ``_SIDE_LIMITS`` allows."""


def plan_sheets(
    maps: Sequence[Path | PolygonMap],
    probability_rasters: Sequence[ProbabilityRaster],
    photos: Sequence[Path],
    legend: Legend,
    progress: Progress,
) -> list[SheetPlan]:
    """Return the sheets to derive, each with its map, grid, probability rasters and photo.

    A class raster is one sheet and keeps its grid. A polygon map gets a sheet for each probability raster that it
    overlaps, or else for each photo, or else one sheet on a grid that is made for it. Without any map, each probability
    raster is a sheet.

    Raises:
        MapTriageError: A map overlaps none of the rasters, or files that must be paired by position differ in number.
    """
    sheets = [] if maps else [_plan_on_grid_of(raster, None) for raster in probability_rasters]
    for number, source in enumerate(maps):
        same_position = [probability_rasters[number]] if len(maps) == len(probability_rasters) else []
        if isinstance(source, Path):
            sheets.append(_plan_for_raster(source, probability_rasters, same_position))
        else:
            candidates = [_plan_on_grid_of(raster, source) for raster in probability_rasters]
            candidates = candidates or [SheetPlan(photo.stem, _grid(photo), source, [], photo) for photo in photos]
            # Rasters without georeferencing all have the same coordinates, so they are matched by position.
            if candidates and candidates[0].grid.transform is None and len(candidates) > 1:
                candidates = [_candidate_by_position(candidates, number, len(maps), bool(probability_rasters))]
            sheets += _plans_for_polygons(source, candidates, legend, progress)
    used = {item.path for sheet in sheets for item in sheet.probability_rasters}
    for raster in probability_rasters:
        if raster.path not in used:
            progress.warn(MapTriageError("probabilities_unused", path=raster.path))
    if not photos or (not probability_rasters and all(isinstance(source, PolygonMap) for source in maps)):
        return sheets
    # Photos go with the sheets in order, or with the probability rasters where some of those lie on no map.
    photo_by_raster = dict(zip((item.path for item in probability_rasters), photos))
    if len(photos) not in (len(sheets), len(probability_rasters)):
        raise MapTriageError("pair_count", option="image", count=len(photos), sheets=len(sheets))
    if len(photos) != len(sheets):
        photos = [photo_by_raster[sheet.probability_rasters[0].path] for sheet in sheets]
    return [replace(sheet, photo=photo) for sheet, photo in zip(sheets, photos)]


def _plan_on_grid_of(raster: ProbabilityRaster, source: PolygonMap | None) -> SheetPlan:
    return SheetPlan(_stem(raster.path), raster.grid, source, [raster], _tagged_photo([raster]))


def _candidate_by_position(
    candidates: Sequence[SheetPlan], number: int, maps: int, are_probabilities: bool
) -> SheetPlan:
    """Return the candidate for the map at position ``number``. There must be one for each of the ``maps``."""
    if len(candidates) != maps:
        option = "probability-raster" if are_probabilities else "image"
        raise MapTriageError("pair_count", option=option, count=len(candidates), sheets=maps)
    return candidates[number]


def _plan_for_raster(
    source: Path, probability_rasters: Sequence[ProbabilityRaster], same_position: list[ProbabilityRaster]
) -> SheetPlan:
    """Plan the sheet of a class raster, with the probability rasters that overlap it. Those on its grid come first.

    ``same_position`` has the probability raster that was given in the same position as the map, if any. Without
    georeferencing, it is the only one that can be matched.
    """
    grid, tags = _grid(source), class_tags(source)
    georeferenced = grid.transform is not None and all(item.grid.transform is not None for item in probability_rasters)
    if probability_rasters and not georeferenced and not same_position:
        raise MapTriageError("probabilities_unplaced", path=source, other=probability_rasters[0].path)
    candidates = dict.fromkeys([*same_position, *probability_rasters]) if georeferenced else same_position
    found = [item for item in candidates if item.overlaps(grid, source)]
    found.sort(key=lambda item: not item.is_on(grid))
    if probability_rasters and not found and georeferenced:
        raise MapTriageError("map_elsewhere", path=source, other=(same_position or probability_rasters)[0].path)
    if probability_rasters and not found:
        raise MapTriageError("grid_mismatch", path=same_position[0].path, other=source)
    photo = _tagged_photo(found) or photo_of(tags, source)
    return SheetPlan(source.stem.removesuffix("_classes"), grid, source, found, photo)


def _plans_for_polygons(
    source: PolygonMap, candidates: list[SheetPlan], legend: Legend, progress: Progress
) -> list[SheetPlan]:
    """Return the candidate sheets that a polygon map overlaps, or a sheet on a new grid if there are no candidates."""
    if not candidates:
        return [SheetPlan(source.stem, _grid_for_polygons(source, legend), source, [], None)]
    found = []
    for candidate in candidates:
        rasters, grid = candidate.probability_rasters, candidate.grid
        other = rasters[0].path if rasters else candidate.photo or source.path
        shapes = source.projected(legend, grid.crs.to_wkt() if grid.crs else None, other).shapes
        shapes = shapes[shapely.intersects(shapely.envelope(shapes), grid.outline())]
        if any(shape.intersection(grid.outline()).area > abs(grid.placement.determinant) / 2 for shape in shapes):
            found.append(candidate)
    if not found:
        raise MapTriageError("map_elsewhere", path=source.path, other=other)
    if found[0].grid.crs and not source.layer.crs:
        progress.warn(MapTriageError("crs_assumed", path=source.path))
    return [replace(x, stem=f"{source.stem}_{x.stem}" if len(found) > 1 else source.stem) for x in found]


def _grid_for_polygons(source: PolygonMap, legend: Legend) -> Grid:
    """Return a north-up grid that covers a polygon map, with a pixel size of 1, 2 or 5 times a power of ten."""
    shapes = source.projected(legend, None, source.path).shapes
    if not len(shapes):
        raise MapTriageError("empty_map", path=source.path)
    left, bottom, right, top = shapely.total_bounds(shapes)
    length = max(right - left, top - bottom)
    wanted_size = math.sqrt(np.quantile(shapely.area(shapes), 0.1) / _SMALL_FEATURE_PIXELS)
    power = 10.0 ** math.floor(math.log10(length / _SIDE_LIMITS[1]))
    sizes = [size for step in (1, 2, 5, 10, 20, 50) if length / (size := step * power) <= _SIDE_LIMITS[1]]
    size = max((size for size in sizes if size <= min(wanted_size, length / _SIDE_LIMITS[0])), default=sizes[0])
    (first_col, first_row), ends = np.floor(np.array([left, -top]) / size), np.ceil(np.array([right, -bottom]) / size)
    transform = Affine(size, 0, first_col * size, 0, -size, -first_row * size)
    crs = CRS.from_user_input(source.layer.crs) if source.layer.crs else None
    return Grid((int(ends[1] - first_row), int(ends[0] - first_col)), transform, crs)


def _grid(path: Path) -> Grid:
    with open_raster(path) as raster:
        return Grid.of(raster)


def _stem(path: Path) -> str:
    return re.sub(r"(?<=.)_(probabilities|probs?)$", "", path.stem)


def _tagged_photo(probability_rasters: Sequence[ProbabilityRaster]) -> Path | None:
    """Return the first photo that the rasters' tags name, or None."""
    return next(filter(None, (photo_of(item.tags, item.path) for item in probability_rasters)), None)
