"""The plugin's pages and dialogs, built, painted and operated under PyQt6. ``test_pyqt6.py`` runs this file."""

import importlib
import pkgutil
import shutil
import sys
import time

import numpy as np
import pytest
import rasterio
import roofs
import shapely
from inert import Inert
from PyQt6 import sip
from PyQt6.QtCore import QPoint, QPointF, Qt
from PyQt6.QtGui import QInputMethodEvent, QKeySequence, QWheelEvent
from PyQt6.QtTest import QTest
from PyQt6.QtWidgets import QApplication, QDialog, QMainWindow, QPushButton, QTableView
from PyQt6.QtXml import QDomDocument
from qgis.core import QgsPointXY, QgsProject
from qgis.gui import QgsMapCanvas

import maptriage
from maptriage import engine
from maptriage.engine.store.queue_info import read_info
from maptriage.engine.teaching.sample_document import SampleDocument
from maptriage.ui.canvas.sheet_reader import SheetReader
from maptriage.ui.dock.class_pairing_dialog import ClassPairingDialog
from maptriage.ui.dock.remap_dialog import RemapDialog
from maptriage.ui.dock.teach import picture, preview
from maptriage.ui.setup.server import EngineServer

APPLICATION = QApplication([])
LEFT, PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
PLACE = rasterio.Affine(0.5, 0, 650000, 0, -0.5, 6860000)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder, (photo, codes, _) = tmp_path_factory.mktemp("job"), roofs.scene()
    risk = np.random.default_rng(0).random(codes.shape, np.float32)
    for name, bands in (("map", photo), ("map_classes", codes[None]), ("map_uncertainty", risk[None])):
        layout = {"width": roofs.SIDE, "height": roofs.SIDE, "count": len(bands), "dtype": bands.dtype}
        with rasterio.open(folder / f"{name}.tif", "w", **layout, crs="EPSG:2154", transform=PLACE) as raster:
            raster.write(bands)
            raster.set_band_description(1, "risk" if bands.dtype == np.float32 else "")
    (folder / "legend.csv").write_text(roofs.LEGEND)
    options = {"image": folder / "map.tif", "legend": folder / "legend.csv", "tile_size": roofs.TILE, "audit": 20}
    engine.queue(folder / "map_classes.tif", folder / "queue.gpkg", **options)
    return folder


@pytest.fixture
def queue(built, tmp_path):
    return shutil.copytree(built, tmp_path / "job") / "queue.gpkg"


class Desktop(QMainWindow):
    """QGIS's interface with the plugin loaded, and helpers that operate it."""

    addToolBarIcon = removeToolBarIcon = layerTreeCanvasBridge = Inert()

    def __init__(self):
        super().__init__()
        self.canvas, self._raster_menu = QgsMapCanvas(), self.menuBar().addMenu("Raster")
        self.setCentralWidget(self.canvas)
        self.plugin = maptriage.classFactory(self)
        self.plugin.initGui()
        self.dock = self.plugin.dock
        self.resize(1100, 700)
        self.show()
        self.activateWindow()
        assert QTest.qWaitForWindowActive(self)

    def mainWindow(self):
        return self

    def mapCanvas(self):
        return self.canvas

    def rasterMenu(self):
        return self._raster_menu

    def wait(self, condition):
        deadline = time.monotonic() + 240
        while not condition():
            assert time.monotonic() < deadline, self.dock.message_bar.texts
            QTest.qWait(10)

    def review(self, queue):
        self.dock.open_queue(queue)
        assert self.dock.controller, self.dock.message_bar.texts
        self.settle()
        return self.dock.controller

    def settle(self):
        """Wait for the canvas, and paint everything."""
        QTest.qWait(1)
        self.wait(lambda: self.dock.controller.review_canvas.settled)
        self.grab()

    def press(self, *keys):
        for key in keys:
            QTest.keySequence(QApplication.focusWidget(), QKeySequence(key))

    def position(self, col, row):
        return self.canvas.transform(QgsPointXY(*(PLACE * (col, row)))).toQPointF().toPoint()

    def click(self, *places, modifier=PLAIN):
        for place in places:
            QTest.mouseClick(self.canvas.viewport(), LEFT, modifier, self.position(*place))

    def drag(self, *places):
        QTest.mousePress(self.canvas.viewport(), LEFT, PLAIN, self.position(*places[0]))
        for place in places[1:]:
            QTest.mouseMove(self.canvas.viewport(), self.position(*place))
        QTest.mouseRelease(self.canvas.viewport(), LEFT, PLAIN, self.position(*places[-1]))

    def colour(self, col, row):
        return self.canvas.viewport().grab().toImage().pixelColor(self.position(col, row))


def push(button):
    assert button.isVisible() and button.isEnabled()
    QTest.mouseClick(button, LEFT)


def painted(dialog):
    assert isinstance(dialog, QDialog)
    dialog.show()
    assert not dialog.grab().isNull()
    return dialog


@pytest.fixture(scope="module")
def server():
    server = EngineServer()
    yield server
    server.close()


