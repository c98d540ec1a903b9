"""Finding a photo's collar: the black or white fill around the picture that no mask marks.

A collar has one exact value and touches the photo's edge. So can a deep shadow, snow or a saturated roof, which are
told from it by their outline and by how they meet the rest of the picture. The search works on a bounded grid of cells.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from rasterio.windows import Window
from scipy import ndimage
from scipy.spatial import ConvexHull, QhullError

from ..progress import Progress
from .reading import strips
from .resampling import Reader

_SMALLEST_CELL, _MOST_CELLS = 4, 1024
_FRAY_PIXELS = 16
"""How far JPEG's noise reaches from an edge, which is the side of its blocks of colour."""
_FRAY_SHARE = 0.3
"""That noise stays below this share of the edge's contrast."""
_FRAY_FLOOR = 10
"""That noise swings around the fill, so a frayed cell has a pixel this near to it, which dark ground has not."""
_NEARLY = 3
"""A fill value may lie this far from black or white, as 254 does where 255 is kept for nodata."""
_CONTRAST = 40
"""The difference from the fill, in an 8-bit photo, from which the picture beside it is plainly something else."""
_CORNERS = ([0, 0, -1, -1], [0, -1, 0, -1])


@dataclass(frozen=True)
class _Cells:
    """A grid of cells over a part of a photo.

    The outermost rows and columns are one pixel wide, so that the thinnest collar fills some cells.

    Attributes:
        rows: The photo's row at which each row of cells starts, and then the end of the last.
        cols: The same for the columns.
        side: The side of the other cells in pixels.
    """

    rows: np.ndarray
    cols: np.ndarray
    side: int

    @classmethod
    def over(cls, box: Window) -> _Cells:
        side = max(_SMALLEST_CELL, math.ceil(max(box.height, box.width) / _MOST_CELLS))
        rows, cols = (np.unique([start, *range(start + 1, end, side), end - 1, end]) for start, end in box.toranges())
        return cls(rows, cols, side)

    def under(self, window: Window) -> tuple[np.ndarray, np.ndarray]:
        """Return the cell row of each row of ``window``, and the cell column of each of its columns."""
        rows, cols = (
            np.searchsorted(starts[1:-1], np.arange(*span), side="right")
            for starts, span in zip((self.rows, self.cols), window.toranges())
        )
        return rows, cols

    def raise_to_maximum(self, maxima: np.ndarray, values: np.ndarray, strip: Window) -> None:
        """Raise each cell of ``maxima`` to the largest of its ``values`` in a strip of the grid's full width."""
        rows, firsts = np.unique(self.under(strip)[0], return_index=True)
        by_row = np.maximum.reduceat(values, firsts, axis=0)
        maxima[rows] = np.maximum(maxima[rows], np.maximum.reduceat(by_row, self.cols[:-1] - self.cols[0], axis=1))


@dataclass(frozen=True, eq=False)
class Collar:
    """The collar of one fill value.

    Attributes:
        fill: The value of each band.
        cells: The grid of ``tolerances``.
        tolerances: For each cell, how far a pixel may differ from ``fill`` and belong to the collar, or -1.
        share: The approximate share of the searched part of the photo that it covers.
    """

    fill: tuple[float, ...]
    cells: _Cells
    tolerances: np.ndarray
    share: float

    def covers(self, values: np.ndarray, window: Window) -> np.ndarray:
        """Return which of a window's ``values``, of the shape (bands, rows, columns), belong to the collar."""
        rows, cols = self.cells.under(window)
        tolerances = self.tolerances[rows][:, cols]
        return np.asarray(tolerances >= 0 if tolerances.max() < 0 else _difference(values, self.fill) <= tolerances)


@dataclass(frozen=True)
class Collars:
    """The result of a search for collars.

    Attributes:
        found: The collars, one for each fill value.
        doubtful: The fill value of a large area at the edge that may be a collar but was kept, or None.
    """

    found: tuple[Collar, ...] = ()
    doubtful: float | None = None


