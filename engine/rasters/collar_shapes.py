"""Telling a collar from a shadow, snow or a saturated roof, by its outline and by how it meets the picture."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import ndimage
from scipy.spatial import ConvexHull, QhullError

_SMALLEST_STEP = 3
"""Up to this difference, in an 8-bit photo, the picture continues the fill."""
_FRAY_PIXELS = 16
"""How far JPEG's noise reaches from an edge, which is the side of its blocks of colour."""
_FRAY_SHARE = 0.3
"""That noise stays below this share of the edge's contrast."""
_CONTRAST = 40
"""The difference from the fill, in an 8-bit photo, from which the picture beside it is plainly something else."""
_CORNERS = ([0, 0, -1, -1], [0, -1, 0, -1])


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


class CollarShapes:
    """Decides which areas of one fill value are a collar.

    Args:
        sizes: The height of each row of cells and the width of each column, in pixels.
        side: The side of most cells.
        peaks: Each cell's largest difference from the fill.
        unmarked: The cells in which no mask can be relied on.
        is_bytes: Whether the photo has 8 bits.
        lossy: Whether its compression adds noise along edges.
    """

    def __init__(
        self,
        sizes: tuple[np.ndarray, np.ndarray],
        side: int,
        peaks: np.ndarray,
        unmarked: np.ndarray,
        is_bytes: bool,
        lossy: bool,
    ) -> None:
        self._sizes, self._peaks, self._unmarked, self._is_bytes, self._lossy = sizes, peaks, unmarked, is_bytes, lossy
        self._reach = math.ceil(_FRAY_PIXELS / side)
        self._contrasts = ndimage.maximum_filter(peaks, 2 * self._reach + 1)
        self._found = list(self._patches()) if peaks.any() else []

    @property
    def has_long_area(self) -> bool:
        """Whether unmarked fill covers the whole photo, or runs along its edge for half the length of a side."""
        return any(x.contact >= 0.5 for x in self._found) if self._peaks.any() else bool(self._unmarked.any())

    def tolerances(self, white: bool, dips: np.ndarray) -> tuple[np.ndarray, float]:
        """Return each cell's tolerance, as in ``Collar``, and the collar's share of the photo, which is 0 for none.

        White needs more evidence than black, because snow and roofs saturate far more often than shadows reach 0.
        ``dips`` says which cells have a pixel near the fill.
        """
        patches = self._found
        surrounds = sum(patch.corners for patch in patches if patch.distinct) >= 3

        def is_collar(patch: _Patch) -> bool:
            if patch.straight and patch.corners and patch.contact >= (0.4 if white else 0.1):
                return patch.distinct or patch.abrupt
            return patch.distinct and patch.contact >= 0.5 and (surrounds if white else patch.abrupt or patch.frayed)

        tolerances, core = np.full(self._peaks.shape, -1, np.int8), np.zeros(self._peaks.shape, bool)
        if not any(map(is_collar, patches)):
            return tolerances, 0.0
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
        heights, widths = self._sizes
        return tolerances, float(heights @ core @ widths / heights.sum() / widths.sum())

    def _patches(self) -> Iterator[_Patch]:
        """Yield the unmarked areas of fill that cover a corner, or touch the edge for half the length of a side."""
        labels, count = ndimage.label(self._peaks == 0)
        heights, widths = self._sizes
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
            abrupt = bool(beside >= beyond / 2 and (beside > _SMALLEST_STEP or not self._is_bytes))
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
