"""Drawn edges, smoothing, squaring and the minimum mapping unit, on raster maps and on polygon maps."""

import json

import geopandas
import maps
import numpy as np
import pytest
import shapely
from maps import TRANSFORM, box, burn, table
from rasterio import Affine, features
from rasterio.transform import from_origin
from samples import Recorder, refused, write
from shapely import affinity
from third_party import SHAPE, parcels, probabilities, save

from maptriage.engine import Review, apply, queue
from maptriage.engine.options.delivery import suited_defaults

EIGHT_CORNERS = [(0, 0), (24, 0), (24, 10), (17, 10), (17, 18), (7, 18), (7, 10), (0, 10)]


def building(degrees, at=(18.3, 10.4), corners=EIGHT_CORNERS):
    return affinity.rotate(shapely.Polygon([TRANSFORM * np.add(corner, at) for corner in corners]), degrees)


def codes_of(*shapes, values=(20,)):
    """Return Land with Road, which stands for buildings here, or other classes burnt into it."""
    burnt = burn(shapes, SHAPE, values)
    return np.where(burnt, burnt, 10).astype(np.uint8)


def turns(shape):
    steps = np.diff(shapely.get_coordinates(shape.exterior) @ [1, 1j])
    return np.abs(np.angle(steps / np.roll(steps, 1), deg=True))


def delivered(path, folder, **options):
    result = apply(path, folder / "out", overwrite=True, **options)
    frame = geopandas.read_file(result.polygons, layer=0)
    assert shapely.coverage_is_valid(frame.geometry.to_numpy())
    assert result.check.passed
    return frame


@pytest.mark.parametrize("mapped", [False, True])
def test_a_drawn_building_keeps_its_eight_corners_to_the_bit(tmp_path, mapped):
    drawn = building(27)
    # The second map has the building already, but for one pixel, so its staircase sticks out of the drawing.
    codes = codes_of(drawn) if mapped else np.full(SHAPE, 10, np.uint8)
    codes[18, 30] = 10
    path = maps.build(tmp_path, codes)
    Review(path, "ana").draw(drawn, "Road")
    for options in ({}, {"square": "Road", "simplify": 2, "min_area": 3}):
        land, road = delivered(path, tmp_path, **options).sort_values("class").geometry
        assert road.normalize().equals_exact(drawn.normalize(), 0)
        assert len(land.interiors[0].coords) == 9
    changes = tmp_path / "out" / "changes.gpkg"
    assert table(changes, "drawn").geometry[0].equals(drawn)
    assert mapped or table(changes, "changes").geometry[0].equals(drawn)


def test_a_queue_of_the_earlier_release_keeps_its_pixel_edges_until_a_newer_option_is_given(tmp_path, monkeypatch):
    monkeypatch.setattr("maptriage.engine.queues.building.__version__", "0.2.0")
    path, drawn = maps.build(tmp_path, np.full(SHAPE, 10, np.uint8)), building(27)
    Review(path, "ana").draw(drawn, "Road")
    rows, cols = np.nonzero(burn([drawn], SHAPE))
    pixels = shapely.union_all([box(x, y, x + 1, y + 1) for y, x in zip(rows, cols)])
    for options, expected in (({}, pixels), ({"change_fields": True}, drawn)):
        assert delivered(path, tmp_path, **options).sort_values("class").geometry.iloc[1].equals(expected)


def test_a_drawing_around_no_pixel_centre_leaves_no_polygon(tmp_path):
    path = maps.build(tmp_path, np.full(SHAPE, 10, np.uint8))
    Review(path, "ana").draw(box(3.2, 5.6, 30.7, 6.3), "Road")
    assert shapely.get_num_coordinates(delivered(path, tmp_path).geometry).tolist() == [5]
    assert table(tmp_path / "out" / "changes.gpkg", "drawn")["pixels"].tolist() == [0]


