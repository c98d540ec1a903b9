"""Sequential tests on a reviewer's record, which may be looked at after every decision.

Each is an e-process: a running likelihood ratio whose mean is at most 1 for a careful reviewer. By Ville's inequality,
it ever reaches a threshold T with a probability of at most 1/T, however long the review and however often one looks.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

QUICK_SECONDS = 1.5
"""Units are passed quickly if their median time is under this."""
_THRESHOLD, _QUICK_THRESHOLD, _AUDIT_THRESHOLD = 40, 25, 100
_CARELESS_SHARE = 0.1
"""The alternative to a careful reviewer is one who finds this share of the errors."""
_MAX_STRETCHES = 20
_AUDIT_EXCESSES = (0.15, 0.4)
"""The alternatives to the tolerated rate of contradictions lie this much above it."""


class Stretch(NamedTuple):
    """A run of one person's verdicts, from ``start`` up to but not including ``stop``, with too few errors found."""

    start: int
    stop: int


def careless_stretches(found: np.ndarray, least: np.ndarray, seconds: np.ndarray) -> list[Stretch]:
    """Return the stretches in which a reviewer found fewer errors than a careful one plausibly would, in order.

    Carelessness may begin at any verdict, so the ratio is mixed over all starts, with most weight on the first. Speed
    alone proves nothing, since an easy sheet is quickly done. It only lowers the threshold.

    Args:
        found: Whether an error was found in each unit, in the order of review.
        least: The least chance that a careful reviewer finds one there.
        seconds: The time spent on each unit, or NaN.
    """
    passing = np.log1p(-_CARELESS_SHARE * least) - np.log1p(-least)
    steps = np.where(found, np.where(least > 0, np.log(_CARELESS_SHARE), 0), passing)
    sums = np.append(0, np.cumsum(steps))
    # These weights of the starts add up to 1.
    tails = 0.5 / np.log(np.arange(len(found) + 1) + np.e)
    weights = tails[:-1] - tails[1:] + 0.5 * (np.arange(len(found)) == 0)
    from_start = np.log(weights) - sums[:-1]
    quick_so_far = np.append(0, np.cumsum(seconds < QUICK_SECONDS))
    stretches: list[Stretch] = []
    parts = [(0, len(found))]
    while parts and len(stretches) < _MAX_STRETCHES:
        first, last = parts.pop()
        if first >= last:
            continue
        part, stops = from_start[first:last], np.arange(first, last) + 1
        starts = np.maximum.accumulate(np.where(part >= np.maximum.accumulate(part), stops - 1, 0))
        is_quick = 2 * (quick_so_far[stops] - quick_so_far[starts]) > stops - starts
        excess = sums[stops] + np.logaddexp.accumulate(part) - np.log(np.where(is_quick, _QUICK_THRESHOLD, _THRESHOLD))
        if excess[peak := excess.argmax()] >= 0:
            # The passes on either side, up to the next find, belong to the same run.
            finds = np.concatenate([[first - 1], first + np.flatnonzero(found[first:last]), [last]])
            stretch = Stretch(int(finds[finds < starts[peak]][-1]) + 1, int(finds[finds >= stops[peak]][0]))
            stretches.append(stretch)
            parts += [(first, stretch.start), (stretch.stop, last)]
    return sorted(stretches)


def too_many_contradictions(contradicts: np.ndarray, weights: np.ndarray, tolerated: float) -> bool:
    """Return whether audit points contradict a reviewer's "correct" more often than the rate ``tolerated``.

    Args:
        contradicts: Whether each point contradicts it, in the audit's order.
        weights: From 0 to 1, how much each point counts. A point from an oversampled stratum counts less.
        tolerated: The share of a unit that may be wrong although a careful reviewer has passed it.
    """
    stakes = np.minimum(np.array(_AUDIT_EXCESSES) / (1 - tolerated), 0.9)[:, None] / tolerated
    logs = np.cumsum(np.log1p(stakes * weights * (contradicts - tolerated)), axis=1)
    return bool((np.logaddexp.reduce(logs) >= np.log(_AUDIT_THRESHOLD * len(stakes))).any())
