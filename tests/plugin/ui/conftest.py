"""The dock in a shown window with a real canvas, on queues that the engine builds from generated maps."""

import shutil
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pytest
from osgeo import gdal, osr
from qgis.core import QgsCoordinateReferenceSystem, QgsPointXY, QgsProject, QgsSettings
from qgis.gui import QgsLayerTreeMapCanvasBridge, QgsMapCanvas
from qgis.PyQt import sip
from qgis.PyQt.QtCore import QPoint, Qt
from qgis.PyQt.QtGui import QKeySequence
from qgis.PyQt.QtTest import QTest
from qgis.PyQt.QtWidgets import QApplication, QMainWindow, QPushButton

NAMES = ["Land", "<b>R&D", "Forest", *(f"A class with a long name: number {n}" for n in range(4, 41))]
PLACE = (650000, 0.5, 0, 6860000, 0, -0.5)


def write(path, values, place, epsg):
    values = values.reshape(-1, *values.shape[-2:])
    kind = gdal.GDT_Byte if values.dtype == np.uint8 else gdal.GDT_Float32
    dataset = gdal.GetDriverByName("GTiff").Create(str(path), values.shape[2], values.shape[1], len(values), kind)
    if place:
        dataset.SetGeoTransform(place)
        crs = osr.SpatialReference()
        crs.ImportFromEPSG(epsg)
        dataset.SetSpatialRef(crs)
    dataset.GetRasterBand(1).SetDescription("" if values.dtype == np.uint8 else "risk")
    dataset.WriteRaster(0, 0, values.shape[2], values.shape[1], values.tobytes())
    dataset.FlushCache()
    return path


@pytest.fixture(scope="session")
def engine(module, engine_python):
    launch, feedback = module("engine.runtime.launcher").launch, module("engine.progress").Feedback()
    return lambda job, **arguments: launch(engine_python, job, arguments, feedback)


@pytest.fixture(scope="session")
def built(engine, tmp_path_factory):
    """Each kind of queue is built once. Its maps are Land, with a square of Forest in the middle of every 32 pixels."""
    folders = {}

    def build(places=((PLACE, 2154),), side=384, **options):
        key = repr((places, side, options))
        if key not in folders:
            folder = folders[key] = tmp_path_factory.mktemp("queue")
            rows = [f"{10 * n},{name},{'yes' if n == 1 else ''}" for n, name in enumerate(NAMES, 1)]
            (folder / "legend.csv").write_text("\n".join(["code,name,background", *rows]))
            inside = (np.arange(side) % 32 - 8) // 16 == 0
            codes, maps, photos = np.where(inside & inside[:, None], 30, 10).astype(np.uint8), [], []
            for index, place in enumerate(places):
                risk = np.random.default_rng(index).random(codes.shape, np.float32)
                write(folder / f"s{index}_uncertainty.tif", risk, *place)
                maps.append(write(folder / f"s{index}_classes.tif", codes, *place))
                photos.append(write(folder / f"s{index}.tif", np.full((3, side, side), 128, np.uint8), *place))
            arguments = {"tile_size": 32, "audit": 0, "legend": folder / "legend.csv", **options}
            engine("queue", classes=maps, image=photos, out=folder / "queue.gpkg", **arguments)
        return folders[key]

    return build


