"""Scenes for training and calibration: tiles that have been read once to check them and count their classes."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

import numpy as np
from rasterio.windows import Window

from ..datasets.labels import Labels
from ..datasets.tiles import Tile
from ..errors import MapTriageError
from ..legend import NO_CLASS, Legend
from ..models.card import ModelCard
from ..options import LabelledNetworkOptions
from ..progress import Progress
from ..rasters.bands import choose_bands
from ..rasters.collar import Collars
from ..rasters.grid import Grid
from ..rasters.photo import Photo
from ..rasters.pixel_area import pixel_size, same_size
from ..rasters.reading import blocks

CELL = 128
"""The side in pixels of the squares in which classes are counted, and among which crop positions are drawn."""


@dataclass(frozen=True, eq=False)
class Scene:
    """A labelled tile with the statistics that training needs. It holds no pixels.

    Attributes:
        tile: The files.
        labels: The object that opens the tile.
        legend: The classes.
        bands: The numbers of the bands that the network reads.
        masks: The numbers of the alpha bands that mark invalid pixels.
        dtype: The name of the photo's data type.
        full_scale: The pixel value that is scaled to 1.
        shape: The rows and columns.
        pixel_size: The ground height and width of a pixel in metres, or None if the photo has no CRS.
        counts: The valid, labelled pixels of each class in each cell, as cell rows × cell columns × classes.
        image_digest: A hash of the photo's grid and pixels.
        label_digest: A hash of the labels' class indices.
        collars: The photo's collar, whose pixels are invalid.
        clipped: Whether scaled values are limited to 0–1.
    """

    tile: Tile
    labels: Labels
    legend: Legend
    bands: list[int]
    masks: tuple[int, ...]
    dtype: str
    full_scale: float
    shape: tuple[int, int]
    pixel_size: tuple[float, float] | None
    counts: np.ndarray
    image_digest: str
    label_digest: str
    collars: Collars
    clipped: bool = True

    @contextmanager
    def open(self) -> Iterator[tuple[Photo, Callable[[Window], np.ndarray]]]:
        """Open the files, and yield the photo and a function that reads a window of class indices."""
        with self.labels.open(self.tile) as opened:
            photo = Photo(opened.base_raster, self.bands, self.masks, self.full_scale, self.clipped)
            yield replace(photo, collars=self.collars), opened.labels


def class_counts(scenes: Sequence[Scene]) -> np.ndarray:
    """Return the number of valid, labelled pixels of each class in all the scenes together."""
    return np.asarray(np.sum([scene.counts.sum(axis=(0, 1), dtype=np.int64) for scene in scenes], axis=0))


def shared_resolution(scenes: Sequence[Scene]) -> float | None:
    """Return the ground size of a pixel in metres if it is known and about equal in all scenes, and else None."""
    sides = [side for scene in scenes for side in scene.pixel_size or (np.nan,)]
    metres = float(f"{np.median(sides):.3g}")
    return metres if same_size(sides, metres) else None


def digests(scenes: Sequence[Scene]) -> list[tuple[str, str]]:
    """Return the hashes of each scene's photo and labels."""
    return [(scene.image_digest, scene.label_digest) for scene in scenes]


def read_scenes(
    partitions: Mapping[str, Sequence[Tile]],
    legend: Legend,
    card: ModelCard,
    options: LabelledNetworkOptions,
    progress: Progress,
) -> list[list[Scene]]:
    """Read the tiles of each partition, and return a list of scenes for each, in the order of ``partitions``.

    Every pixel is read once, so that a faulty file is found before the work starts. A photo that is in two
    partitions raises a ``MapTriageError``, and so does a partition without a labelled pixel.
    """
    labels = Labels(legend, options, progress)
    tiles = [(name, tile) for name, members in partitions.items() for tile in members]
    scenes = [
        (name, _read_scene(tile, labels, legend, card, options, part)) for (name, tile), part in progress.shares(tiles)
    ]
    labels.require_overlap()
    if collared := [scene.tile.path for _, scene in scenes if scene.collars.found]:
        progress.warn(MapTriageError("collars_left_out", count=len(collared), path=collared[0]))
    # All scenes of a data type share the largest scale, or a dark tile would be stretched more than a bright one.
    shared_scales = dict(sorted((scene.dtype, scene.full_scale) for _, scene in scenes))
    seen: dict[str, tuple[str, Scene]] = {}
    found: dict[str, list[Scene]] = {name: [] for name in partitions}
    for name, scene in scenes:
        first_name, first = seen.setdefault(scene.image_digest, (name, scene))
        if first_name != name:
            raise MapTriageError("scene_in_two_partitions", path=scene.tile.path, other=first.tile.path)
        scale = card.full_scales.get(scene.dtype) or shared_scales[scene.dtype]
        found[name].append(replace(scene, full_scale=options.max_value or scale))
    for name, members in found.items():
        if not class_counts(members).any():
            raise MapTriageError("empty_partition", partition=name, path=members[0].tile.label)
    return list(found.values())


def _read_scene(
    tile: Tile, labels: Labels, legend: Legend, card: ModelCard, options: LabelledNetworkOptions, progress: Progress
) -> Scene:
    with labels.open(tile) as opened:
        bands, grid = (
            choose_bands(opened.base_raster, card.bands, options.bands or card.band_numbers),
            Grid.of(opened.base_raster),
        )
        photo = Photo.of(opened.base_raster, bands, options.alpha).without_collar(options.collar, progress.part(0, 0))
        stats = photo.compute_stats(progress.part(0, 0.5))
        shape = opened.base_raster.shape
        counts = np.zeros((-(-shape[0] // CELL), -(-shape[1] // CELL), len(legend)), np.uint16)
        digest = hashlib.sha256()
        for strip in progress.part(0.5, 1).over(blocks(shape, CELL, shape[1])):
            indices = np.where(photo.valid(strip), opened.labels(strip), NO_CLASS)
            digest.update(indices.tobytes())
            for col in range(counts.shape[1]):
                cell = indices[:, col * CELL : (col + 1) * CELL]
                counts[strip.row_off // CELL, col] = np.bincount(cell.ravel(), minlength=len(legend))[: len(legend)]
    return Scene(
        tile=tile,
        labels=labels,
        legend=legend,
        bands=bands,
        masks=photo.masks,
        dtype=stats.dtype,
        full_scale=stats.full_scale,
        shape=shape,
        pixel_size=pixel_size(grid) if grid.crs else None,
        counts=counts,
        image_digest=stats.digest,
        label_digest=digest.hexdigest(),
        collars=photo.collars,
    )
