import shutil

import geopandas
import maps
import numpy as np
import pytest
import rasterio
import samples
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st
from rasterio.transform import from_origin
from samples import Recorder, listing, read, refused, write

from maptriage.engine import Cancelled, Review, apply, object_at, queue

CODES = maps.noisy()
CODES[::3][CODES[::3] == 70] = 71


def corrected_codes(path, folder, **options):
    return read(apply(path, folder, overwrite=True, **{"polygons": False, **options}).rasters[0], 1)


@settings(max_examples=15)
@given(st.integers(0, 10**6), st.sampled_from(["tile", "polygon"]))
def test_apply_changes_only_what_was_decided_and_undo_restores_it(tmp_path_factory, seed, unit):
    rng, folder = np.random.default_rng(seed), tmp_path_factory.mktemp("job")
    path = maps.build(folder, CODES, unit=unit, max_size=32, audit=5)
    review, states = Review(path, "ana"), [CODES]
    for _ in range(6):
        unit_id, to, only = (
            rng.choice(review.units()).unit_id,
            int(rng.choice(samples.CODES)),
            rng.choice([None, 10, 70]),
        )
        if rng.random() < 0.4:
            shape = shapely.from_wkb(review.geometry(unit_id))
            review.relabel(unit_id, to, only=only)
        else:
            shape = shapely.MultiPoint([maps.TRANSFORM * xy for xy in rng.uniform(-9, 89, (4, 2))]).convex_hull
            review.draw(shape, to, only=only, unit_id=unit_id)
        now = np.where(states[-1] == 71, 70, states[-1])
        hit = (maps.burn([shape], CODES.shape) > 0) & (now != 255) & (now == only if only else True)
        new = np.where(hit, to, now)
        states.append(np.where((new == 70) & (CODES == 71), CODES, new))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("maptriage.engine.mosaic.reader.BLOCK_SIDE", 32)
        result = apply(path, folder / "out")
    np.testing.assert_array_equal(read(result.rasters[0], 1), states[-1])
    changes, polygons = maps.table(result.changes, "changes"), maps.table(result.polygons, "map")
    assert result.changed_pixels == changes["pixels"].sum() == (states[-1] != CODES).sum()
    if len(changes):
        shown = maps.burn(changes.geometry, CODES.shape, changes["new_class"])
        np.testing.assert_array_equal(shown, states[-1] * (states[-1] != CODES))
    as_raster = maps.burn(polygons.geometry, CODES.shape, polygons["class"])
    np.testing.assert_array_equal(as_raster, states[-1].clip(max=70) * (CODES != 255))
    for undone in (3, 6):
        for _ in range(3):
            review.undo()
        np.testing.assert_array_equal(corrected_codes(path, folder / "out"), states[6 - undone])
    np.testing.assert_array_equal(read(folder / "map.tif", 1), CODES)


def test_an_object_is_relabelled_in_all_its_pieces(tmp_path):
    codes = np.full((40, 96), 10, np.uint8)
    codes[5:9] = codes[20:24] = 20
    codes[6, 50] = 70
    path = maps.build(tmp_path, codes, unit="polygon", max_size=32)
    review, units = Review(path, "ana"), maps.table(path)
    piece = units[(units["class"] == 20) & (units["row_off"] == 5)]["unit_id"].iloc[0]
    review.relabel(piece, "Forest")
    review.relabel_object(piece, "Forest")
    expected = codes.copy()
    expected[5:9] = 70
    np.testing.assert_array_equal(corrected_codes(path, tmp_path / "out"), expected)
    assert shapely.from_wkb(object_at(path, *(maps.TRANSFORM * (3, 6)))).equals(maps.box(0, 5, 96, 9))
    review.draw(object_at(path, *(maps.TRANSFORM * (3, 22))), "Land")
    review.relabel_object(piece, "Land")
    assert (corrected_codes(path, tmp_path / "out") == 10).all()
    with refused("nothing_there"):
        object_at(path, 0, 0)


def test_a_correction_applies_to_every_sheet_it_covers_in_any_crs(tmp_path, legend):
    land = np.full((40, 40), 10, np.uint8)
    # The second sheet lies just east of the first.
    mercator = {"crs": "EPSG:3857", "transform": from_origin(258_170, 6_247_500, 1, 1)}
    sheets = [write(tmp_path / "a.tif", land), write(tmp_path / "b.tif", land, **mercator)]
    path = queue(sheets, tmp_path / "q.gpkg", legend=legend, policy="random", tile_size=20).queue
    review = Review(path, "ana")
    theirs = [unit for unit in review.units() if unit.sheet == 1]
    review.relabel(min(unit.unit_id for unit in theirs), "Road")
    first, second = (read(raster, 1) for raster in apply(path, tmp_path / "out").rasters)
    assert ((first == 20).sum(), (second == 20).sum(), (second[:20, :20] == 20).all()) == (0, 400, True)
    review.draw(shapely.Point(650000, 6860000).buffer(5000), "Forest", only="Land")
    first, second = (read(raster, 1) for raster in apply(path, tmp_path / "out", overwrite=True).rasters)
    assert ((first == 70).sum(), (second == 70).sum()) == (1600, 1200)


