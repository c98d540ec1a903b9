"""A progress bar for background jobs."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from qgis.core import QgsApplication
from qgis.PyQt.QtCore import pyqtSignal
from qgis.PyQt.QtWidgets import QProgressBar, QWidget

from ..i18n import tr
from ..tasks import EngineTask, Step
from .basic import button, column, label, row


class JobBar(QWidget):
    """A progress bar with a Cancel button, which runs one ``EngineTask`` at a time and is visible only meanwhile.

    The signal ``busy`` gives True when a task starts, and False when it ends.
    """

    busy = pyqtSignal(bool)

    def __init__(self) -> None:
        super().__init__()
        self.task: EngineTask | None = None
        self.step, self.bar = label(), QProgressBar()
        self.stop = button(tr("Cancel"), tr("Stop, and remove what is unfinished."), self.cancel)
        self.setLayout(column(self.step, row(self.bar, self.stop)))
        self.hide()

    def start(
        self,
        title: str,
        steps: Sequence[Step],
        then: Callable[[EngineTask], None],
        warn: Callable[[str], None] | None = None,
    ) -> None:
        """Run ``steps`` in the background.

        ``then`` gets the task when it has finished, failed or been cancelled. ``warn`` gets each warning's text.
        """
        self.task, self._then = EngineTask(title, steps), then
        self.task.stepped.connect(self._name_step)
        if warn:
            self.task.warned.connect(warn)
        self.task.progressChanged.connect(self._advance)
        self.task.ended.connect(self._end)
        self.step.setText(title)
        self.bar.setValue(0)
        self.show()
        self.busy.emit(True)
        QgsApplication.taskManager().addTask(self.task)

    def cancel(self) -> None:
        """Ask the running task to stop."""
        if self.task is not None:
            self.task.cancel()

    def abandon(self) -> None:
        """Cancel the task without calling its ``then``, and wait until its Python code has stopped running."""
        if (task := self.task) is not None:
            self.task = None
            task.ended.disconnect(self._end)
            task.cancel()
            task.waitForFinished()

    def _name_step(self, text: str) -> None:
        if text:
            self.step.setText(text)

    def _advance(self, percent: float) -> None:
        self.bar.setValue(round(percent))

    def _end(self) -> None:
        task, self.task = self.task, None
        self.hide()
        self.busy.emit(False)
        if task is not None:
            self._then(task)
