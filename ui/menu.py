"""The plugin's entries in the Raster menu, and its toolbar button."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import Any

from qgis.core import QgsProcessingModelAlgorithm
from qgis.PyQt.QtGui import QIcon
from qgis.PyQt.QtWidgets import QMenu

from .i18n import ICON, tr
from .styles import style_layer

SAMPLE_MODEL = Path(__file__).parents[1] / "resources" / "orthophoto_to_queue.model3"


class Menu:
    """Adds the MapTriage submenu to the Raster menu, and a toolbar button that shows the dock."""

    def __init__(self, iface: Any, dock: Any, set_up: Callable[[], None]) -> None:
        self.iface = iface
        self._review = review = dock.toggleViewAction()
        review.setIcon(QIcon(ICON))
        iface.addToolBarIcon(review)
        # A menu that QGIS makes for a plugin stays in memory when the plugin has gone.
        self._menu = QMenu("&MapTriage", iface.mainWindow())
        self._menu.addAction(review)
        iface.rasterMenu().addMenu(self._menu)
        for text, slot in (
            (tr("Segment Orthophoto…"), lambda: self._open("maptriage:segment")),
            (tr("Build Review Queue…"), lambda: self._open("maptriage:queue")),
            (tr("Check a Map…"), lambda: self._open("maptriage:check")),
            (tr("Apply Corrections…"), lambda: self._open("maptriage:apply")),
            (tr("Accuracy Report…"), lambda: self._open("maptriage:report")),
            (tr("Style Selected Layers"), self._style_selection),
            (tr("Open Sample Processing Model…"), self._open_model),
            (tr("Set Up Engine…"), set_up),
        ):
            self._menu.addAction(QIcon(ICON), text).triggered.connect(slot)

    def remove(self) -> None:
        """Remove the submenu and the toolbar button."""
        self.iface.removeToolBarIcon(self._review)
        self.iface.rasterMenu().removeAction(self._menu.menuAction())
        self._menu.deleteLater()

    def _open(self, algorithm: str) -> None:
        import processing

        processing.execAlgorithmDialog(algorithm)

    def _open_model(self) -> None:
        """Open the sample model in the designer without a file name, so that saving it makes the user's own copy."""
        from processing.modeler.ModelerDialog import ModelerDialog

        model = QgsProcessingModelAlgorithm()
        model.fromFile(str(SAMPLE_MODEL))
        ModelerDialog.create(model).show()

    def _style_selection(self) -> None:
        """Style the selected layers, which is useful for results that were made outside QGIS."""
        styled = [layer for layer in self.iface.layerTreeView().selectedLayersRecursive() if style_layer(layer)]
        for layer in styled:
            self.iface.layerTreeView().refreshLayerSymbology(layer.id())
        if not styled:
            self.iface.messageBar().pushInfo("MapTriage", tr("Select a layer that MapTriage wrote."))
