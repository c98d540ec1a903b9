"""Maps that cover only part of the ground, such as a layer of buildings, whose gaps count as one more class."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import count
from pathlib import Path

import numpy as np
import shapely

from ..errors import MapTriageError
from ..geometry.boxes import Box, widened
from ..legend import Legend
from ..progress import Progress
from ..vectors.polygon_map import PolygonMap

GAP_CLASS = "gap_class"
"""The key under which a derived class raster's tags hold the code of the class between the polygons."""
_OTHER = "Other"
_SAMPLED_FEATURES = 500
_MOST_COVERED = 0.8
_GROUND_MARGIN = 256


def with_gap_class(
    legend: Legend, layers: Sequence[PolygonMap], gaps: str, progress: Progress
) -> tuple[Legend, int | None]:
    """Return the legend, and the code of the class that the ground between the polygons has, or None if it has none.

    That class is the legend's background, or else one called ``Other``, which is added if need be. ``gaps`` is the
    option of ``check``. With ``auto``, there is such a class if the features mostly stand apart.
    """
    if gaps == "unmapped" or (gaps == "auto" and not (layers and all(_is_partial(x, legend) for x in layers))):
        return legend, None
    mapped = {int(index) for layer in layers for index in np.unique(layer.indices(legend))}
    unused = [item for index, item in enumerate(legend.classes) if index not in mapped]
    named = [item for item in legend.classes if item.name.casefold() == _OTHER.casefold()]
    found = [item for item in unused if item.background] or [item for item in named if item in unused]
    if not found and layers and len(legend) == 2:
        found = unused
    if not found:
        taken = {legend.nodata, *legend.codes, *(alias for item in legend.classes for alias in item.aliases)}
        row = {"code": next(x for x in count(1) if x not in taken), "name": "No feature" if named else _OTHER}
        legend = Legend.from_json(
            [*legend.to_json(), {**row, "color": "#d9d9d9"}], layers[0].path if layers else Path()
        )
        found = [legend.classes[-1]]
    if gaps == "auto":
        progress.warn(MapTriageError("gaps_assumed", path=layers[0].path, name=found[0].name))
    return legend, found[0].code


def _is_partial(layer: PolygonMap, legend: Legend) -> bool:
    """Return whether a layer has one class only, or leaves much ground open between features that rarely touch."""
    placed = layer.projected(legend, None, layer.path)
    if len(np.unique(placed.indices)) == 1:
        return True
    hull = shapely.multipoints(shapely.get_coordinates(placed.shapes)).convex_hull
    if shapely.area(placed.shapes).sum() > _MOST_COVERED * hull.area:
        return False
    generator = np.random.default_rng(0)
    sampled = generator.integers(len(placed.shapes), size=_SAMPLED_FEATURES)
    outlines = shapely.get_exterior_ring(shapely.get_geometry(placed.shapes[sampled], 0))
    points = shapely.line_interpolate_point(outlines, generator.random(len(sampled)), normalized=True)
    tolerance = np.median(shapely.area(placed.shapes)) ** 0.5 / 100
    features, near = shapely.STRtree(points).query(placed.shapes, "dwithin", tolerance)
    return len(np.unique(near[features != sampled[near]])) < _SAMPLED_FEATURES / 2


def ground_around(boxes: np.ndarray, shape: tuple[int, int]) -> Box:
    """Return the part of a sheet in which the gaps between features with these ``boxes`` count as a class.

    It is the whole sheet, unless the features lie within less than a quarter of it, so that only this was mapped.
    """
    whole = 0, 0, *shape
    if not len(boxes):
        return whole
    (top, left), (bottom, right) = boxes[:, :2].min(axis=0).tolist(), boxes[:, 2:].max(axis=0).tolist()
    top, left, bottom, right = box = widened((top, left, bottom, right), _GROUND_MARGIN, shape)
    return box if 4 * (bottom - top) * (right - left) < shape[0] * shape[1] else whole
