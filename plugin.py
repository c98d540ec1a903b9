"""The QGIS plugin class, which registers the Processing provider, the review dock and the menu."""

from __future__ import annotations

from typing import Any

from qgis.core import QgsApplication
from qgis.PyQt.QtCore import Qt

from .processing_provider.provider import MapTriageProvider
from .ui.i18n import install_translator
from .ui.setup.engine import engine_signals


class MapTriagePlugin:
    """The plugin object that QGIS loads and unloads.

    Under ``qgis_process``, ``iface`` is None and only ``initProcessing`` is called.
    """

    def __init__(self, iface: Any) -> None:
        self.iface = iface
        self.provider: MapTriageProvider | None = None
        self.menu: Any = None
        self.dock: Any = None
        self.setup: Any = None
        self._translator = install_translator()

    def initProcessing(self) -> None:
        """Register the Processing provider, unless it is already registered."""
        if self.provider is None:
            self.provider = MapTriageProvider()
            QgsApplication.processingRegistry().addProvider(self.provider)

    def initGui(self) -> None:
        """Add the provider, the dock and the menu to the QGIS desktop."""
        from .ui.dock.dock_widget import ReviewDock
        from .ui.menu import Menu

        self.initProcessing()
        self.dock = ReviewDock(self.iface)
        self.iface.addDockWidget(Qt.DockWidgetArea.RightDockWidgetArea, self.dock)
        self.menu = Menu(self.iface, self.dock, self.set_up)
        engine_signals.engine_missing.connect(self.set_up, Qt.ConnectionType.QueuedConnection)

    def set_up(self) -> None:
        """Show the dialog that installs the engine."""
        from .ui.setup.dialog import SetupDialog

        if self.dock is not None:
            if self.setup is None:
                self.setup = SetupDialog(self.iface.mainWindow())
                self.setup.ready.connect(self.dock.resume)
            self.setup.present()

    def unload(self) -> None:
        """Cancel the dock's and the dialog's jobs, and remove everything that the plugin added to QGIS."""
        if self.setup is not None:
            self.setup.jobs.abandon()
            self.setup.deleteLater()
        if self.menu is not None:
            engine_signals.engine_missing.disconnect(self.set_up)
            self.menu.remove()
            self.dock.remove()
            self.iface.removeDockWidget(self.dock)
            self.dock.deleteLater()
        if self.provider is not None:
            QgsApplication.processingRegistry().removeProvider(self.provider)
        QgsApplication.removeTranslator(self._translator)
        self.menu = self.dock = self.setup = self.provider = None
