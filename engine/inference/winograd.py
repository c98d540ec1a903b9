"""Winograd's convolution F(4 × 4, 3 × 3) as ONNX nodes, which needs a quarter of the multiplications.

Each patch of 6 × 6 pixels is transformed, multiplied with the transformed kernels, and turned into a tile of 4 × 4
outputs. The transforms cost the same for any number of channels, so only wide layers gain.
"""

from __future__ import annotations

import numpy as np

from ..models.onnx_writer import GraphWriter, integers

_TILE, _PATCH = 4, 6
_POINTS = np.array([0, 1, -1, 2, -2])
"""The points at which the polynomials are evaluated, besides infinity."""


def _evaluation(terms: int) -> np.ndarray:
    return np.vstack([np.vander(_POINTS, terms, increasing=True), np.eye(terms)[-1]])


_OF_PATCH = np.linalg.inv(_evaluation(_PATCH)).T.astype(np.float32)
_OF_KERNEL = np.kron(_evaluation(3), _evaluation(3)).astype(np.float32)
_TO_TILE = np.kron(_evaluation(_TILE), _evaluation(_TILE)).T.astype(np.float32)


def convolution(writer: GraphWriter, values: str, weight: np.ndarray, patches: str, order: str) -> str:
    """Add the nodes that convolve ``values`` (1, row, column, channel), and return the output in that layout.

    ``patches`` and ``order`` name the inputs of the graph that hold the ``indices`` for the size of ``values``.
    """
    outputs, depth = weight.shape[:2]
    pixels = writer.node("Reshape", values, integers(-1, depth))
    spread = writer.node("Gather", writer.node("Concat", pixels, np.zeros((1, depth), np.float32), axis=0), patches)
    for shape in ((_PATCH, -1), (_PATCH, _PATCH, -1)):
        spread = writer.node("MatMul", _OF_PATCH, writer.node("Reshape", spread, integers(*shape)))
    kernels = _OF_KERNEL @ weight.transpose(2, 3, 1, 0).reshape(9, -1)
    spread = writer.node("Reshape", spread, integers(_PATCH**2, -1, depth))
    products = writer.node("MatMul", spread, kernels.reshape(-1, depth, outputs))
    tiles = writer.node("MatMul", _TO_TILE, writer.node("Reshape", products, integers(_PATCH**2, -1)))
    return writer.node("Gather", writer.node("Reshape", tiles, integers(-1, outputs)), order)


def indices(height: int, width: int, dilation: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the pixel at each place of each patch, and the place of each pixel among the tiles' outputs.

    Outside the image, a patch has the index after the last pixel, where ``convolution`` appends zeros. A dilated
    convolution is a plain one on each of several lattices, whose tiles follow each other.
    """
    (rows, row_places, down), (cols, col_places, across) = (_tiling(side, dilation) for side in (height, width))
    rows, cols = rows[:, None, :, None], cols[None, :, None, :]
    inside = (rows >= 0) & (rows < height) & (cols >= 0) & (cols < width)
    patches = np.where(inside, rows * width + cols, height * width)
    order = ((row_places[:, None] * _TILE + col_places) * patches.shape[2] + down[:, None]) * patches.shape[3] + across
    return patches.ravel().astype(np.int64), order[None].astype(np.int64)


def _tiling(length: int, dilation: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return, along one axis, the pixels (place, tile) of the patches, and each pixel's place in its tile and tile."""
    starts = (np.arange(0, length, _TILE * dilation)[:, None] + np.arange(dilation)).ravel()
    steps, lattices = np.divmod(np.arange(length), dilation)
    return starts + dilation * np.arange(-1, _PATCH - 1)[:, None], steps % _TILE, steps // _TILE * dilation + lattices
