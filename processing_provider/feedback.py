"""Showing the engine's progress and warnings in Processing's log."""

from __future__ import annotations

from typing import Any

from qgis.core import QgsApplication, QgsProcessingFeedback

from ..engine.errors import MapTriageError
from ..ui.engine_strings import message_text, step_text
from ..ui.layer_inputs.feedback import LayerFeedback


class ProcessingFeedback(LayerFeedback):
    """A ``Feedback`` that wraps a ``QgsProcessingFeedback``. Messages are translated and use the dialog's labels."""

    def __init__(self, feedback: QgsProcessingFeedback) -> None:
        self._feedback = feedback
        self._step = ""

    def progress(self, fraction: float, message: str) -> None:
        self._feedback.setProgress(100 * fraction)
        if message != self._step:
            self._step = message
            # The log escapes its lines. The progress label would read a file's name as HTML.
            self._feedback.pushInfo(step_text(message))

    def warning(self, code: str, params: dict[str, Any], message: str) -> None:
        self._feedback.pushWarning(message_text(code, params))

    def inform(self, *notices: MapTriageError) -> None:
        """Log messages of the catalogue as plain lines."""
        for notice in notices:
            self._feedback.pushInfo(message_text(notice.code, notice.params))

    def log(self, text: str) -> None:
        self._feedback.pushConsoleInfo(text)

    def cancelled(self) -> bool:
        if QgsApplication.platform() == "qgis_process":
            # qgis_process receives Ctrl-C only through its event loop.
            QgsApplication.processEvents()
        return bool(self._feedback.isCanceled())
