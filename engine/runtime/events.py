"""A job's progress, warnings and outcome as JSON lines, for ``--json`` and for the plugin."""

from __future__ import annotations

import json
import time
from dataclasses import asdict
from typing import Any, TextIO

from ..errors import MapTriageError
from ..progress import Feedback

_PROGRESS_INTERVAL = 0.2


class EventWriter(Feedback):
    """A ``Feedback`` that writes a JSON object a line, with ``event`` set to progress, warning, result or error."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self._last_message: str | None = None
        self._last_time = 0.0

    def progress(self, fraction: float, message: str) -> None:
        now = time.monotonic()
        if message != self._last_message or now - self._last_time >= _PROGRESS_INTERVAL:
            self._last_message, self._last_time = message, now
            self._write("progress", fraction=round(fraction, 4), message=message)

    def warning(self, code: str, params: dict[str, Any], message: str) -> None:
        self._write("warning", code=code, params=params, message=message)

    def error(self, error: MapTriageError) -> None:
        """Write the event that ends a failed job."""
        self._write("error", code=error.code, params=error.params, message=str(error))

    def result(self, result: Any) -> None:
        """Write the event that ends a successful job, with the fields of the dataclass ``result``."""
        self._write("result", **asdict(result))

    def _write(self, event: str, /, **fields: Any) -> None:
        self._stream.write(json.dumps({"event": event, **fields}, default=str) + "\n")
        self._stream.flush()
