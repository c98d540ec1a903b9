"""Decoding the pixel values of a class raster into the classes of a legend.

This module needs only numpy, so QGIS and the engine share it.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..legend import MAX_CODE, NO_CLASS, Legend

UNKNOWN = -1
COLOUR = 1 << 24
"""An offset for packed colours that are not in the legend, so that they cannot be mistaken for class codes."""
PREVIEW_SIZE = 512


class ClassCodes:
    """A lookup from stored pixel values to class codes, and from those to indices into a legend.

    A code or alias of the legend always means its class. The value 255 means ``NO_CLASS`` unless the legend uses it. A
    picture that is painted in the legend's colours is read by colour, whether it has a palette or three bands.

    Args:
        legend: The classes to decode into.
        palette: The raster's colour table, with a colour for each pixel value.
        preview: For a three-band raster, the whole picture at up to ``PREVIEW_SIZE`` pixels a side, bands first.

    Attributes:
        by_colour: Whether classes are recognised by their colour instead of by the stored value.
    """

    def __init__(
        self, legend: Legend, palette: Sequence[Sequence[int]] = (), preview: np.ndarray | None = None
    ) -> None:
        # The last entry stands for every value that cannot be a code.
        self._indices = np.full(MAX_CODE + 2, UNKNOWN, np.int16)
        self._indices[255] = NO_CLASS
        for index, item in enumerate(legend.classes):
            self._indices[[item.code, *item.aliases]] = index
        colours = [_pack(item.rgb) for item in legend.classes]
        self._codes = {colour: code for colour, code in zip(colours, legend.codes) if colours.count(colour) == 1}
        self._palette = self._palette_codes([_pack(colour) for colour in palette])
        self.by_colour = preview is not None or self._palette is not None
        if preview is not None and (preview == preview[0]).all():
            # All bands are equal, so codes were saved as grey. A grey that is not a code may still be a class's colour.
            greys = np.flatnonzero(self._indices[:256] != UNKNOWN).tolist()
            self._codes.update({_pack([grey] * 3): grey for grey in greys})

    def _palette_codes(self, palette: list[int]) -> np.ndarray | None:
        """Return the class code of each palette entry, or None if the stored values are the codes already.

        A palette needs decoding if it has the legend's colours at other positions than their codes. Black alone does
        not count.
        """
        found = set(palette) & set(self._codes)
        at_their_codes = all(palette[self._codes[colour] :][:1] == [colour] for colour in found)
        if not found - {0} or at_their_codes:
            return None
        return np.array([self._codes.get(colour, COLOUR + colour) for colour in palette])

    def values(self, bands: np.ndarray) -> np.ndarray:
        """Convert pixels of shape (bands, rows, columns) to codes and aliases of shape (rows, columns).

        Where classes are read by colour, a colour that is not in the legend gives ``COLOUR`` plus its packed value.
        """
        if len(bands) == 1:
            return np.asarray(bands[0] if self._palette is None else self._palette.take(bands[0], mode="clip"))
        colours, inverse = unique_with_inverse(_pack(bands.astype(np.int64)).ravel())
        codes = np.array([self._codes.get(colour, COLOUR + colour) for colour in colours.tolist()])
        return np.asarray(codes[inverse].reshape(bands.shape[1:]))

    def indices(self, values: np.ndarray) -> np.ndarray:
        """Convert codes and aliases to int16 class indices, with ``UNKNOWN`` for values that are not in the legend."""
        if values.dtype in (np.uint8, np.uint16):
            return np.asarray(self._indices[values])
        exact = values.astype(np.float64)
        whole = (exact >= 0) & (exact <= MAX_CODE) & (exact == np.floor(exact))
        return np.asarray(self._indices[np.where(whole, exact, -1).astype(np.int32)])


def unique_with_inverse(labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the same as ``np.unique(labels, return_inverse=True)``, but faster for a flat array with long runs."""
    starts = np.flatnonzero(np.diff(labels, prepend=labels[:1] - 1))
    present, inverse = np.unique(labels[starts], return_inverse=True)
    return present, np.repeat(inverse, np.diff(starts, append=len(labels)))


def _pack(rgb: Sequence[Any] | np.ndarray) -> Any:
    """Pack red, green and blue into one integer, as 0xRRGGBB."""
    return rgb[0] << 16 | rgb[1] << 8 | rgb[2]
