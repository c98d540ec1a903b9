"""Telling the reviewer what the canvas cannot show, and offering to put it right."""

from __future__ import annotations

from functools import partial
from pathlib import Path

from qgis.PyQt.QtCore import QObject
from qgis.PyQt.QtWidgets import QFileDialog

from ...engine.errors import MapTriageError
from ..canvas.review_canvas import ReviewCanvas
from ..canvas.sheet_reader import MissingRasterError
from ..i18n import tr
from ..widgets.message_bar import MessageBar


class CanvasErrorHandler(QObject):
    def __init__(self, view: ReviewCanvas, notices: MessageBar) -> None:
        super().__init__()
        self._view, self._notices = view, notices
        view.trouble.connect(self._report)
        view.layers.removed.connect(self._report_removal)

    def _report(self, topic: str, error: Exception | None) -> None:
        if error is None:
            self._notices.withdraw(topic)
        elif isinstance(error, MissingRasterError):
            text = tr("{path} has moved or is gone. Your decisions are safe.")
            if error.path.exists():
                text = tr(
                    "{path} is damaged, or is not the file that this queue was built on. Your decisions are safe."
                )
            self._notices.post(topic, text.format(path=error.path), (tr("Locate…"), partial(self._relink, error)))
        elif isinstance(error, MapTriageError):
            self._notices.post(topic, error)
        else:
            self._notices.post(topic, tr("This place cannot be shown in the project's CRS. Choose another CRS."))

    def _report_removal(self, name: str) -> None:
        text = tr("The photo {name} was removed from the project. Your decisions are safe.").format(name=name)
        self._notices.post("photo", text, (tr("Show it again"), self._view.frame))

    def _relink(self, lost: MissingRasterError) -> None:
        title = tr("Locate {name}").format(name=lost.path.name)
        chosen, _ = QFileDialog.getOpenFileName(self._notices, title, str(self._view.sheets.review.queue.parent))
        if chosen:
            self._view.relink(lost.stored, Path(chosen))
