"""The dock's keys: the keyboard shortcuts of a review, with their commands and defaults.

    C, W, U                 Call the unit correct, wrong (not fixed) or unsure. U also answers an audit point.
    1 to 9, 0               Classes 1 to 10: relabel the selection or the unit, or answer the audit point.
    Shift+A to Shift+Z      Classes 11 to 36. Alt+1 to Alt+0 are classes 37 to 46.
    B, N                    Go to the previous or the next item without deciding.
    Ctrl+Z, Ctrl+Shift+Z    Undo and redo.
    H (held), V, Z          Hide the map, show the uncertainty, and zoom to the item.
    A, L, I, Q, D           The tools: outline by a click, lasso, line, rectangle, and polygon by its corners.
    X, O, K                 Replace outline, only where the map says, and snapping, each on or off.
    Backspace, Esc          Remove the last corner. Deselect, or else reject a suggestion or a proposal.
    [, ]                    A smaller or larger outline, line or proposal.
    Enter                   Accept a suggestion or a proposal.
    F, M, E                 Fix the spot at an audit point, show more like it, and write a note.
    G                       Preview Fix similar.

Users can change the keys in QGIS's shortcut settings. They work only on the dock and the canvas. ``ReviewController``
in ``controller`` maps each command to its action. ``input_method`` keeps them working while Korean is typed.
"""

from __future__ import annotations

from string import ascii_uppercase
from typing import Any

from qgis.core import QgsVectorLayer
from qgis.gui import QgsGui, QgsMapCanvas
from qgis.PyQt.QtCore import QEvent, QObject, Qt, pyqtSignal
from qgis.PyQt.QtGui import QKeySequence
from qgis.PyQt.QtWidgets import QAction, QApplication, QWidget

from ..i18n import tr
from .input_method import InputMethodKeys, is_text_field, key_sequence

_FILTERED = ("undo", "redo", "accept")
"""The commands that an event filter handles. QGIS has the same keys as the first two, and Qt fires neither of two
shortcuts that both apply. A shortcut for Enter would take that key from text fields."""
_DIGITS = "1234567890"
CLASS_KEYS = (*_DIGITS, *(f"Shift+{letter}" for letter in ascii_uppercase), *(f"Alt+{digit}" for digit in _DIGITS))


def _commands() -> dict[str, tuple[str, str]]:
    """Return each command's label and default key, by name. S, T, R and the space bar are taken by QGIS."""
    commands = {
        "correct": (tr("Correct"), "C"),
        "wrong": (tr("Wrong, not fixed"), "W"),
        "unsure": (tr("Unsure"), "U"),
        "previous": (tr("Previous"), "B"),
        "next": (tr("Next"), "N"),
        "undo": (tr("Undo"), "Ctrl+Z"),
        "redo": (tr("Redo"), "Ctrl+Shift+Z"),
        "peek": (tr("Hold to hide"), "H"),
        "risk": (tr("Uncertainty"), "V"),
        "frame": (tr("Zoom to item"), "Z"),
        "outline": (tr("Outline by a click"), "A"),
        "lasso": (tr("Lasso"), "L"),
        "line": (tr("Line with a width"), "I"),
        "rectangle": (tr("Rectangle"), "Q"),
        "draw": (tr("Draw a shape"), "D"),
        "replace": (tr("Replace outline"), "X"),
        "only": (tr("Only where the map says"), "O"),
        "snap": (tr("Snap to the map"), "K"),
        "corner": (tr("Remove the last corner"), "Backspace"),
        "deselect": (tr("Deselect"), "Esc"),
        "spot": (tr("Fix the spot"), "F"),
        "more": (tr("More like it"), "M"),
        "note": (tr("Write a note"), "E"),
        "similar": (tr("Fix similar"), "G"),
        "similar_less": (tr("Smaller outline or proposal"), "["),
        "similar_more": (tr("Larger outline or proposal"), "]"),
        "accept": (tr("Accept the proposal"), "Enter"),
    }
    for index, key in enumerate(CLASS_KEYS):
        commands[f"class_{index}"] = tr("Class {number:02}").format(number=index + 1), key
    return commands


