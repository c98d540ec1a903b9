"""The widgets of the dock's Teach page."""

from __future__ import annotations

from qgis.PyQt.QtCore import QEvent, Qt, pyqtSignal
from qgis.PyQt.QtWidgets import QLineEdit, QPushButton, QSizePolicy, QSlider, QWidget

from ...i18n import tr
from ...widgets.basic import button, column, heading, label, row, scrolling, tip
from ..key_button import KeyButton
from ..shortcuts import Shortcuts
from .canvas import FILL
from .class_list import ClassList
from .class_sources import ClassSourceMenu

_LONGEST_NAME = 100


class TeachPage(QWidget):
    """The page with the classes, the teaching tools, and the button that maps everything.

    Attributes:
        hint: Says what to do next.
        status: Says what the engine is doing.
        classes: The list of classes.
        new_class: The field for the name of a class to add.
        sources: The menu that takes classes from elsewhere.
        buttons: The buttons that have a key, by command name.
        fill: The opacity of the preview's colours, in percent.
        map_all: The button "Map everything and review". It emits ``finishing``, and the Close button ``closing``.
        enabled: A signal that the page takes input again after a job.
    """

    finishing = pyqtSignal()
    closing = pyqtSignal()
    enabled = pyqtSignal()

    def __init__(self, keys: Shortcuts, offered_model: str | None) -> None:
        super().__init__()
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.hint, self.status, self.classes = label(), label(), ClassList(keys)
        # The classes must not move under the mouse when these texts change.
        for text, lines in ((self.hint, 3), (self.status, 2)):
            text.setMinimumHeight(lines * self.fontMetrics().lineSpacing())
            text.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.new_class = tip(QLineEdit(maxLength=_LONGEST_NAME), tr("Type a name and press Enter."))
        self.new_class.setPlaceholderText(tr("Add a class"))
        self.sources = ClassSourceMenu(self, offered_model)
        take = tip(QPushButton(tr("Take classes")), tr("Take classes from a file, a layer's style or a model."))
        take.setMenu(self.sources)
        self.buttons = buttons = {
            "next": KeyButton(keys, "next", tr("Go to where a sample would help most."), tr("Where next?")),
            "peek": KeyButton(keys, "peek", tr("Show the bare photo for as long as you hold this.")),
            "undo": KeyButton(keys, "undo", tr("Take back your last change.")),
            "redo": KeyButton(keys, "redo", tr("Make the change again ({key}).").format(key=keys.text("redo"))),
        }
        self.fill = tip(QSlider(Qt.Orientation.Horizontal), tr("How strongly the map's colours cover the photo."))
        self.fill.setRange(0, 100)
        self.fill.setValue(round(100 * FILL))
        self.fill.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        caption = label(tr("Map colours"))
        caption.setWordWrap(False)
        self.map_all = button(
            tr("Map everything and review"),
            tr("Save the model, map all the photos with it, and open the result."),
            self.finishing.emit,
        )
        close = button(tr("Close"), tr("Your samples are saved, and you can go on later."), self.closing.emit)
        for widget in (take, self.fill, self.map_all, close):
            widget.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._scroll = scrolling(column(self.classes, row(self.new_class, take), None))
        colours = row(caption, self.fill)
        colours.setStretch(1, 1)
        self.setLayout(
            column(
                row(heading(tr("Teach your legend")), None, close),
                self.hint,
                self._scroll,
                self.status,
                row(buttons["next"], buttons["peek"]),
                row(buttons["undo"], buttons["redo"]),
                colours,
                self.map_all,
            )
        )
        self.layout().itemAt(0).setStretch(0, 1)
        self.layout().setStretch(2, 1)

    def reveal(self, index: int) -> None:
        """Scroll to the class at ``index``."""
        self._scroll.ensureWidgetVisible(self.classes.rows[index], 0, 0)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.EnabledChange and self.isEnabled():
            self.enabled.emit()
