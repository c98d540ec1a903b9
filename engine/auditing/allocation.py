"""Sample allocation: how many audit points each stratum gets, and in which order they are asked."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ..legend import Legend
from ..store.audit_design import DesignStratum

FLOOR = 10
BACKGROUND_FLOOR = 30
STRATUM_FLOOR = 2
"""The points that a stratum needs for its variance to be estimated."""


def class_floors(total: float, pixels: np.ndarray, background: int | None) -> np.ndarray:
    """Return the least number of points of each class in a sample of ``total``, given the classes' ``pixels``.

    The floor is higher for the class ``background``. In a small sample the floors shrink until they take half of it,
    but not below ``STRATUM_FLOOR``.
    """
    floors = np.where(np.arange(len(pixels)) == background, BACKGROUND_FLOOR, FLOOR) * (pixels > 0)
    shrunk = (floors * min(1, total / 2 / max(floors.sum(), 1))).astype(int)
    return np.asarray(np.minimum(np.maximum(STRATUM_FLOOR, shrunk), pixels))


def allocate(total: int, areas: np.ndarray, pixels: np.ndarray, background: int | None) -> np.ndarray:
    """Divide ``total`` points among the classes, and return the number for each.

    A class gets about its share of ``areas``, at least its floor, and no more than its number of ``pixels``.
    """
    floors = class_floors(total, pixels, background)
    points = np.zeros(len(areas), np.int64)
    for _ in range(min(total, pixels.sum())):
        # Webster's apportionment method, once the floors are filled.
        priorities = np.where(points < pixels, areas / (points + 0.5), -1)
        short = np.flatnonzero(points < floors)
        points[min(short, key=lambda index: (points[index], -areas[index])) if len(short) else priorities.argmax()] += 1
    return points


def interleave(points: np.ndarray) -> np.ndarray:
    """Return each point's stratum in answering order, given the number of ``points`` in each stratum.

    Every prefix of the result has the strata in about the planned proportions.
    """
    strata = np.repeat(np.arange(len(points)), points)
    position = (np.arange(len(strata)) - np.searchsorted(strata, strata) + 0.5) / points[strata]
    return strata[np.argsort(position, kind="stable")]


def covering_order(points: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Return an order like that of ``interleave``, which begins with one point of every stratum.

    An audit with many small strata then covers the whole map early. The order is partly random, so that a point's
    place in it does not tell its class.
    """
    strata = np.repeat(np.arange(len(points)), points)
    number, jitter = np.arange(len(strata)) - np.searchsorted(strata, strata), rng.random(len(strata))
    position = np.where(number == 0, jitter - 1, (number - 1 + jitter) / (points[strata] - 1).clip(min=1))
    return strata[np.argsort(position, kind="stable")]


class NeymanAllocation:
    """The allocation of points to design strata, one point at a time, so that it can go on from any earlier sample.

    Args:
        strata: The strata.
        legend: The map's classes.
        points: The number of points that each stratum has already.

    Attributes:
        points: The number of points in each stratum so far.
        classes: The class index of each stratum.
        pixels: The number of pixels that can be audited in each stratum.
    """

    def __init__(self, strata: Sequence[DesignStratum], legend: Legend, points: np.ndarray | None = None) -> None:
        self._legend = legend
        index_of = {code: index for index, code in enumerate(legend.codes)}
        self.points = np.zeros(len(strata), np.int64) if points is None else points.copy()
        self.classes = np.array([index_of[stratum.code] for stratum in strata], int)
        self.pixels = np.array([stratum.pixels if stratum.spread else 0 for stratum in strata], np.int64)
        self._weights = np.array([stratum.area * stratum.spread for stratum in strata])

    def by_class(self, values: np.ndarray, among: np.ndarray) -> np.ndarray:
        """Sum one value for each stratum by class, over the strata with the indices ``among``."""
        return np.bincount(self.classes[among], values[among], len(self._legend))

    def room(self, among: np.ndarray) -> int:
        """Return how many pixels of the strata ``among`` are not yet in the sample."""
        return int((self.pixels[among] - self.points[among]).clip(min=0).sum())

    def floors(self, total: int, among: np.ndarray) -> np.ndarray:
        """Return ``class_floors`` for a sample of ``total`` points in the strata ``among``."""
        return class_floors(total, self.by_class(self.pixels, among), self._legend.background)

    def add_point(self, among: np.ndarray, wanted: np.ndarray) -> int:
        """Give one more point to one of the strata ``among``, which must have room, and return that stratum.

        A stratum under ``STRATUM_FLOOR`` comes first, and then the classes that are true in ``wanted``. Otherwise the
        point goes where it lowers the expected variance most, which leads to Neyman's allocation.
        """
        among = among[self.points[among] < self.pixels[among]]
        points = self.points[among]
        preferred = points == points.min() if points.min() < STRATUM_FLOOR else wanted[self.classes[among]]
        among = among[preferred] if preferred.any() else among
        chosen = int(among[(self._weights[among] / (self.points[among] + 0.5)).argmax()])
        self.points[chosen] += 1
        return chosen

    def fill(self, total: int, among: np.ndarray) -> None:
        """Allocate a first sample of ``total`` points to the strata ``among``, or as many as they have room for."""
        floors = self.floors(total, among)
        for _ in range(min(total, self.room(among))):
            self.add_point(among, self.by_class(self.points, among) < floors)
