"""Dissolving, ids, areas, attribute edits and other formats, on a polygon map."""

import sqlite3
import struct
import uuid
from contextlib import closing

import geopandas
import pandas as pd
import pyogrio
import pytest
import rasterio
import shapely
from maps import box, table
from samples import Recorder, listing, refused
from streets import FIELDS, HOUSE, NEXT_DOOR, TOWER, features, review_of, street, unit_of
from third_party import parcels, save

from maptriage.engine import apply
from maptriage.engine.delivery.feature_ids import IdSource
from maptriage.engine.geometry.gpkg_blob import make_blob
from maptriage.engine.store.queue_info import read_info
from maptriage.engine.vectors import gdal_library
from maptriage.engine.vectors.gpkg_edit import Column


def test_a_demolished_building_vanishes_and_an_extension_joins_its_own_building(tmp_path):
    review, extension = street(tmp_path), box(8, 12, 16, 17)
    review.relabel(unit_of(review, 5), "Land")
    review.draw(extension, "Road")
    review.draw(box(5, 25, 12, 33), "Road")
    result = apply(review.queue, tmp_path / "out", dissolve=True, **FIELDS)
    after = features(result)
    assert after["change"].fillna("").to_dict() == {
        **dict.fromkeys(["P-001", "P-002", "B-007"], "reshaped"),
        "B-008": "",
        "B-010": "added",
    }
    assert after.geometry["P-002"].equals(box(30, 0, 60, 40))
    assert after.geometry["B-007"].equals(HOUSE | extension)
    assert after.geometry["B-008"].equals(NEXT_DOOR)
    assert after["storeys"].fillna(0).tolist() == [0, 0, 2, 3, 0]
    assert after["m2"].tolist() == pytest.approx([240, 300, 30, 16, 14], rel=1e-3)
    assert after.loc["B-010", ["parent_id", "changed_by"]].tolist() == ["P-001", "ana"]
    assert after.loc[["P-002", "B-007", "B-010"], "changed_at"].tolist() == [row.time for row in review.decisions()]
    listed = table(result.changes, "features").set_index("feature_id")
    assert listed["change"]["B-009"] == "removed"
    assert listed.geometry["B-009"].equals(TOWER)
    assert result.feature_changes == {"added": 1, "removed": 1, "reshaped": 3}
    ids = table(result.changes, "changes")[["parent_ids", "feature_ids"]].values.tolist()
    assert ids == [["B-009", "P-002"], ["P-001", "B-007"], ["P-001", "B-010"]]


def test_a_correction_that_links_two_features_leaves_the_larger_ones_id(tmp_path):
    review = street(tmp_path)
    review.draw(box(22, 6, 34, 10), "Road")
    after = features(apply(review.queue, tmp_path / "out", dissolve=True, **FIELDS))
    assert after["storeys"].dropna().to_dict() == {"B-007": 2, "B-009": 18}
    assert after.area["B-009"] == 192 + 16 + 12


def test_repeated_ids_and_stale_areas_of_the_old_map_are_put_right(tmp_path):
    review = street(tmp_path, key=pd.array([7, None, 2**60, 9, 2**60], "Int64"), m2=[264, 108, 304_989, 16, 192])
    review.draw(box(0, 20, 30, 22), "Forest")
    feedback = Recorder()
    result = apply(review.queue, tmp_path / "out", feedback=feedback, **FIELDS)
    after = features(result)
    assert after.index.tolist() == [7, 2**60 + 3, 2**60 + 4, 9, 2**60, 2**60 + 1, 2**60 + 2]
    assert after["m2"].tolist() == [135, 108, 20, 16, 192, 114, 15]
    assert feedback.warnings == ["ids_replaced", "areas_replaced"]
    assert result.feature_changes == {"added": 2, "reshaped": 1, "renumbered": 2}


@pytest.mark.parametrize(
    ("old", "new"),
    [(["A-0098", "A-0099", "x"], "A-0100"), (["건물9호", None], "건물10호"), (["north"], "1"), (["1", "02"], "03")],
)
def test_new_text_ids_follow_the_commonest_pattern(tmp_path, old, new):
    assert next(IdSource(old, "").new_ids(Column("key", "TEXT", None, False), tmp_path)) == new


