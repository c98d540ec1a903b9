"""Expanding the wildcards of a command line, which the shells of Windows leave to the program."""

from __future__ import annotations

import glob
import os
from collections.abc import Iterable


def expand_wildcards(words: Iterable[str]) -> list[str]:
    """Replace each word that has ``*`` or ``?`` with the sorted paths that match it. A word that matches none stays.

    Square brackets are ordinary characters, as they are in Windows, whose downloads get names such as ``a[1]``.
    """
    return [path for word in words for path in _matches(word) or [word]]


def _matches(word: str) -> list[str]:
    drive, rest = os.path.splitdrive(os.path.expanduser(word))  # noqa: PTH111
    if word.startswith("-") or not ("*" in rest or "?" in rest):
        return []
    return sorted(glob.glob(drive + rest.replace("[", "[[]")))  # noqa: PTH207
