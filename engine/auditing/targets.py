"""The targets that a map must reach, and what one sample of points says about each of them."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ..errors import MapTriageError
from ..legend import Legend
from ..options.reporting import TARGET_LIMITS, AcceptanceOptions
from .accuracy import UNSURE
from .estimators import Estimate, StratifiedSample
from .score_interval import Z

_FIGURES = {"users": ["users_accuracy"], "producers": ["producers_accuracy"]}
_FIGURES["both"] = _FIGURES["users"] + _FIGURES["producers"]


@dataclass(frozen=True)
class Target:
    """An accuracy that must be reached.

    Attributes:
        figure: ``overall_accuracy``, ``users_accuracy`` or ``producers_accuracy``.
        index: The index of the class, or None for the overall accuracy.
        value: The least accuracy, from 0 to 1.
    """

    figure: str
    index: int | None
    value: float


def parse_targets(options: AcceptanceOptions, legend: Legend) -> list[Target]:
    """Return the overall target, and then those of single classes.

    Raises:
        MapTriageError: A class's target is malformed or given twice, or its class is not in the legend.
    """
    values: dict[int, float] = {}
    for entry in options.class_targets:
        name, _, text = entry.rpartition("=")
        try:
            value = float(text)
        except ValueError:
            value = -1
        if not name or not TARGET_LIMITS[0] <= value <= TARGET_LIMITS[1]:
            raise MapTriageError("class_target", value=entry)
        if (index := legend.codes.index(legend.code_of(name))) in values:
            raise MapTriageError("class_target", value=entry)
        values[index] = value
    by_class = [Target(figure, *pair) for pair in values.items() for figure in _FIGURES[options.class_accuracy]]
    return [Target("overall_accuracy", None, options.target), *by_class]


@dataclass(frozen=True)
class Finding:
    """What a sample says about one target.

    Attributes:
        target: The target.
        accuracy: The estimate from the sure answers, or None if none bears on it.
        worst: The estimate with every unsure answer counted as wrong.
        best: The estimate with every unsure answer counted as right.
    """

    target: Target
    accuracy: Estimate | None
    worst: float
    best: float

    @property
    def side(self) -> str:
        """``pass`` or ``fail`` if the whole interval is on one side of the target, and otherwise ``undecided``.

        Unsure answers must not decide it, so the estimate must stay on that side however they are counted.
        """
        if self.accuracy and min(self.accuracy.low, self.worst) >= self.target.value:
            return "pass"
        return "fail" if self.accuracy and max(self.accuracy.high, self.best) < self.target.value else "undecided"

    @property
    def depends_on_unsure(self) -> bool:
        """Whether the unsure answers could put the estimate on either side of the target."""
        return self.worst < self.target.value <= self.best


@dataclass(frozen=True)
class RegionSample:
    """The answers that bear on one region, which is the whole map or a sheet.

    Attributes:
        sample: The points of every stratum that reaches into the region.
        classes: The class index of each of those strata.
        shared: Whether each of them also reaches outside it.
        inside: Whether each point lies in the region.
        mapped: The corrected map's class index at each point.
        reference: The class index that was seen there, or ``UNSURE``.
    """

    sample: StratifiedSample
    classes: np.ndarray
    shared: np.ndarray
    inside: np.ndarray
    mapped: np.ndarray
    reference: np.ndarray

    def finding(self, target: Target, z: float = Z) -> Finding:
        """Estimate a target's figure in the region, with an interval at the normal quantile ``z``."""
        sure = self.reference != UNSURE
        sample = replace(self.sample, z=z).where(sure).for_classes(self.mapped[sure], self.reference[sure])
        hits, domain = (points[sure] for points in self._outcomes(target, self.reference))
        if target.figure == "producers_accuracy":
            accuracy = sample.recall(self.mapped[sure] == target.index, domain)
        elif target.index is None:
            accuracy = sample.ratio_in(hits, domain, np.ones(len(self.shared), bool), self.shared)
        else:
            outside = self.shared | (np.bincount(sample.strata[~domain], minlength=len(self.shared)) > 0)
            accuracy = sample.ratio_in(hits, domain, self._may_hide(target, sample), outside)
        worst, best = (
            self.sample.proportion(*self._outcomes(target, reference))
            for reference in (self.reference, np.where(sure, self.reference, self.mapped))
        )
        return Finding(target, accuracy, worst or 0.0, best or 0.0)

    def lacks_class(self, target: Target) -> bool:
        """Return whether a class's target does not apply, since the region's sample shows none of that class."""
        if target.index is None or self._may_hide(target, self.sample).any():
            return False
        return not (self.inside & ((self.mapped == target.index) | self._outcomes(target, self.reference)[1])).any()

    def _may_hide(self, target: Target, sample: StratifiedSample) -> np.ndarray:
        """Return the strata of the target's class whose part in the region the sample may have missed."""
        return np.asarray((self.classes == target.index) & (self.shared | (sample.counts == 0)))

    def _outcomes(self, target: Target, reference: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return which points are right, and which count for the target's figure."""
        classes = reference if target.figure == "producers_accuracy" else self.mapped
        return self.mapped == reference, self.inside & (target.index is None or classes == target.index)