def test_new_ids_are_uuids_among_uuids_and_never_too_wide(tmp_path):
    old = f"{{{uuid.uuid4()}}}".upper()
    new = next(IdSource([old], "").new_ids(Column("key", "TEXT", 38, False), tmp_path))
    assert new == f"{{{uuid.UUID(new)}}}".upper() != old
    for taken, column in ((["99"], Column("key", "TEXT", 2, False)), ([32767], Column("key", "SMALLINT", None, False))):
        with refused("ids_exhausted"):
            next(IdSource(taken, "").new_ids(column, tmp_path))


def test_a_field_that_cannot_be_used_is_refused(tmp_path):
    review = street(tmp_path)
    for options, code in (
        ({"id_field": "nr"}, "no_such_field"),
        ({"area_field": "key"}, "unsuitable_field"),
        ({"id_field": "class"}, "unsuitable_field"),
    ):
        with refused(code):
            apply(review.queue, tmp_path / "out", **options)
    assert not (tmp_path / "out").exists()
    assert apply(review.queue, tmp_path / "out", id_field="fid").check.passed


def test_attribute_edits_are_delivered_and_make_a_delivery_out_of_date(tmp_path):
    review = street(tmp_path)
    apply(review.queue, tmp_path / "out")
    review.edit_attributes(unit_of(review, 3), {"storeys": 5})
    with refused("output_exists"):
        apply(review.queue, tmp_path / "out")
    after = features(apply(review.queue, tmp_path / "out", overwrite=True, change_fields=True))
    assert after.loc["B-007", ["storeys", "change", "changed_by"]].tolist() == [5, "edited", "ana"]


def test_a_typed_value_wins_over_the_one_that_all_features_of_the_new_class_have(tmp_path):
    review = street(tmp_path, storeys=[0, 0, 2, 2, 2])
    review.relabel_object(unit_of(review, 1), "Road")
    review.relabel_object(unit_of(review, 2), "Road")
    review.edit_attributes(unit_of(review, 2), {"storeys": 5})
    assert features(apply(review.queue, tmp_path / "out")).loc[["P-001", "P-002"], "storeys"].tolist() == [2, 5]


def test_a_layer_of_buildings_alone_gains_and_loses_features(tmp_path):
    frame = geopandas.GeoDataFrame({"class": "Road", "key": [1, 2]}, geometry=[HOUSE, TOWER], crs=2154)
    review = review_of(save(frame, tmp_path / "map.gpkg"), tmp_path)
    (raster,) = tmp_path.glob("*/*_classes.tif")
    with rasterio.open(raster, "r+", IGNORE_COG_LAYOUT_BREAK="YES") as dataset:
        key = next(key for key, value in dataset.tags().items() if '"digest"' in value)
        land = read_info(review.queue).legend.code_of("Land")
        dataset.update_tags(**{key: dataset.tags()[key].replace('"digest"', f'"gap_class": {land}, "digest"')})
    review.relabel(unit_of(review, 2), "Land")
    review.draw(box(8, 11, 12, 17), "Road")
    review.draw(new := box(5.2, 25.1, 12.3, 33.3), "Road")
    after = features(apply(review.queue, tmp_path / "out", dissolve=True, id_field="key"))
    assert after.index.tolist() == [1, 3]
    assert after.geometry[1].equals(HOUSE | box(8, 11, 12, 17))
    assert after.geometry[3].equals(new)


def test_a_new_node_takes_its_height_from_the_edge_that_it_lies_on(tmp_path):
    frame = parcels(key=range(6))
    sloped = shapely.transform(
        shapely.force_3d(frame.geometry), lambda p: p + (p[:, :1] - 650000) * [0, 0, 1], include_z=True
    )
    review = review_of(save(frame.set_geometry(sloped), tmp_path / "map.shp"), tmp_path)
    review.draw(box(-5, -5, 5, 20), "Forest")
    result = apply(review.queue, tmp_path / "out", format="shapefile")
    x, _, z = shapely.get_coordinates(pyogrio.read_dataframe(result.exports[0]).geometry, include_z=True).T
    assert (2.5 in z, z.tolist()) == (True, pytest.approx(x - 650000))


