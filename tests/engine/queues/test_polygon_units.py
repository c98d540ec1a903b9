"""The map's connected objects as the review units."""

import maps
import numpy as np
import pytest
import samples
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import ndimage

POLYGONS = {"unit": "polygon", "audit": 0}


@settings(max_examples=20)
@given(st.integers(0, 999), st.floats(0, 1), st.floats(0, 0.4), st.integers(1, 80), st.sampled_from([16, 24, 256]))
def test_units_partition_the_valid_area_whatever_the_block_size(
    tmp_path_factory, seed, specks, holes, min_size, max_size
):
    codes = maps.noisy(50, 70, seed, specks, holes)
    options = {
        **POLYGONS,
        "min_size": min_size,
        "max_size": max_size,
        "policy": "paper",
        "measure": "risk",
        "statistic": "p90",
    }
    units = maps.table(maps.build(tmp_path_factory.mktemp("whole"), codes, **options))
    np.testing.assert_array_equal(maps.burn(units.geometry, codes.shape), codes != 255)
    assert units.is_valid.all()
    np.testing.assert_array_equal(units.geometry.area / 0.25, units["pixels"])
    ids = maps.burn(units.geometry, codes.shape, units["unit_id"])
    islands, _ = ndimage.label(codes != 255)
    for unit in units[units["pixels"] < min_size].itertuples():
        assert (islands == islands[ids == unit.unit_id][0]).sum() == unit.pixels, "a speck that has a neighbour"

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("maptriage.engine.mosaic.reader.BLOCK_SIDE", 16 + seed % 2 * 32)
        blocked = maps.table(maps.build(tmp_path_factory.mktemp("blocks"), codes, **options))
    assert blocked.geometry.geom_equals(units.geometry).all()
    for name in ("unit_id", "pixels", "class", "object_id", "score", "expected_errors", "boundary_risk", "area"):
        np.testing.assert_allclose(blocked[name], units[name], rtol=1e-6, err_msg=name)


def test_without_limits_units_are_the_connected_objects(tmp_path):
    codes = maps.noisy()
    units = maps.table(maps.build(tmp_path, codes, min_size=1, **POLYGONS))
    assert len(units) == units["object_id"].nunique() == sum(ndimage.label(codes == code)[1] for code in samples.CODES)
    np.testing.assert_array_equal(maps.burn(units.geometry, codes.shape, units["class"]), codes * (codes != 255))


def test_a_building_is_one_unit_a_road_is_cut_and_a_speck_joins(tmp_path):
    codes = np.full((64, 96), 10, np.uint8)
    codes[24:40, 24:40] = 70
    codes[30:32, 30:32] = 20
    codes[50:54] = 20
    risk = np.where(codes == 70, 0.5, 0.0)
    risk[25:39, 25:39] = 0.1
    risk[29:33, 30:32] = risk[30:32, 29:33] = 0.5
    units = maps.table(maps.build(tmp_path, codes, risk=risk, max_size=32, min_size=16, **POLYGONS))
    building = units.iloc[0]
    assert (building["class"], building["pixels"], (units["class"] == 70).sum()) == (70, 256, 1)
    assert building.geometry.equals(maps.box(24, 24, 40, 40))
    assert (building["boundary_risk"], building["interior_risk"]) == pytest.approx((0.5, 0.1))
    road = units[units["class"] == 20]
    assert (road["pixels"].tolist(), road["object_id"].nunique()) == ([128] * 3, 1)


def test_a_checkerboard_does_not_chain_into_one_unit(tmp_path):
    codes = samples.CODES[np.add(*np.indices((96, 96))) % 2]
    units = maps.table(maps.build(tmp_path, codes, max_size=32, **POLYGONS))
    assert units[["width", "height"]].max().max() <= 64
