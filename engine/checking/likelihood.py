"""The likelihood that a whole object, or a disputed part of one, has changed: a logistic regression on its evidence."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from .disputes import Verdicts
from .regions import RegionSums

WHOLE_WEIGHTS = {
    "intercept": -10.32,
    "cells for mapped": -0.36,
    "cells for suggested": 0.69,
    "shape for mapped": -0.53,
    "shape for suggested": 0.54,
    "disputed": 0.28,
    "confirmed": -0.15,
    "size": 0.43,
    "least size": 0.83,
    "class for mapped": 0.59,
    "class for suggested": -0.37,
}
PART_WEIGHTS = {
    "intercept": -14.24,
    "cells for suggested": 0.65,
    "shape for mapped": -0.73,
    "lead": -2.48,
    "size": 0.67,
    "least size": 0.42,
    "width": 1.45,
    "border with mapped": 0.97,
    "class for suggested": -0.44,
    "share": -1.13,
    "host": -0.21,
    "shape for suggested": 0.24,
    "cells for mapped": 0.22,
}
"""The coefficients for whole objects and for parts. ``python -m benchmarks.fit_check`` computes them."""
_USUAL_PARTS, _MOST_CLARITY = 2.0, 3.0
"""The disputed parts for each object on the maps that they were fitted to, and the most log odds that fewer add."""
_MOST_LEAD = 0.25
"""An object whose class leads all others by more than this in the photo is not suspected for its shape alone."""
_MOSTLY_DISPUTED, _PARTLY_CONFIRMED, _MUCH_OF_OBJECT = 0.65, 0.18, 0.4
"""The shares of an object that decide between one item for all of it and items for its parts."""
_LEAST_PROBABILITY = 0.003
_SHAPE_POWER = 0.5
"""The weight of the classifier of objects, beside that of cells, in the choice of the suggested class."""


@dataclass(frozen=True)
class Candidates:
    """Whole objects, or parts of objects, with the evidence that they have changed.

    Attributes:
        objects: The object that each is, or lies in.
        sums: The sums over each.
        suggested: The index of its likeliest other class.
        evidence: The variables of the regression by name.
    """

    objects: np.ndarray
    sums: RegionSums
    suggested: np.ndarray
    evidence: dict[str, np.ndarray]

    @classmethod
    def of(
        cls,
        objects: np.ndarray,
        sums: RegionSums,
        opinions: tuple[Verdicts, np.ndarray],
        mapped: np.ndarray,
        by_class: tuple[np.ndarray, np.ndarray],
        host_pixels: np.ndarray,
    ) -> Candidates:
        """Gather the evidence.

        Args:
            objects: The object that each candidate is, or lies in.
            sums: The sums over each.
            opinions: The verdicts of the classifier of cells, and the probabilities from the classifier of objects.
            mapped: Each one's class on the map.
            by_class: Whether two classes count as one, and the mean probability of the second where the first is
                mapped. The latter discounts a confusion that is usual on this map. Both have the shape (class, class).
            host_pixels: The pixels of each one's object.
        """
        (verdicts, by_shape), rows, pixels = opinions, np.arange(len(objects)), sums.pixels
        by_cells, alike, usual = verdicts.probabilities / pixels[:, None], by_class[0][mapped], by_class[1][mapped]
        suggested = np.where(alike, -1, by_cells * (by_shape + _LEAST_PROBABILITY) ** _SHAPE_POWER).argmax(axis=1)
        borders = sums.borders / sums.borders.sum(axis=1, keepdims=True).clip(1)
        evidence = {
            "intercept": np.ones(len(rows)),
            "lead": verdicts.leads / pixels,
            "disputed": verdicts.disputed / pixels,
            "confirmed": verdicts.confirmed / pixels,
            "size": np.log(pixels).clip(0, 8),
            "least size": np.log(pixels).clip(0, 6),
            "width": np.log(sums.widths).clip(0, 3),
            "border with mapped": borders[rows, mapped],
            "share": pixels / host_pixels,
            "host": np.log(host_pixels).clip(0, 11),
        }
        for name, values in (("cells", by_cells), ("shape", by_shape), ("class", usual)):
            for side, chosen in (("mapped", alike), ("suggested", by_class[0][suggested] & ~alike)):
                evidence[f"{name} for {side}"] = np.log((values * chosen).sum(axis=1).clip(_LEAST_PROBABILITY, 1))
        return cls(objects, sums, suggested, evidence)

    def likelihoods(self, weights: Mapping[str, float], clarity: float = 0.0) -> np.ndarray:
        """Return each candidate's likelihood under the coefficients ``weights``.

        ``clarity`` is added to the log odds of those that the photo clearly disputes.
        """
        log_odds = clarity * (-2 * self.evidence["lead"]).clip(0, 1)
        return np.asarray(expit(log_odds + sum(self.evidence[name] * weight for name, weight in weights.items())))


def whole_or_parts(
    wholes: Candidates, parts: Candidates, weights: tuple[Mapping[str, float], Mapping[str, float]], fewest: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return the likelihoods of the whole objects and of the parts, with -1 for whichever of the two gives way.

    An object is one item if the photo disputes most of it, or if it is likelier to be wrong than any of its parts. Its
    parts are the items instead if the photo clearly confirms a share of it that is a change in itself.
    """
    # The fewer places the photo disputes, the fewer of them are false alarms.
    clarity = np.log(_USUAL_PARTS * (len(wholes.objects) + 1) / (len(parts.objects) + 1)).clip(0, _MOST_CLARITY)
    whole, part = wholes.likelihoods(weights[0], clarity), parts.likelihoods(weights[1], clarity)
    whole[wholes.evidence["lead"] > _MOST_LEAD] = -1
    count = max(wholes.objects.max(initial=0), parts.objects.max(initial=0)) + 1
    best_part, of_whole, is_one = np.full(count, -1.0), np.zeros(count), np.zeros(count, bool)
    np.maximum.at(best_part, parts.objects, part)
    rival, confirmed = best_part[wholes.objects], wholes.evidence["confirmed"]
    is_split = (confirmed > _PARTLY_CONFIRMED) & (confirmed * wholes.sums.pixels >= fewest) & (rival >= 0)
    wins = ((whole > rival) | (wholes.evidence["disputed"] > _MOSTLY_DISPUTED)) & ~is_split
    of_whole[wholes.objects], is_one[wholes.objects] = whole, wins
    part = np.maximum(part, np.where(parts.evidence["share"] > _MUCH_OF_OBJECT, of_whole[parts.objects], 0))
    return np.where(wins, np.maximum(whole, rival), -1), np.where(is_one[parts.objects], -1, part)
