"""A WKB polygon parser and a scanline rasteriser. They need only numpy, so QGIS and the engine share them."""

from __future__ import annotations

import math
import struct
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..errors import MapTriageError
from .boxes import Bounds, Box

Transform = Callable[[np.ndarray, np.ndarray], tuple[np.ndarray, np.ndarray]]

_POLYGON, _MULTIPOLYGON = 3, 6
_EXTENDED_Z, _EXTENDED_M, _EXTENDED_SRID = 0x80000000, 0x40000000, 0x20000000
_LARGEST_COORDINATE = 1e15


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
            polygons, _ = _parse(wkb, 0, nested=False)
        except (struct.error, ValueError, IndexError) as error:
            raise MapTriageError("bad_shape") from error
        rings = [ring for polygon in polygons for ring in polygon]
        if not rings or not all(len(ring) >= 4 and (np.abs(ring) < _LARGEST_COORDINATE).all() for ring in rings):
            raise MapTriageError("bad_shape")
        return cls([polygon for polygon in polygons if polygon])

    def transformed(self, transform: Transform) -> Shape:
        """Return the shape with ``transform`` applied to the x and y arrays of every ring."""
        return Shape([[np.column_stack(transform(*ring.T)) for ring in polygon] for polygon in self.polygons])

    def bounds(self) -> Bounds:
        """Return the smallest x and y, and then the largest."""
        points = np.concatenate([ring for polygon in self.polygons for ring in polygon])
        return (*points.min(axis=0).tolist(), *points.max(axis=0).tolist())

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

        A centre on an edge goes to the shape right of it or below it, so neighbours never share a pixel.
        """
        top, left, bottom, right = box
        covered = np.zeros((bottom - top, right - left), bool)
        for rings in self.polygons:
            ends = np.concatenate([np.stack([ring, np.roll(ring, -1, axis=0)]) for ring in rings], axis=1)
            # Each edge is turned to run downwards, so two shapes compute the same crossings on an edge that they share.
            (x0, y0), (x1, y1) = np.where(ends[0, :, 1:] <= ends[1, :, 1:], ends, ends[::-1]).transpose(0, 2, 1)
            first, last = (np.ceil(y - 0.5).clip(top, bottom).astype(np.int64) for y in (y0, y1))
            # There is one entry for each crossing of an edge with a row of pixel centres.
            edge = np.repeat(np.arange(len(first)), last - first)
            if not len(edge):
                continue
            rows = first[edge] + np.arange(len(edge)) - np.searchsorted(edge, edge)
            xs = x0[edge] + (rows + 0.5 - y0[edge]) * (x1 - x0)[edge] / (y1 - y0)[edge]
            cols = np.ceil(xs - 0.5).clip(left, right).astype(np.int64)
            row, col = rows.min(), cols.min()
            crossings = np.zeros((rows.max() + 1 - row, cols.max() + 1 - col), np.uint8)
            np.bitwise_xor.at(crossings, (rows - row, cols - col), 1)
            # By the even-odd rule, a pixel is inside if an odd number of crossings lie to its left.
            inside = np.bitwise_xor.accumulate(crossings, axis=1)[:, :-1].astype(bool)
            covered[row - top :, col - left :][: inside.shape[0], : inside.shape[1]] |= inside
        return covered


def _ring_area(ring: np.ndarray) -> float:
    x, y = (ring - ring[0]).T
    return float(abs(x[:-1] @ y[1:] - x[1:] @ y[:-1]) / 2)


def _parse(wkb: bytes, offset: int, nested: bool) -> tuple[list[list[np.ndarray]], int]:
    """Return the polygons of the geometry that starts at ``offset``, and the offset of its end."""
    order = (">", "<")[wkb[offset]]
    (code,) = struct.unpack_from(order + "I", wkb, offset + 1)
    offset += 9 if code & _EXTENDED_SRID else 5
    iso_dimensions, kind = divmod(code & 0xFFFF, 1000)
    dimensions = (2, 3, 3, 4)[iso_dimensions] + bool(code & _EXTENDED_Z) + bool(code & _EXTENDED_M)
    (count,) = struct.unpack_from(order + "I", wkb, offset)
    offset += 4
    if kind == _MULTIPOLYGON and not nested:
        polygons = []
        for _ in range(count):
            part, offset = _parse(wkb, offset, nested=True)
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
