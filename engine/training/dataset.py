"""A dataset folder: ``{train,val}/{image,label}/``, paired by name."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ..errors import MapTriageError
from ..inputs import unique_names, unreadable
from ..legend import NO_CLASS, Legend
from ..models.card import Card
from ..options import NetworkOptions
from ..progress import Progress
from ..rasters.classes import ClassRaster
from ..rasters.grid import require_same_grid
from ..rasters.photo import Photo, choose_bands
from ..rasters.reading import blocks, open_raster

CELL = 128
_RASTER_SUFFIXES = {".tif", ".tiff", ".png", ".jpg", ".jpeg", ".jp2", ".vrt", ".img", ".bmp", ".webp", ".gpkg"}
_SPELLINGS = {"training": "train", "valid": "val", "validation": "val", "images": "image", "labels": "label"}


@dataclass(frozen=True, eq=False)
class Scene:
    """A photo with its labels. ``counts`` has the usable pixels of each class, per cell of ``CELL`` pixels."""

    image: Path
    label: Path
    legend: Legend
    bands: list[int]
    dtype: str
    full_scale: float
    shape: tuple[int, int]
    counts: np.ndarray
    image_digest: str
    label_digest: str

    @contextmanager
    def open(self) -> Iterator[tuple[Photo, ClassRaster]]:
        with open_raster(self.image) as image, open_raster(self.label) as label:
            yield Photo(image, self.bands, self.full_scale), ClassRaster(label, self.legend)


def class_counts(scenes: Sequence[Scene]) -> np.ndarray:
    return np.asarray(np.sum([scene.counts.sum(axis=(0, 1), dtype=np.int64) for scene in scenes], axis=0))


def digests(scenes: Sequence[Scene]) -> list[tuple[str, str]]:
    return [(scene.image_digest, scene.label_digest) for scene in scenes]


def read_partitions(
    dataset: Path,
    names: Sequence[str],
    legend: Legend,
    card: Card,
    options: NetworkOptions,
    progress: Progress,
) -> list[list[Scene]]:
    """The scenes of each named partition. Every pixel is read once, so that faults show before the work starts."""
    pairs = [(name, pair) for name in names for pair in _pairs(_subfolder(dataset, name))]
    scenes = [(name, _scene(*pair, legend, card, options, part)) for (name, pair), part in progress.shares(pairs)]
    # One scale for all scenes of a data type, or a dark tile would be stretched more than a bright one.
    shared_scales = dict(sorted((scene.dtype, scene.full_scale) for _, scene in scenes))
    seen: dict[str, tuple[str, Scene]] = {}
    partitions: dict[str, list[Scene]] = {name: [] for name in names}
    for name, scene in scenes:
        first_name, first = seen.setdefault(scene.image_digest, (name, scene))
        if first_name != name:
            raise MapTriageError("scene_in_two_partitions", path=scene.image, other=first.image)
        scale = card.full_scales.get(scene.dtype) or shared_scales[scene.dtype]
        partitions[name].append(replace(scene, full_scale=options.max_value or scale))
    for name, members in partitions.items():
        if not members or not class_counts(members).any():
            raise MapTriageError("empty_partition", path=dataset / name)
    return list(partitions.values())


def _entries(folder: Path) -> list[Path]:
    try:
        return sorted(path for path in folder.iterdir() if not path.name.startswith("."))
    except OSError as error:
        raise unreadable(folder, error) from error


def _subfolder(parent: Path, name: str) -> Path:
    for path in _entries(parent):
        if path.is_dir() and _SPELLINGS.get(path.name.lower(), path.name.lower()) == name:
            return path
    raise MapTriageError("no_partition", path=parent, folder=name)


def _rasters(folder: Path) -> dict[str, Path]:
    paths = [path for path in _entries(folder) if path.suffix.lower() in _RASTER_SUFFIXES]
    unique_names((path.stem, path) for path in paths)
    return {path.stem.casefold(): path for path in paths}


def _pairs(partition: Path) -> list[tuple[Path, Path]]:
    image_folder, label_folder = _subfolder(partition, "image"), _subfolder(partition, "label")
    images, labels = _rasters(image_folder), _rasters(label_folder)
    for files, others, folder in ((images, labels, label_folder), (labels, images, image_folder)):
        for stem, path in files.items():
            if stem not in others:
                raise MapTriageError("unpaired", path=path, folder=folder)
    return [(path, labels[stem]) for stem, path in images.items()]


def _scene(image: Path, label: Path, legend: Legend, card: Card, options: NetworkOptions, progress: Progress) -> Scene:
    with open_raster(image) as image_data, open_raster(label) as label_data:
        require_same_grid(label_data, image_data)
        photo = Photo(image_data, choose_bands(image_data, card.bands, options.bands or card.band_numbers))
        labels = ClassRaster(label_data, legend)
        survey = photo.survey(progress.part(0, 0.5))
        shape = image_data.shape
        counts = np.zeros((-(-shape[0] // CELL), -(-shape[1] // CELL), len(legend)), np.uint16)
        digest = hashlib.sha256()
        for strip in progress.part(0.5, 1).over(blocks(shape, CELL, shape[1])):
            indices = np.where(photo.valid(strip), labels.read(strip), NO_CLASS)
            digest.update(indices.tobytes())
            for col in range(counts.shape[1]):
                cell = indices[:, col * CELL : (col + 1) * CELL]
                counts[strip.row_off // CELL, col] = np.bincount(cell.ravel(), minlength=len(legend))[: len(legend)]
    brightness = survey.dtype, survey.full_scale
    return Scene(image, label, legend, photo.bands, *brightness, shape, counts, survey.digest, digest.hexdigest())
