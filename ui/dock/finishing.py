"""Exporting the corrected map and opening its report."""

from __future__ import annotations

from itertools import count
from pathlib import Path
from typing import Any

from qgis.core import QgsProject, QgsRasterLayer
from qgis.PyQt.QtCore import QUrl
from qgis.PyQt.QtGui import QDesktopServices

from ..canvas.layers import MOST_PHOTOS
from ..styles import style_layer
from .desk import Desk


def export_jobs(desk: Desk, place: Path) -> list[tuple[str, dict[str, Any]]]:
    """Each export has a new folder in ``place``, since an earlier one may have been edited, or be open."""
    queue = desk.sitting.review.queue
    folder = next(path for number in count(1) if not (path := place / f"{queue.stem}_delivery_{number}").exists())
    arguments = {"queue": queue, "out": folder, "classes": desk.view.sheets.moved_classes()}
    return [("apply", arguments), ("report", {**arguments, "target": desk.sitting.bookmark.target})]


def present(applied: dict[str, Any], reported: dict[str, Any], visible: bool) -> None:
    project = QgsProject.instance()
    for path in applied["rasters"][:MOST_PHOTOS]:
        options = QgsRasterLayer.LayerOptions()
        options.skipCrsValidation = True
        layer = QgsRasterLayer(path, Path(path).stem, "gdal", options)
        style_layer(layer)
        project.addMapLayer(layer, False)
        project.layerTreeRoot().insertLayer(0, layer).setItemVisibilityChecked(visible)
    QDesktopServices.openUrl(QUrl.fromLocalFile(reported["page"]))
