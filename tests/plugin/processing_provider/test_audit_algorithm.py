import shutil
from pathlib import Path

import processing
import pytest
from qgis.core import QgsProcessingException, QgsProject, QgsRenderContext

TEMPORARY = "TEMPORARY_OUTPUT"
pytestmark = pytest.mark.usefixtures("warm_engine")


@pytest.fixture
def released(tmp_path):
    """A copy of a queue of two sheets that release 0.2.0 wrote."""
    folder = Path(__file__).parents[2] / "compatibility" / "release_0_2_0" / "tiles"
    return str(shutil.copytree(folder, tmp_path / "tiles") / "queue.gpkg")


def test_points_are_added_and_the_sheets_load_coloured_by_verdict(plugin, module, released, run_and_load):
    with pytest.raises(QgsProcessingException, match="west, east"):
        processing.run("maptriage:audit", {"QUEUE": released, "ADD": 5, "SHEET": "north"})
    added = processing.run("maptriage:audit", {"QUEUE": released, "ADD": 80})
    assert (added["ADDED"], added["POINTS"]) == (80, 95)
    review = module("engine").Review(released, "lead")
    with review.batch():
        for point in review.points()[15:]:
            review.answer(point.point_id, point.stratum)
        for point in review.points()[:15]:
            review.answer(point.point_id, None)

    run_and_load("maptriage:report", {"QUEUE": added["OUTPUT"], "TARGET": 0.2, "OUTPUT": TEMPORARY})
    (layer,) = QgsProject.instance().mapLayersByName("Sheets by verdict")
    renderer, context = layer.renderer().clone(), QgsRenderContext()
    renderer.startRender(context, layer.fields())
    shown = [
        (x["name"], x["verdict"], renderer.symbolForFeature(x, context).color().name()) for x in layer.getFeatures()
    ]
    renderer.stopRender(context)
    assert shown == [("west", "pass", "#8fd3ae"), ("east", "pass", "#8fd3ae")]
