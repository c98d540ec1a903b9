"""The three previews of a review: the selection, Fix similar's proposal and the suggestion.

Only one is on the screen at a time, so that a key means one thing. A selection ends a proposal, and both hide the
suggestion until they end. A proposal that the reviewer has not asked for waits until the suggestion is answered.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from qgis.core import QgsPointXY
from qgis.PyQt.QtCore import QObject, pyqtSignal

from ...engine.review.selection import Mode
from ...engine.review.session import ReviewSession
from ..canvas.map_tool import Tool
from ..canvas.review_canvas import ReviewCanvas
from ..i18n import tr
from ..setup.server import EngineServer
from ..widgets.message_bar import MessageBar
from .review_page import ReviewPage
from .sam_download import SamDownload
from .selection_controller import SelectionController
from .shortcuts import Shortcuts
from .similar_controller import SimilarController
from .suggestion_controller import SuggestionController


class ReviewPreviews(QObject):
    """Holds the previews' controllers, and passes the keys that they share to the one that is on the screen.

    Attributes:
        suggestions: The controller of the suggestion.
        selection: The controller of the selection.
        similar: The controller of Fix similar.
        sam: The offer and the download of SAM.
        commands: The actions of the commands that save no decision, by name.
        said: A signal with a text for the status line.
    """

    said = pyqtSignal(str)

    def __init__(
        self,
        session: ReviewSession,
        server: EngineServer,
        review_canvas: ReviewCanvas,
        page: ReviewPage,
        keys: Shortcuts,
        message_bar: MessageBar,
    ) -> None:
        super().__init__()
        self._session, self._server, self._canvas = session, server, review_canvas
        # The suggestion hears of a new item first, so that the end of another preview does not bring the old one back.
        self.suggestions = SuggestionController(session, server, review_canvas, page.suggestion_bar, keys)
        self.selection = SelectionController(session, server, review_canvas, page, keys, message_bar)
        self.similar = SimilarController(session, server, review_canvas, page.similar_bar, keys, message_bar)
        self.sam = SamDownload(server, message_bar, page.download_bar, page.selection_bar.get_sam)
        self.suggestions.is_busy = lambda: self.selection.active or self.similar.active
        self.similar.is_selecting = lambda: self.selection.active
        self.similar.is_suggesting = lambda: self.suggestions.shown is not None
        self.similar.toggled.connect(self.suggestions.update)
        self.similar.said.connect(self.said)
        self.selection.said.connect(self.said)
        self.selection.builder.answered.connect(self.sam.outlined)
        self.sam.installed.connect(self.selection.requests.prepare)
        review_canvas.tool.right_clicked.connect(self._right_click)
        review_canvas.painted.connect(self._check_sam)
        self.commands: dict[str, Callable[[], object]] = {
            **{tool.value: partial(self.selection.choose, tool) for tool in Tool},
            "replace": page.decide_tab.tools.toggle_replace,
            "only": page.decide_tab.tools.toggle_only,
            "snap": self.selection.toggle_snapping,
            "corner": review_canvas.tool.drop_corner,
            "deselect": self._escape,
            "similar": self._ask_similar,
            "similar_less": partial(self._step, -1),
            "similar_more": partial(self._step, 1),
            "get_sam": self.sam.offer,
        }

    def close(self) -> None:
        """End the previews, and cancel their requests."""
        for controller in (self.suggestions, self.selection, self.similar, self.sam):
            controller.close()

    def undo(self) -> bool:
        """Put back a patch of the proposal, or remove the selection's last corner or part. Return whether it did."""
        return self.similar.restore_patch() or self.selection.builder.drop_last()

    def _step(self, step: int) -> None:
        (self.similar.adjust if self.similar.active else self.selection.builder.step)(step)

    def _right_click(self, point: QgsPointXY, mode: Mode | None) -> None:
        if self.similar.active:
            self.similar.leave_out(point)
        elif not self._canvas.tool.drawing:
            self.selection.builder.click(point, mode, object_first=True)

    def _ask_similar(self) -> None:
        if self._canvas.tool.drawing and not self.selection.builder.selection.parts:
            self.selection.deselect()
        self.similar.ask()

    def _escape(self) -> None:
        """Take the clicks back from another map tool. Otherwise drop what is previewed, or reject the suggestion."""
        was_active = self._canvas.tool.isActive()
        self._canvas.tool.take_over()
        if not was_active and self._canvas.tool.isActive():
            self.said.emit("")
        elif self.similar.active:
            self.similar.drop()
        elif self.suggestions.reject():
            self.said.emit(tr("The suggestion was rejected."))
        else:
            self.selection.deselect()

    def _check_sam(self) -> None:
        if self._server.is_running and self.selection.requests.has_photo(self._session.sheet):
            self.sam.check()
