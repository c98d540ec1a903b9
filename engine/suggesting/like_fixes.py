"""The patches that look like the reviewer's earlier fixes, as the scorer of Fix similar judges them.

The fitted signals trust the map around a patch. They therefore miss an error that the map makes everywhere, such as a
kind of roof that it always calls forest.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np
from scipy import ndimage, special

from ..models.taught.features import CELL
from ..similar.evidence import Evidence
from ..similar.scoring import ChangeScorer, MapCells
from ..teaching.view import View
from .candidates import MIN_PIXELS
from .patches import Patch
from .signals import STEP
from .surroundings import Surroundings

_OBJECT_LOG_ODDS, _PART_LOG_ODDS = 0.0, 1.1
"""The mean log-odds that a whole object of the map needs, and a part of one. They are chances of 50% and 75%."""


def patches_like_fixes(
    around: Surroundings,
    view: View,
    evidence: Sequence[Evidence],
    changes: Iterable[tuple[int, int]],
    ruled_out: Mapping[int, np.ndarray],
    doubt: Mapping[int, float],
) -> Iterator[tuple[float, Patch]]:
    """Yield each patch in the unit that repeats one of ``changes``, after the estimated chance that it is right.

    Args:
        around: The unit's surroundings.
        view: Their features.
        evidence: The decisions and rejections in the same feature space. There must be some if there are ``changes``.
        changes: The old and new class index of each change that the reviewer has made.
        ruled_out: By class index, a mask of the pixels that must not be offered that class.
        doubt: By class index, the log-odds to take off.
    """
    changeable, scorer = around.in_unit & around.free, None
    for old, new in changes:
        allowed = changeable & (around.classes == old) & ~ruled_out.get(new, np.False_)
        if allowed.sum() < MIN_PIXELS:
            continue
        scorer = scorer or ChangeScorer(view, _cells(around, view), evidence, len(around.sheet.sheet.legend))
        cells = scorer.log_odds(old, new)
        if cells is None or cells.max() - doubt.get(new, 0) < _OBJECT_LOG_ODDS:
            continue
        log_odds = view.upsampled(cells[:, :, None])[0] - doubt.get(new, 0)
        objects = ndimage.label(around.classes == old)[0]
        objects[~allowed | np.isin(objects, objects[around.cut_edges])] = 0
        parts = ndimage.label(ndimage.binary_opening(allowed & (log_odds > 0), np.ones((3, 3), bool)))[0]
        for labels, least in ((objects, _OBJECT_LOG_ODDS), (parts, _PART_LOG_ODDS)):
            sizes, sums = np.bincount(labels[labels > 0]), np.bincount(labels[labels > 0], log_odds[labels > 0])
            for label in np.flatnonzero((sizes >= MIN_PIXELS) & (sums >= least * sizes)).tolist():
                yield special.expit(sums[label] / sizes[label]), Patch(labels == label, new, "fixes", STEP)


def _cells(around: Surroundings, view: View) -> MapCells:
    """Return the map at the middle of each cell of the view. Cells beyond the surroundings repeat their edge."""
    corner = view.outer.row_off - around.box[0], view.outer.col_off - around.box[1]
    rows, cols = (start + np.arange(CELL // 2, side, CELL) for start, side in zip(corner, view.valid.shape))
    inside = rows.clip(0, len(around.free) - 1), cols.clip(0, around.free.shape[1] - 1)
    at, is_inside = np.ix_(*inside), (rows == inside[0])[:, None] & (cols == inside[1])
    return MapCells(around.classes[at], around.free[at] & is_inside, around.risk[at], around.runner_up[at])
