"""The squared outline of one building, which keeps its fixed edges and lines up with the buildings next to it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import shapely

from .smoothing import cut_steps
from .topology import as_complex, as_points
from .walls import ACROSS, FIXED, Run, Wall, best_axis, corners, crossing, main_axis, turned_to

_PENALTY = 4.0
_PENALTY_FOR_SIZE = 0.15
"""A wall's penalty grows by this much for each pixel of the building's width, as the noise of its outline does."""
_SAME_AXIS = np.radians(8)
_SAME_WALL = 1.5
_BUMP = 2.0
"""A free stretch that stays within this many pixels of the fixed edges around it is only a bump on them."""
_LEAST_OVERLAP = 0.65
_AREA_CHANGE = 0.15

Ring = tuple[np.ndarray, np.ndarray]
"""A ring's vertices as complex numbers, without the closing one, and whether the edge that leaves each is fixed."""


@dataclass(frozen=True)
class Footprint:
    """A squared building, with the direction of its main axis and its walls."""

    shape: shapely.Geometry
    axis: complex
    walls: list[Wall]


def squared_footprint(rings: Sequence[Ring], neighbours: Sequence[Footprint], tolerance: float) -> Footprint | None:
    """Return a polygon with straight walls at right angles, or None if no such polygon is like it.

    Args:
        rings: The polygon's shell and holes, in a plane whose unit is about a pixel.
        neighbours: The squared buildings that it adjoins.
        tolerance: The size of the details that may be lost, in pixels.
    """
    original = _polygon([points for points, _ in rings])
    stretches = [_stretches(*ring) for ring in rings]
    runs = [part for ring in stretches for part in ring if isinstance(part, Run)]
    fixed = [part for ring in stretches for part in ring if isinstance(part, Wall)]
    penalty = (_PENALTY + _PENALTY_FOR_SIZE * min(original.area**0.5, 100)) * max(1, tolerance) ** 2
    given = [item.axis for item in neighbours]
    given += [wall.direction for wall in sorted(fixed, key=lambda wall: -abs(np.diff(wall.points)[0]))[:1]]
    for share in (1, 0.3):
        axis, fits = _fit(runs, original, given, penalty * share)
        lined_up = [wall for item in neighbours if _angle(item.axis, axis) < 1e-6 for wall in item.walls]
        walls = [
            [
                _lined_up(turned_to(wall, axis), lined_up)
                for part in ring
                for wall in (fits[id(part)] if isinstance(part, Run) else [part])
            ]
            for ring in stretches
        ]
        shape = _polygon([corners(ring) for ring in walls])
        if _is_like(shape, original):
            return Footprint(shape, axis, [wall for ring in walls for wall in ring if wall.kind <= ACROSS])
    if not fixed and _is_like(shape := _rectangle(original, axis), original):
        return Footprint(shape, axis, [])
    return None


def _fit(
    runs: list[Run], original: shapely.Geometry, given: list[complex], penalty: float
) -> tuple[complex, dict[int, list[Wall]]]:
    """Return the best axis, and the walls of each run by its ``id``. A near one of the ``given`` axes is taken."""

    def attempt(axis: complex) -> tuple[float, complex, list[list[Wall]]]:
        fits = [run.walls(axis, penalty) for run in runs]
        return sum(cost for _, cost in fits), axis, [walls for walls, _ in fits]

    if not runs:
        return given[0], {}
    axes = [main_axis(np.array([shapely.linestrings(as_points(run.points)) for run in runs]))]
    box = as_complex(shapely.get_coordinates(shapely.oriented_envelope(original)))
    if _angle(other := complex(np.exp(1j * np.angle(box[1] - box[0]))), axes[0]) > np.radians(4):
        axes.append(other)
    _, first, fits = min(map(attempt, axes), key=lambda item: item[0])
    axis = best_axis([wall for walls in fits for wall in walls], first)
    for other in [other for other in given if _angle(other, axis) < _SAME_AXIS][:1]:
        axis *= complex(np.exp(0.25j * np.angle((other / axis) ** 4)))
    if _angle(axis, first) > np.radians(2):
        fits = attempt(axis)[2]
    return axis, dict(zip(map(id, runs), fits))


