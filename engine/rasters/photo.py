"""Reading an orthophoto as network input: the chosen bands, scaled to 0–1, with a validity mask."""

from __future__ import annotations

import hashlib
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from rasterio.enums import MaskFlags
from rasterio.io import DatasetReader
from rasterio.windows import Window

from ..errors import MapTriageError
from ..progress import Progress
from .bands import alpha_bands, masking_bands, palette_of
from .collar import Collars, find_collars
from .fill_values import FillValues
from .grid import Grid
from .reading import read, read_decimated, read_valid, strips
from .tags import SCALE_TAG
from .value_range import ValueRange

_COLLAR_CONTEXT = 2048
"""The pixels around a part of a photo that are searched with it for a collar."""
_LOSSY = ("JPEG", "JP2", "WEBP", "JXL", "ECW", "MRSID")


@dataclass(frozen=True)
class ImageStats:
    """The statistics from one full read of a photo.

    Attributes:
        digest: A SHA-256 of the grid, the pixel values and the validity mask.
        valid_pixels: The number of valid pixels.
        dtype: The name of the pixel type.
        full_scale: The value of full brightness. It is the smallest usual range that holds the photo's values, unless
            the photo's ``SCALE_TAG`` states it.
        negative_share: The fraction of values that are below 0.
    """

    digest: str
    valid_pixels: int
    dtype: str
    full_scale: float
    negative_share: float


