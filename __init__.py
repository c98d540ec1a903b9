"""MapTriage finds where a land-cover map is probably wrong and ranks those places for review.

This folder is both the QGIS plugin and the ``maptriage`` package. The Python API is in ``maptriage.engine``.
"""

from __future__ import annotations

from typing import Any

__version__ = "0.3.0"


def classFactory(iface: Any) -> Any:
    """QGIS's entry point. The import is late because the package also runs without QGIS."""
    from .plugin import MapTriagePlugin

    return MapTriagePlugin(iface)
