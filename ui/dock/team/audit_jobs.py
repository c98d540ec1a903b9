"""The Team tab's background jobs: adding audit points, and showing the sheets' verdicts as a layer."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from qgis.core import QgsProcessingUtils, QgsProject
from qgis.PyQt.QtCore import QObject, pyqtSignal
from qgis.PyQt.QtWidgets import QSpinBox, QWidget

from ....engine.auditing.advice import Advice
from ....engine.errors import MapTriageError
from ....engine.files.atomic import unused_folder
from ....engine.options.queues import MAX_AUDIT_POINTS
from ....engine.review.progress_stats import audit_acceptance
from ....engine.review.session import ReviewSession
from ...i18n import tr
from ...result_layers import SHOWS_MAP, add_result
from ...setup.engine import job
from ...tasks import EngineTask
from ...widgets.basic import combo, number, percent, tip
from ...widgets.message_bar import MessageBar
from ..job_runner import JobRunner
from .dialogs import LeadDialog

_VERDICTS_OF = "maptriage/verdicts_of"
"""The custom property in which a layer of verdicts names its queue, so that a newer layer replaces it."""
_USUAL_POINTS = 100


class AuditDialog(LeadDialog):
    """Asks how many audit points to add and where, starting from the audit's own advice."""

    def __init__(self, parent: QWidget, session: ReviewSession, act: Callable[..., object]) -> None:
        self._target = session.bookmark.target
        self._advice: Advice = audit_acceptance(session.review, **session.bookmark.targets).advice
        add = QSpinBox(minimum=1, maximum=MAX_AUDIT_POINTS, singleStep=10)
        add.setValue(self._advice.points if self._advice.code.startswith("add_") else _USUAL_POINTS)
        fields = {"add": tip(add, tr("How many points to add in all."))}
        if len(session.info.sources) > 1:
            sheets = [(name, [name]) for name in session.info.sheet_names]
            places = [(tr("All sheets"), "map"), (tr("The undecided sheets"), "undecided"), *sheets]
            fields["sheet"] = combo(places, tr("Where the points are drawn."))
            fields["sheet"].setCurrentIndex(int(self._advice.code == "add_to_sheets"))
        super().__init__(parent, tr("Add audit points"), fields, act)

    def options(self) -> dict[str, Any]:
        options = super().options()
        place = options.pop("sheet", "map")
        return {**options, "sheet": place if isinstance(place, list) else [], "undecided": place == "undecided"}

    def describe(self) -> str:
        advice = self._advice
        text = {
            "add_points": tr("About {count} more points should decide the whole map."),
            "add_to_sheets": tr("About {count} more points should decide {sheets} of the undecided sheets."),
            "answer_points": tr("{count} point(s) are still unanswered. Answer them before you add more."),
            "settle_unsure": tr("Unsure answers keep the result open. Settle them before you add more points."),
            "too_near": tr(
                "The accuracy is too near the target to be decided at a sane cost. Correct the map further."
            ),
            "no_audit": tr("This queue has no audit yet."),
        }.get(advice.code, tr("The audit needs no more points."))
        target = tr("The target is {target}, as set on the Progress tab. Added points cannot be taken back.")
        advised = text.format(count=number(advice.points), sheets=number(len(advice.sheets)))
        return f"{advised}\n{target.format(target=percent(self._target, 1))}"


class AuditJobs(QObject):
    """Runs the jobs ``audit`` and ``report`` on the open review, through the dock's job runner.

    Attributes:
        runner: The dock's job runner, which the dock sets.
        moved_classes: Returns the class rasters that the reviewer has located elsewhere. The dock sets it too.
        points_added: A signal that the journal has new audit points.
        layer_added: A signal with the layer of the sheets' verdicts.
    """

    points_added = pyqtSignal()
    layer_added = pyqtSignal(object)

    def __init__(self, session: ReviewSession, message_bar: MessageBar, parent: QObject) -> None:
        super().__init__(parent)
        self._session, self._message_bar, self._closed = session, message_bar, False
        self.runner: JobRunner | None = None
        self.moved_classes: Callable[[], object] = list

    def close(self) -> None:
        """Let a running job finish, but show nothing of it, since the project may be another one by then."""
        self._closed = True

    def add_points(self, options: dict[str, Any]) -> None:
        """Start ``audit`` with these options. ``MapTriageError`` is raised if another job is running."""
        arguments = {**options, "lead": self._session.review.reviewer}
        self._run(tr("Adding audit points"), "audit", arguments, self._show_points)

    def show_verdicts(self) -> None:
        """Start ``report`` in a temporary folder. ``MapTriageError`` is raised if another job is running."""
        folder = unused_folder(Path(QgsProcessingUtils.tempFolder()), "verdicts")
        self._run(tr("Judging the sheets"), "report", {"out": folder}, self._show_layer)

    def hide_verdicts(self) -> None:
        """Switch off the layer of verdicts. It stays in the project."""
        for node in filter(None, map(QgsProject.instance().layerTreeRoot().findLayer, self._verdict_layers())):
            node.setItemVisibilityChecked(False)

    def _verdict_layers(self) -> list[str]:
        layers = QgsProject.instance().mapLayers().items()
        return [key for key, layer in layers if layer.customProperty(_VERDICTS_OF) == self._session.info.queue_id]

    def _run(self, title: str, name: str, arguments: dict[str, Any], then: Callable[[dict[str, Any]], None]) -> None:
        if self.runner is None or self.runner.busy:
            raise MapTriageError("lead_must_wait")
        session = self._session
        shared = {"queue": session.review.queue, "classes": self.moved_classes(), **session.bookmark.targets}
        self.runner.run(title, lambda: [job(name, {**shared, **arguments})], partial(self._ended, then))

    def _ended(self, then: Callable[[dict[str, Any]], None], task: EngineTask) -> None:
        if task.complete and not self._closed:
            task.warnings.clear()  # They are about the journals and the concerns, which the dock shows already.
            then(task.results[0])

    def _show_points(self, result: dict[str, Any]) -> None:
        self.points_added.emit()
        text = tr("{added} point(s) were added. The audit now has {points}.")
        self._message_bar.post("job", text.format(**{x: number(result[x]) for x in ("added", "points")}), warning=False)

    def _show_layer(self, result: dict[str, Any]) -> None:
        QgsProject.instance().removeMapLayers(self._verdict_layers())
        layer = add_result(f"{result['sheet_layer']}|layername=sheets", tr("Verdicts of the sheets"))
        layer.removeCustomProperty(SHOWS_MAP)  # It shows no class, so it may stay visible during the review.
        layer.setCustomProperty(_VERDICTS_OF, self._session.info.queue_id)
        self.layer_added.emit(layer)
        verdicts = [sheet["verdict"] for sheet in result["sheets"]]
        counts = {str(key): number(verdicts.count(key)) for key in ("pass", "fail", "undecided", None)}
        text = tr("Sheets: {passed} pass, {failed} fail, {undecided} undecided, {none} without a verdict.")
        text = text.format(
            passed=counts["pass"], failed=counts["fail"], undecided=counts["undecided"], none=counts["None"]
        )
        self._message_bar.post("job", text, warning=False)
