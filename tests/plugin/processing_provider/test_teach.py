import json

import processing
import pytest
from qgis.core import QgsFeature, QgsGeometry, QgsPointXY, QgsProcessingException, QgsRasterLayer, QgsVectorLayer

pytestmark = pytest.mark.usefixtures("warm_engine")


def test_points_in_a_scratch_layer_teach_a_model(make_photo, tmp_path, log):
    photo = str(make_photo(tmp_path / "photo.tif", 64, 96))
    extent, points = (
        QgsRasterLayer(photo).extent(),
        QgsVectorLayer("Point?crs=EPSG:2154&field=kind", "points", "memory"),
    )
    for number, name in enumerate(["Field", "Field", "숲", "숲"], 1):
        feature, x = QgsFeature(points.fields()), extent.xMinimum() + extent.width() * number / 5
        feature.setGeometry(QgsGeometry.fromPointXY(QgsPointXY(x, extent.center().y())))
        feature.setAttributes([name])
        points.dataProvider().addFeature(feature)
    inputs = {"IMAGE": [photo], "OUTPUT": str(tmp_path / "model")}
    with pytest.raises(QgsProcessingException, match="Choose samples"):
        processing.run("maptriage:teach", inputs)
    result = processing.run("maptriage:teach", {**inputs, "SAMPLES": points, "CLASS_FIELD": "kind"}, feedback=log)
    card = json.loads((tmp_path / "model" / "card.json").read_text(encoding="utf-8"))
    assert [item["name"] for item in card["legend"]] == ["Field", "숲"]
    assert (result["OUTPUT"], result["NEEDS_SAMPLES"]) == (inputs["OUTPUT"], "Field, 숲")
