"""The dock's Decide tab."""

from __future__ import annotations

from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtWidgets import QGridLayout, QLineEdit, QSizePolicy, QSlider, QWidget

from ...engine.legend import Legend
from ...engine.review.api import MAX_NOTE
from ..canvas.review_canvas import FILL
from ..i18n import tr
from ..widgets.basic import column, combo, label, padded, row, scrolling, swatch, tip
from .key_button import KeyButton
from .shortcuts import Shortcuts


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
        "draw": tr("Click the corners of an area, then press its class. QGIS's snapping applies."),
        "similar": tr("After a correction, preview what else in view would change in the same way."),
        "frame": tr("Return to the item after panning or zooming."),
        "peek": tr("Show the bare photo for as long as you hold this."),
        "risk": tr("Show in purple where the model is uncertain."),
    }


class DecideTab(QWidget):
    """The tab with the verdict buttons, a button for each class, the note and the correction tools.

    Attributes:
        buttons: The buttons by command name, except those of the classes.
        only: The choice of the only class that the next correction may change.
        note: The note to save with the next decision.
        fill: The opacity of the map's colours, in percent.
    """

    def __init__(self, keys: Shortcuts, legend: Legend) -> None:
        super().__init__()
        self.buttons = buttons = {name: KeyButton(keys, name, text) for name, text in _explanations(keys).items()}
        for name in ("draw", "risk"):
            buttons[name].setCheckable(True)
        grid = QGridLayout(spacing=2)
        for index, item in enumerate(legend.classes):
            text = tr("{name} (code {code}): relabel the selection, or else the whole item.").format(**vars(item))
            choice = KeyButton(keys, f"class_{index}", text, item.name, item.color)
            choice.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            grid.addWidget(choice, *divmod(index, 2))
        self.only = combo([(tr("Relabel every class"), None)], tr("Limit the next correction to one class of the map."))
        for item in legend.classes:
            self.only.addItem(
                swatch(item.color), tr("Only where the map says {name}").format(name=item.name), item.code
            )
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
        classes.setMinimumHeight(2 * (buttons["next"].sizeHint().height() + 2))
        layout = column(
            row(*map(buttons.get, ("correct", "wrong", "unsure"))),
            classes,
            row(buttons["draw"], buttons["similar"]),
            row(self.only, self.note),
            row(*map(buttons.get, ("previous", "next", "undo", "redo"))),
            row(*map(buttons.get, ("peek", "risk", "frame"))),
            row(caption, self.fill),
        )
        for line, place, stretch in ((3, 0, 3), (3, 1, 2), (6, 1, 1)):
            layout.itemAt(line).setStretch(place, stretch)
        self.setLayout(padded(layout))

    def set_blind(self, at_unit: bool, blind: bool) -> None:
        """Disable the controls that do not apply to an audit point, or to a blind one."""
        for name in ("wrong", "similar"):
            self.buttons[name].setEnabled(at_unit)
        for widget in (*(self.buttons[name] for name in ("correct", "draw", "risk")), self.only, self.fill):
            widget.setEnabled(not blind)
