"""Editing the attributes of a polygon map's features."""

import shutil
import sqlite3
from contextlib import closing
from datetime import date

import maps
import numpy as np
import pandas as pd
import pytest
import town
from samples import LEGEND_CSV, refused, write
from third_party import parcels, probabilities, save

from maptriage.engine import Review, apply, check, queue
from maptriage.engine.store.map_fields import MapField


def build(folder, name="map.gpkg", out="queue.gpkg", **options):
    columns = {
        "floors": pd.array([1, None, 3, 4, None, 6], "Int16"),
        "이름": ["it's", None, "숲", "x", "y", "z"],
        "height": [0.5, None, 1.25, 2, 3, 4],
    }
    if not (folder / name).exists():
        save(parcels([10, 20, 70, 10, 10, 70], **columns), folder / name)
    (folder / "legend.csv").write_text(LEGEND_CSV, encoding="utf-8")
    files = {"legend": folder / "legend.csv", "probability_raster": probabilities(folder)}
    return Review(queue(folder / name, folder / out, audit=0, **files, **options).queue, "ana")


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    return build(tmp_path_factory.mktemp("attributes")).queue.parent


@pytest.fixture
def review(built, tmp_path):
    return Review(shutil.copytree(built, tmp_path / "job") / "queue.gpkg", "ana")


def test_edits_add_up_review_nothing_and_are_undone_and_revoked(review):
    stored = review.queue.with_name("map.gpkg").read_bytes()
    assert review.attributes(2) == {"class": 20, "floors": None, "이름": None, "height": None}
    review.edit_attributes(3, {"floors": np.int64(7), "이름": "<b>학교"})
    Review(review.queue, "bo").edit_attributes(3, {"floors": " 8 ", "height": ""})
    assert review.attributes(3) == {"class": 70, "floors": 8, "이름": "<b>학교", "height": None}
    assert (review.decisions(), review.undo().kind, review.attributes(3)["이름"]) == ([], "attributes", "숲")
    review.revoke(review.events("attributes")[0].decision_id)
    assert (review.attributes(3)["floors"], review.queue.with_name("map.gpkg").read_bytes()) == (3, stored)


def test_a_value_that_does_not_fit_is_refused_with_the_whole_edit(review):
    with closing(sqlite3.connect(review.queue.with_name("map.gpkg"))) as connection:
        connection.execute("ALTER TABLE map ADD COLUMN code TEXT(3) NOT NULL DEFAULT 'a'")
    for code, values in [
        ("unknown_map_field", {"storeys": 1}),
        ("field_not_editable", {"class": 20}),
        ("field_needs_integer", {"floors": 2.5}),
        ("field_needs_integer", {"floors": True}),
        ("field_out_of_range", {"floors": 40_000}),
        ("field_needs_real", {"height": "nan"}),
        ("field_needs_text", {"이름": ["a"]}),
        ("field_too_long", {"code": "abcd"}),
        ("field_required", {"code": None}),
    ]:
        with refused(code):
            review.edit_attributes(1, {"height": 1, **values})
    assert review.events() == []


def test_dates_truth_values_and_domains():
    assert MapField.of("built", "Date", "None").checked(date(2024, 5, 31)) == "2024-05-31"
    assert MapField.of("seen", "DateTime", "None").checked("2024-05-31 14:30Z") == "2024-05-31T14:30:00+00:00"
    assert MapField.of("flat", "Integer", "Boolean").checked("No") is False
    with refused("field_needs_moment"):
        MapField.of("built", "Date", "None").checked("31/05/2024")
    with refused("field_not_listed"):
        MapField("use", "integer", choices=("1", "2")).checked(3)


def test_edits_of_a_shapefile_follow_their_feature_to_a_new_queue_and_tiles_have_none(tmp_path):
    old = build(tmp_path, "map.shp")
    with refused("field_too_long"):
        old.edit_attributes(1, {"이름": "a" * 81})
    old.edit_attributes(1, {"floors": 9})
    new = build(tmp_path, "map.shp", "new.gpkg", carry=old.queue, max_size=16, min_size=4)
    assert {new.attributes(x.unit_id)["floors"] for x in new.units() if x.feature_id == 0} == {9}
    tiles = build(tmp_path, "map.shp", "tiles.gpkg", carry=old.queue, unit="tile")
    assert tiles.events() == []
    with refused("no_map_feature"):
        tiles.attributes(1)


def test_a_suspected_part_has_attributes_of_its_own_unless_the_map_was_right(tmp_path):
    shapes, codes = town.objects()
    missing = codes.index(town.BUILDING, 14)
    old = town.layer(tmp_path / "old.gpkg", np.delete(shapes, missing), np.delete(codes, missing))
    with closing(sqlite3.connect(old)) as connection:
        connection.execute("ALTER TABLE old ADD COLUMN owner TEXT DEFAULT 'town'")
    (tmp_path / "legend.csv").write_text(town.LEGEND, encoding="utf-8")
    photo = write(tmp_path / "photo.tif", town.photo(town.burn(shapes, codes)))
    review = Review(check(old, image=photo, out=tmp_path / "out", legend=tmp_path / "legend.csv", audit=0).queue, "ana")
    (part,) = review.units()
    assert review.attributes(part.unit_id) == {"class": None, "owner": None}

    review.edit_attributes(part.unit_id, {"owner": "김"})
    review.relabel(part.unit_id, part.runner_up)
    assert review.attributes(part.unit_id)["owner"] == "김"
    delivered = maps.table(apply(review.queue, tmp_path / "accepted").polygons, "old")
    assert delivered["class"][delivered.owner != "town"].tolist() == [town.BUILDING]
    assert delivered.geometry[delivered.owner == "김"].item().contains(shapes[missing].centroid)

    review.undo()
    review.decide(part.unit_id, "correct")
    assert review.attributes(part.unit_id) == {"class": town.LAND, "owner": "town"}
    assert set(maps.table(apply(review.queue, tmp_path / "rejected").polygons, "old").owner) == {"town"}
