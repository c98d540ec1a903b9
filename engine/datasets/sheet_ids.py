"""Assigns each tile to a map sheet and a region.

In a dataset, a sheet is a group of tiles that a split keeps together.
"""

from __future__ import annotations

import filecmp
import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from ..errors import MapTriageError
from ..options import DatasetOptions
from ..progress import Progress
from . import aihub
from .centroids import tile_centroids
from .tiles import Tile

ONE_REGION = "all"


def name_sheets(tiles: Sequence[Tile], options: DatasetOptions, progress: Progress) -> list[Tile]:
    """Return the tiles with their sheet and region filled in.

    The first source that applies is used: the grid options, ``sheet_pattern``, the manifest, an AI Hub file name.
    Without any, each file is its own sheet and all are in one region.
    """
    pattern = re.compile(options.sheet_pattern) if options.sheet_pattern else None
    grids = {name: size for name, size in (("sheet", options.sheet_grid), ("region", options.region_grid)) if size}
    centroids = tile_centroids(tiles, progress) if grids else np.zeros((len(tiles), 2))
    named = []
    for tile, centroid, default_sheet in zip(tiles, centroids, _default_sheet_names(tiles)):
        found = {"sheet": default_sheet, "region": ONE_REGION}
        if match := aihub.NAME.match(tile.name):
            found = {"sheet": match["sheet"], "region": match["region"].upper()}
        found.update({key: text for key, text in (("sheet", tile.sheet), ("region", tile.region)) if text})
        if pattern:
            found.update(_matched(pattern, tile))
        if np.isnan(centroid).any():
            raise MapTriageError("no_place", path=tile.path)
        found.update({key: "E{:.0f}_N{:.0f}".format(*centroid // size) for key, size in grids.items()})
        named.append(replace(tile, sheet=found["sheet"], region=found["region"]))
    return named


def _matched(pattern: re.Pattern[str], tile: Tile) -> dict[str, str]:
    """Return the sheet and region that ``pattern`` finds in a tile's file name.

    If the pattern names neither group, its first group or else its whole match is the sheet.
    """
    match = pattern.search(tile.path.name)
    groups = {key: match[key] for key in ("sheet", "region") if key in pattern.groupindex} if match else {}
    if match and not groups:
        groups = {"sheet": match[min(1, pattern.groups)]}
    if not groups or not all(groups.values()):
        raise MapTriageError("pattern_unmatched", path=tile.path)
    return groups


def _default_sheet_names(tiles: Sequence[Tile]) -> list[str]:
    """Return a sheet name for each tile, made from its file name and numbered where different files share a name.

    Files are often numbered from 1 in each folder, so equal names are one sheet only if the files are equal too.
    """
    distinct: dict[str, list[Tile]] = defaultdict(list)
    names = []
    for tile in tiles:
        earlier = distinct[tile.name.casefold()]
        number = next((index for index, other in enumerate(earlier[:3]) if _same_file(tile, other)), len(earlier))
        if number == len(earlier):
            earlier.append(tile)
        names.append(earlier[number].name + (f" ({number + 1})" if number else ""))
    return names


def _same_file(tile: Tile, other: Tile) -> bool:
    with suppress(OSError):
        return filecmp.cmp(tile.path, other.path, shallow=False)
    return False


def require_disjoint(tiles: Sequence[Tile]) -> None:
    """Raise a ``MapTriageError`` if a sheet has tiles in more than one partition."""
    first: dict[str, Tile] = {}
    for tile in tiles:
        other = first.setdefault(tile.sheet, tile)
        if other.partition != tile.partition:
            raise MapTriageError("sheet_in_two_partitions", path=tile.path, sheet=tile.sheet, other=other.path)
