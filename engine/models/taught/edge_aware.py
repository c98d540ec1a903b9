"""Edge-aware smoothing of the cells' scores, and their joint bilateral upsampling to pixels.

Both take a weighted mean over 3 × 3 cells, in which a cell counts for more the closer its colour is. The weights
depend on the photo alone, so they are computed once and serve every refit and every MC pass. Values on cells have the
shape (cell row, cell column, channel).

What is upsampled is probabilities. Between the logits of two classes, a third often wins and leaves a sliver.
"""

from __future__ import annotations

import math
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

from .features import CELL, box_blur

LEAST_PROBABILITY = 1e-12
"""The floor under a probability whose logarithm is taken."""

SMOOTHING_PASSES = 1
_SMOOTHING_SHARPNESS = 16.0
"""A neighbour's weight in smoothing falls by a factor of e for each 1 / this of squared colour difference."""
_SPATIAL_SIGMA = 0.6
"""The standard deviation of the upsampling's spatial Gaussian, in cells."""
_RANGE_SIGMA = 0.5
"""The scale of the upsampling's colour weight. The colours have a total variance of 1."""


@dataclass(frozen=True)
class EdgeWeights:
    """The weights of smoothing and upsampling for one window of a photo.

    Attributes:
        smoothing: The weight of each cell's neighbours, of shape (cell row, cell column, 1, 9).
        upsampling: Their weight for each of the cell's pixels, of shape (cell row, cell column, 64, 9).
    """

    smoothing: Tensor
    upsampling: Tensor

    @classmethod
    def of(cls, guide: Tensor) -> EdgeWeights:
        """Compute the weights for an image of shape (channel, row, column) from ``FeatureExtractor.guide``."""
        cells = functional.avg_pool2d(guide, CELL).permute(1, 2, 0)
        around = neighbours(cells) - cells[:, :, None]
        smoothing = (-_SMOOTHING_SHARPNESS * around.square().sum(dim=3)).softmax(dim=2)[:, :, None]
        blurred = box_blur(guide[None]).reshape(len(guide), len(cells), CELL, -1, CELL)
        pixels = blurred.permute(1, 3, 2, 4, 0).flatten(2, 3) - cells[:, :, None]
        squares = (pixels @ around.mT).mul_(-2).add_(around.square().sum(dim=3)[:, :, None])
        squares = squares.add_(pixels.square().sum(dim=3, keepdim=True)).clamp_(min=0)
        # The colour weight has heavy tails, so a pixel that is like no cell is interpolated by its position.
        weights = squares.add_(_RANGE_SIGMA**2).rsqrt_().pow_(3).mul_(_spatial_weights(guide.device))
        return cls(smoothing, weights.div_(weights.sum(dim=3, keepdim=True)))

    def smooth(self, scores: Tensor) -> Tensor:
        """Return the cells' scores, each averaged with those of its neighbours of similar colour."""
        for _ in range(SMOOTHING_PASSES):
            shifted, scores = _shifted(scores), torch.zeros_like(scores)
            for values, weights in zip(shifted, self.smoothing.unbind(dim=3)):
                scores.addcmul_(values, weights)
        return scores

    def upsample(self, around: Tensor, rows: slice = slice(None)) -> Tensor:
        """Return the pixels' values (row, channel, column) in some rows of cells, from those rows' ``neighbours``."""
        values = torch.unflatten(self.upsampling[rows] @ around, 2, (CELL, CELL))
        return values.permute(0, 2, 4, 1, 3).flatten(3, 4).flatten(0, 1)

    def likeliest(self, scores: Tensor) -> Tensor:
        """Return the channel with the highest upsampled score at each pixel, as uint8 of shape (row, column).

        Only cells at a border are upsampled, because a mean of cells that agree has the same highest channel.
        """
        best = scores.argmax(dim=2, keepdim=True)
        result = best.to(torch.uint8).repeat(1, 1, CELL**2)
        at_border = (neighbours(best) != best[:, :, None]).flatten(2).any(dim=2).nonzero()
        for rows, cols in (part.T for part in torch.split(at_border, max(1, 2**14 // scores.shape[2]))):
            values = self.upsampling[rows, cols] @ scores[around_cells(scores, rows, cols)]
            result[rows, cols] = values.max(dim=2).indices.to(torch.uint8)
        return torch.unflatten(result, 2, (CELL, CELL)).transpose(1, 2).flatten(2, 3).flatten(0, 1)

    def at_pixels(self, values: Tensor, rows: Tensor, cols: Tensor) -> Tensor:
        """Return the cells' values upsampled to single pixels, of shape (pixel, channel)."""
        weights = self.upsampling[rows // CELL, cols // CELL, rows % CELL * CELL + cols % CELL]
        return (weights[:, None] @ values[around_cells(values, rows // CELL, cols // CELL)])[:, 0]


def neighbours(values: Tensor) -> Tensor:
    """Return each cell's 3 × 3 neighbourhood, of shape (cell row, cell column, 9, channel). Edges are repeated."""
    return torch.stack(_shifted(values), dim=2)


def _shifted(values: Tensor) -> list[Tensor]:
    """Return the values of each cell's nine neighbours, row by row, as nine views."""
    height, width = values.shape[:2]
    padded = torch.cat([values[:1], values, values[-1:]])
    padded = torch.cat([padded[:, :1], padded, padded[:, -1:]], dim=1)
    return [padded[row : row + height, col : col + width] for row in range(3) for col in range(3)]


def around_cells(values: Tensor, rows: Tensor, cols: Tensor) -> tuple[Tensor, Tensor]:
    """Return the indices into ``values`` that give ``neighbours(values)[rows, cols]``, without the other cells."""
    steps = torch.arange(9, device=values.device)
    near_rows, near_cols = rows[:, None] + steps // 3 - 1, cols[:, None] + steps % 3 - 1
    return near_rows.clamp(0, values.shape[0] - 1), near_cols.clamp(0, values.shape[1] - 1)


def _spatial_weights(device: torch.device) -> Tensor:
    """Return the Gaussian weight of each of the nine cells for each pixel of the middle one, of shape (64, 9)."""
    offsets = (torch.arange(CELL, device=device)[:, None] + 0.5) / CELL - 0.5 - torch.arange(-1, 2, device=device)
    # Lowering the Gaussian to 0 where the neighbourhood ends avoids a step between one cell and the next.
    along = (-offsets.square() / (2 * _SPATIAL_SIGMA**2)).exp() - math.exp(-(1.5**2) / (2 * _SPATIAL_SIGMA**2))
    return torch.kron(along, along)
