"""Finding the Python that runs the engine, and preparing its environment variables."""

from __future__ import annotations

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path, PureWindowsPath

from ..errors import MapTriageError
from .certificates import without_qgis_certificates

VARIABLE = "MAPTRIAGE_PYTHON"
_OWN_ENVIRONMENT = Path(__file__).parents[2] / ".venv"
# These point at QGIS's own Python, PROJ and GDAL. With an older proj.db, for one, every EPSG code is silently lost.
_DROPPED = {"PYTHONPATH", "PYTHONHOME", "PYTHONEXECUTABLE", "PROJ_DATA", "PROJ_LIB", "GDAL_DATA", "GDAL_DRIVER_PATH"}
_LIBRARY_PATHS = ("LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "DYLD_FALLBACK_LIBRARY_PATH")
_QGIS_LIBRARIES = ("libqgis_core*", "libgdal*")


def find_python(setting: str = "", installed: str = "") -> str:
    """Return the engine's Python, or raise ``no_engine``.

    The order is ``MAPTRIAGE_PYTHON``, the Processing ``setting``, the ``installed`` one, and the plugin's ``.venv``.
    """
    for named in (os.environ.get(VARIABLE, ""), setting, installed):
        if python := named_python(named):
            return python
    if bundled := _python_in(_OWN_ENVIRONMENT):
        return str(bundled)
    raise MapTriageError("no_engine")


def named_python(text: str) -> str:
    """Return the Python that a user typed, or "" for blank text.

    An environment's folder is accepted too, and so are the quotes that Windows' "Copy as path" adds.
    """
    if name := text.strip().strip('"'):
        path = Path(os.path.expanduser(name))  # noqa: PTH111
        return str(_python_in(path) or path)
    return ""


def _python_in(folder: Path) -> Path | None:
    candidates = (folder / name for name in ("bin/python", "Scripts/python.exe", "python.exe"))
    return next(filter(os.path.isfile, candidates), None)


def base_folder(python: str) -> Path | None:
    """Return the folder of the Python that a virtual environment's is built on, or None for any other Python."""
    with suppress(OSError):
        settings = (Path(python).parent.parent / "pyvenv.cfg").read_text(encoding="utf-8", errors="replace")
        for key, _, value in (line.partition("=") for line in settings.splitlines()):
            if key.strip() == "home":
                return Path(value.strip())
    return None


def child_environment(parent: Mapping[str, str]) -> dict[str, str]:
    """Return the variables in ``parent`` without those paths that lead to QGIS's Python, libraries and certificates.

    Other library folders, such as CUDA's, stay.
    """
    kept_variables = without_qgis_certificates(parent)
    environment = {name: value for name, value in kept_variables.items() if name.upper() not in _DROPPED}
    for name in _LIBRARY_PATHS:
        folders = [folder for folder in environment.pop(name, "").split(os.pathsep) if folder and not _is_qgis(folder)]
        if folders:
            environment[name] = os.pathsep.join(folders)
    # On Windows, PATH is where libraries are looked for.
    if (root := environment.get("OSGEO4W_ROOT")) and "PATH" in environment:
        kept = [folder for folder in environment["PATH"].split(";") if not PureWindowsPath(folder).is_relative_to(root)]
        environment["PATH"] = ";".join(kept)
    return environment


def _is_qgis(folder: str) -> bool:
    return any(any(Path(folder).glob(pattern)) for pattern in _QGIS_LIBRARIES)
