"""The engine's exceptions."""

from __future__ import annotations

import sys
from typing import Any

from .messages import MESSAGES


class MapTriageError(Exception):
    """The error that a job raises for a problem that the user can put right, such as a bad file or option.

    ``str(error)`` is the message in English. Programs should test ``code``, because the wording may change.

    Args:
        code: The key of the message in ``maptriage.engine.messages.MESSAGES``, such as "missing_file".
        **params: The values for the message's placeholders.

    Attributes:
        code: The key of the message.
        params: The placeholders' values. Numbers are kept and all else becomes text, so they can be sent as JSON.
    """

    def __init__(self, code: str, /, **params: Any) -> None:
        super().__init__(code)
        self.code = code
        self.params = {key: value if isinstance(value, (int, float)) else str(value) for key, value in params.items()}

    def __str__(self) -> str:
        return MESSAGES[self.code].format(**self.params)


class Cancelled(Exception):
    """The exception that a job raises when ``Feedback.cancelled`` returns true.

    The job's unfinished outputs have been removed. Finished ones, such as the earlier sheets of a batch, stay. It is
    not a ``MapTriageError``.
    """


def import_failure(error: Exception) -> MapTriageError:
    """Return the error to show when the engine's Python lacks a package or cannot import it."""
    if isinstance(error, ModuleNotFoundError):
        return MapTriageError("engine_incomplete", path=sys.executable, package=error.name)
    return MapTriageError("engine_broken", path=sys.executable, cause=error)
