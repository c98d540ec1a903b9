"""A WKB polygon parser and a scanline rasteriser. They need only numpy, so QGIS and the engine share them."""

from __future__ import annotations

import math
import struct
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

import numpy as np

from ..errors import MapTriageError
from .boxes import Bounds, Box, within

Transform = Callable[[np.ndarray, np.ndarray], tuple[np.ndarray, np.ndarray]]

_POLYGON, _MULTIPOLYGON = 3, 6
_EXTENDED_Z, _EXTENDED_M, _EXTENDED_SRID = 0x80000000, 0x40000000, 0x20000000
_LARGEST_COORDINATE = 1e15
_MAX_DEPTH = 2
"""Journals of format version 1 can hold multipolygons inside a multipolygon, which WKB does not allow."""


@dataclass(frozen=True, eq=False)
class Shape:
    """A polygon or multipolygon. Each polygon is a list of closed rings of shape (points, 2), the outer one first."""

    polygons: list[list[np.ndarray]]

    @classmethod
    def from_wkb(cls, wkb: bytes) -> Shape:
        """Parse a polygon or multipolygon from ISO or extended WKB. Z and M values are dropped.

        Raises:
            MapTriageError: The WKB is damaged, empty or of another type, or has a coordinate that is NaN or huge.
        """
        try:
            polygons, _ = _parse(wkb, 0, depth=0)
        except (struct.error, ValueError, IndexError) as error:
            raise MapTriageError("bad_shape") from error
        rings = [ring for polygon in polygons for ring in polygon]
        if not rings or not all(len(ring) >= 4 and (np.abs(ring) < _LARGEST_COORDINATE).all() for ring in rings):
            raise MapTriageError("bad_shape")
        return cls([polygon for polygon in polygons if polygon])

    def transformed(self, transform: Transform) -> Shape:
        """Return the shape with ``transform`` applied to the x and y arrays of every ring."""
        return Shape([[np.column_stack(transform(*ring.T)) for ring in polygon] for polygon in self.polygons])

    @cached_property
    def _ring_bounds(self) -> np.ndarray:
        """The bounds of every ring, so that the rings away from a box can be skipped."""
        rings = [ring for polygon in self.polygons for ring in polygon]
        starts = np.cumsum([0, *map(len, rings[:-1])])
        points = np.concatenate(rings)
        return np.hstack([np.minimum.reduceat(points, starts), np.maximum.reduceat(points, starts)])

    @cached_property
    def _ring_places(self) -> list[tuple[int, int]]:
        return [(part, ring) for part, polygon in enumerate(self.polygons) for ring in range(len(polygon))]

    def bounds(self) -> Bounds:
        """Return the smallest x and y, and then the largest."""
        return (*self._ring_bounds[:, :2].min(axis=0).tolist(), *self._ring_bounds[:, 2:].max(axis=0).tolist())

    def to_wkb(self) -> bytes:
        """Return the shape as a multipolygon in WKB."""
        parts = [struct.pack("<BII", 1, _MULTIPOLYGON, len(self.polygons))]
        for polygon in self.polygons:
            parts.append(struct.pack("<BII", 1, _POLYGON, len(polygon)))
            parts += (struct.pack("<I", len(ring)) + ring.astype("<f8").tobytes() for ring in polygon)
        return b"".join(parts)

    def area(self) -> float:
        """Return the area by the shoelace formula, in the square of the coordinates' unit."""
        total = 0.0
        for polygon in self.polygons:
            outer, *holes = map(_ring_area, polygon)
            total += float(outer - sum(holes))
        return total

    def box(self) -> Box:
        """Return the box of the pixels whose centres the shape can cover. It must be in pixel coordinates."""
        left, top, right, bottom = (math.ceil(edge - 0.5) for edge in self.bounds())
        return top, left, bottom, right

    def cover(self, box: Box) -> np.ndarray:
        """Return a mask of the pixels of ``box`` whose centres are inside. The shape must be in pixel coordinates.

        This is the one rule for what a shape covers. A ring encloses every point that it winds around (the non-zero
        rule), so an outline that overlaps itself has no gap there. A polygon covers what its outer ring encloses and
        none of its holes does. A centre on an edge goes to the shape right of it or below it, so neighbours never share
        a pixel.
        """
        top, left, bottom, right = box
        covered = np.zeros((bottom - top, right - left), bool)
        near = (self._ring_bounds[:, :2] <= (right, bottom)) & (self._ring_bounds[:, 2:] >= (left, top))
        places = (self._ring_places[index] for index in np.flatnonzero(near.all(axis=1)).tolist())
        for part, group in groupby(places, key=lambda place: place[0]):
            first, *holes = (ring for _, ring in group)
            if first == 0 and (shell := _enclosed(self.polygons[part][0], box)):
                shell_box, inside = shell
                for ring in holes:
                    if hole := _enclosed(self.polygons[part][ring], shell_box):
                        inside[within(hole[0], shell_box)] &= ~hole[1]
                covered[within(shell_box, box)] |= inside
        return covered