@pytest.fixture
def desktop(monkeypatch, tmp_path, server):
    """PyQt hands an error in a slot or an event handler to ``sys.excepthook``, so those fail the test too."""
    errors = []
    monkeypatch.setattr(sys, "excepthook", lambda *error: errors.append(error[1]))
    monkeypatch.setenv("QGIS_CUSTOM_CONFIG_PATH", str(tmp_path))
    monkeypatch.setenv("MAPTRIAGE_PYTHON", sys.executable)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "temporary"))
    (tmp_path / "temporary").mkdir()
    monkeypatch.setattr("maptriage.ui.dock.dock_widget.EngineServer", lambda _: server)
    monkeypatch.setattr(server, "close", server.release)
    monkeypatch.setattr(SheetReader, "_require_original", Inert())
    window = Desktop()
    yield window
    window.plugin.unload()
    sip.delete(window)
    for error in errors:
        raise error


def test_every_module_imports():
    for package in ("ui", "processing_provider"):
        path = importlib.import_module(f"maptriage.{package}").__path__
        for found in pkgutil.walk_packages(path, f"maptriage.{package}."):
            importlib.import_module(found.name)
    assert "PyQt5" not in sys.modules


def test_the_start_page_and_the_set_up_dialog(desktop):
    form = desktop.dock.start_page.map_photo
    push(form.more)
    desktop.grab()
    assert (form.resolution.isVisible(), form.start.isEnabled()) == (True, False)
    desktop.rasterMenu().actions()[0].menu().actions()[-1].trigger()
    dialog = painted(desktop.plugin.setup)
    dialog.source.setCurrentIndex(dialog.source.findData("existing"))
    assert "python" in dialog.state.text()
    assert not dialog.build.isVisible()


def test_the_overview_leads_to_a_review_by_keys_and_buttons(desktop, queue):
    desktop.dock.show_overview(queue)
    desktop.wait(lambda: desktop.dock.overview.canvas.settled)
    assert desktop.colour(70, 70).green() > desktop.colour(70, 70).red() + 30
    push(desktop.dock.overview.page.review)
    desktop.settle()
    controller = desktop.dock.controller
    desktop.press("c", "v", "w", "2", "Ctrl+Z", "e")
    QTest.keyClicks(QApplication.focusWidget(), "c2")
    desktop.press("Return")
    desktop.settle()
    push(controller.page.decide_tab.buttons["unsure"])
    QApplication.sendEvent(QApplication.focusWidget(), QInputMethodEvent("ㅊ", []))
    desktop.settle()
    assert controller.session.blind
    desktop.press("3")
    found = [(row.verdict, row.note) for row in controller.session.review.decisions()]
    assert found[:4] == [("correct", None), ("wrong", None), ("unsure", "c2"), ("correct", None)]
    assert list(controller.session.review.answers().values()) == [roofs.FOREST]
    assert not desktop.dock.message_bar.texts

    project = QDomDocument()
    project.appendChild(project.createElement("qgis"))
    QgsProject.instance().writeProject.emit(project)
    QgsProject.instance().cleared.emit()
    QgsProject.instance().readProject.emit(project)
    desktop.wait(lambda: desktop.dock.controller)


def test_each_tool_selects_by_the_mouse(desktop, queue):
    controller = desktop.review(queue)
    controller.session.go_to(1)
    controller.review_canvas.show_item()
    desktop.settle()
    selection, plain = controller.previews.selection, desktop.colour(28, 28)
    desktop.wait(lambda: selection.requests.answers_soon)
    selection.builder._patience.setInterval(240_000)  # Tracing the map's object would need the real GDAL.

    def commit():
        desktop.wait(lambda: not selection.builder.unseen)
        desktop.settle()
        desktop.press("2")
        desktop.settle()
        return shapely.from_wkb(controller.session.last_decision.geometry).area / PLACE.a**2

    desktop.click((28, 28))
    desktop.wait(lambda: controller.review_canvas.selection)
    assert desktop.colour(28, 28) != plain
    assert "Forest" in controller.page.selection_bar.text.text()
    assert commit() == pytest.approx(32**2, rel=0.1)
    desktop.press("q")
    desktop.click((52, 4), (90, 4), (70, 24))
    assert commit() == pytest.approx(38 * 20, rel=0.1)
    desktop.press("l")
    desktop.drag((4, 52), (34, 52), (34, 72), (4, 72), (5, 54))
    assert commit() == pytest.approx(30 * 20, rel=0.1)
    desktop.press("i")
    desktop.click((4, 86), (44, 86))
    centre, no_button = QPointF(desktop.position(20, 86)), Qt.MouseButton.NoButton
    wheel = QWheelEvent(
        centre, centre, QPoint(), QPoint(0, -120), no_button, PLAIN, Qt.ScrollPhase.NoScrollPhase, False
    )
    QApplication.sendEvent(desktop.canvas.viewport(), wheel)
    assert commit() == pytest.approx(40 * 8, rel=0.1)
    desktop.press("Esc", "d")
    desktop.click((20, 20), (48, 20), (48, 48))
    desktop.settle()
    assert "earlier fixes" in controller.page.selection_bar.warning.text()


