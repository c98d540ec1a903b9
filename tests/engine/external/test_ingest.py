"""Queues from third-party class rasters, polygon maps and probability rasters."""

import shutil
import subprocess
import sys

import numpy as np
import pytest
import rasterio
import shapely
from maps import box, burn, table
from rasterio.transform import from_origin
from rasterio.warp import calculate_default_transform, reproject
from samples import CODES, PLACE, Recorder, listing, read, refused, write
from third_party import NAMES, SHAPE, parcels, probabilities, probabilities_for, save, truth

from maptriage.engine import Cancelled, Review, apply, queue, report, simulate
from maptriage.engine.rasters import warping
from maptriage.engine.store.queue_info import read_info


def mistaken():
    """The true class indices, except that the lower half of the road is mapped as Land."""
    indices = truth()
    indices[20:, 20:40] = 0
    return indices


def derived(folder, kind, stem="map"):
    """The first band of a raster that was derived for ``folder/q.gpkg``."""
    return read(folder / "q_rasters" / f"{stem}_{kind}.tif", 1)


def classes_of(result):
    return [(item.code, item.name) for item in read_info(result.queue).legend.classes]


@pytest.mark.parametrize(
    ("scale", "dtype", "nodata"),
    [(1, "f4", np.nan), (1, "f8", -9999), (255, "u1", 0), (100, "u1", 255), (10_000, "i2", -1)],
)
def test_probabilities_alone_on_any_scale(tmp_path, legend, scale, dtype, nodata):
    values = np.random.default_rng(0).dirichlet([1, 1, 1], SHAPE).transpose(2, 0, 1) * scale
    stored = (values if scale == 1 else values.round()).astype(dtype)
    stored[:, :5] = nodata
    result = queue(write(tmp_path / "map_probs.tif", stored, nodata=nodata), tmp_path / "q.gpkg", legend=legend)
    order = np.argsort(-stored[:, 5:].astype(float), axis=0, kind="stable")
    assert (derived(tmp_path, "classes")[:5] == 255).all()
    np.testing.assert_array_equal(derived(tmp_path, "classes")[5:], CODES[order[0]])
    np.testing.assert_array_equal(derived(tmp_path, "runner_up")[5:], CODES[order[1]])
    assert result.expected_errors == pytest.approx((1 - values[:, 5:].max(axis=0) / scale).sum(), rel=0.005)


@pytest.mark.parametrize(("scale", "dtype"), [(255, "u1"), (100, "u1"), (100, "f4")])
def test_one_graded_band_is_no_class_map(tmp_path, scale, dtype):
    values = np.linspace(0, 1, 2400).reshape(SHAPE)
    result = queue(write(tmp_path / "p.tif", (values * scale).round().astype(dtype)), tmp_path / "q.gpkg")
    assert (len(classes_of(result)), result.expected_errors) == (2, pytest.approx(600, rel=0.01))


def test_codes_that_could_start_at_0_or_1_are_refused(tmp_path):
    classes = write(tmp_path / "map.tif", (truth() % 2 + 1).astype("u1"))
    with refused("codes_ambiguous"):
        queue(classes, tmp_path / "q.gpkg", probability_raster=probabilities(tmp_path, names=None))


def test_a_fourth_byte_band_is_a_class_or_a_true_alpha(tmp_path):
    four = (probabilities_for(truth(), 4) * 255).round().astype("u1")
    four[3, :10] = 0
    assert queue(write(tmp_path / "a.tif", four), tmp_path / "a.gpkg").pixels == 2400
    four[:3], four[3, 10:] = (probabilities_for(truth()) * 255).round(), 255
    result = queue([], tmp_path / "b.gpkg", probability_raster=write(tmp_path / "b.tif", four))
    assert (result.pixels, classes_of(result)) == (1800, [(0, "Band 1"), (1, "Band 2"), (2, "Band 3")])


@pytest.mark.parametrize(("scale", "dtype"), [(1, "f4"), (255, "u1"), (100, "u1")])
def test_one_sigmoid_band_is_one_class_against_all_others(tmp_path, legend, scale, dtype):
    road = np.where(truth() == 1, 0.8, 0.2)
    band = write(tmp_path / "p.tif", (road * scale).round(3).astype(dtype), ["prob_road"])
    classes, feedback = write(tmp_path / "map.tif", CODES[mistaken()]), Recorder()
    queue(classes, tmp_path / "q.gpkg", probability_raster=band, legend=legend, feedback=feedback)
    np.testing.assert_allclose(derived(tmp_path, "uncertainty"), np.where(mistaken() == 1, 1 - road, road), atol=1e-3)
    assert feedback.warnings == ["scale_assumed"] * (scale == 100)
    alone = queue([], tmp_path / "r.gpkg", probability_raster=band)
    assert [(x.code, x.pixels) for x in read_info(alone.queue).strata] == [(0, 1600), (1, 800)]


