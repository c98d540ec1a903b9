"""Opening the queue algorithm's dialog, filled in to carry an old queue's decisions over to a new queue."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path
from typing import Any

from ..engine.errors import MapTriageError
from ..engine.files.paths import absolute
from ..engine.options import MapQueueOptions
from ..engine.store.queue_info import QueueInfo, read_info
from .result_layers import source_polygons


def carry_decisions(old: Path) -> Path | None:
    """Show the dialog until the user closes it, and return the queue that it built, if any."""
    import processing

    results = processing.execAlgorithmDialog("maptriage:queue", carry_parameters(old)) or {}
    return Path(results["OUTPUT"]) if results.get("OUTPUT") else None


def carry_parameters(old: Path) -> dict[str, Any]:
    """Return the parameters of a new queue beside ``old``, with its map and options if it can still be read."""
    names = (old.with_name(f"{old.stem}_{number}.gpkg") for number in range(2, 10_000))
    parameters: dict[str, Any] = {"CARRY": str(old), "OUTPUT": str(next(x for x in names if not x.exists()))}
    with suppress(MapTriageError):
        info = read_info(old)
        parameters.update(_options(info), **_map(info, old.parent))
    return parameters


def _options(info: QueueInfo) -> dict[str, Any]:
    """Return a queue's stored options as parameters. Processing takes a choice by its position."""
    parameters: dict[str, Any] = {}
    for name, spec in MapQueueOptions.specs().items():
        value = info.settings.get(name)
        if value is None or name in ("units", "carry", "overwrite"):
            continue
        if spec.choices:
            parameters[name.upper()] = spec.choices.index(spec.parse(name, value))
        else:
            parameters[name.upper()] = ",".join(map(str, value)) if spec.many else value
    return parameters


def _map(info: QueueInfo, folder: Path) -> dict[str, Any]:
    """Return the parameter for a queue's polygon map or class rasters, if they are still where they were."""
    rasters = [absolute(folder / source.classes) for source in info.sources]
    if not rasters or not all(path.exists() for path in rasters):
        return {}
    if (polygons := source_polygons(rasters[0])) is None:
        return {"CLASSES": list(map(str, rasters))}
    return {"MAP": polygons} if Path(polygons.partition("|")[0]).exists() else {}
