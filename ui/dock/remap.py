"""Remap with my corrections in the dock: the two background jobs, and the question between them."""

from __future__ import annotations

import shutil
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from qgis.PyQt.QtCore import QObject, pyqtSignal
from qgis.PyQt.QtWidgets import QFileDialog, QWidget

from ...engine.errors import MapTriageError
from ...engine.files.atomic import unused_folder, writing
from ...engine.review.decided_areas import confirmation, is_unprompted
from ...engine.runtime.server_call import call_server
from ..i18n import tr
from ..setup.engine import job, proxy_variables, required_python
from ..tasks import EngineTask, Step
from ..widgets.job_bar import JobBar
from ..widgets.message_bar import MessageBar
from .controller import ReviewController
from .remap_dialog import RemapDialog
from .review_requests import moved_files


class RemapFlow(QObject):
    """Teaches from a review and maps again, shows what would change, and builds the new queue if that is accepted.

    All that it writes goes into one new folder beside the queue, which is removed unless the new queue is built.
    Decisions wait meanwhile, so that the new map is the one that the reviewer has seen.

    Attributes:
        dialog: The question, while it is open.
        remapped: A signal with the path of the new queue.
        ended: A signal with each task that has ended, for its error and warnings.
        refused: A signal with an error that kept a job from starting.
    """

    remapped = pyqtSignal(object)
    ended = pyqtSignal(object)
    refused = pyqtSignal(object)

    def __init__(self, jobs: JobBar, message_bar: MessageBar, parent: QWidget) -> None:
        super().__init__(parent)
        self._jobs, self._message_bar, self._parent = jobs, message_bar, parent
        self._controller: ReviewController | None = None
        self._folder: Path | None = None
        self._task: EngineTask | None = None
        self.dialog: RemapDialog | None = None

    def start(self, controller: ReviewController, model: Path | None = None) -> None:
        """Start remapping an open review, unless a job is running. ``model`` replaces the map's own as the base."""
        if self._jobs.task is not None or self._controller is not None:
            return
        session, review = controller.session, controller.session.review
        self._message_bar.withdraw("job")
        self._message_bar.withdraw("warnings")
        if not any(map(is_unprompted, review.fixes.rows)) and not any(map(confirmation, review.on_unit.values())):
            text = tr("Correct or confirm some units first. Audit points teach nothing.")
            self._message_bar.post("job", text, warning=False)
            return
        point = session.point if session.blind else None
        try:
            python, folder = required_python(), unused_folder(review.queue.parent, f"{review.queue.stem}_remap")
            with writing(folder):
                folder.mkdir()
        except MapTriageError as error:
            self.refused.emit(error)
            return
        arguments = {
            "queue": review.queue,
            "out": folder,
            "model": model,
            "moved": moved_files(session, controller.review_canvas.sheets),
            "hidden": point and [point.sheet, point.row, point.col],
        }
        self._controller, self._folder, controller.exporting = controller, folder, True
        controller.similar.interrupt()
        step = partial(call_server, python, "remap.draft", arguments, proxy=proxy_variables())
        self._run(tr("Teaching from the review"), step, self._ask)

    def close(self) -> None:
        """Stop, because the review is being closed. The folder is removed once a running job has let go of it."""
        if self._task is not None and self._task is self._jobs.task:
            self._controller = None
            self._task.cancel()
        elif self._task is not None:  # The job bar has abandoned it, and will not report its end.
            self._task = None
            self._finish()
        elif self.dialog is not None:
            self.dialog.reject()

    def _run(self, title: str, step: Step, then: Callable[[ReviewController, dict[str, Any]], None]) -> None:
        self._jobs.start(title, [step], partial(self._ended, then))
        self._task = self._jobs.task

    def _ended(self, then: Callable[[ReviewController, dict[str, Any]], None], task: EngineTask) -> None:
        controller, self._task = self._controller, None
        if controller is not None and task.complete:
            then(controller, task.results[0])
        else:
            self._finish()
        if controller is not None and task.error and task.error.code == "remap_model_missing":
            self._message_bar.post("job", task.error, (tr("Locate…"), partial(self._locate_model, controller)))
        elif controller is not None:
            self.ended.emit(task)

    def _locate_model(self, controller: ReviewController) -> None:
        if folder := QFileDialog.getExistingDirectory(self._parent, tr("The folder of the model that made this map")):
            self.start(controller, Path(folder))

    def _ask(self, controller: ReviewController, remap: dict[str, Any]) -> None:
        if not remap["changes"]:
            self._finish()
            self._message_bar.post("job", tr("The new model would change nothing."), warning=False)
            return
        answers = len({row.point_id for row in controller.session.review.answer_rows})
        self.dialog = RemapDialog(self._parent, controller.session.info, remap, answers)
        self.dialog.accepted.connect(partial(self._build_queue, remap["queue_arguments"]))
        self.dialog.rejected.connect(self._finish)
        self.dialog.open()

    def _build_queue(self, arguments: dict[str, Any]) -> None:
        self._close_dialog()
        try:
            self._run(tr("Building the new queue"), job("queue", arguments), self._open)
        except MapTriageError as error:
            self._finish()
            self.refused.emit(error)

    def _open(self, controller: ReviewController, result: dict[str, Any]) -> None:
        self._folder = None
        self._finish()
        self.remapped.emit(Path(result["queue"]))
        text = tr("This is the new map, in {folder}. Your corrections were carried over.")
        self._message_bar.post("remap", text.format(folder=Path(result["queue"]).parent), warning=False)

    def _finish(self) -> None:
        """Let the review go on, and remove the folder unless it has become a review."""
        self._close_dialog()
        if self._controller is not None:
            self._controller.exporting = False
        if self._folder is not None:
            shutil.rmtree(self._folder, ignore_errors=True)
        self._controller = self._folder = None

    def _close_dialog(self) -> None:
        if self.dialog is not None:
            self.dialog.deleteLater()
        self.dialog = None
