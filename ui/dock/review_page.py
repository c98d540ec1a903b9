"""The page that the dock shows while a queue is open."""

from __future__ import annotations

from qgis.PyQt.QtCore import Qt, QTimer, pyqtSignal
from qgis.PyQt.QtWidgets import QTabWidget, QWidget

from ...engine.review.item_order import AUDIT_ONLY, QUEUE_ONLY, ItemFilter
from ...engine.review.session import ReviewSession
from ..i18n import tr
from ..widgets.basic import column, combo, label, number, row, scrolling
from ..widgets.job_bar import JobBar
from .decide_tab import DecideTab
from .item_panel import ItemPanel
from .key_button import KeyButton
from .list_tab import ListTab
from .preview_bars import SelectionBar, SuggestionBar
from .progress_tab import ProgressTab
from .shortcuts import Shortcuts
from .similar_bar import SimilarBar

_AUDIT_RATIOS = (2, 3, 5, 10, 20)
_PROGRESS_DELAY_MS = 300
_LEAST_TAB_LINES = 9


class ReviewPage(QWidget):
    """The audit ratio, the item panel, the status line, the tabs, and a bar for whatever is previewed.

    The signal ``refreshed`` lets the controllers of further tabs follow the session.
    """

    refreshed = pyqtSignal()

    def __init__(self, keys: Shortcuts, session: ReviewSession) -> None:
        super().__init__(focusPolicy=Qt.FocusPolicy.StrongFocus)
        self._session = session
        ratios = [(tr("Audit 1 in {count}").format(count=every), every) for every in _AUDIT_RATIOS]
        ratios += [(tr("Queue only"), QUEUE_ONLY), (tr("Audit only"), AUDIT_ONLY)]
        self.audit_ratio = combo(ratios, tr("How often a random point measures the map's accuracy."))
        self.item_panel, self.status, self.counts = ItemPanel(), label(), label()
        self.status.setMinimumHeight(2 * self.fontMetrics().height())
        self.spot = KeyButton(keys, "spot", tr("Return to that audit point, with the map shown."))
        self.more = KeyButton(keys, "more", tr("Review the items that are most like those next."))
        self.decide_tab, self.list_tab, self.progress_tab = (
            DecideTab(keys, session.info.legend),
            ListTab(session),
            ProgressTab(session),
        )
        self.tabs = QTabWidget(focusPolicy=Qt.FocusPolicy.NoFocus)
        self.tabs.tabBar().setFocusPolicy(Qt.FocusPolicy.NoFocus)
        for tab, name in (
            (self.decide_tab, tr("Decide")),
            (self.list_tab, tr("List")),
            (self.progress_tab, tr("Progress")),
        ):
            self.tabs.addTab(tab, name)
        explanation = tr("Teach the model from this review, map again, and see what would change before you accept it.")
        self.remap = KeyButton(keys, "remap", explanation, tr("Remap with my corrections…"))
        self.progress_tab.layout().addWidget(self.remap)
        self.selection_bar, self.suggestion_bar = SelectionBar(keys), SuggestionBar(keys)
        self.similar_bar, self.download_bar = SimilarBar(keys), JobBar()
        bars = self.suggestion_bar, self.similar_bar, self.download_bar
        explanation = tr("See the whole map, and choose to teach, review or audit.")
        overview = KeyButton(keys, "overview", explanation, tr("Overview"))
        finish = KeyButton(keys, "finish", tr("Export the corrected map and open its report."), tr("Finish"))
        close = KeyButton(keys, "close", tr("Every decision is already saved."), tr("Close"))
        lines = [row(self.audit_ratio, overview, finish, close), row(self.status, self.spot, self.more)]
        for line in lines:
            line.setStretch(0, 1)
        # On a short screen the tabs scroll, so that the bar of a suggestion or a proposal stays in view.
        tabs = scrolling(column(self.tabs))
        tabs.setMinimumHeight(_LEAST_TAB_LINES * self.fontMetrics().height())
        self.setLayout(column(lines[0], self.item_panel, self.selection_bar, lines[1], tabs, *bars, self.counts))
        self.layout().setStretch(4, 1)
        self.selection_bar.toggled.connect(self._show_selection)
        self._progress_timer = QTimer(
            self, singleShot=True, interval=_PROGRESS_DELAY_MS, timeout=self.progress_tab.refresh
        )
        self.set_status(tr("Every decision is saved as you make it."))
        for choice in (self.audit_ratio, self.decide_tab.only, *self.list_tab.filters):
            choice.activated.connect(self._take_focus)
        self.decide_tab.note.returnPressed.connect(self._take_focus, Qt.ConnectionType.QueuedConnection)

    def _take_focus(self, *_: object) -> None:
        self.setFocus()

    def _show_selection(self, shown: bool) -> None:
        """Let the selection's bar take the item panel's place, so that the buttons below stay where they are."""
        if shown:
            self.selection_bar.setMinimumHeight(self.item_panel.height())
        self.item_panel.setVisible(not shown)

    def set_status(self, text: str, offer_fix: bool = False, offer_more: bool = False) -> None:
        """Show a status line, and optionally the buttons "Fix the spot" and "More like it"."""
        self.status.setText(text)
        self.spot.setVisible(offer_fix)
        self.more.setVisible(offer_more)

    def refresh(self) -> None:
        """Show the session's current state. The Progress tab is updated after a short delay."""
        session, item_order = self._session, self._session.item_order
        self.item_panel.show_item(session)
        self.decide_tab.set_blind(session.unit is not None, session.blind)
        self.list_tab.refresh()
        self._progress_timer.start()
        self.audit_ratio.setEnabled(bool(session.points))
        self.audit_ratio.setCurrentIndex(self.audit_ratio.findData(session.audit_ratio))
        self.tabs.setTabText(1, tr("List") if item_order.filter == ItemFilter() else tr("List (filtered)"))
        totals = zip((tr("{done} of {all} units"), tr("{done} of {all} audit points")), item_order.counts())
        counts = [text.format(done=number(done), all=number(count)) for text, (done, count) in totals if count]
        self.counts.setText(" · ".join([session.review.reviewer, *counts]))
        self.refreshed.emit()
