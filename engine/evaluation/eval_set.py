"""The evaluation set: the tiles to score, and everything that follows from their labels and positions alone."""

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
from .picture_labels import PictureLabels
from .prediction_source import raster_hash

FEWEST_SHEETS = 10
"""With fewer sheets than this, the bootstrap resamples spatial blocks instead of sheets."""
MAX_SHEETS = 10_000
_BLOCKS = 20
_MAX_EXAMPLE_REGIONS = 8
Cell = tuple[int, Box]
"""A square of up to ``tile_size`` pixels a side: the index of its tile in the evaluation set, and its box there."""


@dataclass(frozen=True)
class EvalSet:
    """The tiles to score, which all models of an evaluation share.

    Attributes:
        tiles: The tiles of the scored partition.
        legend: The classes.
        labels: The object that opens the tiles.
        groups: The bootstrap group of each cell, counted from 0.
        bootstrap_unit: What the groups are, either ``sheets`` or ``blocks``.
        distances: The kilometres from each sheet to the nearest training sheet. It is empty if any of them is
            unknown.
        far: For each tile, whether its sheet is further from the training sheets than the option ``distance``.
        example_cells: The cell with the most varied labels in each of up to eight regions, the most varied first.
        centroids: The centroid in metres of every tile of the dataset, including those of the other partitions.
        labelled: The number of labelled pixels.
        hash: A hash of the tiles' names, sheets, regions, photos and labels.
    """

    tiles: list[Tile]
    legend: Legend
    labels: Labels
    groups: dict[Cell, int]
    bootstrap_unit: str
    distances: dict[str, float]
    far: list[bool]
    example_cells: dict[str, Cell]
    centroids: np.ndarray
    labelled: int
    hash: str

    @property
    def group_count(self) -> int:
        """The number of bootstrap groups."""
        return max(self.groups.values()) + 1


def build_eval_set(
    dataset_index: DatasetIndex, tiles: list[Tile], legend: Legend, options: EvaluateOptions, progress: Progress
) -> EvalSet:
    """Build the evaluation set of ``tiles``. Every label is read, so that a fault is found before the work starts."""
    sheets = {name: index for index, name in enumerate(sorted({tile.sheet for tile in tiles}))}
    if len(sheets) > MAX_SHEETS:
        raise MapTriageError("too_many_sheets", path=dataset_index.path, limit=MAX_SHEETS)
    labels, size = PictureLabels(legend, options, progress), options.tile_size
    variety: dict[Cell, float] = {}
    hashes, labelled = [], 0
    for (index, tile), part in progress.part(0, 0.8).shares(list(enumerate(tiles))):
        with labels.open(tile) as opened:
            if (count := 4 * (len(variety) + np.prod(opened.base_raster.shape) // size**2)) > MAX_UNITS:
                raise MapTriageError("too_many_units", count=int(count), limit=MAX_UNITS)
            digest = hashlib.sha256()
            for window in part.over(blocks(opened.base_raster.shape, size, size)):
                indices = opened.labels(window)
                digest.update(indices.tobytes())
                counts = np.bincount(indices.ravel(), minlength=len(legend))[: len(legend)]
                variety[index, box_of(window)] = counts.sum() * (0.01 + entropy(counts + 1e-9))
                labelled += counts.sum()
            hashes.append([tile.name, tile.sheet, tile.region, raster_hash(opened.base_raster), digest.hexdigest()])
    labels.require_overlap()
    if collared := labels.collared:
        progress.warn(MapTriageError("collars_left_out", count=len(collared), path=collared[0]))
    if not labelled:
        raise MapTriageError("empty_partition", partition=options.partition, path=tiles[0].label)
    centroids = tile_centroids(dataset_index.tiles, progress.part(0.8, 1))
    distances = _km_to_training(dataset_index.tiles, centroids, list(sheets)) if options.partition != "train" else {}
    by_sheet = len(sheets) >= FEWEST_SHEETS
    if by_sheet:
        groups = {cell: sheets[tiles[cell[0]].sheet] for cell in variety}
    else:
        positions = dict(zip(dataset_index.tiles, centroids))
        groups = _spatial_blocks(list(variety), tiles, np.array([positions[tile] for tile in tiles]))
    example_cells: dict[str, Cell] = {}
    for cell in sorted(variety, key=variety.__getitem__, reverse=True):
        if len(example_cells) < _MAX_EXAMPLE_REGIONS:
            example_cells.setdefault(tiles[cell[0]].region, cell)
    far = [bool(distances) and distances[tile.sheet] > options.distance for tile in tiles]
    unit = "sheets" if by_sheet else "blocks"
    return EvalSet(
        tiles, legend, labels, groups, unit, distances, far, example_cells, centroids, int(labelled), signature(hashes)
    )


def _km_to_training(tiles: Sequence[Tile], centroids: np.ndarray, scored: list[str]) -> dict[str, float]:
    """Return each ``scored`` sheet's distance to the nearest training sheet, or nothing if any position is unknown."""
    centres = sheet_centres(tiles, centroids)
    training = [centres[sheet] for sheet in {tile.sheet for tile in tiles if tile.partition == "train"}]
    own = [centres[sheet] for sheet in scored]
    if not training or np.isnan(training + own).any():
        return {}
    return dict(zip(scored, (KDTree(training).query(own)[0] / 1000).tolist()))


def _spatial_blocks(cells: list[Cell], tiles: Sequence[Tile], centroids: np.ndarray) -> dict[Cell, int]:
    """Assign the cells to about ``_BLOCKS`` compact blocks of similar size, and return each cell's block.

    Each sheet is cut across its longer side repeatedly. If any tile has no centroid, the tiles are assumed to lie in
    a row. A cell's offset only orders it within its tile.
    """
    if np.isnan(centroids).any():
        centroids = np.outer(np.arange(len(tiles)), (1.0, 0.0))
    positions = np.array([centroids[tile] + np.array([box[1], -box[0]]) * 1e-6 for tile, box in cells])
    members: dict[str, list[int]] = defaultdict(list)
    for index, (tile, _) in enumerate(cells):
        members[tiles[tile].sheet].append(index)

    def cut(indices: np.ndarray, count: int) -> list[np.ndarray]:
        if min(count, len(indices)) <= 1:
            return [indices]
        count = min(count, len(indices))
        along = indices[np.argsort(positions[indices, np.ptp(positions[indices], axis=0).argmax()], kind="stable")]
        middle = len(along) * (count // 2) // count
        return cut(along[:middle], count // 2) + cut(along[middle:], count - count // 2)

    parts = [part for own in members.values() for part in cut(np.array(own), round(_BLOCKS * len(own) / len(cells)))]
    return {cells[index]: number for number, part in enumerate(parts) for index in part}
