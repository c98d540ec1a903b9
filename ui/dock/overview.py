"""The controller of the overview, which shows a queue's whole map."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from qgis.PyQt.QtCore import QObject

from ...engine.errors import MapTriageError
from ...engine.review.bookmark import Bookmark, bookmark_file
from ...engine.review.state import ReviewState
from ..canvas.overview_canvas import OverviewCanvas
from ..canvas.sheet_reader import MissingRasterError, SheetReaders
from ..i18n import tr
from ..widgets.message_bar import MessageBar
from .overview_page import OverviewPage
from .shortcuts import Shortcuts


class OverviewController(QObject):
    """Joins an ``OverviewPage`` and an ``OverviewCanvas``.

    It writes nothing and opens no item, so every audit point stays as blind as it was.

    Attributes:
        queue: The path of the queue.
        sheets: Its rasters.
    """

    def __init__(
        self,
        iface: Any,
        keys: Shortcuts,
        messages: MessageBar,
        review: ReviewState,
        bookmarks: Path,
        by_starter: bool,
    ) -> None:
        super().__init__()
        self._keys, self._messages, self.queue = keys, messages, review.queue
        bookmark = Bookmark.read(bookmark_file(bookmarks, review.info.queue_id, review.reviewer))
        self.sheets = SheetReaders(review, bookmark.moved)
        self.canvas, self.page = OverviewCanvas(iface, self.sheets), OverviewPage(keys, review, by_starter)
        self.canvas.failed.connect(self._report)
        self.page.fill.valueChanged.connect(self.canvas.set_fill)
        keys.pressed.connect(self._command)
        keys.released.connect(self._end_peek)
        self.canvas.show_map()

    def set_shown(self, shown: bool) -> None:
        """Show or hide the map. It is hidden while the dock is closed."""
        self.canvas.set_shown(shown)

    def close(self) -> None:
        """Disconnect from the shortcuts, and remove the page and everything on the canvas."""
        self._keys.pressed.disconnect(self._command)
        self._keys.released.disconnect(self._end_peek)
        self.canvas.close()
        self.page.hide()
        self.page.deleteLater()

    def _command(self, name: str) -> None:
        if name == "peek":
            self.canvas.overlay.hide()
        elif name == "frame":
            self.canvas.show_map()

    def _end_peek(self) -> None:
        self.canvas.overlay.setVisible(self.page.isVisible())

    def _report(self, error: Exception) -> None:
        if isinstance(error, MissingRasterError):
            text = tr("{path} cannot be shown. Press Review to locate it.")
            self._messages.post("overview", text.format(path=error.path))
        elif isinstance(error, MapTriageError):
            self._messages.post("overview", error)
        else:
            self._messages.post("overview", tr("This place cannot be shown in the project's CRS. Choose another CRS."))
