"""The dock itself: it starts, opens, finishes and closes reviews."""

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
from ..setup.engine import need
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
    folders = QgsProcessingUtils.tempFolder(), tempfile.gettempdir()
    return any(path.resolve().is_relative_to(Path(folder).resolve()) for folder in folders)


class ReviewDock(QgsDockWidget):
    def __init__(self, iface: Any) -> None:
        super().__init__(tr("MapTriage Review"), iface.mainWindow())
        self.setObjectName("maptriage_review")
        self._iface, self._canvas = iface, iface.mapCanvas()
        self.desk: ReviewController | None = None
        self._claim: QueueLock | None = None
        self._waiting: Callable[[], None] | None = None
        self.keys, self._memory = Shortcuts(self), ProjectState(self)
        self.notices, self.jobs, self.start_page = MessageBar(), JobBar(), StartPage(self._canvas)
        self.setWidget(QWidget())
        self.widget().setLayout(padded(column(self.notices, self.jobs, self.start_page)))
        self.widget().layout().setStretch(2, 1)
        self.setMinimumWidth(self.fontMetrics().horizontalAdvance("0") * 42)
        self.start_page.starting.connect(self._start)
        self.start_page.opening.connect(self.open_queue)
        self.jobs.busy.connect(self.start_page.setDisabled)
        self.keys.pressed.connect(self._command)
        self._memory.recalled.connect(self.open_queue)
        self._memory.forgotten.connect(self.close_queue)
        self.visibilityChanged.connect(self._listen)
        self._canvas.mapToolSet.connect(self._listen)

    def remove(self) -> None:
        self.jobs.abandon()
        self.close_queue()
        self._canvas.mapToolSet.disconnect(self._listen)
        self._memory.remove()
        self.keys.remove()

    def open_queue(self, queue: Path, anyway: bool = False) -> None:
        self.close_queue()
        self.setUserVisible(True)
        name = self.start_page.reviewer.text()
        try:
            sitting = ReviewSession(queue, name, Path(QgsApplication.qgisSettingsDirPath(), "maptriage", "bookmarks"))
            self._claim = claim = QueueLock(sitting.review.journal)
            if claim.taken and not anyway:
                text = tr(
                    "{name} has this queue open in another QGIS, on {machine}. Close it there, or give your own name."
                )
                remedy = tr("Open anyway"), partial(self.open_queue, queue, True)
                self.notices.post("opening", text.format(name=sitting.review.reviewer, machine=claim.machine()), remedy)
                return
            self.desk = ReviewController(self._iface, self.keys, self.notices, sitting)
        except MapTriageError as error:
            self.close_queue()
            self.notices.post("opening", error, None if queue.exists() else (tr("Locate…"), self.start_page.ask))
            return
        QgsSettings().setValue(REVIEWER, name)
        QgsSettings().setValue(LAST_QUEUE, str(sitting.review.queue))
        self._memory.remember(sitting.review.queue)
        self._greet(sitting, claim)
        self.start_page.hide()
        self.widget().layout().addWidget(self.desk.page, 1)
        self._canvas.setMapTool(self.desk.view.tool)
        self._listen()
        self.desk.page.show()
        self.desk.page.setFocus()

    def close_queue(self) -> None:
        desk, self.desk, self._waiting = self.desk, None, None
        self._listen()
        if desk is not None:
            desk.close()
        if self._claim is not None:
            self._claim.release()
        self._claim = None
        self.notices.withdraw_all()
        self.start_page.follow()
        self.start_page.show()

    def _greet(self, sitting: ReviewSession, claim: QueueLock) -> None:
        queue, dealt = sitting.review.queue, sitting.info.settings["reviewers"]
        if not claim.held and not claim.taken:
            text = tr("{folder} is read-only or full. You can look, but decisions cannot be saved until that is fixed.")
            self.notices.post("saving", text.format(folder=queue.parent))
        if dealt and sitting.review.reviewer.casefold() not in [name.casefold() for name in dealt]:
            text = tr("This queue is shared among {names}. You are none of them, so you see all of it.")
            self.notices.post("opening", text.format(names=", ".join(dealt)))
        elif claim.shared(queue) and not dealt:
            text = tr(
                "Another reviewer has this queue open too. You each have a journal, and see the other's decisions."
            )
            self.notices.post("opening", text, warning=False)
        if any(is_temporary(folder) for folder in {path.parent for path in files_of(queue, sitting.info)}):
            text = tr("This queue or its map is in a temporary folder. When that is emptied, the review is lost.")
            self.notices.post("temporary", text, (tr("Move it…"), self._ask_where_to_move))
        if not any(source.photo for source in sitting.info.sources):
            self.notices.post(
                "imagery", tr("This queue names no photo. Add your imagery to the project."), warning=False
            )

    def _ask_where_to_move(self) -> None:
        if place := QFileDialog.getExistingDirectory(self, tr("Move the review into")):
            self.move_review(Path(place))

    def move_review(self, place: Path) -> None:
        """The review is closed meanwhile, so that no decision is left behind."""
        if self.desk is None or self.jobs.task is not None:
            return
        queue = self.desk.sitting.review.queue
        folder = unused_folder(place, f"{queue.stem}_review")
        self.close_queue()

        def moved(task: EngineTask) -> None:
            if self._memory.queue == queue:  # Otherwise the project is another one by now.
                self.open_queue(task.results[0] if task.complete else queue)
            if task.complete:
                self.notices.post("job", tr("The review is now in {folder}.").format(folder=folder), warning=False)
            self._tell(task)

        self.jobs.start(
            tr("Moving the review"), [lambda x: copy_review(queue, folder, is_temporary, Progress.of(x))], moved
        )

    def _listen(self, *_: object) -> None:
        """The canvas's keys are left to QGIS while one of its editing tools is in use."""
        widgets = [self.desk.page] if self.desk is not None and self.isVisible() else []
        if self.desk is not None:
            self.desk.view.set_shown(self.isVisible())
        self.keys.listen_on([*widgets, self._canvas] if widgets and not is_editing(self._canvas) else widgets)

    def _command(self, name: str) -> None:
        if name == "close":
            self.close_queue()
            self._memory.remember(None)
        elif name == "finish" and self.desk is not None:
            self._finish(self.desk.sitting.review.queue.parent)

    def _start(self) -> None:
        self.notices.withdraw_all()
        try:
            self.jobs.start(tr("Mapping the photo"), self.start_page.steps(), self._started)
        except MapTriageError as error:
            self._refuse(error, self._start)

    def _refuse(self, error: MapTriageError, again: Callable[[], None] | None = None) -> None:
        about_engine = error.code == "no_engine" or error.code.startswith("engine_")
        self._waiting = again if about_engine else None
        self.notices.post("job", error, (tr("Set up the engine…"), need.unmet.emit) if about_engine else None)

    def resume(self) -> None:
        """Go on with what had found no engine."""
        waiting, self._waiting = self._waiting, None
        if waiting and self.jobs.task is None:
            waiting()

    def _started(self, task: EngineTask) -> None:
        if task.complete:
            self.open_queue(Path(task.results[-1]["queue"]))
        self._tell(task)

    def _finish(self, place: Path) -> None:
        if self.desk is None or self.jobs.task is not None:
            return
        self.notices.withdraw("job")
        try:
            then = partial(self._finished, self.desk)
            self.jobs.start(tr("Exporting the corrected map"), export_jobs(self.desk, place), then)
            self.desk.exporting = True
        except MapTriageError as error:
            self._refuse(error, partial(self._finish, place))

    def _finish_elsewhere(self) -> None:
        if place := QFileDialog.getExistingDirectory(self, tr("Export into")):
            self._finish(Path(place))

    def _finished(self, desk: ReviewController, task: EngineTask) -> None:
        desk.exporting = False
        if task.complete:
            if desk is self.desk:  # Otherwise the project may be another one by now.
                add_corrected(task.results[0]["rasters"])
            open_report(task.results[1]["page"])
            text = tr("The corrected map and its report are in {folder}.").format(
                folder=Path(task.results[1]["page"]).parent
            )
            self.notices.post("job", text, warning=False)
        elif task.error and task.error.code == "unwritable":
            self.notices.post("job", task.error, (tr("Export elsewhere…"), self._finish_elsewhere))
        self._tell(task)

    def _tell(self, task: EngineTask) -> None:
        if task.error:
            self._refuse(task.error)
        if task.warnings:
            self.notices.post("warnings", "\n".join(dict.fromkeys(task.warnings)))
