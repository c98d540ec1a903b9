"""The steps of the dock's Finish button: exporting the corrected map, adding it to the project, opening the report."""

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
    """Return the ``apply`` and ``report`` jobs of the open review.

    Each export gets a new folder in ``parent_folder``, since an earlier one may have been edited or be open.
    """
    queue = controller.session.review.queue
    folder = unused_folder(parent_folder, f"{queue.stem}_delivery")
    arguments = {"queue": queue, "out": folder, "classes": controller.review_canvas.sheets.moved_classes()}
    return [job("apply", arguments), job("report", {**arguments, "target": controller.session.bookmark.target})]


def add_corrected(rasters: list[str]) -> None:
    """Add up to ``MAX_PHOTOS`` corrected rasters to the project. They stay hidden until the review is closed."""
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
    """Open the report's HTML file in the default browser."""
    QDesktopServices.openUrl(QUrl.fromLocalFile(page))
