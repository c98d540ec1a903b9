"""A click inside its frame, and the features that tell whether a cell lies on the thing that was clicked."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np
from scipy import ndimage
from scipy.sparse.csgraph import dijkstra

from ..legend import NO_CLASS
from .picture import Picture, blur, cells

SAM_MASKS = 3
_TINY = 0.01


@dataclass(frozen=True)
class Click:
    """A prompt in the pixels of a picture. Points are pairs of row and column.

    Attributes:
        picture: The frame's photo and original map.
        classes: The class indices of the map as corrected so far.
        clicked: The index of the class at the click.
        points: The points on the thing. The first is the click itself.
        excluded: The points that are not on it.
        allowed: The mask of the pixels that an outline may cover.
        sam: The logits of SAM's masks and the IoU that it predicts for each, or None without SAM.
    """

    picture: Picture
    classes: np.ndarray
    clicked: int
    points: np.ndarray
    excluded: np.ndarray
    allowed: np.ndarray
    sam: tuple[np.ndarray, np.ndarray] | None = None

    SAM_FEATURES: ClassVar = slice(-2 * SAM_MASKS - 1, None)
    """The positions of the features that come from SAM."""

    @cached_property
    def same_class(self) -> np.ndarray:
        """The mask of the pixels that have the clicked class."""
        return np.asarray(self.classes == self.clicked)

    @cached_property
    def map_object(self) -> np.ndarray:
        """The mask of the map's object at the click, as far as the frame reaches. A box does not cut it."""
        return self.connected(self.same_class & self.picture.valid)

    @cached_property
    def sharp_distance(self) -> np.ndarray:
        """How much each pixel's colour differs from that at the nearest of the points."""
        return _distance(self.picture.sharp, self.points)

    @cached_property
    def broad_distance(self) -> np.ndarray:
        """How much the colour and contrast around each cell differ from those at the nearest of the points."""
        return _distance(self.picture.broad, self.points // 2)

    @cached_property
    def geodesic(self) -> np.ndarray:
        """The sum of the edges in the photo that the easiest path from one of the points to each cell crosses."""
        return self._geodesic_from(self.points)

    @cached_property
    def nearer_than_excluded(self) -> np.ndarray:
        """The mask of the pixels that are easier to reach from one of the points than from an excluded one."""
        return np.asarray((self.geodesic < self._geodesic_from(self.excluded)).repeat(2, 0).repeat(2, 1))

    def connected(self, mask: np.ndarray) -> np.ndarray:
        """Return the parts of a mask that hold one of the points."""
        result = np.zeros_like(mask)
        if mask[tuple(self.points.T)].any():
            labels = ndimage.label(mask)[0]
            for label in set(labels[tuple(self.points.T)].tolist()) - {0}:
                result |= labels == label
        return result

    def features(self) -> np.ndarray:
        """Return the features of the cells, in the shape (feature, row, column). They name no particular class."""
        picture, here = self.picture, tuple(self.points[0] // 2)
        same, in_object = cells(self.same_class), cells(self.map_object)
        rows, cols = np.ogrid[: len(same), : len(same)]
        away = np.min([(rows - row) ** 2 + (cols - col) ** 2 for row, col in self.points // 2], axis=0)
        broad, nearby = np.log(self.broad_distance + _TINY), blur(same, 3)
        usual = (picture.broad * same).sum(axis=(1, 2)) / max(same.sum(), 1)
        unusual = np.log(np.linalg.norm(picture.broad - usual[:, None, None].astype(np.float32), axis=0) + _TINY)
        each_cell = [
            np.log(away + 4.0) / 2,
            np.log(cells(self.sharp_distance) + _TINY),
            broad,
            np.log(self.geodesic + 2 * _TINY),
            np.abs(picture.broad[0] - picture.broad[0][here]),
            np.linalg.norm(picture.broad[1:3] - picture.broad[1:3, here[0], here[1], None, None], axis=0),
            picture.broad[4],
            same,
            in_object,
            nearby,
            unusual,
            *self._model_features(same),
        ]
        at_click = [unusual[here], nearby[here], picture.broad[4][here], np.log(in_object.sum() + 1), broad.mean()]
        every = [*each_cell, *at_click, *self._sam_features()]
        features = np.empty((len(every), *same.shape), np.float32)
        for feature, values in zip(features, every):
            feature[:] = values
        return features

    def _model_features(self, same: np.ndarray) -> list[np.ndarray | float]:
        """Return the features from the model's doubts. They are 0 where those are unknown or have been corrected."""
        (risk, runner_up), here = self.picture.doubts, tuple(self.points[0] // 2)
        classes = self.classes[::2, ::2]
        untouched = classes == self.picture.mapped[::2, ::2]
        known = ~np.isnan(risk[here]) and untouched[here]
        risk = blur(np.where(untouched & known, np.nan_to_num(risk), 0), 1)
        other = runner_up[here] if known else NO_CLASS
        has_other = other != NO_CLASS
        alike = (runner_up == other) * same * has_other
        return [risk, alike, (classes == other) & has_other, risk[here], float(known)]

    def _sam_features(self) -> list[np.ndarray | float]:
        """Return SAM's logits from its smallest mask to its largest, and their predicted IoUs, or else zeros."""
        if self.sam is None:
            return [0.0] * (2 * SAM_MASKS + 1)
        logits, ious = self.sam
        order = np.argsort((logits > 0).sum(axis=(1, 2)))[np.linspace(0, len(ious) - 1, SAM_MASKS).astype(int)]
        return [*np.tanh(logits[order, ::2, ::2] / 4), *ious[order], 1.0]

    def _geodesic_from(self, points: np.ndarray) -> np.ndarray:
        side = self.picture.frame.side // 2
        starts = np.unique((points // 2) @ (side, 1))
        return np.asarray(dijkstra(self.picture.graph, indices=starts, min_only=True), np.float32).reshape(side, side)


def _distance(values: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Return the least distance of ``values`` (channel, row, column) from their median around one of the points."""
    around = (values[:, max(row - 1, 0) : row + 2, max(col - 1, 0) : col + 2] for row, col in points)
    squares = [np.square(values - np.median(part, axis=(1, 2), keepdims=True)).sum(axis=0) for part in around]
    return np.asarray(np.sqrt(np.min(squares, axis=0)))
