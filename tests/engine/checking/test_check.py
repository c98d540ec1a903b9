"""The job ``check`` on a generated town, whose map has one object in a wrong class and lacks another."""

import maps
import numpy as np
import pytest
import rasterio
import samples
import shapely
import town
from rasterio import warp
from town import BUILDING, FOREST, LAND, WATER

from maptriage.engine import Review, apply
from maptriage.engine.active_learning.repeats import whole_object_units
from maptriage.engine.checking.class_pairing import write_legend_map
from maptriage.engine.errors import Cancelled
from maptriage.engine.jobs.check import check
from maptriage.engine.store.queue_info import read_info

SHAPES, CODES = town.objects()
TRUTH = town.burn(SHAPES, CODES)
WRONG, ERASED = CODES.index(WATER), CODES.index(BUILDING, 14)
OLD_SHAPES = [shape for number, shape in enumerate(SHAPES) if number != ERASED]
OLD_CODES = [FOREST if number == WRONG else code for number, code in enumerate(CODES) if number != ERASED]


@pytest.fixture(scope="module")
def given(tmp_path_factory):
    folder = tmp_path_factory.mktemp("town")
    (folder / "legend.csv").write_text(town.LEGEND, encoding="utf-8")
    return {"image": samples.write(folder / "photo.tif", town.photo(TRUTH)), "legend": folder / "legend.csv"}


def iou(first, second):
    return first.intersection(second).area / first.union(second).area


def items(result):
    return maps.table(result.queue).sort_values("rank")


def test_a_polygon_map_gets_one_item_for_each_change_and_is_delivered_right(given, tmp_path):
    old, options = town.layer(tmp_path / "old.gpkg", OLD_SHAPES, OLD_CODES), {"out": tmp_path / "out", **given}
    result = check(old, **options, audit=60, feedback=(feedback := samples.Recorder()))
    assert feedback.fractions == sorted(feedback.fractions)
    found = items(result).query("score > 0.25").set_index("runner_up")
    assert (list(found["rank"]), result.unclear_classes, result.shifts) == ([1, 2], [], [])
    assert result.suspected == result.units <= 4
    assert found.geometry[WATER].equals(SHAPES[WRONG])
    assert (found.feature_id[WATER], found.feature_id[BUILDING]) == (WRONG + 1, len(SHAPES))
    assert iou(found.geometry[BUILDING], SHAPES[ERASED]) > 0.8
    assert shapely.get_num_coordinates(found.geometry[BUILDING]) < 25
    assert whole_object_units(result.queue) & set(found.unit_id) == {found.unit_id[WATER]}
    assert sorted(maps.table(result.changes, "suspected_changes").suggested_name[:2]) == ["Water", "건물"]
    assert sum(stratum.pixels for stratum in read_info(result.queue).strata) == TRUTH.size

    review = Review(result.queue, "kim")
    for code, unit_id in found.unit_id.items():
        review.relabel(int(unit_id), int(code))
    delivered = maps.table(apply(result.queue, tmp_path / "delivery").polygons, "old")
    assert (maps.burn(delivered.geometry, TRUTH.shape, delivered["class"]) != TRUTH).sum() < 200

    again = check(old, **options, audit=60)
    assert (again.skipped, again.queue_id, again.suspected) == (True, result.queue_id, result.suspected)
    with samples.refused("has_decisions"):
        check(old, **options, audit=60, min_change=200)


def test_two_raster_sheets_are_checked_against_two_photos_in_another_crs(given, tmp_path):
    old, crs = town.burn(OLD_SHAPES, OLD_CODES), "EPSG:4326"
    sheets = [
        samples.write(tmp_path / f"{left}.tif", old[:, left : left + 192], transform=maps.TRANSFORM * shift)
        for left in (0, 192)
        for shift in [rasterio.Affine.translation(left, 0)]
    ]
    with rasterio.open(given["image"]) as source:
        placed = {"src_transform": source.transform, "src_crs": source.crs, "dst_crs": crs, "dst_nodata": 0}
        pixels, transform = warp.reproject(source.read(), **placed)
    photos = [
        samples.write(tmp_path / f"사진{top}.tif", part, crs=crs, transform=transform * shift, nodata=0)
        for top, part in ((0, pixels[:, :120]), (120, pixels[:, 120:]))
        for shift in [rasterio.Affine.translation(0, top)]
    ]
    result = check(sheets, photos, tmp_path / "out", legend=given["legend"], audit=0)
    assert (samples.read(result.queue.parent / read_info(result.queue).sources[0].photo) == pixels).all()
    found = items(result).set_index("runner_up")
    assert sorted(found.index) == [BUILDING, WATER]
    assert (maps.burn([found.geometry[WATER]], TRUTH.shape) == maps.burn([SHAPES[WRONG]], TRUTH.shape)).all()
    assert iou(found.geometry[BUILDING], SHAPES[ERASED]) > 0.75


