import json
import sqlite3
from contextlib import closing

import geopandas
import numpy as np
import pandas as pd
import pyogrio
import pytest
import shapely
from maps import TRANSFORM, box, burn
from rasterio.transform import from_origin
from samples import CODES, PLACE, read, refused, write
from third_party import SHAPE, parcels, probabilities, probabilities_for, save, truth

from maptriage.engine import Review, apply, object_at, queue


def start_review(source, folder, **options):
    options = {"probability_raster": probabilities(folder), "audit": 0, **options}
    return Review(queue(source, folder / "q.gpkg", **options).queue, "ana")


def features(path, **options):
    return pyogrio.read_dataframe(path, fid_as_index=True, **options)


def rows(path, statement):
    with closing(sqlite3.connect(path)) as connection:
        return connection.execute(statement).fetchall()


@pytest.mark.parametrize(("name", "crs"), [("map.gpkg", 2154), ("map.shp", 32631), ("map.geojson", 4326)])
def test_the_copy_differs_only_in_what_was_corrected(tmp_path, legend, name, crs):
    columns = {
        "plots": pd.array([1, None, 3, 4, None, 6], "Int32"),
        'a "b; --': ["it's", None, "숲", "x", "y", "z"],
        "share": [0.5, None, 1.25, 2, 3, 4],
        "class_name": ["Sol", "Route", "Bois", "Sol", "Sol", "Bois"],
    }
    source = save(parcels([10, 20, 71, 10, 10, 71], **columns).to_crs(crs), tmp_path / name)
    before, stored, review = features(source), source.read_bytes(), start_review(source, tmp_path, legend=legend)
    review.relabel(5, "Road")
    review.draw(box(-5, -5, 5, 20), "Forest")
    result = apply(review.queue, tmp_path / "out")
    after = features(result.polygons)
    assert (result.copies, source.read_bytes()) == ([tmp_path / "out" / "map_corrected.gpkg"], stored)
    assert (after.crs, after.index[:6].tolist()) == (before.crs, before.index.tolist())
    assert pyogrio.read_info(result.polygons)["ogr_types"] == pyogrio.read_info(source)["ogr_types"]
    # The feature below the split one gains its new node.
    assert (after.geometry.to_wkb()[1:6] == before.geometry.to_wkb()[1:]).tolist() == [True, True, False, True, True]
    assert after.geometry.iloc[3].area == pytest.approx(before.geometry.iloc[3].area, rel=1e-6)
    assert shapely.coverage_is_valid(after.geometry.to_numpy())
    expected = before.iloc[[0, 1, 2, 3, 4, 5, 0]].assign(
        **{"class": [10, 20, 71, 10, 20, 71, 71], "class_name": ["Sol", "Route", "Bois"] * 2 + ["Bois"]}
    )
    plain = [pd.DataFrame(frame.drop(columns="geometry")).reset_index(drop=True) for frame in (after, expected)]
    pd.testing.assert_frame_equal(*plain, check_dtype=False)
    np.testing.assert_allclose(after.to_crs(2154).area.iloc[[0, 6]], [75, 25], rtol=1e-5)
    corners = {tuple(point) for point in shapely.get_coordinates(after.geometry.iloc[[0, 6]])}
    assert {tuple(point) for point in shapely.get_coordinates(before.geometry.iloc[0])} < corners
    assert len(features(result.polygons, bbox=after.geometry.iloc[6].centroid.bounds)) == 1
    assert apply(review.queue, tmp_path / "out").skipped


def test_a_geojsons_ids_and_odd_values_survive(tmp_path):
    layer = json.loads(parcels().set_crs(None, allow_override=True).to_json())
    layer["crs"] = {"type": "name", "properties": {"name": "urn:ogc:def:crs:EPSG::2154"}}
    odd = {"big": 2**62 + 1, "flag": True, "day": "2021-03-04", "at": "2021-03-04T05:06:07+09:00", "tags": [1, 2]}
    for number, feature in enumerate(layer["features"]):
        feature["id"] = 100 - 7 * number
        feature["properties"].update({**(dict.fromkeys(odd) if number else odd), "fid": "same"})
    (tmp_path / "map.geojson").write_text(json.dumps(layer))
    review = start_review(tmp_path / "map.geojson", tmp_path)
    review.relabel(1, "Road")
    copy = apply(review.queue, tmp_path / "out").polygons
    found = rows(copy, "SELECT fid_, class, fid, big, flag, day, at, tags FROM map ORDER BY 1 DESC")
    assert found[0] == (100, "Road", "same", 2**62 + 1, 1, "2021-03-04", "2021-03-04T05:06:07.000+09:00", "[1, 2]")
    assert found[1] == (93, "Road", "same", None, None, None, None, None)


@pytest.mark.parametrize("unique", [False, True])
def test_a_geopackage_keeps_its_heights_and_takes_a_split_despite_a_unique_key(tmp_path, unique):
    frame = parcels(fid=[3, 9, 27, 81, 243, 729], key=list("abcdef"))
    source = save(frame.set_geometry(frame.force_3d(7)), tmp_path / "lot.gpkg", layer="cover", promote_to_multi=True)
    save(parcels(), source, layer="other")
    if unique:
        rows(source, "CREATE UNIQUE INDEX one_each ON cover (key)")
    review = start_review(f"{source}|layername=cover", tmp_path)
    review.draw(box(8, 0, 12, 20), "Road")
    copy = apply(review.queue, tmp_path / "out").polygons
    after = features(copy, layer="cover")
    assert after.loc[[3, 730], ["class", "key"]].values.tolist() == [["Land", "a"], ["Road", "a"]]
    assert shapely.get_num_geometries(after.geometry.loc[[3, 730]]).tolist() == [2, 1]
    assert set(shapely.get_coordinates(after.geometry, include_z=True)[:, 2]) == {7}
    assert len(pyogrio.list_layers(copy)) == 2 - unique


