"""The dock's Finish button: exporting the corrected map, adding it to the project, opening the report."""

from __future__ import annotations

from functools import partial
from pathlib import Path

from qgis.core import QgsProject, QgsRasterLayer
from qgis.PyQt.QtCore import QUrl
from qgis.PyQt.QtGui import QDesktopServices
from qgis.PyQt.QtWidgets import QFileDialog

from ...engine.files.atomic import unused_folder
from ..canvas.layers import MAX_PHOTOS, hide_for_review
from ..i18n import tr
from ..setup.engine import job
from ..styles import style_layer
from ..tasks import EngineTask, Step
from ..widgets.message_bar import MessageBar
from .controller import ReviewController
from .job_runner import JobRunner


class ExportFlow:
    """Exports the open review in the background. The review takes no decisions meanwhile."""

    def __init__(self, runner: JobRunner, messages: MessageBar) -> None:
        self._runner, self._messages = runner, messages
        self._controller: ReviewController | None = None

    def start(self, controller: ReviewController, parent_folder: Path | None = None) -> None:
        """Export the corrected map and its report to a new folder in ``parent_folder``, or else beside the queue."""
        self._controller = controller
        steps = partial(self._steps, controller, parent_folder or controller.session.review.queue.parent)
        self._runner.run(tr("Exporting the corrected map"), steps, partial(self._ended, controller))

    def review_closed(self) -> None:
        """Let a running export finish, but add no layers to the project, which may be another one by then."""
        self._controller = None

    def _steps(self, controller: ReviewController, parent_folder: Path) -> list[Step]:
        steps = export_jobs(controller, parent_folder)
        controller.exporting = True
        return steps

    def _ask_for_folder(self) -> None:
        parent_folder = QFileDialog.getExistingDirectory(self._messages, tr("Export into"))
        if parent_folder and self._controller is not None:
            self.start(self._controller, Path(parent_folder))

    def _ended(self, controller: ReviewController, task: EngineTask) -> None:
        controller.exporting = False
        if task.complete:
            if controller is self._controller:
                add_corrected(task.results[0]["rasters"])
            open_report(page := task.results[1]["page"])
            text = tr("The corrected map and its report are in {folder}.").format(folder=Path(page).parent)
            self._messages.post("job", text, warning=False)
        elif task.error and task.error.code == "unwritable":
            self._messages.post("job", task.error, (tr("Export elsewhere…"), self._ask_for_folder))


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
