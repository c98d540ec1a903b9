"""The Team tab's list of what the leads have changed, from which a change can be taken back."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime

from qgis.PyQt.QtCore import Qt, pyqtSignal
from qgis.PyQt.QtWidgets import QListWidget, QWidget

from ....engine.store.queue_items import UnitTable
from ....engine.team.changes import LeadChange
from ...i18n import tr
from ...widgets.basic import button, column, row
from .texts import change_text


class ChangesView(QWidget):
    """The changes in effect, newest first. The signal ``take_back`` gives the chosen ``LeadChange``."""

    take_back = pyqtSignal(object)

    def __init__(self) -> None:
        super().__init__()
        self._changes: list[LeadChange] = []
        self.list = QListWidget(wordWrap=True, alternatingRowColors=True, focusPolicy=Qt.FocusPolicy.NoFocus)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setTextElideMode(Qt.TextElideMode.ElideNone)
        self.list.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.button = button(tr("Take it back"), tr("Reverse the chosen change. Later decisions stay."), self._press)
        self.button.setEnabled(False)
        self.list.currentRowChanged.connect(lambda line: self.button.setEnabled(line >= 0))
        self.setLayout(column(self.list, row(self.button, None)))

    def show_changes(self, changes: Sequence[LeadChange], units: UnitTable) -> None:
        """List changes that are given oldest first. The choice is kept while the list stays the same."""
        if (newest_first := list(reversed(changes))) != self._changes:
            self._changes = newest_first
            self.list.clear()
            for change in newest_first:
                time = datetime.fromisoformat(change.time).astimezone().strftime("%Y-%m-%d %H:%M")
                self.list.addItem(f"{time} · {change_text(change, units)} {change.note}".strip())

    def _press(self) -> None:
        if self.list.currentRow() >= 0:
            self.take_back.emit(self._changes[self.list.currentRow()])
