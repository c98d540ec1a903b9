"""Helpers that build the parts of a form."""

from __future__ import annotations

from qgis.gui import QgsFileWidget
from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtWidgets import QFormLayout, QLayout, QToolButton, QWidget

from .basic import tip


def form(*fields: tuple[str, QWidget | QLayout]) -> QFormLayout:
    """Lay out fields from top to bottom, each with its caption."""
    layout = QFormLayout()
    for text, field in fields:
        layout.addRow(text, field)
    return layout


def show_field(layout: QFormLayout, field: QWidget, shown: bool) -> None:
    """Show or hide a field of a form together with its caption."""
    for widget in (field, layout.labelForField(field)):
        widget.setVisible(shown)


def folder_field(explanation: str) -> QgsFileWidget:
    """Return a field for a folder, with a button to browse and the tooltip ``explanation``."""
    field = tip(QgsFileWidget(), explanation)
    field.setStorageMode(QgsFileWidget.StorageMode.GetDirectory)
    return field


def fold_button(text: str, content: QWidget) -> QToolButton:
    """Return a button with an arrow that shows and hides ``content``, which starts hidden."""
    widget = QToolButton(text=text, checkable=True, autoRaise=True)
    widget.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)

    def unfold(unfolded: bool) -> None:
        widget.setArrowType(Qt.ArrowType.DownArrow if unfolded else Qt.ArrowType.RightArrow)
        content.setVisible(unfolded)

    widget.toggled.connect(unfold)
    unfold(False)
    return widget
