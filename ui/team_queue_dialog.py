"""Opening the dialog of the queue or the check algorithm, filled in for a team's review of several sheets."""

from __future__ import annotations

from itertools import count
from pathlib import Path
from typing import Any

from qgis.core import QgsProject, QgsRasterLayer

from .styles import file_of

_POINTS_PER_SHEET = 100


def build_team_queue(algorithm: str) -> Path | None:
    """Show the dialog of ``queue`` or ``check`` until the user closes it, and return the queue that it built."""
    import processing

    parameters = {"AUDIT_PER_SHEET": _POINTS_PER_SHEET, **(_project_sheets() if algorithm == "queue" else {})}
    results = processing.execAlgorithmDialog(f"maptriage:{algorithm}", parameters) or {}
    queue = results.get("QUEUE") or results.get("OUTPUT")
    return Path(queue.partition("|")[0]) if queue else None


def _project_sheets() -> dict[str, Any]:
    """Return the parameters for the project's rasters named like class rasters, and for a new queue beside them."""
    files = (file_of(x) for x in QgsProject.instance().mapLayers().values() if isinstance(x, QgsRasterLayer))
    if not (paths := {path for path in files if path and path.stem.endswith("_classes")}):
        return {}
    names = (min(paths).with_name(f"team_queue_{number}.gpkg") for number in count(1))
    return {"CLASSES": list(map(str, sorted(paths))), "OUTPUT": str(next(x for x in names if not x.exists()))}
