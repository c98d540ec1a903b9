"""The engine's events in Processing's log, translated and in the dialog's own words."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from qgis.core import QgsProcessingFeedback

from ..engine.messages import MESSAGES
from ..engine.progress import Feedback
from ..ui.texts import tr
from .parameters import labels


def wording(code: str, params: Mapping[str, Any]) -> str:
    """The message of ``code``, with each command-line flag replaced by its parameter's label."""
    names = labels()

    def label(match: re.Match[str]) -> str:
        name = str(params["option"] if match[1] == "{option}" else match[1]).replace("-", "_")
        return f"“{names[name]}”" if name in names else match[0]

    return re.sub(r"--(\{option\}|[a-z][a-z-]*)", label, tr(MESSAGES[code])).format(**params)


class ProcessingFeedback(Feedback):
    def __init__(self, feedback: QgsProcessingFeedback) -> None:
        self._feedback = feedback
        self._step = ""

    def progress(self, fraction: float, message: str) -> None:
        self._feedback.setProgress(100 * fraction)
        if message != self._step:
            self._step = message
            # The log escapes its lines. The progress label would read a file's name as HTML.
            self._feedback.pushInfo(message)

    def warning(self, code: str, params: dict[str, Any], message: str) -> None:
        self._feedback.pushWarning(wording(code, params))

    def cancelled(self) -> bool:
        return bool(self._feedback.isCanceled())
