"""The dock's Finish button: asking for the specification, delivering the map, loading it and opening its report."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from qgis.core import QgsProject, QgsVectorLayer
from qgis.PyQt.QtCore import QUrl
from qgis.PyQt.QtGui import QDesktopServices

from ...engine.files.atomic import unused_folder
from ...engine.legend import Legend
from ...engine.options import ApplyOptions, ReportOptions
from ..canvas.layers import MAX_PHOTOS
from ..i18n import tr
from ..result_layers import add_result, source_polygons
from ..setup.engine import job
from ..styles import raster_tags, style_by_values
from ..tasks import EngineTask, Step
from ..widgets.basic import number
from ..widgets.message_bar import MessageBar
from .controller import ReviewController
from .delivery_dialog import DeliveryDialog
from .job_runner import JobRunner


class ExportFlow:
    """Delivers the open review in the background. The review takes no decisions meanwhile.

    The delivered polygons then show, until the review goes on to another item. ``close_review`` is offered afterwards.

    Attributes:
        dialog: The latest form, or None.
    """

    def __init__(self, runner: JobRunner, messages: MessageBar, close_review: Callable[[], None]) -> None:
        self._runner, self._messages, self._close_review = runner, messages, close_review
        self._controller: ReviewController | None = None
        self.dialog: DeliveryDialog | None = None

    def start(self, controller: ReviewController) -> None:
        """Show the form, and deliver the corrected map and its report if it is accepted."""
        if self._runner.busy:
            return
        self.review_closed()
        self._controller, info = controller, controller.session.info
        fields = _map_fields(controller.review_canvas.sheets.locate(info.sources[0].classes))
        self.dialog = DeliveryDialog(controller.page.window(), info, fields)
        self.dialog.accepted.connect(partial(self._deliver, controller, self.dialog))
        self.dialog.open()

    def review_closed(self) -> None:
        """Close the form. A running export finishes, but adds no layers, as the project may be another by then."""
        if self.dialog is not None:
            self.dialog.reject()
            self.dialog.deleteLater()
        self._controller = self.dialog = None

    def _deliver(self, controller: ReviewController, dialog: DeliveryDialog) -> None:
        # The Team tab judges the sheets by the same targets as the delivered report.
        reporting = ReportOptions(**ReportOptions.own(dialog.values()))
        controller.session.bookmark.class_targets = list(reporting.class_targets)
        controller.session.save_position()
        steps = partial(self._steps, controller, dialog.parent_folder(controller.session.review.queue), dialog.values())
        self._runner.run(tr("Exporting the corrected map"), steps, partial(self._ended, controller))

    def _steps(self, controller: ReviewController, parent_folder: Path, values: dict[str, Any]) -> list[Step]:
        steps = export_jobs(controller, parent_folder, values)
        controller.exporting = True
        return steps

    def _ended(self, controller: ReviewController, task: EngineTask) -> None:
        controller.exporting, is_open = False, controller is self._controller
        if task.complete:
            delivery, report = task.results
            if is_open:
                add_delivery(delivery, report, controller.session.info.legend)
                self._hide_once_work_goes_on(controller)
            open_report(report["page"])
            faults = delivery["check"]["faults"]
            text = tr("The corrected map and its report are in {folder}.").format(folder=Path(report["page"]).parent)
            check = (
                tr("Faults in the final check: {count}. A layer marks them.")
                if faults
                else tr("The final check passed.")
            )
            show = (tr("Close the review and show the map"), self._close_review) if is_open else None
            # The warnings go first, so that the result and its button stay at the top of the bar.
            self._runner.show_messages(task)
            task.warnings.clear()
            self._messages.post("job", f"{text} {check.format(count=number(faults))}", show, warning=bool(faults))
        elif task.error and is_open and not self._runner.lacks_engine(task.error):
            self._messages.post("job", task.error, (tr("Back to the form…"), partial(self.start, controller)))
            task.error = None

    def _hide_once_work_goes_on(self, controller: ReviewController) -> None:
        """Hide the delivered layers at the next item, whose photo they would cover, or now at a blind audit point."""
        canvas, session = controller.review_canvas, controller.session
        finished_at = session.bookmark.key

        def item_shown() -> None:
            if session.blind or session.bookmark.key != finished_at:
                canvas.item_shown.disconnect(item_shown)
                canvas.layers.hide_maps()

        canvas.item_shown.connect(item_shown)
        item_shown()


def _map_fields(classes: Path) -> dict[str, bool] | None:
    """Return whether each field of the polygon map behind a class raster is numeric, or None for a raster map.

    The class field is left out, since it can hold neither ids nor areas.
    """
    if (source := source_polygons(classes)) is None or (tags := raster_tags(classes)) is None:
        return None
    options = QgsVectorLayer.LayerOptions(loadDefaultStyle=False)
    options.skipCrsValidation = True
    fields = QgsVectorLayer(source, "", "ogr", options).fields()
    return {field.name(): field.isNumeric() for field in fields if field.name() != tags.settings["map"].get("field")}


def export_jobs(controller: ReviewController, parent_folder: Path, values: dict[str, Any]) -> list[Step]:
    """Return the ``apply`` and ``report`` jobs of the open review, with the options in ``values``.

    Each export gets a new folder in ``parent_folder``, since an earlier one may have been edited or be open.
    """
    queue = controller.session.review.queue
    folder = unused_folder(parent_folder, f"{queue.stem}_delivery")
    files = {"queue": queue, "out": folder, "classes": controller.review_canvas.sheets.moved_classes()}
    reporting = {**ReportOptions.own(values), "target": controller.session.bookmark.target}
    return [job("apply", {**files, **ApplyOptions.own(values)}), job("report", {**files, **reporting})]


def add_delivery(result: dict[str, Any], report: dict[str, Any], legend: Legend) -> None:
    """Add the results of ``apply`` and ``report`` to the project.

    The polygons and any faults are shown, and the other layers are switched off.
    """
    root = QgsProject.instance().layerTreeRoot()
    extras = [add_result(path, Path(path).stem) for path in result["rasters"][:MAX_PHOTOS]]
    for path, name, field in zip(result["copies"], result["copy_layers"], result["copy_fields"]):
        style_by_values(add_result(f"{path}|layername={name}", Path(path).name), field, legend)
    if not result["copies"]:
        add_result(result["polygons"], tr("Corrected polygons"))
    extras.append(add_result(f"{result['changes']}|layername=changes", tr("Changes")))
    if len(report["sheets"]) > 1 and any(sheet["verdict"] for sheet in report["sheets"]):
        extras.append(add_result(report["sheet_layer"], tr("Verdicts of the sheets")))
    if result["check"]["faults"]:
        add_result(result["check"]["layer"], tr("Faults of the final check"))
    for layer in extras:
        root.findLayer(layer).setItemVisibilityChecked(False)
        root.findLayer(layer).setExpanded(False)


def open_report(page: str) -> None:
    """Open the report's HTML file in the default browser."""
    QDesktopServices.openUrl(QUrl.fromLocalFile(page))
