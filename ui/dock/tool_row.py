"""The Decide tab's row of tools, and the options that say which pixels of a selection change."""

from __future__ import annotations

from qgis.core import QgsApplication
from qgis.PyQt.QtCore import pyqtSignal
from qgis.PyQt.QtWidgets import QWidget

from ...engine.legend import Legend
from ..canvas.map_tool import Tool
from ..i18n import tr
from ..widgets.basic import GAP, combo, row, swatch
from .key_button import IconKeyButton
from .shortcuts import Shortcuts


def _tools() -> dict[str, tuple[str, str]]:
    """Return the name of the QGIS icon and the tooltip of each command in the row."""
    return {
        "outline": (
            "mActionSelect",
            tr(
                "Click a thing in the photo to outline it, or right-click the map's object. Shift adds, Alt or Ctrl "
                "takes away, and a box narrows."
            ),
        ),
        "lasso": ("mActionSelectFreehand", tr("Drag around an area.")),
        "line": ("mActionCaptureLine", tr("Click along a road or a creek. The wheel sets the width.")),
        "rectangle": ("mActionRectangle3PointsDistance", tr("Draw a rectangle at any angle with three clicks.")),
        "draw": ("mActionCapturePolygon", tr("Click the corners of an area.")),
        "replace": ("mActionReshape", tr("Give the rest of the map's old object to its surroundings.")),
        "only": ("mActionFilter2", tr("Change only the class under the click. It stays on until you turn it off.")),
        "snap": ("mIconSnapping", tr("Snap to the map's borders and to earlier corrections.")),
    }


class ToolRow(QWidget):
    """The buttons of the tools and their options.

    Replace outline lasts for an item. A class that is chosen in the list lasts for one correction, unless "only where
    the map says" is on. While that is on and no class was chosen, the list shows the class under the click.

    Attributes:
        buttons: The buttons by command name.
        classes: The list of the only class that a correction may change. The tab gives it a place.
        changed: A signal that the user has changed which pixels a selection would change.
    """

    changed = pyqtSignal()

    def __init__(self, keys: Shortcuts, legend: Legend) -> None:
        super().__init__()
        self.buttons = {
            name: IconKeyButton(keys, name, text, QgsApplication.getThemeIcon(f"/{icon}.svg"))
            for name, (icon, text) in _tools().items()
        }
        layout = row(*self.buttons.values())
        layout.setSpacing(1)
        layout.insertSpacing(len(Tool), 2 * GAP)
        self.setLayout(layout)
        self.classes = combo([("", None)], tr("Limit the next correction to one class of the map."))
        for item in legend.classes:
            text = tr("Relabel only {name}").format(name=item.name)
            self.classes.addItem(swatch(item.color), text, item.code)
        self._is_chosen = False
        self.classes.currentIndexChanged.connect(self._choose_class)
        self.buttons["snap"].setChecked(True)
        self.show_tool(Tool.OUTLINE)
        self._keep_only(False)

    @property
    def only(self) -> int | None:
        """The code of the only class that a correction may change, or None."""
        code: int | None = self.classes.currentData()
        return code

    @property
    def follows_click(self) -> bool:
        """Whether the only class is that under the click, so that the controller must call ``show_class``."""
        return self.buttons["only"].isChecked() and not self._is_chosen

    @property
    def replacing(self) -> bool:
        """Whether a selection replaces the outline of the map's object."""
        return bool(self.buttons["replace"].isChecked())

    def show_tool(self, kind: Tool) -> None:
        """Mark the tool in use."""
        for tool in Tool:
            self.buttons[tool.value].setChecked(tool is kind)

    def show_class(self, code: int | None) -> None:
        """Set the only class, without a signal."""
        self.classes.blockSignals(True)
        self.classes.setCurrentIndex(0 if code is None else self.classes.findData(code))
        self.classes.blockSignals(False)

    def toggle_only(self) -> None:
        """Turn "only where the map says" on or off. Turning it on ends replace outline."""
        self._keep_only(not self.buttons["only"].isChecked())
        self.changed.emit()

    def toggle_replace(self) -> None:
        """Turn replace outline on or off. It takes every class, so turning it on ends "only where the map says"."""
        if replacing := not self.replacing:
            self._keep_only(False)
        self.buttons["replace"].setChecked(replacing)
        self.changed.emit()

    def reset(self, at_new_item: bool) -> None:
        """End the options that do not outlast a correction, or an item."""
        if not self.buttons["only"].isChecked():
            self._keep_only(False)
        if at_new_item:
            self.buttons["replace"].setChecked(False)

    def _keep_only(self, keep: bool) -> None:
        self.buttons["only"].setChecked(keep)
        self.classes.setItemText(0, tr("Relabel only the clicked class") if keep else tr("Relabel every class"))
        if keep:
            self.buttons["replace"].setChecked(False)
        else:
            self._is_chosen = False
            self.show_class(None)

    def _choose_class(self) -> None:
        self._is_chosen = self.only is not None
        if self._is_chosen:
            self.buttons["replace"].setChecked(False)
        self.changed.emit()
