"""Runs inside the QGIS desktop: steps through a generator while QGIS runs, and works the X server's keys and mouse."""

from __future__ import annotations

import faulthandler
import json
import os
import subprocess
import sys
import time
import traceback
from collections.abc import Callable, Generator
from pathlib import Path
from typing import Any

from qgis.PyQt.QtCore import Qt, QTimer
from qgis.PyQt.QtWidgets import QAction, QApplication, QDockWidget
from qgis.utils import iface

Steps = Generator[None, None, Any]
_LONGEST_STEP = 180
OUT = Path(os.environ["DESKTOP_OUT"])
window, canvas = iface.mainWindow(), iface.mapCanvas()


def run(script: Steps) -> None:
    def advance() -> None:
        # A modal dialog stops the script. This says where, and ends QGIS.
        faulthandler.dump_traceback_later(_LONGEST_STEP, exit=True, file=sys.__stderr__ or 2)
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


def leave(report: dict[str, Any]) -> None:
    """QGIS gets no chance to save anything."""
    (OUT / "report.json").write_text(json.dumps(report))
    os.kill(os.getpid(), 9)


def until(condition: Callable[[], object], seconds: float = 240) -> Steps:
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it did not happen in time"
        yield
    return value


def pause(seconds: float = 0.3) -> Steps:
    end = time.monotonic() + seconds
    yield from until(lambda: time.monotonic() > end)


def drawn() -> Steps:
    yield from pause()
    yield from until(lambda: not canvas.isDrawing())
    yield from pause(0.1)


def arrange() -> Steps:
    """A laptop's screen. No window manager is there to give QGIS the keyboard."""
    for dock in window.findChildren(QDockWidget):
        dock.setVisible(dock.objectName() == "Layers")
    window.setGeometry(0, 0, 1366, 700)
    layers = window.findChild(QDockWidget, "Layers")
    window.resizeDocks([layers], [200], Qt.Orientation.Horizontal)
    yield from pause()
    xdotool("windowfocus", int(window.winId()))
    yield from until(window.isActiveWindow)


def xdotool(*arguments: object) -> None:
    subprocess.run(["xdotool", *map(str, arguments)], check=True)


def click(widget: Any, position: Any = None, button: int = 1) -> Steps:
    point = widget.mapToGlobal(widget.rect().center() if position is None else position)
    xdotool("mousemove", point.x(), point.y(), "click", button)
    yield from pause(0.45)


def action(text: str) -> Any:
    return next(action for action in window.findChildren(QAction) if action.text() == text)


def shot(name: str) -> None:
    QApplication.primaryScreen().grabWindow(int(window.winId())).save(str(OUT / f"{name}.png"))