def test_a_shifted_map_without_changes_is_reported_and_still_gives_a_queue(given, tmp_path):
    shifted, feedback = np.pad(TRUTH, ((4, 0), (0, 7)), "edge")[:-4, 7:], samples.Recorder()
    result = check(samples.write(tmp_path / "old.tif", shifted), out=tmp_path / "out", **given, feedback=feedback)
    (shift,), size = result.shifts, maps.TRANSFORM.a
    assert (shift.east, shift.north, shift.unit) == (pytest.approx(7 * size, 0.01), pytest.approx(4 * size, 0.01), "m")
    assert (result.suspected, result.units, result.audit_points) == (0, 10, 200)
    assert items(result).runner_up.isna().all()
    assert feedback.warnings == ["map_shifted", "no_suspected_change"]
    assert check(tmp_path / "old.tif", out=tmp_path / "out", **given).skipped


def test_layers_of_buildings_get_their_demolished_and_their_new_building(tmp_path):
    photo = samples.write(tmp_path / "photo.tif", town.photo(town.burn(SHAPES[1:], [BUILDING] * 35)))
    parts, feedback = {"north.gpkg": SHAPES[:18], "south.gpkg": SHAPES[18:-1]}, samples.Recorder()
    old = [town.layer(tmp_path / name, own, ["Building"] * len(own), land=False) for name, own in parts.items()]
    found = items(check(old, photo, tmp_path / "out", feedback=feedback)).set_index("runner_up_name")
    assert sorted(found.index) == ["Building", "Other"]
    assert found.geometry["Other"].equals(SHAPES[0])
    assert iou(found.geometry["Building"], SHAPES[-1]) > 0.8
    assert found.feature_id.isna().to_dict() == {"Building": True, "Other": False}
    assert "gaps_assumed" in feedback.warnings


def test_classes_that_look_the_same_are_reported_and_a_model_may_join_in(given, tmp_path):
    roofs = np.where(TRUTH == WATER, BUILDING, TRUTH)
    photo, table = samples.write(tmp_path / "photo.tif", town.photo(roofs)), tmp_path / "pairs.csv"
    write_legend_map(table, {LAND: ["Land"], "건물": ["Building"], FOREST: ["Vegetation"], WATER: ["Building"]})
    old = samples.write(tmp_path / "old.tif", town.burn(OLD_SHAPES, OLD_CODES))
    result = check(old, photo, tmp_path / "out", legend=given["legend"], model="starter", legend_map=table)
    assert result.unclear_classes == ["건물", "Water"]
    assert sorted(items(result)["class"]) == [LAND, FOREST]


def test_a_large_new_building_across_the_folds_is_one_item(given, tmp_path):
    new = maps.box(150, 100, 230, 180)
    shapes, codes = zip(*((shape, code) for shape, code in zip(SHAPES, CODES) if shape.distance(new) > 3))
    shown = town.burn([*shapes, new], [*codes, BUILDING])
    old, feedback = town.layer(tmp_path / "old.gpkg", [*shapes, None], [*codes, FOREST]), samples.Recorder()
    photo = samples.write(tmp_path / "photo.tif", town.photo(shown))
    result = check(old, photo, tmp_path / "out", legend=given["legend"], audit=0, feedback=feedback)
    assert feedback.warnings == ["features_blank"]
    (item,) = (item for item in items(result).itertuples() if item.geometry.intersects(new))
    assert item.runner_up == BUILDING
    assert iou(item.geometry, new) > 0.9


def test_bad_input_and_cancelling_leave_nothing(given, tmp_path):
    old, out = samples.write(tmp_path / "old.tif", TRUTH), tmp_path / "out"
    far = samples.write(tmp_path / "far.tif", TRUTH, transform=maps.TRANSFORM * rasterio.Affine.translation(9999, 0))
    with samples.refused("map_elsewhere"):
        check(far, out=out, **given)
    with samples.refused("check_needs_photo"):
        check(old, [], out)
    with samples.refused("check_legend_map_unused"):
        check(old, out=out, **given, legend_map=given["legend"])
    with samples.refused("legends_unpaired"):
        check(old, given["image"], out, model="starter")
    with pytest.raises(TypeError):
        check(old, out=out, **given, policy="random")
    with pytest.raises(Cancelled):
        check(old, out=out, **given, feedback=samples.Recorder(cancel_at=0.1))
    assert not out.exists()
