"""The controller of the History tab, which goes to a clicked step and revokes or restores it."""

from __future__ import annotations

from qgis.PyQt.QtCore import QModelIndex, QObject, pyqtSignal

from ....engine.errors import MapTriageError
from ....engine.review.history_steps import HistorySteps, Step, item_of, outline_of
from ....engine.review.session import ReviewSession
from ...i18n import tr
from ...widgets.message_bar import MessageBar
from .tab import HistoryTab
from .wording import describe_step


class HistoryController(QObject):
    """Keeps the History tab up to date, and acts on its table and buttons.

    A click goes to the step's item, and does not only zoom there. Otherwise the next key would decide on an item that
    is off the screen.

    Attributes:
        tab: The widget.
        visit: A signal to make the item with this key the current one, as ``ReviewSession.visit`` does.
        zoom: A signal to show a shape, given as WKB in the queue's CRS. It never comes at a blind audit point.
        changed: A signal that a step was revoked or restored, with a text for the status line.
    """

    visit = pyqtSignal(int)
    zoom = pyqtSignal(object)
    changed = pyqtSignal(str)

    def __init__(self, session: ReviewSession, message_bar: MessageBar, parent: QObject) -> None:
        super().__init__(parent)
        self._session, self._message_bar = session, message_bar
        self._history = HistorySteps(session.review)
        self.tab = tab = HistoryTab(session, self._history)
        self._selected: Step | None = None
        self._frozen = False
        # The keys of the item that the reviewer left for the history, and of the one that it has last taken them to.
        self._left = self._visited = 0
        tab.shown.connect(self.refresh)
        tab.table.clicked.connect(self._show_step)
        tab.only_mine.clicked.connect(lambda: self._list())
        tab.revoke.clicked.connect(lambda: self._revoke_or_restore())
        tab.back.clicked.connect(lambda: self._go_back())
        self._list()

    @property
    def frozen(self) -> bool:
        """Whether revoking and restoring must wait, as during an export."""
        return self._frozen

    @frozen.setter
    def frozen(self, frozen: bool) -> None:
        self._frozen = frozen
        self._update_buttons()

    def refresh(self) -> None:
        """Show the review's latest rows, if the tab is visible."""
        if not self.tab.isVisible():
            return
        if self._history.update():
            self._list()
        if self._session.bookmark.key != self._visited:  # The reviewer has moved on by themselves.
            self._left, self._selected = 0, None
            self.tab.table.clearSelection()
        self.tab.table.viewport().update()
        self._update_buttons()

    def _list(self) -> None:
        tab, history = self.tab, self._history
        scrolled = tab.table.verticalScrollBar().value()
        tab.model.show(history.own if tab.only_mine.isChecked() else history.steps)
        tab.show_reviewers(len(history.own) < len(history.steps))
        line = tab.model.line_of(self._selected[0].decision_id) if self._selected else None
        self._selected = None if line is None else tab.model.step(line)
        if line is not None:
            tab.table.verticalScrollBar().setValue(scrolled)
            tab.table.selectRow(line)
        self._update_buttons()

    def _update_buttons(self) -> None:
        step = self._selected
        self.tab.offer(bool(step and self._history.revocation(step)), step is not None and not self._frozen)
        self.tab.back.setEnabled(self._left not in (0, self._visited))

    def _show_step(self, index: QModelIndex) -> None:
        session, step = self._session, self.tab.model.step(index.row())
        try:
            key = item_of(session.review, step)
        except MapTriageError as error:
            self._message_bar.post("saving", error)
            return
        self._selected, self._left = step, self._left or session.bookmark.key
        self._visited = key or session.bookmark.key
        if key:
            self.visit.emit(key)
        self._selected, self._visited = step, session.bookmark.key
        if not session.blind and (outline := outline_of(step)):
            self.zoom.emit(outline)
        self._list()

    def _go_back(self) -> None:
        self.visit.emit(self._left)
        self.refresh()

    def _revoke_or_restore(self) -> None:
        if (step := self._selected) is None:
            return
        restoring = self._history.revocation(step) is not None
        try:
            (self._session.restore if restoring else self._session.revoke)(step[0].decision_id)
        except MapTriageError as error:
            self._message_bar.post("saving", error)
            return
        self._message_bar.withdraw("saving")
        text = tr("Restored: {decision}") if restoring else tr("Revoked: {decision}")
        self.changed.emit(text.format(decision=describe_step(self._session, step)))
        self.refresh()