def find_collars(read: Reader, box: Window, lossy: bool, by_value: bool, progress: Progress) -> Collars:
    """Search a part of a photo for collars. It is read whole only if a corner or the middle of a side could be one.

    Args:
        read: Reads windows of the photo.
        box: The part to search.
        lossy: Whether the photo's compression adds noise along edges.
        by_value: Whether invalid pixels are known by their value, which that noise hides, and not by a mask.
        progress: Receives the progress.
    """
    found, doubtful, cells = [], None, _Cells.over(box)
    for fill, part in progress.shares(_fill_candidates(read, box, lossy, by_value)):
        peaks = np.zeros((len(cells.rows) - 1, len(cells.cols) - 1), np.float32)
        unmasked, dips, is_bytes = np.zeros(peaks.shape, bool), np.zeros(peaks.shape, bool), False
        for strip in part.over(strips((box.height, box.width))):
            window = Window(box.col_off, box.row_off + strip.row_off, strip.width, strip.height)
            values, valid = read(window)
            differences = np.where(valid, _difference(values, fill), 0)
            cells.raise_to_maximum(peaks, differences, window)
            cells.raise_to_maximum(dips, differences <= _FRAY_FLOOR, window)
            cells.raise_to_maximum(unmasked, valid, window)
            is_bytes = values.dtype == np.uint8
        search = _Search(cells, peaks, unmasked | (lossy and by_value), is_bytes, lossy)
        collar, unsure = search.collar(fill, dips)
        found += [collar] if collar else []
        doubtful = fill[0] if unsure and not collar else doubtful
    return Collars(tuple(found), doubtful)


def _difference(values: np.ndarray, fill: tuple[float, ...]) -> np.ndarray:
    """Return each pixel's largest difference from ``fill`` in any band."""
    largest = np.zeros(values.shape[1:], np.float32)
    with np.errstate(over="ignore", invalid="ignore"):
        for band, value in zip(values, fill):
            np.maximum(largest, np.abs(band.astype(np.float32) - np.float32(value)), out=largest)
    return largest


