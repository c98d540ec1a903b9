"""Running the dock's background jobs, and showing their errors and warnings."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

from ...engine.errors import MapTriageError
from ..i18n import tr
from ..setup.engine import engine_signals
from ..tasks import EngineTask, Step
from ..widgets.job_bar import JobBar
from ..widgets.message_bar import MessageBar


class JobRunner:
    """Runs one job at a time in a ``JobBar``. A job that lacks the engine waits until that has been set up."""

    def __init__(self, bar: JobBar, messages: MessageBar) -> None:
        self._bar, self._messages = bar, messages
        self._waiting: Callable[[], object] | None = None

    @property
    def busy(self) -> bool:
        """Whether a job is running."""
        return self._bar.task is not None

    def run(self, title: str, make_steps: Callable[[], Sequence[Step]], then: Callable[[EngineTask], None]) -> bool:
        """Start the steps that ``make_steps`` returns, or show its ``MapTriageError``. Return whether they started.

        ``then`` gets the task however it has ended. The task's error and warnings are shown after that.
        """
        if self.busy:
            return False
        self._messages.withdraw("job")
        self._messages.withdraw("warnings")
        try:
            self._bar.start(title, make_steps(), partial(self._ended, then))
        except MapTriageError as error:
            self.show_error(error, partial(self.run, title, make_steps, then))
        return self.busy

    @staticmethod
    def lacks_engine(error: MapTriageError) -> bool:
        """Return whether an error says that the engine is missing or broken."""
        return error.code == "no_engine" or error.code.startswith("engine_")

    def show_error(self, error: MapTriageError, again: Callable[[], object] | None = None) -> None:
        """Show a job's error. If the engine is the cause, offer the set-up, and keep ``again`` for ``resume``."""
        about_engine = self.lacks_engine(error)
        self._waiting = again if about_engine else None
        remedy = (tr("Set up the engine…"), engine_signals.engine_missing.emit) if about_engine else None
        self._messages.post("job", error, remedy)

    def show_messages(self, task: EngineTask) -> None:
        """Show the error and the warnings of a task that has ended."""
        if task.warnings:
            self._messages.post("warnings", "\n".join(dict.fromkeys(task.warnings)))
        if task.error:
            self.show_error(task.error)

    def resume(self) -> None:
        """Retry the job that could not start without an engine."""
        waiting, self._waiting = self._waiting, None
        if waiting:
            waiting()

    def forget(self) -> None:
        """Drop the job that waits for an engine."""
        self._waiting = None

    def _ended(self, then: Callable[[EngineTask], None], task: EngineTask) -> None:
        then(task)
        self.show_messages(task)
