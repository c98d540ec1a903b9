"""The dialog that pairs a map's classes with a model's, before the model gives its opinion on the map."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from qgis.gui import QgsCheckableComboBox
from qgis.PyQt.QtWidgets import QDialog, QDialogButtonBox, QGridLayout, QWidget

from ...engine.checking.class_pairing import propose_pairs
from ..i18n import tr
from ..widgets.basic import GAP, column, label, scrolling


class ClassPairingDialog(QDialog):
    """A table with a row for each class of the map, in which the user ticks the model's classes that mean the same.

    Args:
        parent: The form.
        classes: The name of each class value of the map. Values with the same name share a row.
        model_names: The model's classes. Those with a matching name start ticked.

    Attributes:
        choices: The list of the model's classes in each row, by the name of the map's class.
        start: The button that checks the map. It needs one pair.
    """

    def __init__(self, parent: QWidget, classes: Mapping[str, str], model_names: Sequence[str]) -> None:
        super().__init__(parent)
        self.setWindowTitle(tr("Pair the classes"))
        self._classes, names = classes, list(dict.fromkeys(classes.values()))
        self.choices = {name: QgsCheckableComboBox() for name in names}
        table = QGridLayout()
        table.setColumnStretch(1, 1)
        table.addWidget(label(tr("Your map"), bold=True), 0, 0)
        table.addWidget(label(tr("The model"), bold=True), 0, 1)
        for line, (name, proposed) in enumerate(zip(names, propose_pairs(names, model_names)), 1):
            choice = self.choices[name]
            choice.addItems(model_names)
            choice.setDefaultText(tr("No opinion"))
            choice.setCheckedItems(proposed)
            choice.checkedItemsChanged.connect(self._update)
            table.addWidget(label(name), line, 0)
            table.addWidget(choice, line, 1)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel, accepted=self.accept, rejected=self.reject)
        self.start = buttons.addButton(tr("Check the map"), QDialogButtonBox.ButtonRole.AcceptRole)
        text = tr("Tick what the model calls each of your classes. A class without a tick is judged without the model.")
        self.setLayout(column(label(text), scrolling(column(table, None)), buttons))
        self.layout().setContentsMargins(*[3 * GAP] * 4)
        self.resize(60 * self.fontMetrics().horizontalAdvance("0"), min(table.sizeHint().height() + 30 * GAP, 600))
        self._update()

    def pairs(self) -> dict[int | str, Sequence[str]]:
        """Return the model's ticked classes for each class value of the map."""
        return {value: self.choices[name].checkedItems() for value, name in self._classes.items()}

    def _update(self, *_: object) -> None:
        self.start.setEnabled(any(self.pairs().values()))
