"""Runs inside the QGIS desktop: a review by key and mouse, until QGIS is killed, and its export in the next QGIS."""

import os
from pathlib import Path

from qgis.core import (
    QgsFeature,
    QgsGeometry,
    QgsPointXY,
    QgsProject,
    QgsRasterLayer,
    QgsRectangle,
    QgsSnappingConfig,
    QgsTolerance,
    QgsVectorLayer,
)
from qgis.gui import QgsGui
from qgis.PyQt.QtCore import QObject, QPoint, QUrl, pyqtSlot
from qgis.PyQt.QtGui import QDesktopServices
from qgis.PyQt.QtWidgets import QAction, QDockWidget, QPushButton
from qgis.utils import iface, plugins, unloadPlugin

from maptriage.engine.geometry.polygons import Shape
from scripts.desktop_driver import OUT, action, arrange, canvas, click, drawn, pause, run, shot, until, window, xdotool

project = QgsProject.instance()
dock = plugins["maptriage"].dock


def press(key):
    """A key that writes a row of the journal."""
    rows = dock.controller.session.review.own_rows
    count = len(rows)
    xdotool("key", key)
    yield from until(lambda: len(rows) > count, 20)


def reject_suggestions_of(code):
    """The key of a suggested class would accept the suggestion, and not relabel the item."""
    suggestions = dock.controller.previews.suggestions
    while True:
        yield from until(lambda: dock.controller.review_canvas.settled and not suggestions.waiting)
        if not suggestions.shown or suggestions.shown.new_class != code:
            return
        yield from until(lambda: suggestions.seen)
        yield from press("Escape")


def settled(name=None):
    yield from until(lambda: dock.controller.review_canvas.settled)
    yield from drawn()
    if name:
        shot(name)


def illustrate(name, widget=window):
    """Save a picture for the tutorial, if MAPTRIAGE_SCREENSHOTS names a folder."""
    if folder := os.environ.get("MAPTRIAGE_SCREENSHOTS"):
        Path(folder).mkdir(exist_ok=True)
        assert widget.grab().save(str(Path(folder, f"{name}.jpg")), quality=70)


def illustrate_outline():
    """Click a roof of the real photo that the map has missed, and return to the item."""
    controller, roof = dock.controller, QgsPointXY(320868, 2777324)
    session, builder, key = controller.session, controller.previews.selection.builder, controller.session.bookmark.key
    outlines = (
        (unit.unit_id, Shape.from_wkb(session.review.geometry(unit.unit_id))) for unit in session.review.units()
    )
    visit = controller.history.visit.emit
    visit(next(unit_id for unit_id, shape in outlines if QgsRectangle(*shape.bounds()).contains(roof)))
    yield from settled()
    yield from click(canvas.viewport(), canvas.getCoordinateTransform().transform(roof).toQPointF().toPoint())
    yield from until(lambda: builder.last.choice.current and builder.last.choice.current.source == "sam", 600)
    yield from settled("outline")
    illustrate("outline")
    visit(key)
    yield from settled()


def snapping_guide(corners):
    layer = QgsVectorLayer(f"Polygon?crs={canvas.mapSettings().destinationCrs().authid()}", "Parcels", "memory")
    feature = QgsFeature()
    feature.setGeometry(QgsGeometry.fromPolygonXY([corners]))
    layer.dataProvider().addFeatures([feature])
    layer.setOpacity(0.1)
    project.addMapLayer(layer)
    config = project.snappingConfig()
    config.setEnabled(True)
    config.setMode(getattr(QgsSnappingConfig, "AllLayers"))  # noqa: B009
    config.setTolerance(12)
    config.setUnits(QgsTolerance.UnitType.Pixels)
    project.setSnappingConfig(config)
    return layer


def draw_a_fix():
    """Each click is a little off a parcel's corner, and must snap to it."""
    box = QgsGeometry(dock.controller.review_canvas.overlay.item).boundingBox()
    side = min(box.width(), box.height()) / 8
    left, bottom = box.xMinimum() + 2 * side, box.yMinimum() + 3 * side
    corners = [QgsPointXY(left + x * side, bottom + y * side) for x, y in ((0, 0), (4, 0), (4, 2), (0, 2))]
    guide = snapping_guide(corners)
    yield from settled()
    xdotool("key", "d")
    yield from pause()
    yield from click(canvas.viewport(), QPoint(40, 40))
    xdotool("key", "BackSpace")
    for corner in corners:
        position = canvas.getCoordinateTransform().transform(corner).toQPointF().toPoint()
        yield from click(canvas.viewport(), position + QPoint(4, -3))
    shot("drawing")
    yield from press("3")
    project.removeMapLayer(guide)
    yield from settled("drawn")
    return [left, bottom, left + 4 * side, bottom + 2 * side]


