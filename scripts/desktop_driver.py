"""Helpers for scripts that run inside the QGIS desktop and operate it with real key presses and mouse clicks.

A script is a generator. Each ``yield`` lets QGIS process its events, so helpers that wait need ``yield from``.
"""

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

from qgis.gui import QgsProcessingAlgorithmDialogBase
from qgis.PyQt.QtCore import Qt, QTimer
from qgis.PyQt.QtWidgets import QAction, QApplication, QDockWidget
from qgis.utils import iface

Steps = Generator[None, None, Any]
_LONGEST_STEP = 180
OUT = Path(os.environ["DESKTOP_OUT"])
window, canvas = iface.mainWindow(), iface.mapCanvas()


def run(script: Steps) -> None:
    """Step through ``script`` on a timer, and end QGIS with its return value or its error as the report."""

    def advance() -> None:
        # A modal dialog would block the script. If a step hangs, this prints the traceback and ends QGIS.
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
    """Write the report and kill QGIS, so that it cannot save anything."""
    (OUT / "report.json").write_text(json.dumps(report))
    os.kill(os.getpid(), 9)


def until(condition: Callable[[], object], seconds: float = 240) -> Steps:
    """Wait until ``condition`` returns a true value, and return that value. It fails after ``seconds``."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it did not happen in time"
        yield
    return value


def pause(seconds: float = 0.3) -> Steps:
    """Wait for ``seconds`` while QGIS keeps running."""
    end = time.monotonic() + seconds
    yield from until(lambda: time.monotonic() > end)


def drawn() -> Steps:
    """Wait until the map canvas has finished drawing."""
    yield from pause()
    yield from until(lambda: not canvas.isDrawing())
    yield from pause(0.1)


def arrange() -> Steps:
    """Size the window for a laptop's screen and give it the keyboard focus, as Xvfb has no window manager to do so."""
    for dock in window.findChildren(QDockWidget):
        dock.setVisible(dock.objectName() == "Layers")
    window.setGeometry(0, 0, 1366, 700)
    layers = window.findChild(QDockWidget, "Layers")
    window.resizeDocks([layers], [200], Qt.Orientation.Horizontal)
    yield from pause()
    xdotool("windowfocus", int(window.winId()))
    yield from until(window.isActiveWindow)


def xdotool(*arguments: object) -> None:
    """Run ``xdotool``, which sends input to the X server."""
    subprocess.run(["xdotool", *map(str, arguments)], check=True)


def click(widget: Any, position: Any = None, button: int = 1) -> Steps:
    """Click at ``position`` within ``widget``, or else at its centre."""
    point = widget.mapToGlobal(widget.rect().center() if position is None else position)
    xdotool("mousemove", point.x(), point.y(), "click", button)
    yield from pause(0.45)


def action(text: str) -> Any:
    """Return the main window's action that has this text."""
    return next(action for action in window.findChildren(QAction) if action.text() == text)


def algorithm_dialogs() -> list[Any]:
    """Return the dialogs of Processing algorithms that are open."""
    return [x for x in QApplication.allWidgets() if isinstance(x, QgsProcessingAlgorithmDialogBase) and x.isVisible()]


def shot(name: str) -> None:
    """Save a screenshot of the main window as ``name``.png in the output folder."""
    QApplication.primaryScreen().grabWindow(int(window.winId())).save(str(OUT / f"{name}.png"))
