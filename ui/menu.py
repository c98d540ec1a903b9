"""The plugin's entries in the Raster menu, and its toolbar button."""

from __future__ import annotations

from typing import Any

from qgis.PyQt.QtGui import QIcon
from qgis.PyQt.QtWidgets import QAction

from .styles import style_layer
from .texts import ICON, tr

_TITLE = "&MapTriage"


class Menu:
    def __init__(self, iface: Any, dock: Any) -> None:
        self.iface = iface
        self._review = review = dock.toggleViewAction()
        review.setIcon(QIcon(ICON))
        iface.addPluginToRasterMenu(_TITLE, review)
        iface.addToolBarIcon(review)
        self.actions = []
        for text, slot in (
            (tr("Segment Orthophoto…"), lambda: self._open("maptriage:segment")),
            (tr("Build Review Queue…"), lambda: self._open("maptriage:queue")),
            (tr("Apply Corrections…"), lambda: self._open("maptriage:apply")),
            (tr("Accuracy Report…"), lambda: self._open("maptriage:report")),
            (tr("Style Selected Layers"), self._style_selection),
        ):
            action = QAction(QIcon(ICON), text, iface.mainWindow())
            action.triggered.connect(slot)
            iface.addPluginToRasterMenu(_TITLE, action)
            self.actions.append(action)

    def remove(self) -> None:
        self.iface.removeToolBarIcon(self._review)
        self.iface.removePluginRasterMenu(_TITLE, self._review)
        for action in self.actions:
            self.iface.removePluginRasterMenu(_TITLE, action)
            action.deleteLater()

    def _open(self, algorithm: str) -> None:
        import processing

        processing.execAlgorithmDialog(algorithm)

    def _style_selection(self) -> None:
        """For results that were made outside QGIS."""
        styled = [layer for layer in self.iface.layerTreeView().selectedLayersRecursive() if style_layer(layer)]
        for layer in styled:
            self.iface.layerTreeView().refreshLayerSymbology(layer.id())
        if not styled:
            self.iface.messageBar().pushInfo("MapTriage", tr("Select a layer that MapTriage wrote."))
