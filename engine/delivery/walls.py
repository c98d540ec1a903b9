"""Fitting straight walls at right angles to the outline of a building.

Points are complex numbers in a plane whose unit is about a pixel. An outline is cut into walls by optimal partitioning:
each wall costs the squared distances of its points, and a penalty that keeps noise from becoming a corner.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import shapely

from .topology import as_complex, as_points

ALONG, ACROSS, OBLIQUE, FIXED = range(4)
"""The kinds of wall: along the building's axis, across it, at another angle, and an edge that may not move."""
_OBLIQUE_PENALTY = 12
"""The penalty of an oblique wall, as a multiple of that of the others."""
_LEAST_OBLIQUE_LENGTH = 12
_LEAST_OBLIQUE_ANGLE = np.radians(12)
_LEAST_DRIFT = 8
"""A wall at a smaller angle is oblique too if it drifts this far, since it would otherwise become a row of steps."""
_LEAST_STEP = 1.3
"""Parallel walls that are closer than this are one wall."""
_MAX_BREAKS = 600
_CLOSE_FIT = 0.6
"""A wall whose points have less than this mean squared distance from it is real, and no step of a staircase."""
_STRAIGHT = 0.08
"""Points with less than this mean squared distance from a line are the pixels along a straight edge."""
_LEAST_STAIRS = 5
"""A rougher diagonal becomes an oblique wall only if it would otherwise take this many walls."""
_MAX_STAIRS = 24


@dataclass(frozen=True)
class Wall:
    """A straight line that stands for part of an outline.

    Attributes:
        kind: ``ALONG``, ``ACROSS``, ``OBLIQUE`` or ``FIXED``.
        centre: A point on the line.
        direction: Its direction, with length 1.
        points: The part of the outline, at even spacing. A fixed wall has its two ends.
    """

    kind: int
    centre: complex
    direction: complex
    points: np.ndarray

    def distance(self, point: complex) -> float:
        """Return how far a point is from the line."""
        return abs(((point - self.centre) / self.direction).imag)

    @property
    def misfit(self) -> float:
        """The sum of the squared distances of its points from the line."""
        return float((((self.points - self.centre) / self.direction).imag ** 2).sum())

    def foot(self, point: complex) -> complex:
        """Return the nearest point of the line."""
        return self.centre + ((point - self.centre) / self.direction).real * self.direction


def main_axis(lines: np.ndarray) -> complex:
    """Return the direction that most of the lines' length runs along or across."""
    points, line = shapely.get_coordinates(shapely.simplify(lines, 1.2, preserve_topology=False), return_index=True)
    steps = np.diff(as_complex(points))[line[1:] == line[:-1]]
    return complex(np.exp(0.25j * np.angle((np.abs(steps) ** 2 * np.exp(4j * np.angle(steps))).sum())))


class Run:
    """A stretch of an outline that is free to move, prepared for fitting walls at several angles."""

    def __init__(self, points: np.ndarray, is_loop: bool) -> None:
        self._is_loop = is_loop
        distances = np.append(0, np.cumsum(np.abs(np.diff(points))))
        self.points = np.interp(np.linspace(0, distances[-1], max(3, round(distances[-1]) + 1)), distances, points)

    def walls(self, axis: complex, penalty: float) -> tuple[list[Wall], float]:
        """Return the walls that fit best along and across ``axis``, and their cost."""
        points = self.points
        turned = (points - points[0]) / axis
        if self._is_loop:
            corner = int((turned.real + turned.imag)[:-1].argmax())
            points, turned = (np.append(each[corner:-1], each[: corner + 1]) for each in (points, turned))
        breaks = _break_candidates(turned)
        ends, kinds, cost = _partition(_wall_costs(turned, breaks, penalty), penalty)
        walls = [fitted(kind, points[a : b + 1], axis) for kind, (a, b) in zip(kinds, pairwise(breaks[ends]))]
        return _without_stairs(_without_small_steps(walls, axis, self._is_loop), axis, self._is_loop), cost


def fitted(kind: int, points: np.ndarray, axis: complex) -> Wall:
    """Return the wall of a kind through ``points``. It runs through their mean, which keeps the area."""
    # The ends are shared with the next walls, and count half.
    centre = complex((points.sum() - (points[0] + points[-1]) / 2) / (len(points) - 1))
    if kind == OBLIQUE:
        return Wall(kind, centre, complex(np.exp(0.5j * np.angle(((points - centre) ** 2).sum()))), points)
    return Wall(kind, centre, axis * (1j if kind == ACROSS else 1), points)


def best_axis(walls: list[Wall], axis: complex) -> complex:
    """Return the axis that fits the points of the walls best, by total least squares."""
    moment = 0j
    for wall in (wall for wall in walls if wall.kind in (ALONG, ACROSS) and len(wall.points) > 4):
        inner = wall.points[1:-1]
        moment += (((inner - inner.mean()) / wall.direction) ** 2).sum()
    return complex(axis * np.exp(0.5j * np.angle(moment)))


def turned_to(wall: Wall, axis: complex) -> Wall:
    """Return the wall for a slightly different axis."""
    return wall if wall.kind > ACROSS else replace(wall, direction=axis * (1j if wall.kind == ACROSS else 1))


def corners(walls: list[Wall]) -> np.ndarray:
    """Return the corners of a ring of walls. Walls that do not meet nearby are joined by a step."""
    found = []
    for one, other in pairwise([*walls, walls[0]]):
        joint = complex(one.points[-1] if one.kind == FIXED else other.points[0])
        if one.kind == other.kind == FIXED and one.points[-1] == other.points[0]:
            found.append(joint)
        elif (point := crossing(one, other)) is not None and (
            {one.kind, other.kind} == {ALONG, ACROSS} or abs(point - joint) < 6
        ):
            found.append(point)
        else:
            found += [one.foot(joint), other.foot(joint)]
    return np.array(found)


