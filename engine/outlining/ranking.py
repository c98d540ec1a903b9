"""Ordering a click's candidates: first the one that a reviewer most likely wants, then ones that differ from it."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from scipy.special import expit

from .candidates import KINDS, Candidate
from .click import Click
from .perceptron import fitted
from .picture import cells

_SAME = 0.9
"""Two candidates with a higher IoU than this count as the same outline."""
_VARIETY = 4.0
"""How much of its score a candidate loses if it would change the same pixels as an earlier one."""
_BOX_FIT = 6.0
"""How much a candidate's score gains if it fills the extent of a dragged box."""


class Comparison:
    """Measures the candidates of a click, and their overlaps, on the cells.

    Attributes:
        ious: The IoU of each pair of candidates.
        class_ious: The same for their parts in the clicked class.
        features: What the fitted score is computed from, in the shape (feature, candidate).
    """

    def __init__(self, click: Click, candidates: list[Candidate], logits: np.ndarray) -> None:
        masks = np.array([each.mask[::2, ::2].ravel() for each in candidates], np.float32)
        same, likely = click.same_class[::2, ::2].ravel(), expit(logits).ravel()
        self.ious, self.class_ious = _ious(masks), _ious(masks[:, same])
        gradient, in_object = cells(click.picture.gradient).ravel(), click.map_object[::2, ::2].ravel()
        sums = np.array([np.ones_like(likely), same, likely, likely * same, gradient, in_object], np.float32) @ masks.T
        area, in_class, hits, class_hits, roughness, of_object = sums + 0.25
        gain = 2 * class_hits - in_class
        kinds = np.array([KINDS.index(each.kind) for each in candidates])
        is_other = kinds[:, None] != kinds
        border, contrast, contact = np.transpose([_border(click, each.mask) for each in candidates])
        self.features = np.array(
            np.broadcast_arrays(
                np.log(area),
                in_class / area,
                hits / area,
                class_hits / in_class,
                (hits - class_hits) / (area - in_class + 1),
                np.tanh(gain / max(gain.max(), 4)),
                np.tanh((2 * hits - area) / max(gain.max(), 4) / 4),
                class_hits / class_hits.max(),
                hits / (area + likely.sum() - hits + 1),
                of_object / (in_object.sum() + 1),
                np.log(border / np.sqrt(area)),
                np.log(contrast + 0.002),
                np.log((contrast + 0.002) / (roughness / area + 0.002)),
                np.sqrt(contact / border),
                (self.ious * is_other).max(axis=1),
                self.ious.mean(axis=1),
                *np.transpose([(each.in_class, each.stability, each.confidence) for each in candidates]),
                *(kinds == kind for kind in range(len(KINDS))),
                click.sam is not None,
            ),
            np.float32,
        )


def ranked(click: Click, candidates: list[Candidate], logits: np.ndarray, boxed: bool) -> Iterator[Candidate]:
    """Yield the distinct candidates in the order in which to offer them. ``boxed`` says that a box was dragged."""
    if not candidates:
        return
    comparison = Comparison(click, candidates, logits)
    scores = fitted("candidates")(comparison.features)
    scores += [_BOX_FIT * _extent(x.mask) / _extent(click.allowed) if boxed else 0 for x in candidates]
    # A mask that misses one of the points is no answer to them, unless there is no other.
    scores -= [100 * np.count_nonzero(~x.mask[tuple(click.points.T)]) for x in candidates]
    is_whole = np.array([not each.in_class for each in candidates])
    for number in in_order(scores, comparison.ious, comparison.class_ious, is_whole):
        yield candidates[number]


def in_order(scores: np.ndarray, ious: np.ndarray, class_ious: np.ndarray, is_whole: np.ndarray) -> Iterator[int]:
    """Yield the positions of the candidates, each time the best of those that add something.

    One of the first three is whole, which means that it follows the photo alone and not the map's borders.
    """
    chosen: list[int] = []
    is_left = np.ones(len(scores), bool)
    while is_left.any():
        repeated = class_ious[chosen].max(axis=0, initial=0)
        wanted = is_left & is_whole if len(chosen) == 2 and not is_whole[chosen].any() else is_left
        best = int(np.where(wanted if wanted.any() else is_left, scores - _VARIETY * repeated**2, -np.inf).argmax())
        yield best
        chosen.append(best)
        is_left &= ious[best] <= _SAME
        is_left[best] = False


def _ious(masks: np.ndarray) -> np.ndarray:
    shared = masks @ masks.T
    return np.asarray(shared / np.maximum(shared.diagonal() + shared.diagonal()[:, None] - shared, 1))


def _border(click: Click, mask: np.ndarray) -> tuple[float, float, float]:
    """Return the length of a mask's border, the photo's mean gradient there, and its length on the frame's edge."""
    down, across = mask[1:] != mask[:-1], mask[:, 1:] != mask[:, :-1]
    gradients = np.concatenate([click.picture.gradient[1:][down], click.picture.gradient[:, 1:][across]])
    contact = sum(np.count_nonzero(side) for side in (mask[0], mask[-1], mask[:, 0], mask[:, -1]))
    return len(gradients) + contact, float(gradients.sum()) / max(len(gradients), 1), contact


def _extent(mask: np.ndarray) -> int:
    return int(np.count_nonzero(mask.any(axis=0)) * np.count_nonzero(mask.any(axis=1)))
