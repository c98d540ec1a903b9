"""``make benchmark-audit``: how often the intervals of single classes hold the truth, in the design by risk."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from maptriage.engine.auditing.estimators import StratifiedSample

from .audit_simulation import Design, design_for
from .audit_verdicts import SHAPES, random_map
from .markdown import table

MAPS = 20
AUDITS = 30
POINTS = 200
FIGURES = ("User's accuracy", "Producer's accuracy", "Area")


def coverage(design: Design, rng: np.random.Generator, audits: int) -> np.ndarray:
    """Return the share of audits in which each of ``FIGURES`` holds the truth, for a random class in each audit.

    The errors of a mapped class are shared among the other classes in random proportions.
    """
    classes, points = design.allocation.classes, design.allocation.points
    is_own = np.eye(classes.max() + 1)[classes]
    confusion = rng.dirichlet(np.ones(is_own.shape[1]), is_own.shape[1])[classes] * (1 - is_own)
    errors = confusion / confusion.sum(axis=1, keepdims=True) * (1 - design.accuracies[:, None])
    rates, strata = errors + is_own * design.accuracies[:, None], np.arange(len(points)).repeat(points)
    areas, held = design.weights[:, None] * rates, []
    sample = StratifiedSample(strata, design.weights, np.full(len(points), 1e9), finer=design.finer)
    for index in rng.integers(is_own.shape[1], size=audits):
        mapped, present = classes[strata] == index, rng.random(len(strata)) < rates[strata, index]
        right, real = areas[classes == index, index].sum(), areas[:, index].sum()
        truths = right / areas[classes == index].sum(), right / real, real
        found = sample.ratio(present, mapped), sample.recall(mapped, present), sample.share(present)
        held.append([x is None or x.low <= truth <= x.high for x, truth in zip(found, truths)])
    return np.asarray(np.mean(held, axis=0))


def report() -> Iterator[str]:
    """Yield a Markdown table of the mean coverage over the maps of each shape."""
    rows = []
    for number, shape in enumerate(SHAPES):
        rng = np.random.default_rng(number)
        found = [coverage(design_for(*random_map(rng, shape), "risk", POINTS), rng, AUDITS) for _ in range(MAPS)]
        rows.append([shape, *(f"{share:.1%}" for share in np.mean(found, axis=0))])
    yield from table(["Coverage", *FIGURES], *rows)


if __name__ == "__main__":
    print("\n".join(report()))
