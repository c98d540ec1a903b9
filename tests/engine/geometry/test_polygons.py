import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from samples import refused

from maptriage.engine.geometry.polygons import Shape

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