def test_sheets_without_georeferencing_stay_apart(tmp_path, legend):
    sheets = [write(tmp_path / f"{name}.png", np.full((9, 9), 10, np.uint8), crs=None, transform=None) for name in "ab"]
    path = queue(sheets, tmp_path / "q.gpkg", legend=legend, policy="random").queue
    review = Review(path, "ana")
    review.draw(shapely.box(0, -3, 2, 0), "Road", unit_id=2)
    with refused("which_sheet"):
        review.draw(shapely.box(0, -3, 2, 0), "Road")
    first, second = (read(raster, 1) == 20 for raster in apply(path, tmp_path / "out").rasters)
    assert (first.sum(), second.sum(), second[:3, :2].sum()) == (0, 6, 6)


def test_the_later_of_two_overlapping_corrections_wins_with_a_warning(tmp_path):
    path, feedback = maps.build(tmp_path, maps.noisy(holes=0) * 0 + 10), Recorder()
    Review(path, "zoe").draw(maps.box(0, 0, 10, 10), "Road")
    Review(path, "ana").draw(maps.box(5, 0, 15, 10), "Forest", note="shadow")
    result = apply(path, tmp_path / "out", feedback=feedback)
    changes = maps.table(result.changes, "changes")[["reviewer", "old_name", "new_name", "pixels"]]
    assert changes.to_numpy().tolist() == [["zoe", "Land", "Road", 50], ["ana", "Land", "Forest", 100]]
    assert (result.conflicts, feedback.warnings) == (1, ["conflicts"])


def test_a_correction_into_a_unit_called_correct_is_a_conflict(tmp_path):
    path = maps.build(tmp_path, maps.noisy(holes=0) * 0 + 10)
    Review(path, "zoe").decide(1, "correct")
    Review(path, "zoe").decide(3, "correct")
    Review(path, "ana").draw(maps.box(10, 0, 32, 10), "Forest", unit_id=2)
    assert apply(path, tmp_path / "out").conflicts == 1


def test_a_correction_off_the_map_is_pointed_out(tmp_path):
    path, feedback = maps.build(tmp_path, CODES), Recorder()
    Review(path, "ana").draw(shapely.box(2, 48, 3, 49), "Road", unit_id=1)
    apply(path, tmp_path / "out", feedback=feedback)
    assert feedback.warnings == ["stray_corrections"]


@pytest.mark.parametrize("own_units", [False, True])
def test_where_sheets_overlap_a_unit_changes_only_its_own_pixels(own_units, tmp_path, legend):
    collared, land = np.full((2, 64, 64), 10, np.uint8)
    collared[:, 56:] = 255
    shifted = {"transform": maps.TRANSFORM * rasterio.Affine.translation(16, 0)}
    sheets = [write(tmp_path / "a.tif", collared, nodata=255), write(tmp_path / "b.tif", land, **shifted)]
    options = {"legend": legend, "policy": "random"}
    if own_units:
        geopandas.GeoSeries([maps.box(0, 0, 80, 64)], crs=2154).to_file(tmp_path / "parcel.gpkg")
        options["units"] = tmp_path / "parcel.gpkg"
    path = queue(sheets, tmp_path / "q.gpkg", **options).queue
    review = Review(path, "ana")
    for unit in review.units():
        review.relabel(unit.unit_id, "Road")
        changed = apply(path, tmp_path / "out", overwrite=True).changed_pixels
        assert changed == unit.pixels == (56, 24)[unit.sheet] * 64
        review.undo()


def test_only_the_queues_own_rasters_are_corrected(tmp_path):
    path = maps.build(tmp_path / "job", CODES)
    Review(path, "ana").relabel(1, "Road")
    path = path.parent.rename(tmp_path / "moved") / path.name
    with rasterio.open(path.with_name("map.tif"), "r+") as dataset:
        dataset.build_overviews([2])
    expected = corrected_codes(path, tmp_path / "out")
    elsewhere = shutil.move(path.with_name("map.tif"), tmp_path / "elsewhere.tif")
    with refused("raster_moved"):
        apply(path, tmp_path / "new")
    np.testing.assert_array_equal(corrected_codes(path, tmp_path / "again", classes=elsewhere), expected)
    for values, place in ((expected, {}), (CODES, {"transform": from_origin(650001, 6860000, 0.5, 0.5)})):
        write(path.with_name("map.tif"), values, nodata=255, **place)
        with refused("foreign_raster"):
            apply(path, tmp_path / "new")
    assert not (tmp_path / "new").exists()


def test_outputs_are_atomic_skipped_when_current_and_replaced_only_with_overwrite(tmp_path):
    path, out = maps.build(tmp_path, CODES), tmp_path / "out!;1"
    with pytest.raises(Cancelled):
        apply(path, out, feedback=Recorder(cancel_at=0.6))
    assert not out.exists()
    assert [apply(path, out).skipped for _ in range(2)] == [False, True]
    Review(path, "ana").relabel(1, "Road")
    with refused("output_exists"):
        apply(path, out)
    (out / "mine.txt").touch()
    result = apply(path, out, overwrite=True, polygons=False)
    assert listing(out) == [".maptriage-apply.json", "changes.gpkg", "map_corrected.tif", "mine.txt"]
    assert queue(result.rasters, tmp_path / "second.gpkg", policy="boundary").audit_points == 200