@pytest.mark.parametrize("degrees", [0, 4, 21, 45, 73])
def test_squaring_finds_a_buildings_corners_at_any_rotation(tmp_path, degrees):
    true = building(degrees)
    codes = codes_of(box(0, 0, 31, 40), true, values=(70, 20))
    frame = delivered(maps.build(tmp_path, codes), tmp_path, square="Road")
    (found,) = frame.geometry[frame["class"] == 20]
    # The two nodes at which the forest's border meets the walls are no corners.
    np.testing.assert_allclose(np.sort(turns(found))[::-1], [90] * 8 + [0] * 2, atol=1e-3)
    assert found.hausdorff_distance(true) < 0.5
    assert found.area == pytest.approx((codes == 20).sum() / 4, rel=0.02)
    assert len(frame) == 3


@pytest.mark.parametrize("degrees", [0, 73])
@pytest.mark.parametrize(
    "corners",
    [
        [(0, 0), (30, 0), (30, 8), (16, 22), (0, 22)],
        [(0, 0), (30, 0), (30, 8), (23, 8), (23, 15), (16, 15), (16, 22), (0, 22)],
    ],
    ids=["diagonal", "steps"],
)
def test_squaring_keeps_a_diagonal_wall_straight_and_real_steps_as_steps(tmp_path, corners, degrees):
    true = building(degrees, (15.3, 9.4), corners)
    frame = delivered(maps.build(tmp_path, codes_of(true)), tmp_path, square="Road")
    (found,) = frame.geometry[frame["class"] == 20]
    np.testing.assert_allclose(np.sort(turns(found)), np.sort(turns(true)), atol=4)
    assert found.hausdorff_distance(true) < 0.5


def test_adjoining_buildings_keep_one_straight_wall_between_them(tmp_path):
    pair = affinity.rotate(shapely.GeometryCollection([box(12, 12, 32, 28), box(32, 12, 45, 24)]), 17).geoms
    frame = delivered(maps.build(tmp_path, codes_of(*pair, values=(20, 70))), tmp_path, square=["Road", 70])
    _, house, shed = frame.sort_values("class").geometry
    assert [np.sort(turns(shape).round(2))[::-1][:4].tolist() for shape in (house, shed)] == [[90] * 4] * 2
    assert [(turns(shape) > 0.01).sum() for shape in (house, shed)] == [4, 4]
    assert house.intersection(shed).length == pytest.approx(6, abs=0.5)


def test_angles_are_right_on_the_ground_in_a_geographic_crs(tmp_path):
    transform = from_origin(10, 60, 1e-5, 1e-5)
    true = affinity.scale(affinity.rotate(shapely.box(20, 12, 38, 24), 30), 2, 1)
    codes = np.where(shapely.contains_xy(true, *(np.indices(SHAPE)[::-1] + 0.5)), 20, 10).astype(np.uint8)
    frame = delivered(
        maps.build(tmp_path, codes, place={"crs": "EPSG:4326", "transform": transform}), tmp_path, square=20
    )
    np.testing.assert_allclose(turns(frame.to_crs(32632).geometry[frame["class"] == 20].iloc[0]), [90] * 4, atol=0.01)


def test_smoothing_follows_the_true_border_and_the_minimum_area_holds_after_it(tmp_path):
    discs = [shapely.Point(TRANSFORM * place).buffer(radius) for place, radius in (((20, 20), 7), ((50, 20), 1.3))]
    path = maps.build(tmp_path, codes_of(*discs, values=(20, 70)))
    traced, smooth = (delivered(path, tmp_path, simplify=x).sort_values("class") for x in (0, 0.5))
    assert (
        shapely.get_num_coordinates(smooth.geometry.iloc[1]) < shapely.get_num_coordinates(traced.geometry.iloc[1]) / 3
    )
    assert smooth.geometry.iloc[1].length == pytest.approx(discs[0].length, rel=0.02)
    assert smooth.geometry.iloc[1].hausdorff_distance(discs[0]) < 0.5
    between = (traced["area"].iloc[2] + smooth["area"].iloc[2]) / 2
    assert smooth["area"].iloc[2] < between
    assert delivered(path, tmp_path, simplify=0.5, min_area=between)["area"].min() > between


