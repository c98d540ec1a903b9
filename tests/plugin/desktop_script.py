"""Runs inside the QGIS desktop: works the plugin's menu and dialogs as a user would, and records what shows."""

import json
import os
import traceback
from pathlib import Path

from qgis.core import QgsProject, QgsRasterLayer
from qgis.gui import QgsProcessingAlgorithmDialogBase
from qgis.PyQt.QtCore import QTimer
from qgis.PyQt.QtWidgets import QAction, QApplication, QDockWidget
from qgis.utils import iface

OUT = Path(os.environ["DESKTOP_OUT"])
window = iface.mainWindow()
project = QgsProject.instance()


def choose(text):
    next(action for action in window.findChildren(QAction) if action.text() == text).trigger()


def run_dialog(text, name, parameters, new_layers):
    """The dialog's event loop nests, so the steps go on from the timer while it is open."""
    QTimer.singleShot(0, lambda: choose(text))
    dialogs = []
    while not dialogs:
        yield
        dialogs = [w for w in QApplication.allWidgets() if isinstance(w, QgsProcessingAlgorithmDialogBase)]
        dialogs = [dialog for dialog in dialogs if dialog.isVisible()]
    (dialog,) = dialogs
    dialog.setParameters(parameters)
    dialog.resize(900, 640)
    yield
    dialog.grab().save(str(OUT / f"{name}.png"))
    wanted = project.count() + new_layers
    dialog.runButton().click()
    while project.count() < wanted:
        yield
        if dialog.runButton().isEnabled() and project.count() < wanted:
            dialog.grab().save(str(OUT / "failed.png"))
            raise RuntimeError(f"{text} gave no layers")
    dialog.close()


def steps():
    window.resize(1400, 860)
    QApplication.instance().setStyleSheet("* { font-size: 10pt }")
    for dock in window.findChildren(QDockWidget):
        dock.setVisible(dock.objectName() == "Layers")
    photo = project.addMapLayer(QgsRasterLayer(os.environ["DESKTOP_PHOTO"], "Orthophoto"))
    yield from run_dialog("Segment Orthophoto…", "segment", {"INPUT": photo.id()}, 2)
    (classes,) = project.mapLayersByName("Classes")
    yield from run_dialog("Build Review Queue…", "queue", {"CLASSES": [classes.id()], "TILE_SIZE": 128}, 1)
    root = project.layerTreeRoot()
    for node in root.findLayers():
        node.setExpanded(node.layer() is not photo)
    iface.layerTreeView().setCurrentLayer(classes)
    classes.renderer().setOpacity(1)
    choose("Style Selected Layers")
    canvas = iface.mapCanvas()
    canvas.zoomToFullExtent()
    yield
    canvas.waitWhileRendering()
    iface.messageBar().clearWidgets()
    yield
    window.grab().save(str(OUT / "qgis.png"))
    canvas.grab().save(str(OUT / "canvas.png"))
    layers = {node.name(): node.layer().renderer().type() for node in root.findLayers()}
    finish({"layers": layers, "opacity": classes.renderer().opacity()})


def finish(report):
    (OUT / "report.json").write_text(json.dumps(report))
    os._exit(0)


def advance(script=steps()):  # noqa: B008
    try:
        next(script)
    except Exception:
        finish({"error": traceback.format_exc()})
    QTimer.singleShot(700, advance)


QTimer.singleShot(0, advance)
