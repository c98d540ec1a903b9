"""Exporting the corrected map and opening its report."""

from __future__ import annotations

from pathlib import Path

from qgis.core import QgsProject, QgsRasterLayer
from qgis.PyQt.QtCore import QUrl
from qgis.PyQt.QtGui import QDesktopServices

from ...engine.files.atomic import unused_folder
from ..canvas.layers import MAX_PHOTOS, hide_for_review
from ..setup.engine import job
from ..styles import style_layer
from ..tasks import Step
from .controller import ReviewController


def export_jobs(controller: ReviewController, parent_folder: Path) -> list[Step]:
    """Each export has a new folder in ``place``, since an earlier one may have been edited, or be open."""
    queue = controller.session.review.queue
    folder = unused_folder(parent_folder, f"{queue.stem}_delivery")
    arguments = {"queue": queue, "out": folder, "classes": controller.review_canvas.sheets.moved_classes()}
    return [job("apply", arguments), job("report", {**arguments, "target": controller.session.bookmark.target})]


def add_corrected(rasters: list[str]) -> None:
    """They show when the review is closed."""
    project = QgsProject.instance()
    for path in rasters[:MAX_PHOTOS]:
        options = QgsRasterLayer.LayerOptions()
        options.skipCrsValidation = True
        layer = QgsRasterLayer(path, Path(path).stem, "gdal", options)
        style_layer(layer)
        project.addMapLayer(layer, False)
        project.layerTreeRoot().insertLayer(0, layer)
        hide_for_review(project.layerTreeRoot().findLayer(layer))


def open_report(page: str) -> None:
    QDesktopServices.openUrl(QUrl.fromLocalFile(page))
