"""The attributes of a delivered polygon map: areas, fields that go with the class, authors, and edits of new parts."""

import geopandas
import numpy as np
import pandas as pd
import pytest
import shapely
from maps import box
from samples import Recorder
from streets import FIELDS, HOUSE, TOWER, features, review_of, street, unit_of
from third_party import parcels, save

from maptriage.engine import apply

SHED = shapely.affinity.rotate(box(5.2, 25.1, 12.3, 33.3), 10)
ON_THE_GROUND = 1.00023
"""Lambert-93 shrinks areas by this factor where the test maps lie."""


def deliver(review, **options):
    feedback = Recorder()
    result = apply(review.queue, review.queue.parent / "out", overwrite=True, feedback=feedback, **options)
    return features(result), feedback.warnings


def test_areas_are_measured_as_the_map_measures_them_and_rounded_ones_stay(tmp_path):
    shapes = [box(0, 0, 60, 40) - SHED - box(40, 4, 43.1, 7.2), SHED, box(40, 4, 43.1, 7.2)]
    columns = {"class": ["Land", "Road", "Road"], "key": [1, 2, 3]}
    columns["m2"] = np.round(shapely.area(shapes), 1)
    review = review_of(save(geopandas.GeoDataFrame(columns, geometry=shapes, crs=2154), tmp_path / "a.gpkg"), tmp_path)
    review.draw(box(20, 10, 30 + 1 / 3, 20), "Road")
    after, warnings = deliver(review, **FIELDS)
    assert warnings == []
    assert after["m2"].tolist() == [round(after.area[1], 4), 14.6, 2.5, 25.83333]


@pytest.mark.parametrize(("crs", "warned"), [(3857, ["areas_replaced"]), (3035, [])])
def test_areas_are_those_on_the_ground_where_the_projection_distorts_them_much(tmp_path, crs, warned):
    frame = parcels(key=range(6)).to_crs(crs)
    review = review_of(save(frame.assign(m2=frame.area), tmp_path / "a.gpkg"), tmp_path)
    review.draw(box(5, 5, 15, 15), "Road")
    after, warnings = deliver(review, **FIELDS)
    assert warnings == warned
    assert after["m2"].tolist() == pytest.approx(np.array([75, *[100] * 5, 25]) * ON_THE_GROUND, rel=3e-5)


def test_a_field_is_said_to_keep_old_values_only_if_a_delivered_feature_has_one(tmp_path):
    classes, storeys = ["Land", "Road", "Forest"] * 2, pd.array([None, 18, None] * 2, "Int32")
    review = review_of(save(parcels(classes, key=range(6), storeys=storeys), tmp_path / "a.gpkg"), tmp_path)
    review.relabel(unit_of(review, 2), "Land")
    review.draw(SHED, "Road")
    after, warnings = deliver(review, dissolve=True, id_field="key")
    assert (after["storeys"].dropna().to_dict(), warnings) == ({4: 18}, [])
    after, warnings = deliver(review, id_field="key")
    assert (after["storeys"].dropna().to_dict(), warnings) == ({1: 18, 4: 18}, ["fields_stale"])


def test_a_new_building_gets_its_class_name_but_not_the_storeys_that_all_others_have(tmp_path):
    columns = {"key": range(6), "storeys": [0, 18] * 3, "libelle": ["sol", "bâti"] * 3}
    review = review_of(save(parcels(["Land", "Road"] * 3, **columns), tmp_path / "a.gpkg"), tmp_path)
    review.draw(box(5, 5, 15, 15), "Road")
    new = deliver(review, id_field="key")[0].loc[6]
    assert (new["libelle"], pd.isna(new["storeys"])) == ("bâti", True)


def test_a_piece_that_was_cut_off_has_the_time_of_the_correction_that_cut_it(tmp_path):
    review = street(tmp_path)
    review.draw(box(0, 34, 30, 36), "Forest")
    review.draw(box(20, 20, 26, 26), "Forest")
    cut, later = (row.time for row in review.decisions())
    after = deliver(review, **FIELDS)[0]
    pieces = after[after["parent_id"] == "P-001"]
    assert sorted(zip(pieces.area, pieces["change"], pieces["changed_at"])) == [
        (9, "added", later),
        (15, "added", cut),
        (30, "added", cut),
        (210, "reshaped", later),
    ]


def edit_part(review, fid, outline, values):
    """Save the event that the dock saves at a suspected change to a part of a feature."""
    review.record_event(
        "attributes", {"part_of": fid, "values": values}, geometry=outline.wkb, unit_id=unit_of(review, fid)
    )


def test_the_edits_of_a_new_part_go_to_the_feature_that_has_it_and_never_to_its_parent(tmp_path):
    review, extension, rejected = street(tmp_path), box(8, 12, 12, 17), box(20, 20, 26, 26)
    edit_part(review, 1, SHED, {"storeys": 1, "key": "B-500"})
    edit_part(review, 1, extension, {"storeys": 4})
    edit_part(review, 1, rejected, {"storeys": 9})
    edit_part(review, 2, box(30, 0, 33, 3), {"key": "B-009"})
    review.draw(SHED.buffer(-0.3, join_style="mitre"), "Road")
    review.draw(extension, "Road")
    review.draw(box(30, 0, 33, 3), "Forest")
    after, warnings = deliver(review, dissolve=True, **FIELDS)
    assert after["storeys"].dropna().to_dict() == {"B-007": 4, "B-008": 3, "B-009": 18, "B-500": 1}
    assert after.geometry["B-007"].equals(HOUSE | extension)
    assert after.geometry["B-009"].equals(TOWER)
    assert (after["class"]["B-501"], warnings) == ("Forest", ["edits_unused"])
    assert sorted(deliver(review)[0]["storeys"].dropna()) == [1, 2, 3, 4, 18]
