"""The bars of the review page that describe a selection or a suggestion while there is one."""

from __future__ import annotations

from qgis.PyQt.QtCore import Qt, pyqtSignal
from qgis.PyQt.QtWidgets import QFrame, QSizePolicy

from ..canvas.overlay import PROPOSAL_COLOUR, SELECTION_COLOUR
from ..i18n import tr
from ..widgets.basic import GAP, column, label, padded, row
from .key_button import KeyButton
from .shortcuts import Shortcuts


class PreviewBar(QFrame):
    """A frame in the colour that its preview has on the canvas, with a description and a warning.

    Attributes:
        text: The description.
        warning: How far the shape reaches into earlier work. It is hidden while it is empty.
    """

    def __init__(self, colour: str) -> None:
        super().__init__(objectName="preview")
        self.setStyleSheet(f"#preview {{ border: 1px solid {colour}; border-left-width: 3px }}")
        self.text, self.warning = label(), label()
        self.warning.setStyleSheet("background: rgba(230, 159, 0, 70)")
        self.hide()

    def describe(self, text: str, warning: str = "") -> None:
        """Show the bar with these texts, or hide it if ``text`` is empty."""
        self.text.setText(text)
        self.warning.setText(warning)
        self.warning.setVisible(bool(warning))
        self.setVisible(bool(text))


class SelectionBar(PreviewBar):
    """The area and the classes of the selection, and buttons for a smaller or larger outline.

    Attributes:
        outline: Which outline is shown, or how wide the line is.
        get_sam: The button that downloads SAM, which is shown only while that is missing.
        toggled: A signal with True before the bar is shown, and with False after it is hidden.
    """

    toggled = pyqtSignal(bool)

    def __init__(self, keys: Shortcuts) -> None:
        super().__init__(SELECTION_COLOUR)
        self.outline = label()
        self._steps = [
            KeyButton(keys, "similar_less", tr("A smaller outline. The wheel does the same."), "\N{MINUS SIGN}"),
            KeyButton(keys, "similar_more", tr("A larger outline. The wheel does the same."), "+"),
        ]
        self.get_sam = KeyButton(keys, "get_sam", tr("Download SAM, which gives better outlines."), tr("Get SAM…"))
        self.get_sam.hide()
        for button in (*self._steps, self.get_sam):
            button.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        controls = row(self.outline, self.get_sam, *self._steps)
        controls.setStretch(0, 1)
        self.setLayout(padded(column(self.text, self.warning, controls)))
        self.layout().setStretch(0, 1)
        self.text.setAlignment(Qt.AlignmentFlag.AlignTop)

    def display(self, text: str, warning: str, outline: str, can_step: bool) -> None:
        """Show the bar, or hide it if ``text`` is empty."""
        self.outline.setText(outline)
        for widget in (self.outline, *self._steps):
            widget.setVisible(can_step)
        was_shown = not self.isHidden()
        if text and not was_shown:
            self.toggled.emit(True)
        self.describe(text, warning)
        if was_shown and not text:
            self.toggled.emit(False)


class SuggestionBar(PreviewBar):
    """What a suggestion would change, and buttons to accept or reject it."""

    def __init__(self, keys: Shortcuts) -> None:
        super().__init__(PROPOSAL_COLOUR)
        self.accept = KeyButton(keys, "accept", tr("Relabel the outlined area as suggested."), tr("Accept"))
        self.reject = KeyButton(keys, "deselect", tr("Change nothing, and never suggest this again."), tr("Reject"))
        # The buttons stand beside the text, which leaves more of a short screen to the classes.
        buttons = column(self.accept, self.reject)
        buttons.setSpacing(0)
        line = row(self.text, buttons)
        line.setStretch(0, 1)
        self.setLayout(column(line, self.warning))
        self.layout().setContentsMargins(GAP, 0, 0, 0)
