"""The Teach page on a real canvas, with a real engine server."""

import json
import os
import signal

import numpy as np
import pytest
from osgeo import gdal, osr
from qgis.core import (
    QgsCategorizedSymbolRenderer,
    QgsCoordinateReferenceSystem,
    QgsFillSymbol,
    QgsProject,
    QgsRendererCategory,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import QEvent, QPointF, Qt
from qgis.PyQt.QtGui import QColor, QMouseEvent
from qgis.PyQt.QtTest import QTest
from qgis.PyQt.QtWidgets import QApplication

LEFT, RIGHT, PLAIN = Qt.MouseButton.LeftButton, Qt.MouseButton.RightButton, Qt.KeyboardModifier.NoModifier


@pytest.fixture
def photo(tmp_path):
    """Blue on the left and green on the right, with no data in the top left corner."""
    pixels = np.random.default_rng(0).integers(20, 50, (3, 128, 160), np.uint8)
    pixels[2, :, :80] += 90
    pixels[1, :, 80:] += 90
    pixels[:, :24, :24] = 0
    dataset = gdal.GetDriverByName("GTiff").Create(str(tmp_path / "photo.tif"), 160, 128, 3)
    dataset.SetGeoTransform((650000, 1, 0, 6860000, 0, -1))
    crs = osr.SpatialReference()
    crs.ImportFromEPSG(2154)
    dataset.SetSpatialRef(crs)
    dataset.GetRasterBand(1).SetNoDataValue(0)
    dataset.WriteRaster(0, 0, 160, 128, pixels.tobytes())
    dataset.FlushCache()
    return tmp_path / "photo.tif"


class Teacher:
    """Operates the Teach page. Places are columns and rows of the photo."""

    def __init__(self, desktop, module, photo):
        self.desktop, self.file = desktop, photo.parent / "job" / "samples.geojson"
        module("engine.teaching.sample_document").SampleDocument(
            self.file, [photo], "urn:ogc:def:crs:EPSG::2154"
        ).save()
        self.open()

    teach = property(lambda self: self.desktop.dock.teach)
    current = property(lambda self: self.teach.editor.current)

    def open(self):
        self.desktop.dock.start_teaching(self.file)
        self.settle()

    def settle(self):
        QTest.qWait(1)
        self.desktop.wait(lambda: self.teach.settled)

    def add_classes(self, *names):
        for name in names:
            QTest.keyClicks(self.teach.page.new_class, name)
            QTest.keyClick(self.teach.page.new_class, Qt.Key.Key_Return)
        self.desktop.canvas.setFocus()

    def position(self, col, row):
        return self.teach.canvas.on_screen([(650000 + col, 6860000 - row)])[0].toPoint()

    def click(self, col, row, button=LEFT):
        QTest.mouseClick(self.desktop.canvas.viewport(), button, PLAIN, self.position(col, row))
        self.settle()

    def scribble(self, *places):
        viewport, points = self.desktop.canvas.viewport(), [self.position(*place) for place in places]
        QTest.mousePress(viewport, LEFT, PLAIN, points[0])
        for point in points[1:]:
            move = QMouseEvent(QEvent.Type.MouseMove, QPointF(point), Qt.MouseButton.NoButton, LEFT, PLAIN)
            QApplication.sendEvent(viewport, move)
        QTest.mouseRelease(viewport, LEFT, PLAIN, points[-1])
        self.settle()

    def two_classes(self):
        self.add_classes("Water", "Forest")
        self.click(40, 60)
        self.desktop.press("2")
        self.scribble((120, 30), (125, 50), (120, 70))

    def shown(self, col, row):
        """The name of the class whose colour the preview has there."""
        picture = self.teach.canvas.overlay.picture
        if picture is None or not (colour := picture.pixelColor(self.position(col, row))).alpha():
            return None
        return min(self.current.classes, key=lambda item: abs(QColor(item.color).hue() - colour.hue())).name

    def saved(self):
        return [
            (x["properties"]["class"], x["geometry"]["type"]) for x in json.loads(self.file.read_text())["features"]
        ]


@pytest.fixture
def teacher(desktop, module, photo, warm_engine):
    return Teacher(desktop, module, photo)


@pytest.fixture
def without_engine(desktop, module, photo, monkeypatch, tmp_path):
    monkeypatch.setenv("MAPTRIAGE_PYTHON", str(tmp_path / "no python"))
    return Teacher(desktop, module, photo)


def test_samples_make_a_map_in_any_crs_and_the_keys_work(teacher, desktop):
    QgsProject.instance().setCrs(QgsCoordinateReferenceSystem("EPSG:4326"))
    teacher.teach.canvas.zoom_to_photos()
    teacher.two_classes()
    assert teacher.saved() == [("Water", "Point"), ("Forest", "LineString")]
    assert [teacher.shown(*place) for place in ((50, 110), (140, 110), (10, 10))] == ["Water", "Forest", None]
    desktop.wait(lambda: None not in teacher.teach.client.needs_more())
    assert [row.count.text() for row in teacher.teach.page.classes.rows] == ["1, needs more"] * 2

    QTest.keyPress(desktop.canvas, Qt.Key.Key_H)
    assert teacher.shown(50, 110) is None
    QTest.keyRelease(desktop.canvas, Qt.Key.Key_H)
    assert teacher.shown(50, 110) == "Water"

    desktop.press("N")
    desktop.wait(lambda: teacher.teach.canvas.mark)
    place = teacher.teach.canvas.mark
    desktop.press("1")
    assert (teacher.current.samples[-1].points, teacher.teach.canvas.mark) == ((place,), None)
    desktop.press("Ctrl+Z", "Ctrl+Z")
    teacher.settle()
    assert (teacher.saved(), teacher.shown(50, 110)) == ([("Water", "Point")], None)
    desktop.press("Ctrl+Shift+Z")

    teacher.click(10, 10)
    assert "Water" in desktop.messages["teach_unused"]
    teacher.click(10, 10, RIGHT)
    teacher.scribble((100, 50), (140, 50))
    assert "Forest, Water" in desktop.messages["teach_contradictory"]
    teacher.click(105, 50, RIGHT)
    assert (len(teacher.saved()), [x for x in desktop.messages if x.startswith("teach")]) == (2, [])

    answers = []
    desktop.dock.server.request("status.report", {}, lambda result: answers.append("superseded"), key="report")
    desktop.dock.server.request("status.report", {}, answers.append, key="report")
    desktop.wait(lambda: answers)
    os.kill(answers[0]["pid"], signal.SIGKILL)
    teacher.click(30, 100)
    desktop.wait(lambda: teacher.teach.settled and desktop.dock.server.pid)
    assert (len(teacher.saved()), teacher.shown(140, 110)) == (3, "Forest")


def test_without_an_engine_every_tool_works_and_the_samples_reopen(without_engine, desktop):
    teacher = without_engine
    teacher.click(40, 60)
    assert "Add a class first" in desktop.messages["teach_edit"]
    teacher.two_classes()
    assert "could not be started" in desktop.messages["teach_engine"]
    assert [row.count.text() for row in teacher.teach.page.classes.rows] == ["1", "1"]
    desktop.canvas.zoomOut()
    teacher.click(-10, 60)
    assert "outside the photo" in desktop.messages["teach_edit"]
    teacher.click(40, 60)
    assert desktop.messages["teach_edit"] == "The sample there was Water, and is now Forest."
    teacher.teach.page.map_all.click()
    assert "at least two classes" in desktop.messages["teach_edit"]
    desktop.press("Ctrl+Z")
    before = teacher.current
    teacher.teach.page.closing.emit()
    assert (desktop.dock.teach, desktop.canvas.mapTool()) == (None, None)
    teacher.open()
    assert (teacher.current, before.counts()) == (before, [1, 1])


def test_changes_do_not_restart_the_reading_of_the_photo(without_engine, desktop, monkeypatch):
    keys = []
    monkeypatch.setattr(desktop.dock.server, "request", lambda *_, key, **options: keys.append(key))
    without_engine.add_classes("Water", "Forest", "Rock")
    assert keys == ["teach.open", *["teach.preview"] * 3]


def test_a_resolution_that_is_not_used_is_reported(desktop, module):
    report = module("ui.dock.teach.notices").report_resolution
    for asked, is_reported in ((2.0, True), (0.51, False), ("native", False), (None, False)):
        report(desktop.dock.message_bar, asked, 0.5)
        assert bool(desktop.messages) == is_reported


def test_classes_come_from_styles_files_and_models_and_can_be_edited(without_engine, desktop, tmp_path):
    teacher, layer = without_engine, QgsVectorLayer("Polygon?field=kind:integer", "R&D", "memory")
    teacher.two_classes()
    entries = (310, "#00aa00", "forest"), (311, "#00aa00", "forest"), (700, "#aaaaaa", "<b>Rock")
    categories = [QgsRendererCategory(x, QgsFillSymbol.createSimple({"color": y}), name) for x, y, name in entries]
    layer.setRenderer(QgsCategorizedSymbolRenderer("kind", categories))
    QgsProject.instance().addMapLayer(layer)
    menu = teacher.teach.page.sources
    menu.fill()
    actions = {action.text(): action for action in menu.actions()}
    actions["From the style of R&&D"].trigger()
    assert (teacher.current.legend.codes, teacher.current.counts()) == ([310, 700, 1], [1, 0, 1])

    dialog = teacher.teach.edit_class(0)
    dialog.name.setText("water")
    dialog.accept()
    assert dialog.messages.texts
    dialog.name.setText("Woods")
    dialog.accept()
    teacher.teach.page.classes.rows[2].menu.actions()[1].trigger()
    assert teacher.saved() == [("Woods", "LineString")]

    (tmp_path / "legend.csv").write_text("nothing of use")
    menu.take_file(tmp_path / "legend.csv")
    assert "legend.csv" in desktop.messages["teach_edit"]
    actions["Build on the starter model"].trigger()
    assert teacher.current.base
    assert teacher.current.legend.names[4:] == ["Water", "Woods", "<b>Rock"]


def test_samples_that_cannot_be_saved_are_kept_and_go_to_the_profile(without_engine, desktop, tmp_path):
    teacher = without_engine
    teacher.file.unlink()
    teacher.file.mkdir()
    teacher.two_classes()
    teacher.teach.page.closing.emit()
    assert "teach_saving" in desktop.messages
    desktop.dock.close_queue()
    (rescued,) = (tmp_path / "maptriage" / "samples").glob("*/samples.geojson")
    assert len(json.loads(rescued.read_text())["features"]) == 2
