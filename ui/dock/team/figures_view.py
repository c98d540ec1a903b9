"""The Team tab's table of reviewers or of sheets, with the figures and concerns of the chosen row below it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from qgis.core import QgsApplication
from qgis.PyQt.QtCore import QAbstractTableModel, QModelIndex, Qt, pyqtSignal
from qgis.PyQt.QtWidgets import QAbstractItemView, QHeaderView, QTableView, QWidget

from ....engine.team.concerns import Concern
from ....engine.team.figures import WorkFigures
from ...engine_strings import message_text
from ...i18n import tr
from ...widgets.basic import GAP, button, column, label, number, percent, row, scrolling
from .texts import figures_text

_NONE = "–"
_MIN_ROWS, _MAX_CONCERNS = 2, 3


class _FiguresModel(QAbstractTableModel):
    """A table model with one row for each ``WorkFigures``. Cells are made only when drawn."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.rows: list[WorkFigures] = []
        self._icon = QgsApplication.getThemeIcon("/mIconWarning.svg")
        self._headings = [
            (tr("Name"), tr("A warning sign marks work that is worth a second look.")),
            (tr("Done"), tr("The share of the units and audit points that is decided.")),
            (tr("Pace"), tr("The median time for a unit, in seconds.")),
            (tr("Errors"), tr("The units in which an error was found, and in which one was expected.")),
            (tr("Audit"), tr("The audit points that contradict “Correct”, of all those in such units.")),
        ]

    def show_rows(self, rows: Sequence[WorkFigures]) -> None:
        self.beginResetModel()
        self.rows = list(rows)
        self.endResetModel()

    def rowCount(self, parent: QModelIndex | None = None) -> int:
        return len(self.rows)

    def columnCount(self, parent: QModelIndex | None = None) -> int:
        return len(self._headings)

    def headerData(self, section: int, orientation: Any, role: Any = Qt.ItemDataRole.DisplayRole) -> str | None:
        roles = Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.ToolTipRole
        wanted = role in roles and orientation == Qt.Orientation.Horizontal
        return self._headings[section][roles.index(role)] if wanted else None

    def data(self, index: QModelIndex, role: Any = Qt.ItemDataRole.DisplayRole) -> Any:
        figures, field = self.rows[index.row()], index.column()
        if role == Qt.ItemDataRole.DecorationRole:
            return self._icon if field == 0 and figures.concerns else None
        if role == Qt.ItemDataRole.TextAlignmentRole and field:
            return Qt.AlignmentFlag.AlignCenter
        return _cells(figures)[field] if role == Qt.ItemDataRole.DisplayRole else None


def _cells(figures: WorkFigures) -> list[str]:
    items, done, seconds = (
        figures.units + figures.points,
        figures.units_done + figures.points_done,
        figures.median_seconds,
    )
    expected = _NONE if figures.errors_expected is None else number(figures.errors_expected)
    return [
        figures.name,
        percent(100 * done // items / 100) if items else number(figures.reviewed + figures.answered),
        _NONE if seconds is None else tr("{number} s").format(number=number(seconds, int(seconds < 10))),
        f"{number(figures.errors_found)}/{expected}" if figures.reviewed else _NONE,
        f"{number(figures.contradictions)}/{number(figures.points_in_correct)}" if figures.points_in_correct else _NONE,
    ]


class FiguresView(QWidget):
    """The table and the details of its chosen row. Rows with a concern come first.

    The signals ``check``, ``reopen`` and ``clear`` give the concern whose button was pressed.

    Attributes:
        introduce: Returns what to say of the chosen row under its name, given that name.
    """

    check = pyqtSignal(object)
    reopen = pyqtSignal(object)
    clear = pyqtSignal(object)

    def __init__(self) -> None:
        super().__init__()
        self._model, self.chosen_name = _FiguresModel(self), ""
        self.introduce: Callable[[str], str] = lambda _: ""
        self.table = table = QTableView(showGrid=False, wordWrap=False, focusPolicy=Qt.FocusPolicy.NoFocus)
        table.setModel(self._model)
        table.verticalHeader().hide()
        table.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + GAP)
        table.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        table.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        table.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        header = table.horizontalHeader()
        header.setHighlightSections(False)
        header.setResizeContentsPrecision(20)
        header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        table.setMinimumHeight(self._table_height(_MIN_ROWS))
        table.clicked.connect(lambda index: self.choose(self._model.rows[index.row()].name))
        self.name, self.introduction, self.details, self.concern_text = label(bold=True), label(), label(), label()
        self.concern_text.setStyleSheet(
            f"background: rgba(230, 159, 0, 50); border-left: 3px solid rgb(230, 159, 0); padding: {GAP}px"
        )
        self.buttons = {
            "check": (tr("Show a unit"), tr("Go to the next of these units, the likeliest to be wrong first.")),
            "reopen": (tr("Reopen…"), tr("Have these units reviewed again.")),
            "clear": (tr("It is fine"), tr("You have checked these units. They count as reviewed again.")),
        }
        for name, (text, explanation) in self.buttons.items():
            self.buttons[name] = button(text, explanation, partial(self._press, name))
        self._concern_box = QWidget()
        self._concern_box.setLayout(column(self.concern_text, row(*self.buttons.values())))
        self.setLayout(
            column(table, scrolling(column(self.name, self.introduction, self._concern_box, self.details, None)))
        )
        self.layout().setStretch(0, 1)
        self.layout().setStretch(1, 1)

    @property
    def rows(self) -> list[WorkFigures]:
        """The table's rows, in the order in which they are shown."""
        return self._model.rows

    @property
    def chosen(self) -> WorkFigures | None:
        """The chosen row, which is the first until another is clicked."""
        return next((item for item in self.rows if item.name == self.chosen_name), next(iter(self.rows), None))

    def show_rows(self, rows: Sequence[WorkFigures]) -> None:
        """Show new figures, and keep the chosen row and the table's scroll position."""
        place = self.table.verticalScrollBar().value()
        self._model.show_rows(sorted(rows, key=lambda item: not item.concerns))
        self.table.setMaximumHeight(self._table_height(max(_MIN_ROWS, len(rows))))
        self.choose(self.chosen_name)
        self.table.verticalScrollBar().setValue(place)

    def choose(self, name: str) -> None:
        """Choose the row with this name, and show its details."""
        self.chosen_name = name
        chosen = self.chosen
        concerns = chosen.concerns if chosen else []
        if chosen:
            self.chosen_name = chosen.name
            self.table.selectRow(self.rows.index(chosen))
        self.name.setText(chosen.name if chosen else "")
        self.introduction.setText(self.introduce(chosen.name) if chosen else "")
        self.introduction.setVisible(bool(self.introduction.text()))
        self.details.setText(figures_text(chosen) if chosen else tr("Nothing is decided yet."))
        self.concern_text.setText("\n".join(message_text(x.code, x.params) for x in concerns[:_MAX_CONCERNS]))
        self._concern_box.setVisible(bool(concerns))

    def _press(self, name: str) -> None:
        concern: Concern | None = next(iter(self.chosen.concerns), None) if self.chosen else None
        if concern:
            getattr(self, name).emit(concern)

    def _table_height(self, rows: int) -> int:
        table = self.table
        header, frame = table.horizontalHeader().sizeHint().height(), 2 * table.frameWidth()
        return int(header + rows * table.verticalHeader().defaultSectionSize() + frame)
