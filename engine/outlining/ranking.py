"""Ordering a click's candidates: first the one that a reviewer most likely wants, then ones that differ from it."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from scipy import ndimage
from scipy.special import expit

from .candidates import KINDS, Candidate
from .click import Click
from .perceptron import Perceptron, fitted
from .picture import cells

_SAME = 0.9
"""Two candidates with a higher IoU than this count as the same outline."""
_BOX_FIT = 6.0
"""How much a candidate's score gains if it fits a dragged box."""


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

    def beside(self, chosen: list[int]) -> np.ndarray:
        """Return ``features``, and more that tell how each candidate differs from those that are ``chosen`` already."""
        sizes = self.features[0] + np.log(self.features[1])
        others = np.array(
            np.broadcast_arrays(
                self.ious[chosen].max(axis=0),
                self.class_ious[chosen].max(axis=0),
                np.tanh(sizes - sizes[chosen].min()),
                np.tanh(sizes - sizes[chosen].max()),
                np.abs(sizes - sizes[chosen, None]).min(axis=0).clip(max=2),
                len(chosen),
            ),
            np.float32,
        )
        return np.concatenate([self.features, others])

    def in_order(self, first: Perceptron, then: Perceptron, bonus: np.ndarray | float = 0) -> Iterator[int]:
        """Yield the positions of the distinct candidates.

        ``first`` scores how much the reviewer wants one, and ``then`` how much it adds to the earlier ones.
        """
        chosen: list[int] = []
        is_left = np.ones(len(self.ious), bool)
        while is_left.any():
            scores = (then(self.beside(chosen)) if chosen else first(self.features)) + bonus
            chosen.append(best := int(np.where(is_left, scores, -np.inf).argmax()))
            is_left &= self.ious[best] <= _SAME
            is_left[best] = False
            yield best


def ranked(click: Click, candidates: list[Candidate], logits: np.ndarray, boxed: bool) -> Iterator[Candidate]:
    """Yield the distinct candidates in the order in which to offer them. ``boxed`` says that a box was dragged."""
    if not candidates:
        return
    bonus = _BOX_FIT * _box_fits(click.allowed, candidates) if boxed else np.zeros(len(candidates))
    # A mask that misses one of the points is no answer to them, unless there is no other.
    bonus -= [100 * np.count_nonzero(~x.mask[tuple(click.points.T)]) for x in candidates]
    for number in Comparison(click, candidates, logits).in_order(fitted("first"), fitted("next"), bonus):
        yield candidates[number]


def _ious(masks: np.ndarray) -> np.ndarray:
    shared = masks @ masks.T
    return np.asarray(shared / np.maximum(shared.diagonal() + shared.diagonal()[:, None] - shared, 1))


def _border(click: Click, mask: np.ndarray) -> tuple[float, float, float]:
    """Return the length of a mask's border, the photo's mean gradient there, and its length on the frame's edge."""
    down, across = mask[1:] != mask[:-1], mask[:, 1:] != mask[:, :-1]
    gradients = np.concatenate([click.picture.gradient[1:][down], click.picture.gradient[:, 1:][across]])
    contact = sum(int(np.count_nonzero(side)) for side in (mask[0], mask[-1], mask[:, 0], mask[:, -1]))
    return len(gradients) + contact, float(gradients.sum()) / max(len(gradients), 1), contact


def _box_fits(box: np.ndarray, candidates: list[Candidate]) -> np.ndarray:
    """Return how well each candidate fits the mask of a box: it should span the box, and not be cut off by it."""
    rim = box & ~ndimage.binary_erosion(box)
    return np.array([_extent(each.mask) / _extent(box) * (1 - each.mask[rim].mean()) for each in candidates])


def _extent(mask: np.ndarray) -> int:
    return int(np.count_nonzero(mask.any(axis=0)) * np.count_nonzero(mask.any(axis=1)))
