"""Accuracy assessment from audit answers: overall, user's and producer's accuracy, and class areas."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .estimators import Estimate, StratifiedSample

UNSURE = -1


@dataclass(frozen=True)
class ClassAccuracy:
    """The accuracy and the area of one class. An estimate is None if no audit point contributes to it.

    Attributes:
        users_accuracy: The share of the area mapped as the class that really is the class (precision).
        producers_accuracy: The share of the class on the ground that is mapped as the class (recall).
        area_share: The class's estimated share of the whole area on the ground.
        area: That share as an area, in the unit of the strata's areas.
        points: The number of points with a sure answer that are mapped as the class.
    """

    users_accuracy: Estimate | None
    producers_accuracy: Estimate | None
    area_share: Estimate | None
    area: Estimate | None
    points: int


@dataclass(frozen=True)
class Accuracy:
    """A map's accuracy as estimated from an audit. The estimates leave unsure answers out.

    Attributes:
        overall_accuracy: The share of the area that is mapped correctly. It is None without a sure answer, or if only
            the background was audited.
        overall_bounds: The overall accuracy with all unsure answers counted as wrong, and then as right. It is None if
            no answer is unsure.
        background_omission: The share of the mapped background that is really another class, or None if no sure answer
            lies on it.
        omission_bounds: The omission with all unsure answers counted as right, and then as wrong, or None.
        classes: The figures of each class, by name. It is empty if only the background was audited.
        answers: The number of answers, including unsure ones.
        unsure: The number of unsure answers.
        unsampled_share: The share of the area in strata that have no sure answer.
        matrix: The confusion matrix in points, with mapped classes in rows and reference classes in columns.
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
    sample: StratifiedSample,
    mapped: np.ndarray,
    reference: np.ndarray,
    names: Sequence[str],
    background: int | None,
    by_class: bool = True,
) -> Accuracy:
    """Estimate a map's accuracy and class areas from a stratified sample.

    Args:
        sample: The stratum of each point, and the sizes of the strata.
        mapped: The map's class at each point, as an index into ``names``.
        reference: The class seen at each point, as an index into ``names`` or ``UNSURE``.
        names: The class names.
        background: The index of the background class, or None.
        by_class: Whether to estimate each class's figures, which take most of the time.
    """
    sure = reference != UNSURE
    agrees, on_background = mapped == reference, mapped == background
    extremes = (agrees, agrees | ~sure) if not sure.all() else ()
    overall_bounds = [x for hits in extremes if (x := sample.proportion(hits, np.ones(len(hits), bool))) is not None]
    omission_bounds = [x for hits in extremes[::-1] if (x := sample.proportion(~hits, on_background)) is not None]

    mapped, reference, agrees = mapped[sure], reference[sure], agrees[sure]
    sample = sample.where(sure).for_classes(mapped, reference)
    classes = {}
    for index, name in enumerate(names if by_class else ()):
        share = sample.share(reference == index)
        classes[name] = ClassAccuracy(
            users_accuracy=sample.ratio(agrees, mapped == index),
            producers_accuracy=sample.recall(mapped == index, reference == index),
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