@pytest.mark.parametrize("codes", [(0, 1, 2), (1, 2, 3), (10, 20, 70)])
def test_probabilities_with_their_own_class_raster(tmp_path, codes):
    classes, feedback = write(tmp_path / "map.tif", np.array(codes, "u1")[truth()]), Recorder()
    result = queue(classes, tmp_path / "q.gpkg", probability_raster=probabilities(tmp_path), feedback=feedback)
    assert (classes_of(result), feedback.warnings) == (list(zip(codes, NAMES)), ["legend_assumed"])
    np.testing.assert_array_equal(derived(tmp_path, "runner_up"), np.array(codes)[(truth() + 1) % 3])
    assert read_info(result.queue).sources[0].classes == "map.tif"


def test_a_tile_suggests_the_models_class_though_most_of_it_is_right(tmp_path, legend):
    mapped = truth()
    mapped[:4, 40:44] = 0
    classes = write(tmp_path / "map.tif", CODES[mapped])
    options = {"probability_raster": probabilities(tmp_path), "legend": legend}
    (tile,) = table(queue(classes, tmp_path / "q.gpkg", **options).queue).itertuples()
    assert tile.runner_up_name == "Forest"
    assert tile.expected_errors == pytest.approx(0.2 * 2384 + 0.85 * 16, rel=1e-3)


def test_a_coarser_map_gets_the_mean_of_the_probabilities(tmp_path, legend, monkeypatch):
    monkeypatch.setattr(warping, "_MOST_VALUES", 1000)
    rng = np.random.default_rng(1)
    values, mapped = rng.dirichlet([1, 1, 1], SHAPE).transpose(2, 0, 1), rng.integers(0, 3, (10, 20))
    classes = write(tmp_path / "map.tif", CODES[mapped], transform=from_origin(650000, 6860000, 2, 2))
    feedback, stored = Recorder(), write(tmp_path / "p.tif", values)
    queue(classes, tmp_path / "q.gpkg", probability_raster=stored, legend=legend, feedback=feedback)
    means = values.reshape(3, 10, 4, 15, 4).mean(axis=(2, 4))
    risk = derived(tmp_path, "uncertainty")
    np.testing.assert_allclose(risk[:, :15], 1 - np.take_along_axis(means, mapped[None, :, :15], 0)[0], atol=1e-3)
    assert (not risk[:, 15:].any(), feedback.warnings) == (True, ["partly_judged", "mostly_disputed"])


def test_a_map_in_another_crs_lies_on_two_probability_rasters(tmp_path, legend):
    place, width, height = calculate_default_transform(
        PLACE["crs"], 4326, 60, 40, *box(0, 0, 60, 40).bounds, dst_width=150, dst_height=90
    )
    warped = np.full((height, width), 255, "u1")
    ways = {"src_transform": PLACE["transform"], "src_crs": PLACE["crs"], "dst_transform": place, "dst_crs": 4326}
    reproject(CODES[mistaken()], warped, dst_nodata=255, **ways)
    classes = write(tmp_path / "map.tif", warped, crs="EPSG:4326", transform=place, nodata=255)
    halves = [
        write(
            tmp_path / "east.tif",
            probabilities_for(truth())[..., 30:],
            transform=from_origin(650015, 6860000, 0.5, 0.5),
        ),
        write(tmp_path / "west.tif", probabilities_for(truth())[..., :30]),
    ]
    result = queue(classes, tmp_path / "q.gpkg", probability_raster=halves, legend=legend)
    assert result.expected_errors / result.pixels == pytest.approx((0.2 * 5 + 0.95) / 6, abs=0.01)


@pytest.mark.parametrize(("name", "crs"), [("map.gpkg", 2154), ("map.shp", 32631), ("map.geojson", 4326)])
@pytest.mark.parametrize("classes", [NAMES, CODES.tolist(), ["10", "20", "071"]])
def test_the_features_of_a_polygon_map_are_its_units(tmp_path, legend, name, crs, classes):
    source = save(parcels(classes[index] for index in (0, 1, 2, 0, 0, 2)).to_crs(crs), tmp_path / name)
    options = {"probability_raster": probabilities(tmp_path), "legend": legend}
    units = table(queue(source, tmp_path / "q.gpkg", **options).queue)
    first = units.iloc[0]
    assert (first["feature_id"], first["class_name"], first["runner_up_name"]) == (4 + (crs == 2154), "Land", "Road")
    np.testing.assert_allclose(units["expected_errors"], [380, 80, 80, 80, 80, 80], rtol=1e-3)
    assert queue(source, tmp_path / "tiles.gpkg", unit="tile", **options).units == 1


