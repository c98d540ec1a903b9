"""Test helpers for the review and the delivery of a small polygon map with ids, storeys and areas."""

import geopandas
import pandas as pd
import pyogrio
import shapely
from maps import box
from third_party import probabilities, save

from maptriage.engine import Review, queue

FIELDS = {"id_field": "KEY", "area_field": "m2"}
HOUSE, NEXT_DOOR, TOWER = box(4, 4, 14, 12), box(14, 4, 22, 12), box(34, 4, 58, 36)


def street(folder, name="map.gpkg", **columns):
    """Write two parcels, two adjoining houses and a tower, whose class is Road, and start their review."""
    west = shapely.difference(box(0, 0, 30, 40), HOUSE | NEXT_DOOR)
    columns = {
        "class": ["Land", "Land", "Road", "Road", "Road"],
        "key": ["P-001", "P-002", "B-007", "B-008", "B-009"],
        "storeys": pd.array([None, None, 2, 3, 18], "Int32"),
        "m2": [264.0, 108.0, 20.0, 16.0, 192.0],
        **columns,
    }
    shapes = [west, box(30, 0, 60, 40) - TOWER, HOUSE, NEXT_DOOR, TOWER]
    return review_of(save(geopandas.GeoDataFrame(columns, geometry=shapes, crs=2154), folder / name), folder)


def review_of(source, folder):
    return Review(queue(source, folder / "q.gpkg", probability_raster=probabilities(folder), audit=0).queue, "ana")


def features(result):
    assert result.check.passed, result.check.page.read_text()
    return pyogrio.read_dataframe(result.polygons, layer=0).set_index("key")


def unit_of(review, fid):
    return next(unit.unit_id for unit in review.units() if unit.feature_id == fid)
