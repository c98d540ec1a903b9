"""Runs inside a QGIS desktop that has no MapTriage: installs the zip, and goes as far as one can without the engine."""

import os
import sys

import processing
import pyplugin_installer
from qgis.core import QgsApplication, QgsProject, QgsRasterLayer
from qgis.PyQt.QtCore import QTimer
from qgis.utils import iface, plugins

from scripts.desktop_driver import OUT, action, algorithm_dialogs, arrange, click, drawn, pause, run, shot, until


def picture(dialog, name):
    yield from pause()
    dialog.grab().save(str(OUT / f"{name}.png"))
    dialog.close()


def steps():
    yield from arrange()
    pyplugin_installer.instance().installFromZipFile(os.environ["DESKTOP_ZIP"])
    iface.messageBar().clearWidgets()
    plugin, tr = plugins["maptriage"], sys.modules["maptriage.ui.i18n"].tr
    dock = plugin.dock
    QgsProject.instance().addMapLayer(QgsRasterLayer(str(OUT / "orthophoto.tif"), "Orthophoto"))
    yield from drawn()
    yield from click(dock.start_page.map_photo.start)
    yield from until(lambda: plugin.setup and plugin.setup.isVisible(), 20)
    report = {"state": plugin.setup.state.text(), "title": dock.windowTitle()}
    yield from picture(plugin.setup, "setup")
    shot("start")
    for name in ("segment", "setup"):
        dialog = processing.createAlgorithmDialog(f"maptriage:{name}")
        dialog.resize(950, 660)
        dialog.show()
        yield from picture(dialog, f"algorithm_{name}")
    QTimer.singleShot(0, action(tr("Open Sample Processing Model…")).trigger)
    (dialog,) = yield from until(algorithm_dialogs, 60)
    report["steps"] = sorted(
        QgsApplication.processingRegistry().algorithmById(dialog.algorithm().id()).childAlgorithms()
    )
    yield from picture(dialog, "sample_model")
    iface.messageBar().clearWidgets()
    dock.open_queue(OUT / "job" / "queue.gpkg")
    for command in ("class_0", "class_1", "correct", "correct", "class_0", "correct"):
        dock.keys.pressed.emit(command)
    for tab in range(3):
        dock.controller.page.tabs.setCurrentIndex(tab)
        yield from until(lambda: dock.controller.review_canvas.settled)
        yield from drawn()
        shot(f"tab{tab}")
    return {**report, "decisions": len(dock.controller.session.review.decisions()), "notices": dock.message_bar.texts}


run(steps())
