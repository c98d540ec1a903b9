"""The order that learns: a Gaussian process of how far each unit's wrong share is from what the model expected.

Its state is one finding for each reviewed unit and nothing else, so any way to the same findings gives the same order.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..store.journal import Decision
from ..store.unit_features import UnitFeatures
from .clustering import SHIFTS, cluster_units, group_into_neighbourhoods
from .exact_gp import CANDIDATES, MOST_FINDINGS, ExactGP
from .observed_errors import ObservedError, observed_error

PROBE_EVERY = 3
"""At most one unit in this many is chosen for what it may teach."""
_NOISE, _NOISY_PIXELS = 0.1, 5000
"""The standard deviation of a large unit about its kind and neighbours, and the size at which its variance doubles."""
_NEARBY = 0.15
"""The prior standard deviation of a neighbourhood."""
_UNFIXED = 0.3
"""What is taken to be wrong, beyond the expected share, where a reviewer found errors and gave no amount."""
_OVERLOOKED, _BENEFIT_OF_DOUBT = 0.1, 5
_SURPRISE, _HORIZON, _DOUBTED = 0.04, 5e7, 1 / 3
"""A probe's worth is this share of the unexplored pixels that it speaks for, in a map of at most that many pixels.
Kinds that are expected to be a third wrong need no probe."""
_GRADES = 2**16 - 1


@dataclass(frozen=True)
class Ranking:
    """``shares`` has what is expected to be wrong of every unit. ``probe`` leads ``order`` for what it may teach."""

    order: np.ndarray
    shares: np.ndarray | None = None
    probe: int | None = None


class GPRanker:
    """Units are known by their position in ``traits``."""

    def __init__(self, traits: UnitFeatures) -> None:
        self.traits = traits
        by_edges = np.minimum(0.1 + np.nan_to_num(traits.edge), 0.5)
        self._prior = np.where(np.isnan(traits.risk), by_edges, traits.risk).clip(0, 1)
        self._kinds, self._places = cluster_units(traits, self._prior), group_into_neighbourhoods(traits)
        self._close = ExactGP(traits, self._prior, self._kinds.look)
        self._reviewed = np.zeros(len(self._prior), bool)
        self._worth = traits.weight * traits.pixels / traits.costs
        self._noise = _NOISE**2 * (1 + _NOISY_PIXELS / traits.pixels)
        self._stakes = traits.weight * traits.pixels * min(1, _HORIZON / max(1, traits.pixels.sum()))
        self._kind_stakes = np.bincount(self._kinds.of, self._stakes)
        self._found, self._vague = np.full(len(self._prior), np.nan), np.zeros(len(self._prior), bool)

    def learn(self, unit: int, rows: Sequence[Decision]) -> ObservedError | None:
        """Take in all the standing rows on a unit, in place of any earlier ones."""
        finding = observed_error(rows, self.traits.pixels[unit], self.traits.pixel_areas[unit]) if rows else None
        self._found[unit], self._reviewed[unit] = np.nan, bool(rows)
        if finding:
            unmeasured = min(1, self._prior[unit] + _UNFIXED) if finding.vague else 0
            self._found[unit], self._vague[unit] = max(finding.share, unmeasured), finding.vague
        return finding

    def rank(self, waiting: np.ndarray) -> Ranking:
        """The positions that are true in ``waiting``, best first. Ties, and all before any finding, keep their rank."""
        seen, positions = np.flatnonzero(~np.isnan(self._found)), np.flatnonzero(waiting)
        if not len(seen) or not len(positions):
            return Ranking(positions)
        shares, misses, covariance = self._posterior(seen)
        scores = (shares * self._worth)[waiting]
        grades, probe = _graded(scores), None
        if np.count_nonzero(self._reviewed) % PROBE_EVERY == PROBE_EVERY - 1:
            first = (scores + self._lessons(seen, misses, covariance)[waiting]).argmax()
            if grades[first]:
                grades, probe = np.maximum(grades, 1), int(positions[first])
                grades[first] = 0
        order = positions.take(np.argsort(grades, kind="stable"))
        if len(seen) <= MOST_FINDINGS and len(best := order[probe is not None : CANDIDATES]):
            doubt = self._noise_of(seen) - self._noise[seen]
            shares[best], hopes = self._close.shares(best, seen, self._found[seen], doubt)
            best[:] = best[np.argsort(_graded(hopes * self._worth[best]), kind="stable")]
        return Ranking(order, shares, probe)

    def look_alikes(self, examples: Sequence[int], found: int, among: np.ndarray) -> np.ndarray:
        """The positions true in ``among``, by worth and likeness to ``examples``, which were of the class ``found``."""
        kinds, positions = self._kinds, np.flatnonzero(among)
        deviations = np.sqrt(np.diag(kinds.covariance))
        likeness = ((kinds.covariance / np.outer(deviations, deviations))[kinds.of[examples]].clip(0) ** 4).mean(axis=0)
        shares = self._posterior(np.flatnonzero(~np.isnan(self._found)))[0]
        scores = shares * self._worth * likeness[kinds.of] * (1 + (self.traits.runners_up == found))
        return np.asarray(positions[np.argsort(-scores[positions], kind="stable")])

    def _posterior(self, seen: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each unit's wrong share, and the mean and covariance of each kind's miss.

        The kinds follow Rasmussen and Williams (2006), Eq. 2.23–2.24, with a kind's findings pooled by precision. A
        neighbourhood then adds the shrunken mean of what they leave unexplained there.
        """
        kinds, places = self._kinds, self._places
        of, residuals, noise = kinds.of[seen], self._found[seen] - self._prior[seen], self._noise_of(seen)
        precisions = 1 / (noise + _NEARBY**2)
        weights, sums = (np.bincount(of, x, len(kinds.prior)) for x in (precisions, precisions * residuals))
        met = np.flatnonzero(weights)
        across = kinds.covariance[met]
        gains = np.linalg.solve(across[:, met] + np.diag(1 / weights[met]), across)
        misses = (sums[met] / weights[met]) @ gains
        left, nearby = residuals - misses[of], 0.0
        for around in places.around:
            weights, sums = (np.bincount(around[places.of[seen]], x, len(around)) for x in (1 / noise, left / noise))
            nearby = nearby + (sums / (weights + _NEARBY**-2))[around] / SHIFTS
        shares = misses.take(kinds.of)
        shares += self._prior
        shares += np.take(nearby, places.of)
        return shares.clip(0, 1, out=shares), misses, kinds.covariance - across.T @ gains

    def _noise_of(self, seen: np.ndarray) -> np.ndarray:
        """A doubted unit that is called correct may have been overlooked, unless its class often is correct."""
        classes, clean = self.traits.classes[seen] + 1, self._found[seen] == 0
        faulty, passed = (np.bincount(classes, x)[classes] for x in (~clean, clean))
        slip = clean * np.minimum(1, _OVERLOOKED * (faulty + _BENEFIT_OF_DOUBT) / passed.clip(min=1))
        return np.asarray(self._noise[seen] * (1 + self._vague[seen]) + (3 * slip * self._prior[seen]) ** 2)

    def _lessons(self, seen: np.ndarray, misses: np.ndarray, covariance: np.ndarray) -> np.ndarray:
        """What each unit is worth as a probe, per cost: the variance that it removes from large, trusted, new kinds."""
        kinds = self._kinds
        before, now = np.diag(kinds.covariance), np.diag(covariance)
        stakes = self._kind_stakes - np.bincount(kinds.of[seen], self._stakes[seen], len(now))
        trusted = (1 - (kinds.prior + misses) / _DOUBTED).clip(0, 1)
        reach = _SURPRISE * covariance**2 @ (stakes * trusted * (now / before) ** 3 / before)
        return np.asarray(
            reach.take(kinds.of) / (((now + _NEARBY**2).take(kinds.of) + self._noise) * self.traits.costs)
        )


def _graded(scores: np.ndarray) -> np.ndarray:
    """The best is 0. Sixteen bits sort in linear time, and leave no say to the last digits of the arithmetic."""
    grades = scores / max(scores.max(), 1e-12)
    np.subtract(1, np.sqrt(grades, out=grades), out=grades)
    grades *= _GRADES
    return np.asarray(grades, np.uint16)
