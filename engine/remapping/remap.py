"""Teaching a model from a review and mapping its photos again, into a folder that the reviewer may then discard."""

from __future__ import annotations

import shutil
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..errors import MapTriageError
from ..jobs.segment import segment
from ..jobs.teach import teach
from ..options import QueueOptions
from ..progress import Feedback, Progress
from ..rasters.reading import gdal_settings, read_tags
from ..review.state import ReviewState
from ..similar.sheets import ReviewSheet, ReviewSheets
from ..store.queue_info import LAYER
from .base_model import find_model
from .change_samples import change_samples
from .new_map import write_new_sheet

_PHOTO_SETTINGS = ("max_value", "alpha", "collar")
_MAP_SETTINGS = ("passes", "window", "overlap", "measures", "extent", "nodata")
_SEEDS = 2**31


@dataclass(frozen=True)
class Remap:
    """A new map that has not been accepted yet.

    Attributes:
        changes: The old class code, the new one and the area of each change, the largest first.
        mapped_area: The area of the whole map. Areas are in the queue's area unit.
        samples: Random changed places, as ``change_samples`` gives them.
        queue_arguments: The arguments of the ``queue`` job that accepts the map, and carries the decisions over.
    """

    changes: list[tuple[int, int, float]]
    mapped_area: float
    samples: list[dict[str, Any]]
    queue_arguments: dict[str, Any]


def remap(
    queue: Path,
    out: Path,
    progress: Progress,
    model: Path | None = None,
    moved: Mapping[str, str] | None = None,
    hidden: Sequence[int] | None = None,
) -> Remap:
    """Teach a model from all reviewers' decisions, and write it and its map into the new folder ``out``.

    Nothing outside that folder is changed. The caller removes it if this fails, or if the map is declined.

    Args:
        queue: The reviewed queue.
        out: The folder.
        progress: Receives progress and warnings, and can cancel.
        model: The model to build on. By default it is the one that made the map.
        moved: The current path of each photo that has moved, by the path that the queue stores for it.
        hidden: The sheet, row and column of a pixel that no sample may show.

    Raises:
        MapTriageError: MapTriage did not make the map, its model or a photo is missing, or the review teaches nothing.
    """
    review = ReviewState(queue, "remap")
    with gdal_settings():
        sheets = [*map(ReviewSheets(review, moved or {}).__getitem__, range(len(review.info.sources)))]
        photos, hashes, settings = zip(*map(_origin, sheets))
    base = model or find_model(hashes[0], review.queue, progress.part(0, 0.02, "Loading the model"))
    teaching = _PartFeedback(progress.part(0.02, 0.35))
    reading = {**_photo_options(settings[0]), "photo_nodata": settings[0].get("nodata", ())}
    taught = teach(photos, review.queue, out / "model", model=base, feedback=teaching, **reading).model
    new_sheets = []
    for (sheet, photo, own), part in progress.part(0.35, 0.95).shares(list(zip(sheets, photos, settings))):
        options = {**_photo_options(own), **{name: own[name] for name in _MAP_SETTINGS if name in own}}
        draft = segment(photo, out / "draft", model=taught, feedback=_PartFeedback(part.part(0, 0.85)), **options)
        with gdal_settings():
            classes, writing = draft.sheets[0].classes, part.part(0.85, 1, f"Writing {sheet.sheet.classes.name}")
            if tags := read_tags(classes):
                new_sheets.append(write_new_sheet(sheet, classes, tags, out, writing))
        shutil.rmtree(out / "draft")
    with gdal_settings():
        samples = change_samples(new_sheets, hidden, progress.part(0.95, 1, "Tracing the changes"))
    areas = sum((sheet.areas for sheet in new_sheets), Counter[tuple[int, int]]())
    return Remap(
        changes=[(old, new, float(area)) for (old, new), area in areas.most_common()],
        mapped_area=sum(sheet.mapped_area for sheet in new_sheets),
        samples=samples,
        queue_arguments={"classes": [x.classes for x in new_sheets], "out": out / queue.name, **_queue_options(review)},
    )


def _origin(sheet: ReviewSheet) -> tuple[Path, str, dict[str, Any]]:
    """Return the photo, the model's digest and the settings that a sheet was mapped with."""
    tags, photo = sheet.sheet.tags, sheet.sheet.photo
    if not tags or "window" not in tags.settings or photo is None:
        raise MapTriageError("remap_foreign_map", path=sheet.sheet.classes)
    return photo, tags.model_hash, tags.settings


def _photo_options(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Return how a photo was read. Bands in their usual order are left open, so that further bands are used too."""
    bands = settings.get("bands", [])
    options = {name: settings[name] for name in _PHOTO_SETTINGS if name in settings}
    return options if bands == list(range(1, len(bands) + 1)) else {**options, "bands": bands}


def _queue_options(review: ReviewState) -> dict[str, Any]:
    """Return the old queue's options. The audit gets another seed, so that its points are new to the reviewers."""
    options = QueueOptions.own(review.info.settings)
    units = options.get("units") and f"{review.queue}|layername={LAYER}"
    return {**options, "units": units, "seed": (options["seed"] + 1) % _SEEDS, "carry": str(review.queue)}


class _PartFeedback(Feedback):
    """Reports a whole job into one section of a longer one."""

    def __init__(self, part: Progress) -> None:
        self._part = part

    def progress(self, fraction: float, message: str) -> None:
        if message != "Done":
            self._part.feedback.progress(self._part.start + fraction * self._part.length, message)

    def warning(self, code: str, params: dict[str, Any], message: str) -> None:
        self._part.feedback.warning(code, params, message)

    def cancelled(self) -> bool:
        return self._part.feedback.cancelled()