def test_each_tab_and_the_teams_dialogs(desktop, queue):
    colleague = engine.Review(queue, "bo")
    colleague.decide(16, "wrong", note="<b>Look")
    controller = desktop.review(queue)
    desktop.press("2", "c")
    page, review = controller.page, controller.session.review
    for index in range(page.tabs.count()):
        QTest.mouseClick(page.tabs.tabBar(), LEFT, PLAIN, page.tabs.tabBar().tabRect(index).center())
        page.progress_tab.refresh()
        desktop.settle()
        for table in filter(QTableView.isVisible, page.tabs.currentWidget().findChildren(QTableView)):
            model = table.model()
            assert model.index(0, 0).data()
            for role in Qt.ItemDataRole:
                model.index(0, model.columnCount() - 1).data(role)

    page.tabs.setCurrentWidget(history := controller.history.tab)
    desktop.settle()
    QTest.mouseClick(
        history.table.viewport(), LEFT, PLAIN, history.table.visualRect(history.model.index(1, 1)).center()
    )
    push(history.revoke)
    desktop.settle()
    assert [row.verdict for row in review.decisions()] == ["wrong", "correct"]

    page.tabs.setCurrentWidget(team := controller.team.tab)
    for button in team.view_buttons.values():
        push(button)
        desktop.settle()
    for name in ("reassign", "reopen", "audit"):
        team.buttons[name].click()
        painted(controller.team.dialog).update_preview()
        assert controller.team.dialog.preview.text()
        controller.team.dialog.reject()


def test_the_delivery_form_starts_a_job_whose_error_is_shown(desktop, queue, monkeypatch):
    asked = {}

    def fail(feedback):
        feedback.progress(0.5, "Writing")
        raise engine.MapTriageError("missing_file", path="<b>gone.tif")

    monkeypatch.setattr("maptriage.ui.dock.export.job", lambda name, given: asked.update({name: given}) or fail)
    desktop.review(queue)
    push(desktop.dock.findChild(QPushButton, "maptriage_button_finish"))
    dialog = painted(desktop.dock.export_flow.dialog)
    push(dialog.more)
    dialog.inputs["min_area"].setValue(12.5)
    assert dialog.inputs["min_area"].text() == "12.5 m²"
    push(dialog.start)
    desktop.wait(lambda: "job" in desktop.dock.message_bar.texts)
    desktop.settle()
    assert (asked["apply"]["min_area"], "<b>gone.tif" in desktop.dock.message_bar.texts["job"]) == (12.5, True)


def test_the_pairing_and_remap_dialogs(desktop, queue):
    pairing = painted(ClassPairingDialog(desktop, {"B": "Building", "W": "Wood"}, ["Building", "Forest"]))
    push(pairing.start)
    assert (pairing.result(), pairing.pairs()["B"]) == (QDialog.DialogCode.Accepted.value, ["Building"])
    maps = {"before": np.zeros((40, 40), int), "after": np.ones((40, 40), int)}
    sample = {"photo": np.zeros((40, 40, 3), np.uint8), "row": 20, "col": 20, **maps}
    remap = {"samples": [sample] * 7, "changes": [(roofs.LAND, roofs.BUILDING, 50.0)], "mapped_area": 1000.0}
    dialog = painted(RemapDialog(desktop, read_info(queue), remap, 0))
    push(dialog.others)
    assert [caption.text() for caption in dialog.captions[:2]] == ["Land to Building", ""]


def test_the_teach_page_takes_classes_and_samples(desktop, queue, monkeypatch):
    """The engine's preview would load torch, so its painting is checked with a made-up one."""
    monkeypatch.setattr(preview.PreviewClient, "refresh", Inert())
    samples = queue.with_name("samples.geojson")
    SampleDocument(samples, [queue.with_name("map.tif")], "urn:ogc:def:crs:EPSG::2154").save()
    desktop.dock.start_teaching(samples)
    teach = desktop.dock.teach
    for name in ("Roof", "Wood", ""):
        QTest.keyClicks(teach.page.new_class, name)
        QTest.keyClick(teach.page.new_class, Qt.Key.Key_Return)
    desktop.wait(lambda: teach.canvas.settled)
    desktop.press("1")
    desktop.click((28, 28))
    desktop.press("2")
    desktop.drag((58, 58), (70, 70), (82, 60))
    teach.page.sources.fill()
    desktop.grab()
    assert [(x.name, len(x.points)) for x in teach.editor.current.samples] == [("Roof", 1), ("Wood", 3)]
    assert desktop.colour(28, 28).name() == teach.editor.current.classes[0].color
    dialog = painted(teach.edit_class(0))
    QTest.keyClicks(dialog.name, "House")
    QTest.keyClick(dialog.name, Qt.Key.Key_Return)
    assert teach.editor.current.classes[0].name == "House"
    corners = [QPointF(*corner) for corner in ((0, 0), (40, 0), (40, 40), (0, 40))]
    image = picture.class_picture(desktop.size(), [(np.ones((4, 4), np.uint8), corners)], ["#ff0000", "#0000ff"], 1)
    assert image.pixelColor(20, 20).name() == "#0000ff"
