"""The engine's exceptions."""

from __future__ import annotations

import sys
from typing import Any

from .messages import MESSAGES


class MapTriageError(Exception):
    """Something the user can put right. ``code`` names an entry of ``MESSAGES`` and ``params`` fill it in."""

    def __init__(self, code: str, /, **params: Any) -> None:
        super().__init__(code)
        self.code = code
        self.params = {key: value if isinstance(value, (int, float)) else str(value) for key, value in params.items()}

    def __str__(self) -> str:
        return MESSAGES[self.code].format(**self.params)


class Cancelled(Exception):
    """The job stopped because it was asked to. Its unfinished outputs are gone."""


def import_failure(error: Exception) -> MapTriageError:
    if isinstance(error, ModuleNotFoundError):
        return MapTriageError("engine_incomplete", path=sys.executable, package=error.name)
    return MapTriageError("engine_broken", path=sys.executable, cause=error)
