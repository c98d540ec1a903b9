"""From last year's polygons and a new photo to a delivery, in the dock and without a typed path."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import roofs
from osgeo import gdal, ogr, osr
from qgis.core import (
    QgsCategorizedSymbolRenderer,
    QgsFillSymbol,
    QgsProject,
    QgsRasterLayer,
    QgsRendererCategory,
    QgsVectorLayer,
)

pytestmark = pytest.mark.usefixtures("warm_engine")
PLACE = (650000, 0.5, 0, 6860000, 0, -0.5)
STYLE = {"G": ("<b>Grass", "#aabb77"), "B": ("Building", "#cc2222"), "W": ("Wood", "#116611")}


def square(left, top, side):
    west, north = PLACE[0] + left / 2, PLACE[3] - top / 2
    east, south = west + side / 2, north - side / 2
    return ogr.CreateGeometryFromWkt(
        f"POLYGON (({west} {north}, {east} {north}, {east} {south}, {west} {south}, {west} {north}))"
    )


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """The photo of roofs and woods, and a map of it. Feature 7 is a building on the map, and grass in the photo."""
    folder, crs = tmp_path_factory.mktemp("agency"), osr.SpatialReference()
    crs.ImportFromEPSG(2154)
    pixels = roofs.scene()[0]
    pixels[:, 12:44, 300:332] = pixels[:, 54:86, 300:332]
    photo = gdal.GetDriverByName("GTiff").Create(str(folder / "photo.tif"), roofs.SIDE, roofs.SIDE, 3)
    photo.SetGeoTransform(PLACE)
    photo.SetSpatialRef(crs)
    photo.WriteRaster(0, 0, roofs.SIDE, roofs.SIDE, np.ascontiguousarray(pixels).tobytes())
    photo = None
    dataset = ogr.GetDriverByName("GPKG").CreateDataSource(str(folder / "cover.gpkg"))
    layer = dataset.CreateLayer("cover", crs, ogr.wkbPolygon)
    for name, kind in (("ID", ogr.OFTInteger), ("kind", ogr.OFTString), ("Area", ogr.OFTReal)):
        layer.CreateField(ogr.FieldDefn(name, kind))
    grass, features = square(0, 0, roofs.SIDE), []
    for top in range(0, roofs.SIDE, roofs.TILE):
        for left in range(0, roofs.SIDE, roofs.TILE):
            features += [("B", square(left + 12, top + 12, 32)), ("W", square(left + 54, top + 54, 32))]
    for _, shape in features:
        grass = grass.Difference(shape)
    for number, (kind, shape) in enumerate([*features, ("G", grass)], 1):
        feature = ogr.Feature(layer.GetLayerDefn())
        feature.SetGeometry(shape)
        feature["ID"], feature["kind"], feature["Area"] = number, kind, shape.Area()
        layer.CreateFeature(feature)
    return folder


@pytest.fixture
def project(desktop, files, tmp_path):
    """The map's layer, in a project that has it in its own style, and the photo."""
    folder = shutil.copytree(files, tmp_path / "agency")
    layer = QgsVectorLayer(str(folder / "cover.gpkg"), "Cover 2025")
    categories = [
        QgsRendererCategory(value, QgsFillSymbol.createSimple({"color": colour}), name)
        for value, (name, colour) in STYLE.items()
    ]
    layer.setRenderer(QgsCategorizedSymbolRenderer("kind", categories))
    QgsProject.instance().addMapLayer(QgsRasterLayer(str(folder / "photo.tif"), "Photo"))
    return QgsProject.instance().addMapLayer(layer)


@pytest.fixture
def asked(module, monkeypatch):
    """The arguments of each job that the dock starts, by name. The jobs are cancelled at once."""
    found = {}

    def cancel(_):
        raise module("engine.errors").Cancelled

    for name in ("export", "check_choice"):
        monkeypatch.setattr(module(f"ui.dock.{name}"), "job", lambda job, given: found.update({job: given}) or cancel)
    return found


def is_shown(layer):
    return QgsProject.instance().layerTreeRoot().findLayer(layer).isVisible()


def named(name):
    (layer,) = QgsProject.instance().mapLayersByName(name)
    return layer


