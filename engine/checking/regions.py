"""Regions of pixels, such as a map's objects: labelling them block by block, and summing what they cover."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from rasterio.windows import Window
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from ..legend import NO_CLASS
from ..models.taught.features import CELL
from ..rasters.connected_components import label_regions


class BlockLabeller:
    """A labeller of the connected regions of equal key in a raster that is read block by block, row by row.

    ``label`` numbers the *pieces*, which end at the edges of blocks, and ``regions`` joins them afterwards.
    """

    def __init__(self, width: int) -> None:
        self.count = 0
        self._keys = [np.zeros(0, np.int64)]
        self._links = [np.zeros((2, 0), np.int64)]
        self._above = np.full((2, width), -1)
        self._left = np.zeros((2, 0), np.int64)

    def label(self, window: Window, keys: np.ndarray) -> np.ndarray:
        """Return each pixel's piece, or -1 where its key is ``NO_CLASS``."""
        local, count = label_regions(keys)
        piece_keys = np.zeros(count + 1, np.int64)
        piece_keys[local] = keys
        pieces, columns = np.where(local < 0, -1, local + self.count), window.toslices()[1]
        edges: list[tuple[np.ndarray, tuple[int | slice, ...]]] = [(self._above[:, columns], np.s_[0, :])]
        if window.col_off:
            edges.append((self._left, np.s_[:, 0]))
        for (other_pieces, other_keys), edge in edges:
            joined = (other_pieces >= 0) & (other_keys == keys[edge]) & (keys[edge] != NO_CLASS)
            self._links.append(np.unique(np.stack([other_pieces, pieces[edge]])[:, joined], axis=1))
        self._above[:, columns], self._left = (pieces[-1], keys[-1]), np.stack([pieces[:, -1], keys[:, -1]])
        self._keys.append(piece_keys[:-1])
        self.count += count
        return pieces

    def skip(self, window: Window) -> None:
        """Pass over a block that has no region."""
        self._above[:, window.toslices()[1]], self._left = -1, np.full((2, window.height), -1)

    def regions(self) -> tuple[np.ndarray, np.ndarray]:
        """Return each piece's region, and each region's key."""
        first, second = np.concatenate(self._links, axis=1)
        graph = sparse.coo_array((np.ones(len(first), bool), (first, second)), (self.count, self.count))
        count, region_of = connected_components(graph, directed=False)
        keys = np.zeros(count, np.int64)
        keys[region_of] = np.concatenate(self._keys)
        return region_of, keys


