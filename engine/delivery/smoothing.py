"""Removing the pixel staircase from the borders of a coverage, without opening gaps. Coordinates are in pixels.

Each arc between two polygons is smoothed once, for both. Its steps are first cut at their middles, which is where the
true border passes, and the result is simplified by Douglas and Peucker's method. An arc that then meets or jumps over
another, or changes a polygon's area too much, is smoothed less.
"""

from __future__ import annotations

import numpy as np
import shapely

from ..progress import Progress
from .coverage import Coverage
from .nodes import LineIndex, rounded
from .topology import Arcs, Edges, as_complex, as_points

_CORNER = 3.0
"""A right angle between edges of at least this many pixels is a real corner, and not a step."""
_LEAST_TOLERANCE = 0.3
"""Below this tolerance in pixels, cutting the steps would move a border too far."""
_SHARES = (0.7, 0.4, 0.2)
"""The share of the tolerance that each attempt simplifies by. Cutting the steps has used the rest."""
_AREA_CHANGE = 0.15
_TRIM = 1e-4
_BATCH = 5000


def smoothed(coverage: Coverage, fixed: LineIndex, tolerance: float, progress: Progress) -> Coverage:
    """Return the coverage with its inner borders smoothed. Its outer edge, its nodes and edges on ``fixed`` stay."""
    if not len(coverage):
        return coverage
    edges = Edges(coverage.shapes)
    free = (edges.other_side >= 0) & ~fixed.holds(edges)
    arcs = Arcs(edges, edges.degrees(free) == 1)
    original, areas = arcs.lines, shapely.area(coverage.shapes)
    attempts = np.where(free[arcs.edge] & (shapely.get_num_coordinates(original) > 2), 0, len(_SHARES))
    todo, without_steps, lines = attempts == 0, original.copy(), original.copy()
    for first in range(0, todo.sum() * (tolerance >= _LEAST_TOLERANCE), _BATCH):
        batch = np.flatnonzero(todo)[first : first + _BATCH]
        without_steps[batch] = rounded(cut_steps(original[batch], arcs.is_loop[batch]))
    # An island far below the tolerance keeps the least that a polygon can have, which is three corners.
    specks = todo & arcs.is_loop & (shapely.length(original) < 1.5 * tolerance)
    corners = [shapely.get_coordinates(shapely.get_point(original[specks], place)) for place in (0, 1, 2, 0)]
    without_steps[specks] = shapely.linestrings(np.stack(corners, axis=1))
    trimmed, sweeps = _trimmed(original, arcs.is_loop), _swept_areas(original)
    tolerances = np.minimum(tolerance * np.array(_SHARES), [np.inf, np.inf, _LEAST_TOLERANCE])
    allowed_changes = _AREA_CHANGE * areas + (tolerance / 4) ** 2
    shapes, rounds = coverage.shapes, 0
    while todo.any():
        progress.report(1 - 0.6**rounds)
        rounds, moved = rounds + 1, attempts < len(_SHARES)
        lines[todo] = original[todo]
        own = tolerances[attempts[todo & moved]]
        lines[todo & moved] = shapely.simplify(without_steps[todo & moved], own, preserve_topology=False)
        trimmed[todo] = _trimmed(lines[todo], arcs.is_loop[todo])
        changes = arcs.area_changes(_swept_areas(lines) - sweeps)
        faulty = arcs.of_polygons(np.abs(changes) > allowed_changes) | arcs.collapsed(lines)
        faulty |= _meeting(trimmed, todo & ~(faulty & moved), faulty & moved)
        faulty |= _jumping(original, lines, todo & moved & ~faulty)
        if not (faulty & moved).any():
            shapes = arcs.polygons(lines, moved)
            faulty = _at_invalid_places(arcs, shapes, lines, moved)
        todo = faulty & moved
        attempts[todo] += 1
    return Coverage(shapes, coverage.labels)


