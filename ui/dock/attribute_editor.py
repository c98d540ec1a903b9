"""The part of the item panel that shows the id and the attributes of the item's map feature, and edits them."""

from __future__ import annotations

from functools import partial
from typing import Any

from qgis.core import QgsSettings
from qgis.PyQt.QtCore import QEvent, QSize, Qt, QTimer, pyqtSignal
from qgis.PyQt.QtWidgets import QCompleter, QFormLayout, QLineEdit, QToolButton, QWidget

from ...engine.errors import MapTriageError
from ...engine.review.feature_attributes import MapFeature
from ...engine.review.session import ReviewSession
from ...engine.store.map_fields import MapField
from ..canvas.sheet_reader import SheetReaders
from ..engine_strings import message_text
from ..i18n import tr
from ..widgets.basic import column, label, row, scrolling, tip
from .feature_reader import GdalFeatures

_SETTING = "maptriage/attributes_shown"
_FEWEST_LINES, _MOST_LINES = 2, 8
_OTHER_LINES = 42
"""About how many lines of text the rest of the window needs. The attributes get what is left."""


class AttributeEditor(QWidget):
    """A line with the feature's id, above a text field for each attribute. It is hidden unless the map is polygons.

    At a suspected change to a part of a feature, it edits the new feature that the part would become.
    A value is saved when the reviewer presses Enter, leaves its field or leaves the item. Esc drops what was typed.

    Attributes:
        cells: The text field of each attribute, by name.
        frozen: Whether edits are refused, as during an export.
        said: A signal with a text for the status line.
        refused: A signal with the reason why a typed value was not saved. The next decision would hide it in that line.
    """

    said = pyqtSignal(str)
    refused = pyqtSignal(str)

    def __init__(self) -> None:
        super().__init__()
        self.cells: dict[str, QLineEdit] = {}
        self.frozen = False
        self._session: ReviewSession | None = None
        self._reader: GdalFeatures | None = None
        self._feature: MapFeature | None = None
        self._unit_id = 0
        self._fields: list[MapField] = []
        self.toggle = QToolButton(autoRaise=True, checkable=True, focusPolicy=Qt.FocusPolicy.NoFocus)
        self.toggle.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.toggle.setStyleSheet("QToolButton { border: none }")
        self.toggle.setFixedHeight(self.fontMetrics().height() + 2)
        self.toggle.setIconSize(QSize(8, 8))
        tip(self.toggle, tr("Show or hide the attributes. An edit is saved like a decision, and the map's file stays."))
        self.problem, self._form = label(), QFormLayout()
        self._form.setContentsMargins(0, 0, 0, 0)
        self._form.setVerticalSpacing(1)
        self._form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        self._area = scrolling(self._form)
        self.setLayout(column(row(self.toggle, None), self.problem, self._area))
        self.layout().setSpacing(0)
        self.toggle.setChecked(QgsSettings().value(_SETTING, True, bool))
        self.toggle.clicked.connect(self._toggled)
        self.hide()

    def show_item(self, session: ReviewSession) -> None:
        """Show the feature of the session's current unit. What was typed for the previous one is saved first."""
        unit = session.unit
        if unit is None or unit.unit_id != self._unit_id:
            for name in self.cells:
                self._save(name)
        self._session, self._unit_id, self._feature = session, unit.unit_id if unit else 0, None
        self.problem.clear()
        if unit and unit.feature_id is not None:
            try:
                if self._reader is None:
                    self._reader = GdalFeatures(SheetReaders(session.review, session.bookmark.moved))
                    self.destroyed.connect(self._reader.close)
                    session.review.feature_reader = self._reader
                self._feature = session.review.feature(unit)
            except MapTriageError as error:
                self.problem.setText(message_text(error.code, error.params))
            self.toggle.setText(_title(unit.feature_id, self._feature))
        self.problem.setVisible(bool(self.problem.text()))
        self.setVisible(self._feature is not None or bool(self.problem.text()))
        self._fill()

    def showEvent(self, event: Any) -> None:
        """Fit the height to the window, which is not known before the page is in the dock."""
        self._fill()

    def keyPressEvent(self, event: Any) -> None:
        """Keep a field's Enter from the dock's own keys."""
        event.setAccepted(event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter))

    def eventFilter(self, watched: Any, event: Any) -> bool:
        """Let Esc in a field drop what was typed, and not the selection on the canvas."""
        if event.type() not in (QEvent.Type.ShortcutOverride, QEvent.Type.KeyPress) or event.key() != Qt.Key.Key_Escape:
            return False
        event.accept()
        if event.type() == QEvent.Type.KeyPress:
            watched.setModified(False)
            self._fill()
            self._return_focus()
        return True

    def _toggled(self, shown: bool) -> None:
        QgsSettings().setValue(_SETTING, shown)
        self._fill()

    def _fill(self) -> None:
        """Show the feature's values, but for one that is being typed. An edited value is bold."""
        feature, is_open = self._feature, self.toggle.isChecked()
        self.toggle.setArrowType(Qt.ArrowType.DownArrow if is_open else Qt.ArrowType.RightArrow)
        if feature is None:
            self._area.setVisible(is_open and bool(self.cells) and not self.problem.text())
            return
        if feature.fields != self._fields:
            self._make_cells(feature.fields)
        self._area.setVisible(is_open and bool(self.cells))
        line = self.fontMetrics().height()
        room = (self.window().height() - _OTHER_LINES * line) // (line + 5)
        self._area.setFixedHeight(min(len(self.cells), max(_FEWEST_LINES, min(room, _MOST_LINES))) * (line + 5))
        values = feature.values
        for name, cell in self.cells.items():
            if not cell.isModified():
                cell.setText(_as_text(values.get(name)))
                cell.setCursorPosition(0)
            is_edited, font = values.get(name) != feature.stored.get(name), cell.font()
            font.setBold(is_edited)
            cell.setFont(font)
            was = tr("On the map: {value}").format(value=_as_text(feature.stored.get(name))[:200] or tr("empty"))
            tip(cell, was if is_edited else name)

    def _make_cells(self, fields: list[MapField]) -> None:
        """Make a text field for each attribute that can be edited, and then one that only shows each of the others."""
        self._fields, self.cells = fields, {}
        while self._form.rowCount():
            self._form.removeRow(0)
        for field in sorted(fields, key=lambda field: field.kind is None):
            cell = self.cells[field.name] = QLineEdit(focusPolicy=Qt.FocusPolicy.ClickFocus)
            cell.setEnabled(field.kind is not None)
            cell.setFixedHeight(self.fontMetrics().height() + 4)
            if field.choices:
                cell.setCompleter(QCompleter(list(field.choices), cell))
            cell.installEventFilter(self)
            cell.editingFinished.connect(partial(self._finish, field.name))
            cell.returnPressed.connect(self._return_focus)
            name = label(self.fontMetrics().elidedText(field.name, Qt.TextElideMode.ElideRight, 120))
            name.setWordWrap(False)
            name.setMinimumWidth(0)
            self._form.addRow(name, cell)
        # The buttons below should not jump at each audit point.
        policy = self.sizePolicy()
        policy.setRetainSizeWhenHidden(True)
        self.setSizePolicy(policy)

    def _finish(self, name: str) -> None:
        if self._save(name) and self._session:
            self.show_item(self._session)

    def _save(self, name: str) -> bool:
        """Save a field if it was typed in, say what became of it, and return whether it was typed in."""
        cell, session, feature = self.cells.get(name), self._session, self._feature
        if not (cell and cell.isModified() and session and feature):
            return False
        cell.setModified(False)
        place, reason = {"feature": _title(feature.feature_id, feature), "field": name}, ""
        if self.frozen:
            reason = tr("Decisions wait until the export or the remap has ended, so that none is left out.")
        elif cell.text() != _as_text(feature.values.get(name)):
            try:
                session.edit_attributes(self._unit_id, feature, {name: cell.text()})
                self.said.emit(tr("{feature}: {field} saved.").format(**place))
            except MapTriageError as error:
                reason = message_text(error.code, error.params)
        if reason:
            self.refused.emit(" ".join([tr("{feature}: {field} was not saved.").format(**place), reason]))
        return True

    def _return_focus(self) -> None:
        """Give the keyboard back to the page once the key has been handled, so that the next key decides again."""
        page = self.parentWidget()
        while page.parentWidget() and page.focusPolicy() != Qt.FocusPolicy.StrongFocus:
            page = page.parentWidget()
        QTimer.singleShot(0, page.setFocus)


def _title(feature_id: int, feature: MapFeature | None) -> str:
    text = tr("New feature, cut from feature {number}") if feature and feature.is_new_part else tr("Feature {number}")
    return text.format(number=feature_id)


def _as_text(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None else str(value).removesuffix(".0") if isinstance(value, float) else str(value)
