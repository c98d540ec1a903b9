"""Choosing the folder in which the start page's jobs put their results."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from qgis.core import QgsProject
from qgis.PyQt.QtCore import QStandardPaths

from ...engine.errors import MapTriageError
from ...engine.files.atomic import require_writable, signature
from ..styles import file_of


def results_folder(layers: Sequence[Any], place: str, warn: Callable[[MapTriageError], None]) -> Path:
    """Return the folder ``place``. A relative one starts beside the first layer that is a file, or else the project.

    If that cannot be written to, it starts in the user's documents instead, and ``warn`` is told.

    Raises:
        MapTriageError: No place can be written to. Or ``place`` is relative, no layer is a file, and the project has
            not been saved.
    """
    chosen = Path(place).expanduser()
    if chosen.is_absolute():
        require_writable(chosen)
        return chosen
    files = [path for layer in layers if (path := file_of(layer)) and os.path.exists(path)]  # noqa: PTH110
    home = files[0].absolute().parent if files else QgsProject.instance().homePath()
    if not home:
        raise MapTriageError("layer_needs_folder", name=layers[0].name())
    folder = Path(home, chosen)
    try:
        require_writable(folder)
    except MapTriageError:
        other = documents_folder() / "MapTriage" / _stand_in_name(folder)
        require_writable(other)
        warn(MapTriageError("results_elsewhere", folder=folder, other=other))
        return other
    return folder


def documents_folder() -> Path:
    """Return the user's folder of documents."""
    return Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation))


def _stand_in_name(folder: Path) -> str:
    """Return a name that is always the same for a folder, so that work goes on, and differs between folders."""
    name = re.sub(r"\W+", "_", folder.name).strip("_")[:30] or "drive"
    return f"{name}_{signature(os.path.normcase(folder))[:6]}"
