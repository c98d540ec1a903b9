"""Reads a dataset that is laid out as folders of images and labels, paired by file name.

The layout is ``{train,val,test}/{image,label}/``, or ``image/`` and ``label/`` alone.
"""

from __future__ import annotations

from collections.abc import Collection
from pathlib import Path

from ..errors import MapTriageError
from ..files.paths import unique_names, unreadable
from .tiles import PARTITIONS, Tile, canonical_name, pairing_name

RASTER_SUFFIXES = {".tif", ".tiff", ".png", ".jpg", ".jpeg", ".jp2", ".vrt", ".img", ".bmp", ".webp", ".gpkg"}
VECTOR_SUFFIXES = {".shp", ".geojson", ".json", ".fgb"}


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
    parts = {name: subfolders(inside[name]) for name in PARTITIONS if name in inside} or {"": inside}
    tiles = []
    for partition, folders in parts.items():
        images = files_by_name(folders.get("image"))
        labels = {**files_by_name(folders.get("label"), VECTOR_SUFFIXES), **files_by_name(folders.get("label"))}
        tiles += [Tile(images.get(name), labels.get(name), partition) for name in {**images, **labels}]
    if not tiles:
        raise MapTriageError("no_tiles", path=dataset)
    return tiles