def crossing(one: Wall, other: Wall) -> complex | None:
    """Return where two walls cross, or None if they are nearly parallel."""
    sine = (one.direction / other.direction).imag
    return (
        one.centre + ((other.centre - one.centre) / other.direction).imag / sine * one.direction
        if abs(sine) > 0.2
        else None
    )


def _break_candidates(points: np.ndarray) -> np.ndarray:
    """Return the places at which a wall may end: evenly spaced ones on a short outline, and its bends on a long one."""
    if len(points) <= 40:
        return np.arange(len(points))
    line, tolerance = shapely.linestrings(np.column_stack([as_points(points), np.arange(len(points))])), 0.3
    while True:
        breaks = shapely.get_coordinates(shapely.simplify(line, tolerance, preserve_topology=False), include_z=True)
        if len(breaks) <= _MAX_BREAKS:
            return np.unique(breaks[:, 2].astype(np.int64))
        tolerance *= 1.5


def _wall_costs(points: np.ndarray, breaks: np.ndarray, penalty: float) -> np.ndarray:
    """Return the cost of each kind of wall between each two breaks, with shape (end, kinds, start)."""
    x, y = points.real, points.imag
    terms = np.array([np.ones(len(x)), x, y, x * x, y * y, x * y])
    sums = (np.cumsum(terms, axis=1) - terms / 2)[:, breaks]
    count, sx, sy, sxx, syy, sxy = sums[:, :, None] - sums[:, None, :]
    count = np.maximum(count, 1)
    xx, yy, xy = sxx - sx * sx / count, syy - sy * sy / count, sxy - sx * sy / count
    oblique = (xx + yy) / 2 - np.hypot((xx - yy) / 2, xy) + (_OBLIQUE_PENALTY - 1) * penalty
    slant = np.arcsin(np.abs(np.sin(np.arctan2(2 * xy, xx - yy)))) / 2
    is_slanted = (slant > _LEAST_OBLIQUE_ANGLE) | (slant * count > _LEAST_DRIFT)
    oblique[~is_slanted | (count < _LEAST_OBLIQUE_LENGTH)] = np.inf
    return np.asarray(np.stack([yy, xx, oblique], axis=1) + penalty)


def _partition(costs: np.ndarray, penalty: float) -> tuple[list[int], list[int], float]:
    """Return the breaks that end the cheapest walls, those walls' kinds, and their cost.

    Two parallel walls in a row need a step between them, which costs one more penalty.
    """
    count, kinds = len(costs), np.arange(3)
    switching = np.diag([penalty, penalty, 0.0])
    ready, totals, starts = np.zeros((3, count)), np.zeros((count, 3)), np.zeros((count, 3), np.int64)
    for end in range(1, count):
        options = ready[:, :end] + costs[end, :, :end]
        starts[end] = options.argmin(axis=1)
        totals[end] = options[kinds, starts[end]]
        ready[:, end] = (totals[end] + switching).min(axis=1)
    ends, chosen = [count - 1], [int(totals[-1].argmin())]
    while start := int(starts[ends[-1], chosen[-1]]):
        ends.append(start)
        chosen.append(int((totals[start] + switching[chosen[-1]]).argmin()))
    return [0, *ends[::-1]], chosen[::-1], float(totals[-1].min())


def _without_small_steps(walls: list[Wall], axis: complex, is_loop: bool) -> list[Wall]:
    """Return the walls with each two in a row joined that are parallel and close."""
    kept: list[Wall] = []

    def are_one(one: Wall, other: Wall) -> bool:
        return one.kind == other.kind != OBLIQUE and one.distance(other.centre) < _LEAST_STEP

    for wall in walls:
        joins = bool(kept) and are_one(kept[-1], wall)
        kept.append(fitted(wall.kind, np.append(kept.pop().points, wall.points[1:]), axis) if joins else wall)
    if is_loop and len(kept) > 1 and are_one(kept[-1], kept[0]):
        kept[0] = fitted(kept[0].kind, np.append(kept.pop().points, kept[0].points[1:]), axis)
    return kept


def _without_stairs(walls: list[Wall], axis: complex, is_loop: bool) -> list[Wall]:
    """Return the walls with an oblique one in place of each row of steps that only imitates a diagonal.

    Real steps fit their points better than a line does, and stay.
    """
    if all(wall.misfit < _CLOSE_FIT * len(wall.points) for wall in walls):
        return walls
    first = int(np.argmax([len(wall.points) for wall in walls])) * is_loop
    walls, kept = walls[first:] + walls[:first], []
    misfits, start = np.cumsum([0, *(wall.misfit for wall in walls)]), 0
    most = min(_MAX_STAIRS, len(walls) - 2 * is_loop)
    while start < len(walls):
        best, after, points = walls[start], start + 1, walls[start].points
        for end in range(start + 2, min(start + most, len(walls)) + 1):
            line = fitted(OBLIQUE, points := np.append(points, walls[end - 1].points[1:]), axis)
            steps = misfits[end] - misfits[start]
            if line.misfit > 3 * steps + len(points):
                break
            slant = np.abs(np.angle((line.direction / axis) ** 4)) / 4
            is_diagonal = slant > _LEAST_OBLIQUE_ANGLE and len(points) >= _LEAST_OBLIQUE_LENGTH
            is_straight = line.misfit < min(_STRAIGHT * len(points), steps / 4)
            if is_diagonal and (is_straight or (end - start >= _LEAST_STAIRS and line.misfit < steps)):
                best, after = line, end
        kept.append(best)
        start = after
    return kept
