"""The jobs that lead from an existing map and a photo to the review of its suspected changes."""

from __future__ import annotations

from functools import partial
from pathlib import Path

from qgis.core import QgsProcessingUtils
from qgis.PyQt.QtCore import QObject, pyqtSignal

from ...engine.checking.class_pairing import model_class_names, write_legend_map
from ...engine.errors import MapTriageError
from ..i18n import tr
from ..result_layers import SHOWS_MAP, add_result
from ..tasks import EngineTask, Step
from ..widgets.basic import number
from ..widgets.message_bar import MessageBar
from .check_choice import CheckChoice
from .check_map_form import CheckMapForm
from .class_pairing_dialog import ClassPairingDialog
from .job_runner import JobRunner

_EARLIER_CHECK = ("output_exists", "has_decisions")


class CheckFlow(QObject):
    """Runs the job of the form "Check a map", after asking how a model's classes pair with the map's.

    Attributes:
        checked: A signal with the path of the new queue.
        pairing: The latest dialog that pairs the classes, or None.
    """

    checked = pyqtSignal(object)

    def __init__(self, form: CheckMapForm, runner: JobRunner, messages: MessageBar) -> None:
        super().__init__(form)
        self._form, self._runner, self._messages = form, runner, messages
        self.pairing: ClassPairingDialog | None = None
        self._same_project = False
        form.checking.connect(self._start)

    def leave_project(self) -> None:
        """Let a running job finish, but keep its result from taking over another project."""
        self._same_project = False

    def _start(self) -> None:
        self._messages.withdraw_all()
        try:
            choice = self._form.choice()
            if model := choice.options["model"]:
                self.pairing = ClassPairingDialog(self._form, choice.classes(), model_class_names(model))
                self.pairing.accepted.connect(partial(self._paired, self.pairing))
                self.pairing.open()
                return
        except MapTriageError as error:
            self._runner.show_error(error)
            return
        self._run({})

    def _paired(self, dialog: ClassPairingDialog) -> None:
        table = Path(QgsProcessingUtils.generateTempFilename("class_pairs.csv"))
        write_legend_map(table, dialog.pairs())
        self._run({"legend_map": table})

    def _run(self, pairing: dict[str, Path], afresh: bool = False) -> None:
        self._runner.run(tr("Checking the map"), partial(self._steps, pairing, afresh), partial(self._ended, pairing))

    def _steps(self, pairing: dict[str, Path], afresh: bool) -> list[Step]:
        """Read the form only now, since the job may have waited for the engine's set-up."""
        if not self._form.start.isEnabledTo(self._form):
            raise MapTriageError("no_inputs")
        choice: CheckChoice = self._form.choice()
        choice.options.update(pairing)
        if afresh:
            choice.use_new_folder()
        steps, self._same_project = choice.steps(), True
        choice.layer.setCustomProperty(SHOWS_MAP, True)
        return steps

    def _ended(self, pairing: dict[str, Path], task: EngineTask) -> None:
        if task.error and task.error.code in _EARLIER_CHECK:
            text = tr("These layers were checked before, with other data or options. That check stays as it is.")
            self._messages.post("job", text, (tr("Check in a new folder"), partial(self._run, pairing, True)))
            task.error = None
        elif task.complete and not self._same_project:
            queue = Path(task.results[-1]["queue"])
            text = tr("The map that you started in another project is ready in {folder}.").format(folder=queue.parent)
            self._messages.post("job", text, (tr("Show"), partial(self.checked.emit, queue)), warning=False)
        elif task.complete:
            result = task.results[-1]
            if result["suspected"]:
                add_result(result["changes"], tr("Suspected changes"))
                text = tr("Suspected changes: {count}. They are also a layer, which shows when you close the review.")
            else:
                text = tr("No change is suspected. The queue has the objects that the photo confirms least.")
            self.checked.emit(Path(result["queue"]))
            self._messages.post("job", text.format(count=number(result["suspected"])), warning=False)
