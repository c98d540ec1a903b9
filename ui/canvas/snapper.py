"""Snapping of the drawing tools to earlier corrections and to the map under review."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress

import numpy as np

from ...engine.errors import MapTriageError
from ...engine.geometry.boxes import Bounds
from ...engine.geometry.regions import dilated
from ...engine.geometry.snapping import Snap, border_corners, edges_of, snap_to_edges
from ...engine.review.state import ReviewState
from ..source_map import source_polygons
from .crs_transform import CanvasTransform
from .sheet_reader import MissingRasterError, SheetReader

_VECTOR_TOLERANCE, _RASTER_TOLERANCE = 8, 4
"""In screen pixels. A raster's borders are everywhere and often wrong, so they pull less."""
_MOST_PIXELS = 2048**2
"""A view of more pixels of a sheet than this is too coarse to snap to its map."""


class Snapper:
    """Snaps to the corrections first, then to the polygons of a polygon map, and then to the class raster's borders.

    It reads them for the current view when it is first asked, and again after ``forget``.

    Args:
        review: The decisions.
        crs_transform: The canvas's transform.
        sheets: Gives the sheets in view.
    """

    def __init__(
        self, review: ReviewState, crs_transform: CanvasTransform, sheets: Callable[[], list[SheetReader]]
    ) -> None:
        self._review, self._crs_transform, self._sheets = review, crs_transform, sheets
        self._edges: list[np.ndarray] | None = None

    def forget(self) -> None:
        """Drop what was read, because the view or the decisions have changed."""
        self._edges = None

    def snap(self, point: tuple[float, float]) -> Snap | None:
        """Return where a point in the queue's CRS snaps to, or None if nothing is near."""
        if self._edges is None:
            self._edges = self._read(self._crs_transform.visible())
        aspect, pixel = self._crs_transform.aspect(point[1]), self._crs_transform.screen_pixel()
        corrections, polygons, borders = self._edges
        snaps = [snap_to_edges(point, edges, _VECTOR_TOLERANCE * pixel, aspect) for edges in (corrections, polygons)]
        if found := sorted(filter(None, snaps), key=lambda snap: not snap.is_corner):
            return found[0]
        on_border = snap_to_edges(point, borders, _RASTER_TOLERANCE * pixel, aspect)
        return on_border._replace(is_corner=False) if on_border else None

    def _read(self, bounds: Bounds) -> list[np.ndarray]:
        """Return the edges in view of the corrections, of the map's polygons, and of its raster's borders."""
        found = [[edges_of([])] * 3]
        with suppress(MissingRasterError, MapTriageError):  # Drawing the map has reported it.
            found += [self._read_sheet(sheet, bounds) for sheet in self._sheets()]
        joined = (np.concatenate(kind) for kind in zip(*found))
        return [x[((x.min(axis=1) <= bounds[2:]) & (x.max(axis=1) >= bounds[:2])).all(axis=1)] for x in joined]

    def _read_sheet(self, sheet: SheetReader, bounds: Bounds) -> list[np.ndarray]:
        fixes = list(self._review.fixes.near(bounds, sheet.index, lambda xs, ys: (xs, ys)))
        whole, partial = (edges_of(x.shape for x in fixes if (x.from_class is None) == kind) for kind in (True, False))
        box = sheet.box_of(bounds)
        if box is None or (box[2] - box[0]) * (box[3] - box[1]) > _MOST_PIXELS:
            return [whole, edges_of([]), edges_of([])]
        corners = border_corners(sheet.classes(box))
        near_border = np.zeros((box[2] - box[0] + 1, box[3] - box[1] + 1), bool)
        near_border[corners[:, 1], corners[:, 0]] = True
        # A correction of only one class has edges that are no borders of the map, and those must not pull.
        cols, rows = sheet.to_pixels(*partial.reshape(-1, 2).T) if len(partial) else np.empty((2, 0))
        place = np.round([rows - box[0], cols - box[1]]).astype(int).T.clip(0, np.subtract(near_border.shape, 1))
        is_border = dilated(near_border)[tuple(place.T)].reshape(-1, 2).any(axis=1)
        points = np.column_stack(sheet.to_map(*(corners + box[1::-1]).T)) if len(corners) else np.empty((0, 2))
        polygons = edges_of(source_polygons(sheet.path, bounds, self._crs_transform.crs))
        return [np.concatenate([whole, partial[is_border]]), polygons, np.stack([points, points], axis=1)]
