"""Fill values: the numbers and colours that the ``nodata`` option names as meaning no data.

This module needs only numpy, so QGIS and the engine share it.
"""

from __future__ import annotations

import math
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from ..errors import MapTriageError

_NAMED_COLOURS = {"black": "#000000", "white": "#ffffff"}
_NUMBER = re.compile(r"[+-]?((\d+\.?\d*|\.\d+)(e[+-]?\d+)?|nan|inf)")
_FLOAT32_LIMIT = float(np.finfo(np.float32).max)


@dataclass(frozen=True)
class FillValues:
    """The pixel values that mean no data. It is false if there are none.

    Attributes:
        numbers: Stored values, which may include NaN.
        colours: Colours, as red, green and blue from 0 to 255.
        from_palette: Whether a raster's palette has turned the colours into numbers.
    """

    numbers: tuple[float, ...] = ()
    colours: tuple[tuple[int, ...], ...] = ()
    from_palette: bool = False

    @classmethod
    def parse(cls, words: Iterable[object]) -> FillValues:
        """Parse numbers, ``nan``, ``black``, ``white`` and ``#rrggbb``. Anything else raises ``bad_nodata``."""
        numbers, colours = [], []
        for word in words:
            text = str(word).strip().lower().replace("\N{MINUS SIGN}", "-")
            text = _NAMED_COLOURS.get(text, text)
            if re.fullmatch(r"#[0-9a-f]{6}", text):
                colours.append(tuple(bytes.fromhex(text[1:])))
            elif _NUMBER.fullmatch(text):
                numbers.append(float(text))
            else:
                raise MapTriageError("bad_nodata", value=word)
        return cls(tuple(numbers), tuple(colours))

    @classmethod
    def among(cls, words: Iterable[object]) -> FillValues:
        """Parse those words that are numbers or colours. The others can only be values of a polygon layer."""
        usable = []
        for word in words:
            with suppress(MapTriageError):
                cls.parse([word])
                usable.append(word)
        return cls.parse(usable)

    def __bool__(self) -> bool:
        return bool(self.numbers or self.colours)

    def mask(self, bands: np.ndarray) -> np.ndarray:
        """Return which pixels of an array of shape (bands, rows, columns) are fill.

        A number must be in every band. Black and white, like any grey, must be too, while another colour is compared
        with the first three bands. In 16-bit pixels, white is also 65535.
        """
        fill = np.zeros(bands.shape[1:], bool)
        greys = [float(colour[0]) for colour in self.colours if len(set(colour)) == 1]
        greys += [65535.0] if 255 in greys and bands.dtype == np.uint16 else []
        if self.from_palette:
            return np.asarray(np.isin(bands[0], self.numbers))
        for number in (*self.numbers, *greys):
            fill |= equals(bands, number).all(axis=0)
        for colour in self.colours:
            if len(set(colour)) > 1 and len(bands) >= 3:
                fill |= (bands[:3] == np.reshape(colour, (3,) + (1,) * (bands.ndim - 1))).all(axis=0)
        return fill


NO_FILL = FillValues()


def equals(values: np.ndarray, number: float) -> np.ndarray:
    """Return where ``values`` hold ``number``, which may be NaN or lie outside the range of their type.

    Programs print the limits of float32 with few digits, such as -3.40282e+38, so those match all values near them.
    """
    if math.isnan(number):
        return np.asarray(np.isnan(values))
    if values.dtype.kind != "f":
        limits = np.iinfo(values.dtype)
        fits = limits.min <= number <= limits.max and number == int(number)
        return np.asarray(values == values.dtype.type(int(number))) if fits else np.zeros(values.shape, bool)
    if math.isclose(abs(number), _FLOAT32_LIMIT, rel_tol=1e-3):
        return np.asarray(values * math.copysign(1, number) >= 0.999 * _FLOAT32_LIMIT)
    with np.errstate(over="ignore"):
        return np.asarray(values == values.dtype.type(number))
