"""Layers let go of the files that a job replaces. The job here refuses an open file, as the engine does on Windows."""

import os
import shutil
from pathlib import Path

import processing
import pytest
from osgeo import gdal
from qgis.core import QgsApplication, QgsProject, QgsRasterLayer, QgsVectorLayer
from qgis.PyQt.QtGui import QColor
from qgis.PyQt.QtTest import QTest


def is_open(path):
    return str(path) in {os.path.realpath(link) for link in Path("/proc/self/fd").iterdir()}


def write_points(path, count):
    source = path.with_suffix(".csv")
    source.write_text("WKT,n\n" + "".join(f"POINT({n} 0),{n}\n" for n in range(count)))
    gdal.VectorTranslate(
        str(path), str(source), layerName="points", geometryType="POINT", srcSRS="EPSG:2154", dstSRS="EPSG:2154"
    )
    return path


@pytest.fixture
def shown(plugin, make_photo, tmp_path):
    """A raster and a filtered GeoPackage layer, each with a style of the user's."""
    raster = QgsRasterLayer(str(make_photo(tmp_path / "a.tif", 10, 10)), "My raster")
    points = QgsVectorLayer(f"{write_points(tmp_path / 'b.gpkg', 3)}|layername=points", "My points")
    raster.setOpacity(0.25)
    points.renderer().symbol().setColor(QColor("#123456"))
    points.setSubsetString("n != '0'")
    assert len(list(points.getFeatures())) == 2  # Reading opens a second, pooled connection.
    QgsProject.instance().addMapLayers([raster, points])
    yield raster, points
    QgsProject.instance().clear()


@pytest.fixture
def replace_both(module, make_photo, tmp_path):
    (new := tmp_path / "new").mkdir()
    sources = make_photo(new / "a.tif", 20, 20), write_points(new / "b.gpkg", 6)

    def step(feedback):
        if found := [tmp_path / path.name for path in sources if is_open(tmp_path / path.name)]:
            raise module("engine.files.replacement")._in_use(found)
        for path in sources:
            shutil.move(path, tmp_path / path.name)

    return step


def run_task(module, step):
    task, ended = module("ui.tasks").EngineTask("Job", [step]), []
    task.ended.connect(lambda: ended.append(task.error))
    QgsApplication.taskManager().addTask(task)
    while not ended:
        QTest.qWait(5)
    return ended[0]


def test_open_layers_are_released_and_then_show_the_new_files_in_their_style(shown, replace_both, module):
    (raster, points), sources = shown, [layer.source() for layer in shown]
    assert run_task(module, replace_both) is None
    assert [layer.source() for layer in shown] == sources
    assert (raster.width(), raster.opacity(), raster.name()) == (20, 0.25, "My raster")
    assert (len(list(points.getFeatures())), points.renderer().symbol().color().name()) == (5, "#123456")


def test_a_layer_in_editing_is_named_and_keeps_its_edits(shown, replace_both, module):
    raster, points = shown
    points.startEditing()
    points.deleteFeature(2)
    error = run_task(module, replace_both)
    assert (error.code, error.params["name"]) == ("layer_in_use", "My points")
    assert (raster.width(), points.isModified()) == (10, True)
    points.rollBack()


def test_a_file_that_another_program_holds_is_named_and_the_layers_come_back(shown, replace_both, module, tmp_path):
    with (tmp_path / "a.tif").open("rb"):
        error = run_task(module, replace_both)
    assert (error.code, error.params["path"]) == ("output_in_use", str(tmp_path / "a.tif"))
    assert (shown[0].width(), len(list(shown[1].getFeatures()))) == (10, 2)


def test_a_project_that_is_saved_during_the_job_keeps_the_layers(shown, replace_both, module, tmp_path):
    project = QgsProject.instance()

    def step(feedback):
        replace_both(feedback)
        assert project.write(str(tmp_path / "saved.qgs"))

    module("ui.open_layers").run_releasing_layers(step, None)
    assert project.read(str(tmp_path / "saved.qgs"))
    (raster,), (points,) = map(project.mapLayersByName, ("My raster", "My points"))
    assert (raster.width(), raster.opacity(), len(list(points.getFeatures()))) == (20, 0.25, 5)


def test_an_algorithm_releases_the_layers_too(shown, replace_both, module, monkeypatch, tmp_path):
    algorithm = type(QgsApplication.processingRegistry().algorithmById("maptriage:queue"))
    monkeypatch.setattr(algorithm, "launch", lambda self, arguments, feedback: replace_both(feedback))
    monkeypatch.setattr(algorithm, "arguments", lambda *_: {})
    monkeypatch.setattr(algorithm, "outputs", lambda *_: {})
    processing.run("maptriage:queue", {"OUTPUT": str(tmp_path / "b.gpkg")})
    assert (shown[0].width(), len(list(shown[1].getFeatures()))) == (20, 5)
