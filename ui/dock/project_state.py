"""Storage of the open queue's path in the QGIS project file."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from qgis.core import QgsProject
from qgis.PyQt.QtCore import QObject, QTimer, pyqtSignal

_ELEMENT = "maptriage"


class ProjectState(QObject):
    """Writes the open queue's path into the project when it is saved, and reads it when a project is opened.

    The signal ``queue_restored`` gives an opened project's queue, once the project has set up the canvas.
    ``project_cleared`` is emitted when the project is closed.
    """

    queue_restored = pyqtSignal(object)
    project_cleared = pyqtSignal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._project = project = QgsProject.instance()
        self.queue: Path | None = None
        self._timer = QTimer(self, singleShot=True, interval=0, timeout=lambda: self.queue_restored.emit(self.queue))
        self._links = (
            (project.writeProject, self._write),
            (project.readProject, self._read),
            (project.cleared, self._clear),
        )
        for signal, slot in self._links:
            signal.connect(slot)

    def remember(self, queue: Path | None) -> None:
        """Set the queue to store, or None, and mark the project as modified if that is a change."""
        if queue != self.queue:
            self.queue = queue
            self._project.setDirty(True)

    def remove(self) -> None:
        """Disconnect from the project."""
        self._timer.stop()
        for signal, slot in self._links:
            signal.disconnect(slot)

    def _write(self, document: Any) -> None:
        if self.queue:
            element = document.createElement(_ELEMENT)
            element.setAttribute("queue", self._project.writePath(self.queue.as_posix()))
            document.documentElement().appendChild(element)

    def _read(self, document: Any) -> None:
        if stored := document.documentElement().firstChildElement(_ELEMENT).attribute("queue"):
            self.queue = Path(self._project.readPath(stored))
            self._timer.start()

    def _clear(self) -> None:
        self._timer.stop()
        self.queue = None
        self.project_cleared.emit()
