"""The parts of the review page that have controllers of their own: History, Team, the attributes and the net change."""

from __future__ import annotations

from typing import Any

from qgis.PyQt.QtCore import QObject, pyqtSignal

from ...engine.review.session import ReviewSession
from ..canvas.review_canvas import ReviewCanvas
from ..i18n import tr
from ..widgets.message_bar import MessageBar
from .history.controller import HistoryController
from .net_changes import NetChangeMeter
from .review_page import ReviewPage
from .team.controller import TeamController


class ReviewTabs(QObject):
    """Adds the History and Team tabs to the page, and joins their signals.

    Attributes:
        history: The controller of the History tab.
        team: The controller of the Team tab.
        visit: A signal with the key of an item to show.
        changed: A signal that a tab has written to the journal.
        said: A signal with a text for the status line.
    """

    visit = pyqtSignal(int)
    changed = pyqtSignal()
    said = pyqtSignal(str)

    def __init__(
        self,
        session: ReviewSession,
        review_canvas: ReviewCanvas,
        page: ReviewPage,
        message_bar: MessageBar,
        parent: QObject,
    ) -> None:
        super().__init__(parent)
        self._page, self._review_canvas = page, review_canvas
        self._attributes = page.item_panel.attributes
        self._net_changes = NetChangeMeter(session, review_canvas.sheets, page.refresh, self)
        self.history = HistoryController(session, message_bar, self)
        self.team = TeamController(session, message_bar, self)
        for controller, name in ((self.history, tr("History")), (self.team, tr("Team"))):
            page.tabs.addTab(controller.tab, name)
            controller.visit.connect(self.visit)
            controller.changed.connect(self.changed)
        page.refreshed.connect(self.history.refresh)
        self.history.changed.connect(self.said)
        self.history.zoom.connect(review_canvas.show_area)
        self.team.show_area.connect(review_canvas.show_area)
        self.team.said.connect(self.said)
        self.team.verdicts_shown.connect(self._show_verdicts)
        for signal in (page.tabs.currentChanged, self.team.tab.chosen):
            signal.connect(self._make_room)
        self._attributes.said.connect(self.said)
        self._attributes.said.connect(lambda: message_bar.withdraw("attributes"))
        self._attributes.refused.connect(lambda text: message_bar.post("attributes", text))

    def freeze(self, frozen: bool) -> None:
        """Stop these parts from writing to the journal, or let them again."""
        self.history.frozen = self.team.frozen = self._attributes.frozen = frozen

    def close(self) -> None:
        """Stop their timers and background work."""
        self._net_changes.close()
        self.team.close()

    def _make_room(self, *_: object) -> None:
        """Give the item panel's place to the Team tab's tables, which are about no single item."""
        page, tab = self._page, self.team.tab
        has_table = page.tabs.currentWidget() is tab and tab.view != "settle"
        page.item_panel.setVisible(not has_table and page.selection_bar.isHidden())

    def _show_verdicts(self, layer: Any) -> None:
        """Show the whole layer of verdicts without the map, which would cover it. None brings the map back."""
        canvas = self._review_canvas.canvas
        self._review_canvas.set_shown(layer is None and self._page.isVisible())
        if layer is not None:
            canvas.zoomToFeatureExtent(canvas.mapSettings().layerExtentToOutputExtent(layer, layer.extent()))
        elif self._page.isVisible():
            self._review_canvas.zoom_to_item()