def mosaic_of_cells(seed):
    rng, frame = np.random.default_rng(seed), box(0, 0, 60, 40)
    points = shapely.multipoints(np.column_stack(TRANSFORM * (rng.random((2, 14)) * [[60], [40]])))
    cells = shapely.intersection(shapely.get_parts(shapely.voronoi_polygons(points, extend_to=frame)), frame)
    return geopandas.GeoDataFrame({"code": rng.choice(CODES, 14).astype(int)}, geometry=cells, crs=PLACE["crs"])


@pytest.mark.parametrize("seed", range(6))
def test_the_copy_and_the_raster_agree_after_random_corrections(tmp_path, legend, seed):
    rng, before = np.random.default_rng(seed), mosaic_of_cells(seed)
    source = save(before.to_crs((2154, 4326)[seed % 2]), tmp_path / "map.gpkg")
    review = start_review(source, tmp_path, legend=legend, max_size=16, min_size=8)
    for _ in range(12):
        to, only = rng.choice(CODES).item(), rng.choice([None, None, *CODES.tolist()])
        if rng.random() < 0.5:
            review.relabel(rng.choice(review.units()).unit_id, to, only=only)
        else:
            corners = np.column_stack(TRANSFORM * (rng.random((2, 3)) * [[70], [50]] - 5))
            review.draw(shapely.Polygon(corners), to, only=only)
    result = apply(review.queue, tmp_path / "out")
    assert features(result.polygons).is_valid.all()
    after = features(result.polygons).to_crs(2154)
    np.testing.assert_array_equal(burn(after.geometry, SHAPE, after["code"]), read(result.rasters[0], 1))
    assert (burn(after.geometry, SHAPE) == 1).all()
    assert after.area.sum() == pytest.approx(600, abs=1e-3)


def test_corrections_along_pixels_units_and_sheets_split_nothing(tmp_path, legend):
    before = mosaic_of_cells(0)
    before.loc[14] = 20, box(28, 18, 32, 22)
    source, values = save(before.set_crs(2154, allow_override=True), tmp_path / "map.gpkg"), probabilities_for(truth())
    halves = [
        write(tmp_path / "west.tif", values[..., :35]),
        write(tmp_path / "east.tif", values[..., 30:], transform=from_origin(650015, 6860000, 0.5, 0.5)),
    ]
    review = start_review(source, tmp_path, probability_raster=halves, legend=legend, max_size=16)
    beneath = int(before.iloc[:14].contains(box(29, 19, 31, 21).centroid).argmax())
    to = 10 if before["code"][beneath] != 10 else 70
    review.draw(
        object_at(review.queue, *(TRANSFORM * (2, 2))),
        70 if burn(before.geometry, SHAPE, before["code"])[2, 2] != 70 else 10,
    )
    for unit in review.units():
        if unit.feature_id == beneath + 1:
            review.relabel(unit.unit_id, to)
    after = features(apply(review.queue, tmp_path / "out").polygons)
    assert after.geometry.to_wkb().tolist() == before.geometry.to_wkb().tolist()
    assert after["code"].iloc[[beneath, 14]].tolist() == [to, 20]
    assert (after["code"].to_numpy() != before["code"].to_numpy()).sum() > 1


def test_a_piece_under_the_minimum_mapping_unit_goes_with_its_neighbour(tmp_path):
    review = start_review(save(parcels(), tmp_path / "map.gpkg"), tmp_path)
    review.draw(box(20, 20, 42, 38), "Road")
    assert len(features(apply(review.queue, tmp_path / "all").polygons)) == 8
    after = features(apply(review.queue, tmp_path / "large", min_area=11).polygons)
    assert after["class"].tolist() == ["Land", "Road", "Forest"] * 2


def test_a_class_that_is_new_to_the_map_gets_its_zero_padding(tmp_path, legend):
    review = start_review(save(parcels(["010", "010", "070"] * 2), tmp_path / "map.shp"), tmp_path, legend=legend)
    review.relabel(2, "Road")
    assert features(apply(review.queue, tmp_path / "out").polygons)["class"][1] == "020"


def test_the_map_may_move_and_gain_attributes_but_not_change(tmp_path):
    source, out = save(parcels(), tmp_path / "map.geojson"), tmp_path / "out"
    review = start_review(source, tmp_path)
    review.relabel(5, "Road")
    apply(review.queue, out)
    save(parcels(owner=list("abcdef")), source)
    assert features(apply(review.queue, out, overwrite=True).polygons)["owner"][4] == "e"
    moved = source.rename(tmp_path / "moved.geojson")
    with refused("map_moved", source):
        apply(review.queue, out)
    assert apply(review.queue, out, classes=moved).skipped
    save(parcels(["Road"] * 6), source)
    with refused("map_changed", source):
        apply(review.queue, out)
    assert apply(review.queue, tmp_path / "rasters", polygons=False).changed_pixels == 400
