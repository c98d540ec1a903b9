"""Expanding the wildcards of a command line, which the shells of Windows leave to the program."""

from __future__ import annotations

import glob
import os
from collections.abc import Iterable


def expand_wildcards(words: Iterable[str]) -> list[str]:
    """Replace each word that has wildcards with the sorted paths that match it. A word that matches none stays.

    Square brackets are ordinary characters, as they are in Windows, whose downloads get names such as ``a[1]``. Only
    if nothing matches in that way do they stand for one of several characters, as in ``sheet_[1-3].tif``.
    """
    return [path for word in words for path in _matches(word) or [word]]


def _matches(word: str) -> list[str]:
    drive, rest = os.path.splitdrive(os.path.expanduser(word))  # noqa: PTH111
    if word.startswith("-") or not any(sign in rest for sign in "*?[") or os.path.lexists(drive + rest):
        return []
    folder, name = os.path.split(rest)
    readings = rest.replace("[", "[[]"), os.path.join(folder.replace("[", "[[]"), name), rest  # noqa: PTH118
    for number, pattern in enumerate(readings):
        # A range finds only files, so that a new output folder ``out[1]`` is never taken for ``out1``.
        if found := [x for x in glob.glob(drive + pattern) if not number or os.path.isfile(x)]:  # noqa: PTH113, PTH207
            return sorted(found)
    return []
