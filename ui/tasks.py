"""Running engine jobs as background tasks in the QGIS desktop."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from qgis.core import QgsTask
from qgis.PyQt.QtCore import pyqtSignal

from ..engine.errors import Cancelled, MapTriageError
from ..engine.progress import Feedback
from .engine_strings import message_text, step_text
from .open_layers import run_releasing_layers

Step = Callable[[Feedback], Any]


class EngineTask(QgsTask):
    """A ``QgsTask`` that runs steps in sequence. If it is cancelled, it is not ``complete`` and has no ``error``.

    Attributes:
        results: What each finished step returned.
        warnings: The translated warnings.
        error: The error that stopped the task, or None.
        ended: A signal that the task has finished, failed or been cancelled.
        stepped: A signal with each new progress message, translated.
        warned: A signal with each translated warning.
    """

    ended = pyqtSignal()
    stepped = pyqtSignal(str)
    warned = pyqtSignal(str)

    def __init__(self, title: str, steps: Sequence[Step]) -> None:
        super().__init__(title, QgsTask.Flag.CanCancel)
        self.steps = steps
        self.results: list[Any] = []
        self.warnings: list[str] = []
        self.error: MapTriageError | None = None

    @property
    def complete(self) -> bool:
        """Whether every step has finished."""
        return len(self.results) == len(self.steps)

    def run(self) -> bool:
        try:
            for step in self.steps:
                self.results.append(run_releasing_layers(step, _TaskFeedback(self)))
        except MapTriageError as error:
            self.error = error
        except Cancelled:
            pass
        return self.complete

    def finished(self, succeeded: bool) -> None:
        self.ended.emit()


class _TaskFeedback(Feedback):
    """Passes a step's progress and warnings to its task, and the task's cancellation to the step."""

    def __init__(self, task: EngineTask) -> None:
        self._task, self._message = task, ""

    def progress(self, fraction: float, message: str) -> None:
        self._task.setProgress(100 * (len(self._task.results) + fraction) / len(self._task.steps))
        if message != self._message:
            self._message = message
            self._task.stepped.emit(step_text(message))

    def warning(self, code: str, params: dict[str, Any], message: str) -> None:
        self._task.warnings.append(message_text(code, params))
        self._task.warned.emit(self._task.warnings[-1])

    def cancelled(self) -> bool:
        return bool(self._task.isCanceled())
