"""A pool of cells from many places of large photos, which grows a little at a time while the user pauses."""

from __future__ import annotations

import numpy as np
import torch
from rasterio.windows import Window

from ..models.taught.features import CELL
from ..progress import Progress
from ..teaching.examples import Pool
from ..teaching.feature_cache import BLOCK, FeatureCache

_BLOCKS, _CELLS_PER_BLOCK = 150, 20
_SMALL_PHOTOS = 1_300_000
"""Photos with up to this many pixels in all are covered by the feature cache's own pool."""


class Survey:
    """Adds cells from random blocks to the pool of a ``FeatureCache``. It can stop after any block, and go on later."""

    def __init__(self, features: FeatureCache) -> None:
        self._features, self._parts = features, [features.pool]
        self._random = np.random.default_rng(0)
        shapes = np.array([item.grid.shape for item in features.photos.items])
        self._columns, counts = -(-shapes[:, 1] // BLOCK), (-(-shapes // BLOCK)).prod(axis=1)
        self._starts = np.cumsum([0, *counts])
        wanted = min(_BLOCKS, counts.sum()) if shapes.prod(axis=1).sum() > _SMALL_PHOTOS else 0
        self._waiting: list[int] = self._random.choice(counts.sum(), wanted, replace=False).tolist()

    @property
    def pool(self) -> Pool:
        """The cells so far."""
        return Pool.join(self._parts)

    def complete(self, progress: Progress) -> None:
        """Add the blocks that are left."""
        for number in progress.over(self._waiting[:]):
            photo = int(np.searchsorted(self._starts, number, side="right")) - 1
            row, col = divmod(int(number - self._starts[photo]), int(self._columns[photo]))
            self._parts.append(self._cells(photo, Window(col * BLOCK, row * BLOCK, BLOCK, BLOCK)))
            self._waiting.remove(number)

    def _cells(self, photo: int, block: Window) -> Pool:
        window = block.crop(*self._features.photos.items[photo].grid.shape)
        rows, cols = (self._random.integers(start, end, _CELLS_PER_BLOCK) for start, end in window.toranges())
        view = self._features.view(photo, window, margin=0)
        features, valid = view.at(rows, cols)
        places = view.places[(rows - view.outer.row_off) // CELL, (cols - view.outer.col_off) // CELL]
        return Pool(features, places, torch.from_numpy(np.stack([np.full_like(rows, photo), rows, cols], 1)))[valid]