def cut_steps(lines: np.ndarray, is_loop: np.ndarray) -> np.ndarray:
    """Return the lines with each step of a staircase cut off at the middles of its edges.

    The ends of a line stay, unless it ``is_loop``.
    """
    coordinates, line = shapely.get_coordinates(lines, return_index=True)
    kept = ~((np.diff(line, append=-1) != 0) & is_loop[line])
    points, line = as_complex(coordinates)[kept], line[kept]
    first, last = np.flatnonzero(np.diff(line, prepend=-1)), np.flatnonzero(np.diff(line, append=-1))
    before, after = np.arange(len(line)) - 1, np.arange(len(line)) + 1
    before[first], after[last] = np.where(is_loop, last, first), np.where(is_loop, first, last)
    back, ahead = points[before] - points, points[after] - points
    product, lengths = ahead * back.conj(), np.abs([back, ahead])
    is_step = (np.abs(product.real) < 0.05 * np.abs(product)) & (lengths.min(axis=0) < _CORNER - 0.01)
    # Where the shorter edge is the end of a spike and not a step, cutting to the middles would taper the spike.
    turns_back = product.imag * product.imag[np.where(lengths[0] < lengths[1], before, after)] > 0
    reach = np.minimum(0.5, np.where(turns_back, 1 / np.maximum(lengths, 1), 0.5)) * is_step
    points, line = np.column_stack([points + back * reach[0], points + ahead * reach[1]]).ravel(), np.repeat(line, 2)
    ends = 2 * last[is_loop] + 2
    points, line = np.insert(points, ends, points[2 * first[is_loop]]), np.insert(line, ends, line[ends - 1])
    kept = (np.abs(np.diff(points, prepend=np.inf)) > 1e-9) | (np.diff(line, prepend=-1) != 0)
    kept |= np.diff(line, append=-1) * is_loop[line] != 0
    return np.asarray(shapely.linestrings(as_points(points[kept]), indices=line[kept]))


def _swept_areas(lines: np.ndarray) -> np.ndarray:
    """Return each line's term in the shoelace formula for the area of a ring."""
    points, line = shapely.get_coordinates(lines, return_index=True)
    terms = (points[1:, 0] + points[:-1, 0]) * np.diff(points[:, 1]) / 2
    return np.bincount(line[1:], terms * (line[1:] == line[:-1]), len(lines))


def _trimmed(lines: np.ndarray, is_loop: np.ndarray) -> np.ndarray:
    """Return the lines a little shorter at both ends, so that those which share only a node do not meet."""
    points, line = shapely.get_coordinates(lines, return_index=True)
    first, last = (
        np.flatnonzero(np.diff(line, prepend=-1))[~is_loop],
        np.flatnonzero(np.diff(line, append=-1))[~is_loop],
    )
    steps = (points[first + 1] - points[first]) * _TRIM, (points[last - 1] - points[last]) * _TRIM
    points[first] += steps[0]
    points[last] += steps[1]
    return np.asarray(shapely.linestrings(points, indices=line))


def _meeting(lines: np.ndarray, changed: np.ndarray, doomed: np.ndarray) -> np.ndarray:
    """Return whether each line meets itself or one of the ``changed`` lines. ``doomed`` lines are left out."""
    tested, faulty = np.flatnonzero(changed), np.zeros(len(lines), bool)
    one, other = shapely.STRtree(np.where(doomed, np.array(None), lines)).query(lines[tested])
    one = tested[one]
    wanted = (one < other) | ~changed[other]
    one, other = one[wanted], other[wanted]
    sizes = shapely.get_num_coordinates(lines)
    one, other = np.where(sizes[one] >= sizes[other], (one, other), (other, one))
    shapely.prepare(lines[one])
    meet = shapely.intersects(lines[one], lines[other])
    shapely.destroy_prepared(lines[one])
    faulty[one[meet]] = faulty[other[meet]] = True
    faulty[tested] |= ~shapely.is_simple(lines[tested])
    return faulty


def _jumping(original: np.ndarray, lines: np.ndarray, changed: np.ndarray) -> np.ndarray:
    """Return whether each of the ``changed`` lines has passed over the start of another line."""
    tested, faulty = np.flatnonzero(changed), np.zeros(len(lines), bool)
    if len(tested):
        both = np.column_stack([original[tested], shapely.reverse(lines[tested])]).ravel()
        points, line = shapely.get_coordinates(both, return_index=True)
        # These rings cross themselves. A test for points then counts crossings, which is what is wanted.
        swept = shapely.polygons(shapely.linearrings(points, indices=line // 2))
        one, other = shapely.STRtree(shapely.get_point(lines, 0)).query(swept, "contains_properly")
        faulty[tested[one[tested[one] != other]]] = True
    return faulty


def _at_invalid_places(arcs: Arcs, shapes: np.ndarray, lines: np.ndarray, moved: np.ndarray) -> np.ndarray:
    """Return whether each line is one of the ``moved`` lines that are nearest to where a polygon is invalid."""
    faulty = np.zeros(len(lines), bool)
    for polygon in np.flatnonzero(~shapely.is_valid(shapes)):
        own = arcs.run_arc[(arcs.run_polygon == polygon) & moved[arcs.run_arc]]
        if len(own):
            distances = shapely.distance(lines[own], invalid_place(shapes[polygon]))
            faulty[own[distances <= distances.min() + 1]] = True
    return faulty


def invalid_place(shape: shapely.Geometry) -> shapely.Point:
    """Return the point that GEOS names as the reason why a geometry is invalid, or else its first vertex."""
    numbers = shapely.is_valid_reason(shape).partition("[")[2].rstrip("]").split()[:2]
    return shapely.Point(*map(float, numbers)) if numbers else shapely.Point(shapely.get_coordinates(shape)[0])
