"""Keeps the dock's keys working while a Korean input method is on, which turns the key C into ㅊ."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from qgis.PyQt import sip
from qgis.PyQt.QtCore import QEvent, QObject, Qt
from qgis.PyQt.QtGui import QKeySequence
from qgis.PyQt.QtWidgets import (
    QAbstractScrollArea,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QLineEdit,
    QPlainTextEdit,
    QTextEdit,
    QWidget,
)

from .hangul import Composition, keystrokes

_SHIFT = Qt.KeyboardModifier.ShiftModifier


def is_text_field(widget: QObject | None) -> bool:
    """Return whether a widget takes typed text."""
    if isinstance(widget, QComboBox):
        return bool(widget.isEditable())
    return isinstance(widget, (QLineEdit, QAbstractSpinBox, QPlainTextEdit, QTextEdit))


def key_sequence(key: int, modifiers: Any) -> QKeySequence:
    """Return a key code with its modifiers. Those are a number in PyQt5, and an enum in PyQt6."""
    return QKeySequence(key | int(getattr(modifiers, "value", modifiers)))


class InputMethodKeys(QObject):
    """An event filter that reports the key behind Hangul, wherever the focus is on no text field.

    Hangul arrives in two ways: as a key event with a Hangul letter, or as an input method's event with the syllable
    that is being composed. The filter also tells the input method that no text is wanted, which turns most of them off.

    Args:
        press: Is called with the key and with whether it is held down, and returns whether the key has a command.
        parent: The owner.
    """

    def __init__(self, press: Callable[[QKeySequence, bool], bool], parent: QObject) -> None:
        super().__init__(parent)
        self._press, self._composition = press, Composition()
        self._widgets: list[QWidget] = []
        self._watched: list[QWidget] = []

    def listen_on(self, widgets: list[QWidget]) -> None:
        """Act on these widgets and their children only."""
        if widgets and not self._widgets:
            QApplication.instance().focusChanged.connect(self._follow_focus)
        elif self._widgets and not widgets:
            QApplication.instance().focusChanged.disconnect(self._follow_focus)
        self._widgets = widgets
        self._watch()

    def _follow_focus(self, *_: object) -> None:
        self._composition.reset()
        self._watch()

    def _watch(self) -> None:
        """Filter the widgets and the child with the focus, since an input method's events do not reach a parent."""
        for widget in self._watched:
            if not sip.isdeleted(widget):
                widget.removeEventFilter(self)
        focus, widgets = QApplication.focusWidget(), [x for x in self._widgets if not sip.isdeleted(x)]
        self._watched = [*widgets, *(x.viewport() for x in widgets if isinstance(x, QAbstractScrollArea))]
        if focus is not None and any(widget.isAncestorOf(focus) for widget in widgets):
            self._watched.append(focus)
        for widget in self._watched:
            widget.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: Any) -> bool:
        kind = event.type()
        if kind not in (QEvent.Type.KeyPress, QEvent.Type.InputMethod, QEvent.Type.InputMethodQuery):
            return False
        if is_text_field(watched) or is_text_field(QApplication.focusWidget()):
            return False
        if kind == QEvent.Type.InputMethodQuery:
            event.setValue(Qt.InputMethodQuery.ImEnabled, False)
        elif kind == QEvent.Type.InputMethod:
            if key := self._composition.key_of(event.commitString(), event.preeditString()):
                self._press_letter(key, QApplication.queryKeyboardModifiers() & _SHIFT, False)
        else:
            # The key's code is the letter too, or is unknown. With Ctrl, there is no text.
            typed = chr(event.key()) if 0x1100 <= event.key() < 0xD7A4 else event.text()
            key = keystrokes(typed)
            return key != typed and len(key) == 1 and self._press_letter(key, event.modifiers(), event.isAutoRepeat())
        return True

    def _press_letter(self, letter: str, modifiers: Any, is_repeat: bool) -> bool:
        if not letter.isascii():
            return False
        shifted = modifiers | _SHIFT if letter.isupper() else modifiers
        return self._press(key_sequence(ord(letter.upper()), shifted), is_repeat)
