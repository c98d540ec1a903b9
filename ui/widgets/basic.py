"""The small widgets that the dock is made of. All of them show text as text, whatever a user has called things."""

from __future__ import annotations

import html
from collections.abc import Callable, Iterable
from typing import Any

from qgis.PyQt.QtCore import QLocale, QRect, QSize, Qt
from qgis.PyQt.QtGui import QColor, QIcon, QPalette, QPixmap
from qgis.PyQt.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QStyle,
    QStyleOptionButton,
    QStylePainter,
    QVBoxLayout,
    QWidget,
)

from ..dock.shortcuts import Shortcuts
from ..i18n import tr

_GAP = 4


def label(text: str = "", bold: bool = False) -> QLabel:
    widget = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=True)
    # A long name without spaces is cut off, and does not widen the dock.
    widget.setMinimumWidth(1)
    font = widget.font()
    font.setBold(bold)
    widget.setFont(font)
    return widget


def tip(widget: Any, text: str) -> Any:
    widget.setToolTip(f"<qt>{html.escape(text)}</qt>")
    return widget


def button(text: str, explanation: str, slot: Callable[[], object]) -> QPushButton:
    widget = tip(QPushButton(text.replace("&", "&&")), explanation)
    widget.clicked.connect(lambda: slot())
    return widget


def combo(choices: Iterable[tuple[str, Any]], explanation: str) -> QComboBox:
    widget = tip(QComboBox(), explanation)
    widget.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    widget.setMinimumContentsLength(5)
    for text, value in choices:
        widget.addItem(text, value)
    return widget


def row(*parts: QWidget | QLayout | None) -> QHBoxLayout:
    """None stands for stretch."""
    return _filled(QHBoxLayout(), parts)


def column(*parts: QWidget | QLayout | None) -> QVBoxLayout:
    return _filled(QVBoxLayout(), parts)


def _filled(layout: QBoxLayout, parts: Iterable[QWidget | QLayout | None]) -> Any:
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(_GAP)
    for part in parts:
        if part is None:
            layout.addStretch()
        elif isinstance(part, QLayout):
            layout.addLayout(part)
        else:
            layout.addWidget(part)
    return layout


def padded(layout: QLayout) -> Any:
    layout.setContentsMargins(_GAP, _GAP, _GAP, _GAP)
    return layout


def scrolling(layout: QLayout) -> QScrollArea:
    area, content = QScrollArea(widgetResizable=True), QWidget()
    content.setLayout(layout)
    area.setWidget(content)
    area.setFrameShape(QFrame.Shape.NoFrame)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    return area


def swatch(colour: str) -> QIcon:
    pixmap = QPixmap(16, 16)
    pixmap.fill(QColor(colour))
    return QIcon(pixmap)


def number(value: float, decimals: int = 0) -> str:
    return str(QLocale().toString(float(value), "f", decimals))


def percent(share: float, decimals: int = 0) -> str:
    return tr("{number}%").format(number=number(100 * share, decimals))


def area_text(area: float, unit: str) -> str:
    if unit == "pixels":
        return tr("{number} pixels").format(number=number(area))
    for least, size, text in ((1e7, 1e6, tr("{number} km²")), (1e5, 1e4, tr("{number} ha"))):
        if area >= least:
            return text.format(number=number(area / size, 1))
    return tr("{number} m²").format(number=number(area, 1 if 0 < area < 10 else 0))


class KeyButton(QPushButton):
    """A command with its present key, and for a class its colour. It never takes the keyboard from the review."""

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
        """Redo's is too long for its button."""
        return "" if self._name == "redo" else self._keys.text(self._name)

    def nextCheckState(self) -> None:
        """The command sets it, since its key does not come through here."""

    def sizeHint(self) -> QSize:
        metrics = self.fontMetrics()
        width = metrics.horizontalAdvance(self.caption + self._key()) + 5 * _GAP
        return QSize(width, metrics.height() + 2 * _GAP + 2)

    def minimumSizeHint(self) -> QSize:
        return QSize(10 * _GAP, self.sizeHint().height())

    def paintEvent(self, event: Any) -> None:
        painter, option = QStylePainter(self), QStyleOptionButton()
        self.initStyleOption(option)
        painter.drawControl(QStyle.ControlElement.CE_PushButton, option)
        area, key = self.rect().adjusted(_GAP + 2, 0, -_GAP - 2, 0), self._key()
        ink = self.palette().color(QPalette.ColorRole.ButtonText)
        faint = QColor(ink.red(), ink.green(), ink.blue(), 160)
        painter.setPen(faint)
        if self._colour:
            side = self.fontMetrics().ascent()
            painter.setBrush(QColor(self._colour))
            painter.drawRect(QRect(area.left(), (self.height() - side) // 2, side, side - 1))
            area.setLeft(area.left() + side + _GAP + 2)
        painter.drawText(area, Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignRight, key)
        room = area.width() - self.fontMetrics().horizontalAdvance(key) - _GAP
        painter.setPen(ink)
        caption = self.fontMetrics().elidedText(self.caption, Qt.TextElideMode.ElideRight, room)
        painter.drawText(area, Qt.AlignmentFlag.AlignVCenter, caption)
