"""Translation, and the icon that goes with the plugin's name."""

from __future__ import annotations

from pathlib import Path

from qgis.PyQt.QtCore import QCoreApplication

ICON = str(Path(__file__).parents[1] / "resources" / "icon.svg")


def tr(text: str) -> str:
    return str(QCoreApplication.translate("MapTriage", text))