def described_map(folder):
    """Write a map with an alias, a domain, long names, 64-bit numbers, times, and a round feature, and review it."""
    columns = {
        "key": [2**53 + 1, 2, 3, 4, 5, 6],
        "건물의용도": ["주택", "가" * 100, *"abcd"],
        "surveyed_on": pd.to_datetime(["2021-03-04 05:06:07"] * 6),
        "use": pd.array([1, 1, 2, 2, 1, 1], "Int16"),
    }
    source = save(parcels(**columns), folder / "map.gpkg", geometry_type="Unknown", SPATIAL_INDEX="NO")
    circle = struct.pack(
        "<BIIBII10d",
        1,
        10,
        1,
        1,
        8,
        5,
        *(650040 + x if n % 2 == 0 else 6859990 + x for n, x in enumerate((-2, 0, 0, 2, 2, 0, 0, -2, -2, 0))),
    )
    with closing(sqlite3.connect(source)) as connection, connection:
        connection.executescript(
            """
            CREATE TABLE gpkg_data_columns
                (table_name, column_name, name, title, description, mime_type, constraint_name);
            CREATE TABLE gpkg_data_column_constraints
                (constraint_name, constraint_type, value, min, min_is_inclusive, max, max_is_inclusive, description);
            INSERT INTO gpkg_data_columns VALUES ('map', 'use', 'Land use', NULL, NULL, NULL, 'uses');
            INSERT INTO gpkg_data_column_constraints (constraint_name, constraint_type, value, description)
                VALUES ('uses', 'enum', '1', 'Homes'), ('uses', 'enum', '2', 'Shops');
            """
        )
        blob = make_blob(circle, (650038, 6859988, 650042, 6859992), 2154)
        connection.execute("INSERT INTO map (geom, class, key) VALUES (?, 'Road', 7)", (blob,))
    review = review_of(source, folder)
    review.draw(box(-5, -5, 5, 20), "Forest")
    return review


def test_a_geodatabase_keeps_what_a_shapefile_is_said_to_lose(tmp_path):
    review, feedback = described_map(tmp_path), Recorder()
    result = apply(review.queue, tmp_path / "out", format="filegdb", id_field="key")
    (database,) = result.exports
    assert result.losses == []
    use = gdal_library.fields(str(database), None)[4]
    assert (use.name, use.subtype, use.alias, use.domain) == ("use", "Int16", "Land use", "uses")
    assert gdal_library.special_geometries(str(database), None)[0] == {7}
    written, copy = (pyogrio.read_dataframe(path, layer=0) for path in (database, result.polygons))
    assert written[["key", "건물의용도"]].equals(copy[["key", "건물의용도"]])
    assert written.area.tolist() == pytest.approx(copy.area.tolist())

    result = apply(review.queue, tmp_path / "out", format="shapefile", overwrite=True, feedback=feedback)
    assert not database.exists()
    assert [loss.partition("corrected.shp")[2].strip(", .") for loss in result.losses] == [
        "the field 건물의용도 is named 건물의",
        "1 values of the field 건물의용도 are shortened, rounded or missing",
        "the field surveyed_on is named surveyed_o",
        "the field surveyed_on has the type String instead of DateTime",
        "the field use has the type Integer instead of Int16",
        "does not keep the alias 'Land use' of the field use",
        "does not keep the domain 'uses' of the field use",
        "the curves of 1 features are replaced by short straight segments",
        "numbers its features anew. Use --id-field for ids that stay",
    ]
    assert "lost_alias" in feedback.warnings
    assert pyogrio.read_dataframe(result.exports[0])["건물의"][0] == "주택"
    assert {"map_corrected.cpg", "map_corrected.prj"} < set(listing(tmp_path / "out"))


def test_a_map_in_a_geodatabase_keeps_its_aliases_domains_and_curves(tmp_path):
    (database,) = apply(described_map(tmp_path).queue, tmp_path / "first", format="filegdb").exports
    (folder := tmp_path / "next year").mkdir()
    review = review_of(database, folder)
    review.draw(box(45, 25, 55, 35), "Road")
    result = apply(review.queue, folder / "out")
    use = gdal_library.fields(str(result.polygons), None)[4]
    assert (result.losses, use.alias, use.domain) == ([], "Land use", "uses")
    assert gdal_library.special_geometries(str(result.polygons), None)[0] == {7}
