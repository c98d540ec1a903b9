"""Asking once for consent to download SAM, and the download with its progress."""

from __future__ import annotations

from functools import partial
from typing import Any

from qgis.core import QgsSettings
from qgis.PyQt.QtCore import QObject, pyqtSignal
from qgis.PyQt.QtWidgets import QWidget

from ...engine.errors import MapTriageError
from ...engine.runtime.server_call import call_server
from ..i18n import tr
from ..setup.engine import proxy_variables, required_python
from ..setup.server import EngineServer, Priority
from ..tasks import EngineTask
from ..widgets.basic import number
from ..widgets.job_bar import JobBar
from ..widgets.message_bar import MessageBar

OFFERED = "maptriage/sam_offered"
_STATUS, _TOPIC = "outlines.status", "sam"


class SamDownload(QObject):
    """Offers SAM after the first outline that was made without it. After that, only ``button`` offers it.

    The download runs in a process of its own and shows in ``bar``, so the review goes on meanwhile.

    Attributes:
        installed: A signal that SAM has been downloaded.
    """

    installed = pyqtSignal()

    def __init__(self, server: EngineServer, message_bar: MessageBar, bar: JobBar, button: QWidget) -> None:
        super().__init__()
        self._server, self._message_bar, self._bar, self._button = server, message_bar, bar, button
        self._status: dict[str, Any] | None = None
        self._has_outlined = False

    def close(self) -> None:
        """Cancel any download."""
        self._server.cancel(_STATUS)
        self._bar.abandon()

    def check(self) -> None:
        """Find out whether SAM is there. If ``MAPTRIAGE_SAM`` names a model to download, that starts."""
        if self._status is None:
            self._server.request(_STATUS, {}, self._receive, key=_STATUS, priority=Priority.NORMAL)

    def outlined(self, error: MapTriageError | None) -> None:
        """Take note that the server has answered a click, and make the one offer if that is due."""
        if error is None:
            self._has_outlined = True
            self.check()
            self._offer_once()

    def offer(self) -> None:
        """Ask for consent to the download."""
        if self._status and self._bar.task is None:
            text = tr(
                "SAM gives better outlines. It is a download of {size} MB from Hugging Face ({name}), and runs on this "
                "computer. Clicks also work without it."
            ).format(size=number(self._status["megabytes"]), name=self._status["name"])
            self._message_bar.post(_TOPIC, text, (tr("Download"), self._download), warning=False)

    def _receive(self, status: dict[str, Any]) -> None:
        self._status = status
        self._button.setVisible(status["sam"] == "missing")
        if status["sam"] == "named":
            self._download()
        self._offer_once()

    def _offer_once(self) -> None:
        is_missing = self._status is not None and self._status["sam"] == "missing"
        if is_missing and self._has_outlined and not QgsSettings().value(OFFERED, False, type=bool):
            QgsSettings().setValue(OFFERED, True)
            self.offer()

    def _download(self) -> None:
        self._message_bar.withdraw(_TOPIC)
        if self._bar.task is not None:
            return
        try:
            step = partial(call_server, required_python(), "outlines.download", {}, proxy=proxy_variables())
        except MapTriageError as error:
            self._message_bar.post(_TOPIC, error)
            return
        self._button.hide()
        self._bar.start(tr("Downloading SAM"), [step], self._end)

    def _end(self, task: EngineTask) -> None:
        self._button.setVisible(not task.complete)
        if task.complete:
            self._status = task.results[0]
            self.installed.emit()
        elif task.error:
            self._message_bar.post(_TOPIC, task.error, (tr("Try again"), self._download))
