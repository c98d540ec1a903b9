"""Drawing snaps to the map under review, whose own layer is hidden meanwhile."""

import json

import numpy as np
import pytest
from qgis.core import QgsProject, QgsVectorLayer

from tests.plugin.ui.conftest import PLACE, write

CORNER = [650005.13, 6859996.21]


def corners(desktop):
    return [[corner.x(), corner.y()] for corner in desktop.controller.review_canvas.tool.corners]


def test_a_corner_snaps_to_a_border_of_the_raster_until_that_is_turned_off(desktop, queue_of):
    desktop.open(queue_of())
    desktop.press("d")
    desktop.click(7.3, 12)
    desktop.press("k")
    desktop.click(7.3, 18)
    border = PLACE[0] + (desktop.origin()[0] + 8) / 2
    assert [x - border for x, _ in corners(desktop)] == [0, pytest.approx(-0.35, abs=0.13)]


def test_a_corner_snaps_to_the_vertex_of_a_polygon_map_whose_layer_is_hidden(desktop, engine, tmp_path):
    square = [[650000, 6860000], [650016, 6860000], [650016, 6859984], [650000, 6859984], [650000, 6860000]]
    pond = [CORNER, [650011.4, 6859995], [650008, 6859988.3], CORNER]
    features = [
        {"type": "Feature", "properties": {"kind": kind}, "geometry": {"type": "Polygon", "coordinates": rings}}
        for kind, rings in ((1, [square, pond]), (2, [pond]))
    ]
    crs, source = {"type": "name", "properties": {"name": "EPSG:2154"}}, tmp_path / "map.geojson"
    source.write_text(json.dumps({"type": "FeatureCollection", "crs": crs, "features": features}))
    photo = write(tmp_path / "photo.tif", np.full((3, 32, 32), 128, np.uint8), PLACE, 2154)
    options = {"class_field": "kind", "unit": "tile", "policy": "boundary", "audit": 0}
    engine("queue", classes=source, image=photo, out=tmp_path / "queue.gpkg", **options)
    layer = QgsProject.instance().addMapLayer(QgsVectorLayer(str(source), "map"))
    desktop.open(tmp_path / "queue.gpkg")
    assert not QgsProject.instance().layerTreeRoot().findLayer(layer).isVisible()
    desktop.press("d")
    desktop.click(9.5, 7)
    assert corners(desktop) == [CORNER]
