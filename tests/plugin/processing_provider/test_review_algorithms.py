import json
from pathlib import Path

import processing
import pytest
from qgis.core import QgsFeature, QgsGeometry, QgsPointXY, QgsProject, QgsRasterLayer, QgsRectangle, QgsVectorLayer

TEMPORARY = "TEMPORARY_OUTPUT"
pytestmark = pytest.mark.usefixtures("warm_engine")


@pytest.fixture(scope="module")
def rasters(plugin, make_photo, tmp_path_factory):
    photo = make_photo(tmp_path_factory.mktemp("photo") / "photo.tif")
    outputs = dict.fromkeys(("CLASSES", "UNCERTAINTY", "PROBABILITIES"), TEMPORARY)
    return processing.run("maptriage:segment", {"INPUT": str(photo), "PASSES": 0, **outputs})


def queue(rasters, folder, **more):
    parameters = {"CLASSES": [rasters["CLASSES"]], "OUTPUT": str(folder / "queue.gpkg"), **more}
    return processing.run("maptriage:queue", parameters)["OUTPUT"]


def test_decisions_made_in_qgis_python_reach_the_delivered_map(rasters, module, run_and_load, tmp_path):
    path = queue(rasters, tmp_path, UNIT=1, CLASS_WEIGHTS="Building=5, Road=2", REVIEWERS="Ana Lima", AUDIT=30)
    review = module("engine").Review(path, "Ana Lima")
    review.draw(QgsGeometry.fromRect(QgsRectangle(650000, 6859990, 650010, 6860000)).asWkb(), "Water")
    review.draw(QgsGeometry.fromRect(QgsRectangle(650000, 6859990, 650005, 6860000)).asWkb(), "Building")
    for point in review.points():
        review.answer(point.point_id, "Road")
    assert QgsVectorLayer(f"{path}|layername=audit").featureCount() == 30

    result = run_and_load("maptriage:apply", {"QUEUE": QgsVectorLayer(path), "MIN_AREA": 2, "OUTPUT": TEMPORARY})
    corrected = QgsRasterLayer(result["CORRECTED"])
    assert [corrected.dataProvider().sample(QgsPointXY(x, 6859995), 1)[0] for x in (650002, 650007)] == [1, 4]
    project = QgsProject.instance()
    (polygons,), (changes,) = (project.mapLayersByName(name) for name in ("Corrected polygons", "Changes"))
    assert [category.label() for category in polygons.renderer().categories()][:2] == ["Land", "Building"]
    assert all(feature.geometry().isGeosValid() for feature in polygons.getFeatures())
    assert {feature["reviewer"] for feature in changes.getFeatures()} == {"Ana Lima"}
    assert project.mapLayersByName("photo_corrected")[0].renderer().classes()[2].label == "Road"

    stated = processing.run("maptriage:report", {"QUEUE": path, "TARGET": 0.99, "TITLE": "Lot 7", "OUTPUT": TEMPORARY})
    assert stated["VERDICT"] == "fail"
    assert "<h1>Lot 7</h1>" in Path(stated["PAGE"]).read_text(encoding="utf-8")
    tables = {name: str(Path(stated["OUTPUT"], f"{name.lower()}.csv")) for name in ("SAMPLE", "STRATA")}
    again = processing.run("maptriage:estimate", {**tables, "OUTPUT": TEMPORARY})
    assert again["HIGH"] == pytest.approx(stated["HIGH"])
    assert json.loads(Path(again["OUTPUT"]).read_text())["answers"] == 30


def test_a_simulated_review_goes_on_to_apply(rasters, tmp_path):
    parameters = {"QUEUE": queue(rasters, tmp_path, TILE_SIZE=20), "REFERENCE": [rasters["RUNNER_UP"]]}
    simulated = processing.run("maptriage:simulate", {**parameters, "OUTPUT": TEMPORARY})
    # Every pixel differs from its runner-up, so a fifth of the area holds a fifth of the errors.
    assert simulated["CAPTURE_AT_20"] == pytest.approx(0.2)
    applied = processing.run("maptriage:apply", {"QUEUE": simulated["REVIEWED"], "OUTPUT": TEMPORARY})
    assert applied["CHANGED_PIXELS"] > 30_000


def test_a_scratch_layer_serves_as_units_and_keeps_its_ids(rasters, tmp_path):
    parcels = QgsVectorLayer("Polygon?crs=EPSG:2154", "parcels", "memory")
    for left in (650000, 650020, 650040):
        parcel = QgsFeature()
        parcel.setGeometry(QgsGeometry.fromRect(QgsRectangle(left, 6859990, left + 20, 6860000)))
        parcels.dataProvider().addFeature(parcel)
    parcels.dataProvider().deleteFeatures([2])
    units = QgsVectorLayer(queue(rasters, tmp_path, UNITS=parcels))
    assert {unit["feature_id"]: unit["pixels"] for unit in units.getFeatures()} == {1: 5000, 3: 5000}


def test_a_scratch_polygon_map_is_queued_with_model_probabilities_and_gets_a_corrected_copy(
    rasters, module, run_and_load, tmp_path
):
    cover = QgsVectorLayer("Polygon?crs=EPSG:2154&field=kind:string&field=owner:integer", "cover", "memory")
    for left, values in ((650000, ["Town", 7]), (650020, ["Park", None])):
        feature = QgsFeature(cover.fields())
        feature.setGeometry(QgsGeometry.fromRect(QgsRectangle(left, 6859990, left + 20, 6860000)))
        feature.setAttributes(values)
        cover.dataProvider().addFeature(feature)
    (tmp_path / "pairs.csv").write_text("map,model\nTown,Building\nTown,Road\nPark,Vegetation\n")
    files = {"PROBABILITY_RASTER": [rasters["PROBABILITIES"]], "LEGEND_MAP": str(tmp_path / "pairs.csv")}
    parameters = {"MAP": cover, "CLASS_FIELD": "kind", "OUTPUT": str(tmp_path / "queue.gpkg"), **files}
    built = processing.run("maptriage:queue", parameters)
    assert built["UNIT_COUNT"] == 2
    module("engine").Review(built["OUTPUT"], "ana").relabel(1, "Park")
    run_and_load("maptriage:apply", {"QUEUE": built["OUTPUT"], "OUTPUT": TEMPORARY})
    (copy,) = QgsProject.instance().mapLayersByName("cover_corrected.gpkg")
    assert [(x.id(), x["kind"], x["owner"] or None) for x in copy.getFeatures()] == [(1, "Park", 7), (2, "Park", None)]
