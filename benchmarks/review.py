"""Simulated reviews: how many errors polygon queues find, and how often audit intervals contain the true value."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from maptriage.engine import apply, queue, simulate
from maptriage.engine.auditing.accuracy import UNSURE, assess_accuracy
from maptriage.engine.auditing.allocation import allocate, interleave
from maptriage.engine.auditing.estimators import StratifiedSample
from maptriage.engine.store.queue_info import QueueInfo, read_info

from . import scoring
from .markdown import table

AUDITS = 5000
_FIGURES = {"Overall accuracy": "overall_accuracy", "Background omission": "background_omission"}


@dataclass(frozen=True)
class Coverage:
    """A true value, and the share of audits whose interval contained it, with all points and with the first half."""

    truth: float
    whole: float
    first_half: float


@dataclass(frozen=True)
class Reviews:
    """The results of the simulated reviews.

    Attributes:
        units: The number of polygon units.
        found: For each review order, the share of the wrong pixels that is found with 20% of the effort.
        fixed: For each review order, the share of the wrong pixels that is corrected with 20% of the effort.
        coverage: The coverage of the audit's intervals, by accuracy figure and state of the map.
    """

    units: int
    found: dict[str, float]
    fixed: dict[str, float]
    coverage: dict[tuple[str, str], Coverage]


def measure(
    folder: Path,
    labels: Path,
    policies: Sequence[str] = ("expected-error", "paper", "boundary"),
    budgets: Sequence[float] = (0.2, 1.0),
) -> Reviews:
    """Build a polygon queue for each policy from the rasters of ``segment`` in ``folder``, and simulate its review.

    ``labels`` is the folder of reference rasters. The first policy's queue is reviewed up to each of ``budgets``, and
    the audit is simulated on the original map and on each corrected one.
    """
    classes, references = sorted(folder.glob("*_classes.tif")), sorted(labels.glob("*.tif"))
    queues = [queue(classes, folder / f"polygons-{name}.gpkg", unit="polygon", policy=name) for name in policies]
    found, fixed, maps = {}, {}, {"Before correction": classes}
    for policy, built in zip(policies, queues):
        for budget in budgets if policy == policies[0] else (0,):
            out = folder / f"simulated-{policy}-{budget}"
            result = simulate(built.queue, references, out, budget=budget, actions=0)
            if budget:
                maps[f"After {budget:.0%} of the review"] = apply(result.queue, out, polygons=False).rasters
        found[policy], fixed[policy] = result.capture_at_20["fixed"], result.repair_at_20["fixed"]
    for order in ("random", "oracle"):
        found[order], fixed[order] = result.capture_at_20[order], result.repair_at_20[order]
    info, truth, strata = read_info(queues[0].queue), _pixels(references), _pixels(classes)
    coverage = {
        (figure, state): found
        for state, paths in maps.items()
        for figure, found in _coverage(info, strata, _pixels(paths), truth).items()
    }
    return Reviews(queues[0].units, found, fixed, coverage)


def _pixels(paths: Sequence[Path]) -> np.ndarray:
    return np.concatenate([scoring.band(path).ravel() for path in paths])


def _coverage(info: QueueInfo, strata: np.ndarray, mapped: np.ndarray, truth: np.ndarray) -> dict[str, Coverage]:
    """Simulate many audits of the queue's size, stratified by class. An unlabelled pixel counts as an unsure answer.

    This assumes that the scenes' class codes equal their class indices, and that all pixels have the same area.
    """
    legend, rng = info.legend, np.random.default_rng(0)
    known = truth != scoring.UNLABELLED
    on_background = known & (mapped == legend.background)
    truths = [np.mean((mapped == truth)[known]), np.mean((mapped != truth)[on_background])]
    points, pixels = np.zeros((2, len(legend)), int)
    for stratum in info.strata:
        points[stratum.code], pixels[stratum.code] = stratum.points, stratum.pixels
    points = allocate(points.sum(), pixels * 1.0, pixels, legend.background)
    order, members = interleave(points), [np.flatnonzero(strata == code) for code in legend.codes]
    covered = np.zeros((len(_FIGURES), 2))
    for _ in range(AUDITS):
        drawn = np.zeros(len(order), int)
        for code, count in enumerate(points):
            drawn[order == code] = rng.choice(members[code], count, replace=False)
        for column, count in enumerate((len(order), len(order) // 2)):
            answers = np.where(known[drawn], truth[drawn].astype(int), UNSURE)[:count]
            sample = StratifiedSample(order[:count], pixels * 1.0, pixels)
            accuracy = assess_accuracy(
                sample, mapped[drawn[:count]].astype(int), answers, legend.names, legend.background, by_class=False
            )
            for row, (field, value) in enumerate(zip(_FIGURES.values(), truths)):
                covered[row, column] += getattr(accuracy, field).low <= value <= getattr(accuracy, field).high
    return {name: Coverage(float(value), *row / AUDITS) for name, value, row in zip(_FIGURES, truths, covered)}


def report(reviews: Reviews) -> Iterator[str]:
    """Yield the results as lines of Markdown."""
    yield f"\nPolygon units: {reviews.units:,}\n"
    rows = [[name, f"{share:.1%}", f"{reviews.fixed[name]:.1%}"] for name, share in reviews.found.items()]
    yield from table(["Order", "Wrong pixels found", "Wrong pixels fixed"], *rows)
    rows = [[*key, *(f"{x:.1%}" for x in vars(found).values())] for key, found in sorted(reviews.coverage.items())]
    yield from table(["Figure", "Map", "True value", "Held by 200 points", "Held by the first 100"], *rows)
