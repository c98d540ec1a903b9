"""The places where a second opinion disputes the map, as that model outlines them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

import numpy as np
from scipy import ndimage, special

from ..legend import NO_CLASS
from .patches import Patch
from .surroundings import Surroundings

_MIN_PIXELS = 32
"""The least part of a unit that a dispute must cover."""
_SLIVER = np.ones((3, 3), bool)
"""What this does not fit into is a sliver, which comes from a small shift between the map and the photo."""


def disputed_patches(
    around: Surroundings, ruled_out: Mapping[int, np.ndarray], doubt: Mapping[int, float]
) -> Iterator[Patch]:
    """Yield each connected place that the model gives one other class, the most expected errors in the unit first.

    A place is followed beyond the unit if it ends within the surroundings, so that one building is one suggestion.

    Args:
        around: The unit's surroundings.
        ruled_out: By class index, a mask of the pixels that must not be offered that class.
        doubt: By class index, the log-odds of the mean risk that a place needs.
    """
    found, labelled = [], {}
    for new in np.unique(around.runner_up[around.in_unit & around.free & (around.runner_up != NO_CLASS)]).tolist():
        disputed = (around.runner_up == new) & around.free & ~ruled_out.get(new, np.False_)
        labels = labelled[new] = ndimage.label(ndimage.binary_opening(disputed, _SLIVER))[0]
        inside = around.in_unit & (labels > 0)
        sizes, risks = np.bincount(labels[inside]), np.bincount(labels[inside], around.risk[inside])
        for label in np.flatnonzero(sizes >= _MIN_PIXELS).tolist():
            if new not in doubt or risks[label] / sizes[label] >= special.expit(doubt[new]):
                found.append((risks[label], new, label))
    for _, new, label in sorted(found, reverse=True):
        mask = labelled[new] == label
        is_whole = not (mask & around.cut_edges).any()
        yield Patch(mask if is_whole else mask & around.in_unit, new, "second opinion", 1, is_whole)
