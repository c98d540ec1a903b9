"""The dialog that edits one class."""

from __future__ import annotations

from collections.abc import Callable

from qgis.gui import QgsColorButton
from qgis.PyQt.QtGui import QColor
from qgis.PyQt.QtWidgets import QDialog, QDialogButtonBox, QFormLayout, QLineEdit, QSpinBox, QWidget

from ....engine.errors import MapTriageError
from ....engine.legend import MAX_CODE, LandClass
from ...i18n import tr
from ...widgets.basic import tip
from ...widgets.message_bar import MessageBar


class ClassDialog(QDialog):
    """Asks for a class's name, code and colour, and passes them to ``apply``. It stays open if that raises an error."""

    def __init__(self, parent: QWidget, item: LandClass, apply: Callable[[str, int, str], None]) -> None:
        super().__init__(parent)
        self._apply = apply
        self.setWindowTitle(tr("Edit the class"))
        self.name, self.colour, self.messages = QLineEdit(item.name), QgsColorButton(), MessageBar()
        self.code = tip(QSpinBox(maximum=MAX_CODE), tr("The class's value in the map."))
        self.code.setValue(item.code)
        self.colour.setColor(QColor(item.color))
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        form = QFormLayout(self)
        for text, field in ((tr("Name"), self.name), (tr("Code"), self.code), (tr("Colour"), self.colour)):
            form.addRow(text, field)
        form.addRow(self.messages)
        form.addRow(buttons)
        self.name.selectAll()
        self.finished.connect(self.deleteLater)

    def accept(self) -> None:
        try:
            self._apply(self.name.text(), self.code.value(), self.colour.color().name())
        except MapTriageError as error:
            self.messages.post("class", error)
        else:
            super().accept()
