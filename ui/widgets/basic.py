"""Helpers that build small widgets and layouts, and format numbers.

The widgets show plain text, so that markup in a user's names is not interpreted.
"""

from __future__ import annotations

import html
from collections.abc import Callable, Iterable
from typing import Any

from qgis.PyQt.QtCore import QLocale, Qt
from qgis.PyQt.QtGui import QColor, QIcon, QPainter, QPixmap
from qgis.PyQt.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QPushButton,
    QScrollArea,
    QVBoxLayout,
    QWidget,
)

from ..i18n import tr

GAP = 4


def label(text: str = "", bold: bool = False) -> QLabel:
    """Return a label of plain text that wraps."""
    widget = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=True)
    # A long name without spaces is cut off, and does not widen the dock.
    widget.setMinimumWidth(1)
    font = widget.font()
    font.setBold(bold)
    widget.setFont(font)
    return widget


def heading(text: str) -> QLabel:
    """Return the title of a page or of a part of it."""
    widget = label(text, bold=True)
    widget.setMinimumHeight(widget.fontMetrics().height() + 2 * GAP)
    return widget


def tip(widget: Any, text: str) -> Any:
    """Give a widget a plain-text tooltip that wraps, and return the widget."""
    widget.setToolTip(f"<qt>{html.escape(text)}</qt>")
    return widget


def button(text: str, explanation: str, slot: Callable[[], object]) -> QPushButton:
    """Return a button with the tooltip ``explanation`` that calls ``slot`` without arguments."""
    widget = tip(QPushButton(text.replace("&", "&&")), explanation)
    widget.clicked.connect(lambda: slot())
    return widget


def combo(choices: Iterable[tuple[str, Any]], explanation: str) -> QComboBox:
    """Return a combo box of (text, value) choices with the tooltip ``explanation``."""
    widget = tip(QComboBox(), explanation)
    widget.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    widget.setMinimumContentsLength(5)
    for text, value in choices:
        widget.addItem(text, value)
    return widget


def row(*parts: QWidget | QLayout | None) -> QHBoxLayout:
    """Lay out widgets and layouts from left to right. None adds a stretch."""
    return _filled(QHBoxLayout(), parts)


def column(*parts: QWidget | QLayout | None) -> QVBoxLayout:
    """Lay out widgets and layouts from top to bottom. None adds a stretch."""
    return _filled(QVBoxLayout(), parts)


def _filled(layout: QBoxLayout, parts: Iterable[QWidget | QLayout | None]) -> Any:
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(GAP)
    for part in parts:
        if part is None:
            layout.addStretch()
        elif isinstance(part, QLayout):
            layout.addLayout(part)
        else:
            layout.addWidget(part)
    return layout


def padded(layout: QLayout) -> Any:
    """Give a layout a small margin, and return it."""
    layout.setContentsMargins(GAP, GAP, GAP, GAP)
    return layout


def scrolling(layout: QLayout) -> QScrollArea:
    """Return an area that scrolls a layout vertically."""
    area, content = QScrollArea(widgetResizable=True), QWidget()
    content.setLayout(layout)
    area.setWidget(content)
    area.setFrameShape(QFrame.Shape.NoFrame)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    return area


def swatch(colour: str) -> QIcon:
    """Return a square icon of one colour, with a grey border that sets it off from light and dark themes."""
    pixmap = QPixmap(16, 16)
    pixmap.fill(QColor("#909090"))
    painter = QPainter(pixmap)
    painter.fillRect(1, 1, 14, 14, QColor(colour))
    painter.end()
    return QIcon(pixmap)


def number(value: float, decimals: int = 0) -> str:
    """Format a number for the user's locale."""
    return str(QLocale().toString(float(value), "f", decimals))


def percent(share: float, decimals: int = 0) -> str:
    """Format a share from 0 to 1 as a percentage."""
    return tr("{number}%").format(number=number(100 * share, decimals))


def area_text(area: float, unit: str) -> str:
    """Format an area. ``unit`` is ``pixels`` or ``m2``, and large areas are shown in ha or km²."""
    if unit == "pixels":
        return tr("{number} pixels").format(number=number(area))
    for least, size, text in ((1e7, 1e6, tr("{number} km²")), (1e5, 1e4, tr("{number} ha"))):
        if area >= least:
            return text.format(number=number(area / size, 1))
    return tr("{number} m²").format(number=number(area, 1 if 0 < area < 10 else 0))
