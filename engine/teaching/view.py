"""A window of a photo with its features, which any classifier can map quickly."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import torch
from rasterio.windows import Window
from torch import Tensor

from ..legend import NO_CLASS
from ..models.taught.classifier import Classifier
from ..models.taught.edge_aware import EdgeWeights, neighbours


@dataclass(frozen=True)
class View:
    """The features and edge weights of a window of a photo. ``FeatureCache.view`` makes one.

    Attributes:
        window: The window that was asked for. Maps of pixels cover exactly this.
        outer: That window with a margin, in whole cells. The other attributes cover this.
        features: The cells' features, of shape (cell row, cell column, feature).
        places: The cells' places, of shape (cell row, cell column, 2).
        edges: The weights of smoothing and upsampling.
        valid: The mask of valid pixels.
    """

    window: Window
    outer: Window
    features: Tensor
    places: Tensor
    edges: EdgeWeights
    valid: np.ndarray

    def logits(self, classifier: Classifier) -> Tensor:
        """Return the cells' smoothed logits, of shape (cell row, cell column, class)."""
        return classifier.logits(self.edges.smooth(classifier.scores(self.features, self.places)))

    def classes(self, logits: Tensor) -> np.ndarray:
        """Return each pixel's class index as uint8, with ``NO_CLASS`` where the photo is not valid."""
        inside, indices = self._inside(), self.edges.likeliest(logits.softmax(dim=2)).numpy()
        return np.where(self.valid[inside], indices[inside], np.uint8(NO_CLASS))

    def upsampled(self, values: Tensor) -> np.ndarray:
        """Upsample any values (cell row, cell column, channel) along the photo's edges, to (channel, row, column)."""
        rows, cols = self._inside()
        return self.edges.upsample(neighbours(values)).transpose(0, 1).numpy()[:, rows, cols]

    def at(self, rows: np.ndarray, cols: np.ndarray) -> tuple[Tensor, np.ndarray]:
        """Return the features of pixels of the photo, of shape (pixel, feature), and whether each pixel is valid.

        A pixel near a border gets the features of the cells on its own side.
        """
        rows, cols = rows - self.outer.row_off, cols - self.outer.col_off
        features = self.edges.at_pixels(self.features, torch.from_numpy(rows), torch.from_numpy(cols))
        return features, self.valid[rows, cols]

    def _inside(self) -> tuple[slice, slice]:
        top, left = self.window.row_off - self.outer.row_off, self.window.col_off - self.outer.col_off
        return slice(top, top + self.window.height), slice(left, left + self.window.width)
