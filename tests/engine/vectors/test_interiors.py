import numpy as np
import pytest
import shapely

from maptriage.engine.vectors.interiors import interiors_meet


@pytest.mark.parametrize("seed", range(3))
def test_ground_with_many_holes_overlaps_what_geos_says_it_does(seed):
    random = np.random.default_rng(seed)
    x, y = 3.0 * np.indices((16, 16)).reshape(2, -1) + 1
    holes = shapely.box(x, y, x + 2, y + 2)
    ground = shapely.Polygon(shapely.box(0, 0, 50, 50).exterior, list(shapely.get_exterior_ring(holes)))
    ground = shapely.MultiPolygon([ground, shapely.box(60, 0, 70, 10)])
    moved = 0.5 * (random.random(len(x)) < 0.2)
    beyond = shapely.box([50, 55, 65], 0, [55, 60, 75], 5)
    shapes = random.permutation(np.array([ground, *shapely.box(x + moved, y, x + 2 + moved, y + 2), *beyond]))
    first, second = shapely.STRtree(shapes).query(shapes)
    first, second = first[first != second], second[first != second]
    expected = shapely.area(shapely.intersection(shapes[first], shapes[second])) > 0
    assert 0 < expected.sum() < len(expected) / 2
    np.testing.assert_array_equal(interiors_meet(shapes, first, second), expected)


def test_no_pairs_give_no_answers():
    none = np.zeros(0, int)
    assert interiors_meet(np.array([shapely.box(0, 0, 1, 1)]), none, none).tolist() == []
