"""What ``segment`` does for a taught model alone: it gives each pixel's place, and warns of an unfamiliar photo."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from rasterio.transform import Affine
from rasterio.windows import Window

from ..errors import MapTriageError
from ..models.card import TAUGHT
from ..models.save_load import Model
from ..models.taught.appearance import is_unlike
from ..models.taught.config import TaughtConfig
from ..models.taught.places import pixels_to_places, places_of
from ..rasters.bands import band_tags
from ..rasters.grid import Grid
from ..rasters.photo import Photo
from ..rasters.pixel_area import pixel_size, same_size
from .output_grid import OutputGrid, ResampledPhoto


@dataclass(frozen=True)
class PlacedPhoto(ResampledPhoto):
    """A photo with two more channels for each taught model, which hold each pixel's place in that model's frames."""

    to_places: Sequence[Affine | None] = ()

    @classmethod
    def of(cls, photo: ResampledPhoto, models: Sequence[Model]) -> ResampledPhoto:
        """Add the channels that these models take. If none of them is taught, the photo is returned as it is."""
        frames = [config.frames for _, config in _taught(models)]
        transforms = [pixels_to_places(each, photo.photo.dataset, photo.output_grid.grid) for each in frames]
        return cls(photo.photo, photo.output_grid, transforms) if transforms else photo

    def read(self, window: Window) -> tuple[np.ndarray, np.ndarray]:
        pixels, valid = super().read(window)
        rows, cols = (np.arange(*ends) + 0.5 for ends in window.toranges())
        return np.concatenate([pixels, *(places_of(each, rows[:, None], cols) for each in self.to_places)]), valid


def with_places(photo: Photo, models: Sequence[Model]) -> Photo | ResampledPhoto:
    """Return a whole photo on its own grid as these models take it in ``segment``."""
    if not _taught(models):
        return photo
    whole = OutputGrid(Window(0, 0, *photo.shape[::-1]), Grid.of(photo.dataset), None, None)
    return PlacedPhoto.of(ResampledPhoto(photo, whole), models)


def unfamiliar_photo_warnings(photo: ResampledPhoto, models: Sequence[Model]) -> Iterator[MapTriageError]:
    """Yield a warning for each way in which the photo is unlike those that one of the models was taught on."""
    source, grid = photo.photo, photo.output_grid.grid
    for model, config in _taught(models):
        path, folder, metres = source.dataset.name, model.folder, model.card.resolution
        if metres and grid.crs and not same_size(size := pixel_size(grid), metres):
            found, taught = f"{np.mean(size):.3g}", f"{metres:.3g}"
            yield MapTriageError("unlike_pixel_size", path=path, model=folder, found=found, taught=taught)
        count = len(band_tags(source.dataset)) - len(source.masks)
        if config.photo_bands not in (None, count):
            yield MapTriageError("unlike_bands", path=path, model=folder, found=count, taught=config.photo_bands)
        if config.appearances and all(is_unlike(each, source, photo.output_grid.box) for each in config.appearances):
            yield MapTriageError("unlike_colours", path=path, model=folder)


def _taught(models: Sequence[Model]) -> list[tuple[Model, TaughtConfig]]:
    """Return those of the models that are taught, each with its card's ``config``."""
    return [(x, TaughtConfig.model_validate(x.card.config)) for x in models if x.card.architecture == TAUGHT]
