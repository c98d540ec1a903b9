"""The Processing models, scripts, shortcuts, settings and projects that were made with a release still work."""

import shutil
import time

import pytest
from qgis.core import QgsApplication, QgsProject, QgsSettings
from qgis.gui import QgsLayerTreeMapCanvasBridge, QgsMapCanvas
from qgis.PyQt import sip
from qgis.PyQt.QtTest import QTest
from qgis.PyQt.QtWidgets import QLineEdit, QMainWindow, QPushButton

from tests.compatibility import qgis_interface
from tests.compatibility.comparing import RELEASE, RELEASES, breaking_changes, released

SNAPSHOT = released("qgis_interface")
SETTINGS = SNAPSHOT["settings"]


class Window(QMainWindow):
    """As much of QGIS's interface as the dock uses."""

    def __init__(self):
        super().__init__()
        self.canvas = QgsMapCanvas(self)
        self.bridge = QgsLayerTreeMapCanvasBridge(QgsProject.instance().layerTreeRoot(), self.canvas, self)

    def mainWindow(self):
        return self

    def mapCanvas(self):
        return self.canvas

    def layerTreeCanvasBridge(self):
        return self.bridge


@pytest.fixture
def dock(module, monkeypatch, tmp_path):
    """A dock that starts in a profile with the settings of the release."""
    monkeypatch.setattr(QgsApplication, "qgisSettingsDirPath", lambda: str(tmp_path))
    values = {"reviewer": "ana", "last_queue": "/data/earlier/queue.gpkg", "model": "/data/model"}
    for name, key in SETTINGS.items():
        QgsSettings().setValue(key, values[name])
    QgsProject.instance().clear()
    window = Window()
    dock = module("ui.dock.dock_widget").ReviewDock(window)
    yield dock
    dock.remove()
    window.canvas.waitWhileRendering()
    QgsProject.instance().clear()
    QgsSettings().remove("maptriage")
    sip.delete(window)


@pytest.mark.parametrize("release", RELEASES.values(), ids=RELEASES)
def test_the_algorithms_include_the_released_ones(plugin, release):
    assert breaking_changes(released("qgis_interface", release)["algorithms"], qgis_interface.algorithms()) == []


def test_the_processing_setting_keeps_its_name(plugin):
    from processing.core.ProcessingConfig import ProcessingConfig

    assert SNAPSHOT["processing_setting"] in ProcessingConfig.settings


def test_the_shortcuts_keep_their_names_and_default_keys(dock):
    for version, release in RELEASES.items():
        assert breaking_changes(released("qgis_interface", release)["shortcuts"], qgis_interface.shortcuts()) == [], (
            version
        )


def test_the_dock_reads_the_released_settings(dock):
    assert {"ana", "/data/model"} <= {field.text() for field in dock.findChildren(QLineEdit)}
    assert any("earlier/queue.gpkg" in button.toolTip() for button in dock.findChildren(QPushButton))


def test_a_released_project_opens_its_released_queue(dock, tmp_path):
    queue, project = shutil.copytree(RELEASE / "tiles", tmp_path / "tiles") / "queue.gpkg", tmp_path / "project.qgs"
    assert QgsProject.instance().write(str(project))
    text = project.read_text(encoding="utf-8")
    project.write_text(text.replace("</qgis>", '<maptriage queue="./tiles/queue.gpkg"/></qgis>'), encoding="utf-8")
    assert QgsProject.instance().read(str(project))
    # The dock records a queue in this setting once it has opened it.
    deadline = time.monotonic() + 30
    while QgsSettings().value(SETTINGS["last_queue"]) != str(queue):
        assert time.monotonic() < deadline
        QTest.qWait(10)
