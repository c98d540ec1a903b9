"""Reads a dataset that is laid out as folders of images and labels, paired by file name.

The layout is ``{train,val,test}/{image,label}/``, ``{image,label}/{train,val,test}/``, or ``image/`` and ``label/``
alone. Those two may have other usual names, or be one folder in which the labels are named as such.
"""

from __future__ import annotations

import re
from collections.abc import Collection
from pathlib import Path

from ..errors import MapTriageError
from ..files.paths import unique_names, unreadable
from .pairing import is_named_as_label, pair
from .tiles import PARTITIONS, Tile, canonical_name, pairing_name

RASTER_SUFFIXES = {".tif", ".tiff", ".png", ".jpg", ".jpeg", ".jp2", ".vrt", ".img", ".bmp", ".webp", ".gpkg"}
VECTOR_SUFFIXES = {".shp", ".geojson", ".json", ".fgb"}
_FOLDER_NAMES = {
    "image": r"(image|img|photo|orthophoto|ortho|aerial|sat|rgb|jpegimage|input)s?(dir|png)?|imagery",
    "label": r"(label|lbl|mask|msk|gt|groundtruth|annotation|anno|ann|target|reference|segmentationclass)s?(dir|png)?",
}
"""The usual names of the folders of photos and of labels, in lower case and without separators."""


def _entries(folder: Path) -> list[Path]:
    try:
        return sorted(path for path in folder.iterdir() if not path.name.startswith("."))
    except OSError as error:
        raise unreadable(folder, error) from error


def subfolders(parent: Path) -> dict[str, Path]:
    """Return the visible subfolders of ``parent`` by their canonical names, such as ``val`` for ``Validation``."""
    return {canonical_name(path.name): path for path in _entries(parent) if path.is_dir()}


def files_by_name(folder: Path | None, suffixes: Collection[str] = RASTER_SUFFIXES) -> dict[str, Path]:
    """Return a folder's files that have one of ``suffixes``, keyed by their case-folded pairing names.

    Two files with the same pairing name raise a ``MapTriageError``.
    """
    paths = [path for path in _entries(folder) if path.suffix.lower() in suffixes] if folder else []
    unique_names((pairing_name(path), path) for path in paths)
    return {pairing_name(path).casefold(): path for path in paths}


def read_folders(dataset: Path) -> list[Tile]:
    """List every tile of a dataset folder, including those that lack their image or their label.

    If a label raster and a polygon file have the same name, the raster is used.
    """
    inside = subfolders(dataset)
    parts = {name: (inside[name], *_photo_and_label_folders(inside[name])) for name in PARTITIONS if name in inside}
    if not parts:
        roles = _photo_and_label_folders(dataset)
        images, labels = (subfolders(folder) if folder else {} for folder in roles)
        parts = {name: (images[name], images[name], labels.get(name)) for name in PARTITIONS if name in images}
        if not parts or files_by_name(roles[0]):
            parts = {"": (dataset, *roles)}
    tiles = [tile for partition, folders in parts.items() for tile in _tiles(partition, *folders)]
    if not tiles:
        raise MapTriageError("no_tiles", path=dataset)
    return tiles


def _photo_and_label_folders(parent: Path) -> tuple[Path | None, Path | None]:
    """Return the subfolders of photos and of labels. The standard name wins, and two other usual names are refused."""
    inside, found = subfolders(parent), []
    for role, names in _FOLDER_NAMES.items():
        others = [path for name, path in inside.items() if re.fullmatch(names, re.sub(r"[-_ ]", "", name))]
        if role not in inside and len(others) > 1:
            raise MapTriageError("which_folder", first=others[0], second=others[1], folder=role)
        found.append(inside.get(role) or next(iter(others), None))
    return found[0], found[1]


def _tiles(partition: str, parent: Path, image_folder: Path | None, label_folder: Path | None) -> list[Tile]:
    """List the tiles of one partition. Without a folder of labels, they are looked for among the photos."""
    if label_folder is None and any(map(is_named_as_label, _entries(shared := image_folder or parent))):
        images = {name: path for name, path in files_by_name(shared).items() if not is_named_as_label(path)}
        labels = {name: path for name, path in _label_files(shared).items() if is_named_as_label(path)}
        tiles = pair(images, labels, partition)
        if any(tile.image and tile.label for tile in tiles):
            return tiles
    return pair(files_by_name(image_folder), _label_files(label_folder), partition)


def _label_files(folder: Path | None) -> dict[str, Path]:
    return {**files_by_name(folder, VECTOR_SUFFIXES), **files_by_name(folder)}
