"""Labelled and unlabelled features, and balanced subsets of the labelled ones."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor

_T = TypeVar("_T", bound="_Table")


class _Table:
    """Base class of a dataclass whose fields are tensors with one row for each item."""

    features: Tensor

    def __len__(self) -> int:
        return len(self.features)

    def __getitem__(self: _T, rows: Tensor | np.ndarray | slice) -> _T:
        return type(self)(*(column[rows] for column in vars(self).values()))

    @classmethod
    def join(cls: type[_T], parts: Sequence[_T]) -> _T:
        """Return the rows of one or more tables, in order."""
        return cls(*map(torch.cat, zip(*(vars(part).values() for part in parts))))


@dataclass(frozen=True)
class Examples(_Table):
    """Labelled pixels with their features. Indexing gives a subset.

    Attributes:
        features: The features, of shape (example, feature).
        places: The places in the model's frames, of shape (example, 2).
        labels: The class indices.
        groups: A number that examples share if they are no independent evidence, such as one part of a polygon.
            A group is always held out as a whole.
    """

    features: Tensor
    places: Tensor
    labels: Tensor
    groups: Tensor

    def class_groups(self) -> tuple[Tensor, Tensor]:
        """Split the groups by class, and return the class of each part and the size of each example's part."""
        pairs = torch.stack([self.labels, self.groups])
        parts, part_of, sizes = torch.unique(pairs, dim=1, return_inverse=True, return_counts=True)
        return parts[0], sizes[part_of]

    def at_most(self, count: int) -> Examples:
        """Return up to ``count`` examples, chosen by ``balanced_subset``."""
        return self if len(self) <= count else self[balanced_subset(self.labels.numpy(), self.groups.numpy(), count)]


@dataclass(frozen=True)
class Pool(_Table):
    """A random sample of the photos' valid cells, without labels.

    Attributes:
        features: The features, of shape (cell, feature).
        places: The places in the model's frames, of shape (cell, 2).
        pixels: The position of each cell's photo, and the row and column of its middle pixel, of shape (cell, 3).
    """

    features: Tensor
    places: Tensor
    pixels: Tensor


def balanced_subset(labels: np.ndarray, groups: np.ndarray, count: int) -> np.ndarray:
    """Return the sorted positions of up to ``count`` rows, shared evenly among classes and then among their groups.

    So a point is never crowded out by a polygon. The choice is pseudo-random but depends only on a row's position, so
    appending rows changes it little.
    """
    shuffled = (np.arange(len(labels), dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C15)) >> np.uint64(11)
    in_group = ranks_within(groups * (int(labels.max(initial=0)) + 1) + labels, np.argsort(shuffled))
    in_class = ranks_within(labels, np.lexsort((shuffled, in_group)))
    return np.sort(np.lexsort((shuffled, in_class))[:count])


def ranks_within(keys: np.ndarray, order: np.ndarray) -> np.ndarray:
    """Return each row's rank among the rows with the same key, when the rows are taken in ``order``."""
    order = order[np.argsort(keys[order], kind="stable")]
    ranks = np.empty(len(keys), np.int64)
    ranks[order] = np.arange(len(keys)) - np.searchsorted(keys[order], keys[order])
    return ranks
