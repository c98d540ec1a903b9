"""The review dock's top-level widget."""

from __future__ import annotations

import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from qgis.core import QgsApplication, QgsProcessingUtils, QgsSettings
from qgis.gui import QgsDockWidget
from qgis.PyQt.QtWidgets import QFileDialog, QWidget

from ...engine.errors import MapTriageError
from ...engine.files.atomic import unused_folder
from ...engine.progress import Progress
from ...engine.review.session import ReviewSession
from ...engine.store.relocate import copy_review, files_of
from ..canvas.map_tool import is_editing
from ..i18n import tr
from ..setup.engine import engine_signals
from ..tasks import EngineTask
from ..widgets.basic import column, padded
from ..widgets.job_bar import JobBar
from ..widgets.message_bar import MessageBar
from .controller import ReviewController
from .export import add_corrected, export_jobs, open_report
from .project_state import ProjectState
from .queue_lock import QueueLock
from .shortcuts import Shortcuts
from .start_page import LAST_QUEUE, REVIEWER, StartPage


def is_temporary(path: Path) -> bool:
    """Return whether a path is in Processing's or the system's temporary folder."""
    folders = QgsProcessingUtils.tempFolder(), tempfile.gettempdir()
    return any(path.resolve().is_relative_to(Path(folder).resolve()) for folder in folders)