def test_a_demolished_building_is_found_accepted_and_delivered(desktop, project, module, monkeypatch):
    monkeypatch.setattr(module("ui.dock.export"), "open_report", (pages := []).append)
    form = desktop.dock.start_page.check_map
    assert (form.map.currentLayer(), form.field.currentField()) == (project, "kind")
    assert form.classes.text() == "Classes from the layer's style: <b>Grass, Building, Wood"
    form.start.click()
    desktop.wait(lambda: desktop.messages)
    desktop.settle()
    assert {(x.name, x.color) for x in desktop.session.info.legend.classes} == set(STYLE.values())
    assert desktop.session.unit.feature_id == 7
    assert not is_shown(project)
    assert not is_shown(named("Suspected changes"))
    desktop.press("Return")
    # The next item may be an audit point, at which the delivery would stay hidden.
    desktop.dock.keys.pressed.emit("previous")

    desktop.dock.keys.pressed.emit("finish")
    dialog = desktop.dock.export_flow.dialog
    wanted = {"min_area": 5, "simplify": 0.5, "id_field": "ID", "area_field": "Area", "dissolve": True}
    assert wanted.items() <= dialog.values().items()
    assert dialog.inputs["id_field"].findData("kind") == -1
    dialog.start.click()
    desktop.wait(lambda: pages)
    assert "The final check passed." in desktop.messages["job"]
    assert json.loads(Path(pages[0]).with_suffix(".json").read_text())["delivery"]["specification"]["min_area"] == 5
    delivered = named("cover_corrected.gpkg")
    assert not desktop.session.blind
    assert is_shown(delivered)
    desktop.dock.keys.pressed.emit("next")
    assert not is_shown(delivered)
    desktop.dock.message_bar.withdraw("warnings")
    desktop.remedy()
    assert desktop.controller is None
    assert is_shown(delivered)
    areas = {feature["ID"]: feature["Area"] for feature in delivered.getFeatures()}
    assert set(areas) == set(range(1, 34)) - {7}
    assert areas[33] == pytest.approx(192**2 - 31 * 16**2, rel=2e-3)
    style = {x.value(): (x.label(), x.symbol().color().name()) for x in delivered.renderer().categories()}
    assert style == STYLE


def test_the_form_waits_for_a_class_field(desktop, project):
    form = desktop.dock.start_page.check_map
    form.field.setField("")
    assert (form.start.isEnabled(), form.classes.text()) == (False, "Choose the field that holds the class.")
    form.field.setField("ID")
    assert (form.start.isEnabled(), form.classes.text()[:15]) == (True, "Style the layer")
    QgsProject.instance().clear()
    assert (form.hint.isVisible(), form.start.isVisible()) == (True, False)


def test_a_models_classes_are_paired_in_a_table(desktop, project, root, asked):
    form = desktop.dock.start_page.check_map
    form.model.setFilePath(str(root / "resources" / "starter"))
    form.start.click()
    dialog = desktop.dock.check_flow.pairing
    assert dialog.pairs()["B"] == ["Building"]
    dialog.choices["<b>Grass"].setCheckedItems(["Land", "Road"])
    assert {"Land", "Road"} <= set(dialog.pairs()["G"])
    dialog.start.click()
    desktop.wait(lambda: asked and form.isEnabled())
    table = asked["check"]["legend_map"].read_text(encoding="utf-8-sig")
    assert all(name in table for name in ("Building", "Land", "Road"))


def test_the_delivery_form_refuses_bad_entries_and_remembers_good_ones(desktop, queue_of, asked, tmp_path):
    desktop.open(queue_of())
    desktop.dock.keys.pressed.emit("finish")
    dialog = desktop.dock.export_flow.dialog
    for name in ("id_field", "area_field"):
        dialog.inputs[name].setText("key")
    dialog.start.click()
    assert (dialog.isVisible(), "key" in dialog.problem.text(), asked) == (True, True, {})
    dialog.inputs["area_field"].clear()
    dialog.inputs["square"].setCheckedItems(["A class with a long name: number 4"])
    dialog.inputs["language"].setCurrentIndex(1)
    dialog.folder.setFilePath(str(tmp_path / "client"))
    entered = dialog.values()
    dialog.start.click()
    desktop.wait(lambda: not desktop.controller.exporting)
    assert asked["apply"]["square"] == ["A class with a long name: number 4"]
    assert (asked["report"]["language"], asked["report"]["out"].parent) == ("ko", tmp_path / "client")
    desktop.dock.keys.pressed.emit("finish")
    again = desktop.dock.export_flow.dialog
    assert (again.values(), again.folder.filePath()) == (entered, str(tmp_path / "client"))


def test_the_algorithm_takes_the_layers_style_and_loads_the_suspected_changes(project, run_and_load, log, tmp_path):
    parameters = {"MAP": project, "IMAGE": [named("Photo")], "AUDIT": 20, "OUTPUT": str(tmp_path / "out")}
    run_and_load("maptriage:check", parameters, feedback=log)
    changes = named("Suspected changes")
    first = next(changes.getFeatures())
    assert (first["feature_id"], first["class_name"], first["suggested_name"]) == (7, "Building", "<b>Grass")
    assert {(x.label(), x.symbol().color().name()) for x in changes.renderer().categories()} == set(STYLE.values())
    assert (tmp_path / "out" / "queue.gpkg").exists()
    assert log.percentages == sorted(log.percentages)
