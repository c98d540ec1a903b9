"""Messages for errors on the canvas, such as a missing raster."""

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
    """Shows the canvas's errors in the message bar, with a button to locate a missing file or restore a photo."""

    def __init__(self, review_canvas: ReviewCanvas, message_bar: MessageBar) -> None:
        super().__init__()
        self._review_canvas, self._message_bar = review_canvas, message_bar
        review_canvas.error_changed.connect(self._report)
        review_canvas.layers.removed.connect(self._report_removal)

    def _report(self, topic: str, error: Exception | None) -> None:
        if error is None:
            self._message_bar.withdraw(topic)
        elif isinstance(error, MissingRasterError):
            text = tr("{path} has moved or is gone. Your decisions are safe.")
            if error.path.exists():
                text = tr(
                    "{path} is damaged, or is not the file that this queue was built on. Your decisions are safe."
                )
            self._message_bar.post(topic, text.format(path=error.path), (tr("Locate…"), partial(self._relink, error)))
        elif isinstance(error, MapTriageError):
            self._message_bar.post(topic, error)
        else:
            self._message_bar.post(topic, tr("This place cannot be shown in the project's CRS. Choose another CRS."))

    def _report_removal(self, name: str) -> None:
        text = tr("The photo {name} was removed from the project. Your decisions are safe.").format(name=name)
        self._message_bar.post("photo", text, (tr("Show it again"), self._review_canvas.zoom_to_item))

    def _relink(self, missing: MissingRasterError) -> None:
        title = tr("Locate {name}").format(name=missing.path.name)
        chosen, _ = QFileDialog.getOpenFileName(
            self._message_bar, title, str(self._review_canvas.sheets.review.queue.parent)
        )
        if chosen:
            self._review_canvas.relink(missing.stored, Path(chosen))
