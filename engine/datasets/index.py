"""The index of a dataset: the list of all its tiles, read from its folders or its manifest."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ..errors import MapTriageError
from ..options import DatasetOptions
from ..progress import Progress
from ..vectors.reading import split_source
from .folders import read_folders
from .manifest import read_manifest
from .pairing import affix_notice
from .sheet_ids import name_sheets, require_disjoint
from .tiles import MAX_TILES, Tile


@dataclass(frozen=True)
class DatasetIndex:
    """The tiles of a dataset, each with its sheet, region and partition.

    No pixels have been read. A partition's files need to exist only if that partition is used.
    """

    path: Path
    tiles: list[Tile]

    @classmethod
    def read(cls, path: Path, options: DatasetOptions, progress: Progress, disjoint: bool = True) -> DatasetIndex:
        """List the tiles of a dataset folder or a manifest, and give each its sheet and region.

        With ``disjoint``, a sheet that has tiles in two partitions raises a ``MapTriageError``.
        """
        tiles = read_folders(path) if path.is_dir() else read_manifest(path, options.encoding)
        if len(tiles) > MAX_TILES:
            raise MapTriageError("too_many_tiles", path=path, limit=MAX_TILES)
        if options.labels:
            file, layer = split_source(options.labels)
            tiles = [replace(tile, label=file, layer=layer) for tile in tiles if tile.image]
        elif path.is_dir() and (notice := affix_notice(tiles)):
            progress.warn(notice)
        if not tiles:
            raise MapTriageError("no_tiles", path=path)
        tiles = name_sheets(tiles, options, progress)
        regions = Counter(sheet for sheet, _ in {(tile.sheet, tile.region) for tile in tiles})
        shared = [sheet for sheet, count in regions.items() if count > 1]
        if 2 * len(shared) > len(regions):
            progress.warn(MapTriageError("sheets_across_regions", path=path, sheet=min(shared)))
        if disjoint:
            require_disjoint(tiles)
        return cls(path, tiles)

    def with_default_partition(self, partition: str) -> DatasetIndex:
        """Return a copy in which the tiles that have no partition belong to ``partition``."""
        return DatasetIndex(self.path, [replace(tile, partition=tile.partition or partition) for tile in self.tiles])

    def photos_optional(self) -> DatasetIndex:
        """Return a copy in which labelled tiles whose photo file is missing have no photo.

        A manifest may list photos that were not copied along with the labels.
        """
        absent = {tile for tile in self.tiles if tile.label and tile.image and not tile.image.exists()}
        tiles = [replace(tile, image=None, explicit_name=tile.name) if tile in absent else tile for tile in self.tiles]
        return DatasetIndex(self.path, tiles)

    def has(self, partition: str) -> bool:
        """Return whether any tile is in ``partition``."""
        return any(tile.partition == partition for tile in self.tiles)

    def partition(self, name: str, photos: bool = True) -> list[Tile]:
        """Return the tiles of a partition, or raise a ``MapTriageError`` if it is empty or a tile is unpaired.

        If ``photos`` is false, a partition that has only labels is accepted too.
        """
        tiles = [tile for tile in self.tiles if tile.partition == name]
        if not tiles:
            raise MapTriageError("no_partition", path=self.path, folder=name)
        require_pairs(tiles, photos or any(tile.image for tile in tiles))
        return tiles


def require_pairs(tiles: Sequence[Tile], photos: bool = True) -> None:
    """Raise a ``MapTriageError`` for the first tile that has no label or, if ``photos`` is true, no photo."""
    for tile in tiles:
        if tile.label is None or (photos and tile.image is None):
            raise MapTriageError("unpaired", path=tile.path, folder="label" if tile.label is None else "image")