def test_polygons_continue_across_sheets_unless_they_are_to_be_cut(tmp_path, legend):
    codes = codes_of(building(10), box(29, 36, 34, 38), values=(20, 70))
    sheets = [
        write(
            tmp_path / f"{start}.tif", codes[:, start : start + 30], transform=TRANSFORM * Affine.translation(start, 0)
        )
        for start in (0, 30)
    ]
    path = queue(sheets, tmp_path / "q.gpkg", legend=legend, policy="random").queue
    joined = delivered(path, tmp_path, square="Road", min_area=2.2).sort_values("class")
    assert (joined["class"].tolist(), len(turns(joined.geometry.iloc[1]))) == ([10, 20, 70], 8)
    assert joined.geometry.iloc[2].area == pytest.approx(2.5, rel=0.2)
    cut = delivered(path, tmp_path, by_sheet=True)
    assert cut.area.groupby(cut["source"]).sum().to_dict() == {"0.tif": 300, "30.tif": 300}


@pytest.mark.parametrize("options", [{}, {"square": "Road", "min_area": 1}])
def test_sheets_on_different_grids_join_without_slivers(tmp_path, legend, options):
    true = building(10)
    grids = {"west": TRANSFORM, "east": TRANSFORM * Affine.translation(26.3, 0.4) * Affine.scale(0.8)}
    grids["hidden"] = TRANSFORM * Affine.translation(3.5, 3.5) * Affine.scale(0.5)
    sheets = []
    for name, transform in grids.items():
        codes = features.rasterize([(true, 20)], (40, 30), 10, transform=transform, dtype="uint8")
        sheets.append(write(tmp_path / f"{name}.tif", codes, transform=transform))
    path = queue(sheets, tmp_path / "q.gpkg", legend=legend, policy="random").queue
    land, road = delivered(path, tmp_path, **options).sort_values("class").geometry
    assert road.hausdorff_distance(true) < 0.6
    assert (land | road).symmetric_difference(box(0, 0, 30, 40) | box(26.3, 0.4, 50.3, 32.4)).area < 1e-3


def test_a_selection_of_pixels_is_squared_on_a_polygon_map_and_old_edges_stay(tmp_path):
    before = parcels(["Land"] * 6).dissolve(by=np.array([0, 0, 1, 0, 0, 1])).set_crs(2154)
    path = queue(
        save(before, tmp_path / "map.gpkg"), tmp_path / "q.gpkg", probability_raster=probabilities(tmp_path)
    ).queue
    rows, cols = np.nonzero(burn([true := building(33, at=(7, 11))], SHAPE))
    Review(path, "ana").draw(shapely.union_all([box(x, y, x + 1, y + 1) for y, x in zip(rows, cols)]), "Road")
    land, other, road = delivered(path, tmp_path, square="Road").geometry
    np.testing.assert_allclose(turns(road), [90] * 8, atol=1e-3)
    assert road.hausdorff_distance(true) < 0.5
    assert other.wkb == before.geometry[1].wkb
    assert land.exterior.normalize().equals_exact(before.geometry[0].exterior.normalize(), 0)


def test_a_drawing_stays_whole_where_it_clips_a_parcel_between_pixel_centres(tmp_path):
    source, drawn = save(parcels(), tmp_path / "map.gpkg"), box(4.2, 5.1, 20.3, 12.7)
    path = queue(source, tmp_path / "q.gpkg", probability_raster=probabilities(tmp_path)).queue
    Review(path, "ana").draw(drawn, "Forest")
    after = delivered(path, tmp_path)
    assert len(after) == 7
    assert after.geometry[6].hausdorff_distance(drawn) < 1e-6


@pytest.mark.parametrize("depth", [0, 1e-6, 2e-5, 5e-3])
def test_a_drawn_corner_that_barely_enters_a_neighbour_leaves_a_valid_coverage(tmp_path, depth):
    source = save(parcels(), tmp_path / "map.gpkg")
    path = queue(source, tmp_path / "q.gpkg", probability_raster=probabilities(tmp_path), audit=0).queue
    corners = [(8, 10.2), (14, 4.2), (20 + depth, 10.2), (14, 16.2)]
    Review(path, "ana").draw(shapely.Polygon([TRANSFORM * corner for corner in corners]), "Forest")
    assert delivered(path, tmp_path, dissolve=True).area.sum() == pytest.approx(600, abs=1e-7)