def test_gaps_overlaps_multipolygons_tiny_and_large_features(tmp_path):
    frame = parcels(["Land", "Road", "Forest", "Road", None, "Forest"])
    pair = shapely.MultiPolygon([box(0, 32, 4, 36), box(10, 32, 14, 36)])
    frame.geometry = [box(0, 0, 49, 30), box(5, 5, 9, 9), pair, box(20.1, 3.1, 20.3, 3.3), box(50, 0, 60, 9), None]
    source, feedback = save(frame, tmp_path / "map.gpkg"), Recorder()
    options = {"probability_raster": probabilities(tmp_path), "max_size": 16, "min_size": 20, "feedback": feedback}
    units = table(queue(source, tmp_path / "q.gpkg", **options).queue)
    assert units.groupby("feature_id")["pixels"].sum().to_dict() == {1: 49 * 30 - 16, 2: 16, 3: 32}
    assert units.groupby("feature_id")["object_id"].agg(["size", "nunique"]).values.tolist() == [[6, 1], [1, 1], [1, 1]]
    np.testing.assert_array_equal(burn(units.geometry, SHAPE, units["class"] + 1), (derived(tmp_path, "classes") + 1))
    assert feedback.warnings == ["mostly_disputed", "features_left_out"]


def test_a_polygon_map_needs_no_raster(tmp_path):
    source, feedback = save(parcels().rename(columns={"class": "cover"}).assign(n=1), tmp_path / "m.shp"), Recorder()
    with refused("which_class_field", "cover, n"):
        queue(source, tmp_path / "q.gpkg")
    result = queue(source, tmp_path / "q.gpkg", class_field="COVER", max_size=2048, audit=0, feedback=feedback)
    areas = table(result.queue).groupby("class_name")["area"].sum().round().to_dict()
    assert (areas, feedback.warnings) == ({"Forest": 200, "Land": 300, "Road": 100}, ["ranked_by_boundary"])
    photo = write(tmp_path / "photo.tif", np.zeros((3, *SHAPE), "u1"))
    on_photo = queue(source, tmp_path / "r.gpkg", class_field="cover", image=photo)
    assert (on_photo.pixels, read_info(on_photo.queue).sources[0].photo) == (2400, "photo.tif")


TABLE = """<PAMDataset><PAMRasterBand band="1"><GDALRasterAttributeTable>
<FieldDefn index="0"><Name>Value</Name><Type>0</Type><Usage>5</Usage></FieldDefn>
<FieldDefn index="1"><Name>Cover</Name><Type>2</Type><Usage>2</Usage></FieldDefn>
<Row index="0"><F>10</F><F>Sand &amp; rock</F></Row><Row index="1"><F>20</F><F>도로</F></Row>
<Row index="2"><F>70</F><F>Forest</F></Row><Row index="3"><F>80</F><F>Water</F></Row>
</GDALRasterAttributeTable></PAMRasterBand></PAMDataset>"""


def test_a_class_map_alone_finds_its_legend_and_gets_a_report(tmp_path):
    classes, feedback = write(tmp_path / "map.tif", CODES[truth()]), Recorder()
    with rasterio.open(classes, "r+") as dataset:
        dataset.write_colormap(1, {10: (1, 2, 3), 20: (4, 5, 6), 70: (7, 8, 9)})
    result = queue(classes, tmp_path / "q.gpkg", audit=12, feedback=feedback)
    info = read_info(result.queue)
    assert [item.color for item in info.legend.classes] == ["#010203", "#040506", "#070809"]
    assert (info.settings["policy"], feedback.warnings) == ("boundary", ["legend_assumed", "ranked_by_boundary"])
    review = Review(result.queue, "ana")
    for point in review.points():
        review.answer(point.point_id, point.stratum)
    assert report(result.queue, tmp_path / "report").before.overall_accuracy.estimate == 1
    (tmp_path / "map.tif.aux.xml").write_text(TABLE, encoding="utf-8")
    named = [(10, "Sand & rock"), (20, "도로"), (70, "Forest"), (80, "Water")]
    assert classes_of(queue(classes, tmp_path / "r.gpkg")) == named
    painted = write(tmp_path / "painted.tif", (probabilities_for(truth()) > 0.5).astype("u1") * 255)
    assert [name for _, name in classes_of(queue(painted, tmp_path / "s.gpkg"))] == ["#0000ff", "#00ff00", "#ff0000"]
    mask = write(tmp_path / "mask.tif", (truth() == 1).astype("u1") * 255)
    assert queue(mask, tmp_path / "t.gpkg").pixels == 2400


