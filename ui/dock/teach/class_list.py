"""The Teach page's list of classes."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from qgis.PyQt.QtCore import Qt, pyqtSignal
from qgis.PyQt.QtWidgets import QLabel, QMenu, QSizePolicy, QToolButton, QWidget

from ....engine.legend import LandClass
from ...i18n import tr
from ...widgets.basic import column, number, row, tip
from ..key_button import KeyButton
from ..shortcuts import Shortcuts


class ClassRow(QWidget):
    """A class's button with its key, its number of samples, and its menu."""

    def __init__(self, keys: Shortcuts, index: int, item: LandClass) -> None:
        super().__init__()
        text = tr("{name} (code {code}): your next clicks are samples of this class.").format(**vars(item))
        self.button = KeyButton(keys, f"class_{index}", text, item.name, item.color)
        self.button.setCheckable(True)
        self.button.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.count = QLabel(textFormat=Qt.TextFormat.PlainText)
        self.count.setMinimumWidth(self.fontMetrics().horizontalAdvance(_count_text(88, True)))
        self.menu = QMenu(self)
        more = tip(QToolButton(text="⋯", autoRaise=True), tr("Edit or remove this class."))
        more.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        more.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        more.setStyleSheet("QToolButton::menu-indicator { image: none }")
        more.setMenu(self.menu)
        self.setLayout(row(self.button, self.count, more))
        self.layout().setStretch(0, 1)

    def set_chosen(self, chosen: bool) -> None:
        """Mark the class as the one that clicks make samples of, or not."""
        font = self.button.font()
        font.setBold(chosen)
        self.button.setFont(font)
        self.button.setChecked(chosen)


class ClassList(QWidget):
    """A row for each class. The signals ``editing`` and ``removing`` give the index of a class."""

    editing = pyqtSignal(int)
    removing = pyqtSignal(int)

    def __init__(self, keys: Shortcuts) -> None:
        super().__init__()
        self._keys = keys
        self._classes: Sequence[LandClass] = ()
        self.rows: list[ClassRow] = []
        self.setLayout(column())
        self.layout().setSpacing(2)

    def show_classes(
        self, classes: Sequence[LandClass], counts: Sequence[int], needs_more: Sequence[bool | None], chosen: int
    ) -> None:
        """Show the classes, each with its number of samples and, if that is known, whether it needs more."""
        if classes != self._classes:
            self._rebuild(classes)
        for index, (line, count, needs) in enumerate(zip(self.rows, counts, needs_more)):
            line.set_chosen(index == chosen)
            line.count.setText(_count_text(count, needs))
            more = tr("It has few samples, or they do not predict each other well. Add some in other places.")
            enough = tr("It has enough samples for now. Add more where the map is wrong.")
            tip(line.count, tr("Its number of samples.") if needs is None else more if needs else enough)

    def _rebuild(self, classes: Sequence[LandClass]) -> None:
        for line in self.rows:
            line.hide()
            line.deleteLater()
        self._classes, self.rows = classes, [ClassRow(self._keys, *each) for each in enumerate(classes)]
        for index, line in enumerate(self.rows):
            line.menu.addAction(tr("Name, code and colour…"), partial(self.editing.emit, index))
            line.menu.addAction(tr("Remove"), partial(self.removing.emit, index))
            self.layout().addWidget(line)
            line.show()


def _count_text(count: int, needs_more: bool | None) -> str:
    if needs_more is None:
        return number(count)
    return (tr("{count}, needs more") if needs_more else tr("{count}, enough")).format(count=number(count))
