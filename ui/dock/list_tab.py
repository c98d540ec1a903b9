"""The dock's List tab, which shows the review order."""

from __future__ import annotations

from dataclasses import astuple
from typing import Any

import numpy as np
from qgis.PyQt.QtCore import QAbstractTableModel, QModelIndex, Qt, pyqtSignal
from qgis.PyQt.QtWidgets import QAbstractItemView, QCheckBox, QHeaderView, QTableView, QWidget

from ...engine.review.item_order import STATES, ItemFilter
from ...engine.review.session import ReviewSession
from ..i18n import tr
from ..styles import VERDICT_MARKS
from ..widgets.basic import column, combo, number, padded, row, swatch, tip
from .item_panel import sheet_name, state_names


class _ItemModel(QAbstractTableModel):
    """A table model of the review order. Cells are made only when drawn, so a long queue is not slower."""

    def __init__(self, session: ReviewSession, parent: QWidget) -> None:
        super().__init__(parent)
        self._session, self._states = session, state_names()
        self._classes = {item.code: (item.name, swatch(item.color)) for item in session.info.legend.classes}
        self._headings = [tr("Rank"), tr("Class"), tr("Verdict"), tr("Sheet")][: 3 + (len(session.info.sources) > 1)]
        self.item_order, self.shown = session.item_order, session.item_order.shown

    def refresh(self) -> None:
        if self.shown is not self._session.item_order.shown:
            self.beginResetModel()
            self.item_order, self.shown = self._session.item_order, self._session.item_order.shown
            self.endResetModel()

    def rowCount(self, parent: QModelIndex | None = None) -> int:
        return len(self.shown)

    def columnCount(self, parent: QModelIndex | None = None) -> int:
        return len(self._headings)

    def headerData(self, section: int, orientation: Any, role: Any = Qt.ItemDataRole.DisplayRole) -> str | None:
        wanted = role == Qt.ItemDataRole.DisplayRole and orientation == Qt.Orientation.Horizontal
        return self._headings[section] if wanted else None

    def data(self, index: QModelIndex, role: Any = Qt.ItemDataRole.DisplayRole) -> Any:
        if role not in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.DecorationRole):
            return None
        item_order, position, field = self.item_order, self.shown[index.row()], index.column()
        rank, code, sheet = item_order.describe(position)
        name, icon = self._classes.get(code, (tr("Audit point"), None))
        if icon is not None and self._session.blind:  # One of the rows may be the point's own unit.
            name, icon = "", None
        if role == Qt.ItemDataRole.DecorationRole:
            return icon if field == 1 else None
        if field == 0:
            return number(rank) if rank else ""
        if field == 2:
            state = STATES[item_order.states[position]]
            return f"{VERDICT_MARKS[state][1]} {self._states[state]}" if state in VERDICT_MARKS else ""
        return name if field == 1 else sheet_name(self._session.info, sheet)


class ListTab(QWidget):
    """The tab with the table of items, its filters and the switch for active learning.

    The signal ``chosen`` gives a clicked item's position in the review order, and ``filter_changed`` an ``ItemFilter``.
    """

    chosen = pyqtSignal(int)
    filter_changed = pyqtSignal(object)

    def __init__(self, session: ReviewSession) -> None:
        super().__init__()
        self._session, info = session, session.info
        follows = tr("The review order includes only the items that the list shows.")
        self.filters = [
            combo([(tr("All classes"), None), *((item.name, item.code) for item in info.legend.classes)], follows),
            combo([(tr("All verdicts"), None), *((name, state) for state, name in state_names().items())], follows),
            combo([(tr("All sheets"), None), *((sheet_name(info, x), x) for x in range(len(info.sources)))], follows),
            combo([(tr("Everyone"), None)], tr("Only what this person has decided, and their open items.")),
        ]
        for choice in self.filters:
            choice.activated.connect(
                lambda _: self.filter_changed.emit(ItemFilter(*(x.currentData() for x in self.filters)))
            )
        self.learning = QCheckBox(tr("Learn from the decisions"), focusPolicy=Qt.FocusPolicy.NoFocus)
        tip(self.learning, tr("Put the items first that are like those found wrong. The audit is not affected."))
        self._rows = _ItemModel(session, self)
        self.table = table = tip(QTableView(showGrid=False, wordWrap=False), tr("Click an item to go to it."))
        table.verticalHeader().hide()
        table.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 4)
        table.setModel(self._rows)
        table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        table.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Fixed)
        table.horizontalHeader().setHighlightSections(False)
        table.setColumnWidth(0, self.fontMetrics().horizontalAdvance(number(2e6)))
        table.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        table.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        table.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        table.clicked.connect(lambda index: self.chosen.emit(int(self._rows.shown[index.row()])))
        self.setLayout(padded(column(self.learning, row(*self.filters), table)))
        self.filters[2].setVisible(len(info.sources) > 1)
        self.filters[3].hide()

    def refresh(self) -> None:
        """Show the current review order, with the current item selected."""
        self.learning.setChecked(self._session.reranker is not None)
        if not self.isVisible():
            return
        self._show_filter()
        self._rows.refresh()
        position, shown = self._session.position, self._rows.shown
        line = int(np.searchsorted(shown, position or 0))
        if shown[line : line + 1].tolist() == [position]:
            self.table.setCurrentIndex(self._rows.index(line, 0))
        else:
            self.table.clearSelection()
        self.table.viewport().update()

    def _show_filter(self) -> None:
        """Show the session's filter, and offer everyone who has work or a journal."""
        chosen, people = self._session.item_order.filter, self.filters[3]
        names = self._session.review.reviewer_names()
        for name in [*names, *filter(None, [chosen.reviewer])]:
            if people.findData(name) < 0:
                people.addItem(name, name)
        people.setVisible(len(names) > 1 or chosen.reviewer is not None)
        for choice, value in zip(self.filters, astuple(chosen)):
            choice.setCurrentIndex(0 if value is None else choice.findData(value))

    def showEvent(self, event: Any) -> None:
        self.refresh()
