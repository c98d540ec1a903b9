"""From the values of a class raster to a legend's classes. This is numpy alone, so QGIS and the engine share it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..legend import MAX_CODE, NO_CLASS, Legend

UNKNOWN = -1
COLOUR = 1 << 24
"""Added to a packed colour that is not the legend's, so that it cannot pass for a code."""
PREVIEW_SIZE = 512


class ClassCodes:
    """A legend's code or alias is always its class, and 255 is ``NO_CLASS`` where it is no code.

    A picture painted in the legend's colours is read by colour, whether it has a ``palette`` or three bands. For the
    latter, ``glance`` is the whole picture at up to ``PREVIEW_SIZE`` pixels a side.
    """

    def __init__(self, legend: Legend, palette: Sequence[Sequence[int]] = (), glance: np.ndarray | None = None) -> None:
        # The last entry stands for every value that cannot be a code.
        self._indices = np.full(MAX_CODE + 2, UNKNOWN, np.int16)
        self._indices[255] = NO_CLASS
        for index, item in enumerate(legend.classes):
            self._indices[[item.code, *item.aliases]] = index
        colours = [_pack(item.rgb) for item in legend.classes]
        self._codes = {colour: code for colour, code in zip(colours, legend.codes) if colours.count(colour) == 1}
        self._palette = self._shuffled([_pack(colour) for colour in palette])
        self.by_colour = glance is not None or self._palette is not None
        if glance is not None and (glance == glance[0]).all():
            # Codes saved as grey. A grey that is no code may still be a class's colour.
            greys = np.flatnonzero(self._indices[:256] != UNKNOWN).tolist()
            self._codes.update({_pack([grey] * 3): grey for grey in greys})

    def _shuffled(self, palette: list[int]) -> np.ndarray | None:
        """Each entry's code, if the palette has the legend's colours at other places than their codes."""
        found = set(palette) & set(self._codes)
        if not found - {0} or all(palette[self._codes[colour] :][:1] == [colour] for colour in found):
            return None
        return np.array([self._codes.get(colour, COLOUR + colour) for colour in palette])

    def values(self, bands: np.ndarray) -> np.ndarray:
        """The codes and aliases as they are stored, or as the colours stand for them."""
        if len(bands) == 1:
            return np.asarray(bands[0] if self._palette is None else self._palette.take(bands[0], mode="clip"))
        colours, inverse = compact(_pack(bands.astype(np.int64)).ravel())
        codes = np.array([self._codes.get(colour, COLOUR + colour) for colour in colours.tolist()])
        return np.asarray(codes[inverse].reshape(bands.shape[1:]))

    def indices(self, values: np.ndarray) -> np.ndarray:
        """As int16, with ``UNKNOWN`` for what is not in the legend."""
        if values.dtype in (np.uint8, np.uint16):
            return np.asarray(self._indices[values])
        exact = values.astype(np.float64)
        whole = (exact >= 0) & (exact <= MAX_CODE) & (exact == np.floor(exact))
        return np.asarray(self._indices[np.where(whole, exact, -1).astype(np.int32)])


def compact(labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """``np.unique`` with the inverse, for a flat array with long runs."""
    starts = np.flatnonzero(np.diff(labels, prepend=labels[:1] - 1))
    present, inverse = np.unique(labels[starts], return_inverse=True)
    return present, np.repeat(inverse, np.diff(starts, append=len(labels)))


def _pack(rgb: Sequence[Any] | np.ndarray) -> Any:
    return rgb[0] << 16 | rgb[1] << 8 | rgb[2]
