"""Normalising the paths that users give to a job, checking sizes, and reading small text files."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Union

from ..errors import MapTriageError

AnyPath = Union[str, "os.PathLike[str]"]
AnyPaths = Union[AnyPath, Iterable[AnyPath]]
MAX_SIDE = 500_000
MAX_GIGAPIXELS = 20


def absolute(path: AnyPath) -> Path:
    """Return an absolute path without ``..`` or ``~``. Links are not resolved, since outputs are named after them."""
    text = os.path.abspath(os.path.expanduser(path))  # noqa: PTH100, PTH111
    if (printable := text.encode(errors="replace").decode()) != text:
        raise MapTriageError("name_encoding", path=printable)
    return Path(text)


def path_list(paths: AnyPaths | None) -> list[Path]:
    """Return a list of absolute paths from one path, several paths or None."""
    if isinstance(paths, (str, os.PathLike)):
        return [absolute(paths)]
    return [absolute(path) for path in paths or ()]


def relative(path: Path, folder: Path) -> str:
    """Return ``path`` relative to ``folder`` with forward slashes, or absolute if it is on another drive."""
    if path.drive != folder.drive:
        return path.as_posix()
    return Path(os.path.relpath(path, folder)).as_posix()


def unique_names(named: Iterable[tuple[str, Path]]) -> None:
    """Refuse two ``(name, path)`` pairs with the same name. Letter case is ignored, as on Windows and macOS."""
    seen: dict[str, Path] = {}
    for name, path in named:
        if name.casefold() in seen:
            raise MapTriageError("same_stem", first=seen[name.casefold()], second=path)
        seen[name.casefold()] = path


def unreadable(path: Path, error: OSError) -> MapTriageError:
    """Return the error to raise for a file that is missing or cannot be read."""
    if isinstance(error, FileNotFoundError):
        return MapTriageError("missing_file", path=path)
    return MapTriageError("unreadable_file", path=path, cause=error.strerror)


def require_size(path: object, shape: tuple[int, int]) -> None:
    """Refuse a raster whose ``(height, width)`` in pixels exceeds ``MAX_SIDE`` or ``MAX_GIGAPIXELS``."""
    height, width = shape
    if max(height, width) > MAX_SIDE or height * width > MAX_GIGAPIXELS * 10**9:
        raise MapTriageError(
            "raster_too_large", path=path, width=width, height=height, side=MAX_SIDE, gigapixels=MAX_GIGAPIXELS
        )


def require_encoding(encoding: str) -> None:
    """Raise a ``MapTriageError`` unless ``encoding`` is empty or names a text encoding."""
    try:
        "".encode(encoding or "utf-8")
    except (LookupError, ValueError) as error:
        raise MapTriageError("unknown_encoding", value=encoding) from error


def read_text(path: Path, limit_mb: int, encoding: str = "") -> str:
    """Return the text of a file of at most ``limit_mb`` megabytes, without a byte order mark.

    ``encoding`` is the value of the option ``--encoding``, which is empty for UTF-8.
    """
    try:
        if path.stat().st_size > limit_mb * 1_000_000:
            raise MapTriageError("file_too_large", path=path, limit=limit_mb)
        return path.read_text(encoding=encoding or "utf-8").removeprefix("\ufeff")
    except OSError as error:
        raise unreadable(path, error) from error
    except UnicodeError as error:
        raise MapTriageError("not_utf8", path=path) from error
