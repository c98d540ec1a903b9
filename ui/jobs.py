"""The engine's jobs in the background of the desktop."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from processing.core.ProcessingConfig import ProcessingConfig
from qgis.core import QgsTask
from qgis.PyQt.QtCore import pyqtSignal

from ..engine.errors import Cancelled, MapTriageError
from ..engine.progress import Feedback
from ..engine.runtime.interpreter import find_python
from ..engine.runtime.launcher import launch
from .wording import wording

PYTHON_SETTING = "MAPTRIAGE_PYTHON"


def engine_python() -> str:
    return find_python(ProcessingConfig.getSetting(PYTHON_SETTING) or "")


class EngineTask(QgsTask):
    """Jobs, each a name and arguments, one after another. It has neither all ``results`` nor ``error`` if cancelled."""

    ended = pyqtSignal()

    def __init__(self, title: str, jobs: Sequence[tuple[str, dict[str, Any]]]) -> None:
        super().__init__(title, QgsTask.Flag.CanCancel)
        self.jobs, self._python = jobs, engine_python()
        self.results: list[dict[str, Any]] = []
        self.warnings: list[str] = []
        self.error: MapTriageError | None = None

    def run(self) -> bool:
        try:
            for job, arguments in self.jobs:
                self.results.append(launch(self._python, job, arguments, _TaskFeedback(self)))
        except MapTriageError as error:
            self.error = error
        except Cancelled:
            pass
        return len(self.results) == len(self.jobs)

    def finished(self, succeeded: bool) -> None:
        self.ended.emit()


class _TaskFeedback(Feedback):
    def __init__(self, task: EngineTask) -> None:
        self._task = task

    def progress(self, fraction: float, message: str) -> None:
        self._task.setProgress(100 * (len(self._task.results) + fraction) / len(self._task.jobs))

    def warning(self, code: str, params: dict[str, Any], message: str) -> None:
        self._task.warnings.append(wording(code, params))

    def cancelled(self) -> bool:
        return bool(self._task.isCanceled())
