"""The jobs that lead from a photo to its map or to the Teach page."""

from __future__ import annotations

from functools import partial
from pathlib import Path

from qgis.PyQt.QtCore import QObject, pyqtSignal

from ...engine.errors import MapTriageError
from ..i18n import tr
from ..tasks import EngineTask, Step
from ..widgets.message_bar import MessageBar
from .job_runner import JobRunner
from .map_photo_form import MapPhotoForm
from .photo_choice import PhotoChoice


class PhotoFlow(QObject):
    """Runs the jobs of the form "Map a photo", and of the Teach page's "Map everything and review".

    Attributes:
        mapped: A signal with the path of a new queue, and with whether the starter model made its map.
        ready_to_teach: A signal with a ``TeachingStart`` whose photos the engine can read.
    """

    mapped = pyqtSignal(object, bool)
    ready_to_teach = pyqtSignal(object)

    def __init__(self, form: MapPhotoForm, runner: JobRunner, messages: MessageBar) -> None:
        super().__init__(form)
        self._form, self._runner, self._messages = form, runner, messages
        self._by_starter = self._same_project = False
        form.mapping.connect(self._map)
        form.teaching.connect(self._teach)
        form.photo.layerChanged.connect(self._drop_waiting_job)

    def map_taught(self, steps: list[Step]) -> None:
        """Run the steps that save a taught model and map the photos with it."""
        self._by_starter, self._same_project = False, True
        self._runner.run(tr("Mapping the photo"), lambda: steps, self._mapped)

    def leave_project(self) -> None:
        """Let a running job finish, but keep its result from taking over another project and its review."""
        self._same_project = False

    def _map(self) -> None:
        self._messages.withdraw_all()
        self._runner.run(tr("Mapping the photo"), self._mapping_steps, self._mapped)

    def _mapping_steps(self) -> list[Step]:
        """Read the form only now, since the job may have waited for the engine's set-up."""
        choice = self._form.choice()
        self._by_starter, self._same_project = choice.model is None, True
        return choice.mapping_steps()

    def _drop_waiting_job(self, layer: object) -> None:
        """Do not map after the engine's set-up if the last photo was removed meanwhile."""
        if layer is None and self._form.isVisibleTo(self._form.window()):
            self._runner.forget()

    def _mapped(self, task: EngineTask) -> None:
        if not task.complete:
            return
        queue = Path(task.results[-1]["queue"])
        show = partial(self.mapped.emit, queue, self._by_starter)
        if self._same_project:
            show()
        else:
            text = tr("The map that you started in another project is ready in {folder}.").format(folder=queue.parent)
            self._messages.post("job", text, (tr("Show"), show), warning=False)

    def _teach(self) -> None:
        """Go to the Teach page, after copying the photo if the engine cannot read its layer."""
        self._messages.withdraw_all()
        try:
            choice = self._form.choice()
        except MapTriageError as error:
            self._runner.show_error(error)
            return
        self._same_project = True
        if choice.teaching().photos[0].exists():
            self._prepared(choice, None)
        else:
            self._runner.run(tr("Copying the photo"), choice.export_steps, partial(self._prepared, choice))

    def _prepared(self, choice: PhotoChoice, task: EngineTask | None) -> None:
        if self._same_project and (task is None or task.complete):
            self.ready_to_teach.emit(choice.teaching())
            for notice in choice.notices:
                self._messages.post(notice.code, notice)