def by_cell(values: np.ndarray) -> np.ndarray:
    """Return the pixels of an image of whole cells in the shape (cell, pixel of the cell)."""
    return values.reshape(-1, CELL, values.shape[1] // CELL, CELL).swapaxes(1, 2).reshape(-1, CELL**2)


def by_row(values: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """Return the image of ``shape`` that ``by_cell`` gives ``values`` for."""
    return values.reshape(-1, shape[1] // CELL, CELL, CELL).swapaxes(1, 2).reshape(shape)


@dataclass(frozen=True)
class Overlaps:
    """The overlaps of the regions in a block with its cells, which are numbered row by row.

    Attributes:
        cells: The cell of each overlap.
        regions: Its region, or -1 for the pixels in none.
        pixels: Its number of pixels.
        of_pixel: Each pixel's overlap, in the shape of ``by_cell``.
    """

    cells: np.ndarray
    regions: np.ndarray
    pixels: np.ndarray
    of_pixel: np.ndarray

    @classmethod
    def of(cls, labels: np.ndarray) -> Overlaps:
        """Find the overlaps in an image of whole cells, which has each pixel's region or -1."""
        pixels, base = by_cell(labels), int(labels.max()) + 2
        is_mixed = (pixels != pixels[:, :1]).any(axis=1)
        pure, mixed = np.flatnonzero(~is_mixed), np.flatnonzero(is_mixed)
        keys, inverse, counts = np.unique(mixed[:, None] * base + pixels[mixed] + 1, False, True, True)
        of_pixel = np.empty(pixels.shape, np.int32)
        of_pixel[pure], of_pixel[mixed] = np.arange(len(pure))[:, None], inverse.reshape(-1, CELL**2) + len(pure)
        cells, regions = np.append(pure, keys // base), np.append(pixels[pure, 0], keys % base - 1)
        return cls(cells, regions, np.append(np.full(len(pure), CELL**2), counts), of_pixel)

    def sums(self, values: np.ndarray) -> np.ndarray:
        """Return the sum of an image's pixels in each overlap."""
        return np.bincount(self.of_pixel.ravel(), by_cell(values).ravel(), len(self.cells))

    def means(self, values: np.ndarray) -> np.ndarray:
        """Return the mean (overlap, channel) of values of shape (cell, pixel of the cell, channel)."""
        sums = sum_rows(values.reshape(-1, values.shape[2]), self.of_pixel.ravel(), len(self.cells))
        return np.asarray(sums / self.pixels[:, None].astype(values.dtype))


def sum_rows(values: np.ndarray, groups: np.ndarray, count: int, weights: np.ndarray | None = None) -> np.ndarray:
    """Return the weighted sum of the rows of ``values`` in each of ``count`` groups. Group -1 is left out."""
    rows = np.flatnonzero(groups >= 0)
    factors = np.ones(len(rows), values.dtype) if weights is None else weights[rows].astype(values.dtype)
    return np.asarray(sparse.csr_array((factors, (groups[rows], rows)), (count, len(values))) @ values)


@dataclass(frozen=True)
class RegionSums:
    """Sums over the pixels of regions, with one row for each. The sums of a region's pieces add up to its own.

    Attributes:
        moments: The sums of 1, x, y, x², y² and xy, where x and y are the place of a pixel's cell.
        features: The sums of the features of the pixels' cells.
        colours: The sums of each channel of the pixels' own colour, and then of its square.
        borders: The length of the border with each mapped class, and last with ground that has none.
    """

    moments: np.ndarray
    features: np.ndarray
    colours: np.ndarray
    borders: np.ndarray

    @classmethod
    def of(
        cls,
        overlaps: Overlaps,
        rows: np.ndarray,
        count: int,
        cells: tuple[np.ndarray, np.ndarray],
        colours: np.ndarray,
        borders: np.ndarray,
    ) -> RegionSums:
        """Sum one block.

        Args:
            overlaps: The overlaps of the regions with the block's cells.
            rows: The row that each overlap adds to, or -1.
            count: The number of rows.
            cells: The features (cell, feature) and the places (cell, 2) of the block's cells.
            colours: The block's colours, of shape (channel, row, column).
            borders: The result of ``border_lengths`` for the same rows.
        """
        features, (x, y) = cells[0][overlaps.cells], cells[1][overlaps.cells].T.astype(float)
        moments = np.column_stack([np.ones(len(x)), x, y, x * x, y * y, x * y])
        colour_sums = np.column_stack([overlaps.sums(channel) for channel in (*colours, *colours**2)])
        weighted = (sum_rows(values, rows, count, overlaps.pixels) for values in (moments, features))
        return cls(*weighted, sum_rows(colour_sums, rows, count), borders)  # type: ignore[call-arg]

    @classmethod
    def join(cls, parts: Sequence[RegionSums]) -> RegionSums:
        """Return the rows of one or more tables, in order."""
        return cls(*map(np.concatenate, zip(*(vars(part).values() for part in parts))))

    def grouped(self, groups: np.ndarray, count: int) -> RegionSums:
        """Add up the rows in each of ``count`` groups. Group -1 is left out."""
        return RegionSums(*(sum_rows(values, groups, count) for values in vars(self).values()))

    def __getitem__(self, rows: np.ndarray) -> RegionSums:
        return RegionSums(*(values[rows] for values in vars(self).values()))

    @property
    def pixels(self) -> np.ndarray:
        """Each region's number of pixels."""
        return self.moments[:, 0]

    @property
    def places(self) -> np.ndarray:
        """Each region's centroid, of shape (region, 2)."""
        return np.asarray(self.moments[:, 1:3] / self.moments[:, :1].clip(1))

    @property
    def widths(self) -> np.ndarray:
        """Each region's mean width in pixels, as twice its area over its perimeter."""
        return np.asarray(2 * self.pixels / self.borders.sum(axis=1).clip(1))

    def shapes(self) -> np.ndarray:
        """Return the logarithms of each region's area, width, length and spread across its length, as four columns."""
        _, x, y, xx, yy, xy = (self.moments / self.moments[:, :1].clip(1)).T
        across, down, skew = xx - x * x, yy - y * y, xy - x * y
        mean, gap = (across + down) / 2 + CELL**2 / 12, np.hypot((across - down) / 2, skew)
        sizes = self.pixels**0.5, self.widths, (mean + gap).clip(1) ** 0.5, (mean - gap).clip(1) ** 0.5
        return np.asarray(np.log(np.column_stack(sizes).clip(0.5)))


def border_lengths(labels: np.ndarray, indices: np.ndarray, present: np.ndarray, classes: int) -> np.ndarray:
    """Return ``RegionSums.borders`` for the regions of one block whose sorted numbers are ``present``.

    ``labels`` has each pixel's region, and ``indices`` its mapped class. Both have a margin of one pixel.
    """
    lengths, inner = np.zeros(len(present) * (classes + 1), np.float32), labels[1:-1, 1:-1]
    for side in (np.s_[:-2, 1:-1], np.s_[2:, 1:-1], np.s_[1:-1, :-2], np.s_[1:-1, 2:]):
        differs = inner != labels[side]
        rows, beyond = positions_in(present, inner[differs]), np.minimum(indices[side][differs], classes)
        lengths += np.bincount((rows * (classes + 1) + beyond)[rows >= 0], minlength=len(lengths))
    return lengths.reshape(-1, classes + 1)


def positions_in(present: np.ndarray, numbers: np.ndarray) -> np.ndarray:
    """Return the position of each of ``numbers`` in the sorted array ``present``, or -1 if it is not there."""
    found = np.searchsorted(present, numbers)
    return np.where(np.append(present, -2)[found] == numbers, found, -1)
