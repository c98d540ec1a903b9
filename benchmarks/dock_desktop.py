"""Runs inside the QGIS desktop: times the dock on the queue that ``dock.py`` has prepared."""

from __future__ import annotations

import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

from qgis.core import Qgis
from qgis.PyQt.QtCore import QEvent
from qgis.PyQt.QtGui import QKeySequence
from qgis.PyQt.QtTest import QTest
from qgis.PyQt.QtWidgets import QApplication
from qgis.utils import plugins

from scripts.desktop_driver import OUT, Steps, arrange, canvas, drawn, run, until, window

dock = plugins["maptriage"].dock
seconds: dict[str, list[float]] = defaultdict(list)


@contextmanager
def timed(step: str) -> Iterator[None]:
    """Record the time of the block and of the repaint that follows it, under the name ``step``."""
    start = time.perf_counter()
    yield
    QApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
    QApplication.sendPostedEvents(window, QEvent.Type.UpdateRequest)
    seconds[step].append(time.perf_counter() - start)


def press(key: str, step: str) -> Steps:
    """Time a key that writes one journal row, and wait until the canvas is drawn."""
    rows = len(dock.controller.session.review.own_rows)
    with timed(step):
        QTest.keySequence(dock.controller.page, QKeySequence(key))
    assert len(dock.controller.session.review.own_rows) == rows + 1, dock.message_bar.texts
    yield from until(lambda: dock.controller.review_canvas.settled and not canvas.isDrawing())


def steps() -> Steps:
    """Time opening the queue, 400 decisions and 20 undos, and return the report."""
    yield from arrange()
    for _ in range(5):
        dock.close_queue()
        yield from drawn()
        with timed("Opening the queue"):
            dock.open_queue(OUT / "queue.gpkg")
        yield from drawn()
    for key in "cc2wc4uc" * 50:
        yield from press("1" if dock.controller.session.point else key, "A key to the next item")
    for _ in range(20):
        yield from press("Ctrl+Z", "Undo")
    return {
        "version": Qgis.QGIS_VERSION.split("-")[0],
        "units": len(dock.controller.session.units.ids),
        "seconds": seconds,
    }


run(steps())
