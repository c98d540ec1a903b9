"""The first pass over the sheets: what each object of the map looks like, and which cells can teach its class."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
import torch

from ..legend import NO_CLASS
from ..models.taught.features import CELL
from ..progress import Progress
from ..teaching.cross_validation import deal_squares
from ..teaching.examples import Examples
from .held_out import FOLDS
from .hyperparameters import Hyperparameters
from .regions import Overlaps, RegionSums, border_lengths, positions_in, sum_rows
from .sheet import ComparedSheet, grown, in_cells, moved

_SQUARE_SIDES = {256: 24, 128: 8, 64: 0}
"""The sides in pixels of the squares that are dealt out to the folds, each with the number that the map must fill."""
_LEAST_LEFT = 0.2
"""The share of a class's examples that the buffers must leave to a fold's fit. If they do not, it keeps them all."""


@dataclass(frozen=True)
class MapObjects:
    """The objects of a map: its features, or the connected regions of a class raster.

    The first ``class_count`` objects each stand for all the specks of one class, which are too small to be judged.

    Attributes:
        classes: Each object's class index.
        class_count: The number of classes in the legend.
        background: The object that stands for the ground between a layer's polygons, or -1.
    """

    classes: np.ndarray
    class_count: int
    background: int = -1

    def classes_at(self, objects: np.ndarray) -> np.ndarray:
        """Return the class indices of an image of objects, with ``NO_CLASS`` for -1."""
        return np.asarray(np.append(self.classes, NO_CLASS).astype(np.uint8)[objects])


@dataclass(frozen=True)
class Survey:
    """What the first pass found.

    Attributes:
        sums: The sums over each object.
        owners: For each sheet, the object that covers at least half of each cell, or -1.
    """

    sums: RegionSums
    owners: list[np.ndarray]


def survey(sheets: Sequence[ComparedSheet], objects: MapObjects, progress: Progress) -> Survey | None:
    """Compute the features of all mapped ground, and sum them by object. Return None if no photo shows any."""
    owners, parts, numbers = [np.full(sheet.cell_shape, -1, np.int32) for sheet in sheets], [], []
    for sheet, own, window in progress.over([(x, y, window) for x, y in zip(sheets, owners) for window in x.windows]):
        if not (tile := sheet.tile(window)):
            continue
        sheet.compute_features(window)
        overlaps = Overlaps.of(tile.objects)
        owning = (overlaps.pixels > CELL**2 // 2) & (overlaps.regions >= objects.class_count)
        block = np.full(tile.places.shape[:2], -1)
        block.ravel()[overlaps.cells[owning]] = overlaps.regions[owning]
        own[in_cells(window).toslices()] = block
        present = np.unique(overlaps.regions[overlaps.regions >= 0])
        around = sheet.objects.read(moved(grown(window, 1), -sheet.shift[0], -sheet.shift[1]))
        around[1:-1, 1:-1] = tile.objects
        borders = border_lengths(around, objects.classes_at(around), present, objects.class_count)
        cells, rows = (sheet.cell_features(window), tile.places.reshape(-1, 2)), positions_in(present, overlaps.regions)
        parts.append(RegionSums.of(overlaps, rows, len(present), cells, tile.colours.numpy(), borders))
        numbers.append(present)
    if not parts:
        return None
    return Survey(RegionSums.join(parts).grouped(np.concatenate(numbers), len(objects.classes)), owners)


class Folds:
    """The fold of every place on the map. A place is judged by a fit to all the other folds.

    The ground is cut into squares, which are dealt out to the folds. An object is wholly in the fold of the square that
    has its centroid, so it never trains its own judge. Only a large object that makes up much of its class, such as
    the ground between all the buildings, is instead held out square by square, with a buffer around each square.
    """

    def __init__(
        self, sheets: Sequence[ComparedSheet], objects: MapObjects, found: Survey, settings: Hyperparameters
    ) -> None:
        pixels = found.sums.pixels
        self._side = next(side for side, least in _SQUARE_SIDES.items() if pixels.sum() >= least * side**2)
        self._buffer = min(settings.buffer, self._side / 2)
        class_pixels = np.bincount(objects.classes, pixels)[objects.classes]
        is_large = pixels > min(settings.largest_object, pixels.sum() / 4)
        self.is_cut = is_large & (pixels > settings.dominant_share * class_pixels)
        self.is_cut[: objects.class_count] = True
        if objects.background >= 0:
            self.is_cut[objects.background] = True
        self._centre_squares = self._squares(found.sums.places)
        whole = ~self.is_cut & (pixels > 0)
        pairs = [np.stack([objects.classes[whole], self._centre_squares[whole]])]
        for sheet, owners in zip(sheets, found.owners):
            cells = np.flatnonzero(np.append(self.is_cut, False)[owners])
            squares, classes = self._squares(sheet.cell_places(cells)), objects.classes[owners.ravel()[cells]]
            pairs.append(np.stack(np.divmod(np.unique(squares * 256 + classes), 256)[::-1]))
        labels, squares = np.concatenate(pairs, axis=1)
        self._known, square_of = np.unique(squares, return_inverse=True)
        self._folds = np.append(deal_squares(labels, square_of, FOLDS) if len(labels) else [], 0).astype(np.int64)

    def _squares(self, places: np.ndarray) -> np.ndarray:
        across, down = (places // self._side).astype(np.int64).T + 2**23
        return np.asarray(down * 2**24 + across)

    def squares(self, objects: np.ndarray, places: np.ndarray) -> np.ndarray:
        """Return the number of the square that decides the fold, for places (row, 2) on the given objects."""
        return np.where(self.is_cut[objects], self._squares(places), self._centre_squares[objects])

    def at(self, objects: np.ndarray, places: np.ndarray) -> np.ndarray:
        """Return the folds of places (row, 2) on the given objects."""
        return np.asarray(self._folds[positions_in(self._known, self.squares(objects, places))])

    def buffered(self, objects: np.ndarray, places: np.ndarray, labels: np.ndarray) -> np.ndarray:
        """Return whether each example lies in the buffer around a fold's squares, of shape (example, fold).

        Without the buffers, one half of a new building on the edge of a square would teach that the other is ground.
        """
        is_near, cut = np.zeros((len(objects), FOLDS), bool), np.flatnonzero(self.is_cut[objects])
        for corner in product((-self._buffer, self._buffer), repeat=2):
            squares = positions_in(self._known, self._squares(places[cut] + corner))
            is_near[cut[squares >= 0], self._folds[squares[squares >= 0]]] = True
        is_other = self.at(objects, places)[:, None] != np.arange(FOLDS)
        before, left = (sum_rows(x.astype(float), labels, labels.max() + 1) for x in (is_other, is_other & ~is_near))
        return np.asarray(is_near & (left >= _LEAST_LEFT * before)[labels])


def draw_examples(
    sheets: Sequence[ComparedSheet], objects: MapObjects, found: Survey, folds: Folds, count: int
) -> tuple[Examples, np.ndarray, np.ndarray]:
    """Draw up to ``count`` cells as examples, and return them with their objects and with a model's opinion of them.

    A class's share of the examples grows with the square root of its area, and so does an object's share of its class.
    So rare classes and small objects are learned, and no single object, which may be wrong, decides a class.
    """
    cells = [np.flatnonzero(owners >= 0) for owners in found.owners]
    owners = np.concatenate([own.ravel()[chosen] for own, chosen in zip(found.owners, cells)])
    sizes, labels = np.bincount(owners, minlength=len(objects.classes)), objects.classes[owners]
    weights = sizes.clip(1, 1024)[owners] ** -0.5
    weights *= (np.bincount(labels) ** 0.5 / np.bincount(labels, weights).clip(1e-9))[labels]
    drawn = np.sort(np.argsort(np.random.default_rng(0).exponential(size=len(owners)) / weights)[:count])
    starts = np.cumsum([0, *map(len, cells)])
    by_sheet = [
        own[part - start] for own, start, part in zip(cells, starts, np.split(drawn, drawn.searchsorted(starts[1:-1])))
    ]
    features = np.concatenate([sheet.features.take(own) for sheet, own in zip(sheets, by_sheet)]).astype(np.float32)
    places = np.concatenate([sheet.cell_places(own) for sheet, own in zip(sheets, by_sheet)])
    groups = np.unique(folds.squares(owners[drawn], places), return_inverse=True)[1]
    opinions = [x.opinion.take(own) if x.opinion else np.zeros((len(own), 0)) for x, own in zip(sheets, by_sheet)]
    examples = Examples(*map(torch.from_numpy, (features, places, labels[drawn].astype(np.int64), groups)))
    return examples, owners[drawn], np.concatenate(opinions).astype(np.float32)
