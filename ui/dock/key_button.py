"""Buttons that show the keyboard shortcuts of their commands."""

from __future__ import annotations

from typing import Any

from qgis.PyQt.QtCore import QRect, QSize, Qt
from qgis.PyQt.QtGui import QColor, QIcon, QPalette
from qgis.PyQt.QtWidgets import (
    QPushButton,
    QSizePolicy,
    QStyle,
    QStyleOptionButton,
    QStylePainter,
)

from ..widgets.basic import GAP, tip
from .shortcuts import Shortcuts

_ICON = 18


class KeyButton(QPushButton):
    """A button that sends the command ``name`` of ``Shortcuts``, and shows its current key and an optional colour.

    It never takes the keyboard focus, so the keys keep working after a click.
    """

    def __init__(self, keys: Shortcuts, name: str, explanation: str, text: str = "", colour: str | None = None) -> None:
        super().__init__()
        self._keys, self._name, self._colour = keys, name, colour
        self.caption = text or keys.labels[name]
        self.setAccessibleName(self.caption)
        self.setObjectName(f"maptriage_button_{name}")
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        tip(self, explanation)
        if name == "peek":
            self.pressed.connect(self._send)
            self.released.connect(keys.released)
        else:
            self.clicked.connect(self._send)
        if name in keys.actions:
            keys.actions[name].changed.connect(self.update)

    def _send(self) -> None:
        self._keys.pressed.emit(self._name)

    def _key(self) -> str:
        """Return the key to show. Redo's is too long for its button."""
        return "" if self._name == "redo" else self._keys.text(self._name)

    def nextCheckState(self) -> None:
        """Do nothing. The controller sets the checked state, since a key press does not pass through the button."""

    def sizeHint(self) -> QSize:
        metrics = self.fontMetrics()
        width = metrics.horizontalAdvance(self.caption + self._key()) + 5 * GAP
        return QSize(width, metrics.height() + 2 * GAP + 2)

    def minimumSizeHint(self) -> QSize:
        return QSize(10 * GAP, self.sizeHint().height())

    def paintEvent(self, event: Any) -> None:
        painter, option = QStylePainter(self), QStyleOptionButton()
        self.initStyleOption(option)
        painter.drawControl(QStyle.ControlElement.CE_PushButton, option)
        area, key = self.rect().adjusted(GAP + 2, 0, -GAP - 2, 0), self._key()
        ink = self.palette().color(QPalette.ColorRole.ButtonText)
        faint = QColor(ink.red(), ink.green(), ink.blue(), 160)
        painter.setPen(faint)
        if self._colour:
            side = self.fontMetrics().ascent()
            painter.setBrush(QColor(self._colour))
            painter.drawRect(QRect(area.left(), (self.height() - side) // 2, side, side - 1))
            area.setLeft(area.left() + side + GAP + 2)
        painter.drawText(area, Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignRight, key)
        room = area.width() - self.fontMetrics().horizontalAdvance(key) - GAP
        painter.setPen(ink)
        caption = self.fontMetrics().elidedText(self.caption, Qt.TextElideMode.ElideRight, room)
        painter.drawText(area, Qt.AlignmentFlag.AlignVCenter, caption)


class IconKeyButton(KeyButton):
    """A checkable ``KeyButton`` with an icon in place of its caption, which begins its tooltip instead."""

    def __init__(self, keys: Shortcuts, name: str, explanation: str, icon: QIcon) -> None:
        super().__init__(keys, name, f"{keys.labels[name]}: {explanation}")
        self._icon = icon
        self.setCheckable(True)

    def sizeHint(self) -> QSize:
        return QSize(_ICON + self.fontMetrics().height() + GAP, max(super().sizeHint().height(), _ICON + 2 * GAP))

    def minimumSizeHint(self) -> QSize:
        return QSize(_ICON + 2 * GAP, self.sizeHint().height())

    def paintEvent(self, event: Any) -> None:
        painter, option = QStylePainter(self), QStyleOptionButton()
        self.initStyleOption(option)
        painter.drawControl(QStyle.ControlElement.CE_PushButton, option)
        if self.isChecked() and self.isEnabled():
            # Many styles hardly show that a button is checked.
            highlight = QColor(self.palette().color(QPalette.ColorRole.Highlight))
            highlight.setAlpha(90)
            painter.fillRect(self.rect().adjusted(1, 1, -1, -1), highlight)
        area, mode = (
            self.rect().adjusted(GAP, 0, -GAP, 0),
            QIcon.Mode.Normal if self.isEnabled() else QIcon.Mode.Disabled,
        )
        self._icon.paint(painter, QRect(area.left(), (self.height() - _ICON) // 2, _ICON, _ICON), mode=mode)
        if self.fontMetrics().horizontalAdvance(key := self._key()) <= area.width() - _ICON:
            painter.setPen(self.palette().color(QPalette.ColorRole.ButtonText))
            painter.drawText(area, Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignRight, key)
