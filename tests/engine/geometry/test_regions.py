"""Regions and snapping in plain numpy, against scipy and shapely."""

import numpy as np
import pytest
import shapely
from scipy import ndimage

from maptriage.engine.geometry.polygons import Shape
from maptriage.engine.geometry.regions import filled_from, label_regions, trace
from maptriage.engine.geometry.snapping import border_corners, edges_of, snap_to_edges


@pytest.mark.parametrize("seed", range(20))
def test_regions_are_scipys_and_their_polygons_are_valid_and_cover_them(seed):
    rng = np.random.default_rng(seed)
    mask = rng.random(rng.integers(1, 24, 2)) < rng.uniform(0.3, 0.8)
    mask[0, 0] = True
    expected, count = ndimage.label(mask)
    labels = label_regions(mask)
    assert len(set(zip(labels[mask], expected[mask]))) == len(set(labels[mask])) == count
    shape = trace(mask)
    polygons = shapely.from_wkb(shape.to_wkb())
    assert (polygons.is_valid, polygons.area, len(polygons.geoms)) == (True, mask.sum(), count)
    assert np.array_equal(shape.cover((0, 0, *mask.shape)), mask)


def test_a_gap_is_filled_from_the_nearest_side_and_never_across_a_wall():
    values = np.array([[1, 0, 0, 0, 0, 2, 9, 0]], np.uint8)
    filled, reached = filled_from(values, np.isin(values, (1, 2)), values == 0)
    assert filled.tolist() == [[1, 1, 1, 2, 2, 2, 9, 0]]
    assert reached.tolist() == [[False, True, True, True, True, False, False, False]]


def test_a_point_snaps_to_a_corner_before_an_edge_and_only_within_the_tolerance():
    polygon = shapely.Polygon([(0, 0), (10, 1), (7, 9), (-2, 6)])
    edges, corners = edges_of([Shape.from_wkb(polygon.wkb)]), shapely.MultiPoint(polygon.exterior.coords)
    for point in shapely.points(np.random.default_rng(0).uniform(-4, 12, (200, 2))):
        snap = snap_to_edges((point.x, point.y), edges, 1.5)
        target = next((x for x in (corners, polygon.exterior) if x.distance(point) <= 1.5), None)
        assert (snap is None) == (target is None)
        if snap:
            assert snap.is_corner == (target is corners)
            assert snap[:2] == pytest.approx(shapely.shortest_line(target, point).coords[0])


def test_border_corners_lie_between_classes():
    assert border_corners(np.array([[1, 1, 2]] * 3)).tolist() == [[2, 1], [2, 2]]
