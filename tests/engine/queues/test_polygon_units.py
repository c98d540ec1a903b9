import geopandas
import maps
import numpy as np
import pytest
import samples
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st
from samples import Recorder, refused
from scipy import ndimage

from maptriage.engine import run

POLYGONS = {"unit": "polygon", "audit": 0}


@settings(max_examples=20)
@given(st.integers(0, 999), st.floats(0, 1), st.floats(0, 0.4), st.integers(1, 80), st.sampled_from([16, 24, 256]))
def test_units_partition_the_valid_area_whatever_the_block_size(tmp_path_factory, seed, specks, holes, least, most):
    codes = maps.noisy(50, 70, seed, specks, holes)
    options = {
        **POLYGONS,
        "min_size": least,
        "max_size": most,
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
    for unit in units[units["pixels"] < least].itertuples():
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


def test_a_building_is_one_item_a_road_is_cut_and_a_speck_joins(tmp_path):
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


def test_class_weights_count_the_runner_up_too(photo, small, tmp_path):
    plain = run(photo, tmp_path / "out", tile_size=32, **small)
    (sheet,) = plain.sheets
    classes, second, risk = (samples.read(path, 1) for path in (sheet.classes, sheet.runner_up, sheet.uncertainty))
    weighted = run(photo, tmp_path / "out", tile_size=32, class_weights="road=5; 70=0.5", overwrite=True, **small)
    weights = np.where((classes == 20) | (second == 20), 5, 1)
    for unit in maps.table(weighted.queue).itertuples():
        area = np.s_[unit.row_off : unit.row_off + 32, unit.col_off : unit.col_off + 32]
        assert unit.score == pytest.approx((risk * weights)[area].sum() / (unit.pixels + 4096))
        assert unit.expected_errors == pytest.approx(risk[area].sum(), rel=1e-5)
        votes = np.bincount(second[area].ravel())
        assert unit.runner_up_name != unit.class_name
        assert votes[unit.runner_up] >= sorted(votes)[-2]
    for text, code in (("Lake=2", "unknown_class"), ("Road=2,5", "class_weight"), ("Road=-1", "class_weight")):
        with refused(code):
            run(photo, tmp_path / "out", class_weights=text, overwrite=True, **small)


@pytest.mark.parametrize(("name", "crs"), [("parcels.gpkg", 4326), ("new!;parcels.shp", 3857), ("p.geojson", 2154)])
def test_a_users_polygons_keep_their_ids(name, crs, tmp_path):
    bow_tie = shapely.Polygon([maps.TRANSFORM * xy for xy in ((0, 40), (20, 60), (20, 40), (0, 60))])
    shapes = [maps.box(0, 0, 30, 20), None, maps.box(20, 0, 200, 20), maps.box(500, 0, 600, 9), bow_tie]
    folder = tmp_path / "layers"
    folder.mkdir()
    geopandas.GeoDataFrame(geometry=shapes, crs=2154).to_crs(crs).to_file(folder / f"a.{name.split('.')[1]}")
    for path in list(folder.iterdir()):
        path.rename(path.with_stem(name.split(".")[0]))
    feedback = Recorder()
    codes = maps.noisy(holes=0)
    units = maps.table(maps.build(tmp_path, codes, units=folder / name, feedback=feedback)).sort_values("feature_id")
    first = 1 if name.endswith("gpkg") else 0
    assert units["feature_id"].tolist() == [first, first + 2, first + 4]
    assert units["pixels"].tolist() == pytest.approx([600, 1000, 200], abs=20)
    assert units["pixels"].tolist()[:2] == [600, 1000]
    assert units["class"].iloc[0] == np.bincount(codes[:20, :30].ravel()).argmax()
    assert feedback.warnings == ["units_partial"]
    assert maps.table(tmp_path / "queue.gpkg", "audit")["unit_id"].isna().any()


def test_layers_that_cannot_be_units(tmp_path):
    path, codes = tmp_path / "layers.gpkg", maps.noisy()
    with refused("missing_file"):
        maps.build(tmp_path, codes, units=path)
    geopandas.GeoSeries([shapely.Point(0, 0)], crs=2154).to_file(path, layer="wells")
    with refused("not_polygons"):
        maps.build(tmp_path, codes, units=path)
    geopandas.GeoSeries([shapely.box(0, 0, 9, 9)], crs=2154).to_file(path, layer="far")
    with refused("units_elsewhere"):
        maps.build(tmp_path, codes, units=path)
    geopandas.GeoSeries([maps.box(0, 0, 80, 60)], crs=2154).to_file(path, layer="near")
    with refused("which_layer", "far, near"):
        maps.build(tmp_path, codes, units=path)
    assert len(maps.table(maps.build(tmp_path, codes, units=f"{path}|layername=near"))) == 1
