"""A WKB polygon parser and a scanline rasteriser. They need only numpy, so QGIS and the engine share them."""

from __future__ import annotations

import math
import struct
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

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
        points = np.column_stack(transform(*np.concatenate(self._rings).T))
        ends = accumulate(map(len, self._rings))
        rings = (points[end - len(ring) : end] for ring, end in zip(self._rings, ends))
        return Shape([[next(rings) for _ in polygon] for polygon in self.polygons])

    @cached_property
    def _rings(self) -> list[np.ndarray]:
        return [ring for polygon in self.polygons for ring in polygon]

    @cached_property
    def _ring_bounds(self) -> np.ndarray:
        """The bounds of every ring, so that the rings away from a box can be skipped."""
        starts, points = np.cumsum([0, *map(len, self._rings[:-1])]), np.concatenate(self._rings)
        return np.hstack([np.minimum.reduceat(points, starts), np.maximum.reduceat(points, starts)])

    @cached_property
    def _outer_rings(self) -> np.ndarray:
        """For every ring, the index of its polygon's outer ring."""
        sizes = list(map(len, self.polygons))
        return np.repeat(np.cumsum([0, *sizes[:-1]]), sizes)

    def _rings_near(self, box: Box) -> np.ndarray:
        """Return the indices of the rings that may reach into ``box``."""
        if len(self._rings) == 1:
            return np.zeros(1, np.int64)
        top, left, bottom, right = box
        near = (self._ring_bounds[:, :2] <= (right, bottom)) & (self._ring_bounds[:, 2:] >= (left, top))
        return np.flatnonzero(near.all(axis=1))

    def bounds(self) -> Bounds:
        """Return the smallest x and y, and then the largest."""
        corners = self._rings[0] if len(self._rings) == 1 else self._ring_bounds.reshape(-1, 2)
        return (*corners.min(axis=0).tolist(), *corners.max(axis=0).tolist())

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
        chosen = self._rings_near(box)
        if not len(chosen):
            return covered
        rings, rows, cols, steps = _crossings([self._rings[index] for index in chosen.tolist()], box)
        if not len(rows):
            return covered
        rings, row, col = chosen[rings], int(rows.min()), int(cols.min())
        height, width = int(rows.max()) + 1 - row, int(cols.max()) + 1 - col
        places = (rows - row) * width + cols - col
        if len(self._rings) > 1:
            steps = _entering(rings * (height * width) + places, steps, lambda winding: winding != 0)
            # The sum is 1 only inside the outer ring and outside every hole.
            outer = self._outer_rings[rings]
            weighted = np.where(outer == rings, steps, -2 * steps)
            steps = _entering(outer * (height * width) + places, weighted, lambda depth: depth == 1)
        layers = np.zeros(height * width, np.int32)
        np.add.at(layers, places, steps)
        inside = layers.cumsum(out=layers).reshape(height, width)[:, :-1] != 0
        covered[within((row, col, row + height, col + width - 1), box)] = inside
        return covered


def _crossings(rings: list[np.ndarray], box: Box) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Find where the rings' edges cross the rows of pixel centres in ``box``.

    Returns:
        For each crossing, the index of its ring, its row, the first column right of it, and 1 if the edge runs
        downwards or else -1. Columns are clipped to the box.
    """
    top, left, bottom, right = box
    points, ends = np.concatenate(rings), np.array([*accumulate(map(len, rings))])
    following = np.arange(1, len(points) + 1)
    following[ends - 1] = [0, *ends[:-1].tolist()]
    corner_rows = np.ceil(points[:, 1] - 0.5).clip(top, bottom).astype(np.int64)
    steps = corner_rows[following] - corner_rows
    start = np.repeat(np.arange(len(points)), np.abs(steps))
    end, downwards = following[start], steps[start] > 0
    # Each edge is turned to run downwards, so two shapes compute the same crossings on an edge that they share.
    upper, lower = np.where(downwards, start, end), np.where(downwards, end, start)
    (x0, y0), (x1, y1) = points[upper].T, points[lower].T
    rows = corner_rows[upper] + np.arange(len(start)) - np.searchsorted(start, start)
    cols = np.ceil(x0 + (rows + 0.5 - y0) * (x1 - x0) / (y1 - y0) - 0.5).clip(left, right).astype(np.int64)
    return np.searchsorted(ends, start, side="right"), rows, cols, np.sign(steps[start]).astype(np.int32)


def _entering(keys: np.ndarray, weights: np.ndarray, is_inside: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    """Return 1 for each crossing that enters an area, -1 for each that leaves it, and 0 for the others.

    The crossings are passed in the order of ``keys``, and ``is_inside`` judges the running sum of their ``weights``.
    """
    order = keys.argsort(kind="stable")
    sums, steps = weights[order].cumsum(), np.empty(len(keys), np.int32)
    steps[order] = is_inside(sums).astype(np.int32) - is_inside(sums - weights[order])
    return steps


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
