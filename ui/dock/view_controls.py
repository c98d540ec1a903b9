"""The review's controls that only change the display: hiding the map, its colours, the uncertainty and the zoom."""

from __future__ import annotations

from collections.abc import Callable

from qgis.PyQt.QtCore import QObject, pyqtSignal

from ...engine.review.session import ReviewSession
from ..canvas.review_canvas import ReviewCanvas
from ..i18n import tr
from .decide_tab import DecideTab


class ViewControls(QObject):
    """Applies those keys and the Decide tab's slider to the canvas.

    Attributes:
        commands: The actions by command name.
        said: A signal with a text for the status line.
    """

    said = pyqtSignal(str)

    def __init__(self, session: ReviewSession, review_canvas: ReviewCanvas, tab: DecideTab) -> None:
        super().__init__()
        self._session, self._canvas, self._tab = session, review_canvas, tab
        self.commands: dict[str, Callable[[], object]] = {
            "peek": review_canvas.overlay.hide,
            "risk": self._toggle_risk,
            "frame": review_canvas.zoom_to_item,
        }
        tab.fill.valueChanged.connect(self._set_fill)

    def end_peek(self) -> None:
        """Show the map again when the key that hides it is released."""
        self._canvas.overlay.show()

    def _toggle_risk(self) -> None:
        if self._session.blind or self._canvas.sheet is None:
            return
        if not self._canvas.with_risk and self._session.info.sources[self._canvas.sheet].uncertainty is None:
            self.said.emit(tr("This sheet has no uncertainty raster."))
            return
        self._canvas.with_risk = not self._canvas.with_risk
        self._tab.buttons["risk"].setChecked(self._canvas.with_risk)
        self._canvas.redraw()

    def _set_fill(self, percent: int) -> None:
        self._canvas.fill = percent / 100
        self._canvas.redraw()