@pytest.fixture
def queue_of(built):
    """Not under pytest's folder, which another user cannot enter."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)

        def copy(**options):
            job = shutil.copytree(built(**options), Path(folder, "job"))
            job.chmod(0o755)
            return job / "queue.gpkg"

        yield copy


class Desktop(QMainWindow):
    """The part of QGIS's interface that the dock uses, with helpers that press keys and click."""

    def __init__(self, module):
        super().__init__()
        self.canvas = QgsMapCanvas()
        self.setCentralWidget(self.canvas)
        self._bridge = QgsLayerTreeMapCanvasBridge(QgsProject.instance().layerTreeRoot(), self.canvas, self)
        QgsProject.instance().crsChanged.connect(self._follow_crs)
        self.dock = module("ui.dock.dock_widget").ReviewDock(self)
        self.addDockWidget(Qt.DockWidgetArea.RightDockWidgetArea, self.dock)
        self.resize(1100, 600)
        self.show()
        self.activateWindow()
        assert QTest.qWaitForWindowActive(self)

    def mainWindow(self):
        return self

    def mapCanvas(self):
        return self.canvas

    def layerTreeCanvasBridge(self):
        return self._bridge

    def _follow_crs(self):
        self.canvas.setDestinationCrs(QgsProject.instance().crs())

    def open(self, queue, reviewer="ana"):
        self.dock.start_page.reviewer.setText(reviewer)
        self.dock.open_queue(queue)
        self.settle()

    controller = property(lambda self: self.dock.controller)
    session = property(lambda self: self.dock.controller.session)
    messages = property(lambda self: self.dock.message_bar.texts)

    def wait(self, condition):
        deadline = time.monotonic() + 120
        while not condition():
            assert time.monotonic() < deadline
            QTest.qWait(10)

    def settle(self):
        QTest.qWait(1)
        self.wait(lambda: self.controller is None or self.controller.review_canvas.settled)
        self.wait(lambda: self.dock.overview is None or self.dock.overview.canvas.settled)

    def press(self, *keys):
        for key in keys:
            QTest.keySequence(QApplication.focusWidget(), QKeySequence(key))

    def position(self, col, row):
        """Of a pixel of the item's sheet, on the canvas."""
        review_canvas = self.controller.review_canvas
        (point,) = review_canvas.crs_transform.canvas_points(
            zip(*review_canvas.sheets[review_canvas.sheet].to_map(np.array([col]), np.array([row])))
        )
        return self.canvas.getCoordinateTransform().transform(QgsPointXY(point)).toQPointF().toPoint()

    def origin(self):
        """The column and row where the item's tile starts."""
        review_canvas = self.controller.review_canvas
        middle = review_canvas.crs_transform.to_queue(review_canvas.overlay.item).centroid().asPoint()
        return [
            int(x[0]) // 32 * 32
            for x in review_canvas.sheets[review_canvas.sheet].to_pixels(*np.array([[middle.x()], [middle.y()]]))
        ]

    def click(self, col, row, modifier=Qt.KeyboardModifier.NoModifier):
        """At a pixel counted from the corner of the item's tile."""
        left, top = self.origin()
        QTest.mouseClick(
            self.canvas.viewport(), Qt.MouseButton.LeftButton, modifier, self.position(left + col, top + row)
        )

    def colour(self, col, row):
        """What the screen shows there."""
        self.settle()
        self.canvas.waitWhileRendering()
        left, top = self.origin()
        return self.canvas.grab().toImage().pixelColor(self.position(left + col, top + row) + QPoint(1, 1)).name()

    def remedy(self):
        (button,) = (x for x in self.dock.message_bar.findChildren(QPushButton) if x.isVisibleTo(self.dock))
        button.click()
        self.settle()


@pytest.fixture(scope="session")
def shared_server(module):
    """One engine server for all docks, since loading its libraries takes seconds."""
    server = module("ui.setup.server").EngineServer()
    yield server
    server.close()


@pytest.fixture
def photo_outlines():
    """With this fixture, the dock's clicks ask the engine server for outlines."""


@pytest.fixture
def desktop(request, module, monkeypatch, tmp_path, queue_of, shared_server):
    monkeypatch.setattr(module("ui.dock.dock_widget"), "EngineServer", lambda _: shared_server)
    monkeypatch.setattr(shared_server, "close", shared_server.release)
    if "photo_outlines" not in request.fixturenames:
        # The generated photos are plain grey, so clicks select the map's objects, as they do without a photo.
        monkeypatch.setattr(module("ui.dock.outline_requests").OutlineRequests, "has_photo", lambda *_: False)
    errors = []
    monkeypatch.setattr(sys, "excepthook", lambda *error: errors.append(error[1]))
    monkeypatch.setattr(module("ui.dock.dock_widget").QgsApplication, "qgisSettingsDirPath", lambda: str(tmp_path))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "temporary"))
    (tmp_path / "temporary").mkdir()
    QgsSettings().remove("maptriage")
    QgsProject.instance().clear()
    QgsProject.instance().setCrs(QgsCoordinateReferenceSystem())
    font = QApplication.font()
    font.setPixelSize(13)  # As on a desktop. Off screen, Qt's is a third larger.
    QApplication.setFont(font)
    window = Desktop(module)
    yield window
    window.dock.remove()
    window.canvas.waitWhileRendering()
    QgsProject.instance().clear()
    sip.delete(window)
    for error in errors:
        raise error
