"""Following a mask beyond the edge of its frame, so that no outline ends where the frame happens to."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from .picture import Picture, blur, cells

_BIN, _BINS = 0.03, 19
"""The width and the number of the bins of each channel in the histograms of colour."""
_SEAM = 4
"""Over this many of the wider frame's pixels, the mask's own shape gives way to the colours."""
_FADE = 24
"""Within this many of the wider frame's pixels, a mask without a clear border comes to an end."""
_CLEAR = 0.85
"""A continuation has a clear border if a strict threshold keeps this share of what a loose one gives."""


@dataclass(frozen=True)
class Continuation:
    """A mask in a wider frame.

    Attributes:
        mask: Its pixels in that frame.
        goes_on: Whether the thing is clearly larger than this frame too. It is then cut off at the frame's edge.
    """

    mask: np.ndarray
    goes_on: bool


def reaches_edge(mask: np.ndarray) -> bool:
    """Return whether a mask touches the edge of its frame."""
    return bool(mask[0].any() or mask[-1].any() or mask[:, 0].any() or mask[:, -1].any())


def continued(mask: np.ndarray, ratio: int, wider: Picture, allowed: np.ndarray) -> Continuation:
    """Follow a mask over the pixels of a wider frame whose colours are more like its own than like the rest.

    A pond or a field is followed to its border. Where colour shows no clear border, as in a town, the demands rise with
    the distance, and the mask ends at a change of colour nearby.

    Args:
        mask: The mask in its own frame, which lies in the middle of the wider one.
        ratio: How many times wider that is.
        wider: The picture of the wider frame.
        allowed: The mask of its pixels that may be covered.
    """
    share = cells(mask, ratio)
    border = (len(allowed) - len(share)) // 2
    middle = np.s_[border:-border, border:-border]
    steps = np.abs(np.arange(len(allowed), dtype=np.float32) - (len(allowed) - 1) / 2) - (len(share) - 1) / 2
    beyond = np.hypot(*np.ix_(steps.clip(0), steps.clip(0)))
    likeness = _likeness(wider, middle, share) * allowed
    weight = (beyond / _SEAM).clip(max=1)
    field = (weight * likeness + (1 - weight) * np.pad(share, border, mode="edge")) * allowed
    seeds = np.pad(share >= min(0.5, share.max()), border)
    loose, usual, strict = (_joined(field > level, seeds) for level in (0.3, 0.5, 0.65))
    is_clear = np.count_nonzero(strict & (beyond > 0)) >= _CLEAR * np.count_nonzero(loose & (beyond > 0))
    if not is_clear:
        field = field - beyond / (2 * _FADE)
        usual = _joined(field > 0.5, seeds)
    return Continuation(usual, reaches_edge(usual))


def _likeness(wider: Picture, middle: tuple[slice, slice], share: np.ndarray) -> np.ndarray:
    """Return for each pixel how much more usual its colour is inside the mask than around it, from 0 to 1."""
    inside, outside = share >= min(0.9, share.max()), (share == 0) & wider.valid[middle]
    centre = np.median(wider.colours[:, middle[0], middle[1]][:, inside], axis=1).astype(np.float32)
    bins = ((wider.colours - centre[:, None, None]) / _BIN + _BINS / 2).clip(0, _BINS - 1).astype(np.int16)
    colour = (bins[0] * _BINS + bins[1]) * _BINS + bins[2]
    histograms = (
        np.bincount(colour[middle][each], minlength=_BINS**3) / max(each.sum(), 1) for each in (inside, outside)
    )
    own, other = (ndimage.gaussian_filter(each.reshape((_BINS,) * 3), 0.8).ravel() for each in histograms)
    return blur((own / (own + other / 3 + own.max() / 200)).astype(np.float32)[colour], 0.7)


def _joined(mask: np.ndarray, seeds: np.ndarray) -> np.ndarray:
    """Return the parts of a mask that hold one of the seeds."""
    labels, count = ndimage.label(mask)
    wanted = np.zeros(count + 1, bool)
    wanted[labels[seeds]] = True
    wanted[0] = False
    return np.asarray(wanted[labels])
