"""The widgets of the History tab: a table of steps with the newest on top, and its buttons."""

from __future__ import annotations

import html
from contextlib import suppress
from datetime import datetime
from typing import Any

from qgis.PyQt.QtCore import QAbstractTableModel, QDate, QDateTime, QLocale, QModelIndex, Qt, pyqtSignal
from qgis.PyQt.QtGui import QFont, QPalette
from qgis.PyQt.QtWidgets import (
    QAbstractItemView,
    QApplication,
    QCheckBox,
    QHeaderView,
    QPushButton,
    QTableView,
    QWidget,
)

from ....engine.review.history_steps import HistorySteps, Step
from ....engine.review.session import ReviewSession
from ...i18n import tr
from ...widgets.basic import column, padded, row, tip
from .wording import describe_step

_TIME, _DECISION, _REVIEWER = range(3)
_NOTE_LETTERS = 400


class StepModel(QAbstractTableModel):
    """A table model of steps. Cells are made only when drawn, so a long review is not slower."""

    def __init__(self, session: ReviewSession, history: HistorySteps, parent: QWidget) -> None:
        super().__init__(parent)
        self._session, self._history = session, history
        self._steps: list[Step] = []
        self._headings = [tr("Time"), tr("Decision"), tr("By")]

    def show(self, steps: list[Step]) -> None:
        """List these steps, which are in order of time."""
        self.beginResetModel()
        self._steps = steps[::-1]
        self.endResetModel()

    def step(self, line: int) -> Step:
        return self._steps[line]

    def line_of(self, decision_id: str) -> int | None:
        """Return the line of the step that starts with this decision, or None if it is not listed."""
        return next((line for line, step in enumerate(self._steps) if step[0].decision_id == decision_id), None)

    def rowCount(self, parent: QModelIndex | None = None) -> int:
        return len(self._steps)

    def columnCount(self, parent: QModelIndex | None = None) -> int:
        return len(self._headings)

    def headerData(self, section: int, orientation: Any, role: Any = Qt.ItemDataRole.DisplayRole) -> str | None:
        wanted = role == Qt.ItemDataRole.DisplayRole and orientation == Qt.Orientation.Horizontal
        return self._headings[section] if wanted else None

    def data(self, index: QModelIndex, role: Any = Qt.ItemDataRole.DisplayRole) -> Any:
        step = self._steps[index.row()]
        if role == Qt.ItemDataRole.DisplayRole:
            if index.column() == _TIME:
                return _short_time(step[0].time)
            return describe_step(self._session, step) if index.column() == _DECISION else step[0].reviewer
        if role == Qt.ItemDataRole.ToolTipRole:
            return "<qt>" + "<br>".join(map(html.escape, self._details(step))) + "</qt>"
        if role == Qt.ItemDataRole.FontRole and self._history.revocation(step):
            font = QFont()
            font.setStrikeOut(True)
            return font
        if role == Qt.ItemDataRole.ForegroundRole and self._is_void(step):
            return QApplication.palette().color(QPalette.ColorGroup.Disabled, QPalette.ColorRole.Text)
        return None

    def _is_void(self, step: Step) -> bool:
        return self._history.revocation(step) is not None or self._history.is_set_aside(step)

    def _details(self, step: Step) -> list[str]:
        """Return the lines of a step's tooltip. A note may name a class, so it is left out where classes are."""
        first, session = step[0], self._session
        when = QLocale().toString(_local_time(first.time), QLocale.FormatType.ShortFormat)
        lines = [describe_step(session, step), f"{first.reviewer} · {when}"]
        if not session.blind and (first.point_id is None or first.reviewer == session.review.reviewer):
            lines += [other.note[:_NOTE_LETTERS] for other in step if other.note][:1]
        if revocation := self._history.revocation(step):
            lines.append(tr("Revoked by {reviewer}").format(reviewer=revocation.reviewer))
        elif self._history.is_set_aside(step):
            lines.append(tr("Reopened or overruled on the Team tab"))
        return lines


class HistoryTab(QWidget):
    """The table, the switch for one's own steps and the buttons. ``shown`` is a signal that the tab has appeared."""

    shown = pyqtSignal()

    def __init__(self, session: ReviewSession, history: HistorySteps) -> None:
        super().__init__()
        self.model = StepModel(session, history, self)
        self.table = table = QTableView(showGrid=False, wordWrap=False, focusPolicy=Qt.FocusPolicy.NoFocus)
        table.verticalHeader().hide()
        table.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 4)
        table.setModel(self.model)
        table.horizontalHeader().setSectionResizeMode(_DECISION, QHeaderView.ResizeMode.Stretch)
        table.horizontalHeader().setHighlightSections(False)
        table.setColumnWidth(_TIME, self.fontMetrics().horizontalAdvance("0" * 7))
        table.setColumnWidth(_REVIEWER, self.fontMetrics().horizontalAdvance("0" * 7))
        table.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        table.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.only_mine = QCheckBox(tr("Only mine"), focusPolicy=Qt.FocusPolicy.NoFocus)
        tip(self.only_mine, tr("Leave out the decisions of other reviewers."))
        self.back, self.revoke = (QPushButton(focusPolicy=Qt.FocusPolicy.NoFocus) for _ in range(2))
        self.back.setText(tr("Go back"))
        tip(self.back, tr("Return to the item where you were before you clicked a decision."))
        self.setLayout(padded(column(row(self.only_mine, None, self.back, self.revoke), table)))

    def show_reviewers(self, shown: bool) -> None:
        """Show or hide what matters only where others have decided too."""
        self.table.setColumnHidden(_REVIEWER, not shown)
        self.only_mine.setVisible(shown)

    def offer(self, restoring: bool, enabled: bool) -> None:
        """Make the button revoke or restore the selected step."""
        self.revoke.setText(tr("Restore") if restoring else tr("Revoke"))
        revoking = tr("Click a decision to see it, then take it back alone. Later decisions stay.")
        tip(self.revoke, tr("Put the revoked decision in effect again.") if restoring else revoking)
        self.revoke.setEnabled(enabled)

    def showEvent(self, event: Any) -> None:
        self.shown.emit()


def _local_time(stamp: str) -> QDateTime:
    with suppress(ValueError):
        return QDateTime.fromSecsSinceEpoch(int(datetime.fromisoformat(stamp).timestamp()))
    return QDateTime()


def _short_time(stamp: str) -> str:
    """Format a journal's time as the time of day if it is today, and else as the day."""
    moment = _local_time(stamp)
    if moment.date() == QDate.currentDate():
        return str(moment.toString("HH:mm"))
    return str(QLocale().toString(moment.date(), "MMM d"))
