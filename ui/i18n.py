"""Translation of the plugin's texts, and the path of its icon."""

from __future__ import annotations

from pathlib import Path

from qgis.core import QgsApplication
from qgis.PyQt.QtCore import QCoreApplication, QTranslator

_ROOT = Path(__file__).parents[1]
ICON = str(_ROOT / "resources" / "icon.svg")


def tr(text: str) -> str:
    """Translate a text. Pass a string literal, so that ``scripts/translations.py`` can find it."""
    return str(QCoreApplication.translate("MapTriage", text))


def install_translator() -> QTranslator:
    """Install the plugin's translation for QGIS's language, if there is one, and return the translator."""
    translator = QTranslator()
    if translator.load(f"maptriage_{QgsApplication.locale()}", str(_ROOT / "i18n")):
        QCoreApplication.installTranslator(translator)
    return translator
