"""Handlers of the outline tool. ``review`` has the queue's path and moved files, and ``prompt`` is a ``Prompt``."""

from __future__ import annotations

from dataclasses import asdict
from pathlib import Path
from typing import Any

from ...errors import MapTriageError
from ...outlining.outliner import Outliner
from ...outlining.prompts import Prompt
from ...outlining.sam import SHARED
from ...outlining.sam_files import SamSource
from ...progress import Progress
from ..context import Context


def at(context: Context, progress: Progress, review: dict[str, Any], prompt: dict[str, Any]) -> dict[str, Any]:
    """Return the fields of the ``Outlines`` at once. SAM takes part only if it has encoded the place already."""
    return asdict(_outliner(context, review).outlines(Prompt(**prompt), progress, wait=False))


def refine(context: Context, progress: Progress, review: dict[str, Any], prompt: dict[str, Any]) -> dict[str, Any]:
    """Return the fields of the final ``Outlines``, which may take some seconds."""
    return asdict(_outliner(context, review).outlines(Prompt(**prompt), progress, download=False))


def map_object(context: Context, progress: Progress, review: dict[str, Any], prompt: dict[str, Any]) -> dict[str, Any]:
    """Return the fields of the ``Outline`` of the map's own object."""
    return asdict(_outliner(context, review).map_object(Prompt(**prompt)))


def prepare(context: Context, progress: Progress, review: dict[str, Any], places: list[Any]) -> dict[str, Any]:
    """Read and encode ahead, and say whether ``sam`` is in use. See ``Outliner.prepare``."""
    return {"sam": _outliner(context, review).prepare(places, progress)}


def status(context: Context, progress: Progress) -> dict[str, Any]:
    """Return whether SAM is installed, without using the network. See ``Sam.status``."""
    return SHARED.status()


def download(context: Context, progress: Progress) -> dict[str, Any]:
    """Download SAM, and return its status. The caller must have the user's consent."""
    if (source := SamSource.chosen()) is None:
        raise MapTriageError("sam_off")
    source.download(progress)
    return SHARED.status()


def _outliner(context: Context, review: dict[str, Any]) -> Outliner:
    return context.outliner(Path(review["queue"]), review.get("moved", {}))


HANDLERS = {each.__name__: each for each in (at, refine, map_object, prepare, status, download)}
