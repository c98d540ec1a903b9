"""The plugin's entries in the Raster menu, and its toolbar button."""

from __future__ import annotations

import html
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

from qgis.core import QgsApplication, QgsProcessingModelAlgorithm, QgsSettings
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
        """Add the sample model to the user's own models, unless it is there, and open its dialog.

        QGIS has no public way to open the model designer, so the user is told where to edit it.
        """
        model, registry = QgsProcessingModelAlgorithm(), QgsApplication.processingRegistry()
        model.fromFile(str(SAMPLE_MODEL))
        if not (copy := _models_folder() / SAMPLE_MODEL.name).exists():
            try:
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(SAMPLE_MODEL, copy)
            except OSError as error:
                text = tr("The sample model cannot be saved as {path}: {cause}").format(path=copy, cause=error.strerror)
                self.iface.messageBar().pushWarning("MapTriage", html.escape(text))
                return
        registry.providerById("model").refreshAlgorithms()
        text = tr("The sample is under Models in the Processing Toolbox. Right-click it there to edit it.")
        self.iface.messageBar().pushInfo("MapTriage", text)
        self._open(f"model:{model.name()}")

    def _style_selection(self) -> None:
        """Style the selected layers, which is useful for results that were made outside QGIS."""
        styled = [layer for layer in self.iface.layerTreeView().selectedLayersRecursive() if style_layer(layer)]
        for layer in styled:
            self.iface.layerTreeView().refreshLayerSymbology(layer.id())
        if not styled:
            self.iface.messageBar().pushInfo("MapTriage", tr("Select a layer that MapTriage wrote."))


def _models_folder() -> Path:
    """Return the first of the folders in which Processing looks for the user's models."""
    chosen = QgsSettings().value("Processing/Configuration/MODELS_FOLDER", "", str).split(";")[0]
    return Path(chosen) if chosen else Path(QgsApplication.qgisSettingsDirPath(), "processing", "models")
