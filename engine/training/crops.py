"""Random training crops from scenes of any size, read from disk as they are needed."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from rasterio.windows import Window
from torch import Tensor
from torch.nn import functional

from ..legend import NO_CLASS
from ..options import TrainOptions
from ..prefetch import prefetch_map
from .augmentation import flip_turn_and_brighten, random_zoom, vary_colors
from .scenes import CELL, Scene, class_counts


class Crops:
    """An endless, seeded sequence of augmented training crops.

    A crop depends only on the seed and its number, so reading in threads does not change the training. Each crop is
    placed around a random cell of a scene. A cell is drawn in proportion to its labelled pixels, each weighted by
    its class's frequency to the power of ``-class_balance``.
    """

    def __init__(self, scenes: Sequence[Scene], options: TrainOptions) -> None:
        self.scenes = scenes
        self.options = options
        class_weights = np.maximum(class_counts(scenes), 1) ** -options.class_balance
        cell_weights = [(scene.counts @ class_weights).ravel() for scene in scenes]
        self._first_cells = np.cumsum([0] + [len(weights) for weights in cell_weights])
        self._cumulative = np.cumsum(np.concatenate(cell_weights))

    def crop(self, number: int) -> tuple[np.ndarray, np.ndarray]:
        """Return the pixels (bands × rows × columns) and the class indices of a crop.

        Pixels that are invalid or lie outside the scene have the label ``NO_CLASS``.
        """
        rng = np.random.default_rng([self.options.seed, number])
        size = self.options.crop_size
        side = round(size / random_zoom(self.options.scale_jitter, rng))
        scene, window = self._random_window(side, rng)
        with scene.open() as (photo, read_labels):
            pixels, valid = photo.read(window)
            labels = np.where(valid, read_labels(window), NO_CLASS)
        padding = [(0, side - length) for length in labels.shape]
        pixels = np.pad(pixels, [(0, 0), *padding], mode="symmetric")
        labels = np.pad(labels, padding, constant_values=NO_CLASS)
        if side != size:
            resized = functional.interpolate(torch.from_numpy(pixels)[None], size, mode="bilinear", antialias=True)
            pixels = resized[0].numpy()
            nearest = ((np.arange(size) + 0.5) * side / size).astype(int)
            labels = labels[np.ix_(nearest, nearest)]
        if rng.random() < self.options.color_jitter:
            pixels = vary_colors(pixels, rng)
        return flip_turn_and_brighten(pixels, labels, rng)

    def _random_window(self, side: int, rng: np.random.Generator) -> tuple[Scene, Window]:
        """Draw a scene and a window of ``side`` pixels inside it. The window is smaller if the scene is."""
        cell = np.searchsorted(self._cumulative, rng.random() * self._cumulative[-1], side="right")
        index = int(np.searchsorted(self._first_cells, cell, side="right")) - 1
        scene = self.scenes[index]
        position = np.array(divmod(cell - self._first_cells[index], scene.counts.shape[1]))
        centre = position * CELL + rng.random(2) * np.minimum(CELL, scene.shape - position * CELL)
        height, width = np.minimum(side, scene.shape)
        row, col = np.clip((centre - side / 2).astype(int), 0, np.subtract(scene.shape, (height, width)))
        return scene, Window(int(col), int(row), int(width), int(height))

    def batch(self, step: int) -> tuple[Tensor, Tensor]:
        """Return the stacked pixels and labels of the crops for one optimiser step."""
        size = self.options.batch_size
        pixels, labels = zip(*(self.crop(step * size + offset) for offset in range(size)))
        return torch.from_numpy(np.stack(pixels)), torch.from_numpy(np.stack(labels)).long()

    def batches(self, steps: range, threads: int) -> Iterator[tuple[Tensor, Tensor]]:
        """Yield the batches of ``steps`` in order, reading up to ``threads`` of them ahead."""
        return prefetch_map(self.batch, steps, threads)
