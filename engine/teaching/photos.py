"""The photos that a model is taught on, read with the model's bands and pixel size."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from rasterio.io import DatasetReader
from rasterio.transform import Affine
from rasterio.windows import Window

from ..errors import MapTriageError
from ..inference.output_grid import OutputGrid, ResampledPhoto
from ..models.card import TAUGHT, ModelCard
from ..models.normalisation import band_names
from ..models.taught.config import Frame, TaughtConfig
from ..models.taught.places import new_frame, pixels_to_places
from ..options import SegmentOptions
from ..progress import Progress
from ..rasters.bands import RGB, band_tags, band_warnings, choose_bands, masking_bands
from ..rasters.fill_values import FillValues
from ..rasters.grid import Grid
from ..rasters.photo import ImageStats, Photo
from ..rasters.pixel_area import pixel_size
from ..rasters.reading import open_raster
from ..rasters.tags import Tags
from ..rasters.value_range import MAX_NEGATIVE_SHARE, scale_for
from ..vectors.area_of_interest import AreaOfInterest

_SIDE_MULTIPLE = 32


@dataclass(frozen=True)
class TeachingPhoto:
    """One open photo. All rows and columns in this package are those of its ``grid``.

    Attributes:
        path: The file.
        reader: Reads it at the model's pixel size.
        stats: Its digest and value range.
        to_places: The transform from columns and rows to the model's places.
    """

    path: Path
    reader: ResampledPhoto
    stats: ImageStats
    to_places: Affine | None

    @property
    def grid(self) -> Grid:
        """The photo's own grid, or a resampled one if the model has another pixel size."""
        return self.reader.output_grid.grid

    def read(self, window: Window) -> tuple[np.ndarray, np.ndarray]:
        """Return the pixels (band, row, column) in 0–1 and the mask of valid ones, for a window that starts inside.

        Where the window goes beyond the photo, the pixels are mirrored and are not valid.
        """
        height, width = self.grid.shape
        inside = window.intersection(Window(0, 0, width, height))
        pixels, valid = self.reader.read(inside)
        padding = (0, window.height - inside.height), (0, window.width - inside.width)
        return np.pad(pixels, ((0, 0), *padding), mode="symmetric"), np.pad(valid, padding)

    def grown(self, window: Window, margin: int, multiple: int = _SIDE_MULTIPLE) -> Window:
        """Return the window with a margin, as far as the photo reaches, and with its edges moved out to multiples."""
        top, left = (max(0, start - margin) // multiple * multiple for start, _ in window.toranges())
        ends = (min(end + margin, side) for (_, end), side in zip(window.toranges(), self.grid.shape))
        bottom, right = (end + -end % multiple for end in ends)
        return Window(left, top, right - left, bottom - top)


@dataclass(frozen=True)
class TeachingPhotos:
    """The open photos, and the input that a model which is taught on them takes.

    Attributes:
        items: The photos.
        bands: The names of the model's bands.
        band_numbers: Their numbers in the photos, unless their names are enough to find them.
        base_bands: The positions of a base model's bands among them.
        resolution: The model's pixel size in metres, or None if the photos have no CRS.
        frames: The coordinate systems of the places.
    """

    items: list[TeachingPhoto]
    bands: list[str]
    band_numbers: list[int]
    base_bands: list[int]
    resolution: float | None
    frames: list[Frame]


@contextmanager
def open_photos(
    paths: Sequence[Path], base: ModelCard | None, options: SegmentOptions, progress: Progress, resample: bool = True
) -> Iterator[TeachingPhotos]:
    """Open and check the photos, which reads all their pixels once.

    The first photo sets the bands and the pixel size, and photos with another pixel size are resampled. A taught
    ``base`` sets both itself. Otherwise the option ``resolution``, or else a base that has one, sets the pixel size.
    Without ``resample``, each photo keeps its own grid.
    """
    with ExitStack() as stack:
        datasets = [stack.enter_context(open_raster(path)) for path in paths]
        taught = base if base and base.architecture == TAUGHT else None
        if taught:
            config = TaughtConfig.model_validate(taught.config)
            names, numbers = taught.bands, list(options.bands or taught.band_numbers)
            base_bands, frames = config.base_bands, list(config.frames)
        else:
            (names, numbers, base_bands), frames = _model_bands(datasets[0], base, options), []
        sizes = (float(np.mean(pixel_size(grid))) for grid in map(Grid.of, datasets) if grid.crs and resample)
        asked = None if taught or isinstance(options.resolution, str) else options.resolution
        resolution = asked or (base and base.resolution) or next((float(f"{size:.4g}") for size in sizes), None)
        scales, items = dict(base.full_scales if base else {}), []
        for (path, dataset), part in progress.shares(list(zip(paths, datasets))):
            if Tags.decode(dataset.tags(), path):
                raise MapTriageError("result_as_photo", path=path)
            output_grid = OutputGrid.of(Grid.of(dataset), path, AreaOfInterest((), None), asked, resolution)
            photo, stats = _checked(dataset, names, numbers, options, part.part(0, 1, f"Reading {path.name}"))
            scale = options.max_value or scale_for(stats.full_scale, scales.get(stats.dtype))
            scales.setdefault(stats.dtype, scale)
            if output_grid.notice:
                progress.warn(output_grid.notice)
            if pixels_to_places(frames, dataset, output_grid.grid) is None:
                frames.append(new_frame(len(frames), dataset, output_grid.grid))
            reader = ResampledPhoto(replace(photo, full_scale=scale), output_grid)
            items.append(TeachingPhoto(path, reader, stats, pixels_to_places(frames, dataset, output_grid.grid)))
        yield TeachingPhotos(items, names, numbers, base_bands, resolution, frames)


def _checked(
    dataset: DatasetReader, names: list[str], numbers: list[int], options: SegmentOptions, progress: Progress
) -> tuple[Photo, ImageStats]:
    """Return a reader of the model's bands with the photo's statistics, and warn of what had to be guessed."""
    photo = Photo.of(dataset, choose_bands(dataset, names, numbers), options.alpha)
    photo = replace(photo, fill=FillValues.parse(options.nodata)).without_collar(options.collar, progress.part(0, 0.5))
    stats = photo.compute_stats(progress.part(0.5, 1))
    if not stats.valid_pixels:
        raise MapTriageError("no_valid_pixels", path=dataset.name)
    notices = [*band_warnings(dataset, names, numbers, options.alpha, photo.masks), photo.collar_notice()]
    if stats.negative_share > MAX_NEGATIVE_SHARE:
        notices.append(MapTriageError("negative_values", path=dataset.name, share=f"{stats.negative_share:.0%}"))
    for notice in filter(None, notices):
        progress.warn(notice)
    return photo, stats


def _model_bands(
    dataset: DatasetReader, base: ModelCard | None, options: SegmentOptions
) -> tuple[list[str], list[int], list[int]]:
    """Return the first three fields of ``TeachingPhotos`` after ``items``, for all bands of a photo or those chosen.

    Red, green and blue come first. An alpha band is left out if it is a mask, and kept if it holds a picture.
    """
    tags, masks = band_tags(dataset), masking_bands(dataset, options.alpha)
    numbers = [band for band, tag in enumerate(tags, 1) if band not in masks or tag != "alpha"]
    if options.bands:
        numbers = list(options.bands)
    elif len(numbers) >= len(RGB):
        numbers = list(dict.fromkeys([*choose_bands(dataset, RGB, ()), *numbers]))
    base_bands = []
    if base and options.bands and len(base.bands) <= len(numbers):
        base_bands = list(range(len(base.bands)))
    elif base:
        wanted = choose_bands(dataset, base.bands, options.bands or base.band_numbers)
        numbers += [band for band in dict.fromkeys(wanted) if band not in numbers]
        base_bands = [numbers.index(band) for band in wanted]
    by_name = len(numbers) == len(RGB) and not options.bands
    return band_names(len(numbers)), [] if by_name else numbers, base_bands
