"""The tiles that are scored, and all that follows from their labels and places alone. Every model shares it."""

from __future__ import annotations

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree
from scipy.stats import entropy

from ..datasets.centroids import sheet_centres, tile_centroids
from ..datasets.index import DatasetIndex
from ..datasets.labels import Labels
from ..datasets.tiles import Tile
from ..errors import MapTriageError
from ..files.atomic import signature
from ..geometry.boxes import Box
from ..legend import Legend
from ..options import EvaluateOptions
from ..progress import Progress
from ..queues.columns import MAX_UNITS
from ..rasters.reading import blocks, box_of
from .prediction_source import raster_hash

FEWEST_SHEETS = 10
MAX_SHEETS = 10_000
_BLOCKS = 20
_PICTURED_REGIONS = 8
Cell = tuple[int, Box]
"""A tile's position in the cohort, and a square of it."""


@dataclass(frozen=True)
class EvalSet:
    """``groups`` has each cell's unit of resampling, which ``resampled`` names as sheets or blocks.

    ``distances`` has the km from each sheet to the nearest training sheet, and is empty if any is unknown.
    ``pictured`` has the most varied cell of each region, the most varied of all first.
    """

    tiles: list[Tile]
    legend: Legend
    labels: Labels
    groups: dict[Cell, int]
    resampled: str
    distances: dict[str, float]
    far: list[bool]
    pictured: dict[str, Cell]
    places: np.ndarray
    labelled: int
    hash: str

    @property
    def group_count(self) -> int:
        return max(self.groups.values()) + 1


def build_eval_set(
    inventory: DatasetIndex, tiles: list[Tile], legend: Legend, options: EvaluateOptions, progress: Progress
) -> EvalSet:
    """Every label is read, so that a fault shows before the work starts."""
    sheets = {name: index for index, name in enumerate(sorted({tile.sheet for tile in tiles}))}
    if len(sheets) > MAX_SHEETS:
        raise MapTriageError("too_many_sheets", path=inventory.path, limit=MAX_SHEETS)
    labels, size = Labels(legend, options), options.tile_size
    variety: dict[Cell, float] = {}
    hashes, labelled = [], 0
    for (index, tile), part in progress.part(0, 0.8).shares(list(enumerate(tiles))):
        with labels.open(tile) as opened:
            if (count := 4 * (len(variety) + np.prod(opened.frame.shape) // size**2)) > MAX_UNITS:
                raise MapTriageError("too_many_units", count=int(count), limit=MAX_UNITS)
            digest = hashlib.sha256()
            for window in part.over(blocks(opened.frame.shape, size, size)):
                indices = opened.labels(window)
                digest.update(indices.tobytes())
                counts = np.bincount(indices.ravel(), minlength=len(legend))[: len(legend)]
                variety[index, box_of(window)] = counts.sum() * (0.01 + entropy(counts + 1e-9))
                labelled += counts.sum()
            hashes.append([tile.name, tile.sheet, tile.region, raster_hash(opened.frame), digest.hexdigest()])
    labels.require_overlap()
    if not labelled:
        raise MapTriageError("empty_partition", partition=options.partition, path=tiles[0].label)
    places = tile_centroids(inventory.tiles, progress.part(0.8, 1))
    distances = _distances(inventory.tiles, places, list(sheets)) if options.partition != "train" else {}
    by_sheet = len(sheets) >= FEWEST_SHEETS
    if by_sheet:
        groups = {cell: sheets[tiles[cell[0]].sheet] for cell in variety}
    else:
        spots = dict(zip(inventory.tiles, places))
        groups = _blocks(list(variety), tiles, np.array([spots[tile] for tile in tiles]))
    pictured: dict[str, Cell] = {}
    for cell in sorted(variety, key=variety.__getitem__, reverse=True):
        if len(pictured) < _PICTURED_REGIONS:
            pictured.setdefault(tiles[cell[0]].region, cell)
    far = [bool(distances) and distances[tile.sheet] > options.distance for tile in tiles]
    unit = "sheets" if by_sheet else "blocks"
    return EvalSet(
        tiles, legend, labels, groups, unit, distances, far, pictured, places, int(labelled), signature(hashes)
    )


def _distances(tiles: Sequence[Tile], places: np.ndarray, scored: list[str]) -> dict[str, float]:
    centres = sheet_centres(tiles, places)
    training = [centres[sheet] for sheet in {tile.sheet for tile in tiles if tile.partition == "train"}]
    own = [centres[sheet] for sheet in scored]
    if not training or np.isnan(training + own).any():
        return {}
    return dict(zip(scored, (KDTree(training).query(own)[0] / 1000).tolist()))


def _blocks(cells: list[Cell], tiles: Sequence[Tile], places: np.ndarray) -> dict[Cell, int]:
    """About ``_BLOCKS`` compact blocks of equal size, by cutting each sheet across its longer side again and again.

    Tiles without a place are taken to lie in a row. A cell's offset only orders it within its tile.
    """
    if np.isnan(places).any():
        places = np.outer(np.arange(len(tiles)), (1.0, 0.0))
    spots = np.array([places[tile] + np.array([box[1], -box[0]]) * 1e-6 for tile, box in cells])
    members: dict[str, list[int]] = defaultdict(list)
    for index, (tile, _) in enumerate(cells):
        members[tiles[tile].sheet].append(index)

    def cut(indices: np.ndarray, count: int) -> list[np.ndarray]:
        if min(count, len(indices)) <= 1:
            return [indices]
        count = min(count, len(indices))
        along = indices[np.argsort(spots[indices, np.ptp(spots[indices], axis=0).argmax()], kind="stable")]
        middle = len(along) * (count // 2) // count
        return cut(along[:middle], count // 2) + cut(along[middle:], count - count // 2)

    parts = [part for own in members.values() for part in cut(np.array(own), round(_BLOCKS * len(own) / len(cells)))]
    return {cells[index]: number for number, part in enumerate(parts) for index in part}
