"""Rectangles: ``Box`` for a block of pixels, and ``Bounds`` for an extent in map coordinates."""

from __future__ import annotations

Box = tuple[int, int, int, int]
"""A block of pixels as its top, left, bottom and right. The bottom row and the right column are not part of it."""

Bounds = tuple[float, float, float, float]
"""An extent in map coordinates as its left, bottom, right and top, which is the order of shapely and rasterio."""


def overlap(first: Box, second: Box) -> Box | None:
    """Return the pixels that two boxes share, or None if they share none."""
    top, left = max(first[0], second[0]), max(first[1], second[1])
    bottom, right = min(first[2], second[2]), min(first[3], second[3])
    return (top, left, bottom, right) if top < bottom and left < right else None


def within(inner: Box, outer: Box) -> tuple[slice, slice]:
    """Return the row and column slices that select ``inner`` from an array that holds ``outer``."""
    return slice(inner[0] - outer[0], inner[2] - outer[0]), slice(inner[1] - outer[1], inner[3] - outer[1])


def widened(box: Box, margin: int, shape: tuple[int, int]) -> Box:
    """Return ``box`` with ``margin`` more pixels on each side, clipped to a raster of ``shape``."""
    top, left, bottom, right = box
    return max(top - margin, 0), max(left - margin, 0), min(bottom + margin, shape[0]), min(right + margin, shape[1])
