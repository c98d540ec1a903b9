"""A queue that has been built in memory, with lookups of its units and audit points."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import shapely

from ..geometry.polygons import Shape
from ..mosaic.mosaic import Mosaic
from ..store.queue_info import QueueInfo
from ..vectors.filling import filled_parts, merged
from ..vectors.writing import Columns

_TOLERANCE_PIXELS = 1e-3


def as_geometry(shape: Shape) -> shapely.Geometry:
    """Convert a shape to a shapely multipolygon, which is invalid if the outline overlaps itself."""
    return shapely.from_wkb(shape.to_wkb())


@dataclass(frozen=True)
class NewQueue:
    """The content of a queue file that is about to be written.

    Attributes:
        target: The path of the file.
        info: Its metadata.
        mosaic: Its sheets.
        units: The result of ``unit_columns``. The methods give a unit by its row in these columns.
        points: The result of ``audit_columns``. A point's id is its row plus 1.
    """

    target: Path
    info: QueueInfo
    mosaic: Mosaic
    units: Columns
    points: Columns

    @cached_property
    def _unit_tree(self) -> shapely.STRtree:
        return shapely.STRtree(self.units["geometry"])

    @cached_property
    def _rows_by_id(self) -> np.ndarray:
        return np.argsort(self.units["unit_id"])

    @cached_property
    def _tolerance(self) -> float:
        return float(abs(self.mosaic.sheets[0].grid.placement.determinant) ** 0.5 * _TOLERANCE_PIXELS)

    @cached_property
    def footprints(self) -> shapely.STRtree:
        """An index of the sheets' outlines."""
        return shapely.STRtree([self.mosaic.footprint(sheet) for sheet in self.mosaic.sheets])

    def unit_row(self, unit_id: int) -> int | None:
        """Return the unit with this id, if there is one."""
        return int(self._rows_by_id[unit_id - 1]) if 0 < unit_id <= len(self._rows_by_id) else None

    def units_with_outline(self, shape: Shape) -> list[int]:
        """Return the units that have this outline. Only sheets without georeferencing can give several."""
        outline, bounds = as_geometry(shape), np.array(shape.bounds())
        rows = self._unit_tree.query(outline)
        rows = rows[np.abs(shapely.bounds(self.units["geometry"][rows]) - bounds).max(axis=1) <= self._tolerance]
        return [
            int(row)
            for row, unit in zip(rows, self.units["geometry"][rows])
            if shapely.equals_exact(shapely.multipolygons(shapely.get_parts(unit)), outline, self._tolerance)
            or shapely.hausdorff_distance(unit, outline) <= self._tolerance
        ]

    def point_at(self, x: float, y: float, sheet: int | None) -> int | None:
        """Return the audit point at a place. ``sheet`` is None if the coordinates alone tell the sheets apart."""
        return next(iter(self._points_on(shapely.Point(x, y), self._tolerance, sheet)), None)

    def points_under(self, shape: Shape, sheet: int | None) -> list[int]:
        """Return the audit points in or on a shape. ``sheet`` is as for ``point_at``."""
        return self._points_on(merged(filled_parts(shape)), self._tolerance, sheet)

    @cached_property
    def _point_tree(self) -> shapely.STRtree:
        return shapely.STRtree(self.points["geometry"])

    def _points_on(self, geometry: shapely.Geometry, distance: float, sheet: int | None) -> list[int]:
        rows = sorted(self._point_tree.query(geometry, "dwithin", distance).tolist())
        return [row for row in rows if sheet in (None, self.points["sheet"][row])]

    def touches_map(self, shape: Shape) -> bool:
        """Return whether a shape's bounding box shares some area with a sheet."""
        return self.overlaps(shapely.box(*shape.bounds()))

    def overlaps(self, area: shapely.Geometry) -> bool:
        """Return whether a valid polygon shares more than an edge with a sheet."""
        near = self.footprints.geometries[self.footprints.query(area)]
        return bool((shapely.area(shapely.intersection(near, area)) > self._tolerance**2).any())
