"""A map's accuracy and class areas from audit answers, and what may be concluded from them."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from .estimators import Estimate, StratifiedSample, Z

UNSURE = -1


@dataclass(frozen=True)
class ClassAccuracy:
    """A figure is None where no point bears on it. ``points`` is how many are mapped as the class."""

    users_accuracy: Estimate | None
    producers_accuracy: Estimate | None
    area_share: Estimate | None
    area: Estimate | None
    points: int


@dataclass(frozen=True)
class Accuracy:
    """Unsure answers are left out. Each ``…_bounds`` is the figure with all of them counted one way, then the other.

    ``unsampled_share`` is the area of the strata without a sure answer. ``matrix`` counts points, mapped in rows.
    """

    overall_accuracy: Estimate | None
    overall_bounds: list[float] | None
    background_omission: Estimate | None
    omission_bounds: list[float] | None
    classes: dict[str, ClassAccuracy]
    answers: int
    unsure: int
    unsampled_share: float
    matrix: list[list[int]]


def assess_accuracy(
    sample: StratifiedSample, mapped: np.ndarray, reference: np.ndarray, names: Sequence[str], background: int | None
) -> Accuracy:
    """``mapped`` and ``reference`` are indices into ``names``, and the latter may be ``UNSURE``."""
    sure = reference != UNSURE
    agrees, on_background = mapped == reference, mapped == background
    extremes = (agrees, agrees | ~sure) if not sure.all() else ()
    overall_bounds = [found.estimate for hits in extremes if (found := sample.share(hits))]
    omission_bounds = [found.estimate for hits in extremes[::-1] if (found := sample.ratio(~hits, on_background))]

    sample, mapped, reference, agrees = (
        replace(sample, strata=sample.strata[sure]),
        mapped[sure],
        reference[sure],
        agrees[sure],
    )
    classes = {}
    for index, name in enumerate(names):
        share = sample.share(reference == index)
        classes[name] = ClassAccuracy(
            users_accuracy=sample.ratio(agrees, mapped == index),
            producers_accuracy=sample.ratio(agrees, reference == index),
            area_share=share,
            area=share and share.scaled(float(sample.areas.sum())),
            points=int((mapped == index).sum()),
        )
    matrix = np.bincount(mapped * len(names) + reference, minlength=len(names) ** 2).reshape(len(names), -1)
    return Accuracy(
        overall_accuracy=sample.share(agrees),
        overall_bounds=overall_bounds or None,
        background_omission=sample.ratio(~agrees, on_background[sure]),
        omission_bounds=omission_bounds or None,
        classes=classes,
        answers=len(sure),
        unsure=int((~sure).sum()),
        unsampled_share=sample.unsampled_share,
        matrix=matrix.tolist(),
    )


def acceptance_verdict(accuracy: Accuracy, target: float) -> str:
    """pass or fail if the whole interval is on one side of the target, and else undecided.

    Unsure answers must not decide it: a pass needs the estimate to reach the target with all of them wrong, and a
    fail needs it to miss with all of them right.
    """
    overall = accuracy.overall_accuracy
    if overall is None:
        return "undecided"
    worst, best = accuracy.overall_bounds or (overall.estimate, overall.estimate)
    if min(overall.low, worst) >= target:
        return "pass"
    return "fail" if max(overall.high, best) < target else "undecided"


def points_for_margin(found: Estimate | None, points: int, margin: float) -> int:
    """About how many more points would narrow an interval to ± ``margin``. With no estimate, the worst case."""
    if found is None:
        return math.ceil((Z / 2 / margin) ** 2)
    return max(0, math.ceil(points * ((found.high - found.low) / 2 / margin) ** 2) - points)


def points_to_decide(found: Estimate, points: int, target: float) -> int | None:
    """About how many more points would clear the target if the estimate stayed. None if it is on the target."""
    gap = abs(found.estimate - target)
    half_width = found.estimate - found.low if found.estimate > target else found.high - found.estimate
    return max(0, math.ceil(points * (half_width / gap) ** 2) - points) if gap > 1e-3 else None
