"""Confidence intervals by the cluster bootstrap of section 4.6 of the paper.

Whole sheets or spatial blocks, called groups, are resampled. All models get the same draws, so differences between
models are paired.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np

from ..metrics import calibration, classification, error_detection
from ..progress import Progress
from . import error_capture
from .accumulators import PixelStats
from .review_tiles import ReviewTiles
from .scoring import Scores

_CHUNK = 100


@dataclass(frozen=True)
class Replicates:
    """A metric's ``estimate`` on the whole evaluation set, and its ``values`` in the bootstrap resamples."""

    estimate: float
    values: np.ndarray

    def __sub__(self, other: Replicates) -> Replicates:
        return Replicates(self.estimate - other.estimate, self.values - other.values)

    def interval(self) -> dict[str, float]:
        """Return the estimate with its 95% percentile interval, from the resamples in which the metric is defined."""
        defined = self.values[~np.isnan(self.values)]
        low, high = np.percentile(defined, (2.5, 97.5)) if len(defined) else (np.nan, np.nan)
        return {"estimate": self.estimate, "low": low, "high": high}


def draws(groups: int, replicates: int, seed: int) -> Iterator[np.ndarray]:
    """Yield how often each group is drawn, in chunks of the shape replicates × groups. One group gives no draws."""
    rng = np.random.default_rng(seed)
    for done in range(0, replicates if groups > 1 else 0, _CHUNK):
        yield rng.multinomial(groups, np.full(groups, 1 / groups), min(_CHUNK, replicates - done))


def resample(scores: Scores, tiles: ReviewTiles, progress: Progress) -> dict[str, Replicates]:
    """Return the bootstrap replicates of each of a model's metrics.

    The groups have only coarse histograms, which shift a metric slightly. That shift is measured on the whole
    evaluation set and subtracted from each resample.
    """
    orders = {policy: error_capture.queue_order(tiles.units, policy) for policy in error_capture.POLICIES}
    groups, options = scores.groups, scores.options

    def figures(counts: PixelStats, weights: np.ndarray) -> dict[str, float]:
        found = classification.overall(counts.matrix, scores.eval_set.legend.background)
        found["ece"] = calibration.ece(counts.bins(calibrated=False))
        found["ece_calibrated"] = calibration.ece(counts.bins(calibrated=True)) if scores.source.temperature else np.nan
        for index, name in enumerate(scores.source.measures):
            histogram = counts.histogram(index)
            found.update(
                {f"auroc.{name}": error_detection.auroc(histogram), f"ause.{name}": error_detection.ause(histogram)}
            )
        errors, costs = (weights[tiles.truth["group"]] * x for x in (tiles.truth["errors"], tiles.truth["scored"]))
        captured = {
            policy: error_capture.capture(errors, costs, order, error_capture.BUDGET)
            for policy, order in orders.items()
        }
        return {**found, **{f"capture.{policy}": share for policy, share in captured.items()}}

    stacks = [np.stack(arrays) for arrays in zip(*(vars(group).values() for group in groups))]

    def weighted(weights: np.ndarray) -> Iterator[dict[str, float]]:
        sums = [np.tensordot(weights.astype(np.float32), stack, 1) for stack in stacks]
        return (figures(PixelStats(*arrays), own) for own, *arrays in zip(weights, *sums))

    once = np.ones((1, len(groups)), int)
    exact, (coarse,) = figures(scores.pooled, once[0]), weighted(once)
    rows: list[dict[str, float]] = []
    for weights in draws(len(groups), options.replicates, options.seed):
        progress.report(len(rows) / options.replicates)
        rows += weighted(weights)
    return {
        name: Replicates(value, np.array([row[name] for row in rows]) + value - coarse[name])
        for name, value in exact.items()
    }


def within_model(found: Mapping[str, Replicates]) -> dict[str, Any]:
    """Return intervals for the differences between review policies, and between MC dropout and a single pass.

    The random order is given its expected error capture, which equals the budget.
    """
    captured = {policy: found[f"capture.{policy}"] for policy in error_capture.POLICIES}
    captured["random"] = Replicates(error_capture.BUDGET, np.array(error_capture.BUDGET))
    pairs = [{"first": a, "second": b, **(captured[a] - captured[b]).interval()} for a, b in combinations(captured, 2)]
    both = "auroc.msp" in found and "auroc.mc_msp" in found
    gain = (found["auroc.mc_msp"] - found["auroc.msp"]).interval() if both else None
    return {"policy_differences": pairs, "mc_minus_deterministic": gain}


def between_models(found: Mapping[str, Mapping[str, Replicates]]) -> list[dict[str, Any]]:
    """Return intervals for the differences between each pair of models, in every metric that both have."""
    return [
        {
            "first": first,
            "second": second,
            "metrics": {name: (own - other[name]).interval() for name, own in figures.items() if name in other},
        }
        for (first, figures), (second, other) in combinations(found.items(), 2)
    ]
