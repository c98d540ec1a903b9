import numpy as np
import pytest
import shapely

from maptriage.engine.rasters.connected_components import label_regions
from maptriage.engine.rasters.reading import blocks
from maptriage.engine.vectors.polygonize_coverage import polygonize_coverage


@pytest.mark.parametrize("seed", range(40))
def test_polygons_are_their_pixels_and_share_just_the_vertices_they_must(seed, monkeypatch):
    monkeypatch.setattr("maptriage.engine.vectors.polygonize_coverage.BATCH_VERTICES", 60)
    rng = np.random.default_rng(seed)
    classes = rng.choice([0, 1, 2, 255], rng.integers(1, 14, 2), p=[0.55, 0.2, 0.15, 0.1]).repeat(1 + seed % 2, axis=1)
    labels, count = label_regions(classes)
    parts = [(window, labels[window.toslices()]) for window in blocks(labels.shape, 5, 7)]
    polygons = np.concatenate(list(polygonize_coverage(parts, labels.shape)))

    rows, cols = np.indices(labels.shape)
    squares = shapely.box(cols, rows, cols + 1, rows + 1)
    expected = shapely.coverage_simplify([shapely.union_all(squares[labels == x]) for x in range(count)], 0)
    assert shapely.equals(polygons, expected).all()
    assert shapely.is_valid(polygons).all()
    assert shapely.coverage_is_valid(polygons)
    assert (shapely.get_num_coordinates(polygons) <= shapely.get_num_coordinates(expected)).all()


def test_a_sheet_of_nothing_has_no_polygon():
    (window,) = blocks((4, 4), 4, 4)
    assert not list(polygonize_coverage([(window, np.full((4, 4), -1))], (4, 4)))