@dataclass(frozen=True)
class Photo:
    """A reader for the bands of an open photo that a model takes as input.

    Attributes:
        dataset: The open raster.
        bands: The numbers of the input bands, from 1. In a paletted photo they select among red, green and blue.
        masks: The numbers of the alpha bands that are used as masks.
        full_scale: The pixel value that is scaled to 1.
        clipped: Whether scaled values are limited to 0–1.
        fill: The values that the user has named as nodata.
        collars: The black or white fill around the picture, which is invalid too.
    """

    dataset: DatasetReader
    bands: list[int]
    masks: tuple[int, ...]
    full_scale: float = 255.0
    clipped: bool = True
    fill: FillValues = field(default_factory=FillValues)
    collars: Collars = field(default_factory=Collars)

    @classmethod
    def of(cls, dataset: DatasetReader, bands: list[int], alpha: str = "auto") -> Photo:
        """Create a reader, and choose its masks with ``masking_bands``.

        If the model takes an alpha band as input, no alpha band is used as a mask.
        """
        as_input = set(bands) & set(alpha_bands(dataset)) and palette_of(dataset) is None
        return cls(dataset, bands, () if as_input else masking_bands(dataset, alpha))

    def without_collar(self, collar: str, progress: Progress, box: Window | None = None) -> Photo:
        """Return a reader for which the collar is invalid, unless the option ``collar`` is "keep".

        With a ``box``, only that part and its surroundings are searched, and only they may be read.
        """
        if collar == "keep":
            return self
        dataset, searched = self.dataset, Window(0, 0, *self.shape[::-1])
        if box:
            spans = zip(box.toranges(), self.shape)
            searched = Window.from_slices(
                *((max(0, start - _COLLAR_CONTEXT), min(size, end + _COLLAR_CONTEXT)) for (start, end), size in spans)
            )
        formats = f"{dataset.driver} {dataset.tags(ns='IMAGE_STRUCTURE').get('COMPRESSION', '')}".upper()
        lossy = any(name in formats for name in _LOSSY)
        by_value = bool(self.fill) or MaskFlags.nodata in dataset.mask_flag_enums[0]
        return replace(self, collars=find_collars(self.raw, searched, lossy, by_value, progress))

    def collar_notice(self) -> MapTriageError | None:
        """Return the warning that a collar is left out, or else that an area which may be one is not."""
        path = self.dataset.name
        if self.collars.found:
            share = max(0.001, sum(collar.share for collar in self.collars.found))
            return MapTriageError("collar_left_out", path=path, share=f"{share:.1%}")
        if self.collars.doubtful is not None:
            return MapTriageError("collar_kept", path=path, value=f"{self.collars.doubtful:g}")
        return None

    @property
    def shape(self) -> tuple[int, int]:
        """The height and width in pixels."""
        return self.dataset.height, self.dataset.width

    @property
    def dtype(self) -> np.dtype:
        """The type of the values that ``raw`` returns, which is uint8 for a paletted photo."""
        return np.dtype(np.uint8 if self._palette is not None else self.dataset.dtypes[self.bands[0] - 1])

    @cached_property
    def _palette(self) -> np.ndarray | None:
        return palette_of(self.dataset)

    def read(self, window: Window) -> tuple[np.ndarray, np.ndarray]:
        """Return float32 pixels in 0–1 of shape (bands, rows, columns), and the mask of valid pixels.

        Invalid pixels are filled in from the valid ones.
        """
        values, valid = self.raw(window)
        return self.scaled(values, valid), valid

    def scaled(self, values: np.ndarray, valid: np.ndarray) -> np.ndarray:
        """Scale the values from ``raw`` to 0–1, and fill in the invalid pixels."""
        pixels = values.astype(np.float32) / np.float32(self.full_scale)
        return fill_gaps(np.clip(pixels, 0, 1) if self.clipped else pixels, valid)

    def valid(self, window: Window) -> np.ndarray:
        """Return the mask of valid pixels in ``window``."""
        return self.raw(window)[1]

    def raw(self, window: Window) -> tuple[np.ndarray, np.ndarray]:
        """Return the unscaled values of shape (bands, rows, columns), and the mask of valid pixels.

        The mask combines the raster's mask, its nodata value and its alpha bands, whereas GDAL uses only one of them.
        The user's fill values and the collar are invalid as well.
        """
        dataset, stored = self.dataset, self.bands if self._palette is None else [1]
        values = read(dataset, stored, window)
        valid = np.isfinite(values).all(axis=0)
        if MaskFlags.alpha not in dataset.mask_flag_enums[0]:
            valid &= read_valid(dataset, stored, window)
        for band in alpha_bands(dataset):
            # Even if the band is not a mask, a pixel where it and all colours are 0 is part of the nodata collar.
            valid &= (read(dataset, band, window) != 0) | (band not in self.masks and values.any(axis=0))
        if dataset.nodata is not None:
            valid &= (values != dataset.nodata).any(axis=0)
        if self._palette is not None:
            valid &= self._palette[3, values[0]] != 0
            # In a paletted photo, a number means a stored value and a colour means what is shown.
            valid &= ~FillValues(self.fill.numbers).mask(values)
            valid &= ~FillValues((), self.fill.colours).mask(self._palette[:3, values[0]])
            values = self._palette[np.subtract(self.bands, 1)][:, values[0]]
        elif self.fill:
            valid &= ~self.fill.mask(values)
        for collar in self.collars.found:
            valid &= ~collar.covers(values, window)
        return values, valid

    def compute_stats(self, progress: Progress, box: Window | None = None) -> ImageStats:
        """Read every pixel of ``box``, or of the whole photo, and return its statistics.

        This also finds a damaged file before any work is spent on it. The value range is always that of the whole
        photo, since a part of it may be all dark water.
        """
        whole = Window(0, 0, *self.shape[::-1])
        box = box or whole
        digest = hashlib.sha256(repr(Grid.of(self.dataset).describe()).encode())
        dataset, needs_range, valid_pixels = self.dataset, self.dtype != np.uint8, 0
        bits = dataset.tags(1, "IMAGE_STRUCTURE").get("NBITS", "")
        value_range = ValueRange(int(bits) if bits.isdigit() and dataset.driver == "GTiff" else None)
        for strip in progress.over(strips((box.height, box.width))):
            values, valid = self.raw(Window(box.col_off, box.row_off + strip.row_off, strip.width, strip.height))
            digest.update(values.tobytes())
            digest.update(valid.tobytes())
            valid_pixels += int(valid.sum())
            if needs_range and box == whole:
                value_range.add(values[valid & (values != dataset.nodata)])
        if needs_range and box != whole:
            values = read_decimated(dataset, self.bands)
            usable = np.isfinite(values) & (read_decimated(dataset, self.bands, masks=True) > 0)
            fills = FillValues((*self.fill.numbers, *(x.fill[0] for x in self.collars.found)), self.fill.colours)
            value_range.add(values[usable & ~fills.mask(values)])
        scale = value_range.full_scale()
        with suppress(KeyError, ValueError):
            scale = max(1.0, float(dataset.tags()[SCALE_TAG]))
        return ImageStats(digest.hexdigest(), valid_pixels, self.dtype.name, scale, value_range.negative_share)


def fill_gaps(pixels: np.ndarray, valid: np.ndarray) -> np.ndarray:
    """Fill invalid pixels by mirroring valid ones, so that the network sees no black edge along a nodata collar."""
    if valid.all():
        return pixels
    if not valid.any():
        return np.zeros_like(pixels)
    from scipy import ndimage

    nearest = ndimage.distance_transform_edt(~valid, return_distances=False, return_indices=True)
    limits = np.array(valid.shape).reshape(2, 1, 1) - 1
    mirrored = np.clip(2 * nearest - np.indices(valid.shape), 0, limits)
    rows, cols = np.where(valid[mirrored[0], mirrored[1]], mirrored, nearest)
    return np.ascontiguousarray(pixels[:, rows, cols])
