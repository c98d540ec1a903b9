"""Runs inside the QGIS desktop: steps through a generator while QGIS runs, and works the X server's keys and mouse."""

import json
import os
import subprocess
import sys
import time
import traceback
from pathlib import Path

from qgis.PyQt.QtCore import Qt, QTimer
from qgis.PyQt.QtWidgets import QAction, QApplication, QDockWidget
from qgis.utils import iface

OUT = Path(os.environ["DESKTOP_OUT"])
window, canvas = iface.mainWindow(), iface.mapCanvas()


def run(script):
    def advance():
        try:
            next(script)
        except StopIteration as end:
            leave(end.value)
        except Exception:
            shot("failed")
            leave({"error": traceback.format_exc()})
        QTimer.singleShot(20, advance)

    sys.excepthook = lambda *error: leave({"error": "".join(traceback.format_exception(*error))})
    QTimer.singleShot(0, advance)


def leave(report):
    """QGIS gets no chance to save anything."""
    (OUT / "report.json").write_text(json.dumps(report))
    os.kill(os.getpid(), 9)


def until(condition, seconds=240):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it did not happen in time"
        yield
    return value


def pause(seconds=0.3):
    end = time.monotonic() + seconds
    yield from until(lambda: time.monotonic() > end)


def drawn():
    yield from pause()
    yield from until(lambda: not canvas.isDrawing())
    yield from pause(0.1)


def arrange():
    """A laptop's screen. No window manager is there to give QGIS the keyboard."""
    for dock in window.findChildren(QDockWidget):
        dock.setVisible(dock.objectName() == "Layers")
    window.setGeometry(0, 0, 1366, 700)
    layers = window.findChild(QDockWidget, "Layers")
    window.resizeDocks([layers], [200], Qt.Orientation.Horizontal)
    yield from pause()
    xdotool("windowfocus", int(window.winId()))
    yield from until(window.isActiveWindow)


def xdotool(*arguments):
    subprocess.run(["xdotool", *map(str, arguments)], check=True)


def click(widget, position=None, button=1):
    point = widget.mapToGlobal(widget.rect().center() if position is None else position)
    xdotool("mousemove", point.x(), point.y(), "click", button)
    yield from pause(0.45)


def action(text):
    return next(action for action in window.findChildren(QAction) if action.text() == text)


def shot(name):
    QApplication.primaryScreen().grabWindow(int(window.winId())).save(str(OUT / f"{name}.png"))
