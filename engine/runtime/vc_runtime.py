"""Microsoft's Visual C++ runtime, which torch and ONNX Runtime need on Windows and which no wheel of theirs holds.

Microsoft publishes it only as an installer that needs an administrator. If Windows has no recent one, QGIS's own
folder may, and the engine then gets a copy of that.
"""

from __future__ import annotations

import os
import platform
import shutil
import struct
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..errors import MapTriageError
from ..files.atomic import writing
from .interpreter import base_folder

DLLS = (
    *("msvcp140.dll", "msvcp140_1.dll", "msvcp140_atomic_wait.dll"),
    *("vcruntime140.dll", "vcruntime140_1.dll", "vcruntime140_threads.dll"),
)
"""The runtime's files that the pinned wheels import."""
OLDEST = (14, 40)
"""Code from a compiler of this version or later crashes at its first mutex with an older ``msvcp140.dll``."""
_FIXED_FILE_INFO = struct.pack("<II", 0xFEEF04BD, 0x10000)
_LOADING_FAILURES = ("engine_broken", "engine_died")


def dll_version(path: Path) -> tuple[int, int] | None:
    """Return the major and minor file version in a DLL's version resource, or None if there is no such file."""
    try:
        content = path.read_bytes()
    except OSError:
        return None
    _, found, rest = content.rpartition(_FIXED_FILE_INFO)
    if not found or len(rest) < 4:
        return None
    minor, major = struct.unpack_from("<HH", rest)
    return major, minor


def unfit_dlls(folder: Path) -> list[str]:
    """Return those of ``DLLS`` that a folder lacks or has in too old a version."""
    return [name for name in DLLS if (dll_version(folder / name) or (0, 0)) < OLDEST]


def qgis_dll_folders() -> list[Path]:
    """Return the folders in which an OSGeo4W or conda installation of QGIS keeps its DLLs."""
    osgeo4w = [Path(root, "bin")] if (root := os.environ.get("OSGEO4W_ROOT")) else []
    return [*osgeo4w, Path(sys.prefix), Path(sys.prefix, "Library", "bin")]


def runtime_to_copy(python: str = "") -> Path | None:
    """Return the folder whose runtime a new engine needs a copy of, or None if it needs none. It uses no network.

    ``python`` is the Python that the user has named to build on, if any.

    Raises:
        MapTriageError: Neither Windows, that Python nor QGIS has a recent runtime.
    """
    if _system_has_runtime():
        return None
    for folder in (*_folders_of(python), *qgis_dll_folders()):
        if not unfit_dlls(folder):
            return folder
    raise _missing_error()


def copy_runtime(source: Path, environment: Path) -> None:
    """Copy the runtime into a Python environment, and make that Python search there before it searches Windows."""
    site_packages = environment / "Lib" / "site-packages"
    with writing(environment):
        for name in DLLS:
            shutil.copyfile(source / name, environment / name)
        site_packages.mkdir(parents=True, exist_ok=True)
        (site_packages / "maptriage_vc_runtime.pth").write_text("import os, sys; os.add_dll_directory(sys.prefix)\n")


@contextmanager
def naming_missing_runtime(python: str) -> Iterator[None]:
    """If the engine cannot load its libraries in the block and ``python`` has no runtime, raise that as the cause."""
    try:
        yield
    except MapTriageError as error:
        if error.code in _LOADING_FAILURES and not _system_has_runtime() and all(map(unfit_dlls, _folders_of(python))):
            raise _missing_error() from error
        raise


def _system_folder() -> Path:
    return Path(os.environ.get("SYSTEMROOT", "C:/Windows"), "System32")


def _system_has_runtime() -> bool:
    return platform.system() != "Windows" or not unfit_dlls(_system_folder())


def _folders_of(python: str) -> list[Path]:
    """Return the folders of a Python, of its environment, and of the Python that this is built on."""
    if not python:
        return []
    return [folder for folder in (Path(python).parent, Path(python).parent.parent, base_folder(python)) if folder]


def _missing_error() -> MapTriageError:
    files = ", ".join(unfit_dlls(_system_folder()))
    return MapTriageError("vc_runtime_missing", version="{}.{}".format(*OLDEST), files=files)
