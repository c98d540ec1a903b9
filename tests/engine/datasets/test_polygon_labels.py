import re

import geopandas
import numpy as np
import pytest
from rasterio.windows import Window
from samples import refused
from shapely import box

from maptriage.engine import train
from maptriage.engine.datasets.labels import Labels
from maptriage.engine.datasets.tiles import Tile
from maptriage.engine.legend import read_legend
from maptriage.engine.options import DatasetOptions


def pixels(top, left, bottom, right):
    return box(650000 + left / 2, 6860000 - bottom / 2, 650000 + right / 2, 6860000 - top / 2)


def layer(path, crs="EPSG:2154", **fields):
    shapes = [pixels(20, 20, 30, 30), pixels(10, 10, 60, 80), pixels(70, 0, 80, 10)]
    geopandas.GeoDataFrame(fields, geometry=shapes, crs="EPSG:2154").to_crs(crs).to_file(path)
    return path


def labels(photo, path, legend, **options):
    with Labels(read_legend(legend), DatasetOptions(**options)).open(Tile(photo, path)) as opened:
        return np.hstack([opened.labels(Window(left, 0, 65, 100)) for left in (0, 65)])


@pytest.mark.parametrize(
    ("name", "crs", "values"),
    [
        ("a.gpkg", "EPSG:2154", ["road", " FOREST", None]),
        ("a.geojson", "EPSG:4326", [20, 71, 255]),
        ("a.shp", "EPSG:3857", [20.0, 70.0, np.nan]),
    ],
)
@pytest.mark.parametrize(("uncovered", "fill"), [("unlabelled", 255), ("background", 0)])
def test_the_smallest_polygon_labels_a_pixel(name, crs, values, uncovered, fill, photo, legend, tmp_path):
    expected = np.full((100, 130), fill)
    expected[10:60, 10:80], expected[20:30, 20:30], expected[70:80, :10] = 2, 1, 255
    path = layer(tmp_path / name, crs, note=list("abc"), Class=values)
    np.testing.assert_array_equal(labels(photo, path, legend, uncovered=uncovered), expected)


def test_an_unclear_field_and_an_unknown_class_are_refused(photo, legend, tmp_path):
    path = layer(tmp_path / "a.gpkg", note=list("abc"), cover=["Road", "Lake", "Land"])
    with refused("which_field", "note, cover"):
        labels(photo, path, legend)
    with refused("unknown_code", "Lake"):
        labels(photo, path, legend, label_field="COVER")


def test_polygons_in_a_wrong_crs_do_not_pass_for_background(dataset, legend, tmp_path):
    path = layer(tmp_path / "a.geojson", code=[20, 70, 20])
    path.write_text(re.sub(r'"crs".*\n', "", path.read_text("utf-8")))
    with refused("labels_astray", "EPSG:4326"):
        train(dataset, legend, tmp_path / "model", labels=str(path), uncovered="background", pretrained=False)
