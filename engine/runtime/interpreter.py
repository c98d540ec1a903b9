"""Which Python runs the engine, and the environment that it gets."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path

from ..errors import MapTriageError

VARIABLE = "MAPTRIAGE_PYTHON"
_OWN_ENVIRONMENT = Path(__file__).parents[2] / ".venv"
# These point at QGIS's own Python, PROJ and GDAL. With an older proj.db, for one, every EPSG code is silently lost.
_DROPPED = {"PYTHONPATH", "PYTHONHOME", "PYTHONEXECUTABLE", "PROJ_DATA", "PROJ_LIB", "GDAL_DATA", "GDAL_DRIVER_PATH"}
_LIBRARY_PATHS = ("LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "DYLD_FALLBACK_LIBRARY_PATH")
_QGIS_LIBRARIES = ("libqgis_core*", "libgdal*")


def find_python(setting: str = "") -> str:
    """``MAPTRIAGE_PYTHON``, else ``setting``, else the plugin's ``.venv``. An environment's folder will do."""
    for named in (os.environ.get(VARIABLE, ""), setting):
        # Windows' "Copy as path" adds the quotes.
        if name := named.strip().strip('"'):
            path = Path(os.path.expanduser(name))  # noqa: PTH111
            return str(_python_in(path) or path)
    if own := _python_in(_OWN_ENVIRONMENT):
        return str(own)
    raise MapTriageError("no_engine")


def _python_in(folder: Path) -> Path | None:
    candidates = (folder / name for name in ("bin/python", "Scripts/python.exe", "python.exe"))
    return next(filter(os.path.isfile, candidates), None)


def child_environment(parent: Mapping[str, str]) -> dict[str, str]:
    """``parent`` without what leads to QGIS's libraries. Other library folders, such as CUDA's, stay."""
    environment = {name: value for name, value in parent.items() if name.upper() not in _DROPPED}
    for name in _LIBRARY_PATHS:
        folders = [folder for folder in environment.pop(name, "").split(os.pathsep) if folder and not _is_qgis(folder)]
        if folders:
            environment[name] = os.pathsep.join(folders)
    return environment


def _is_qgis(folder: str) -> bool:
    return any(any(Path(folder).glob(pattern)) for pattern in _QGIS_LIBRARIES)
