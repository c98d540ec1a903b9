"""The dock while a queue is open."""

from __future__ import annotations

from qgis.PyQt.QtCore import Qt, QTimer
from qgis.PyQt.QtWidgets import QTabWidget, QWidget

from ...engine.review.item_order import AUDIT_ONLY, QUEUE_ONLY, ItemFilter
from ...engine.review.session import ReviewSession
from ..i18n import tr
from ..widgets.basic import column, combo, label, number, row
from .decide_tab import DecideTab
from .item_panel import ItemPanel
from .key_button import KeyButton
from .list_tab import ListTab
from .progress_tab import ProgressTab
from .shortcuts import Shortcuts

_MIXES = (2, 3, 5, 10, 20)
_FIGURES_MS = 300


class ReviewPage(QWidget):
    def __init__(self, keys: Shortcuts, sitting: ReviewSession) -> None:
        super().__init__(focusPolicy=Qt.FocusPolicy.StrongFocus)
        self._sitting = sitting
        mixes = [(tr("One audit point in {count}").format(count=every), every) for every in _MIXES]
        mixes += [(tr("Queue only"), QUEUE_ONLY), (tr("Audit only"), AUDIT_ONLY)]
        self.mix = combo(mixes, tr("A point also comes before its own unit, so that you answer it blind."))
        self.mix.setEnabled(bool(sitting.points))
        self.card, self.status, self.tally = ItemPanel(), label(), label()
        self.status.setMinimumHeight(2 * self.fontMetrics().height())
        self.spot = KeyButton(keys, "spot", tr("Return to that audit point, with the map shown."))
        self.more = KeyButton(keys, "more", tr("Review the items that are most like those next."))
        self.deciding, self.items, self.stopping = (
            DecideTab(keys, sitting.info.legend),
            ListTab(sitting),
            ProgressTab(sitting),
        )
        self.tabs = QTabWidget(focusPolicy=Qt.FocusPolicy.NoFocus)
        self.tabs.tabBar().setFocusPolicy(Qt.FocusPolicy.NoFocus)
        for tab, name in ((self.deciding, tr("Decide")), (self.items, tr("List")), (self.stopping, tr("Progress"))):
            self.tabs.addTab(tab, name)
        finish = KeyButton(keys, "finish", tr("Export the corrected map and open its report."), tr("Finish"))
        close = KeyButton(keys, "close", tr("Every decision is already saved."), tr("Close"))
        lines = [row(self.mix, finish, close), row(self.status, self.spot, self.more)]
        for line in lines:
            line.setStretch(0, 1)
        self.setLayout(column(lines[0], self.card, lines[1], self.tabs, self.tally))
        self.layout().setStretch(3, 1)
        self._figures = QTimer(self, singleShot=True, interval=_FIGURES_MS, timeout=self.stopping.follow)
        self.say(tr("Every decision is saved as you make it."))
        for choice in (self.mix, self.deciding.only, *self.items.filters):
            choice.activated.connect(self._take_keys)
        self.deciding.note.returnPressed.connect(self._take_keys, Qt.ConnectionType.QueuedConnection)

    def _take_keys(self, *_: object) -> None:
        self.setFocus()

    def say(self, text: str, offer_fix: bool = False, offer_more: bool = False) -> None:
        self.status.setText(text)
        self.spot.setVisible(offer_fix)
        self.more.setVisible(offer_more)

    def follow(self) -> None:
        """Show the sitting as it is now."""
        sitting, walk = self._sitting, self._sitting.walk
        self.card.show_item(sitting)
        self.deciding.set_blind(sitting.unit is not None, sitting.blind)
        self.items.follow()
        self._figures.start()
        self.mix.setCurrentIndex(self.mix.findData(walk.every))
        self.tabs.setTabText(1, tr("List") if walk.filter == ItemFilter() else tr("List (filtered)"))
        tallies = zip((tr("{done} of {all} units"), tr("{done} of {all} audit points")), walk.tally())
        counts = [text.format(done=number(done), all=number(count)) for text, (done, count) in tallies if count]
        self.tally.setText(" · ".join([sitting.review.reviewer, *counts]))
