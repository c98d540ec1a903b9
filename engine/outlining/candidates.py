"""The masks that a click may mean: SAM's, regions grown over similar pixels, and parts of the map's object."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from .click import Click
from .picture import doubled

KINDS = ("sam", "sharp", "broad", "likely", "object")
_SHARP_TOLERANCES = (0.03, 0.05, 0.08, 0.125, 0.19, 0.28)
_BROAD_TOLERANCES = (0.05, 0.08, 0.125, 0.19)
_LIKELY_LOGITS = (1.2, 0.5, -0.1, -0.7, -1.4)
_LEAST_PIXELS = 9
_WITHIN_CLASS = 0.95
"""A mask with less than this share in the clicked class is also offered cut to that class."""


@dataclass(frozen=True)
class Candidate:
    """A mask that holds the click.

    Attributes:
        mask: Its pixels in the frame.
        kind: ``sam``; ``sharp`` or ``broad``, which are grown over similar colours or surroundings; ``likely``, the
            cells that are likely to share the click's error; or ``object``, the map's own.
        in_class: Whether it is limited to the class that the map has at the click.
        stability: The share of its area that stays if the threshold is a little stricter instead of a little looser.
        confidence: The IoU that SAM predicts for it, or 0.
    """

    mask: np.ndarray
    kind: str
    in_class: bool
    stability: float
    confidence: float = 0.0


def find_candidates(click: Click, logits: np.ndarray) -> list[Candidate]:
    """Return the candidates of a click. ``logits`` tell how likely each cell is to lie on the clicked thing."""
    found = []
    for candidate in (*_of_sam(click), *_grown(click), *_of_map(click, logits)):
        mask = candidate.mask
        if mask[tuple(click.excluded.T)].any():
            mask = click.connected(mask & click.nearer_than_excluded)
        if (area := np.count_nonzero(mask)) < _LEAST_PIXELS:
            continue
        found.append(replace(candidate, mask=mask))
        part = mask & click.same_class
        if (
            np.count_nonzero(part) < _WITHIN_CLASS * area
            and np.count_nonzero(part := click.connected(part)) >= _LEAST_PIXELS
        ):
            found.append(replace(candidate, mask=part, in_class=True))
    return found


def uncut(click: Click, candidates: list[Candidate], offered: list[Candidate]) -> Candidate | None:
    """Return the candidate that follows the photo alone, and best matches the largest offered one of a single class.

    The reviewer can always limit an outline to the clicked class, but cannot widen one that is limited. None is
    returned if no such outline is offered, or its match is offered too.
    """
    whole = [each for each in candidates if not each.in_class and (click.sam is None or each.kind == "sam")]
    if not (whole and (cut := [each.mask for each in offered if each.in_class])):
        return None
    largest = max(cut, key=np.count_nonzero)

    def overlap(each: Candidate) -> float:
        return np.count_nonzero(each.mask & largest) / np.count_nonzero(each.mask & click.same_class | largest)

    best = max(whole, key=overlap)
    return None if any(each is best for each in offered) else best


def _of_sam(click: Click) -> Iterator[Candidate]:
    for logits, iou in zip(*click.sam) if click.sam else ():
        mask = logits > 0
        for row, col in click.points:
            mask[max(row - 1, 0) : row + 2, max(col - 1, 0) : col + 2] = True
        stability = int(np.count_nonzero(logits > 1)) / max(int(np.count_nonzero(logits > -1)), 1)
        yield Candidate(click.connected(mask & click.allowed), "sam", False, stability, float(iou))


def _grown(click: Click) -> Iterator[Candidate]:
    yield from _nested(click, "sharp", False, [click.sharp_distance < limit for limit in _SHARP_TOLERANCES])
    distance = doubled(click.broad_distance)
    yield from _nested(click, "broad", False, [distance < limit for limit in _BROAD_TOLERANCES])


def _of_map(click: Click, logits: np.ndarray) -> Iterator[Candidate]:
    logits = doubled(logits)
    yield from _nested(click, "likely", True, [(logits > limit) & click.same_class for limit in _LIKELY_LOGITS])
    yield Candidate(click.connected(click.map_object & click.allowed), "object", True, 0.0)


def _nested(click: Click, kind: str, in_class: bool, masks: list[np.ndarray]) -> Iterator[Candidate]:
    """Yield the part at the click of each of a series of ever larger masks."""
    masks = [click.connected(mask & click.allowed) for mask in masks]
    areas = np.array([np.count_nonzero(mask) for mask in masks], float)
    ratios = np.pad(areas[:-1] / np.maximum(areas[1:], 1), 1, mode="edge")
    for number, mask in enumerate(masks):
        yield Candidate(mask, kind, in_class, float(np.sqrt(ratios[number] * ratios[number + 1])))
