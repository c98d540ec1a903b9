"""What QGIS loads: the Processing provider, the review dock and the plugin's menu."""

from __future__ import annotations

from typing import Any

from qgis.core import QgsApplication
from qgis.PyQt.QtCore import Qt

from .processing_provider.provider import MapTriageProvider


class MapTriagePlugin:
    """``iface`` is None under ``qgis_process``, which calls ``initProcessing`` alone."""

    def __init__(self, iface: Any) -> None:
        self.iface = iface
        self.provider: MapTriageProvider | None = None
        self.menu: Any = None
        self.dock: Any = None

    def initProcessing(self) -> None:
        if self.provider is None:
            self.provider = MapTriageProvider()
            QgsApplication.processingRegistry().addProvider(self.provider)

    def initGui(self) -> None:
        from .ui.dock.window import ReviewDock
        from .ui.menu import Menu

        self.initProcessing()
        self.dock = ReviewDock(self.iface)
        self.iface.addDockWidget(Qt.DockWidgetArea.RightDockWidgetArea, self.dock)
        self.menu = Menu(self.iface, self.dock)

    def unload(self) -> None:
        if self.menu is not None:
            self.menu.remove()
            self.dock.remove()
            self.iface.removeDockWidget(self.dock)
            self.dock.deleteLater()
        if self.provider is not None:
            QgsApplication.processingRegistry().removeProvider(self.provider)
        self.menu = self.dock = self.provider = None
