"""The dock's Decide tab."""

from __future__ import annotations

from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtWidgets import QGridLayout, QLineEdit, QSizePolicy, QSlider, QWidget

from ...engine.legend import Legend
from ...engine.review.api import MAX_NOTE
from ..canvas.review_canvas import FILL
from ..i18n import tr
from ..widgets.basic import column, label, padded, row, scrolling, tip
from .key_button import KeyButton
from .shortcuts import Shortcuts
from .tool_row import ToolRow

_LEAST_CLASS_ROWS = 3


def _explanations(keys: Shortcuts) -> dict[str, str]:
    """Return the tooltip of each command that has a button on this tab."""
    return {
        "correct": tr("The map is right here, or you have finished fixing it."),
        "wrong": tr("The map is wrong here, and you leave it as it is."),
        "unsure": tr("The photo does not show what is here."),
        "previous": tr("Go back one item, without deciding."),
        "next": tr("Go on one item, without deciding."),
        "undo": tr("Take back your last decision and return to its item."),
        "redo": tr("Make the decision again that you took back ({key}).").format(key=keys.text("redo")),
        "similar": tr("After a correction, preview what else in view would change in the same way."),
        "frame": tr("Return to the item after panning or zooming."),
        "peek": tr("Show the bare photo for as long as you hold this."),
        "risk": tr("Show in purple where the model is uncertain."),
    }


class DecideTab(QWidget):
    """The tab with the verdict buttons, the row of tools, a button for each class, and the note.

    Attributes:
        buttons: The buttons by command name, except those of the tools and the classes.
        tools: The row of tools.
        only: The choice of the only class that the next correction may change.
        note: The note to save with the next decision.
        fill: The opacity of the map's colours, in percent.
    """

    def __init__(self, keys: Shortcuts, legend: Legend) -> None:
        super().__init__()
        self.buttons = buttons = {name: KeyButton(keys, name, text) for name, text in _explanations(keys).items()}
        buttons["risk"].setCheckable(True)
        self.tools = ToolRow(keys, legend)
        self.only = self.tools.classes
        grid = QGridLayout(spacing=2)
        for index, item in enumerate(legend.classes):
            text = tr("{name} (code {code}): relabel the selection, or else the whole item.").format(**vars(item))
            choice = KeyButton(keys, f"class_{index}", text, item.name, item.color)
            choice.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            grid.addWidget(choice, *divmod(index, 2))
        self.note = tip(
            QLineEdit(maxLength=MAX_NOTE), tr("It is saved with your next decision. Enter returns to the keys.")
        )
        self.note.setPlaceholderText(tr("Note"))
        self.fill = tip(QSlider(Qt.Orientation.Horizontal), tr("How strongly the map's colours cover the photo."))
        self.fill.setRange(0, 100)
        self.fill.setValue(round(100 * FILL))
        self.fill.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.fill.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        caption = label(tr("Map colours"))
        caption.setWordWrap(False)
        classes = scrolling(column(grid, None))
        classes.setMinimumHeight(min(grid.rowCount(), _LEAST_CLASS_ROWS) * (buttons["next"].sizeHint().height() + 2))
        layout = column(
            row(*map(buttons.get, ("correct", "wrong", "unsure"))),
            self.tools,
            classes,
            row(self.only, buttons["similar"]),
            row(*map(buttons.get, ("previous", "next", "undo", "redo"))),
            row(*map(buttons.get, ("peek", "risk", "frame"))),
            row(self.note, caption, self.fill),
        )
        for line, place, stretch in ((3, 0, 2), (3, 1, 1), (6, 0, 3), (6, 2, 2)):
            layout.itemAt(line).setStretch(place, stretch)
        self.setLayout(padded(layout))

    def set_blind(self, at_unit: bool, blind: bool) -> None:
        """Disable the controls that do not apply to an audit point, or to a blind one."""
        for name in ("wrong", "similar"):
            self.buttons[name].setEnabled(at_unit)
        for widget in (self.buttons["correct"], self.buttons["risk"], self.tools, self.only, self.fill):
            widget.setEnabled(not blind)