def _fill_candidates(read: Reader, box: Window, lossy: bool, by_value: bool) -> list[tuple[float, ...]]:
    """Return the black and the white, if any, that are commonest at the corners and the middles of the sides."""
    rows, cols = ((start, (start + end) // 2, end - 1) for start, end in box.toranges())
    blacks: list[tuple[float, ...]] = []
    whites: list[tuple[float, ...]] = []
    for row, col in [(row, col) for row in rows for col in cols if (row, col) != (rows[1], cols[1])]:
        values, valid = read(Window(col, row, 1, 1))
        pixel, is_float = values.ravel(), values.dtype.kind == "f"
        if not valid.all() and not (lossy and by_value):
            # An untagged collar may lie inside a masked one, as after warping a photo that had a collar.
            blacks += [] if by_value and not pixel.any() else [(0.0,) * len(pixel)]
        elif pixel.max() <= (0 if is_float else _NEARLY):
            blacks.append(tuple(pixel.tolist()))
        elif np.isin(pixel, (1, 255)).all() if is_float else pixel.min() >= np.iinfo(pixel.dtype).max - _NEARLY:
            whites.append(tuple(pixel.tolist()))
    return [max(fills, key=fills.count) for fills in (blacks, whites) if fills]


@dataclass(frozen=True)
class _Patch:
    """A connected area of fill at the photo's edge.

    Attributes:
        distances: Each cell's distance from the area, in cells.
        contact: The length along which it touches the edge, as a multiple of the photo's shorter side.
        corners: The number of the photo's corners that it covers.
        straight: Whether it follows the convex hull of the picture, as the fill around a rotated sheet does.
        distinct: Whether the picture beside it is far from the fill value, and no gradient leads up to it.
        abrupt: Whether it ends in a step, and does not fade into the picture.
        frayed: Whether compression has left noise along it.
    """

    distances: np.ndarray
    contact: float
    corners: int
    straight: bool
    distinct: bool
    abrupt: bool
    frayed: bool


class _Search:
    """Decides which areas of one fill value are a collar.

    ``peaks`` is each cell's largest difference from the fill, and ``unmarked`` says where no mask can be relied on.
    """

    def __init__(self, cells: _Cells, peaks: np.ndarray, unmarked: np.ndarray, is_bytes: bool, lossy: bool) -> None:
        self._cells, self._peaks, self._unmarked, self._is_bytes, self._lossy = cells, peaks, unmarked, is_bytes, lossy
        self._reach = math.ceil(_FRAY_PIXELS / cells.side)
        self._contrasts = ndimage.maximum_filter(peaks, 2 * self._reach + 1)

    def collar(self, fill: tuple[float, ...], dips: np.ndarray) -> tuple[Collar | None, bool]:
        """Return the collar or None, and whether a long area of ``fill`` at the edge was not taken for one.

        White needs more evidence than black, because snow and roofs saturate far more often than shadows reach 0.
        ``dips`` says which cells have a pixel within ``_FRAY_FLOOR`` of the fill.
        """
        if not self._peaks.any():
            return None, bool(self._unmarked.any())
        patches, white = list(self._patches()), fill[0] > 0 and (fill[0] > _NEARLY or not self._is_bytes)
        surrounds = sum(patch.corners for patch in patches if patch.distinct) >= 3

        def is_collar(patch: _Patch) -> bool:
            if patch.straight and patch.corners and patch.contact >= (0.4 if white else 0.1):
                return patch.distinct or patch.abrupt
            return patch.distinct and patch.contact >= 0.5 and (surrounds if white else patch.abrupt or patch.frayed)

        if not any(map(is_collar, patches)):
            return None, any(patch.contact >= 0.5 for patch in patches)
        tolerances, core = np.full(self._peaks.shape, -1, np.int8), np.zeros(self._peaks.shape, bool)
        for patch in patches:
            if is_collar(patch) or (patch.corners and (patch.straight or surrounds)):
                near = patch.distances <= 2
                if patch.frayed:
                    reached = dips & (patch.distances <= self._reach + 1)
                    near = ndimage.binary_propagation(patch.distances == 0, np.ones((3, 3)), reached)
                    near |= ndimage.binary_dilation(near) & (self._peaks <= _FRAY_SHARE * self._contrasts)
                allowed = (_FRAY_SHARE * self._contrasts[near]).astype(np.int8) if patch.frayed else 0
                tolerances[near] = np.maximum(tolerances[near], allowed)
                core |= patch.distances == 0
        heights, widths = np.diff(self._cells.rows), np.diff(self._cells.cols)
        return Collar(
            fill, self._cells, tolerances, float(heights @ core @ widths / heights.sum() / widths.sum())
        ), False

    def _patches(self) -> Iterator[_Patch]:
        """Yield the unmarked areas of fill that cover a corner, or touch the edge for half the length of a side."""
        labels, count = ndimage.label(self._peaks == 0)
        heights, widths = np.diff(self._cells.rows), np.diff(self._cells.cols)
        edge = np.concatenate([labels[0], labels[-1], labels[:, 0], labels[:, -1]])
        lengths = np.bincount(edge, np.concatenate([widths, widths, heights, heights]), count + 1)
        contacts = lengths / min(heights.sum(), widths.sum())
        longest = np.argsort(-contacts)[:8]
        hull = _hull(labels == 0)
        for label in sorted({*labels[_CORNERS].tolist(), *longest[contacts[longest] >= 0.5].tolist()} - {0}):
            area = labels == label
            if area.sum() < 4 or self._unmarked[area].mean() < 0.05:
                continue
            distances = ndimage.distance_transform_cdt(~area, "chessboard").astype(np.int16)
            rim = (distances == 1) & (labels == 0)
            rings = (distances == min(steps, distances.max()) for steps in (self._reach + 1, 3 * self._reach))
            beside, beyond, further = (_picture_level(self._peaks[ring]) for ring in (rim, *rings))
            faint = np.mean(self._peaks[rim] < _FRAY_SHARE * self._contrasts[rim])
            frayed = self._is_bytes and bool(self._lossy or (faint > 0.3 and beyond >= _CONTRAST))
            depths = _depths(np.argwhere(rim), hull)
            abrupt = bool(beside >= beyond / 2 and (beside > _NEARLY or not self._is_bytes))
            yield _Patch(
                distances,
                contact=float(contacts[label]),
                corners=int(area[_CORNERS].sum()),
                straight=bool(np.quantile(depths, 0.9) <= (self._reach + 1 if frayed else 2)),
                distinct=beyond >= _CONTRAST and (abrupt or beyond >= 0.75 * further) if self._is_bytes else abrupt,
                abrupt=abrupt,
                frayed=frayed,
            )


def _picture_level(peaks: np.ndarray) -> float:
    """Return the median difference from the fill of those cells that are not fill themselves, or 0."""
    return float(np.median(peaks[peaks > 0])) if peaks.any() else 0.0


def _hull(picture: np.ndarray) -> np.ndarray:
    """Return the sides of the convex hull of the true cells, each as its outward normal and its offset."""
    rows = np.flatnonzero(picture.any(axis=1))
    ends = picture[rows].argmax(axis=1), picture.shape[1] - 1 - picture[rows, ::-1].argmax(axis=1)
    try:
        return np.asarray(ConvexHull(np.column_stack([np.tile(rows, 2), np.concatenate(ends)])).equations)
    except QhullError:  # The cells lie on one line, so all are on the hull.
        return np.zeros((1, 3))


def _depths(points: np.ndarray, hull: np.ndarray) -> np.ndarray:
    """Return how far inside a convex hull an even sample of ``points`` lies."""
    sample = points[:: 1 + len(points) // 4096]
    return np.asarray(-(sample @ hull[:, :2].T + hull[:, 2]).max(axis=1))