def _enclosed(ring: np.ndarray, box: Box) -> tuple[Box, np.ndarray] | None:
    """Return the part of ``box`` that a ring spans, and a mask of the pixel centres there that it winds around."""
    top, left, bottom, right = box
    corner_rows = np.ceil(ring[:, 1] - 0.5).clip(top, bottom).astype(np.int64)
    steps = np.diff(corner_rows, append=corner_rows[:1])
    starts = np.flatnonzero(steps)
    if not len(starts):
        return None
    # There is one entry for each crossing of an edge with a row of pixel centres.
    start = np.repeat(starts, np.abs(steps[starts]))
    end, downwards = (start + 1) % len(ring), steps[start] > 0
    # Each edge is turned to run downwards, so two shapes compute the same crossings on an edge that they share.
    upper, lower = np.where(downwards, start, end), np.where(downwards, end, start)
    (x0, y0), (x1, y1) = ring[upper].T, ring[lower].T
    rows = corner_rows[upper] + np.arange(len(start)) - np.searchsorted(start, start)
    cols = np.ceil(x0 + (rows + 0.5 - y0) * (x1 - x0) / (y1 - y0) - 0.5).clip(left, right).astype(np.int64)
    row, col, last_row, last_col = int(rows.min()), int(cols.min()), int(rows.max()), int(cols.max())
    turns = np.zeros((last_row + 1 - row, last_col + 1 - col), np.int16)
    np.add.at(turns, (rows - row, cols - col), np.where(downwards, np.int16(1), np.int16(-1)))
    return (row, col, last_row + 1, last_col), turns[:, :-1].cumsum(axis=1, dtype=np.int16) != 0


def _ring_area(ring: np.ndarray) -> float:
    x, y = (ring - ring[0]).T
    return float(abs(x[:-1] @ y[1:] - x[1:] @ y[:-1]) / 2)


def _parse(wkb: bytes, offset: int, depth: int) -> tuple[list[list[np.ndarray]], int]:
    """Return the polygons of the geometry that starts at ``offset``, and the offset of its end."""
    order = (">", "<")[wkb[offset]]
    (code,) = struct.unpack_from(order + "I", wkb, offset + 1)
    offset += 9 if code & _EXTENDED_SRID else 5
    iso_dimensions, kind = divmod(code & 0xFFFF, 1000)
    dimensions = (2, 3, 3, 4)[iso_dimensions] + bool(code & _EXTENDED_Z) + bool(code & _EXTENDED_M)
    (count,) = struct.unpack_from(order + "I", wkb, offset)
    offset += 4
    if kind == _MULTIPOLYGON and depth < _MAX_DEPTH:
        polygons = []
        for _ in range(count):
            part, offset = _parse(wkb, offset, depth + 1)
            polygons += part
        return polygons, offset
    if kind != _POLYGON:
        raise ValueError("not a polygon")
    rings = []
    for _ in range(count):
        (points,) = struct.unpack_from(order + "I", wkb, offset)
        rings.append(np.frombuffer(wkb, order + "f8", points * dimensions, offset + 4).reshape(-1, dimensions)[:, :2])
        offset += 4 + 8 * points * dimensions
    return [rings], offset
