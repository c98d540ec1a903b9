"""The Team tab's widget."""

from __future__ import annotations

from functools import partial
from typing import Any

from qgis.PyQt.QtCore import Qt, pyqtSignal
from qgis.PyQt.QtWidgets import QButtonGroup, QSizePolicy, QStackedWidget, QToolButton, QWidget

from ....engine.legend import Legend
from ...i18n import tr
from ...widgets.basic import button, column, combo, number, padded, row, tip
from .changes_view import ChangesView
from .figures_view import FiguresView
from .settle_view import SettleView

VIEWS = ("people", "sheets", "settle", "changes")


class TeamTab(QWidget):
    """One of four views, a filter by reviewer, and the lead's buttons. ``TeamController`` fills it.

    The signal ``shown`` says whether the tab has just become visible or hidden, ``chosen`` that the view or the
    reviewer has changed, and ``pressed`` gives the name of one of ``buttons``.
    """

    shown = pyqtSignal(bool)
    chosen = pyqtSignal()
    pressed = pyqtSignal(str)

    def __init__(self, legend: Legend) -> None:
        super().__init__()
        self.people, self.sheets, self.settle, self.changes = (
            FiguresView(),
            FiguresView(),
            SettleView(legend),
            ChangesView(),
        )
        self._stack, self._group = QStackedWidget(), QButtonGroup(self)
        views = (
            (tr("People"), tr("Each person's progress, pace and errors found.")),
            (tr("Sheets"), tr("The same figures for each sheet.")),
            (tr("To settle"), tr("Conflicts, unsure items and errors that are not fixed, with their notes.")),
            (tr("Changes"), tr("What the leads have reassigned, reopened and settled.")),
        )
        self.view_buttons: dict[str, QToolButton] = {}
        for name, (text, explanation) in zip(VIEWS, views):
            choice = tip(QToolButton(text=text, checkable=True, focusPolicy=Qt.FocusPolicy.NoFocus), explanation)
            choice.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
            choice.clicked.connect(lambda _=False, name=name: self._show_view(name))
            self._group.addButton(choice)
            self._stack.addWidget(getattr(self, name))
            self.view_buttons[name] = choice
        self.view_buttons["people"].setChecked(True)
        self.reviewer = combo([(tr("Everyone"), None)], tr("Show only this person's figures, items and changes."))
        self.reviewer.activated.connect(lambda _: self.chosen.emit())
        actions = {
            "reassign": (tr("Reassign…"), tr("Move open items to other people.")),
            "reopen": (tr("Reopen…"), tr("Have someone's decided items reviewed again. Nothing is deleted.")),
            "audit": (tr("Add audit points…"), tr("Draw more points, for the whole map or the undecided sheets.")),
            "verdicts": (
                tr("Show the verdicts"),
                tr("Add a layer of the sheets, coloured by pass, fail or undecided."),
            ),
        }
        self.buttons = {
            name: button(text, explanation, partial(self.pressed.emit, name))
            for name, (text, explanation) in actions.items()
        }
        top = row(self.reviewer, self.buttons["reassign"], self.buttons["reopen"])
        top.setStretch(0, 1)
        bottom = row(self.buttons["audit"], self.buttons["verdicts"])
        self.setLayout(padded(column(top, row(*self.view_buttons.values()), self._stack, bottom)))

    @property
    def view(self) -> str:
        """The name of the view that is shown, which is one of ``VIEWS``."""
        return VIEWS[int(self._stack.currentIndex())]

    def offer_people(self, names: list[str]) -> None:
        """Add those of the names to the filter that it lacks."""
        for name in names:
            if self.reviewer.findData(name) < 0:
                self.reviewer.addItem(name, name)

    def show_count(self, count: int) -> None:
        """Show on its button how many items are to be settled."""
        text = tr("To settle ({count})").format(count=number(count)) if count else tr("To settle")
        self.view_buttons["settle"].setText(text)

    def _show_view(self, name: str) -> None:
        self._stack.setCurrentIndex(VIEWS.index(name))
        self.chosen.emit()

    def showEvent(self, event: Any) -> None:
        self.shown.emit(True)

    def hideEvent(self, event: Any) -> None:
        self.shown.emit(False)
