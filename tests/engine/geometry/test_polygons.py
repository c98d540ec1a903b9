import struct

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from samples import refused

from maptriage.engine.geometry.polygons import Shape
from maptriage.engine.vectors.filling import filled_parts, merged

BOX = (3, 5, 28, 33)
ROWS, COLS = np.mgrid[3:28, 5:33] + 0.5


@given(st.integers(0, 10**6), st.sampled_from(["iso", "extended"]), st.booleans(), st.integers(0, 1))
def test_a_shape_covers_the_centres_that_geos_finds_inside(seed, flavor, heights, byte_order):
    rng = np.random.default_rng(seed)
    first, second, hole = (shapely.MultiPoint(rng.uniform(-5, 40, (n, 2))).convex_hull for n in (5, 3, 3))
    shape = (first | second) - hole.buffer(-2)
    stored = shapely.force_3d(shape) if heights else shape
    wkb = shapely.to_wkb(stored, flavor=flavor, byte_order=byte_order)
    np.testing.assert_array_equal(Shape.from_wkb(wkb).cover(BOX), shapely.contains_xy(shape, COLS, ROWS))


def test_neighbours_never_share_a_centre_on_their_edge():
    corners = [(0.5, 0.5), (40.5, 0.5), (40.5, 40.5), (0.5, 40.5)]
    fans = [shapely.Polygon([(15.5, 15.5), corners[i], corners[i - 1]]) for i in range(4)]
    assert (sum(Shape.from_wkb(fan.wkb).cover(BOX).astype(int) for fan in fans) == 1).all()


@pytest.mark.parametrize(
    "wkb",
    [
        b"",
        b"POLYGON",
        shapely.Point(0, 0).wkb,
        shapely.Polygon().wkb,
        shapely.box(0, 0, 1, 1).wkb[:-4],
        shapely.box(0, 0, 1e300, 1).wkb,
    ],
)
def test_other_geometry_is_refused(wkb):
    with refused("bad_shape"):
        Shape.from_wkb(wkb)


@given(st.integers(0, 10**6))
def test_an_outline_that_crosses_itself_covers_what_it_winds_around_as_pixels_and_as_polygons(seed):
    shell, hole = (np.random.default_rng([seed, n]).uniform(0, 36, (n, 2)) for n in (12, 5))
    centres = (COLS + 1j * ROWS)[..., None]

    def winds(ring):
        corners = ring @ [1, 1j]
        return np.abs(np.angle((np.roll(corners, -1) - centres) / (corners - centres)).sum(axis=-1)) > np.pi

    shape, expected = Shape.from_wkb(shapely.Polygon(shell, [hole]).wkb), winds(shell) & ~winds(hole)
    np.testing.assert_array_equal(shape.cover(BOX), expected)
    polygon = merged(filled_parts(shape))
    assert polygon.is_valid
    np.testing.assert_array_equal(shapely.contains_xy(polygon, COLS, ROWS), expected)


def test_a_multipolygon_inside_a_multipolygon_is_read_as_its_parts():
    parts = shapely.MultiPolygon([shapely.box(0, 0, 1, 1), shapely.box(2, 0, 4, 1)])
    nested = struct.pack("<BII", 1, 6, 2) + parts.wkb + shapely.box(5, 0, 9, 1).wkb
    assert shapely.area(shapely.from_wkb(Shape.from_wkb(nested).to_wkb()).geoms).tolist() == [1, 2, 4]
