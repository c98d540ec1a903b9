"""The folder, the photos and the options that the Teach page starts with."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

from ...engine.errors import MapTriageError
from ...engine.teaching.sample_document import FILE_NAME, SampleDocument
from ..canvas.sheet_reader import SheetReaders
from ..styles import raster_tags

TEACHING_SUFFIX = "_teaching"
_REVIEW_FOLDER = re.compile(r"(.+?)(?:_int8)?_(tile|polygon)_review")
_KEPT_OPTIONS = ("nodata", "extent", "resolution")


@dataclass(frozen=True)
class TeachingStart:
    """What teaching starts with, unless ``folder`` holds samples to go on from.

    Attributes:
        folder: The folder for the samples, the models and their maps.
        photos: The photos.
        base: A model that the user is offered to build on.
        options: Options of ``run``. Those that are empty are left at their defaults.
    """

    folder: Path
    photos: list[Path]
    base: str | None
    options: dict[str, Any]

    @property
    def samples_file(self) -> Path:
        """The file of samples, which exists if teaching has begun."""
        return self.folder / FILE_NAME

    @classmethod
    def of_queue(cls, sheets: SheetReaders, base: str | None) -> TeachingStart:
        """Return how to teach on a queue's photos, which are then read as they were for its map."""
        info, settings = sheets.review.info, {}
        with suppress(MapTriageError, RuntimeError):
            settings = tags.settings if (tags := raster_tags(sheets.locate(info.sources[0].classes))) else {}
        options = {name: settings.get(name) for name in _KEPT_OPTIONS}
        options["unit"] = info.settings["unit"]
        photos = [sheets.locate(source.photo) for source in info.sources if source.photo]
        return cls(_teaching_folder(sheets.review.queue.parent), list(dict.fromkeys(photos)), base, options)


def photo_teaching_folder(place: Path, name: str, photo: Path | None) -> Path:
    """Return the folder in ``place`` for teaching on a file, passing over those of other photos with its name."""
    folders = (place / f"{name}{f'_{number}' if number > 1 else ''}{TEACHING_SUFFIX}" for number in count(1))
    return next(folder for folder in folders if photo is None or not _is_of_other_photos(folder / FILE_NAME, photo))


def _is_of_other_photos(samples: Path, photo: Path) -> bool:
    with suppress(MapTriageError):
        return samples.exists() and photo.resolve() not in map(Path.resolve, SampleDocument.open(samples).photos)
    return False


def _teaching_folder(review_folder: Path) -> Path:
    """Return the folder of the teaching that made a review, else the start page's for its photo, else a subfolder."""
    if (review_folder.parent / FILE_NAME).is_file():
        return review_folder.parent
    if match := _REVIEW_FOLDER.fullmatch(review_folder.name):
        return review_folder.with_name(match[1] + TEACHING_SUFFIX)
    return review_folder / "teaching"
