import maps
import numpy as np
import pytest
import shapely

from maptriage.engine import apply


@pytest.mark.parametrize("options", [{}, {"min_area": 5}, {"simplify": 1.5}, {"min_area": 10, "simplify": 3}])
def test_polygons_are_valid_and_leave_no_gap(options, tmp_path, monkeypatch):
    monkeypatch.setattr("maptriage.engine.mosaic.reader.BLOCK_SIDE", 32)
    monkeypatch.setattr("maptriage.engine.vectors.polygonize_coverage.BATCH_VERTICES", 2000)
    codes = maps.noisy(specks=0.2, holes=0)
    codes[:10, :10] = 255
    path = maps.build(tmp_path, codes)
    polygons = maps.table(apply(path, tmp_path / "out", **options).polygons, "map")
    shapes = polygons.geometry.to_numpy()
    assert shapely.is_valid(shapes).all()
    assert shapely.coverage_is_valid(shapes)
    assert shapely.union_all(shapes).equals(maps.box(0, 0, 80, 60) - maps.box(0, 0, 10, 10))
    np.testing.assert_allclose(polygons["area"], shapely.area(shapes), rtol=1e-3)
    first, second = shapely.STRtree(shapes).query(shapes)
    alike = (first < second) & (polygons["class"].to_numpy()[first] == polygons["class"].to_numpy()[second])
    assert not shapely.length(shapely.intersection(shapes[first[alike]], shapes[second[alike]])).any()
    plain = maps.table(apply(path, tmp_path / "plain").polygons, "map")
    if options:
        assert shapely.get_num_coordinates(shapes).sum() < 0.9 * shapely.get_num_coordinates(plain.geometry).sum()
    if list(options) == ["min_area"]:
        assert polygons["area"].min() >= 5 > plain["area"].min()
