"""Runs inside the QGIS desktop: works the plugin's menu and dialogs as a user would, and records what shows."""

from qgis.core import QgsProject, QgsRasterLayer
from qgis.PyQt.QtCore import QTimer
from qgis.utils import iface

from scripts.desktop_driver import OUT, action, algorithm_dialogs, arrange, canvas, drawn, pause, run, shot, until

project = QgsProject.instance()


def run_dialog(text, name, parameters, new_layers):
    """The dialog's event loop nests, so the steps go on from the timer while it is open."""
    QTimer.singleShot(0, action(text).trigger)
    (dialog,) = yield from until(algorithm_dialogs)
    dialog.setParameters(parameters)
    dialog.resize(900, 640)
    yield from pause()
    dialog.grab().save(str(OUT / f"{name}.png"))
    wanted = project.count() + new_layers
    dialog.runButton().click()
    yield from until(lambda: project.count() >= wanted)
    dialog.close()


def steps():
    yield from arrange()
    photo = project.addMapLayer(QgsRasterLayer(str(OUT / "orthophoto.tif"), "Orthophoto"))
    yield from run_dialog("Segment Orthophoto…", "segment", {"INPUT": photo.id()}, 2)
    (classes,) = project.mapLayersByName("Classes")
    yield from run_dialog("Build Review Queue…", "queue", {"CLASSES": [classes.id()], "TILE_SIZE": 128}, 1)
    root = project.layerTreeRoot()
    for node in root.findLayers():
        node.setExpanded(node.layer() is not photo)
    iface.layerTreeView().setCurrentLayer(classes)
    classes.renderer().setOpacity(1)
    action("Style Selected Layers").trigger()
    canvas.zoomToFullExtent()
    iface.messageBar().clearWidgets()
    yield from drawn()
    shot("qgis")
    canvas.grab().save(str(OUT / "canvas.png"))
    layers = {node.name(): node.layer().renderer().type() for node in root.findLayers()}
    return {"layers": layers, "opacity": classes.renderer().opacity()}


run(steps())
