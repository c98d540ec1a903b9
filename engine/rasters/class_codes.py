"""Decoding the pixel values of a class raster into the classes of a legend.

This module needs only numpy, so QGIS and the engine share it.
"""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..legend import MAX_CODE, NO_CLASS, Legend
from .fill_values import FillValues

UNKNOWN = -1
COLOUR = 1 << 24
"""An offset for packed colours that are not in the legend, so that they cannot be mistaken for class codes."""
PREVIEW_SIZE = 512


@dataclass(frozen=True)
class ClassCoding:
    """The choices that say how the pixels of a class raster are read.

    Attributes:
        band: The band that holds the classes, or None for the only band or the three bands of a picture.
        nodata: The fill values, as the option ``nodata`` gives them. They win over the legend.
        by_palette: Whether the palette's colours give the classes, or None to find that out from the pixels.
        recode: Whether the corrected raster has each class's code in place of its aliases.
        alpha_masks: Whether a band that is tagged as alpha hides pixels. GDAL also tags the last of four years so.
    """

    band: int | None = None
    nodata: tuple[str, ...] = ()
    by_palette: bool | None = None
    recode: bool = False
    alpha_masks: bool = True


DEFAULT_CODING = ClassCoding()
RELEASED_CODING = ClassCoding(by_palette=True)
"""The coding of a queue that stores none. Its reviewers saw a palette in the legend's colours read by colour."""


class ClassCodes:
    """A lookup from stored pixel values to class codes, and from those to indices into a legend.

    A code or alias of the legend means its class. The value 255 means ``NO_CLASS`` unless the legend uses it. A picture
    of three bands is read by colour, and so is a palette with the legend's colours if ``coding`` says so.

    Args:
        legend: The classes to decode into.
        palette: The raster's colour table, with a colour for each pixel value.
        preview: For a three-band raster, the whole picture at up to ``PREVIEW_SIZE`` pixels a side, bands first.
        coding: The fill values, and whether to read the palette.

    Attributes:
        by_colour: Whether classes are recognised by their colour instead of by the stored value.
        palette_conflicts: Whether the palette has the legend's colours at other values than their codes.
    """

    def __init__(
        self,
        legend: Legend,
        palette: Sequence[Sequence[int]] = (),
        preview: np.ndarray | None = None,
        coding: ClassCoding = DEFAULT_CODING,
    ) -> None:
        # The last entry stands for every value that cannot be a code.
        self._indices = np.full(MAX_CODE + 2, UNKNOWN, np.int16)
        self._indices[255] = NO_CLASS
        for index, item in enumerate(legend.classes):
            self._indices[[item.code, *item.aliases]] = index
        colours = [_pack(item.rgb) for item in legend.classes]
        self._codes = {colour: code for colour, code in zip(colours, legend.codes) if colours.count(colour) == 1}
        decoded = self._palette_codes([_pack(colour) for colour in palette])
        self.palette_conflicts = decoded is not None
        self._palette = decoded if coding.by_palette else None
        self.fill = fill_of(coding, palette)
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

    @property
    def palette_digest(self) -> str | None:
        """A digest of what the palette means, or None if it decides neither the classes nor the fill."""
        if self._palette is None and not self.fill.from_palette:
            return None
        codes = [] if self._palette is None else self._palette.tolist()
        known = [(value, code) for value, code in enumerate(codes) if code < COLOUR]
        return hashlib.sha256(repr((known, self.fill.numbers)).encode()).hexdigest()

    def decode(self, bands: np.ndarray) -> np.ndarray:
        """Convert pixels of shape (bands, rows, columns) to class indices, ``NO_CLASS`` for fill, or ``UNKNOWN``."""
        indices = self.indices(self.values(bands))
        if self.fill:
            indices[self.fill.mask(bands)] = NO_CLASS
        return indices

    def values(self, bands: np.ndarray) -> np.ndarray:
        """Convert pixels of shape (bands, rows, columns) to codes and aliases of shape (rows, columns).

        Where classes are read by colour, a colour that is not in the legend gives ``COLOUR`` plus its packed value.
        """
        if len(bands) == 1:
            table = self._palette
            return np.asarray(bands[0] if table is None else table.take(bands[0].astype(np.intp), mode="clip"))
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


def fill_of(coding: ClassCoding, palette: Sequence[Sequence[int]]) -> FillValues:
    """Return a raster's fill values. If it has a palette, a colour stands for the values that have that colour."""
    fill = FillValues.parse(coding.nodata)
    if not (palette and fill.colours):
        return fill
    entries = [float(value) for value, colour in enumerate(palette) if tuple(colour[:3]) in fill.colours]
    return FillValues((*fill.numbers, *entries), from_palette=True)


def unique_with_inverse(labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the same as ``np.unique(labels, return_inverse=True)``, but faster for a flat array with long runs."""
    starts = np.flatnonzero(np.diff(labels, prepend=labels[:1] - 1))
    present, inverse = np.unique(labels[starts], return_inverse=True)
    return present, np.repeat(inverse, np.diff(starts, append=len(labels)))


def _pack(rgb: Sequence[Any] | np.ndarray) -> Any:
    """Pack red, green and blue into one integer, as 0xRRGGBB."""
    return rgb[0] << 16 | rgb[1] << 8 | rgb[2]
