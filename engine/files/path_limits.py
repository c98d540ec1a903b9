"""The limits on the length of an output's name and path."""

from __future__ import annotations

import os
import sys
from functools import cache
from pathlib import Path

from ..errors import MapTriageError
from .drafts import draft_name

_LONGEST_NAME = 255 - len(".aux.xml")
_WINDOWS_PATH = 259


@cache
def longest_path() -> int | None:
    """Return how many characters a path may have. It is None except on Windows with long paths switched off."""
    if sys.platform == "win32":
        import ctypes

        is_enabled = getattr(ctypes.windll.ntdll, "RtlAreLongPathsEnabled", None)  # It is new in Windows 10 of 2016.
        return None if is_enabled and is_enabled() & 0xFF else _WINDOWS_PATH
    return None


def require_short_path(target: Path) -> None:
    """Refuse an output whose name is too long, or whose path would be too long while the file is in a draft."""
    if len(os.fsencode(target.name)) > _LONGEST_NAME:
        raise MapTriageError("unwritable", path=target, cause="its name is too long")
    if (longest := longest_path()) and not str(target).startswith("\\\\?\\"):
        limit = longest - len(f"{draft_name()}/old/.aux.xml")
        if len(str(target)) > limit:
            raise MapTriageError("path_too_long", path=target, length=len(str(target)), limit=limit)