class Shortcuts(QObject):
    """Registers the dock's keys as actions with QGIS's shortcut manager, and emits their commands.

    Attributes:
        actions: The action of each command, by name. That of ``accept`` is enabled only by ``allow_accept``.
        labels: The translated label of each command, by name.
        pressed: A signal with a command's name. The dock's buttons emit it too.
        released: A signal that a key was released, or that the keyboard focus was lost.
    """

    pressed = pyqtSignal(str)
    released = pyqtSignal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.actions: dict[str, QAction] = {}
        self.labels: dict[str, str] = {}
        self._widgets: list[QWidget] = []
        self._accepting: set[QObject] = set()
        for name, (label, key) in _commands().items():
            action = QAction(f"MapTriage: {label}", self)
            action.setObjectName(f"maptriage_{name}")
            action.setShortcutContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
            # A key that is held down must not decide on items that nobody has seen.
            action.setAutoRepeat(name in ("previous", "next", "corner"))
            action.triggered.connect(lambda _=False, name=name: self.pressed.emit(name))
            QgsGui.shortcutsManager().registerAction(action, key)
            self.actions[name], self.labels[name] = action, label
        self.actions["accept"].setEnabled(False)
        self._input_method = InputMethodKeys(self._press, self)

    def text(self, name: str) -> str:
        """Return a command's current key as text, or an empty string if it has none."""
        action = self.actions.get(name)
        return str(action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)) if action else ""

    def allow_accept(self, owner: QObject, allowed: bool) -> None:
        """Say whether ``owner`` has something to accept. While nobody has, Enter is left to QGIS."""
        (self._accepting.add if allowed else self._accepting.discard)(owner)
        self.actions["accept"].setEnabled(bool(self._accepting))

    def listen_on(self, widgets: list[QWidget]) -> None:
        """Enable the keys on these widgets and their children only. Text fields still receive what is typed in them."""
        for widget in self._widgets:
            widget.removeEventFilter(self)
            for action in self.actions.values():
                widget.removeAction(action)
        for widget in widgets:
            widget.installEventFilter(self)
            widget.addActions([action for name, action in self.actions.items() if name not in _FILTERED])
        self._widgets = widgets
        self._input_method.listen_on(widgets)

    def remove(self) -> None:
        """Disable the keys, and unregister them from QGIS."""
        self.listen_on([])
        for action in self.actions.values():
            QgsGui.shortcutsManager().unregisterAction(action)

    def eventFilter(self, watched: QObject, event: Any) -> bool:
        kind = event.type()
        went_up = kind == QEvent.Type.KeyRelease and not event.isAutoRepeat()
        if went_up or kind in (QEvent.Type.FocusOut, QEvent.Type.WindowDeactivate):
            self.released.emit()
        elif kind in (QEvent.Type.ShortcutOverride, QEvent.Type.KeyPress) and (name := self._filtered_command(event)):
            event.accept()
            if kind == QEvent.Type.KeyPress and not event.isAutoRepeat():
                self.pressed.emit(name)
            return True
        return False

    def _filtered_command(self, event: Any) -> str | None:
        """Return the enabled command of ``_FILTERED`` for a key that no text field should get."""
        if is_text_field(QApplication.focusWidget()):
            return None
        # Qt tells the main keyboard's Return from the keypad's Enter.
        is_enter = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        pressed = key_sequence(event.key(), event.modifiers())
        name = self._command_of([pressed, QKeySequence("Enter")] if is_enter else [pressed])
        return name if name in _FILTERED else None

    def _command_of(self, keys: list[QKeySequence]) -> str | None:
        """Return the enabled command that has one of these keys. A layer that is being edited keeps undo and redo."""
        focus = QApplication.focusWidget()
        layer = focus.currentLayer() if isinstance(focus, QgsMapCanvas) else None
        left_out = ("undo", "redo") if isinstance(layer, QgsVectorLayer) and layer.isEditable() else ()
        found = (name for name, action in self.actions.items() if action.isEnabled() and action.shortcut() in keys)
        return next((name for name in found if name not in left_out), None)

    def _press(self, key: QKeySequence, is_repeat: bool) -> bool:
        """Emit the command of a key that Qt has not recognised, and return whether it has one."""
        name = self._command_of([key])
        if name and (not is_repeat or self.actions[name].autoRepeat()):
            self.pressed.emit(name)
        return name is not None