class ReviewDock(QgsDockWidget):
    """The QGIS dock widget that starts, opens, exports and closes reviews.

    It shows the ``StartPage`` while ``controller`` is None, and otherwise that controller's ``ReviewPage``. ``keys``
    holds the keyboard shortcuts.
    """

    def __init__(self, iface: Any) -> None:
        super().__init__(tr("MapTriage Review"), iface.mainWindow())
        self.setObjectName("maptriage_review")
        self._iface, self._canvas = iface, iface.mapCanvas()
        self.controller: ReviewController | None = None
        self._queue_lock: QueueLock | None = None
        self._waiting: Callable[[], None] | None = None
        self.keys, self._project_state = Shortcuts(self), ProjectState(self)
        self.message_bar, self.jobs, self.start_page = MessageBar(), JobBar(), StartPage(self._canvas)
        self.setWidget(QWidget())
        self.widget().setLayout(padded(column(self.message_bar, self.jobs, self.start_page)))
        self.widget().layout().setStretch(2, 1)
        self.setMinimumWidth(self.fontMetrics().horizontalAdvance("0") * 42)
        self.start_page.starting.connect(self._start)
        self.start_page.opening.connect(self.open_queue)
        self.jobs.busy.connect(self.start_page.setDisabled)
        self.keys.pressed.connect(self._command)
        self._project_state.queue_restored.connect(self.open_queue)
        self._project_state.project_cleared.connect(self.close_queue)
        self.visibilityChanged.connect(self._update_shortcuts)
        self._canvas.mapToolSet.connect(self._update_shortcuts)

    def remove(self) -> None:
        """Cancel any job, close the review and disconnect from QGIS, before the plugin is unloaded."""
        self.jobs.abandon()
        self.close_queue()
        self._canvas.mapToolSet.disconnect(self._update_shortcuts)
        self._project_state.remove()
        self.keys.remove()

    def open_queue(self, queue: Path, anyway: bool = False) -> None:
        """Open a queue under the name on the start page, or show why it cannot be opened.

        With ``anyway``, it is opened even if the same reviewer has it open in another QGIS.
        """
        self.close_queue()
        self.setUserVisible(True)
        name = self.start_page.reviewer.text()
        try:
            session = ReviewSession(queue, name, Path(QgsApplication.qgisSettingsDirPath(), "maptriage", "bookmarks"))
            self._queue_lock = lock = QueueLock(session.review.journal)
            if lock.taken and not anyway:
                text = tr(
                    "{name} has this queue open in another QGIS, on {machine}. Close it there, or give your own name."
                )
                remedy = tr("Open anyway"), partial(self.open_queue, queue, True)
                self.message_bar.post(
                    "opening", text.format(name=session.review.reviewer, machine=lock.machine()), remedy
                )
                return
            self.controller = ReviewController(self._iface, self.keys, self.message_bar, session)
        except MapTriageError as error:
            self.close_queue()
            self.message_bar.post("opening", error, None if queue.exists() else (tr("Locate…"), self.start_page.ask))
            return
        QgsSettings().setValue(REVIEWER, name)
        QgsSettings().setValue(LAST_QUEUE, str(session.review.queue))
        self._project_state.remember(session.review.queue)
        self._post_opening_messages(session, lock)
        self.start_page.hide()
        self.widget().layout().addWidget(self.controller.page, 1)
        self._canvas.setMapTool(self.controller.review_canvas.tool)
        self._update_shortcuts()
        self.controller.page.show()
        self.controller.page.setFocus()

    def close_queue(self) -> None:
        """Close the open review, if there is one, and show the start page."""
        controller, self.controller, self._waiting = self.controller, None, None
        self._update_shortcuts()
        if controller is not None:
            controller.close()
        if self._queue_lock is not None:
            self._queue_lock.release()
        self._queue_lock = None
        self.message_bar.withdraw_all()
        self.start_page.refresh()
        self.start_page.show()

    def _post_opening_messages(self, session: ReviewSession, lock: QueueLock) -> None:
        queue, assigned = session.review.queue, session.info.settings["reviewers"]
        if not lock.held and not lock.taken:
            text = tr("{folder} is read-only or full. You can look, but decisions cannot be saved until that is fixed.")
            self.message_bar.post("saving", text.format(folder=queue.parent))
        if assigned and session.review.reviewer.casefold() not in [name.casefold() for name in assigned]:
            text = tr("This queue is shared among {names}. You are none of them, so you see all of it.")
            self.message_bar.post("opening", text.format(names=", ".join(assigned)))
        elif lock.shared(queue) and not assigned:
            text = tr(
                "Another reviewer has this queue open too. You each have a journal, and see the other's decisions."
            )
            self.message_bar.post("opening", text, warning=False)
        if any(is_temporary(folder) for folder in {path.parent for path in files_of(queue, session.info)}):
            text = tr("This queue or its map is in a temporary folder. When that is emptied, the review is lost.")
            self.message_bar.post("temporary", text, (tr("Move it…"), self._ask_where_to_move))
        if not any(source.photo for source in session.info.sources):
            self.message_bar.post(
                "imagery", tr("This queue names no photo. Add your imagery to the project."), warning=False
            )

    def _ask_where_to_move(self) -> None:
        if parent_folder := QFileDialog.getExistingDirectory(self, tr("Move the review into")):
            self.move_review(Path(parent_folder))

    def move_review(self, parent_folder: Path) -> None:
        """Copy the review and its temporary rasters to a new folder in ``parent_folder``, and open the copy.

        The review is closed during the copy, so that no decision is left behind.
        """
        if self.controller is None or self.jobs.task is not None:
            return
        queue = self.controller.session.review.queue
        folder = unused_folder(parent_folder, f"{queue.stem}_review")
        self.close_queue()

        def moved(task: EngineTask) -> None:
            if self._project_state.queue == queue:  # Otherwise the project is another one by now.
                self.open_queue(task.results[0] if task.complete else queue)
            if task.complete:
                self.message_bar.post("job", tr("The review is now in {folder}.").format(folder=folder), warning=False)
            self._show_task_messages(task)

        self.jobs.start(
            tr("Moving the review"), [lambda x: copy_review(queue, folder, is_temporary, Progress.of(x))], moved
        )

    def _update_shortcuts(self, *_: object) -> None:
        """Enable the keys on the page and the canvas while a review is visible.

        The canvas's keys are left to QGIS while one of its editing tools is in use.
        """
        widgets = [self.controller.page] if self.controller is not None and self.isVisible() else []
        if self.controller is not None:
            self.controller.review_canvas.set_shown(self.isVisible())
        self.keys.listen_on([*widgets, self._canvas] if widgets and not is_editing(self._canvas) else widgets)

    def _command(self, name: str) -> None:
        if name == "close":
            self.close_queue()
            self._project_state.remember(None)
        elif name == "finish" and self.controller is not None:
            self._finish(self.controller.session.review.queue.parent)

    def _start(self) -> None:
        """Start the jobs that map the photo chosen on the start page."""
        self.message_bar.withdraw_all()
        try:
            self.jobs.start(tr("Mapping the photo"), self.start_page.steps(), self._started)
        except MapTriageError as error:
            self._show_job_error(error, self._start)

    def _show_job_error(self, error: MapTriageError, again: Callable[[], None] | None = None) -> None:
        """Show a job's error. If the engine is the cause, offer the set-up, and keep ``again`` for ``resume``."""
        about_engine = error.code == "no_engine" or error.code.startswith("engine_")
        self._waiting = again if about_engine else None
        self.message_bar.post(
            "job", error, (tr("Set up the engine…"), engine_signals.engine_missing.emit) if about_engine else None
        )

    def resume(self) -> None:
        """Retry the job that could not start without an engine."""
        waiting, self._waiting = self._waiting, None
        if waiting and self.jobs.task is None:
            waiting()

    def _started(self, task: EngineTask) -> None:
        if task.complete:
            self.open_queue(Path(task.results[-1]["queue"]))
        self._show_task_messages(task)

    def _finish(self, parent_folder: Path) -> None:
        """Start the export of the corrected map and its report."""
        if self.controller is None or self.jobs.task is not None:
            return
        self.message_bar.withdraw("job")
        try:
            then = partial(self._finished, self.controller)
            self.jobs.start(tr("Exporting the corrected map"), export_jobs(self.controller, parent_folder), then)
            self.controller.exporting = True
        except MapTriageError as error:
            self._show_job_error(error, partial(self._finish, parent_folder))

    def _export_to_other_folder(self) -> None:
        if parent_folder := QFileDialog.getExistingDirectory(self, tr("Export into")):
            self._finish(Path(parent_folder))

    def _finished(self, controller: ReviewController, task: EngineTask) -> None:
        controller.exporting = False
        if task.complete:
            if controller is self.controller:  # Otherwise the project may be another one by now.
                add_corrected(task.results[0]["rasters"])
            open_report(task.results[1]["page"])
            text = tr("The corrected map and its report are in {folder}.").format(
                folder=Path(task.results[1]["page"]).parent
            )
            self.message_bar.post("job", text, warning=False)
        elif task.error and task.error.code == "unwritable":
            self.message_bar.post("job", task.error, (tr("Export elsewhere…"), self._export_to_other_folder))
        self._show_task_messages(task)

    def _show_task_messages(self, task: EngineTask) -> None:
        if task.error:
            self._show_job_error(task.error)
        if task.warnings:
            self.message_bar.post("warnings", "\n".join(dict.fromkeys(task.warnings)))
