"""The dock's top-level widget, which switches between the start page, the overview, teaching and the review."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import Any

from qgis.core import QgsApplication, QgsSettings
from qgis.gui import QgsDockWidget
from qgis.PyQt.QtWidgets import QFileDialog, QWidget

from ...engine.errors import MapTriageError
from ...engine.files.atomic import unused_folder
from ...engine.progress import Progress
from ...engine.review.session import ReviewSession
from ...engine.review.state import ReviewState
from ...engine.store.relocate import copy_review
from ..canvas.map_tool import is_editing
from ..i18n import tr
from ..setup.server import EngineServer
from ..tasks import EngineTask, Step
from ..widgets.basic import column, padded
from ..widgets.job_bar import JobBar
from ..widgets.message_bar import MessageBar
from ..widgets.page_stack import PageStack
from .check_flow import CheckFlow
from .controller import ReviewController
from .export import ExportFlow
from .job_runner import JobRunner
from .net_changes import GdalMap
from .open_review_form import LAST_QUEUE, remember_samples
from .opening_messages import is_temporary, post_opening_messages
from .overview import OverviewController
from .photo_flow import PhotoFlow
from .project_state import ProjectState
from .queue_lock import QueueLock
from .remap import RemapFlow
from .shortcuts import Shortcuts
from .start_page import REVIEWER, StartPage
from .teach.controller import TeachController
from .teaching_start import TeachingStart


class ReviewDock(QgsDockWidget):
    """The QGIS dock widget. It shows the page of the one controller that is not None, or else the start page.

    Attributes:
        overview: The controller of the overview of a map.
        teach: The controller of the Teach page.
        controller: The controller of a review.
        check_flow: The jobs of "Check a map".
        export_flow: The form and the jobs of Finish.
        server: The engine server, which the pages share. Its process ends when the dock is closed.
        keys: The keyboard shortcuts, which the pages share.
    """

    def __init__(self, iface: Any) -> None:
        super().__init__(tr("MapTriage Review"), iface.mainWindow())
        self.setObjectName("maptriage_review")
        self._iface, self._canvas = iface, iface.mapCanvas()
        self.overview: OverviewController | None = None
        self.teach: TeachController | None = None
        self.controller: ReviewController | None = None
        self._queue_lock: QueueLock | None = None
        self._starter_queue: Path | None = None
        self.server, self.keys, self._project_state = EngineServer(self), Shortcuts(self), ProjectState(self)
        self.message_bar, self.jobs, self.start_page = MessageBar(), JobBar(), StartPage(self._canvas)
        self._pages, self._runner = PageStack(self.start_page), JobRunner(self.jobs, self.message_bar)
        self._photo_flow = PhotoFlow(self.start_page.map_photo, self._runner, self.message_bar)
        self.check_flow = CheckFlow(self.start_page.check_map, self._runner, self.message_bar)
        self.export_flow = ExportFlow(self._runner, self.message_bar, partial(self._command, "close"))
        self.remap = RemapFlow(self.jobs, self.message_bar, self)
        self.setWidget(QWidget())
        self.widget().setLayout(padded(column(self.message_bar, self.jobs, self._pages)))
        self.widget().layout().setStretch(2, 1)
        self.setMinimumWidth(self.fontMetrics().horizontalAdvance("0") * 42)
        self._photo_flow.mapped.connect(self.show_overview)
        self._photo_flow.ready_to_teach.connect(self.start_teaching)
        self.check_flow.checked.connect(self.open_queue)
        self.start_page.open_review.opening.connect(self._open_file)
        self.remap.remapped.connect(self.open_queue)
        self.remap.ended.connect(self._runner.show_messages)
        self.remap.refused.connect(self._runner.show_error)
        self.jobs.busy.connect(self._set_busy)
        self.keys.pressed.connect(self._command)
        self._project_state.queue_restored.connect(self.open_queue)
        self._project_state.project_cleared.connect(self.close_queue)
        self._project_state.project_cleared.connect(self._photo_flow.leave_project)
        self._project_state.project_cleared.connect(self.check_flow.leave_project)
        self.closed.connect(self._end_server)
        self.visibilityChanged.connect(self._update_shortcuts)
        self._canvas.mapToolSet.connect(self._update_shortcuts)

    def remove(self) -> None:
        """Cancel any job, close the page, end the server and disconnect from QGIS, before the plugin is unloaded."""
        self.jobs.abandon()
        self.close_queue()
        self.server.close()
        self._canvas.mapToolSet.disconnect(self._update_shortcuts)
        self._project_state.remove()
        self.keys.remove()

    def resume(self) -> None:
        """Retry what could not be done without an engine."""
        self._runner.resume()
        if self.teach is not None:
            self.teach.refresh()

    def close_queue(self) -> None:
        """Close the review, the overview or the Teach page, and show the start page."""
        current, self.overview, self.teach, self.controller = self._current, None, None, None
        self._runner.forget()
        self.export_flow.review_closed()
        self.remap.close()
        self._update_shortcuts()
        if current is not None:
            current.close()
            self.server.release()
        if self._queue_lock is not None:
            self._queue_lock.release()
        self._queue_lock = None
        self.message_bar.withdraw_all()
        self.start_page.refresh()
        self._pages.show_page(None)

    def show_overview(self, queue: Path, by_starter: bool = False) -> None:
        """Show a queue's whole map, or why it cannot be shown. ``by_starter`` says that the starter model made it."""
        self._leave_page()
        try:
            review = ReviewState(queue, self.start_page.reviewer.text())
            self._starter_queue = review.queue if by_starter else self._starter_queue
            self.overview = OverviewController(
                self._iface, self.keys, self.message_bar, review, _bookmarks(), review.queue == self._starter_queue
            )
        except MapTriageError as error:
            self.message_bar.post("opening", error, (tr("Try again"), partial(self.show_overview, queue, by_starter)))
            return
        self._enter_page(self.overview.page, review.queue)

    def open_queue(self, queue: Path, anyway: bool = False, audit_only: bool | None = None) -> None:
        """Open a queue at its item, under the name on the start page, or show why it cannot be opened.

        With ``anyway``, it is opened even if the same reviewer has it open in another QGIS. ``audit_only`` is as for
        ``ReviewSession``.
        """
        self._leave_page()
        try:
            session = ReviewSession(queue, self.start_page.reviewer.text(), _bookmarks(), audit_only, open_map=GdalMap)
            self._queue_lock = lock = QueueLock(session.review.journal)
            if lock.taken and not anyway:
                text = tr(
                    "{name} has this queue open in another QGIS, on {machine}. Close it there, or give your own name."
                ).format(name=session.review.reviewer, machine=lock.machine())
                again = partial(self.open_queue, queue, True, audit_only)
                self.message_bar.post("opening", text, (tr("Open anyway"), again))
                return
            self.controller = ReviewController(self._iface, self.keys, self.message_bar, session, self.server)
        except MapTriageError as error:
            self._refuse(queue, error)
            return
        self.controller.team.jobs.runner = self._runner
        self.controller.team.jobs.moved_classes = self.controller.review_canvas.sheets.moved_classes
        post_opening_messages(self.message_bar, session, lock, self._ask_where_to_move)
        self._canvas.setMapTool(self.controller.review_canvas.tool)
        self._enter_page(self.controller.page, session.review.queue)
        if any(source.photo for source in session.info.sources):
            self.server.start()

    def start_teaching(self, start: TeachingStart | Path) -> None:
        """Teach on some photos or go on from a file of samples, or show why that is not possible."""
        self._leave_page()
        try:
            self.teach = TeachController(self._iface, self.server, self.keys, self.message_bar, start)
        except MapTriageError as error:
            self._refuse(start if isinstance(start, Path) else start.photos[0], error)
            return
        self.teach.closed.connect(self.close_queue)
        self.teach.mapping.connect(self._photo_flow.map_taught)
        remember_samples(self.teach.samples_file)
        self._enter_page(self.teach.page, None)

    def move_review(self, parent_folder: Path) -> None:
        """Copy the review and its temporary rasters to a new folder in ``parent_folder``, and open the copy.

        The review is closed during the copy, so that no decision is left behind.
        """
        if self.controller is None or self._runner.busy:
            return
        queue = self.controller.session.review.queue
        folder = unused_folder(parent_folder, f"{queue.stem}_review")
        self.close_queue()

        def moved(task: EngineTask) -> None:
            if self._project_state.queue == queue:  # Otherwise the project is another one by now.
                self.open_queue(task.results[0] if task.complete else queue)
            if task.complete:
                self.message_bar.post("job", tr("The review is now in {folder}.").format(folder=folder), warning=False)

        steps: list[Step] = [lambda feedback: copy_review(queue, folder, is_temporary, Progress.of(feedback))]
        self._runner.run(tr("Moving the review"), lambda: steps, moved)

    @property
    def _current(self) -> OverviewController | TeachController | ReviewController | None:
        return self.overview or self.teach or self.controller

    def _leave_page(self) -> None:
        self.close_queue()
        self.setUserVisible(True)

    def _enter_page(self, page: QWidget, queue: Path | None) -> None:
        """Show a new controller's page, and remember its queue in the project and for the next start."""
        if queue:
            QgsSettings().setValue(REVIEWER, self.start_page.reviewer.text())
            QgsSettings().setValue(LAST_QUEUE, str(queue))
        self._project_state.remember(queue)
        self._pages.show_page(page)
        self._update_shortcuts()

    def _refuse(self, path: Path, error: MapTriageError) -> None:
        self.close_queue()
        locate = tr("Locate…"), self.start_page.open_review.ask
        self.message_bar.post("opening", error, None if path.exists() else locate)

    def _open_file(self, path: Path) -> None:
        (self.start_teaching if path.suffix.lower() == ".geojson" else self.open_queue)(path)

    def _ask_where_to_move(self) -> None:
        if parent_folder := QFileDialog.getExistingDirectory(self, tr("Move the review into")):
            self.move_review(Path(parent_folder))

    def _end_server(self) -> None:
        """Free the server's memory once the dock is closed and no job may be using it."""
        if not self._runner.busy:
            self.server.close()

    def _set_busy(self, busy: bool) -> None:
        """Disable the pages that could start another job. A review stays usable, and guards its own decisions."""
        for page in (self.start_page, *(x.page for x in (self.overview, self.teach) if x is not None)):
            page.setDisabled(busy)
        if self.isHidden():
            self._end_server()

    def _update_shortcuts(self, *_: object) -> None:
        """Enable the keys on the page and the canvas while a page other than the start page is visible.

        The canvas's keys are left to QGIS while one of its editing tools is in use.
        """
        current, shown = self._current, self.isVisible()
        if current is not None:
            (current.review_canvas if isinstance(current, ReviewController) else current).set_shown(shown)
        widgets = [current.page] if current is not None and shown else []
        self.keys.listen_on([*widgets, self._canvas] if widgets and not is_editing(self._canvas) else widgets)

    def _command(self, name: str) -> None:
        """Act on the commands that change the page or start a job. The controllers act on the others."""
        if name == "close":
            self.close_queue()
            self._project_state.remember(None)
        elif self.overview is not None and name in ("review", "audit"):
            self.open_queue(self.overview.queue, audit_only=name == "audit")
        elif self.overview is not None and name == "teach":
            self.start_teaching(TeachingStart.of_queue(self.overview.sheets, self.start_page.map_photo.chosen_model))
        elif self.controller is not None and name == "overview" and not self._runner.busy:
            self.show_overview(self.controller.session.review.queue)
        elif self.controller is not None and name == "finish":
            self.export_flow.start(self.controller)
        elif self.controller is not None and name == "remap":
            self.remap.start(self.controller)


def _bookmarks() -> Path:
    return Path(QgsApplication.qgisSettingsDirPath(), "maptriage", "bookmarks")