def _angle(one: complex, other: complex) -> float:
    """Return the angle between two axes, for which a quarter turn makes no difference."""
    return abs(float(np.angle((one / other) ** 4))) / 4


def _stretches(points: np.ndarray, fixed: np.ndarray) -> list[Run | Wall]:
    """Return a ring as a wall for each fixed edge, and a run for each stretch between them that is more than a bump."""
    if not fixed.any():
        return [_run(np.append(points, points[0]), True)]
    first = int(fixed.argmax())
    points, places = np.roll(points, -first), np.flatnonzero(np.roll(fixed, -first))
    points = np.append(points, points[0])
    walls = [_fixed_wall(points[place], points[place + 1]) for place in places]
    found: list[Run | Wall] = []
    for wall, following, start, end in zip(walls, [*walls[1:], walls[0]], places + 1, [*places[1:], len(points) - 1]):
        found.append(wall)
        if end > start:
            between, corner = points[start : end + 1], crossing(wall, following)
            if corner is not None and _keeps_to(between, [between[0], corner, between[-1]]):
                continue
            is_straight = between[0] != between[-1] and _keeps_to(between, [between[0], between[-1]])
            # A stretch that leaves a fixed edge at an angle is a wall of its own, however straight it is.
            is_bump = is_straight and (wall.distance(between[-1]) < 0.5 or abs(between[-1] - between[0]) < _BUMP)
            found.append(_fixed_wall(between[0], between[-1]) if is_bump else _run(between, False))
    return found


def _fixed_wall(start: complex, end: complex) -> Wall:
    return Wall(FIXED, complex(start), complex((end - start) / abs(end - start)), np.array([start, end]))


def _run(points: np.ndarray, is_loop: bool) -> Run:
    (line,) = cut_steps(np.array([shapely.linestrings(as_points(points))]), np.array([is_loop]))
    return Run(as_complex(shapely.get_coordinates(line)), is_loop)


def _keeps_to(points: np.ndarray, path: list[complex]) -> bool:
    lines = [shapely.linestrings(as_points(np.array(each))) for each in (points, path)]
    return bool(shapely.hausdorff_distance(*lines) <= _BUMP)


def _lined_up(wall: Wall, others: list[Wall]) -> Wall:
    """Return the wall moved onto the line of a neighbour's wall that it touches or continues."""
    for other in others if wall.kind <= ACROSS else ():
        ends = wall.points[[0, len(wall.points) // 2, -1], None]
        is_in_line = abs((wall.direction / other.direction).imag) < 0.1 and other.distance(wall.centre) < _SAME_WALL
        if is_in_line and np.abs(ends - other.points).min() < 2 * _SAME_WALL:
            return replace(wall, centre=other.foot(wall.centre))
    return wall


def _polygon(rings: list[np.ndarray]) -> shapely.Geometry:
    """Return the valid polygon with this shell and these holes. Of one that falls apart, the largest part is kept."""
    if len(rings[0]) < 3:
        return shapely.Polygon()
    shape = shapely.Polygon(as_points(rings[0]), [as_points(ring) for ring in rings[1:] if len(ring) >= 3])
    if shape.is_valid:
        return shape
    parts = shapely.get_parts(shapely.make_valid(shape, method="structure", keep_collapsed=False))
    return max(parts, key=shapely.area, default=shapely.Polygon())


def _is_like(shape: shapely.Geometry, original: shapely.Geometry) -> bool:
    shared = shapely.intersection(shape, original).area
    is_near = shared >= _LEAST_OVERLAP * (shape.area + original.area - shared)
    return bool(is_near and abs(shape.area - original.area) <= _AREA_CHANGE * original.area)


def _rectangle(original: shapely.Geometry, axis: complex) -> shapely.Polygon:
    """Return the rectangle along ``axis`` with a polygon's centroid, area and proportions."""
    turned = as_complex(shapely.get_coordinates(original)) / axis
    width, height = np.ptp(turned.real), np.ptp(turned.imag)
    half = np.array([1, 1, -1, -1]) * width + 1j * np.array([1, -1, -1, 1]) * height
    centre = complex(*original.centroid.coords[0])
    return shapely.Polygon(as_points(centre + half * axis * (original.area / (width * height)) ** 0.5 / 2))