def test_the_objects_of_a_raster_map_are_listed_by_what_happened_to_them(tmp_path):
    shapes = box(2, 2, 10, 10), box(20, 2, 28, 10), box(40, 2, 48, 10)
    path = maps.build(tmp_path, codes_of(*shapes, values=(20,) * 3))
    review = Review(path, "ana")
    for shape, to in (
        (shapes[0], "Land"),
        (shapes[1], "Forest"),
        (box(48, 2, 52, 6), "Road"),
        (box(5, 20, 15, 30), "Road"),
    ):
        review.draw(shape, to)
    frame = delivered(path, tmp_path, id_field="번호")
    listed = table(tmp_path / "out" / "changes.gpkg", "features")
    assert sorted(listed[["change", "old_name", "new_name"]].fillna("").values.tolist()) == [
        ["added", "Land", "Road"],
        ["reclassed", "Road", "Forest"],
        ["removed", "Road", ""],
        ["reshaped", "Land", "Land"],
        ["reshaped", "Road", "Road"],
    ]
    (added,) = frame[frame["change"] == "added"].itertuples()
    assert (added.changed_by, added.changed_at) == ("ana", review.decisions()[-1].time)
    assert table(tmp_path / "out" / "changes.gpkg", "changes")["feature_ids"][3] == str(added.번호)


def test_the_final_check_finds_the_faults_of_a_bad_map(tmp_path):
    shapes = [
        box(0, 0, 20, 40) - box(5, 5, 9, 9),
        box(20, 0, 40, 20),
        box(20, 20, 40, 40),
        box(25, 5, 27, 7),
        shapely.Polygon([TRANSFORM * corner for corner in ((44, 2), (58, 30), (58, 2), (44, 30))]),
    ]
    frame = geopandas.GeoDataFrame({"class": ["Land", "Road", "Road", "Forest", "Land"]}, geometry=shapes, crs=2154)
    path = queue(
        save(frame, tmp_path / "map.gpkg"), tmp_path / "q.gpkg", probability_raster=probabilities(tmp_path)
    ).queue
    feedback = Recorder()
    check = apply(path, tmp_path / "out", min_area=2, feedback=feedback).check
    counts = {"invalid": 1, "gaps": 1, "overlaps": 1, "unmatched_edges": 1, "too_small": 1, "repeated_ids": 0}
    assert counts.items() <= vars(check).items()
    assert counts.items() <= json.loads(check.data.read_bytes()).items()
    assert (check.passed, feedback.warnings) == (False, ["final_check_failed"])
    faults = table(check.layer, "faults").set_index("fault")
    assert faults.geometry["gaps"].within(box(5, 5, 9, 9))
    assert faults.loc[["gaps", "overlaps"], "area"].round(1).tolist() == [4, 1]
    assert faults.loc[["invalid", "unmatched_edges", "too_small"], "feature_id"].tolist() == [5, 1, 4]
    assert "Self-intersection" in check.page.read_text("utf-8")
    assert apply(path, tmp_path / "out", min_area=2).check == check


@pytest.mark.parametrize(
    ("options", "code"),
    [
        ({"square": "Castle"}, "unknown_class"),
        ({"id_field": "Class"}, "reserved_field"),
        ({"id_field": "a", "area_field": "A"}, "id_is_area_field"),
        ({"dissolve": True, "polygons": False}, "option_needs_polygons"),
    ],
)
def test_a_wrong_option_is_refused_before_anything_is_written(tmp_path, options, code):
    with refused(code):
        apply(maps.build(tmp_path, codes_of(building(0))), tmp_path / "out", **options)
    assert not (tmp_path / "out").exists()


def test_the_defaults_suit_the_pixel_size():
    assert [suited_defaults(size**2) for size in (0.12, 0.25, 10)] == [
        {"min_area": 0.5, "simplify": 0.12},
        {"min_area": 1, "simplify": 0.25},
        {"min_area": 2000, "simplify": 10},
    ]