def test_derived_rasters_are_atomic_reused_and_protected(tmp_path):
    source, target = save(parcels(), tmp_path / "map.gpkg"), tmp_path / "q.gpkg"
    options = {"probability_raster": probabilities(tmp_path)}
    with pytest.raises(Cancelled):
        queue(source, target, feedback=Recorder(cancel_at=0.8), **options)
    assert listing(tmp_path) == ["map.gpkg", "p.tif"]
    first = queue(source, target, **options)
    stamps = {name: (tmp_path / name).stat().st_mtime_ns for name in listing(tmp_path)}
    assert queue(source, target, **options).skipped
    assert {name: (tmp_path / name).stat().st_mtime_ns for name in listing(tmp_path)} == stamps
    other = {"probability_raster": write(tmp_path / "other.tif", probabilities_for(mistaken()), NAMES)}
    with refused("output_exists"):
        queue(source, target, **other)
    Review(target, "ana").relabel(5, "Road")
    with refused("has_decisions"):
        queue(source, target, overwrite=True, **other)
    shutil.rmtree(tmp_path / "q_rasters")
    assert queue(source, target, **options).queue_id == first.queue_id
    assert apply(target, tmp_path / "out").changed_pixels == 400


def test_a_simulated_review_corrects_a_polygon_map(tmp_path, legend):
    options = {"probability_raster": probabilities(tmp_path), "legend": legend, "audit": 10}
    built = queue(save(parcels(), tmp_path / "map.gpkg"), tmp_path / "q.gpkg", **options)
    reviewed = simulate(built.queue, write(tmp_path / "labels.tif", CODES[truth()]), tmp_path / "far" / "away")
    assert table(apply(reviewed.queue, tmp_path / "out").polygons, "map")["class"].tolist() == NAMES * 2


def test_what_cannot_be_used_is_refused(tmp_path, legend):
    classes, polygons = write(tmp_path / "map.tif", CODES[truth()]), save(parcels(), tmp_path / "map.gpkg")
    good, noise = probabilities(tmp_path), np.random.default_rng(0).integers(0, 255, (3, *SHAPE), "u1")
    far = probabilities(tmp_path / "far", transform=from_origin(0, 0, 1, 1))
    (tmp_path / "cut.gpkg").write_bytes(polygons.read_bytes()[:2000])
    for code, maps, options in (
        ("no_inputs", [], {}),
        ("map_elsewhere", classes, {"probability_raster": far}),
        ("map_elsewhere", polygons, {"probability_raster": far}),
        ("mixed_maps", [classes, polygons], {}),
        ("not_polygons", tmp_path / "cut.gpkg", {}),
        ("empty_map", save(parcels([None] * 6), tmp_path / "empty.gpkg"), {}),
        ("unknown_code", save(parcels(["Sea"] * 6), tmp_path / "sea.gpkg"), {"legend": legend}),
        ("too_many_classes", write(tmp_path / "photo.tif", noise), {}),
        ("no_class_code", write(tmp_path / "signed.tif", truth().astype("i2") - 1), {}),
        ("uneven_sums", classes, {"probability_raster": tmp_path / "photo.tif"}),
        (
            "not_probabilities",
            classes,
            {"probability_raster": write(tmp_path / "l.tif", np.log(probabilities_for(truth())))},
        ),
        (
            "legends_unpaired",
            polygons,
            {"probability_raster": write(tmp_path / "4.tif", probabilities_for(truth(), 4))},
        ),
        ("legend_map_unused", classes, {"legend_map": legend}),
        ("uncertainty_unused", classes, {"probability_raster": good, "uncertainty": good}),
        ("measure_underived", classes, {"probability_raster": good, "policy": "paper"}),
    ):
        with refused(code):
            queue(maps, tmp_path / "out" / "q.gpkg", **options)
    with refused("output_is_input"):
        queue(polygons, polygons, probability_raster=good, overwrite=True)
    assert not (tmp_path / "out").exists()


def test_the_command_queues_a_polygon_map_without_importing_torch(tmp_path):
    script = (
        "import sys\nfrom maptriage.engine.cli import main\ntry: main()\nfinally: assert 'torch' not in sys.modules"
    )
    flags = ["--probability-raster", probabilities(tmp_path), "--out", tmp_path / "q.gpkg"]
    subprocess.run([sys.executable, "-c", script, "queue", save(parcels(), tmp_path / "m.shp"), *flags], check=True)
    assert len(table(tmp_path / "q.gpkg")) == 6
