"""A frame's photo and original map, with the features that every click in it needs."""

from __future__ import annotations

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import ndimage, sparse

from ..legend import NO_CLASS
from ..rasters.photo import fill_gaps
from .frames import Frame

_NOISE = 0.01
"""A change of colour between neighbours up to this size is no edge."""


@dataclass(frozen=True)
class Picture:
    """What does not change in a frame during a review. A *cell* is a square of 2 × 2 of its pixels.

    Attributes:
        frame: The frame.
        photo: Red, green and blue in 0–1 as (band, row, column), with NaN where there is no photo.
        mapped: The class indices of the original map.
        read_doubts: Gives the model's risk and runner-up, which are read only if a click needs them.
    """

    frame: Frame
    photo: np.ndarray
    mapped: np.ndarray
    read_doubts: Callable[[], tuple[np.ndarray, np.ndarray]]

    @cached_property
    def valid(self) -> np.ndarray:
        """The mask of the pixels that have both a photo and a class."""
        return np.asarray(~np.isnan(self.photo[0]) & (self.mapped != NO_CLASS))

    @cached_property
    def rgb(self) -> np.ndarray:
        """The photo with its gaps filled in, so that their edges do not look like objects."""
        return fill_gaps(np.nan_to_num(self.photo), self.valid)

    @cached_property
    def digest(self) -> str:
        """A digest of ``rgb``, by which its encoding is found again."""
        return hashlib.sha256((self.rgb * 255).astype(np.uint8).tobytes()).hexdigest()

    @cached_property
    def doubts(self) -> tuple[np.ndarray, np.ndarray]:
        """The model's risk and its runner-up class index in each cell. They are NaN and ``NO_CLASS`` where unknown."""
        risk, runner_up = self.read_doubts()
        return cells(risk), runner_up[::2, ::2]

    @cached_property
    def colours(self) -> np.ndarray:
        """Brightness, red − green and yellow − blue. They are 0 where there is no photo."""
        return _opponent_colours(np.nan_to_num(self.photo))

    @cached_property
    def sharp(self) -> np.ndarray:
        """The colours without their noise, which tell a roof from its surroundings."""
        return blur(_opponent_colours(self.rgb), 1)

    @cached_property
    def cell_colours(self) -> np.ndarray:
        """The mean of ``sharp`` in each cell."""
        return cells(self.sharp)

    @cached_property
    def broad(self) -> np.ndarray:
        """The mean colour and the contrast around each cell, which tell a wood or a built-up area from others."""
        brightness = self.rgb.mean(axis=0)
        fine = cells(np.abs(brightness - self.sharp[0]))
        coarse = np.abs(self.cell_colours[0] - blur(self.cell_colours[0], 2))
        return blur(np.concatenate([self.cell_colours, np.sqrt([fine, coarse]) * 0.7]), 2)

    @cached_property
    def gradient(self) -> np.ndarray:
        """How fast the colour changes at each pixel."""
        return np.asarray(np.sqrt(np.square(np.gradient(self.sharp, axis=(1, 2))).sum(axis=(0, 1))))

    @cached_property
    def graph(self) -> sparse.csr_array:
        """Links each cell to its four neighbours. A link is long if it crosses an edge in the photo."""
        side = self.frame.side // 2
        down, across = (
            np.maximum(np.linalg.norm(np.diff(self.cell_colours, axis=axis), axis=0) - _NOISE, 0) + _NOISE / 10
            for axis in (1, 2)
        )
        links = down.ravel(), np.pad(across, ((0, 0), (0, 1))).ravel()[:-1]
        graph = sparse.diags_array([*links, *links], offsets=[side, 1, -side, -1], format="csr", dtype=np.float64)
        graph.eliminate_zeros()
        return graph

    def prepare(self) -> None:
        """Compute the features now, so that the first click need not."""
        for name in ("digest", "doubts", "broad", "gradient", "graph"):
            getattr(self, name)


def cells(values: np.ndarray, side: int = 2) -> np.ndarray:
    """Return the mean of each square of ``side`` × ``side`` in the last two axes, as float32."""
    values = values.astype(np.float32, copy=False)
    rows = sum(values[..., start::side, :] for start in range(side))
    return np.asarray(sum(np.asarray(rows)[..., start::side] for start in range(side)) / np.float32(side**2))


def doubled(values: np.ndarray) -> np.ndarray:
    """Interpolate the values of cells at their pixels."""
    for _ in range(2):
        padded = np.concatenate([values[:1], values, values[-1:]]) / 4
        values = (np.stack([padded[:-2], padded[2:]], axis=1) + 3 * padded[1:-1, None]).reshape(2 * len(values), -1).T
    return np.ascontiguousarray(values)


def blur(values: np.ndarray, sigma: float) -> np.ndarray:
    """Blur the last two axes with a Gaussian, as float32."""
    values = values.astype(np.float32, copy=False)
    return np.asarray(ndimage.gaussian_filter(values, sigma, mode="nearest", truncate=2.5, axes=(-2, -1)))


def _opponent_colours(rgb: np.ndarray) -> np.ndarray:
    red, green, blue = rgb
    return np.stack([(red + green + blue) / 3, 1.5 * (red - green), 0.75 * (red + green) - 1.5 * blue])
