"""The second pass over a sheet: where the photo disputes the map, pixel by pixel, and the regions that this forms."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np
import shapely
import torch
from scipy import ndimage

from ..geometry.boxes import within
from ..legend import NO_CLASS
from ..models.taught.edge_aware import EdgeWeights, around_cells
from ..models.taught.features import CELL
from ..progress import Progress
from ..rasters.reading import box_of
from ..vectors.polygonize import Polygonizer
from .held_out import FOLDS, FoldClassifiers
from .hyperparameters import Hyperparameters
from .model_opinion import Mixture
from .regions import BlockLabeller, Overlaps, RegionSums, border_lengths, by_cell, by_row, positions_in, sum_rows
from .scratch import ScratchArray
from .sheet import ComparedSheet, Tile, in_cells
from .survey import Folds, MapObjects

_MARGIN = 3 * CELL
"""The pixels around a tile that smoothing, upsampling and the removal of slivers reach."""
_CHUNK_VALUES = 2**22
_CONFIRMED = 0.4
"""The lead over all other classes from which the photo confirms a pixel's class."""


@dataclass(frozen=True)
class Judge:
    """All that is needed to judge a pixel.

    Attributes:
        classifiers: The classifier of cells, for each fold.
        folds: The fold of each place.
        alike: Whether two classes count as one, of shape (class, class). The diagonal is true.
        known: Whether a fold's classifier or the model knows a class, of shape (fold, class).
        mixture: Adds a model's opinion, if one is used.
    """

    classifiers: FoldClassifiers
    folds: Folds
    alike: np.ndarray
    known: np.ndarray
    mixture: Mixture | None


@dataclass(frozen=True)
class Verdicts:
    """Sums of the classifier's verdicts over the pixels of regions, with one row for each region.

    Attributes:
        probabilities: The sum of each class's probability.
        leads: The sum of the mapped class's lead over the likeliest other class, from -1 to 1.
        disputed: The number of pixels where the photo shows another class, without slivers.
        confirmed: The number of pixels where it clearly shows the mapped class.
    """

    probabilities: np.ndarray
    leads: np.ndarray
    disputed: np.ndarray
    confirmed: np.ndarray

    @classmethod
    def of_columns(cls, columns: np.ndarray) -> Verdicts:
        """Split an array whose columns are the fields in order."""
        return cls(columns[:, :-3], *columns[:, -3:].T)


@dataclass(frozen=True)
class Parts:
    """The connected parts of objects that the photo disputes on one sheet.

    Attributes:
        objects: The object that each lies in.
        sums: The sums over each.
        verdicts: The columns of ``Verdicts`` for each.
        pieces: Each one's polygons along the pixels' edges, as one for each tile.
    """

    objects: np.ndarray
    sums: RegionSums
    verdicts: np.ndarray
    pieces: list[list[shapely.Polygon]]


@dataclass
class _Collected:
    """What the tiles have added so far, for the pieces that are large enough or may go on in another tile."""

    numbers: list[np.ndarray] = field(default_factory=list)
    sums: list[RegionSums] = field(default_factory=list)
    verdicts: list[np.ndarray] = field(default_factory=list)
    polygons: Polygonizer = field(default_factory=Polygonizer)


def find_disputes(
    sheet: ComparedSheet,
    objects: MapObjects,
    judge: Judge,
    outputs: tuple[np.ndarray, ScratchArray],
    limits: tuple[int, Hyperparameters],
    progress: Progress,
) -> Parts | None:
    """Judge every pixel of a sheet, and return the disputed parts, or None if the sheet has nothing to compare.

    Args:
        sheet: The sheet, whose features have been computed.
        objects: The map's objects.
        judge: Judges the pixels.
        outputs: The columns of ``Verdicts`` for each object, which are added to, and the array for each pixel's doubt.
            That runs from 0 where the photo confirms the map, or says nothing, to 255 where it contradicts it.
        limits: The fewest pixels of a part, and the other settings.
        progress: Receives progress and allows cancelling.
    """
    (by_object, doubts), (fewest, settings) = outputs, limits
    labeller, collected = BlockLabeller(sheet.cell_shape[1] * CELL), _Collected()
    for window in progress.over(sheet.windows):
        tile = sheet.tile(sheet.photo.grown(window, _MARGIN, CELL))
        inner = within(box_of(window), box_of(tile.window)) if tile else None
        if not (tile and inner and tile.objects[inner].max() >= 0):
            labeller.skip(window)
            continue
        features, overlaps = sheet.cell_features(tile.window), Overlaps.of(tile.objects)
        probabilities, leads, others = _judge_pixels(sheet, tile, features, overlaps, objects, judge)
        is_judged = tile.objects >= objects.class_count
        disputed = _opened(is_judged & (leads < -settings.margin), settings.narrowest)
        doubts.write(window, np.where(is_judged[inner], (1 - leads[inner]) * 127.5, 0).clip(0, 255))
        is_inner = np.zeros(tile.objects.shape, bool)
        is_inner[inner] = True
        counted = by_cell(is_inner)[overlaps.cells, 0] & (overlaps.regions >= 0)
        present = np.unique(overlaps.regions[counted])
        images = leads, disputed, leads > _CONFIRMED
        columns = np.column_stack([probabilities * overlaps.pixels[:, None], *map(overlaps.sums, images)])
        by_object[present] += sum_rows(
            columns, np.where(counted, positions_in(present, overlaps.regions), -1), len(present)
        )
        keys = np.where(disputed, tile.objects.astype(np.int64) * 256 + others, NO_CLASS)
        first, pieces = labeller.count, labeller.label(window, keys[inner])
        is_kept = np.bincount(pieces[pieces >= 0] - first, minlength=labeller.count - first) >= fewest
        edges = np.concatenate([pieces[0], pieces[-1], pieces[:, 0], pieces[:, -1]])
        is_kept[edges[edges >= 0] - first] = True
        kept, labels = np.flatnonzero(is_kept) + first, np.full(tile.objects.shape, -1)
        labels[inner] = np.where(np.append(False, is_kept)[(pieces - first + 1).clip(0)], pieces, -1)
        collected.polygons.add(window, labels[inner])
        _sum_pieces(collected, kept, labels, tile, objects, (features, overlaps, probabilities, leads))
    return _joined(collected, labeller, fewest) if collected.numbers else None