def review():
    yield from arrange()
    action("MapTriage Review").trigger()
    yield from pause()
    shot("empty")
    project.addMapLayer(QgsRasterLayer(str(OUT / "orthophoto.tif"), "Orthophoto"))
    yield from drawn()
    illustrate("start")
    yield from click(dock.start_page.map_photo.start)
    shot("mapping")
    yield from until(lambda: dock.overview or dock.message_bar.texts)
    assert dock.overview, dock.message_bar.texts
    yield from until(lambda: dock.overview.canvas.settled)
    iface.messageBar().clearWidgets()
    yield from drawn()
    shot("overview")
    illustrate("overview")
    assert dock.overview.page.note.isVisible()
    assert canvas.extent().contains(project.mapLayersByName("Orthophoto")[0].extent())
    yield from click(dock.overview.page.review)
    yield from until(lambda: dock.controller, 20)
    project.write(str(OUT / "project.qgz"))
    session, page, done = dock.controller.session, dock.controller.page, {}
    assert session.unit.rank == 1
    yield from settled("unit")
    if "MAPTRIAGE_SCREENSHOTS" in os.environ:
        yield from illustrate_outline()
    xdotool("key", "v")
    yield from settled("uncertainty")
    illustrate("uncertainty")
    xdotool("key", "v", "keydown", "h")
    yield from until(lambda: not dock.controller.review_canvas.overlay.isVisible(), 20)
    xdotool("keyup", "h")
    yield from until(dock.controller.review_canvas.overlay.isVisible, 20)
    done["relabelled"] = session.unit.unit_id
    xdotool("type", "ecw2 n")
    xdotool("key", "Return")
    yield from pause()
    yield from reject_suggestions_of(session.info.legend.codes[4])
    yield from press("5")

    done["drawn"] = yield from draw_a_fix()
    yield from click(canvas.viewport())
    yield from until(lambda: dock.controller.review_canvas.selection, 20)
    yield from settled("object")
    xdotool("key", "Escape")
    yield from press("c")

    mistaken = session.unit.unit_id
    yield from press("4")
    yield from press("ctrl+z")
    assert session.unit.unit_id == mistaken
    yield from click(page.decide_tab.buttons["wrong"])
    yield from press("u")
    yield from settled("audit")
    assert (session.point.point_id, session.blind) == (1, True)
    illustrate("audit")
    while len(session.review.decisions()) < 30:
        yield from press("1" if session.point else "u")
    for tab, name in ((1, "list"), (2, "progress")):
        yield from click(page.tabs.tabBar(), page.tabs.tabBar().tabRect(tab).center())
        yield from settled(name)
    illustrate("progress", dock)
    xdotool("key", "n")
    yield from pause()
    fits = (window.width(), window.height()) == (1366, 700)
    return {**done, "queue": str(session.review.queue), "key": session.bookmark.key, "fits": fits, "clashes": clashes()}


def clashes():
    shortcuts = {}
    for item in QgsGui.shortcutsManager().listActions():
        shortcuts.setdefault(item.shortcut().toString(), []).append(item.objectName())
    for item in QgsGui.shortcutsManager().listShortcuts():
        shortcuts.setdefault(item.key().toString(), []).append(item.objectName())
    ours = [key for key, names in shortcuts.items() if any(name.startswith("maptriage") for name in names)]
    return sorted(key for key in ours if len(shortcuts[key]) > 1)


class Browser(QObject):
    url = None

    @pyqtSlot(QUrl)
    def show(self, url):
        self.url = url.toLocalFile()


def finish():
    yield from arrange()
    items = len(canvas.scene().items())
    iface.addProject(str(OUT / "project.qgz"))
    yield from until(lambda: dock.controller or dock.message_bar.texts)
    assert dock.controller, dock.message_bar.texts
    key = dock.controller.session.bookmark.key
    yield from settled("reopened")
    browser = Browser()
    QDesktopServices.setUrlHandler("file", browser, "show")
    yield from click(dock.findChild(QPushButton, "maptriage_button_finish"))
    dialog = yield from until(lambda: dock.export_flow.dialog, 20)
    yield from pause()
    yield from click(dialog.start)
    yield from until(lambda: browser.url or dock.message_bar.texts)
    yield from settled("finished")
    assert browser.url, dock.message_bar.texts
    unloadPlugin("maptriage")
    yield from pause()
    names = [
        x.objectName() + x.text() for x in [*window.findChildren(QAction), *QgsGui.shortcutsManager().listActions()]
    ]
    names += [x.objectName() for x in window.findChildren(QDockWidget)]
    left = [name for name in names if "maptriage" in name.lower()]
    left += [path.name for path in Path(browser.url).parents[1].glob("*.open")]
    return {"key": key, "page": browser.url, "left": left, "items": len(canvas.scene().items()) - items}


run(finish() if (OUT / "project.qgz").exists() else review())
