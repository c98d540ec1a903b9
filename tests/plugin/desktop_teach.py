"""Runs inside the QGIS desktop: from a photo to a reviewed map in a new legend, while the server is killed."""

import os
import signal

from qgis.core import QgsPointXY, QgsProject, QgsRasterLayer
from qgis.utils import plugins

from scripts.desktop_driver import OUT, arrange, canvas, click, drawn, pause, run, shot, until, xdotool

dock = plugins["maptriage"].dock
LAYER = QgsRasterLayer(str(OUT / "orthophoto.tif"), "Orthophoto")


def on_screen(col, row):
    """Of the photo's pixel, as global x and y."""
    box, step = LAYER.extent(), LAYER.rasterUnitsPerPixelX()
    point = QgsPointXY(box.xMinimum() + col * step, box.yMaximum() - row * step)
    position = canvas.viewport().mapToGlobal(canvas.getCoordinateTransform().transform(point).toQPointF().toPoint())
    return position.x(), position.y()


def sample(key, *places):
    """Choose a class, and click on one place or scribble through several."""
    count = len(dock.teach.editor.current.samples)
    xdotool("mousemove", *on_screen(*places[0]), "key", key, "mousedown", 1)
    for place in places[1:]:
        yield from pause(0.05)
        xdotool("mousemove", *on_screen(*place))
    yield from pause(0.05)
    xdotool("mouseup", 1)
    yield from until(lambda: len(dock.teach.editor.current.samples) > count, 20)


def script():
    yield from arrange()
    QgsProject.instance().addMapLayer(LAYER)
    dock.setUserVisible(True)
    yield from drawn()
    yield from click(dock.start_page.map_photo.teach)
    teach = yield from until(lambda: dock.teach, 20)
    for name in ("Lake", "Wood", "Field 3", ""):
        xdotool("type", name)
        xdotool("key", "Return")
    yield from until(lambda: len(teach.editor.current.classes) == 3 and canvas.hasFocus(), 20)
    yield from drawn()
    yield from sample("1", (30, 40))
    yield from sample("2", (120, 20), (125, 60), (120, 100))
    yield from until(lambda: teach.settled and teach.client.preview.tiles)

    said = []
    listener = dock.server.state_changed.connect(lambda _: said.append(teach.page.status.text()))
    dock.server.request("status.report", {}, lambda report: os.kill(report["pid"], signal.SIGKILL))
    yield from until(lambda: any("has stopped" in text for text in said), 60)
    dock.server.state_changed.disconnect(listener)
    yield from sample("3", (200, 30), (205, 70), (200, 130))
    yield from sample("1", (50, 130))
    xdotool("key", "n")
    x, _ = yield from until(lambda: teach.canvas.mark)
    xdotool("key", 1 + int((x - LAYER.extent().xMinimum()) / LAYER.extent().width() * 3))
    yield from until(lambda: len(teach.editor.current.samples) == 5, 20)
    xdotool("key", "z")
    yield from drawn()
    yield from until(lambda: teach.settled)
    shot("teaching")
    (tile,) = teach.client.preview.tiles

    yield from click(teach.page.map_all)
    yield from until(lambda: dock.jobs.task is None)
    assert dock.overview, dock.message_bar.texts
    yield from click(dock.overview.page.review)
    review = (yield from until(lambda: dock.controller, 20)).session.review
    while not review.unit_verdicts:
        count = len(review.own_rows)
        xdotool("key", "1" if dock.controller.session.point else "c")
        yield from until(lambda count=count: len(review.own_rows) > count, 20)
    shot("reviewing")
    return {
        "preview": tile.classes.tolist(),
        "queue": str(review.queue),
        "names": review.info.legend.names,
    }


run(script())
