"""Runs inside the QGIS desktop: every selection tool by real mouse events, in a project in degrees that is turned.

The photo is that of ``roofs``, and places are pixels counted from the corner of the tile in the second row and column.
"""

import numpy as np
from qgis.core import QgsCoordinateReferenceSystem, QgsProject
from qgis.PyQt.QtGui import QImage
from qgis.utils import plugins

from scripts.desktop_driver import OUT, arrange, canvas, drawn, pause, run, shot, until, xdotool

TILE = 96
dock, previews = plugins["maptriage"].dock, {}


def to(col, row):
    """The arguments of xdotool that move the pointer there."""
    review_canvas = dock.controller.review_canvas
    place = review_canvas.sheets[0].to_map(np.array([TILE + col]), np.array([TILE + row]))
    (point,) = review_canvas.crs_transform.canvas_points(zip(*place))
    pixel = canvas.viewport().mapToGlobal(canvas.getCoordinateTransform().transform(point).toQPointF().toPoint())
    return "mousemove", pixel.x(), pixel.y()


def send(*events, held=None):
    xdotool(*(("keydown", held, *events, "keyup", held) if held else events))
    yield from pause(0.15)
    yield from until(lambda: dock.controller.review_canvas.tool.corners or not selection().builder.unseen, 20)


def selection():
    return dock.controller.previews.selection


def outlined_from_photo():
    """On a slow machine the map's object comes first, and a key right after the swap would be meant for that."""
    yield from until(lambda: selection().builder.last.choice.current.source != "map", 60)
    yield from pause(0.35)


def click(*places, held=None):
    for place in places:
        yield from send(*to(*place), "click", 1, held=held)


def drag(start, *places, button=1):
    yield from send(*to(*start), "mousedown", button)
    for place in places:  # Qt would merge moves that wait in its queue.
        xdotool(*to(*place))
        yield from pause(0.04)
    yield from send("mouseup", button)


def commit(name, key):
    """Keep the outline and the tinted pixels that the overlay shows, and press a class."""
    controller = dock.controller
    preview, rows = controller.review_canvas.overlay.selection, controller.session.review.own_rows
    ((image, _),), ((_, box, values),) = preview.pictures, selection().effect.previews
    bits = image.convertToFormat(QImage.Format.Format_ARGB32).constBits().asstring(4 * values.size)
    assert np.array_equal(np.frombuffer(bits, np.uint32).reshape(values.shape)[values < 3] > 0, values[values < 3] > 0)
    previews[name] = {"key": key, "outline": preview.outline.asWkt(), "box": box, "values": values.tolist()}
    previews[name]["warning"], count = controller.page.selection_bar.warning.text(), len(rows)
    shot(name)
    xdotool("key", key)
    yield from until(lambda: len(rows) > count and controller.review_canvas.settled, 20)
    previews[name].update(origin=rows[-1].origin, wkb=rows[-1].geometry.hex())


def steps():
    yield from arrange()
    dock.open_queue(OUT / "queue.gpkg")
    assert dock.controller, dock.message_bar.texts
    dock.controller.session.go_to(6)
    dock.controller.review_canvas.show_item()
    yield from drawn()
    QgsProject.instance().setCrs(QgsCoordinateReferenceSystem("EPSG:4326"))
    canvas.setRotation(10)
    dock.controller.review_canvas.zoom_to_item()
    yield from drawn()
    yield from until(lambda: selection().requests.answers_soon)

    # The map's Forest reaches beyond this roof, so only the photo gives its outline.
    yield from click((28, 28))
    yield from outlined_from_photo()
    first, scale = dock.controller.review_canvas.selection.area(), canvas.scale()
    yield from send("click", 4)
    assert (dock.controller.review_canvas.selection.area() > first, canvas.scale()) == (True, scale)
    yield from send("click", 5)
    yield from send("key", "x")
    yield from commit("replace", "2")
    yield from send("key", "x")

    yield from send(*to(70, 70), "click", 3)
    assert selection().builder.last.choice.current.source == "map"
    yield from click((70, -16), held="shift")
    yield from click((-16, 70), held="shift")
    yield from click((70, -16), held="alt")
    yield from click((-16, 70), held="ctrl")
    yield from drag((50, 50), (60, 70), (70, 90))
    yield from commit("narrowed", "2")
    yield from drag((6, 9), (30, 30), (50, 47))
    yield from outlined_from_photo()
    yield from commit("box", "3")

    yield from send("key", "q")
    yield from click((60, 6), (88, 18), (76, 34))
    yield from commit("rectangle", "2")
    yield from send("key", "d")
    yield from click((61, 5), (70, -3), (92, -2), (89, 17))
    yield from commit("polygon", "3")
    yield from send("key", "i")
    yield from click((0, 60), (20, 70), (28, 92))
    yield from send("click", 5)
    yield from commit("line", "3")
    yield from send("key", "l", "key", "o")
    yield from drag((-4, 76), (10, 58), (30, 60), (40, 84), (20, 96), (0, 92), (8, 56))
    yield from commit("lasso", "2")

    centre = canvas.center()
    yield from drag((40, 40), (50, 50), (60, 60), button=3)
    assert canvas.center().distance(centre) > 0
    return previews


run(steps())
