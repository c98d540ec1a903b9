"""``make benchmark-audit``: how often the audit's intervals hold the truth, on random shapes of map."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache

import numpy as np

from maptriage.engine.auditing.estimators import StratifiedSample

from .markdown import table

MAPS = 20
AUDITS = 1000
POINTS = 200
FIGURES = ("Overall accuracy", "Area of the rarest class", "Producer's accuracy of the rarest class")


def random_map(rng: np.random.Generator, dominant: bool) -> tuple[np.ndarray, np.ndarray]:
    """Return the shares of three to six mapped classes, largest first, and the true classes' rates within each."""
    count = int(rng.integers(3, 7))
    shares = np.sort(rng.dirichlet(np.full(count, 0.7)) + 0.002)[::-1]
    if dominant:
        largest = rng.uniform(0.9, 0.96)
        shares = np.array([largest, *(shares[1:] / shares[1:].sum() * (1 - largest))])
    errors = rng.beta(1.5, 6, count)
    errors[0] *= rng.choice([1, 0.2, 0.03])
    confusion = rng.dirichlet(np.ones(count), count) * (1 - np.eye(count))
    rates = confusion / confusion.sum(axis=1, keepdims=True) * errors[:, None] + np.diag(1 - errors)
    return shares / shares.sum(), rates


def coverage(rng: np.random.Generator, shares: np.ndarray, rates: np.ndarray) -> list[float]:
    """Return the share of simulated audits whose interval holds the truth, for each of ``FIGURES``."""
    sizes = np.maximum(10, np.round(shares * (POINTS - 10 * (shares < 0.05).sum()))).astype(int)
    strata = np.repeat(np.arange(len(sizes)), sizes)
    sample = StratifiedSample(strata, shares, np.full(len(sizes), 1e9))
    places = np.arange(len(strata)) - np.searchsorted(strata, strata)
    rare_area = shares @ rates[:, -1]
    truths = shares @ rates.diagonal(), rare_area, shares[-1] * rates[-1, -1] / rare_area

    @cache
    def holds(figure: int, counts: tuple[int, ...]) -> bool:
        hits = places < np.array(counts)[strata]
        found = sample.recall(strata == len(sizes) - 1, hits) if figure == 2 else sample.share(hits)
        return found is None or found.low <= truths[figure] <= found.high

    chances = rates.diagonal(), rates[:, -1], rates[:, -1]
    return [
        float(np.mean([holds(figure, tuple(rng.binomial(sizes, chance))) for _ in range(AUDITS)]))
        for figure, chance in enumerate(chances)
    ]


def report() -> Iterator[str]:
    """Yield a Markdown table of the mean and the least coverage over the maps."""
    rng, rows = np.random.default_rng(0), []
    for name, dominant in (("Any shares", False), ("One class covers 90 to 96%", True)):
        found = np.array([coverage(rng, *random_map(rng, dominant)) for _ in range(MAPS)])
        rows.append([name, *(f"{column.mean():.1%} ({column.min():.1%})" for column in found.T)])
    yield from table(["Maps", *FIGURES], *rows)


if __name__ == "__main__":
    print("\n".join(report()))
