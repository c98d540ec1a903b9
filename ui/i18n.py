"""Translation, and the icon that goes with the plugin's name."""

from __future__ import annotations

from pathlib import Path

from qgis.core import QgsApplication
from qgis.PyQt.QtCore import QCoreApplication, QTranslator

_ROOT = Path(__file__).parents[1]
ICON = str(_ROOT / "resources" / "icon.svg")


def tr(text: str) -> str:
    return str(QCoreApplication.translate("MapTriage", text))


def install_translator() -> QTranslator:
    """For the language that QGIS is in."""
    translator = QTranslator()
    if translator.load(f"maptriage_{QgsApplication.locale()}", str(_ROOT / "i18n")):
        QCoreApplication.installTranslator(translator)
    return translator