def _judge_pixels(
    sheet: ComparedSheet, tile: Tile, features: np.ndarray, overlaps: Overlaps, objects: MapObjects, judge: Judge
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return each overlap's probabilities, each pixel's lead, and each pixel's likeliest other class.

    A pixel takes all its neighbouring cells from the classifier of its own fold, also across an object's border.
    """
    classifiers, edges, places = judge.classifiers, EdgeWeights.of(tile.colours), tile.places.reshape(-1, 2)
    scores = classifiers.scores(torch.from_numpy(features), torch.from_numpy(places))
    smoothed = edges.smooth(scores.view(*tile.places.shape[:2], -1))
    cells = classifiers.probabilities(torch.unflatten(smoothed, 2, (FOLDS, -1)))
    if judge.mixture and sheet.opinion:
        opinion = sheet.opinion.read(in_cells(tile.window)).astype(np.float32)
        cells = torch.from_numpy(judge.mixture(cells.numpy(), opinion[:, :, None], classifiers.taught.numpy()))
    mapped, folds = objects.classes[overlaps.regions], judge.folds.at(overlaps.regions, places[overlaps.cells])
    rows, cols = map(torch.from_numpy, np.divmod(overlaps.cells, tile.places.shape[1]))
    centres = torch.from_numpy(overlaps.means(edges.upsampling.flatten(0, 1).numpy()))
    probabilities, others = np.empty((len(mapped), objects.class_count), np.float32), np.empty(len(mapped), np.int64)
    leads = np.empty((len(mapped), 9), np.float32)
    for part in torch.split(torch.arange(len(mapped)), _CHUNK_VALUES // 9 // objects.class_count):
        own = part.numpy()
        around = cells[(*around_cells(cells, rows[part], cols[part]), torch.from_numpy(folds[own])[:, None])]
        is_same = torch.from_numpy(judge.alike[mapped[own]])[:, None]
        rivals, mean = around.masked_fill(is_same, 0), (centres[part][:, None] @ around)[:, 0]
        leads[own] = ((around * is_same).sum(dim=2) - rivals.amax(dim=2)).numpy()
        probabilities[own], others[own] = mean.numpy(), mean.masked_fill(is_same[:, 0], -1).argmax(dim=1).numpy()
    # A class that its fold's classifier never saw counts as a tie, which is the weakest kind of dispute.
    leads[~judge.known[folds, mapped]] = 0
    by_pixel = np.einsum("cpn,cpn->cp", edges.upsampling.flatten(0, 1).numpy(), leads[overlaps.of_pixel])
    return probabilities, by_row(by_pixel, tile.objects.shape), by_row(others[overlaps.of_pixel], tile.objects.shape)


def _opened(mask: np.ndarray, width: int) -> np.ndarray:
    """Return a mask without its parts that are narrower than ``width``, but with the ragged edges of the others."""
    return np.asarray(mask & ndimage.maximum_filter(ndimage.minimum_filter(mask, width), width + 2))


def _sum_pieces(
    collected: _Collected,
    kept: np.ndarray,
    labels: np.ndarray,
    tile: Tile,
    objects: MapObjects,
    judged: tuple[np.ndarray, Overlaps, np.ndarray, np.ndarray],
) -> None:
    """Add the sums of the pieces ``kept``. ``judged`` has the tile's features, and what ``_judge_pixels`` found."""
    features, of_objects, probabilities, leads = judged
    overlaps = Overlaps.of(labels)
    rows, enclosing = positions_in(kept, overlaps.regions), np.empty(len(overlaps.cells), np.int64)
    enclosing[overlaps.of_pixel] = of_objects.of_pixel
    indices = np.pad(objects.classes_at(tile.objects), 1, constant_values=NO_CLASS)
    borders = border_lengths(np.pad(labels, 1, constant_values=-1), indices, kept, objects.class_count)
    cells, pixels = (features, tile.places.reshape(-1, 2)), overlaps.pixels
    columns = np.column_stack([probabilities[enclosing] * pixels[:, None], overlaps.sums(leads), pixels, 0 * pixels])
    collected.numbers.append(kept)
    collected.sums.append(RegionSums.of(overlaps, rows, len(kept), cells, tile.colours.numpy(), borders))
    collected.verdicts.append(sum_rows(columns, rows, len(kept)))


def _joined(collected: _Collected, labeller: BlockLabeller, fewest: int) -> Parts:
    """Join the pieces across the tiles' edges, and keep the parts that have at least ``fewest`` pixels."""
    (region_of, keys), numbers = labeller.regions(), np.concatenate(collected.numbers)
    sums, regions = RegionSums.join(collected.sums), region_of[numbers]
    large = np.flatnonzero(np.bincount(regions, sums.pixels) >= fewest)
    rows, pieces = positions_in(large, regions), [list[shapely.Polygon]() for _ in large]
    for number, row in zip(numbers[rows >= 0].tolist(), rows[rows >= 0].tolist()):
        pieces[row] += collected.polygons.parts[number]
    verdicts = sum_rows(np.concatenate(collected.verdicts), rows, len(large))
    return Parts(keys[large] // 256, sums.grouped(rows, len(large)), verdicts, pieces)
