"""Normalising the paths that users give to a job, checking sizes, and reading small text files."""

from __future__ import annotations

import codecs
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Union

from ..errors import MapTriageError
from .text_encodings import codec_name, is_utf8_beyond_ascii

AnyPath = Union[str, "os.PathLike[str]"]
AnyPaths = Union[AnyPath, Iterable[AnyPath]]
MAX_SIDE = 500_000
MAX_GIGAPIXELS = 20
_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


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
    if path.drive.casefold() != folder.drive.casefold():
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
    if encoding and not codec_name(encoding):
        raise MapTriageError("unknown_encoding", value=encoding)


def read_bytes(path: Path, limit_mb: int) -> bytes:
    """Return the content of a file of at most ``limit_mb`` megabytes. A larger one or a workbook is refused."""
    limit = limit_mb * 1_000_000
    try:
        with path.open("rb") as file:
            if file.peek(4).startswith(_WORKBOOK_STARTS):
                raise MapTriageError("spreadsheet_format", path=path)
            # A pipe has no size, so the read is limited too.
            if path.stat().st_size > limit or len(data := file.read(limit + 1)) > limit:
                raise MapTriageError("file_too_large", path=path, limit=limit_mb)
    except OSError as error:
        raise unreadable(path, error) from error
    return data


def decode(data: bytes, path: Path, encoding: str, not_utf8: str = "not_utf8") -> str:
    """Decode text of the file at ``path`` strictly. Without an encoding it is UTF-8, or the error is ``not_utf8``."""
    try:
        return data.decode((codec_name(encoding) or encoding) if encoding else "utf-8")
    except UnicodeError as error:
        if encoding:
            raise MapTriageError("wrong_encoding", path=path, encoding=encoding) from error
        raise MapTriageError(not_utf8, path=path) from error
    except LookupError as error:
        raise MapTriageError("unknown_encoding", value=encoding) from error


def read_text(path: Path, limit_mb: int, encoding: str | None = None) -> str:
    """Return the text of a file of at most ``limit_mb`` megabytes, with plain newlines and no byte order mark.

    ``encoding`` is the value of the option ``--encoding``, which is empty for UTF-8. It is None for a format that is
    always UTF-8, such as JSON. One option serves all of a job's files, so it yields to a UTF-8 byte order mark,
    and UTF-8 text without that mark is refused if the option would garble it.
    """
    data = read_bytes(path, limit_mb)
    if encoding is None or data.startswith(codecs.BOM_UTF8):
        text = decode(data, path, "", "not_utf8_file")
    elif encoding and not (codec_name(encoding) or "utf").startswith("utf") and is_utf8_beyond_ascii(data):
        raise MapTriageError("utf8_despite_encoding", path=path, encoding=encoding)
    else:
        text = decode(data, path, encoding)
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
